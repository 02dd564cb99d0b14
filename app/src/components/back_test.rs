//! One horizon's back-test: its figures and its plots, each against chance.

use citecast_shared::{Band, Estimate, Gain, TrackRecord, YearRecord};
use leptos::prelude::*;

use super::status::{caution, css_percent};
use crate::wording::{self, count, counted, percent};

/// One line of a plot.
struct Measured {
    name: String,
    estimate: Estimate,
    chance: f32,
    note: String,
}

fn decimal(value: f32) -> String {
    format!("{value:.2}")
}

fn times(lift: f32) -> String {
    format!("{lift:.1}×")
}

fn interval(estimate: Estimate, show: fn(f32) -> String) -> String {
    format!("{} to {}", show(estimate.low), show(estimate.high))
}

pub fn back_test(record: &TrackRecord) -> AnyView {
    let metrics = record.metrics;
    let tile = |name: &'static str, estimate: Estimate, show: fn(f32) -> String, meaning: String| {
        view! {
            <div>
                <dt>{name}</dt>
                <dd>{show(estimate.value)}<small>{interval(estimate, show)}</small></dd>
                <dd class="meaning">{meaning}</dd>
            </div>
        }
    };
    let summary = format!(
        "{} granted in {}, of which {} ({}) became highly cited. Ranges and whiskers are 95% intervals; dashed lines are chance.",
        counted(record.patents, "patent"),
        wording::test_years(record),
        count(record.highly_cited),
        percent(record.base_rate()),
    );
    let tiles = [
        tile(
            "Lift in the top tenth",
            metrics.lift_at_10pct,
            times,
            "Highly cited patents found, against picking at random. Chance is 1×.".into(),
        ),
        tile(
            "AUC",
            metrics.auc,
            decimal,
            "How often a highly cited patent outranks another. Chance is 0.50.".into(),
        ),
        tile(
            "Hits in the top 50",
            metrics.precision_at_50,
            percent,
            format!(
                "The share of a cohort’s first 50 that became highly cited. Chance is {}.",
                percent(record.base_rate())
            ),
        ),
        tile(
            "Average precision",
            metrics.average_precision,
            decimal,
            format!("How rich the list is as you read down. Chance is {:.2}.", record.base_rate()),
        ),
        tile(
            "Rank correlation",
            metrics.spearman,
            decimal,
            "Agreement with the order of actual citations. Chance is 0.".into(),
        ),
    ];
    let bands = record.bands.iter().filter(|band| band.patents > 0).map(|one| band(one, record.base_rate()));
    view! {
        <section class="card back-test">
            <h2>{format!("Back-test of the {}-year forecast", record.horizon)}</h2>
            <p class="faint">{summary}</p>
            {wording::cautions(record).into_iter().map(caution).collect_view()}
            <dl class="tiles">{tiles}</dl>
            <div class="halves">
                {plot("Became highly cited, by forecast", bands.collect(), percent)}
                {plot("Highly cited patents found, by review budget", record.gain.iter().map(gain).collect(), percent)}
                {plot("AUC, by grant year", record.years.iter().map(year).collect(), decimal)}
            </div>
        </section>
    }
    .into_any()
}

fn band(band: &Band, base_rate: f32) -> Measured {
    let name = match (band.from_percentile, band.to_percentile) {
        (from, 100.0..) => format!("Top {:.0}%", 100.0 - from),
        (..=0.0, to) => format!("Bottom {to:.0}%"),
        (from, to) => format!("Top {:.0}–{:.0}%", 100.0 - to, 100.0 - from),
    };
    let promised = band.forecast.map(|chance| format!("; forecast {}", percent(chance))).unwrap_or_default();
    let note = format!("{} of {}{promised}", count(band.highly_cited), count(band.patents));
    Measured { name, estimate: band.rate(), chance: base_rate, note }
}

fn gain(gain: &Gain) -> Measured {
    Measured {
        name: format!("Read {}%", gain.budget_percent),
        estimate: gain.recall,
        chance: gain.budget_percent as f32 / 100.0,
        note: format!("{} chance", times(gain.lift.value)),
    }
}

fn year(year: &YearRecord) -> Measured {
    let note = counted(year.patents, "patent");
    Measured { name: year.year.to_string(), estimate: year.metrics.auc, chance: 0.5, note }
}

fn plot(title: &'static str, lines: Vec<Measured>, show: fn(f32) -> String) -> AnyView {
    let scale = lines.iter().map(|line| line.estimate.high.max(line.chance)).fold(0.01, f32::max);
    let row = |Measured { name, estimate, chance, note }| {
        let along = |value: f32| css_percent(value / scale);
        view! {
            <tr title=format!("95% interval: {}", interval(estimate, show))>
                <th scope="row">{name}</th>
                <td class="plot">
                    <i class="term pale" style:width=along(estimate.value)></i>
                    <i class="interval" style:left=along(estimate.low) style:width=along(estimate.high - estimate.low)></i>
                    <i class="point" style:left=along(estimate.value)></i>
                    <i class="reference" style:left=along(chance)></i>
                </td>
                <td><b>{show(estimate.value)}</b></td>
                <td class="faint">{note}</td>
            </tr>
        }
    };
    view! { <div><h3>{title}</h3><table class="terms tall"><tbody>{lines.into_iter().map(row).collect_view()}</tbody></table></div> }
        .into_any()
}

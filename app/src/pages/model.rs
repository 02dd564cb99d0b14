//! What the model is, and how often its forecasts have been right.

use citecast_shared::{
    Band, CohortRule, Estimate, HorizonCard, HorizonStatus, Overview, Task, Term, TrackRecord, YearRecord,
};
use leptos::prelude::*;

use super::column;
use crate::{
    components::{
        patent::definitions,
        status::{self, caution, css_percent},
    },
    state::App,
    wording::{self, count, counted, day, percent},
};

pub(super) fn model() -> AnyView {
    let app = App::get();
    let content = move || {
        app.with_overview(|overview| {
            let records = overview.track_records.iter().map(|record| back_test(record, overview.corpus.invented));
            let untested = overview.track_records.is_empty().then(|| {
                let advice = "A back-test needs grants whose windows have closed. Until one has run, the accuracy is unknown.";
                view! { <section class="card">{status::empty("No back-test yet", advice)}</section> }
            });
            view! {
                {untested}
                {records.collect_view()}
                {horizons(app, overview)}
                <div class="halves">{about(overview)}{terms()}</div>
            }
        })
    };
    column(view! {
        <div class="page-head">
            <div>
                <h1>"Model"</h1>
                <p class="faint">"Each forecast uses only what was known on the day of grant. Each tested year is scored by a model dated 1 January of that year."</p>
            </div>
        </div>
        {content}
    })
}

fn back_test(record: &TrackRecord, invented: bool) -> AnyView {
    let metrics = record.metrics;
    let tile = |name: &'static str, estimate: Estimate, show: fn(f32) -> String, meaning: String| {
        view! {
            <div>
                <dt>{name}</dt>
                <dd>{show(estimate.value)}<small>{format!("{} to {}", show(estimate.low), show(estimate.high))}</small></dd>
                <dd class="meaning">{meaning}</dd>
            </div>
        }
    };
    let plain = |value: f32| format!("{value:.2}");
    let summary = format!(
        "{} granted in {}, of which {} ({}) became highly cited. Ranges are 95% intervals.",
        counted(record.patents, "patent"),
        wording::test_years(record),
        count(record.highly_cited),
        percent(record.base_rate()),
    );
    view! {
        <section class="card back-test">
            <h2>{format!("Back-test of the {}-year forecast", record.horizon)}</h2>
            <p class="faint">{summary}</p>
            {wording::cautions(record, invented).into_iter().map(caution).collect_view()}
            <dl class="tiles">
                {tile("Lift in the top tenth", metrics.lift_at_10pct, |lift| format!("{lift:.1}×"), "Highly cited patents found, against picking at random. Chance is 1×.".into())}
                {tile("AUC", metrics.auc, plain, "How often a highly cited patent outranks another. Chance is 0.50.".into())}
                {tile("Average precision", metrics.average_precision, plain, format!("How rich the list is as you read down. Chance is {:.2}.", record.base_rate()))}
                {tile("Rank correlation", metrics.spearman, plain, "Agreement with the order of actual citations. Chance is 0.".into())}
            </dl>
            <div class="halves">{bands(record)}{years(record)}</div>
        </section>
    }
    .into_any()
}

fn bands(record: &TrackRecord) -> AnyView {
    let rate = |band: &Band| band.highly_cited as f32 / band.patents.max(1) as f32;
    let scale = record.bands.iter().map(rate).fold(record.base_rate(), f32::max).max(0.01);
    let row = |band: &Band| {
        let name = match (band.from_percentile, band.to_percentile) {
            (from, 100.0..) => format!("Top {:.0}%", 100.0 - from),
            (..=0.0, to) => format!("Bottom {to:.0}%"),
            (from, to) => format!("Top {:.0}–{:.0}%", 100.0 - to, 100.0 - from),
        };
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td class="plot">
                    <i class="term" style:width=css_percent(rate(band) / scale)></i>
                    <i class="reference" style:left=css_percent(record.base_rate() / scale)></i>
                </td>
                <td><b>{(band.patents > 0).then(|| percent(rate(band)))}</b></td>
                <td class="faint">{format!("{} of {}", count(band.highly_cited), count(band.patents))}</td>
            </tr>
        }
    };
    view! {
        <div>
            <h3>"Share that became highly cited, by forecast"</h3>
            <table class="terms tall"><tbody>{record.bands.iter().map(row).collect_view()}</tbody></table>
            <p class="faint key">{format!("The dashed line is all grants, at {}.", percent(record.base_rate()))}</p>
        </div>
    }
    .into_any()
}

fn years(record: &TrackRecord) -> AnyView {
    let lowest = record.years.iter().map(|year| year.metrics.auc.low).fold(0.4, f32::min);
    let along = |auc: f32| (auc - lowest) / (1.0 - lowest);
    let row = |year: &YearRecord| {
        let auc = year.metrics.auc;
        view! {
            <tr title=format!("95% interval: {:.2} to {:.2}", auc.low, auc.high)>
                <th scope="row">{year.year}</th>
                <td class="plot">
                    <i class="reference" style:left=css_percent(along(0.5))></i>
                    <i class="interval" style:left=css_percent(along(auc.low)) style:width=css_percent(along(auc.high) - along(auc.low))></i>
                    <i class="point" style:left=css_percent(along(auc.value))></i>
                </td>
                <td><b>{format!("{:.2}", auc.value)}</b></td>
                <td class="faint">{counted(year.patents, "patent")}</td>
            </tr>
        }
    };
    view! {
        <div>
            <h3>"AUC by grant year"</h3>
            <table class="terms tall"><tbody>{record.years.iter().map(row).collect_view()}</tbody></table>
            <p class="faint key">"The dashed line is chance, at 0.50."</p>
        </div>
    }
    .into_any()
}

fn horizons(app: App, overview: &Overview) -> AnyView {
    let row = |card: &HorizonCard| {
        let (class, name) = match card.status {
            HorizonStatus::Calibrated => ("chip good", "Calibrated"),
            HorizonStatus::Uncalibrated => ("chip warn", "Uncalibrated"),
            HorizonStatus::Unavailable => ("chip", "Unavailable"),
        };
        let chances = || {
            format!("Scores come with chances, fitted on {}.", counted(card.closed_windows, "closed window"))
        };
        let horizon = card.horizon;
        let testable =
            card.closed_windows > 0 && overview.track_records.iter().all(|record| record.horizon != horizon);
        let test = app.source.server().filter(|_| testable).map(|server| {
            let start = move |_| {
                app.attempt("Starting the back-test…", async move {
                    server.start(&Task::Backtest { horizon }).await?;
                    app.jobs.refresh();
                    Ok("The back-test has started. The Data page shows its progress.".into())
                });
            };
            view! { <button on:click=start>"Back-test"</button> }
        });
        view! {
            <tr>
                <th scope="row">{format!("{horizon} years")}</th>
                <td><span class=class>{name}</span></td>
                <td class="wide">{card.reason.clone().unwrap_or_else(chances)}</td>
                <td>{test}</td>
            </tr>
        }
    };
    view! {
        <section class="card">
            <h2>"Horizons"</h2>
            <table class="plain"><tbody>{overview.model.horizons.iter().map(row).collect_view()}</tbody></table>
        </section>
    }
    .into_any()
}

fn about(Overview { model, corpus, encoder, .. }: &Overview) -> AnyView {
    let cohort = match model.cohort {
        CohortRule::Class => "CPC class and grant year",
        CohortRule::Corpus => "grant year",
    };
    let facts = [
        ("Model", model.name.clone()),
        ("Dated", format!("{}; it learned from nothing later", day(model.dated))),
        ("Trained on", counted(model.training_patents, "patent")),
        ("Highly cited", format!("The most cited tenth of a {cohort}, with at least one citation")),
        ("Text encoder", encoder.clone()),
        (
            "Links",
            format!("Between grants whose text similarity is {:.2} or more", model.similarity_threshold),
        ),
        (
            "Patents here",
            format!(
                "{}, granted {} to {}",
                count(corpus.patents),
                day(corpus.first_grant),
                day(corpus.last_grant)
            ),
        ),
        ("Citations", format!("{}, known to {}", count(corpus.citations), day(corpus.observed_until))),
    ];
    let retrospective = "This model learned from undated citation totals, which were not known on its date.";
    view! { <section class="card"><h2>"This model"</h2>{model.retrospective.then(|| caution(retrospective))}{definitions(facts)}</section> }
        .into_any()
}

fn terms() -> AnyView {
    let terms = Term::ALL.map(|term| (term.label(), term.description().to_owned()));
    view! { <section class="card"><h2>"What a score adds up"</h2>{definitions(terms)}</section> }.into_any()
}

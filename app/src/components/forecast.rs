//! A patent's forecast: what it is, how often such forecasts were right, and why it was made.

use citecast_shared::{Contribution, Forecast, Horizon, Outcome, Overview, PatentDetail};
use leptos::prelude::*;

use super::status::{caution, css_percent};
use crate::{
    route::{Page, Route},
    state::App,
    wording::{self, count, percent, signed},
};

pub fn forecast(patent: &PatentDetail, horizon: Horizon) -> AnyView {
    let app = App::get();
    let forecast = patent.forecasts.iter().find(|forecast| forecast.horizon == horizon);
    let content = app.with_overview(|overview| {
        let reason = overview.model.horizon(horizon).reason.clone();
        let Some(forecast) = forecast else {
            return caution(reason.unwrap_or_else(|| format!("This patent has no {horizon}-year forecast.")));
        };
        let outcome = patent.outcomes.iter().find(|outcome| outcome.horizon == horizon);
        view! {
            {outcome.map_or_else(|| expected(forecast, overview), |outcome| happened(outcome, forecast))}
            {reason.filter(|_| forecast.probability.is_none()).map(|reason| caution(format!("Uncalibrated. {reason}")))}
            {patent.in_training.then(|| caution(wording::FITTED))}
            {(overview.model.retrospective && overview.track_records.is_empty()).then(|| caution(wording::RETROSPECTIVE))}
            <h3>"Track record"</h3>
            {track_record(app, forecast)}
            <h3>"Why"</h3>
            {why(forecast)}
        }
        .into_any()
    });
    view! { <section class="forecast" aria-label="Forecast">{content}</section> }.into_any()
}

fn expected(forecast: &Forecast, overview: &Overview) -> AnyView {
    let (horizon, standing) = (forecast.horizon, wording::standing(forecast.percentile));
    let (figure, meaning, context) = match forecast.probability {
        Some(chance) => {
            let typical = overview
                .model
                .horizon(horizon)
                .base_rate
                .map(|rate| format!(" · typical: {}", percent(rate)));
            let context = format!("{standing} of scores{}", typical.unwrap_or_default());
            (percent(chance), format!("chance of being highly cited in {horizon} years"), context)
        }
        None => (
            standing,
            format!("for citations expected within {horizon} years"),
            "A rank, not a chance".into(),
        ),
    };
    headline(figure, meaning, context)
}

/// A window that has closed leads with what happened in it.
fn happened(outcome: &Outcome, forecast: &Forecast) -> AnyView {
    let verdict = if outcome.highly_cited { "highly cited" } else { "not highly cited" };
    let standing = wording::standing(forecast.percentile).to_lowercase();
    let chance =
        forecast.probability.map(|chance| format!(", chance {}", percent(chance))).unwrap_or_default();
    headline(
        count(outcome.citations),
        format!(
            "citation{} in {} years: {verdict}",
            if outcome.citations == 1 { "" } else { "s" },
            outcome.horizon
        ),
        format!("Scored at grant: {standing}{chance}"),
    )
}

fn headline(figure: String, meaning: String, context: String) -> AnyView {
    view! { <div class="headline"><strong>{figure}</strong><div><p>{meaning}</p><p class="faint">{context}</p></div></div> }
        .into_any()
}

fn track_record(app: App, forecast: &Forecast) -> AnyView {
    let tested = app.with_issuer(|issuer| {
        issuer.track_record.map(|record| {
            let cautions =
                wording::cautions(record).into_iter().chain(wording::overconfidence(record, forecast));
            (wording::track_record(record, forecast.percentile), cautions.collect())
        })
    });
    let (text, cautions) = tested.flatten().unwrap_or_else(|| {
        let text = match app.invented() {
            true => {
                "Invented patents are not back-tested: the result would say nothing about real ones.".into()
            }
            false => format!(
                "This {}-year forecast has no back-test, so its accuracy is unknown.",
                forecast.horizon
            ),
        };
        (text, Vec::new())
    });
    view! {
        <p class="record">{text}" "<a class="screen-only" href=Route::to(Page::Model).to_string()>"Details"</a></p>
        {cautions.into_iter().map(caution).collect_view()}
    }
    .into_any()
}

fn why(forecast: &Forecast) -> AnyView {
    // A floor on the scale keeps small terms looking small.
    let reach = |sign: f32| forecast.terms.iter().map(|part| sign * part.value).fold(0.15, f32::max);
    let (down, span) = (reach(-1.0), reach(-1.0) + reach(1.0).max(0.5));
    let bar = |&Contribution { term, value }: &Contribution| {
        view! {
            <tr title=term.description()>
                <th scope="row">{term.label()}</th>
                <td class="plot">
                    <i class="zero" style:left=css_percent(down / span)></i>
                    <i class="term" class:down={value < 0.0} style:left=css_percent((down + value.min(0.0)) / span) style:width=css_percent(value.abs() / span)></i>
                </td>
                <td>{signed(value)}</td>
            </tr>
        }
    };
    view! {
        <p>{wording::reasons(forecast)}</p>
        <table class="terms" aria-label="The terms of the score">
            <tbody>{forecast.terms.iter().map(bar).collect_view()}</tbody>
            <tfoot><tr><th scope="row">"Score"</th><td class="faint">"0 is a typical patent"</td><td>{signed(forecast.score)}</td></tr></tfoot>
        </table>
    }
    .into_any()
}

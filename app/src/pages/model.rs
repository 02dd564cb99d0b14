//! What the model is, and how often its forecasts have been right.

use citecast_shared::{CohortRule, Horizon, HorizonCard, HorizonStatus, Overview, Task, Term};
use leptos::prelude::*;

use super::column;
use crate::{
    components::{
        back_test::back_test,
        patent::definitions,
        status::{self, caution},
    },
    state::App,
    wording::{RETROSPECTIVE, count, counted, day},
};

pub(super) fn model() -> AnyView {
    let app = App::get();
    let content = move || {
        app.with_overview(|overview| {
            if !overview.model.forecasts() {
                let reason = overview.model.horizon(Horizon::default()).reason.clone();
                return view! { <section class="card">{status::empty("There is no forecast", reason)}</section> }.into_any();
            }
            let records = overview.track_records.iter().map(back_test);
            let can_test = overview.model.horizons.iter().any(is_testable);
            let untested = overview.track_records.is_empty().then(|| {
                let advice = move || match Horizon::ALL.into_iter().any(|horizon| app.back_testing(horizon)) {
                    _ if app.invented() => "A back-test on invented patents would say nothing about real ones. Load your own to get one.",
                    true => "One is running, and will appear here. Until then the accuracy is unknown.",
                    false if can_test => "Until one has run, the accuracy is unknown.",
                    false => "It needs grants whose windows have closed. Until one has run, the accuracy is unknown.",
                };
                view! { <section class="card">{status::empty("No back-test", advice)}</section> }
            });
            view! {
                {untested}
                {records.collect_view()}
                {horizons(app, overview)}
                <div class="halves">{about(overview)}{terms()}</div>
            }
            .into_any()
        })
    };
    column(view! {
        <div class="page-head">
            <div>
                <h1>"Model"</h1>
                <p class="faint">"A forecast reads only what was known on the day of grant. Each tested year is scored by a model dated 1 January of that year."</p>
            </div>
        </div>
        {content}
    })
}

fn is_testable(card: &HorizonCard) -> bool {
    card.closed_windows > 0 && card.status != HorizonStatus::Unavailable
}

fn horizons(app: App, overview: &Overview) -> AnyView {
    let row = |card: &HorizonCard| {
        let (class, name) = match card.status {
            HorizonStatus::Calibrated => ("chip good", "Calibrated"),
            HorizonStatus::Uncalibrated => ("chip warn", "Uncalibrated"),
            HorizonStatus::Unavailable => ("chip", "Unavailable"),
        };
        let chances = || {
            format!(
                "Scores come with chances, fitted on what became of {}.",
                counted(card.closed_windows, "patent")
            )
        };
        let horizon = card.horizon;
        let testable = is_testable(card)
            && !overview.corpus.invented
            && overview.track_records.iter().all(|record| record.horizon != horizon);
        let test = app.source.server().filter(|_| testable).map(|server| {
            let start = move |_| {
                app.attempt("Starting the back-test…", async move {
                    server.start(&Task::Backtest { horizon }).await?;
                    app.jobs.refresh();
                    Ok("The back-test has started. The Data page shows its progress.".into())
                });
            };
            let running = move || app.back_testing(horizon);
            view! { <button class="needs-admin" disabled=running on:click=start>{move || if running() { "Testing…" } else { "Back-test" }}</button> }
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
        (
            "Dated",
            format!(
                "{}; it learned from {} later",
                day(model.dated),
                if model.retrospective { "no patent granted" } else { "nothing" }
            ),
        ),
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
        ("Citations", {
            let held =
                if corpus.dated_citations { count(corpus.citations) } else { "None with a date".into() };
            format!("{held}; the data ends {}", day(corpus.observed_until))
        }),
    ];

    view! { <section class="card"><h2>"This model"</h2>{model.retrospective.then(|| caution(RETROSPECTIVE))}{definitions(facts)}</section> }
        .into_any()
}

fn terms() -> AnyView {
    let terms = Term::ALL.map(|term| (term.label(), term.description().to_owned()));
    view! { <section class="card"><h2>"What a score adds up"</h2>{definitions(terms)}</section> }.into_any()
}

//! The evidence subgraph's size and shape, recomputed here as the threshold moves.

use citecast_shared::{Diagnostics, EvidenceGroup};
use leptos::prelude::*;

use super::Evidence;
use crate::{
    components::icon::{self, icon},
    source::Error,
    state::App,
    wording,
};

const FIGURES: [(&str, &str); 5] = [
    ("Links", "Links that reach the threshold"),
    ("Patents", "Patents that those links touch"),
    ("Density", "The share of their pairs that are linked"),
    ("Degree", "Links for each patent, on average"),
    ("Clustering", "How often a patent’s neighbours are linked to each other"),
];

pub(super) fn diagnostics(evidence: Evidence) -> impl IntoView {
    let (app, moved) = (App::get(), evidence.moved_threshold);
    let threshold = move || format!("{:.2}", evidence.threshold.get());
    view! {
        <div class="diagnostics" hidden=move || !app.forecasts()>
            <fieldset class="threshold" disabled=move || evidence.explanation.fresh().is_none()>
                <label for="threshold" title="Links at least this important to the score count as evidence">"Evidence threshold"</label>
                <input id="threshold" type="range" min="0" max="1" step="0.01" prop:value=threshold
                    on:input=move |event| moved.set(event_target_value(&event).parse().ok()) />
                <output for="threshold">{threshold}</output>
                <button class="quiet square" aria-label="Use the model’s threshold" title="Use the model’s threshold"
                    disabled=move || moved.read().is_none() on:click=move |_| moved.set(None)>{icon(icon::UNDO)}</button>
            </fieldset>
            {summary(evidence)}
        </div>
    }
}

pub fn summary(evidence: Evidence) -> impl IntoView {
    let own = move || {
        let Some(explanation) = evidence.explanation.fresh() else {
            return row("This patent".into(), None, None);
        };
        let graph = &explanation.neighbourhood;
        row("This patent".into(), Some(graph.diagnostics(evidence.threshold.get())), Some(graph.edges.len()))
    };
    let others = move || {
        // The last cohort's rows stay, under its name, until the next one's arrive, so that nothing jumps.
        let contrast = evidence.contrast.get()?;
        let contrast = contrast.as_ref().as_ref()?;
        let cohort =
            contrast.class.iter().cloned().chain([contrast.year.to_string()]).collect::<Vec<_>>().join(" ");
        let group = |name: &str, group: &EvidenceGroup| {
            let help = format!(
                "The mean of {}: of this patent’s cohort, or of the nearest one whose outcomes are known",
                wording::counted(group.patents(), "patent")
            );
            let figures = Some(group.diagnostics(evidence.threshold.get()));
            view! { <tr class="faint" class:stale=move || evidence.contrast.fresh().is_none() title=help>{row(format!("{name}, {cohort}"), figures, None)}</tr> }
        };
        Some([group("Highly cited", &contrast.high), group("Least cited", &contrast.low)])
    };
    let remark = move || {
        match (evidence.explanation.fresh(), evidence.explanation.error()) {
        (Some(explanation), _) => {
            let caveats = explanation.caveats.iter().map(|caveat| view! { <b class="warning">" "{caveat.sentence()}</b> });
            (wording::fidelity(&explanation.fidelity), caveats.collect_view()).into_any()
        }
        (None, Some(Error::Refused(reason))) => {
            view! { {reason}" "<button class="link" on:click=move |_| evidence.explanation.refresh()>"Try again"</button> }.into_any()
        }
        (None, Some(error)) => error.to_string().into_any(),
        (None, None) => view! { <span class="spinner"></span>" Finding the links that the score depends on…" }.into_any(),
    }
    };
    view! {
        <table class="figures" aria-label="The shape of the evidence">
            <thead><tr><td></td>{FIGURES.map(|(name, help)| view! { <th title=help>{name}</th> })}</tr></thead>
            <tbody><tr>{own}</tr>{others}</tbody>
        </table>
        <p class="faint remark">{remark}</p>
    }
}

fn row(name: String, kept: Option<Diagnostics>, all_links: Option<usize>) -> AnyView {
    let figures = kept.map_or(FIGURES.map(|_| "–".to_owned()), |kept| {
        [
            all_links.map_or(kept.edges.to_string(), |all| format!("{} of {all}", kept.edges)),
            kept.nodes.to_string(),
            format!("{:.2}", kept.density),
            format!("{:.1}", kept.average_degree),
            format!("{:.2}", kept.clustering),
        ]
    });
    view! { <th scope="row">{name}</th>{figures.map(|figure| view! { <td>{figure}</td> })} }.into_any()
}

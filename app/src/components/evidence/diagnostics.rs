//! The evidence subgraph's size and shape, recomputed here as the threshold moves.

use leptos::prelude::*;

use super::Evidence;
use crate::{
    components::icon::{self, icon},
    source::Error,
    wording,
};

pub(super) fn diagnostics(evidence: Evidence) -> impl IntoView {
    let moved = evidence.moved_threshold;
    let threshold = move || format!("{:.2}", evidence.threshold.get());
    view! {
        <div class="diagnostics">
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
    let figures = move || {
        let graph = evidence.explanation.fresh().map(|explanation| {
            (
                explanation.neighbourhood.diagnostics(evidence.threshold.get()),
                explanation.neighbourhood.edges.len(),
            )
        });
        let figure = |name: &'static str, help: &'static str, value: Option<String>| {
            view! { <div title=help><dt>{name}</dt><dd>{value.unwrap_or("–".into())}</dd></div> }
        };
        [
            figure(
                "Links",
                "Links that reach the threshold",
                graph.map(|(kept, all)| format!("{} of {all}", kept.edges)),
            ),
            figure(
                "Patents",
                "Patents that those links touch",
                graph.map(|(kept, _)| kept.nodes.to_string()),
            ),
            figure(
                "Density",
                "The share of their pairs that are linked",
                graph.map(|(kept, _)| format!("{:.2}", kept.density)),
            ),
            figure(
                "Degree",
                "Links for each patent, on average",
                graph.map(|(kept, _)| format!("{:.1}", kept.average_degree)),
            ),
            figure(
                "Clustering",
                "How often a patent’s neighbours are linked to each other",
                graph.map(|(kept, _)| format!("{:.2}", kept.clustering)),
            ),
        ]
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
    view! { <dl class="figures">{figures}</dl><p class="faint remark">{remark}</p> }
}

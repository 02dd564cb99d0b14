//! What is known about the grant or link under the pointer.

use citecast_shared::{Edge, EdgeFactors, Node};
use leptos::prelude::*;

use super::{Evidence, can_expand, can_open, expand, open};
use crate::{
    explored::{Explored, is_outside},
    render::Item,
    state::App,
    wording::{self, counted, day},
};

/// Only the card of a selected item has buttons, since a hovered one is gone before they can be reached.
pub(super) fn card(evidence: Evidence, item: Item, selected: bool) -> Option<AnyView> {
    let explored = evidence.explored.get()?;
    match item {
        Item::Dot(dot) => grant(evidence, &explored, dot, selected),
        Item::Link(link) => match explored.graph.edges.get(link) {
            Some(edge) => Some(self::link(edge, &explored.graph.nodes, evidence.threshold.get())),
            None => {
                grant(evidence, &explored, explored.first_later() + link - explored.graph.edges.len(), false)
            }
        },
    }
}

pub(super) fn title(node: &Node) -> String {
    if is_outside(node) { "A patent outside this corpus".into() } else { node.title.clone() }
}

pub(super) fn facts(node: &Node) -> String {
    let facts = [
        Some(wording::number(&node.patent_id)),
        Some(day(node.granted)),
        node.class.clone(),
        node.owner.clone(),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn grant(evidence: Evidence, explored: &Explored, dot: usize, selected: bool) -> Option<AnyView> {
    let (app, node) = (App::get(), explored.graph.nodes.get(dot)?);
    let (citations, average) = (counted(node.citations, "citation"), node.expected_citations);
    let record = match explored.sequel(dot) {
        Some(sequel) => format!("{}. Granted later, so not known to the forecast.", sequel.verb()),
        None if dot == 0 => "The patent under review.".to_owned(),
        None if !app.dates_citations() => {
            if dot >= explored.read { "Not read by the model." } else { "A similar earlier grant." }
                .to_owned()
        }
        None if dot >= explored.read => {
            format!("Not read by the model. {citations} by the expanded patent’s grant.")
        }
        None if app.forecasts() => {
            format!("{citations} by this patent’s grant; the average at its age was {average:.1}.")
        }
        None => format!("{citations} by this patent’s grant."),
    };
    let actions = (selected && dot > 0 && can_open(app, node)).then(|| {
        view! {
            <div class="actions">
                <button on:click=move |_| open(app, evidence, dot)>"Open"<kbd>"o"</kbd></button>
                <button disabled=!can_expand(app, explored, dot) on:click=move |_| expand(app, evidence, dot)>"Expand"<kbd>"x"</kbd></button>
            </div>
        }
    });
    let card = view! { <div><b class="clamp">{title(node)}</b><p class="faint clip">{facts(node)}</p><p>{record}</p></div>{actions} };
    Some(card.into_any())
}

fn link(edge: &Edge, nodes: &[Node], threshold: f32) -> AnyView {
    let [later, earlier] =
        [edge.source, edge.target].map(|end| wording::number(&nodes[end as usize].patent_id));
    let EdgeFactors { similarity, time_factor, class_factor, weight, .. } = edge.factors;
    let factor = |name: &'static str, value: f32| view! { <span><b>{format!("{value:.2}")}</b>{name}</span> };
    let importance = edge.mask.map(|mask| {
        let role = if mask >= threshold { "Evidence" } else { "Not evidence" };
        format!(" · {role}: importance {mask:.2}")
    });
    view! {
        <div>
            <p><b>{format!("{later} resembles {earlier}")}</b><span class="faint">{importance}</span></p>
            <div class="factors">
                {factor("text similarity", similarity)}"×"{factor("closeness in time", time_factor)}"×"
                {factor("closeness in class", class_factor)}"="{factor("link weight", weight)}
            </div>
        </div>
    }
    .into_any()
}

//! What is known about the grant or link under the pointer.

use citecast_shared::{Edge, EdgeFactors, Node};
use leptos::prelude::*;

use super::{Evidence, can_expand, expand, open};
use crate::{
    render::Item,
    state::App,
    wording::{self, counted, day},
};

/// Only the card of a selected item has buttons, since a hovered one is gone before they can be reached.
pub(super) fn card(evidence: Evidence, item: Item, selected: bool) -> Option<AnyView> {
    let explored = evidence.explored.get()?;
    let nodes = &explored.graph.nodes;
    Some(match item {
        Item::Dot(dot) => grant(evidence, nodes.get(dot)?, dot, explored.read, selected),
        Item::Link(link) => self::link(explored.graph.edges.get(link)?, nodes, evidence.threshold.get()),
    })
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

fn grant(evidence: Evidence, node: &Node, dot: usize, read: usize, selected: bool) -> AnyView {
    let app = App::get();
    let (citations, average) = (counted(node.citations, "citation"), node.expected_citations);
    let record = match dot {
        0 => "The patent under review.".to_owned(),
        _ if dot < read => {
            format!("{citations} by this patent’s grant; the average at its age was {average:.1}.")
        }
        _ => format!("Not read by the model. {citations} by the expanded patent’s grant."),
    };
    let id = StoredValue::new(node.patent_id.clone());
    let actions = (selected && dot > 0 && app.source.holds(&node.patent_id)).then(|| {
        view! {
            <div class="actions">
                <button on:click=move |_| open(app, id.get_value())>"Open"<kbd>"o"</kbd></button>
                <button disabled=!can_expand(app, &node.patent_id) on:click=move |_| expand(app, evidence, id.get_value())>"Expand"<kbd>"x"</kbd></button>
            </div>
        }
    });
    view! { <div><b class="clamp">{node.title.clone()}</b><p class="faint clip">{facts(node)}</p><p>{record}</p></div>{actions} }
        .into_any()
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

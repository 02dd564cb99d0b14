//! The neighbourhood's links as a table: for browsers without graphics, for screen readers and for paper.

use citecast_shared::{Edge, EdgeFactors, Node};
use leptos::prelude::*;

use super::{
    Evidence, can_open,
    card::{facts, title},
};
use crate::{
    route::Page,
    state::App,
    wording::{self, count},
};

/// The most important links come first.
pub fn table(evidence: Evidence, evidence_only: bool) -> AnyView {
    let app = App::get();
    let rows = move || {
        let explored = evidence.explored.get()?;
        let (nodes, threshold) = (&explored.graph.nodes, evidence.threshold.get());
        let kept = |edge: &Edge| edge.mask.is_some_and(|mask| mask >= threshold);
        let mut edges: Vec<&Edge> =
            explored.graph.edges.iter().filter(|edge| kept(edge) || !evidence_only).collect();
        edges.sort_by(|a, b| {
            b.mask.unwrap_or(-1.0).total_cmp(&a.mask.unwrap_or(-1.0)).then(a.source.cmp(&b.source))
        });
        let row = |edge: &Edge| {
            let earlier = &nodes[edge.target as usize];
            let from = if edge.source == 0 {
                "this patent".into()
            } else {
                wording::number(&nodes[edge.source as usize].patent_id)
            };
            let EdgeFactors { similarity, time_factor, class_factor, .. } = edge.factors;
            view! {
                <tr class:kept=kept(edge)>
                    <td>
                        {grant(app, earlier)}
                        <div class="facts">"Linked from "{from}</div>
                    </td>
                    <td class="figure" hidden=move || !app.dates_citations()>{count(earlier.citations)}</td>
                    {[similarity, time_factor, class_factor].map(|factor| view! { <td class="figure">{format!("{factor:.2}")}</td> })}
                    <td class="figure importance">
                        {edge.mask.map_or("–".into(), |mask| format!("{mask:.2}"))}
                        {kept(edge).then(|| view! { <small>"evidence"</small> })}
                    </td>
                </tr>
            }
        };
        Some(edges.into_iter().map(row).collect_view())
    };
    view! {
        <table class="rows links">
            <thead>
                <tr>
                    <th>"Earlier grant"</th>
                    <th class="figure" hidden=move || !app.dates_citations() title="Citations it had when this patent was granted">"Cited"</th>
                    <th class="figure" title="Similarity of title and abstract">"Text"</th>
                    <th class="figure" title="Falls with the years between the grants">"Time"</th>
                    <th class="figure" title="Below 1 when the CPC classes differ">"Class"</th>
                    <th class="figure importance" title="How much the score needs this link">"Importance"</th>
                </tr>
            </thead>
            <tbody>{rows}</tbody>
        </table>
        {move || later(app, evidence)}
    }
    .into_any()
}

fn later(app: App, evidence: Evidence) -> Option<AnyView> {
    let explored = evidence.explored.get().filter(|explored| !explored.sequels.is_empty())?;
    let rows =
        explored.graph.nodes[explored.first_later()..].iter().zip(&explored.sequels).map(|(node, sequel)| {
            view! { <tr><td>{grant(app, node)}</td><td class="tie">{sequel.verb()}</td></tr> }
        });
    let table = view! {
        <table class="rows sequels">
            <thead><tr><th>"Later grant, not known to the forecast"</th><th class="tie">"Link"</th></tr></thead>
            <tbody>{rows.collect_view()}</tbody>
        </table>
    };
    Some(table.into_any())
}

fn grant(app: App, node: &Node) -> AnyView {
    let href = can_open(app, node).then(|| {
        app.router.href(|route| {
            route.page = Page::Desk;
            route.select(Some(node.patent_id.clone()));
        })
    });
    view! {
        <a class="title" href=href title=title(node)>{title(node)}</a>
        <div class="facts"><span class="clip">{facts(node)}</span></div>
    }
    .into_any()
}

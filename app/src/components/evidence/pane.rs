//! The desk's middle pane: the graph or its table, the controls for both, and the diagnostics.

use leptos::prelude::*;

use super::{Evidence, diagnostics::diagnostics, expand, graph, legend, open, table, take_back_expansion};
use crate::{
    browser,
    components::{
        control::select,
        icon::{self, icon},
        status::{self, caution},
    },
    explored::Colouring,
    render::Item,
    route::Picture,
    state::App,
};

const PICTURES: [(Picture, &str); 3] =
    [(Picture::Graph, "Graph"), (Picture::Timeline, "Timeline"), (Picture::Table, "Table")];
const COLOURINGS: [(Colouring, &str); 4] = [
    (Colouring::Record, "Colour: citations"),
    (Colouring::Year, "Colour: year"),
    (Colouring::Class, "Colour: class"),
    (Colouring::Owner, "Colour: owner"),
];

pub fn pane(evidence: Evidence) -> impl IntoView {
    let app = App::get();
    let (router, drawable) = (app.router, evidence.drawable);
    let picture =
        Memo::new(move |_| if drawable.get() { router.view.read().picture } else { Picture::Table });
    let as_table = Memo::new(move |_| picture.get() == Picture::Table);
    browser::on_key(move |key| untrack(|| press(app, evidence, key)));

    let tab = move |(choice, name): (Picture, &'static str)| {
        view! {
            <button aria-pressed=move || (picture.get() == choice).to_string() disabled=move || !drawable.get() && choice != Picture::Table
                on:click=move |_| router.amend(|route| route.view.picture = choice)>{name}</button>
        }
    };
    let colouring = move || {
        let choices = || COLOURINGS.map(|(choice, name)| (choice, name.to_owned())).into();
        select(
            "Colour by",
            choices,
            move || router.view.read().colour,
            move |choice| router.amend(|route| route.view.colour = choice),
        )
    };
    let expanded = move || !router.view.read().expand.is_empty();
    // The canvas stays in place under these, because making another takes a moment.
    let cover = move || {
        let cover = match (evidence.neighbourhood.error(), evidence.explored.get()) {
            (Some(error), _) => status::failure(error, move || evidence.neighbourhood.refresh()),
            (None, None) => status::loading(),
            (None, Some(explored)) if explored.graph.nodes.len() < 2 => status::empty(
                "No similar earlier grants",
                "Nothing earlier in this corpus is close enough to be linked, so the forecast rests on its other terms.",
            ),
            (None, Some(_)) if as_table.get() => view! { <div class="scroll" tabindex="0" role="group" aria-label="Links">{table(evidence, false)}</div> }.into_any(),
            (None, Some(_)) => return None,
        };
        Some(view! { <div class="cover">{cover}</div> })
    };
    view! {
        <section class="pane evidence" aria-label="Similar earlier grants">
            <div class="bar">
                <h2 title="Found by their text. Being similar does not make them prior art.">"Similar earlier grants"</h2>
                <span class="spacer"></span>
                <button class="quiet" hidden=move || !expanded() title="Take back the last expansion (b)" on:click=move |_| take_back_expansion(app)>
                    {icon(icon::UNDO)}"Back"
                </button>
                {move || (!as_table.get()).then(colouring)}
                <div class="segments" role="group" aria-label="View">{PICTURES.map(tab)}</div>
            </div>
            {move || (!drawable.get()).then(|| caution("This browser cannot draw the graph, so the same links are shown as a table."))}
            <div class="stage">
                {move || drawable.get().then(|| view! { <div class="picture" inert=as_table>{graph(evidence, true)}{legend(evidence)}</div> })}
                {cover}
            </div>
            {diagnostics(evidence)}
        </section>
    }
}

fn press(app: App, evidence: Evidence, key: &str) -> bool {
    let dots = evidence.explored.get().map_or(1, |explored| explored.graph.nodes.len());
    let step = |by: usize| {
        let from = if let Some(Item::Dot(dot)) = evidence.selected.get() { dot } else { 0 };
        evidence.selected.set(Some(Item::Dot((from + by) % dots)));
    };
    match (key, evidence.selected_grant()) {
        ("v", _) => app.router.amend(|route| {
            let now = PICTURES.iter().position(|(picture, _)| *picture == route.view.picture).unwrap_or(0);
            route.view.picture = PICTURES[(now + 1) % PICTURES.len()].0;
        }),
        ("]", _) => step(1),
        ("[", _) => step(dots - 1),
        ("Escape", _) => evidence.selected.set(None),
        ("b", _) => take_back_expansion(app),
        ("o", Some(grant)) => open(app, grant),
        ("x", Some(grant)) => expand(app, evidence, grant),
        _ => return false,
    }
    true
}

//! The desk's middle pane: the graph or its table, the controls for both, and the diagnostics.

use leptos::prelude::*;

use super::{
    Evidence, diagnostics::diagnostics, expand, graph, legend, offers, open, table, take_back_expansion,
};
use crate::{
    browser,
    components::{
        control::{segments, select},
        icon::{self, icon},
        status::{self, caution},
    },
    explored::Colouring,
    render::Item,
    route::{Picture, View},
    state::App,
    wording::{count, counted},
};

const PICTURES: [(Picture, &str); 3] =
    [(Picture::Graph, "Graph"), (Picture::Timeline, "Timeline"), (Picture::Table, "Table")];
const COLOURINGS: [(Colouring, &str); 5] = [
    (Colouring::Record, "Colour: citations"),
    (Colouring::Year, "Colour: year"),
    (Colouring::Class, "Colour: class"),
    (Colouring::Owner, "Colour: owner"),
    (Colouring::Score, "Colour: forecast"),
];

pub fn pane(evidence: Evidence) -> impl IntoView {
    let app = App::get();
    let (router, drawable) = (app.router, evidence.drawable);
    let picture =
        Memo::new(move |_| if drawable.get() { router.view.read().picture } else { Picture::Table });
    let as_table = Memo::new(move |_| picture.get() == Picture::Table);
    browser::on_key(move |key| untrack(|| press(app, evidence, key)));

    let pictures = move || {
        segments(
            "View",
            &PICTURES,
            move || picture.get(),
            move |choice| router.amend(|route| route.view.picture = choice),
        )
    };
    let colouring = move || {
        let choices = move || {
            COLOURINGS
                .iter()
                .filter(|one| offers(app, one.0))
                .map(|&(choice, name)| (choice, name.to_owned()))
                .collect()
        };
        select(
            "Colour by",
            choices,
            move || evidence.colouring.get(),
            move |choice| router.amend(|route| route.view.colour = choice),
        )
    };
    // Starting the graphics holds the page up, so it waits until the shortlist is on screen.
    let drawn = Memo::new(move |_| drawable.get() && evidence.explored.read().is_some());
    let expanded = move || !router.view.read().expand.is_empty();
    // The canvas stays in place under these, because making another takes a moment.
    let cover = move || {
        let cover = match (evidence.neighbourhood.error(), evidence.explored.get()) {
            (Some(error), _) => status::failure(error, move || evidence.neighbourhood.refresh()),
            (None, None) => status::loading(),
            (None, Some(explored)) if explored.graph.nodes.len() < 2 => status::empty(
                "No similar earlier grants",
                "Nothing earlier in this corpus is close enough to be linked.",
            ),
            (None, Some(_)) if as_table.get() => view! { <div class="scroll" tabindex="0" role="group" aria-label="Links">{table(evidence, false)}</div> }.into_any(),
            (None, Some(_)) => return None,
        };
        Some(view! { <div class="cover">{cover}</div> })
    };
    view! {
        <section class="pane evidence" aria-label="Similar earlier grants">
            <div class="bar ruled">
                <h2>"Similar earlier grants"<small>"Not necessarily prior art"</small></h2>
                <span class="spacer"></span>
                <button class="quiet" hidden=move || !expanded() title="Take back the last expansion (b)" on:click=move |_| take_back_expansion(app)>
                    {icon(icon::UNDO)}"Back"
                </button>
                {move || (!as_table.get()).then(colouring)}
                {move || drawable.get().then(pictures)}
            </div>
            {later_switches(app, evidence)}
            {move || (!drawable.get()).then(|| caution("This browser cannot draw the graph, so the same links are shown as a table."))}
            <div class="stage">
                {move || drawn.get().then(|| view! { <div class="picture" inert=as_table>{graph(evidence, true)}{legend(evidence)}</div> })}
                {cover}
            </div>
            {diagnostics(evidence)}
        </section>
    }
}

fn later_switches(app: App, evidence: Evidence) -> AnyView {
    let switch = move |name: &'static str, help: &'static str, field: fn(&mut View) -> &mut bool| {
        let toggle =
            move |event| app.router.amend(|route| *field(&mut route.view) = event_target_checked(&event));
        view! { <label class="check" title=help><input type="checkbox" prop:checked=move || *field(&mut app.router.view.get()) on:change=toggle />{name}</label> }
    };
    let tally = move || {
        if let Some(error) = evidence.later.error() {
            return Some(error.to_string());
        }
        let (later, view) = (evidence.later.fresh()?, app.router.view.get());
        let citing = match (later.citing.len() as u32, later.citations) {
            (_, None) => "Citations unknown".into(),
            (0, Some(all @ 1..)) => counted(all, "undated citation"),
            (shown, Some(all)) if shown < all => format!("{shown} of {} citations", count(all)),
            (all, _) => counted(all, "citation"),
        };
        let look_alikes = counted(later.look_alikes.len() as u32, "look-alike");
        let parts = [view.citing.then_some(citing), view.look_alikes.then_some(look_alikes)];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    };
    view! {
        <div class="bar later" role="group" aria-label="Later grants">
            <span>"Add what came later:"</span>
            {switch("Citations", "Grants that cite it (c)", |view| &mut view.citing)}
            {switch("Look-alikes", "Later grants with a similar text (l)", |view| &mut view.look_alikes)}
            <span class="spacer"></span>
            <span class="clip" role="status" title=tally>{tally}</span>
        </div>
    }
    .into_any()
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
        ("c", _) => app.router.amend(|route| route.view.citing ^= true),
        ("l", _) => app.router.amend(|route| route.view.look_alikes ^= true),
        ("]", _) => step(1),
        ("[", _) => step(dots - 1),
        ("Escape", _) => evidence.selected.set(None),
        ("b", _) => take_back_expansion(app),
        ("o", Some(grant)) => open(app, evidence, grant),
        ("x", Some(grant)) => expand(app, evidence, grant),
        _ => return false,
    }
    true
}

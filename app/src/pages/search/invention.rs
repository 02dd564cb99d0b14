//! The query's invention graph, tied to its text: pointing at a feature in one lights it in the other.

use citecast_shared::search::{InventionGraph, Relation, RelationKind};
use leptos::prelude::*;

use crate::{
    components::{search::marked, status, surface::Surface},
    render::{Dot, Item, Layout, Link, Palette, Scene, Viewer},
    source::Server,
    state::{App, Remote},
};

/// A picture of more could not be read.
const MOST_DRAWN: usize = 120;

pub fn invention(server: &'static Server, text: Memo<Option<String>>) -> AnyView {
    let (app, surface) = (App::get(), Surface::<Viewer>::new());
    let graph = Remote::new(move || text.get(), move |text| server.invention_graph(text));
    let (selected, drawable) = (RwSignal::new(None), RwSignal::new(true));
    Effect::new(move || {
        let Some(graph) = graph.fresh() else { return };
        let scene = scene(&graph, app.palette());
        surface.show(|viewer| {
            viewer.show(scene, Layout::Force);
            viewer.select(selected.get());
        });
    });
    // The features of what is pointed at: a dot's own, or a link's two.
    let lit = Memo::new(move |_| match surface.hovered.get().or(selected.get())? {
        Item::Dot(feature) => Some([feature; 2]),
        Item::Link(link) => drawn(&*graph.fresh()?).nth(link).map(|relation| [relation.from, relation.to]),
    });
    let prose = move || {
        let (graph, text) = (graph.fresh()?, text.get()?);
        let mentions = graph
            .features
            .iter()
            .enumerate()
            .flat_map(|(at, f)| f.mentions.iter().map(move |span| (span.clone(), at)));
        let mut mentions: Vec<_> = mentions.collect();
        mentions.sort_by_key(|(span, _)| span.start);
        Some(marked(&text, mentions, |words, feature| {
            let is_lit = move || lit.get().is_some_and(|ends| ends.contains(&feature));
            view! { <mark class:lit=is_lit on:pointerenter=move |_| selected.set(Some(Item::Dot(feature)))>{words}</mark> }.into_any()
        }))
    };
    let statements = move || {
        let (graph, ends) = (graph.fresh()?, lit.get());
        let is_shown =
            |r: &&Relation| ends.is_none_or(|ends| ends.iter().all(|end| [r.from, r.to].contains(end)));
        Some(
            graph
                .relations
                .iter()
                .filter(is_shown)
                .map(|r| view! { <li>{statement(&graph, r)}</li> })
                .collect_view(),
        )
    };
    let picture = move || {
        let caption =
            || Some(("invention".to_owned(), vec!["The features of a query, as parsed by rules".to_owned()]));
        let controls = surface.controls(move |viewer| selected.set(viewer.release()), || (), caption);
        let dashes = |kind: usize| move || app.palette().dashes[kind].to_string();
        view! {
            <div class="picture invention">
                {surface.view("The query’s features and their relations. The list below has the same.", drawable, Some(controls))}
                <ul class="legend" aria-label="Legend">
                    <li><i class="line" style:background=move || app.palette().emphasis.to_string()></i>"Part"</li>
                    <li><i class="line thin"></i>"Function"</li>
                    <li><i class="dashes" style:border-color=dashes(0)></i>"Example"</li>
                </ul>
            </div>
        }
    };
    view! {
        {move || drawable.get().then(|| untrack(picture))}
        {move || graph.error().map(|error| status::caution(error.to_string()))}
        <div class="scroll patent">
            <section><p class="prose features">{prose}</p></section>
            <section><h3>"Relations"</h3><ul>{statements}</ul></section>
        </div>
    }
    .into_any()
}

fn drawn(graph: &InventionGraph) -> impl Iterator<Item = &Relation> {
    graph.relations.iter().filter(|relation| relation.from.max(relation.to) < MOST_DRAWN)
}

fn scene(graph: &InventionGraph, palette: &Palette) -> Scene {
    let dots = graph.features.iter().take(MOST_DRAWN).enumerate().map(|(at, feature)| Dot {
        key: feature.name.clone(),
        label: feature.name.clone(),
        year: 0.0,
        radius: 3.0 + 2.0 * (feature.mentions.len().min(9) as f32).sqrt(),
        colour: if at == 0 { palette.ink } else { palette.categories[0] },
        hollow: false,
    });
    let links = drawn(graph).map(|relation| Link {
        ends: [relation.from, relation.to],
        emphasis: (relation.kind == RelationKind::Part).then_some(0.5),
        dashed: (relation.kind == RelationKind::Example).then_some(palette.dashes[0]),
    });
    Scene { dots: dots.collect(), links: links.collect() }
}

fn statement(graph: &InventionGraph, relation: &Relation) -> String {
    let words = match relation.kind {
        RelationKind::Part => "has the part",
        RelationKind::Example => "may be",
        RelationKind::Function => &relation.words,
    };
    format!("{} → {words} → {}", graph.features[relation.from].name, graph.features[relation.to].name)
}

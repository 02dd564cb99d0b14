//! The patents of a query, laid out by subject. A lasso or a topic turns a part of them into a list.

use std::sync::Arc;

use citecast_shared::{ListSource, Map, PatentNumber, Shortlist, ShortlistQuery, ShortlistRow};
use leptos::prelude::*;

use crate::{
    browser,
    components::{
        control::{segments, select},
        filters::filters,
        save_list::save_list,
        status::{self, caution},
        surface::{Surface, colour_key},
    },
    mapped::{self, Shading},
    render::{Atlas, Figure, Gesture, Item, Palette},
    route::{Page, Route, View},
    state::{App, Remote},
    wording::{self, count, counted, day},
};

/// More than this are better read on the desk, as a saved list.
const MOST_LISTED: usize = 200;
const SHADINGS: [(Shading, &str); 4] = [
    (Shading::Topic, "Colour: topic"),
    (Shading::Score, "Colour: forecast"),
    (Shading::Year, "Colour: year"),
    (Shading::Category, "Colour: my categories"),
];

pub(super) fn map() -> AnyView {
    let app = App::get();
    let map = Remote::new(
        move || Some(ShortlistQuery { offset: 0, ..app.router.query.get() }),
        move |query| app.source.map(query, app.reviews.with_log(Clone::clone)),
    );
    let chosen = Memo::new(move |_| {
        let map = map.fresh()?;
        let marks = mapped::chosen(&map, &app.router.view.read())?;
        Some(Arc::new(
            map.points
                .iter()
                .zip(marks)
                .filter(|(_, chosen)| *chosen)
                .map(|(point, _)| point.patent_id.clone())
                .collect(),
        ))
    });
    browser::on_key(move |key| (key == "Escape").then(|| choose(app, |_| ())).is_some());
    view! {
        <h1 class="unseen">"Map"</h1>
        {filters(().into_any())}
        <div class="desk atlas">
            <section class="pane" aria-label="Topics">
                <div class="bar ruled"><h2>"Topics"</h2></div>
                <div class="scroll">{move || map.fresh().map(|map| topics(app, &map))}</div>
            </section>
            {picture(app, map)}
            {listing(app, chosen)}
        </div>
    }
    .into_any()
}

/// A map has no titles, so those of the few patents that are being read about are fetched.
fn rows_of(
    app: App,
    patents: impl Fn() -> Option<Vec<PatentNumber>> + Send + Sync + 'static,
) -> Remote<Shortlist> {
    let question = move || {
        let patents = patents().filter(|patents| !patents.is_empty())?;
        let ShortlistQuery { list, horizon, .. } = app.router.query.get();
        Some(ShortlistQuery {
            list,
            horizon,
            limit: Some(patents.len() as u32),
            patents,
            ..ShortlistQuery::default()
        })
    };
    Remote::new(question, move |query| app.source.shortlist(query, Default::default()))
}

/// Replaces what is chosen.
fn choose(app: App, choice: impl FnOnce(&mut View)) {
    app.router.amend(|route| {
        route.select(None);
        choice(&mut route.view);
    });
}

fn topics(app: App, map: &Map) -> AnyView {
    let topics = (0..).zip(&map.topics).zip(mapped::topic_sizes(map)).filter(|(_, size)| *size > 0);
    let items = topics.map(|((index, topic), size)| {
        let chosen = move || app.router.view.read().topic == Some(index);
        let toggle = move |_| {
            let topic = (!untrack(chosen)).then_some(index);
            choose(app, |view| view.topic = topic);
        };
        view! {
            <li>
                <button aria-pressed=move || chosen().to_string() on:click=toggle>
                    <i style:background=Palette::region(index).to_string()></i>
                    <span class="clip">{topic.label.clone()}</span><span class="faint">{count(size)}</span>
                </button>
            </li>
        }
    });
    view! { <ul class="topics">{items.collect_view()}</ul> }.into_any()
}

fn picture(app: App, map: Remote<Map>) -> AnyView {
    let (surface, drawable, panning) = (Surface::<Atlas>::new(), RwSignal::new(true), RwSignal::new(false));
    let legend = RwSignal::new(None);
    Effect::new(move || {
        let Some(map) = map.fresh() else { return };
        let (chart, key) = mapped::draw(
            &map,
            &app.router.view.read(),
            &app.categories.get().unwrap_or_default(),
            app.palette(),
        );
        legend.set(key);
        surface.show(|atlas| (atlas.chart, atlas.panning) = (chart, panning.get()));
    });
    Effect::watch(move || map.get(), move |_, _, _| surface.show(|atlas| atlas.camera().fit()), false);

    let release = move |atlas: &mut Atlas| match atlas.release() {
        Some(Gesture::Lasso(outline)) => choose(app, |view| view.lasso = mapped::lasso(&outline)),
        Some(Gesture::Click(spot)) => {
            let patent = untrack(|| Some(map.fresh()?.points.get(spot?)?.patent_id.clone()));
            choose(app, |view| view.patent = patent);
        }
        None => {}
    };
    let extent = move || map.fresh().map(|map| counted(map.points.len() as u32, "patent"));
    let caption = move || Some(("map".into(), vec![format!("{}, laid out by subject", extent()?)]));
    let hovered = rows_of(app, move || {
        let Item::Dot(spot) = surface.hovered.get()? else { return None };
        Some(vec![map.fresh()?.points.get(spot)?.patent_id.clone()])
    });
    let inspected = move || {
        let (item, page) = (surface.hovered.get()?, hovered.get()?);
        let row = page.rows.first()?;
        let card = view! { <div><b class="clamp">{row.title.clone()}</b><p class="faint clip">{facts(row)}</p></div><div class="outlook">{score(row)}</div> };
        surface.inspector(item, card.into_any())
    };
    let controls = (surface.controls(release, || (), caption), inspected).into_any();
    let cover = move || {
        let cover = match (map.error(), map.fresh()) {
            (Some(error), _) => status::failure(error, move || map.refresh()),
            (None, None) => status::working("Laying out the map…"),
            (None, Some(map)) if map.points.is_empty() => {
                status::empty("No patents match", "Try wider filters.")
            }
            (None, Some(_)) if drawable.get() => return None,
            (None, Some(_)) => {
                status::empty("This browser cannot draw the map", "Choose a topic to list its patents.")
            }
        };
        Some(view! { <div class="cover">{cover}</div> })
    };
    let shadings = move || {
        let offered = SHADINGS.iter().filter(|(shading, _)| match shading {
            Shading::Score => app.forecasts(),
            Shading::Category => app.categories.get().is_some_and(|all| !all.0.is_empty()),
            _ => true,
        });
        offered.map(|&(shading, name)| (shading, name.to_owned())).collect()
    };
    let shade = move |shading| app.router.amend(|route| route.view.shading = shading);
    let fitted = move || {
        let shown = app.router.view.read().shading == Shading::Score;
        (shown && map.fresh()?.in_training).then(|| {
            caution("The model learned from some of these patents. Their scores are a fit, not a forecast.")
        })
    };
    view! {
        <section class="pane" aria-label="Map">
            <div class="bar ruled">
                <h2>{extent}</h2>
                <span class="spacer"></span>
                {select("Colour by", shadings, move || app.router.view.read().shading, shade)}
                {segments("Dragging", &[(false, "Lasso"), (true, "Pan")], move || panning.get(), move |pans| panning.set(pans))}
            </div>
            {fitted}
            <div class="stage" class:lasso=move || !panning.get()>
                <div class="picture" inert=move || !drawable.get() || map.fresh().is_none()>
                    {surface.view("Patents by subject. The topics beside it list the same patents.", drawable, Some(controls))}
                    <ul class="legend" aria-label="Legend">
                        {move || legend.get().map(colour_key)}
                        <li>"Similar texts lie close together. Long distances mean nothing."</li>
                    </ul>
                </div>
                {cover}
            </div>
        </section>
    }
    .into_any()
}

fn listing(app: App, chosen: Memo<Option<Arc<Vec<PatentNumber>>>>) -> AnyView {
    let numbers = move || {
        let points = chosen.get().unwrap_or_default();
        ListSource::Numbers(points.iter().map(|patent| format!("{patent}\n")).collect())
    };
    let size = Memo::new(move |_| chosen.get().map_or(0, |points| points.len()));
    let save = move || {
        (size.get() > 0)
            .then(|| save_list("The list opens on the review desk, and has its own decisions.", numbers))
    };
    let first = rows_of(app, move || Some(chosen.get()?.iter().take(MOST_LISTED).cloned().collect()));
    let row = move |patent: &ShortlistRow| {
        let href = untrack(|| app.router.href(|route| to_desk(route, patent)));
        view! {
            <tr data-patent=patent.patent_id.to_string()>
                <td>
                    <a class="title" href=href title=patent.title.clone()>{patent.title.clone()}</a>
                    <div class="facts"><span class="clip">{facts(patent)}</span></div>
                </td>
                <td class="outlook">{score(patent)}</td>
            </tr>
        }
    };
    let content = move || match chosen.get() {
        None => status::empty(
            "Nothing chosen",
            "Draw around some dots, or choose a topic, to list its patents here.",
        ),
        Some(points) if points.is_empty() => status::empty("No patents there", "Draw around some dots."),
        Some(points) => status::answer(first, move |first| {
            let more = (points.len() > MOST_LISTED)
                .then(|| view! { <p class="faint more">{format!("These are the best {MOST_LISTED}. Save them as a list to see all.")}</p> });
            view! { <table class="rows" aria-label="Best first"><tbody>{first.rows.iter().map(row).collect_view()}</tbody></table>{more} }.into_any()
        }),
    };
    view! {
        <section class="pane chosen" aria-label="Chosen patents">
            <div class="bar ruled">
                <h2>{move || if size.get() == 0 { "Chosen patents".into() } else { format!("{} chosen", count(size.get() as u32)) }}</h2>
                <span class="spacer"></span>
                {save}
            </div>
            <div class="scroll answer">{content}</div>
        </section>
    }
    .into_any()
}

fn to_desk(route: &mut Route, patent: &ShortlistRow) {
    route.page = Page::Desk;
    route.select(Some(patent.patent_id.clone()));
}

fn facts(patent: &ShortlistRow) -> String {
    let facts = [Some(wording::number(&patent.patent_id)), Some(day(patent.granted)), patent.owner.clone()];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn score(patent: &ShortlistRow) -> Option<AnyView> {
    patent.percentile.map(|percentile| status::standing(percentile, patent.in_training))
}

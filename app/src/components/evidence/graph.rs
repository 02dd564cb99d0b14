//! The neighbourhood as a picture, and its legend.

use leptos::prelude::*;

use super::{Evidence, card::card, expand};
use crate::{
    components::surface::{Surface, colour_key},
    explored::{Legend, Sequel},
    render::{Layout, Scene, Viewer},
    route::Picture,
    state::App,
    wording,
};

fn drawing(app: App, evidence: Evidence) -> Option<(Scene, Legend)> {
    let (percentiles, horizon) = (evidence.percentiles.get().unwrap_or_default(), app.router.horizon.get());
    Some(evidence.explored.get()?.draw(
        evidence.threshold.get(),
        evidence.colouring.get(),
        &|patent| percentiles.get(patent)?[horizon.index()],
        app.palette(),
    ))
}

/// Unless `interactive`, it is only a picture.
pub fn graph(evidence: Evidence, interactive: bool) -> AnyView {
    let (app, surface) = (App::get(), Surface::<Viewer>::new());
    Effect::new(move || {
        let Some((scene, _)) = drawing(app, evidence) else { return };
        let timeline = app.router.view.read().picture == Picture::Timeline;
        surface.show(|viewer| {
            viewer.show(scene, if timeline { Layout::Timeline } else { Layout::Force });
            viewer.select(evidence.selected.get());
        });
    });
    let inspected = move || {
        let item = surface.hovered.get().or(evidence.selected.get())?;
        surface.inspector(item, card(evidence, item, evidence.selected.get() == Some(item))?)
    };
    let caption = move || {
        let explored = evidence.explored.get()?;
        let patent = &explored.graph.nodes[0].patent_id;
        let mut lines = vec![format!("{} and similar earlier grants", wording::number(patent))];
        lines.extend(app.forecasts().then(|| "Orange links are the evidence for its forecast.".into()));
        lines.extend(app.dates_citations().then(|| "Larger dots had more citations.".into()));
        if !explored.sequels.is_empty() {
            lines.push("Dashed links come from later grants, which the forecast did not know.".into());
        }
        Some((patent.to_string(), lines))
    };
    let controls = interactive.then(|| {
        let controls = surface.controls(
            move |viewer| evidence.selected.set(viewer.release()),
            move || _ = untrack(|| evidence.selected_grant()).map(|grant| expand(app, evidence, grant)),
            caption,
        );
        view! { {controls}<div aria-live="polite">{inspected}</div> }.into_any()
    });
    surface.view(
        "The patent and similar earlier grants. The table has the same links.",
        evidence.drawable,
        controls,
    )
}

pub fn legend(evidence: Evidence) -> AnyView {
    let app = App::get();
    let unread = move || {
        let explored = evidence.explored.get()?;
        let dashes = [Sequel::Citation, Sequel::LookAlike].map(|sequel| {
            let colour = app.palette().dashes[sequel as usize].to_string();
            (explored.sequels.contains(&sequel))
                .then(|| view! { <li><i class="dashes" style:border-color=colour></i>{sequel.verb()}", later"</li> })
        });
        (explored.graph.nodes.len() > explored.read)
            .then(|| view! { {dashes}<li><i class="dot hollow"></i>"Not known to the forecast"</li> })
    };
    view! {
        <ul class="legend" aria-label="Legend">
            <li hidden=move || !app.forecasts()><i class="line" style:background=move || app.palette().emphasis.to_string()></i>"Evidence"</li>
            <li><i class="line thin"></i>"Similar"</li>
            <li hidden=move || !app.dates_citations()><i class="dot small"></i><i class="dot"></i>"Citations by then"</li>
            {move || drawing(app, evidence).map(|(_, legend)| colour_key(legend))}
            {unread}
        </ul>
    }
    .into_any()
}

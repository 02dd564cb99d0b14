//! Connects the renderer to the page: scenes go in, pointer events go in, the selection comes out.

use std::rc::Rc;

use glam::{Vec2, vec2};
use leptos::{ev, html, prelude::*, task::spawn_local};

use super::{Evidence, card::card, expand};
use crate::{
    browser,
    components::icon::{self, icon_button},
    explored::Legend,
    render::{Canvas, Layout, Scene, Viewer},
    route::Picture,
    state::App,
    wording,
};

const ZOOM_STEP: f32 = 1.4;

fn drawing(app: App, evidence: Evidence) -> Option<(Scene, Legend)> {
    Some(evidence.explored.get()?.draw(
        evidence.threshold.get(),
        app.router.view.read().colour,
        app.palette(),
    ))
}

/// Unless `interactive`, it is only a picture.
pub fn graph(evidence: Evidence, interactive: bool) -> AnyView {
    let app = App::get();
    let (shapes, text) = (NodeRef::<html::Canvas>::new(), NodeRef::<html::Canvas>::new());
    let canvas = RwSignal::new_local(None::<Rc<Canvas>>);
    let hovered = RwSignal::new(None);
    // Owned by this graph, so that a canvas which is being dropped cannot report its successor lost.
    let lost = RwSignal::new(false);
    let lose = move || _ = lost.try_set(true);
    Effect::new(move || {
        if lost.get() {
            evidence.drawable.set(false);
        }
    });
    Effect::new(move || {
        let (Some(shapes), Some(text)) = (shapes.get(), text.get()) else { return };
        spawn_local(async move {
            match Canvas::attach(shapes, text, lose).await {
                Ok(attached) => _ = canvas.try_set(Some(attached)),
                Err(error) => {
                    leptos::logging::warn!("The graph cannot be drawn: {error}");
                    lose();
                }
            }
        });
    });
    Effect::new(move || {
        let (Some(canvas), Some((scene, _))) = (canvas.get(), drawing(app, evidence)) else { return };
        let layout = if app.router.view.read().picture == Picture::Timeline {
            Layout::Timeline
        } else {
            Layout::Force
        };
        canvas.set_palette(app.palette());
        hovered.set(canvas.update(|viewer| {
            viewer.show(scene, layout);
            viewer.select(evidence.selected.get());
            viewer.hovered()
        }));
    });

    let steer = move |change: &dyn Fn(&mut Viewer)| {
        let Some(canvas) = canvas.get_untracked().filter(|_| interactive) else { return };
        let now = canvas.update(|viewer| {
            change(viewer);
            viewer.hovered()
        });
        hovered.maybe_update(|hovered| std::mem::replace(hovered, now) != now);
    };
    let zoom = move |factor| steer(&|viewer| viewer.zoom(factor, None));
    let fit = move || steer(&Viewer::fit);
    browser::on_key(move |key| {
        match key {
            "+" | "=" => zoom(ZOOM_STEP),
            "-" => zoom(1.0 / ZOOM_STEP),
            "f" => fit(),
            _ => return false,
        }
        true
    });
    let press = move |event: ev::PointerEvent| {
        if event.button() == 0 {
            let _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
            steer(&|viewer| viewer.press(pixel(&event)));
        }
    };
    let wheel = move |event: ev::WheelEvent| {
        if interactive {
            event.prevent_default();
            let factor = (-event.delta_y().clamp(-120.0, 120.0) as f32 / 400.0).exp();
            steer(&|viewer| viewer.zoom(factor, Some(pixel(&event))));
        }
    };
    let inspected = move || {
        let item = hovered.get().or(evidence.selected.get())?;
        let low = canvas.get()?.lies_low(item);
        Some(
            view! { <div class="inspector" class:above=low>{card(evidence, item, evidence.selected.get() == Some(item))}</div> },
        )
    };
    let tools = interactive.then(|| {
        view! {
            <div class="tools">
                {icon_button(icon::PLUS, "Zoom in (+)", move || zoom(ZOOM_STEP))}
                {icon_button(icon::MINUS, "Zoom out (-)", move || zoom(1.0 / ZOOM_STEP))}
                {icon_button(icon::FIT, "Fit (f)", fit)}
                {icon_button(icon::DOWNLOAD, "Save as PNG", move || _ = untrack(|| save_png(app, evidence, &*canvas.get()?)))}
            </div>
        }
    });
    view! {
        <div class="graph" class:interactive=interactive class:pointing=move || hovered.read().is_some()
            data-backend=move || canvas.get().map(|canvas| canvas.backend())>
            <canvas node_ref=shapes aria-hidden="true" on:webglcontextlost=move |_: ev::Event| lose()></canvas>
            <canvas node_ref=text role="img" aria-label="The patent and similar earlier grants. The table has the same links."
                on:pointerdown=press
                on:pointermove=move |event| steer(&|viewer| viewer.point_at(pixel(&event)))
                on:pointerup=move |_| steer(&|viewer| evidence.selected.set(viewer.release()))
                on:pointerleave=move |_| steer(&Viewer::leave)
                on:dblclick=move |_| _ = untrack(|| evidence.selected_grant()).map(|grant| expand(app, evidence, grant))
                on:wheel=wheel></canvas>
            {tools}
            <div aria-live="polite">{inspected}</div>
        </div>
    }
    .into_any()
}

fn pixel(event: &web_sys::MouseEvent) -> Vec2 {
    vec2(event.offset_x() as f32, event.offset_y() as f32)
}

fn save_png(app: App, evidence: Evidence, canvas: &Canvas) -> Option<()> {
    let patent = evidence.explored.get()?.graph.nodes[0].patent_id.clone();
    let mut caption = vec![
        format!("{} and similar earlier grants", wording::number(&patent)),
        "Orange links are the evidence for its forecast. Larger dots had more citations.".into(),
    ];
    caption.extend(app.invented().then(|| "Invented data: none of these patents is real.".into()));
    browser::download_url(&format!("citecast-{patent}.png"), &canvas.png(&caption).ok()?);
    Some(())
}

pub fn legend(evidence: Evidence) -> AnyView {
    let app = App::get();
    let colours = move || match drawing(app, evidence)?.1 {
        Legend::Ramp([low, high]) => {
            let [a, b, c] = app.palette().ramp;
            let ramp = format!("linear-gradient(to right, {a}, {b}, {c})");
            Some(view! { <li>{low}<i class="ramp" style:background=ramp></i>{high}</li> }.into_any())
        }
        Legend::Categories(categories) => {
            let entries = categories.into_iter().map(|(name, colour)| {
                view! { <li title=name.clone()><i class="dot" style:background=colour.to_string()></i><span class="clip">{name.clone()}</span></li> }
            });
            Some(entries.collect_view().into_any())
        }
    };
    let expanded = move || {
        let any = evidence.explored.get().is_some_and(|explored| explored.graph.nodes.len() > explored.read);
        any.then(|| view! { <li><i class="dot hollow"></i>"Not read by the model"</li> })
    };
    view! {
        <ul class="legend" aria-label="Legend">
            <li><i class="line" style:background=move || app.palette().emphasis.to_string()></i>"Evidence"</li>
            <li><i class="line thin"></i>"Similar"</li>
            <li><i class="dot small"></i><i class="dot"></i>"Citations by then"</li>
            {expanded}
            {colours}
        </ul>
    }
    .into_any()
}

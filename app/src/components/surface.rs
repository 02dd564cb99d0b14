//! Connects a [`Figure`] to the page: its canvases, the pointer, the zoom keys and saving it as a picture.

use std::rc::Rc;

use glam::{Vec2, vec2};
use leptos::{ev, html, prelude::*, task::spawn_local};

use super::icon::{self, icon_button};
use crate::{
    browser,
    explored::Legend,
    render::{Canvas, Figure, Item},
    state::App,
    wording,
};

const ZOOM_STEP: f32 = 1.4;

pub struct Surface<F: 'static> {
    app: App,
    canvas: RwSignal<Option<Rc<Canvas<F>>>, LocalStorage>,
    pub hovered: RwSignal<Option<Item>>,
}

impl<F> Clone for Surface<F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Surface<F> {}

/// A picture's file name, and the lines under it.
pub type Caption = (String, Vec<String>);

impl<F: Figure> Surface<F> {
    pub fn new() -> Self {
        Self { app: App::get(), canvas: RwSignal::new_local(None), hovered: RwSignal::new(None) }
    }

    /// An effect that calls this runs again when the canvas is ready or the theme changes.
    pub fn show(self, change: impl FnOnce(&mut F)) {
        if let Some(canvas) = self.canvas.get() {
            canvas.set_palette(self.app.palette());
            self.steer(change);
        }
    }

    fn steer(self, change: impl FnOnce(&mut F)) {
        let Some(canvas) = self.canvas.get_untracked() else { return };
        let now = canvas.update(|figure| {
            change(figure);
            figure.hovered()
        });
        self.hovered.maybe_update(|hovered| std::mem::replace(hovered, now) != now);
    }

    /// A card about `item`, in the half of the pane where it does not cover that.
    pub fn inspector(self, item: Item, content: AnyView) -> Option<AnyView> {
        let low = self.canvas.get()?.lies_low(item);
        Some(view! { <div class="inspector" class:above=low>{content}</div> }.into_any())
    }

    /// The picture, with `controls` over it. `drawable` is cleared if the browser cannot draw it.
    pub fn view(
        self,
        description: &'static str,
        drawable: RwSignal<bool>,
        controls: Option<AnyView>,
    ) -> AnyView {
        let (shapes, text) = (NodeRef::<html::Canvas>::new(), NodeRef::<html::Canvas>::new());
        // Owned by this view, so that a canvas which is being dropped cannot report its successor lost.
        let lost = RwSignal::new(false);
        let lose = move || _ = lost.try_set(true);
        Effect::new(move || {
            if lost.get() {
                drawable.set(false);
            }
        });
        Effect::new(move || {
            let (Some(shapes), Some(text)) = (shapes.get(), text.get()) else { return };
            spawn_local(async move {
                match Canvas::attach(shapes, text, lose).await {
                    Ok(attached) => _ = self.canvas.try_set(Some(attached)),
                    Err(error) => {
                        leptos::logging::warn!("Nothing can be drawn: {error}");
                        lose();
                    }
                }
            });
        });
        view! {
            <div class="graph" class:pointing=move || self.hovered.read().is_some()
                data-backend=move || self.canvas.get().map(|canvas| canvas.backend())>
                <canvas node_ref=shapes aria-hidden="true" on:webglcontextlost=move |_: ev::Event| lose()></canvas>
                <canvas node_ref=text role="img" aria-label=description></canvas>
                {controls}
            </div>
        }
        .into_any()
    }

    pub fn controls(
        self,
        on_release: impl Fn(&mut F) + 'static,
        on_double_click: impl Fn() + 'static,
        caption: impl Fn() -> Option<Caption> + 'static,
    ) -> AnyView {
        let zoom = move |factor, pixel| self.steer(|figure| figure.camera().zoom_at(pixel, factor));
        let fit = move || self.steer(|figure| figure.camera().fit());
        browser::on_key(move |key| {
            match key {
                "+" | "=" => zoom(ZOOM_STEP, None),
                "-" => zoom(1.0 / ZOOM_STEP, None),
                "f" => fit(),
                _ => return false,
            }
            true
        });
        let press = move |event: ev::PointerEvent| {
            if event.button() == 0 {
                let _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
                self.steer(|figure| figure.press(pixel(&event), event.shift_key()));
            }
        };
        let wheel = move |event: ev::WheelEvent| {
            event.prevent_default();
            zoom((-event.delta_y().clamp(-120.0, 120.0) as f32 / 400.0).exp(), Some(pixel(&event)));
        };
        view! {
            <div class="handle" on:pointerdown=press on:wheel=wheel on:dblclick=move |_| on_double_click()
                on:pointermove=move |event| self.steer(|figure| figure.point_at(pixel(&event)))
                on:pointerup=move |_| self.steer(&on_release)
                on:pointerleave=move |_| self.steer(F::leave)></div>
            <div class="tools">
                {icon_button(icon::PLUS, "Zoom in (+)", move || zoom(ZOOM_STEP, None))}
                {icon_button(icon::MINUS, "Zoom out (-)", move || zoom(1.0 / ZOOM_STEP, None))}
                {icon_button(icon::FIT, "Fit (f)", fit)}
                {icon_button(icon::DOWNLOAD, "Save as PNG", move || _ = untrack(|| self.save_png(caption()?)))}
            </div>
        }
        .into_any()
    }

    fn save_png(self, (name, mut lines): Caption) -> Option<()> {
        lines.extend(self.app.with_issuer(wording::issuer));
        lines.extend(self.app.invented().then(|| "Invented data: none of these patents is real.".into()));
        browser::download_url(&format!("citecast-{name}.png"), &self.canvas.get()?.png(&lines).ok()?);
        Some(())
    }
}

fn pixel(event: &web_sys::MouseEvent) -> Vec2 {
    vec2(event.offset_x() as f32, event.offset_y() as f32)
}

/// The items of a legend that explain the dots' colours.
pub fn colour_key(legend: Legend) -> AnyView {
    match legend {
        Legend::Ramp([low, high]) => {
            let [a, b, c] = App::get().palette().ramp;
            let ramp = format!("linear-gradient(to right, {a}, {b}, {c})");
            view! { <li>{low}<i class="ramp" style:background=ramp></i>{high}</li> }.into_any()
        }
        Legend::Categories(categories) => {
            let entries = categories.into_iter().map(|(name, colour)| {
                view! { <li title=name.clone()><i class="dot" style:background=colour.to_string()></i><span class="clip">{name.clone()}</span></li> }
            });
            entries.collect_view().into_any()
        }
    }
}

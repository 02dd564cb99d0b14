//! Puts a [`Figure`] on screen. A frame is drawn only after a change, so an idle graph costs nothing.

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};

use glam::{Vec2, vec2};
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ResizeObserver, Window};

use super::{
    Figure, Item, Palette, Text,
    gpu::{Gpu, Unavailable},
};

const FONT: &str = "11px Inter, system-ui, sans-serif";
const CAPTION_LINE: f32 = 18.0;

pub struct Canvas<F> {
    shapes: HtmlCanvasElement,
    text: HtmlCanvasElement,
    gpu: RefCell<Gpu>,
    figure: RefCell<F>,
    palette: Cell<&'static Palette>,
    /// When the pending frame was asked for, in milliseconds.
    requested: Cell<Option<f64>>,
    observer: ResizeObserver,
    _on_resize: Closure<dyn Fn()>,
}

impl<F: Figure> Canvas<F> {
    /// `text` must lie over `shapes`, and CSS must give both the same size.
    pub async fn attach(
        shapes: HtmlCanvasElement,
        text: HtmlCanvasElement,
        on_lost: impl Fn() + Clone + Send + Sync + 'static,
    ) -> Result<Rc<Self>, Unavailable> {
        let gpu = Gpu::new(shapes.clone(), on_lost).await?;
        Ok(Rc::new_cyclic(|canvas: &Weak<Self>| {
            let canvas = canvas.clone();
            let on_resize = Closure::new(move || canvas.upgrade().iter().for_each(|canvas| canvas.draw()));
            let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).unwrap_throw();
            observer.observe(&text);
            Self {
                shapes,
                text,
                gpu: gpu.into(),
                figure: RefCell::default(),
                palette: Cell::new(&Palette::LIGHT),
                requested: Cell::new(None),
                observer,
                _on_resize: on_resize,
            }
        }))
    }

    pub fn backend(&self) -> &'static str {
        self.gpu.borrow().backend()
    }

    pub fn set_palette(self: &Rc<Self>, palette: &'static Palette) {
        self.palette.set(palette);
        self.request_frame();
    }

    pub fn update<T>(self: &Rc<Self>, change: impl FnOnce(&mut F) -> T) -> T {
        self.request_frame();
        change(&mut self.figure.borrow_mut())
    }

    pub fn lies_low(&self, item: Item) -> bool {
        self.figure.borrow().lies_low(item)
    }

    /// The picture as it stands, with lines of caption under it, as a `data:` URL.
    pub fn png(&self, caption: &[String]) -> Result<String, JsValue> {
        // A GPU canvas can be read only in the task that drew it.
        self.draw();
        let (size, palette) = (self.size(), self.palette.get());
        let picture: HtmlCanvasElement =
            window().document().unwrap_throw().create_element("canvas")?.unchecked_into();
        let whole = size + Vec2::Y * CAPTION_LINE * (caption.len() + 1) as f32;
        let pen = blank(&picture, whole)?;
        pen.set_fill_style_str(&palette.background.to_string());
        pen.fill_rect(0.0, 0.0, whole.x.into(), whole.y.into());
        for layer in [&self.shapes, &self.text] {
            pen.draw_image_with_html_canvas_element_and_dw_and_dh(
                layer,
                0.0,
                0.0,
                size.x.into(),
                size.y.into(),
            )?;
        }
        for (row, line) in caption.iter().enumerate() {
            let at = vec2(size.x / 2.0, size.y + CAPTION_LINE * (row + 1) as f32);
            write(&pen, &Text { line: line.clone(), at, colour: palette.ink, bold: row == 0 }, palette)?;
        }
        picture.to_data_url()
    }

    fn request_frame(self: &Rc<Self>) {
        if self.requested.get().is_some() {
            return;
        }
        self.requested.set(Some(js_sys::Date::now()));
        let canvas = Rc::downgrade(self);
        let on_frame = Closure::once_into_js(move || {
            let Some(canvas) = canvas.upgrade() else { return };
            let waited = canvas.requested.take().map_or(0.0, |since| js_sys::Date::now() - since);
            let moving = canvas.figure.borrow_mut().glide(waited.max(1.0) as f32 / 1000.0);
            if moving {
                canvas.request_frame();
            }
            canvas.draw();
        });
        window().request_animation_frame(on_frame.unchecked_ref()).unwrap_throw();
    }

    fn size(&self) -> Vec2 {
        vec2(self.text.client_width() as f32, self.text.client_height() as f32)
    }

    fn draw(&self) {
        let (size, palette) = (self.size(), self.palette.get());
        if size.min_element() == 0.0 {
            return;
        }
        let mut figure = self.figure.borrow_mut();
        figure.camera().size = size;
        let pen = blank(&self.text, size).unwrap_throw();
        let frame = figure.paint(palette, &|line| pen.measure_text(line).unwrap_throw().width() as f32);
        self.gpu.borrow_mut().draw(&frame.capsules, palette.background, size, density());
        frame.texts.iter().try_for_each(|text| write(&pen, text, palette)).unwrap_throw();
    }
}

impl<F> Drop for Canvas<F> {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

fn window() -> Window {
    web_sys::window().unwrap_throw()
}

fn density() -> f32 {
    window().device_pixel_ratio() as f32
}

/// Clears a canvas, gives it a pixel for each device pixel of `size`, and returns a pen in CSS pixels.
fn blank(canvas: &HtmlCanvasElement, size: Vec2) -> Result<CanvasRenderingContext2d, JsValue> {
    let pixels = (size * density()).round().as_uvec2();
    if (canvas.width(), canvas.height()) != pixels.into() {
        canvas.set_width(pixels.x);
        canvas.set_height(pixels.y);
    }
    let pen: CanvasRenderingContext2d = canvas.get_context("2d")?.unwrap_throw().unchecked_into();
    pen.set_transform(density().into(), 0.0, 0.0, density().into(), 0.0, 0.0)?;
    pen.clear_rect(0.0, 0.0, size.x.into(), size.y.into());
    pen.set_font(FONT);
    pen.set_text_align("center");
    pen.set_text_baseline("middle");
    pen.set_line_join("round");
    pen.set_line_width(4.0);
    Ok(pen)
}

/// A halo of background keeps the text legible over links.
fn write(pen: &CanvasRenderingContext2d, text: &Text, palette: &Palette) -> Result<(), JsValue> {
    let (x, y) = (text.at.x.round().into(), text.at.y.round().into());
    pen.set_font(&format!("{} {FONT}", if text.bold { 600 } else { 400 }));
    pen.set_stroke_style_str(&palette.background.to_string());
    pen.stroke_text(&text.line, x, y)?;
    pen.set_fill_style_str(&text.colour.to_string());
    pen.fill_text(&text.line, x, y)
}

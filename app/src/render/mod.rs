//! Draws graphs and maps, and lets people handle them. Knows nothing of Leptos or of patents.
//!
//! A [`Figure`] follows the pointer and paints itself as shapes and text: a [`Viewer`] is a graph, and an
//! [`Atlas`] a map. All of that is plain Rust. Only [`Canvas`] touches the browser: shapes go to wgpu, and
//! text to a 2D canvas on top, which sets every script sharply without shipping a font.

mod atlas;
mod camera;
#[cfg(target_arch = "wasm32")]
mod canvas;
mod figure;
#[cfg(target_arch = "wasm32")]
mod gpu;
mod label;
mod layout;
mod paint;
mod palette;
mod pick;
mod scene;
mod viewer;

pub use atlas::{Atlas, Chart, Gesture, Spot, encloses};
pub use camera::Camera;
#[cfg(target_arch = "wasm32")]
pub use canvas::Canvas;
pub use figure::Figure;
pub use layout::Layout;
pub use paint::{Capsule, Frame, Text};
pub use palette::{Colour, Palette};
pub use scene::{Dot, Item, Link, Scene};
pub use viewer::Viewer;

//! Draws a graph and lets people handle it. Knows nothing of Leptos or of patents.
//!
//! A [`Viewer`] lays a [`Scene`] out and follows the pointer; `paint` turns its state into shapes and
//! text. All of that is plain Rust. Only [`Canvas`] touches the browser: shapes go to wgpu, and text to a
//! 2D canvas on top, which sets every script sharply without shipping a font.

mod camera;
#[cfg(target_arch = "wasm32")]
mod canvas;
#[cfg(target_arch = "wasm32")]
mod gpu;
mod label;
mod layout;
mod paint;
mod palette;
mod pick;
mod scene;
mod viewer;

#[cfg(target_arch = "wasm32")]
pub use canvas::Canvas;
pub use layout::Layout;
pub use paint::{Capsule, Frame, Text, paint};
pub use palette::{Colour, Palette};
pub use scene::{Dot, Item, Link, Scene};
pub use viewer::Viewer;

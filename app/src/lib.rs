//! The browser app.
//!
//! The public modules are plain Rust and are tested natively. The rest is Leptos, and builds only for the
//! browser: `source` fetches, `state` holds what pages share, `pages` arrange `components`.

pub mod explored;
pub mod mapped;
pub mod render;
pub mod route;
pub mod wording;

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(target_arch = "wasm32")]
mod components;
#[cfg(target_arch = "wasm32")]
mod pages;
#[cfg(target_arch = "wasm32")]
mod source;
#[cfg(target_arch = "wasm32")]
mod state;

/// Called by `public/start.js`, with the bundle's JSON when the page is an offline bundle.
#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn start(root: web_sys::HtmlElement, bundle: Option<String>) -> Result<(), wasm_bindgen::JsError> {
    console_error_panic_hook::set_once();
    let source = Box::leak(Box::new(source::Source::new(bundle.as_deref())?));
    root.set_text_content(None);
    leptos::mount::mount_to(root, || pages::root(source)).forget();
    Ok(())
}

//! Line icons, each one path on a 16 × 16 grid.

use leptos::prelude::*;

pub const LOGO: &str = "M5.6 9.9 10.4 5M6 11.8l4.6.4M4 9.4a2 2 0 1 0 0 4 2 2 0 0 0 0-4M12 1.6a2.2 2.2 0 1 0 0 4.4 2.2 2.2 0 0 0 0-4.4M12.2 10.8a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3";
pub const KEEP: &str = "M3 8.5 6.5 12 13 4.5";
pub const MAYBE: &str = "M5.3 5.8a2.7 2.7 0 1 1 4 2.4C8.5 8.7 8 9.1 8 10M8 12.9v.1";
pub const CROSS: &str = "M4 4l8 8M12 4l-8 8";
pub const WARNING: &str = "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1";
pub const NOTE: &str = "M2.5 3h11v8H7l-3 2.5V11H2.5z";
pub const UNDO: &str = "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7";
pub const SEARCH: &str = "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3 14 14";
pub const LEFT: &str = "M10 3.5 5.5 8l4.5 4.5";
pub const RIGHT: &str = "M6 3.5 10.5 8 6 12.5";
pub const DOWNLOAD: &str = "M8 2.5V10M5 7.5l3 3 3-3M3 13.5h10";
pub const UPLOAD: &str = "M8 10.5V3M5 5.5l3-3 3 3M3 13.5h10";
pub const FIT: &str = "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10";
pub const PLUS: &str = "M8 3.5v9M3.5 8h9";
pub const MINUS: &str = "M3.5 8h9";
pub const OUTSIDE: &str = "M7 3.5H3v9.5h9.5V9M10 2.5h3.5V6M13.5 2.5l-6 6";
pub const SHEET: &str = "M3.5 2h6l3 3v9h-9zM6 8h4M6 11h4";
pub const MOON: &str = "M13.5 9.5A6 6 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7";
pub const KEYBOARD: &str = "M1.5 4h13v8.5h-13zM4.5 6.8h.1M8 6.8h.1M11.5 6.8h.1M5 9.8h6";
pub const PERSON: &str = "M8 2.5a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4M3 13.5c.5-4.2 9.5-4.2 10 0";

pub fn icon(path: &'static str) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }
}

/// A button that shows only an icon.
pub fn icon_button(path: &'static str, label: &'static str, on_click: impl Fn() + 'static) -> AnyView {
    view! { <button type="button" class="quiet square" aria-label=label title=label on:click=move |_| on_click()>{icon(path)}</button> }
        .into_any()
}

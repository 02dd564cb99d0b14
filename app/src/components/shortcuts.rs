//! The list of keys.

use leptos::prelude::*;

use super::{
    control::dialog,
    icon::{self, icon_button},
};
use crate::browser;

const KEYS: [(&str, &[(&str, &str)]); 3] = [
    (
        "Shortlist",
        &[("j ↓", "Next patent"), ("k ↑", "Previous patent"), ("/", "Search"), ("p", "Evidence sheet")],
    ),
    (
        "Decide",
        &[
            ("1 2 3", "Keep, maybe or drop, then move on"),
            ("0", "Clear the verdict"),
            ("n", "Write a note; Enter saves"),
            ("t", "Edit the tags"),
            ("u", "Undo"),
        ],
    ),
    (
        "Neighbourhood",
        &[
            ("v", "Graph, timeline or table"),
            ("c l", "Later citations, or look-alikes"),
            ("] [", "Next or previous grant"),
            ("o", "Open it"),
            ("x b", "Expand it, or go back"),
            ("+ - f", "Zoom in, zoom out or fit"),
            ("Esc", "Select nothing"),
        ],
    ),
];

pub fn shortcuts() -> impl IntoView {
    let open = RwSignal::new(false);
    browser::on_key(move |key| (key == "?").then(|| open.set(true)).is_some());
    let row = |&(keys, meaning): &(&'static str, &'static str)| {
        view! { <dt>{keys.split(' ').map(|key| view! { <kbd>{key}</kbd> }).collect_view()}</dt><dd>{meaning}</dd> }
    };
    let group = move |(name, keys): (&'static str, &'static [_])| {
        view! { <h3>{name}</h3><dl class="keys">{keys.iter().map(row).collect_view()}</dl> }
    };
    let list = move || {
        dialog("Keyboard", move || open.set(false), KEYS.into_iter().map(group).collect_view().into_any())
    };
    (icon_button(icon::KEYBOARD, "Keyboard shortcuts (?)", move || open.set(true)), move || {
        open.get().then(list)
    })
}

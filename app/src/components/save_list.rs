//! The button that keeps the patents on screen as a named list.

use citecast_shared::{ListSource, NewList};
use leptos::prelude::*;

use super::control::name_dialog;
use crate::{
    browser,
    route::{Page, Route},
    state::App,
    wording::counted,
};

/// The new list opens on the desk. Only a server can keep one.
pub fn save_list(
    help: &'static str,
    members: impl Fn() -> ListSource + Copy + Send + 'static,
) -> Option<AnyView> {
    let app = App::get();
    let server = app.source.server()?;
    let asking = RwSignal::new(false);
    let answer = move |name: Option<String>| {
        asking.set(false);
        let Some(name) = name else { return };
        let source = untrack(members);
        app.attempt("Saving the list…", async move {
            app.reviews.send().await?;
            let list = server.save_list(&NewList { id: browser::random_id(), name, source }).await?;
            app.lists.refresh();
            app.router.go(|route| *route = Route::of_list(Page::Desk, &list));
            Ok(format!("Saved {} as “{}”", counted(list.patents, "patent"), list.name))
        });
    };
    let view = view! {
        <button class="needs-reviewer" on:click=move |_| asking.set(true)>"Save as list"</button>
        {move || asking.get().then(|| name_dialog("Save as a list", help, String::new(), answer))}
    };
    Some(view.into_any())
}

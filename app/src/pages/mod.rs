//! One module for each page, and the frame around them.

mod classifiers;
mod data;
mod desk;
mod lists;
mod map;
mod model;
mod portfolio;
mod search;
mod sheet;
mod sign_in;

use citecast_shared::access::Session;
use leptos::prelude::*;

use crate::{
    components::{header::header, status},
    route::{Page, Route},
    source::Source,
    state::App,
};

pub fn root(source: &'static Source) -> impl IntoView {
    let app = App::new(source);
    provide_context(app);
    Effect::new(move || {
        let theme = if app.dark.get() { "dark" } else { "light" };
        let _ = document().document_element().map(|html| html.set_attribute("data-theme", theme));
    });
    let signed_out = Memo::new(move |_| app.session.get().as_deref() == Some(&Session::SignedOut));
    move || match source.server().filter(|_| signed_out.get()) {
        Some(server) => untrack(|| sign_in::sign_in(server)),
        None => untrack(|| frame(app)),
    }
}

fn frame(app: App) -> AnyView {
    // Until the session is known, a refusal may only mean that the sign-in page is next.
    let has_patents =
        Memo::new(move |_| app.session.get().and(app.overview.get()).map(|overview| overview.is_some()));
    let error =
        Memo::new(move |_| app.session.error().or_else(|| app.session.get().and(app.overview.error())));
    // A page is built once for each visit; what it reads afterwards is its own to follow.
    let content = move || match (app.router.page.get(), has_patents.get(), error.get()) {
        (Err(problem), ..) => status::empty(
            problem.to_string(),
            view! { <a href=Route::to(Page::Desk).to_string()>"Go to the review desk"</a> },
        ),
        (_, _, Some(error)) => status::failure(error, move || app.overview.refresh()),
        (_, None, _) => status::loading(),
        (_, Some(false), _) => untrack(|| page(app, Page::Data)),
        (Ok(shown), Some(true), _) => untrack(|| page(app, shown)),
    };
    view! { {header()}<main>{content}</main>{status::toast()} }.into_any()
}

fn page(app: App, page: Page) -> AnyView {
    let (title, content) = match (page, app.source.server()) {
        (Page::Desk, _) => ("Review", desk::desk()),
        (Page::Sheet, _) => ("Evidence sheet", sheet::sheet()),
        (Page::Map, _) => ("Map", map::map()),
        (Page::Model, _) => ("Model", model::model()),
        (Page::Lists, Some(server)) => ("Lists", lists::lists(server)),
        (Page::Data, Some(server)) => ("Data", data::data(server)),
        (Page::Search, Some(server)) => ("Search", search::search(server)),
        (Page::Classifiers, Some(server)) => ("Classifiers", classifiers::classifiers(server)),
        (Page::Portfolio | Page::Lists | Page::Data | Page::Search | Page::Classifiers, _) => {
            ("Portfolio", portfolio::portfolio())
        }
    };
    document().set_title(&format!("{title} · citecast"));
    content
}

/// A page that reads from top to bottom.
fn column(content: impl IntoView + 'static) -> AnyView {
    view! { <div class="scroll"><div class="column">{content}</div></div> }.into_any()
}

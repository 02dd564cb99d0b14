//! What the search and classifier pages have in common.

use std::ops::Range;

use citecast_shared::{Id, search::Document};
use leptos::{prelude::*, task::spawn_local};

use super::control::dialog;
use crate::{
    source::{self, Server},
    state::{App, Toast},
    wording::{self, day},
};

/// Its number, owner, date and class on one line.
pub fn facts(document: &Document) -> String {
    let date =
        format!("{} {}", if document.application { "Published" } else { "Granted" }, day(document.published));
    let facts = [
        Some(wording::number(&document.patent_id)),
        document.owner.clone(),
        Some(date),
        document.class.clone(),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// `text`, with `mark` drawing each of the `spans`, which are in order.
pub fn marked<T>(
    text: &str,
    spans: impl IntoIterator<Item = (Range<usize>, T)>,
    mark: impl Fn(String, T) -> AnyView,
) -> AnyView {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (span, tag) in spans {
        let (Some(before), Some(words)) = (text.get(done..span.start), text.get(span.clone())) else {
            continue;
        };
        pieces.extend([before.to_owned().into_any(), mark(words.to_owned(), tag)]);
        done = span.end;
    }
    pieces.push(text[done..].to_owned().into_any());
    pieces.into_any()
}

/// For a change that shows by itself, so that only a failure needs saying.
pub fn quietly(app: App, work: impl Future<Output = source::Result<()>> + 'static) {
    spawn_local(async move {
        if let Err(error) = work.await {
            app.toast.set(Some(Toast::Failed(format!("Not saved: {error}"))));
        }
    });
}

/// Deletes the open one of `kind`, which is `cases` or `classifiers`, after saying what will be `lost`.
pub fn delete_button(
    server: &'static Server,
    kind: &'static str,
    lost: &'static str,
    then: impl Fn() + Copy + Send + Sync + 'static,
) -> AnyView {
    let (app, asking) = (App::get(), RwSignal::new(false));
    let delete = move |_| {
        asking.set(false);
        let Some(id): Option<Id> = app.router.view.get_untracked().open else { return };
        app.attempt("Deleting…", async move {
            server.delete(kind, &id).await?;
            then();
            app.router.go(|route| route.view.open = None);
            Ok("Deleted".to_owned())
        });
    };
    let question = move || {
        let content = view! { <div class="stack"><p>{lost}</p><button class="primary" on:click=delete>"Delete for good"</button></div> };
        dialog("Delete?", move || _ = asking.try_set(false), content.into_any())
    };
    view! { <button class="quiet needs-reviewer" on:click=move |_| asking.set(true)>"Delete"</button>{move || asking.get().then(question)} }.into_any()
}

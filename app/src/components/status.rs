//! Loading, empty and error states, notices and the toast.

use std::{sync::Arc, time::Duration};

use leptos::prelude::*;

use super::icon::{self, icon, icon_button};
use crate::{
    source::Error,
    state::{App, Remote, Toast},
    wording,
};

/// The answer; or what stands in for it. The last answer is dimmed while the next is fetched.
pub fn answer<T: PartialEq + Send + Sync + 'static>(
    remote: Remote<T>,
    show: impl Fn(Arc<T>) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let error = Memo::new(move |_| remote.error());
    let content = move || match (error.get(), remote.get()) {
        (Some(error), _) => failure(error, move || remote.refresh()),
        (None, Some(answer)) => show(answer),
        (None, None) => loading(),
    };
    let stale = move || remote.get().is_some() && remote.fresh().is_none() && error.read().is_none();
    view! { <div class="answer" class:stale=stale>{content}</div> }.into_any()
}

pub fn loading() -> AnyView {
    working("Loading…")
}

pub fn working(doing: &'static str) -> AnyView {
    view! { <div class="state loading" role="status"><span class="spinner"></span>{doing}</div> }.into_any()
}

pub fn empty(title: impl Into<String>, advice: impl IntoView + 'static) -> AnyView {
    view! { <div class="state"><strong>{title.into()}</strong><p>{advice}</p></div> }.into_any()
}

pub fn failure(error: Error, retry: impl Fn() + 'static) -> AnyView {
    let next = match error {
        Error::Unreachable => {
            view! { <p>"Trying again. Decisions are kept in this browser meanwhile."</p> }.into_any()
        }
        Error::Missing(_) => ().into_any(),
        Error::Refused(_) => view! { <button on:click=move |_| retry()>"Try again"</button> }.into_any(),
    };
    view! { <div class="state" role="alert">{icon(icon::WARNING)}<strong>{error.to_string()}</strong>{next}</div> }
        .into_any()
}

/// Something that the reader should weigh before trusting what is beside it.
pub fn caution(text: impl Into<String>) -> AnyView {
    view! { <p class="caution">{icon(icon::WARNING)}<span>{text.into()}</span></p> }.into_any()
}

/// A bar filled to a share from 0 to 1. The figure is always written beside it.
pub fn meter(share: f32) -> AnyView {
    view! { <span class="meter"><i style:width=css_percent(share)></i></span> }.into_any()
}

/// A percentile in words and as a bar. A score that the model was `fitted` to is marked.
pub fn standing(percentile: f32, fitted: bool) -> AnyView {
    let mark = fitted.then(|| view! { <small class="faint" title=wording::FITTED>"fit "</small> });
    (mark, wording::standing(percentile), meter(percentile / 100.0)).into_any()
}

pub fn css_percent(share: f32) -> String {
    format!("{:.1}%", 100.0 * share.clamp(0.0, 1.0))
}

/// Good news leaves by itself; a failure stays until it is dismissed.
pub fn toast() -> impl IntoView {
    let toast = App::get().toast;
    let content = move || {
        let (class, mark, text) = match toast.get()? {
            Toast::Working(text) => ("toast", view! { <span class="spinner"></span> }.into_any(), text),
            Toast::Failed(text) => ("toast failed", icon(icon::WARNING).into_any(), text),
            Toast::Done(text) => {
                let timer = set_timeout_with_handle(move || toast.set(None), Duration::from_secs(6)).ok()?;
                on_cleanup(move || timer.clear());
                ("toast", icon(icon::KEEP).into_any(), text)
            }
        };
        Some(
            view! { <div class=class>{mark}<span>{text}</span>{icon_button(icon::CROSS, "Dismiss", move || toast.set(None))}</div> },
        )
    };
    view! { <div role="status">{content}</div> }
}

//! Keep, maybe or drop, with a note and tags; conflicts; and the history.

use citecast_shared::{Decision, PatentNumber, ReviewEvent, Verdict, access::Role};
use leptos::{ev, prelude::*};

use super::icon::{self, icon};
use crate::{browser, state::App};

/// With the keys that give them.
pub const VERDICTS: [(Verdict, &str); 3] =
    [(Verdict::Keep, "1"), (Verdict::Maybe, "2"), (Verdict::Drop, "3")];

fn looks(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Keep => ("Keep", icon::KEEP),
        Verdict::Maybe => ("Maybe", icon::MAYBE),
        Verdict::Drop => ("Drop", icon::CROSS),
    }
}

pub fn verdict_mark(verdict: Verdict) -> AnyView {
    let (name, path) = looks(verdict);
    view! { <span class=format!("mark {}", verdict.as_str()) role="img" aria-label=name title=name>{icon(path)}</span> }
        .into_any()
}

pub fn undo(app: App) {
    if let Some(patent) = app.reviews.undo() {
        app.router.amend(|route| route.select(Some(patent)));
    }
}

pub fn decision_panel(selected: Memo<Option<PatentNumber>>) -> impl IntoView {
    let app = App::get();
    let decision =
        Memo::new(move |_| selected.get().map(|patent| app.reviews.decision(&patent)).unwrap_or_default());
    let button = move |(verdict, key): (Verdict, &'static str)| {
        let (name, path) = looks(verdict);
        let chosen = move || decision.read().verdict == Some(verdict);
        let toggle = move |_| {
            let Some(patent) = selected.get_untracked() else { return };
            // In a conflict, choosing the verdict on show settles it.
            let clear = untrack(|| chosen() && !app.reviews.in_conflict(&patent));
            app.reviews.decide(patent, |decision| decision.verdict = (!clear).then_some(verdict));
        };
        view! {
            <button class=verdict.as_str() aria-pressed=move || chosen().to_string() on:click=toggle>{icon(path)}{name}<kbd>{key}</kbd></button>
        }
    };
    view! {
        <fieldset class="decision" aria-label="Decision" disabled=move || selected.read().is_none() || !app.may(Role::Reviewer)>
            {move || selected.get().and_then(|patent| conflict(app, patent))}
            <div class="verdicts">
                {VERDICTS.map(button)}
                <button class="quiet square" aria-label="Undo" title="Undo (u)" disabled=move || !app.reviews.can_undo() on:click=move |_| undo(app)>
                    {icon(icon::UNDO)}
                </button>
            </div>
            {fields(app, selected, decision)}
        </fieldset>
    }
}

/// Text is recorded when its field is left, for the patent that it was begun on.
fn fields(app: App, selected: Memo<Option<PatentNumber>>, decision: Memo<Decision>) -> impl IntoView {
    let editing = RwSignal::new(None::<PatentNumber>);
    // Another reviewer's change must not overwrite what is being typed.
    let shown = Memo::new(move |before: Option<&(Option<PatentNumber>, Decision)>| match before {
        Some(before) if editing.read().is_some() => before.clone(),
        _ => (selected.get(), decision.get()),
    });
    let commit = move |event: ev::FocusEvent, write: fn(&mut Decision, String)| {
        let (before, text) = (shown.get_untracked().1, event_target_value(&event));
        let mut after = before.clone();
        write(&mut after, text.clone());
        if let (Some(patent), true) = (editing.get_untracked(), after != before) {
            app.reviews.decide(patent, |decision| write(decision, text));
        }
        editing.set(None);
    };
    let begin = move |_| editing.set(shown.get_untracked().0);
    let leave = |event: ev::KeyboardEvent| {
        if !event.is_composing() && (event.key() == "Escape" || event.key() == "Enter" && !event.shift_key())
        {
            event.prevent_default();
            browser::blur();
        }
    };
    view! {
        <textarea id="note" rows="1" aria-label="Note" placeholder="Note (n)" maxlength=ReviewEvent::MAX_NOTE
            prop:value=move || shown.read().1.note.clone() on:focus=begin on:keydown=leave
            on:blur=move |event| commit(event, |decision, text| decision.note = text.trim().to_owned())></textarea>
        <input id="tags" aria-label="Tags, separated by commas" placeholder="Tags, separated by commas (t)" autocomplete="off"
            prop:value=move || shown.read().1.tags.join(", ") on:focus=begin on:keydown=leave
            on:blur=move |event| commit(event, |decision, text| decision.tags = tags(&text)) />
    }
}

fn tags(text: &str) -> Vec<String> {
    text.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(str::to_owned).collect()
}

fn conflict(app: App, patent: PatentNumber) -> Option<AnyView> {
    let sides: Vec<ReviewEvent> = app.reviews.with_log(|log| {
        let review = log.review(&patent).filter(|review| !review.rivals.is_empty())?;
        Some([review.current].into_iter().chain(review.rivals).cloned().collect())
    })?;
    let side = move |event: ReviewEvent| {
        let shown = entry(&event);
        let choose = move |_| {
            app.reviews.decide(event.patent_id.clone(), |decision| *decision = event.decision.clone())
        };
        view! { <li>{shown}<button on:click=choose>"Use this"</button></li> }
    };
    let view = view! {
        <div class="conflicting" role="alert">
            <strong>"Reviewers decided without seeing each other"</strong>
            <ul class="history">{sides.into_iter().map(side).collect_view()}</ul>
        </div>
    };
    Some(view.into_any())
}

/// Newest first. Nothing is shown before the first decision.
pub fn history(patent: PatentNumber) -> impl IntoView {
    let reviews = App::get().reviews;
    move || {
        let entries = reviews.with_log(|log| {
            log.history(&patent)
                .iter()
                .rev()
                .map(|event| view! { <li>{entry(event)}</li> })
                .collect::<Vec<_>>()
        });
        (!entries.is_empty()).then(
            || view! { <section><h3>"Decision history"</h3><ol class="history">{entries}</ol></section> },
        )
    }
}

fn entry(event: &ReviewEvent) -> AnyView {
    let Decision { verdict, note, tags } = event.decision.clone();
    view! {
        <div>
            <b class=verdict.map(Verdict::as_str)>{verdict.map_or("No verdict", |verdict| looks(verdict).0)}</b>
            <span class="faint">{format!(" {} · {}", event.author(), browser::moment(event.at))}</span>
            {(!note.is_empty()).then(|| view! { <p>{note}</p> })}
            <div class="chips">{tags.into_iter().map(|tag| view! { <span class="chip">{tag}</span> }).collect_view()}</div>
        </div>
    }
    .into_any()
}

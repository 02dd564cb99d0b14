//! The query and its limits.

use citecast_shared::search::{Field, SearchQuery};
use leptos::{ev, prelude::*};

use super::Searching;
use crate::components::icon::{self, icon};

pub fn form(page: Searching) -> AnyView {
    let draft = page.draft;
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        page.ask(Vec::new());
    };
    let submit_by_key = move |event: ev::KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            page.ask(Vec::new());
        }
    };
    // Until one is typed, the field shows the limit that the last search took from its patent.
    let before =
        Memo::new(move |_| draft.read().before.or_else(|| Some(page.results.fresh()?.limit?.before)));
    let filter = move |label: &'static str,
                       name: &'static str,
                       part: fn(&mut SearchQuery) -> &mut Option<String>| {
        let set = move |event| {
            draft.update(|draft| {
                *part(draft) = Some(event_target_value(&event)).filter(|text| !text.is_empty())
            })
        };
        view! { <label class="field">{label}<input name=name autocomplete="off" prop:value=move || part(&mut draft.get()).clone().unwrap_or_default() on:input=set /></label> }
    };
    // Only a search by patent number ends up with another text than it was given.
    let has_claims = move || {
        let by_number =
            |text: &str| page.asked.read().as_ref().is_some_and(|(_, query)| query.text.trim() != text);
        draft.read().claim.is_some()
            || page.results.fresh().is_some_and(|r| r.fields.contains(&Field::Claims) && by_number(&r.text))
    };
    view! {
        <form class="stack query" on:submit=submit>
            <label class="field">"Text, claim or patent number"
                <textarea name="query" required rows="9" placeholder="Paste a claim, or type a number such as US 9,254,383 B2"
                    prop:value=move || draft.read().text.clone() on:keydown=submit_by_key
                    on:input=move |event| draft.update(|draft| (draft.text, draft.claim) = (event_target_value(&event), None))></textarea>
            </label>
            <div class="pair">
                <label class="field">"Before"
                    <input name="before" type="date" prop:value=move || before.get().map(|day| day.to_string()).unwrap_or_default()
                        on:change=move |event| draft.update(|draft| draft.before = event_target_value(&event).parse().ok()) />
                </label>
                <label class="field" hidden=move || !has_claims()>"Its claim"
                    <input name="claim" type="number" min="1" placeholder="Abstract" prop:value=move || draft.read().claim.map(|n| n.to_string()).unwrap_or_default()
                        on:input=move |event| draft.update(|draft| draft.claim = event_target_value(&event).parse().ok()) />
                </label>
            </div>
            <label class="check">
                <input type="checkbox" prop:checked=move || draft.read().filed_before
                    on:change=move |event| draft.update(|draft| draft.filed_before = event_target_checked(&event)) />
                "Also filed before and published later"
            </label>
            <div class="pair">{filter("CPC class", "class", |query| &mut query.class)}{filter("Owner", "owner", |query| &mut query.owner)}</div>
            <button class="primary" title="Ctrl+Enter">{icon(icon::SEARCH)}"Search"</button>
        </form>
    }
    .into_any()
}

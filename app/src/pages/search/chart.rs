//! The selected hit: its claim chart, its abstract and its mark.

use citecast_shared::search::{Case, Chart, ChartQuery, ChartRow, Finding, Hit, Mark};
use leptos::prelude::*;

use super::{Searching, hits::VERDICTS};
use crate::{
    components::{
        icon::{self, icon},
        search::{facts, marked},
        status,
    },
    state::Remote,
    wording::{self, day},
};

/// `text` is what was searched for.
pub fn detail(page: Searching, text: Memo<Option<String>>) -> AnyView {
    let hit = Memo::new(move |_| page.hit());
    let question = move || Some(ChartQuery { text: text.get()?, patent_id: hit.get()?.document.patent_id });
    let chart = Remote::new(question, move |query| page.server.chart(query));
    let content = move || {
        let hit = hit.get()?;
        let summary = Some(hit.document.abstract_text.clone()).filter(|text| !text.is_empty());
        Some(view! {
            <div class="scroll patent">
                {heading(page, &hit)}
                {text.read().is_some().then(|| view! { <section>{status::answer(chart, |chart| table(&chart))}</section> })}
                {summary.map(|text| view! { <section><h3>"Abstract"</h3><p class="prose">{text}</p></section> })}
            </div>
            {verdicts(page, hit)}
        })
    };
    content.into_any()
}

fn heading(page: Searching, hit: &Hit) -> AnyView {
    let filed = hit.document.filed.map(|filed| format!(" · Earliest filing {}", day(filed)));
    let link = (!page.app.invented()).then(|| {
        view! { <a href=wording::document_url(&hit.document.patent_id) target="_blank" rel="noreferrer">{icon(icon::OUTSIDE)}"Full text"</a> }
    });
    view! { <div class="heading"><h2>{hit.document.title.clone()}</h2><p class="faint">{facts(&hit.document)}{filed}" "{link}</p></div> }.into_any()
}

fn table(chart: &Chart) -> AnyView {
    let row = |row: &ChartRow| {
        let tone = match row.finding {
            Finding::Close => "good",
            Finding::Partial => "warn",
            Finding::NotFound => "bad",
        };
        let passage = row.passage.as_ref().map(|passage| {
            let spans = passage.shared_words.iter().map(|span| (span.clone(), ()));
            view! { <span class="faint">" · "{passage.place()}</span><p>{marked(&passage.text, spans, |words, ()| view! { <mark>{words}</mark> }.into_any())}</p> }
        });
        view! { <tr class=tone><td>{row.element.clone()}</td><td><b>{chart.wording(row.finding)}</b>{passage}</td></tr> }
    };
    view! {
        <table class="claim-chart">
            <thead><tr><th>"Element of the query"</th><th>"Closest passage"</th></tr></thead>
            <tbody>{chart.rows.iter().map(row).collect_view()}</tbody>
        </table>
        <p class="faint remark">"Matches are by wording and likeness of meaning. Read the passage, and the whole document, before you rely on one."</p>
    }
    .into_any()
}

fn verdicts(page: Searching, hit: Hit) -> AnyView {
    let mark = Memo::new(move |_| page.mark(&hit.document.patent_id));
    let note = Memo::new(move |_| mark.read().note.clone());
    let button = |(key, (relevance, name, tone)): (u32, (_, &'static str, &'static str))| {
        view! {
            <button class=tone aria-pressed=move || (mark.read().relevance == Some(relevance)).to_string() on:click=move |_| page.judge(relevance)>
                {name}<kbd>{key}</kbd>
            </button>
        }
    };
    view! {
        <div class="decision">
            <div class="verdicts">{(1..).zip(VERDICTS).map(button).collect_view()}</div>
            <textarea name="hit-note" rows="1" aria-label="Note" placeholder="Note, for the search record" maxlength=Case::MAX_NOTE_CHARS
                hidden=move || page.case_id.read().is_none() prop:value=move || note.get()
                on:change=move |event| page.set_mark(Mark { note: event_target_value(&event), ..mark.get_untracked() })></textarea>
        </div>
    }
    .into_any()
}

//! The list of hits.

use citecast_shared::search::{Field, Hit, Relevance, Results, Timing};
use leptos::{html, prelude::*};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::Searching;
use crate::{
    browser,
    components::{search::facts, status},
    wording::{counted, day},
};

/// Each with its name and tone. Its key is its place.
pub const VERDICTS: [(Relevance, &str, &str); 3] = [
    (Relevance::Relevant, "Relevant", "good"),
    (Relevance::Background, "Background", "warn"),
    (Relevance::Irrelevant, "Irrelevant", "bad"),
];

pub fn hits(page: Searching) -> AnyView {
    browser::on_key(move |key| {
        let last = untrack(|| page.results.fresh()).map_or(0, |results| results.hits.len().saturating_sub(1));
        match key {
            "j" | "ArrowDown" => page.selected.update(|at| *at = last.min(*at + 1)),
            "k" | "ArrowUp" => page.selected.update(|at| *at = at.saturating_sub(1)),
            "1" | "2" | "3" => page.judge(VERDICTS[usize::from(key.as_bytes()[0] - b'1')].0),
            _ => return false,
        }
        true
    });
    let relevant = Memo::new(move |_| {
        let marks = page.marks.get().into_iter().filter(|mark| mark.relevance == Some(Relevance::Relevant));
        marks.map(|mark| mark.patent_id).collect::<Vec<_>>()
    });
    let has_asked = Memo::new(move |_| page.asked.read().is_some());
    let list = move || match has_asked.get() {
        true => status::answer(page.results, move |results| table(page, &results)),
        false => status::empty(
            "Search the imported patents and applications",
            "Paste a claim or give a patent’s number. Open a case to keep a record.",
        ),
    };
    view! {
        <section class="pane shortlist" aria-label="Hits">
            <div class="bar ruled">
                <h2>"Hits"</h2><span class="spacer"></span>
                <button disabled=move || relevant.read().is_empty() title="Moves the query towards the hits marked relevant, and leaves them out"
                    on:click=move |_| page.ask(relevant.get_untracked())>
                    "More like the relevant"<span class="chip">{move || relevant.read().len()}</span>
                </button>
            </div>
            <div class="scroll">{list}</div>
        </section>
    }
    .into_any()
}

fn table(page: Searching, results: &Results) -> AnyView {
    let searched = format!(
        "Searched the {} of {}",
        Field::listed(&results.fields, "and"),
        counted(results.searched, "document")
    );
    let scope = match results.limit {
        Some(limit) => view! { <p class="faint scope">{format!("{searched} before {}, {}.", day(limit.before), limit.basis.wording())}</p> }.into_any(),
        None => status::caution(format!("{searched}, with no date limit. Not all of them are prior art.")),
    };
    if results.hits.is_empty() {
        return view! { {scope}{status::empty("No hits", "Move the date limit, or clear a filter.")} }
            .into_any();
    }
    let rows = results.hits.iter().enumerate().map(|(at, hit)| row(page, at, hit)).collect_view();
    view! { {scope}<table class="rows"><tbody>{rows}</tbody></table> }.into_any()
}

fn row(page: Searching, at: usize, hit: &Hit) -> AnyView {
    let (is_selected, element) = (Memo::new(move |_| page.selected.get() == at), NodeRef::<html::Tr>::new());
    Effect::new(move || {
        if let (true, Some(element)) = (is_selected.get(), element.get()) {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            element.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    let patent = hit.document.patent_id.clone();
    let timing = hit.timing.map(|timing| view! { <span class="chip" class:warn={timing == Timing::FiledBefore}>{timing.wording()}</span> });
    view! {
        <tr node_ref=element data-patent=hit.document.patent_id.to_string() aria-current=move || is_selected.get().then_some("true") on:click=move |_| page.selected.set(at)>
            <td class="rank">{hit.rank}</td>
            <td>
                <button class="title"><span class="clamp">{hit.document.title.clone()}</span></button>
                <div class="facts"><span class="clip">{facts(&hit.document)}</span></div>
                <div class="facts">
                    {timing}
                    {hit.same_family.then(|| view! { <span class="chip active">"same family"</span> })}
                    {move || page.mark(&patent).relevance.map(relevance_chip)}
                </div>
            </td>
        </tr>
    }
    .into_any()
}

pub fn relevance_chip(relevance: Relevance) -> AnyView {
    view! { <span class=format!("chip {}", VERDICTS[relevance as usize].2)>{relevance.name()}</span> }
        .into_any()
}

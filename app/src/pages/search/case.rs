//! Opening a case, and what is kept in it.

use citecast_shared::search::{Case, CaseChange, NewCase, PastSearch};
use leptos::{ev, prelude::*};

use super::{Searching, hits::relevance_chip};
use crate::{
    browser,
    components::{
        control::{dialog, select},
        icon::{self, icon},
        search::delete_button,
        status,
    },
    pages::lists::text_of,
    state::Remote,
    wording::{self, counted},
};

pub fn chooser(page: Searching) -> AnyView {
    let Searching { app, server, .. } = page;
    let cases = Remote::new(move || Some(page.case_id.get()), move |_| server.cases());
    let choices = move || {
        let saved = cases.get().unwrap_or_default();
        let saved = saved.iter().map(|case| (Some(case.id.clone()), case.name.clone()));
        [(None, "No case: nothing is recorded".to_owned())].into_iter().chain(saved).collect()
    };
    let open = move |id| app.router.go(|route| (route.view.open, route.view.patent) = (id, None));
    let asking = RwSignal::new(false);
    view! {
        <div class="bar ruled">
            {select("Case", choices, move || page.case_id.get(), open)}
            <span class="spacer"></span>
            <button class="needs-reviewer" on:click=move |_| asking.set(true)>{icon(icon::PLUS)}"New case"</button>
        </div>
        {move || asking.get().then(|| new_case(page, asking))}
        {move || page.case.error().map(|error| status::caution(error.to_string()))}
    }
    .into_any()
}

fn new_case(page: Searching, asking: RwSignal<bool>) -> AnyView {
    let Searching { app, server, .. } = page;
    let [name, document, priority] = [(); 3].map(|()| RwSignal::new(String::new()));
    // The dialog would hide a toast.
    let (problem, id) = (RwSignal::new(None), StoredValue::new(browser::random_id()));
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let priority = priority.get_untracked().parse().ok();
        let new = NewCase {
            id: id.get_value(),
            name: name.get_untracked(),
            document: document.get_untracked(),
            priority,
        };
        leptos::task::spawn_local(async move {
            match server.open_case(&new).await {
                Ok(case) => {
                    asking.try_set(false);
                    app.router.go(|route| (route.view.open, route.view.patent) = (Some(case.id), None));
                }
                Err(error) => _ = problem.try_set(Some(error.to_string())),
            }
        });
    };
    let read = move |event| {
        let Some(file) = browser::chosen_files(&event).pop() else { return };
        leptos::task::spawn_local(async move {
            match text_of(&file).await {
                Ok(text) => _ = document.try_set(text),
                Err(error) => _ = problem.try_set(Some(error.to_string())),
            }
        });
    };
    let form = view! {
        <form class="stack" on:submit=submit>
            <p class="faint">"A case keeps a pending application with your searches, marks and notes. It never enters the corpus."</p>
            <label class="field">"Name"<input name="name" required maxlength="100" autocomplete="off" autofocus bind:value=name /></label>
            <label class="field">"Its claims, or the USPTO’s XML"<textarea name="document" required rows="7" bind:value=document></textarea></label>
            <label class="button file">{icon(icon::UPLOAD)}"Read them from a file"<input type="file" accept=".xml,.txt" on:change=read /></label>
            <label class="field">"Earliest priority date, unless the XML has it"<input name="priority" type="date" bind:value=priority /></label>
            {move || problem.get().map(|problem: String| status::caution(problem))}
            <button class="primary">"Open the case"</button>
        </form>
    };
    dialog("New case", move || _ = asking.try_set(false), form.into_any())
}

/// The open case's claim, note, marks and searches.
pub fn file(page: Searching) -> AnyView {
    let is_open = Memo::new(move |_| page.case.fresh().is_some());
    (move || is_open.get().then(|| contents(page))).into_any()
}

fn contents(page: Searching) -> AnyView {
    let case = move || page.case.fresh();
    let claims = move || {
        case().iter().flat_map(|case| case.claims.keys()).map(|&n| (n, format!("Claim {n}"))).collect()
    };
    let note = Memo::new(move |_| case().map(|case| case.note.clone()).unwrap_or_default());
    let marks = move || {
        let marks = page.marks.get().into_iter().filter(|mark| !mark.is_blank());
        marks.map(|mark| view! { <li><p>{wording::number(&mark.patent_id)}<span class="faint">" "{mark.note}</span></p>{mark.relevance.map(relevance_chip)}</li> }).collect_view()
    };
    let searches = move || {
        case().map(|case| case.searches.iter().rev().map(|past| past_search(page, past)).collect_view())
    };
    let export = move |extension: &'static str, label: &'static str| {
        let download = move |_| untrack(case).into_iter().for_each(|case| download(page, &case, extension));
        view! { <button on:click=download>{icon(icon::DOWNLOAD)}{label}</button> }
    };
    let lost = "The application, its searches, marks and notes will be gone. Export the search record first if you need it.";
    view! {
        <div class="stack query case">
            {select("Claim", claims, move || case().map_or(0, |case| case.claim), move |claim| page.change(CaseChange::Claim(claim)))}
            <label class="field">"Notes"
                <textarea name="case-note" rows="3" maxlength=Case::MAX_NOTE_CHARS prop:value=move || note.get()
                    on:change=move |event| page.change(CaseChange::Note(event_target_value(&event)))></textarea>
            </label>
            <h3>"Search record"</h3>
            <ul class="history">{marks}{searches}</ul>
            <div class="chips">{export("xlsx", "Excel")}{export("csv", "CSV")}{delete_button(page.server, "cases", lost, || ())}</div>
        </div>
    }
    .into_any()
}

fn past_search(page: Searching, past: &PastSearch) -> AnyView {
    let query = past.query.clone();
    let limit = past
        .results
        .limit
        .map_or("no limit".to_owned(), |limit| format!("before {}", wording::day(limit.before)));
    let summary = format!(
        "{} · {limit} · {}",
        browser::moment(past.at),
        counted(past.results.hits.len() as u32, "hit")
    );
    view! {
        <li>
            <p><span class="clamp">{past.results.text.clone()}</span><span class="faint">{summary}</span></p>
            <button class="link" title="Put this query in the form" on:click=move |_| page.draft.set(query.clone())>"Reuse"</button>
        </li>
    }
    .into_any()
}

fn download(page: Searching, case: &Case, extension: &str) {
    let name = case.name.replace(|c: char| !c.is_alphanumeric(), "-");
    let name = format!("search-record-{name}-{}.{extension}", browser::today());
    let (id, file) = (case.id.clone(), format!("record.{extension}"));
    page.app.attempt("Preparing the file…", async move {
        browser::download(&name, &page.server.search_record(&id, &file).await?);
        Ok(format!("Downloaded {name}"))
    });
}

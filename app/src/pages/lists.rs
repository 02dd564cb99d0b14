//! Saved shortlists and portfolios; making a portfolio; merging decisions made offline.

use citecast_shared::{Decisions, ListSource, MergeReport, NewList, ReviewFilter, SavedList};
use leptos::{ev, prelude::*};

use super::column;
use crate::{
    browser,
    components::{
        control::segments,
        icon::{self, icon},
        status,
    },
    route::{Page, Route},
    source::{self, Error, Server},
    state::App,
    wording::{count, counted, day},
};

/// Well above the largest bundle, and small enough to read into memory.
const MOST_BYTES: f64 = 200e6;

pub(super) fn lists(server: &'static Server) -> AnyView {
    let app = App::get();
    app.lists.refresh();
    let saved = status::answer(app.lists, |lists| {
        if lists.is_empty() {
            return status::empty(
                "No lists yet",
                "Save a shortlist from the review desk, or make a portfolio below.",
            );
        }
        view! {
            <table class="plain">
                <thead><tr><th>"Name"</th><th>"Kind"</th><th class="figure">"Patents"</th><th>"Saved"</th><th>"Scored by"</th><td></td></tr></thead>
                <tbody>{lists.iter().map(row).collect_view()}</tbody>
            </table>
        }
        .into_any()
    });
    column(view! {
        <div class="page-head">
            <div><h1>"Lists"</h1><p class="faint">"A saved shortlist stays as it was. A portfolio follows the data. Each has its own decisions."</p></div>
        </div>
        <section class="card">{saved}</section>
        <div class="halves needs-reviewer">{new_portfolio(app, server)}{merge(app)}</div>
    })
}

fn row(list: &SavedList) -> AnyView {
    let kind = match list.source {
        ListSource::Shortlist(_) => "Shortlist",
        ListSource::Owner(_) => "Portfolio, by owner",
        ListSource::Numbers(_) => "Portfolio, by number",
    };
    let href = |page| Route::of_list(page, list).to_string();
    view! {
        <tr>
            <th scope="row" class="wide">{list.name.clone()}</th>
            <td>{kind}</td>
            <td class="figure">{count(list.patents)}</td>
            <td>{browser::moment(list.created)}</td>
            <td>{format!("{}, dated {}", list.model, day(list.model_dated))}</td>
            <td><a class="button" href=href(Page::Desk)>"Review"</a>" "<a class="button" href=href(Page::Portfolio)>"Overview"</a>" "<a class="button" href=href(Page::Map)>"Map"</a></td>
        </tr>
    }
    .into_any()
}

fn new_portfolio(app: App, server: &'static Server) -> AnyView {
    let [name, owner, numbers] = [(); 3].map(|()| RwSignal::new(String::new()));
    let by_owner = RwSignal::new(true);
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let (source, default_name) = if by_owner.get_untracked() {
            (ListSource::Owner(owner.get_untracked()), owner.get_untracked())
        } else {
            (ListSource::Numbers(numbers.get_untracked()), format!("Portfolio of {}", day(browser::today())))
        };
        let name = Some(name.get_untracked()).filter(|name| !name.trim().is_empty()).unwrap_or(default_name);
        app.attempt("Making the portfolio…", async move {
            let list = server.save_list(&NewList { id: browser::random_id(), name, source }).await?;
            app.lists.refresh();
            app.router.go(|route| *route = Route::of_list(Page::Portfolio, &list));
            Ok(format!("Saved “{}”", list.name))
        });
    };
    let read_numbers = move |event| {
        let Some(file) = browser::chosen_files(&event).pop() else { return };
        app.attempt("Reading the file…", async move {
            numbers.try_set(text_of(&file).await?);
            Ok(format!("Read {}", file.name()))
        });
    };
    let owners = move || {
        let owners = app.with_overview(|overview| overview.corpus.owners.clone()).unwrap_or_default();
        owners
            .into_iter()
            .map(|owner| view! { <option value=owner.name>{counted(owner.patents, "patent")}</option> })
            .collect_view()
    };
    let members = move || {
        match by_owner.get() {
        true => view! {
            <label class="field">"Owner’s name, or part of it"<input name="owner" required list="owners" autocomplete="off" bind:value=owner /></label>
            <datalist id="owners">{owners}</datalist>
        }
        .into_any(),
        false => view! {
            <label class="field">"Patent numbers, one on each line"
                <textarea name="numbers" required rows="5" placeholder="US 9,254,383 B2" bind:value=numbers></textarea>
            </label>
            <label class="button file">{icon(icon::UPLOAD)}"Read them from a text file"<input type="file" accept=".txt,.csv,.tsv" on:change=read_numbers /></label>
        }
        .into_any(),
    }
    };
    view! {
        <form class="card stack" on:submit=submit>
            <h2>"New portfolio"</h2>
            {segments("Choose patents", &[(true, "By owner"), (false, "By number")], move || by_owner.get(), move |choice| by_owner.set(choice))}
            {members}
            <label class="field">"Name (optional)"<input name="name" maxlength="100" autocomplete="off" bind:value=name /></label>
            <button class="primary">"Make the portfolio"</button>
        </form>
    }
    .into_any()
}

fn merge(app: App) -> AnyView {
    let conflicts = RwSignal::new(None::<(String, String)>);
    let merge = move |event| {
        let Some(file) = browser::chosen_files(&event).pop() else { return };
        app.attempt("Merging…", async move {
            let decisions = decisions_in(&file).await?;
            let MergeReport { added, already_known, conflicts: patents } =
                app.reviews.merge(&decisions).await?;
            let disputed = decisions.events.iter().find(|event| patents.contains(&event.patent_id));
            conflicts.try_set(disputed.map(|event| {
                let mut route = Route::to(Page::Desk);
                route.filter(|query| {
                    (query.list, query.review) = (Some(event.list.clone()), Some(ReviewFilter::Conflict));
                    (query.all_years, query.group) = (true, false);
                });
                (format!("Settle {}", counted(patents.len() as u32, "conflict")), route.to_string())
            }));
            Ok(format!("Merged {}; {} already here.", counted(added, "new change"), count(already_known)))
        });
    };
    view! {
        <section class="card stack">
            <h2>"Merge offline decisions"</h2>
            <p class="faint">"Merging a file twice is the same as once. Where reviewers disagree, both decisions are kept until someone chooses."</p>
            <label class="dropzone">
                {icon(icon::UPLOAD)}<b>"Drop a saved copy or its JSON here"</b><span class="faint">"or click to choose it"</span>
                <input id="merge" type="file" accept=".html,.htm,.json" on:change=merge />
            </label>
            {move || conflicts.get().map(|(label, href)| view! { <a class="button primary settle" href=href>{label}</a> })}
        </section>
    }
    .into_any()
}

async fn decisions_in(file: &web_sys::File) -> source::Result<Decisions> {
    let (name, text) = (file.name(), text_of(file).await?);
    let absent = || {
        Error::Refused(format!("{name} holds no decisions. Choose a file from an offline copy’s Save menu."))
    };
    let decisions: Decisions =
        serde_json::from_slice(Decisions::json_in(&text).ok_or_else(absent)?.as_bytes())
            .map_err(|error| Error::Refused(format!("{name} cannot be read: {error}.")))?;
    if decisions.events.is_empty() { Err(absent()) } else { Ok(decisions) }
}

pub(super) async fn text_of(file: &web_sys::File) -> source::Result<String> {
    if file.size() > MOST_BYTES {
        return Err(Error::Refused(format!("{} is larger than {} MB.", file.name(), MOST_BYTES / 1e6)));
    }
    let text = browser::text(file).await.filter(|text| !text.contains('\0'));
    text.ok_or_else(|| Error::Refused(format!("{} cannot be read as text.", file.name())))
}

//! The ranked table, with the review's progress above it.

use citecast_shared::{
    HorizonStatus, PatentNumber, ReviewFilter, ReviewProgress, Shortlist, ShortlistQuery, ShortlistRow,
    SortKey,
};
use leptos::{html, prelude::*};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::{
    control,
    decision::verdict_mark,
    icon::{self, icon},
    pager::pager,
    status::{self, caution, css_percent, meter},
};
use crate::{
    route::Page,
    state::{App, Remote, home},
    wording::{self, count, counted},
};

pub fn shortlist(shortlist: Remote<Shortlist>, selected: Memo<Option<PatentNumber>>) -> impl IntoView {
    let app = App::get();
    let rows = Memo::new(move |_| shortlist.get().map(|page| page.rows.clone()));
    let error = Memo::new(move |_| shortlist.error());
    let content = move || match (error.get(), rows.get()) {
        (Some(error), _) => status::failure(error, move || shortlist.refresh()),
        (None, None) => status::loading(),
        (None, Some(rows)) if rows.is_empty() => nothing(app),
        (None, Some(rows)) => table(app, rows, selected),
    };
    let group = move |event| app.router.filter(|query| query.group = event_target_checked(&event));
    view! {
        <section class="pane shortlist" aria-label="Shortlist">
            {progress(app, Memo::new(move |_| shortlist.get().map(|page| page.progress).unwrap_or_default()))}
            {move || cautions(app, rows.read().as_deref().unwrap_or_default())}
            <div class="scroll answer" class:stale=move || shortlist.fresh().is_none() && error.read().is_none()>{content}</div>
            <footer class="bar">
                <label class="check">
                    <input type="checkbox" prop:checked=move || app.router.query.read().group on:change=group />
                    "Group near-identical filings"
                </label>
                <span class="spacer"></span>
                {move || shortlist.get().filter(|page| page.total > 0).map(|page| pager(page.total))}
            </footer>
        </section>
    }
}

fn progress(app: App, progress: Memo<ReviewProgress>) -> impl IntoView {
    let chosen = Memo::new(move |_| app.router.query.read().review);
    let tab = move |filter: Option<ReviewFilter>, name: &'static str, size: fn(ReviewProgress) -> u32| {
        let hidden = move || {
            filter == Some(ReviewFilter::Conflict) && size(progress.get()) == 0 && chosen.get() != filter
        };
        view! {
            <button hidden=hidden aria-pressed=move || (chosen.get() == filter).to_string()
                on:click=move |_| app.router.filter(|query| query.review = filter)>
                {name}<b>{move || count(size(progress.get()))}</b>
            </button>
        }
    };
    let part = move |class: &'static str, size: fn(ReviewProgress) -> u32| {
        let share = move || css_percent(size(progress.get()) as f32 / progress.get().patents.max(1) as f32);
        view! { <i class=class style:width=share></i> }
    };
    view! {
        <div class="bar tabs" role="group" aria-label="Filter by decision">
            {tab(None, "All", |all| all.patents)}
            {tab(Some(ReviewFilter::Undecided), "To review", |all| all.patents - all.keep - all.maybe - all.drop)}
            {tab(Some(ReviewFilter::Keep), "Keep", |all| all.keep)}
            {tab(Some(ReviewFilter::Maybe), "Maybe", |all| all.maybe)}
            {tab(Some(ReviewFilter::Drop), "Drop", |all| all.drop)}
            {tab(Some(ReviewFilter::Conflict), "Conflicts", |all| all.conflicts)}
        </div>
        <div class="progress">{part("keep", |all| all.keep)}{part("maybe", |all| all.maybe)}{part("drop", |all| all.drop)}</div>
    }
}

fn cautions(app: App, rows: &[ShortlistRow]) -> Vec<AnyView> {
    let horizon = app.router.query.read().horizon;
    let status = app.with_overview(|overview| overview.model.horizon(horizon).status);
    let uncalibrated = (status == Some(HorizonStatus::Uncalibrated)).then(|| {
        format!("Uncalibrated: the {horizon}-year forecast ranks these patents but gives no chances.")
    });
    let superseded = app.saved_list().filter(|list| list.superseded).map(|list| {
        format!(
            "Forecasts are as saved, on data to {}. The evidence is today’s.",
            wording::day(list.observed_until)
        )
    });
    let fitted = rows
        .iter()
        .any(|row| row.in_training)
        .then(|| "“Fit” marks patents that the model learned from.".into());
    let chance = app.with_issuer(|issuer| issuer.track_record.is_some_and(|record| !record.beats_chance()));
    let chance = (chance == Some(true)).then(|| wording::CHANCE.to_owned());
    let order = if rows.iter().any(|row| row.citations_so_far.is_some()) {
        "so the most cited come first"
    } else {
        "and citations are unknown"
    };
    let unscored = (!app.forecasts() && !rows.is_empty()).then(|| format!("There is no forecast, {order}."));
    [unscored, chance, uncalibrated, superseded, fitted].into_iter().flatten().map(caution).collect()
}

fn nothing(app: App) -> AnyView {
    let query = app.router.query.get();
    if query.review == Some(ReviewFilter::Undecided) && query.offset == 0 {
        return status::empty("Nothing left to review", "Every patent that matches has a decision.");
    }
    let cleared = app.router.href(|route| {
        let ShortlistQuery { list, horizon, .. } = query;
        *route = home(app.source, Page::Desk);
        (route.query.list, route.query.horizon) = (list, horizon);
    });
    let wider = app.router.href(|route| {
        route.filter(|query| {
            (query.year, query.week, query.since, query.all_years) = (None, None, None, true)
        });
    });
    let advice =
        view! { <a href=wider>"Look in all years"</a>" or "<a href=cleared>"clear the filters"</a>"." };
    status::empty("No patents match", advice)
}

fn table(app: App, rows: Vec<ShortlistRow>, selected: Memo<Option<PatentNumber>>) -> AnyView {
    let sorter = move |key: SortKey, name: &'static str| {
        let order = move || app.router.query.with(|query| (query.sort == key).then_some(query.reverse));
        let ascending = matches!(key, SortKey::Title | SortKey::Owner);
        let sort = move || {
            app.router
                .filter(|query| (query.reverse, query.sort) = (query.sort == key && !query.reverse, key))
        };
        control::sorter(name, move || order().map(|reverse| ascending != reverse), sort)
    };
    let (forecasts, closed) =
        (rows.iter().any(|row| row.score.is_some()), rows.iter().any(|row| row.outcome.is_some()));
    view! {
        <table class="rows" class:closed=closed>
            <thead>
                <tr>
                    <th class="rank">"#"</th>
                    <th>{sorter(SortKey::Title, "Title")}{sorter(SortKey::Granted, "Granted")}{sorter(SortKey::Owner, "Owner")}</th>
                    <th class="cited">{sorter(SortKey::Citations, "Cited")}</th>
                    {forecasts.then(|| view! { <th class="outlook">{sorter(SortKey::Score, if closed { "Score" } else { "Forecast" })}</th> })}
                </tr>
            </thead>
            <tbody>{rows.into_iter().map(|patent| row(app, patent, selected)).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn row(app: App, row: ShortlistRow, selected: Memo<Option<PatentNumber>>) -> AnyView {
    let id = StoredValue::new(row.patent_id.clone());
    let is_selected = Memo::new(move |_| selected.read().as_ref() == Some(&*id.read_value()));
    let decision = Memo::new(move |_| app.reviews.decision(&id.read_value()));
    let element = NodeRef::<html::Tr>::new();
    Effect::new(move || {
        if let (true, Some(element)) = (is_selected.get(), element.get()) {
            let nearest = ScrollIntoViewOptions::new();
            nearest.set_block(ScrollLogicalPosition::Nearest);
            element.scroll_into_view_with_scroll_into_view_options(&nearest);
        }
    });
    let mark = move || {
        match decision.read().verdict {
        _ if app.reviews.in_conflict(&id.read_value()) => {
            view! { <span class="mark conflict" role="img" aria-label="In conflict" title="Reviewers disagree">"!"</span> }.into_any()
        }
        Some(verdict) => verdict_mark(verdict),
        None => count(row.rank).into_any(),
    }
    };
    let annotated = move || {
        let noted = decision.with(|decision| !decision.note.is_empty() || !decision.tags.is_empty());
        noted.then(|| view! { <span role="img" aria-label="Has a note or tags">{icon(icon::NOTE)}</span> })
    };
    let categories = move || {
        let chip = |name: &str| view! { <span class="chip active">{name.to_owned()}</span> };
        app.categories.get().map(|all| all.of(&id.read_value()).map(chip).collect_view())
    };
    let (alike, outlook) = (row.near_identical.len() as u32, outlook(&row));
    let mut facts =
        [Some(wording::number(&row.patent_id)), row.owner, Some(wording::day(row.granted)), row.class];
    // A narrow pane cuts the line short, and must not cut off what the rows are sorted by.
    if app.router.query.read_untracked().sort == SortKey::Granted {
        facts.swap(1, 2);
    }
    view! {
        <tr node_ref=element data-patent=row.patent_id.to_string() aria-current=move || is_selected.get().then_some("true")
            data-verdict=move || decision.read().verdict.map(|verdict| verdict.as_str())
            on:click=move |_| app.router.amend(|route| route.select(Some(id.get_value())))>
            <td class="rank">{mark}</td>
            <td>
                <button class="title" title=row.title.clone() tabindex=move || if is_selected.get() { 0 } else { -1 }><span class="clamp">{row.title.clone()}</span></button>
                <div class="facts">
                    {annotated}
                    {categories}
                    {(alike > 0).then(|| view! { <span class="chip" title=counted(alike, "near-identical filing")>"+"{alike}</span> })}
                    <span class="clip">{facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</span>
                </div>
            </td>
            <td class="cited" title=row.citations_so_far.map_or(wording::UNKNOWN_CITATIONS, |_| "Citations so far")>{wording::known(row.citations_so_far)}</td>
            {outlook}
        </tr>
    }
    .into_any()
}

/// The forecast; or, once its window has closed, the outcome above it.
fn outlook(row: &ShortlistRow) -> Option<AnyView> {
    let percentile = row.percentile?;
    let (figure, help) = match row.probability {
        Some(chance) => (wording::percent(chance), "Chance of becoming highly cited"),
        None => (wording::standing(percentile), "Rank of its score"),
    };
    let (kind, help) = if row.in_training { ("fit ", wording::FITTED) } else { ("", help) };
    let content = match row.outcome {
        Some(outcome) => {
            let verdict = if outcome.highly_cited { "Highly cited" } else { "Not highly cited" };
            view! { <span class="outcome" class:high=outcome.highly_cited>{verdict}</span><small>{kind}{figure}</small> }.into_any()
        }
        None => view! { <small>{kind}</small><b>{figure}</b>{meter(row.probability.unwrap_or(percentile / 100.0))} }.into_any(),
    };
    Some(view! { <td class="outlook" title=help>{content}</td> }.into_any())
}

//! The bar that says which patents are on the desk.

use std::time::Duration;

use chrono::{Datelike, NaiveDate, Weekday};
use citecast_shared::{Facet, Horizon, HorizonStatus, Id, Overview, ShortlistQuery};
use leptos::prelude::*;

use super::{
    control::select,
    icon::{self, icon},
};
use crate::{
    browser,
    route::Route,
    state::{App, home, last_review},
    wording::{count, counted, day, percent},
};

#[derive(Clone, Copy, PartialEq)]
enum Period {
    Year(i32),
    Week,
    Since(NaiveDate),
    All,
}

/// `actions` go at its far end.
pub fn filters(actions: AnyView) -> impl IntoView {
    let app = App::get();
    let query = app.router.query;
    browser::on_key(|key| (key == "/").then(|| browser::focus("#search")).is_some());
    let facets = move |pick: fn(&Overview) -> &Vec<Facet>| {
        move || app.with_overview(|overview| pick(overview).clone()).unwrap_or_default()
    };
    let (classes, owners) =
        (facets(|overview| &overview.corpus.classes), facets(|overview| &overview.corpus.owners));
    let forecasts = Memo::new(move |_| app.forecasts());
    let has_classes = Memo::new(move |_| !classes().is_empty() || query.read().class.is_some());
    view! {
        <search class="filters" aria-label="Shortlist filters">
            {app.source.server().map(|_| list_choice(app))}
            <span class="search">
                {icon(icon::SEARCH)}
                {text_filter("search", "Search words or a number", |query| &mut query.text, Vec::new)}
            </span>
            {period(app)}
            {move || has_classes.get().then(|| text_filter("class", "CPC class", |query| &mut query.class, classes))}
            {text_filter("owner", "Owner", |query| &mut query.owner, owners)}
            {move || category(app)}
            {move || forecasts.get().then(|| horizon(app))}
            {budget(app)}
            <span class="spacer"></span>
            {actions}
        </search>
    }
}

fn category(app: App) -> Option<AnyView> {
    let categories = app.categories.get().filter(|categories| !categories.0.is_empty())?;
    let choices = move || {
        let named = categories.0.keys().map(|name| (Some(name.clone()), name.clone()));
        [(None, "Any category".to_owned())].into_iter().chain(named).collect()
    };
    let choose = move |name| app.router.filter(|query| query.category = name);
    Some(select("Category", choices, move || app.router.query.read().category.clone(), choose))
}

fn list_choice(app: App) -> AnyView {
    let choices = move || {
        let saved = app.lists.get().unwrap_or_default();
        let saved = saved.iter().map(|list| (list.id.clone(), list.name.clone()));
        [(Id::desk(), "All patents".to_owned())].into_iter().chain(saved).collect()
    };
    let open = move |id: Id| {
        let saved =
            untrack(|| app.lists.get()).and_then(|lists| lists.iter().find(|list| list.id == id).cloned());
        app.router.go(|route| {
            *route = saved.map_or(home(app.source, route.page), |list| Route::of_list(route.page, &list))
        });
    };
    select("List", choices, move || app.list.get(), open)
}

/// Applies itself after a pause in typing. Enter and Escape hand the keys back to the list.
fn text_filter(
    id: &'static str,
    label: &'static str,
    field: fn(&mut ShortlistQuery) -> &mut Option<String>,
    suggestions: impl Fn() -> Vec<Facet> + Send + 'static,
) -> AnyView {
    let router = App::get().router;
    let applied = Memo::new(move |_| field(&mut router.query.get()).take().unwrap_or_default());
    let apply = move |text: String| {
        if applied.try_get_untracked().is_some_and(|applied| applied != text) {
            router.amend(|route| {
                route.filter(|query| *field(query) = Some(text).filter(|text| !text.is_empty()))
            });
        }
    };
    let mut apply_soon = debounce(Duration::from_millis(200), apply);
    let option =
        |facet: Facet| view! { <option value=facet.name>{counted(facet.patents, "patent")}</option> };
    let list = format!("{id}-suggestions");
    view! {
        <input
            id=id type="search" list=list.clone() placeholder=label aria-label=label autocomplete="off" spellcheck="false"
            prop:value=applied
            on:input=move |event| apply_soon(event_target_value(&event))
            on:keydown=move |event| if ["Enter", "Escape"].contains(&event.key().as_str()) {
                apply(event_target_value(&event));
                browser::blur();
            }
        />
        <datalist id=list>{move || suggestions().into_iter().map(option).collect_view()}</datalist>
    }
    .into_any()
}

fn period(app: App) -> impl IntoView {
    let (router, query) = (app.router, app.router.query);
    let last_grant = move || app.with_overview(|overview| overview.corpus.last_grant).unwrap_or_default();
    let chosen = move || match query.get() {
        ShortlistQuery { week: Some(_), .. } => Period::Week,
        ShortlistQuery { year: Some(year), .. } => Period::Year(year),
        ShortlistQuery { since: Some(day), .. } => Period::Since(day),
        query
            if query.all_years
                || query.list.is_some()
                || app.source.offline().is_some()
                || !app.forecasts() =>
        {
            Period::All
        }
        _ => Period::Year(last_grant().year()),
    };
    let choices = move || {
        let years = app.with_overview(|overview| overview.corpus.years.clone()).unwrap_or_default();
        let unseen = last_review::new_since(last_grant());
        let mut periods: Vec<Period> =
            unseen.map(Period::Since).into_iter().chain([Period::Week, Period::All]).collect();
        periods.extend(years.iter().rev().map(|count| Period::Year(count.year)));
        periods.extend(Some(chosen()).filter(|chosen| !periods.contains(chosen)));
        let wording = |period| match period {
            Period::Year(year) => format!("Granted in {year}"),
            Period::Week => "One week".into(),
            Period::Since(first) if Some(first) == unseen => "New since my last review".into(),
            Period::Since(first) => format!("Since {}", day(first)),
            Period::All => "All years".into(),
        };
        periods.into_iter().map(|period| (period, wording(period))).collect()
    };
    let choose = move |period| {
        let newest = untrack(last_grant);
        router.filter(|query| {
            (query.year, query.week, query.since, query.all_years) = (None, None, None, false);
            match period {
                Period::Year(year) => query.year = Some(year),
                Period::Week => query.week = Some(newest),
                Period::Since(first) => query.since = Some(first),
                Period::All => query.all_years = true,
            }
        });
    };
    let by_week = Memo::new(move |_| query.read().week.is_some());
    let week = move || {
        // Patents are granted on Tuesdays, so the arrow keys step from one issue to the next.
        let tuesday =
            move || Some(query.read().week?.week(Weekday::Mon).checked_first_day()?.succ_opt()?.to_string());
        let change = move |event| {
            // While a year is being typed it passes through 2, 20 and 202.
            if let Some(day) =
                event_target_value(&event).parse().ok().filter(|day: &NaiveDate| day.year() > 1000)
            {
                router.filter(|query| query.week = Some(day));
            }
        };
        view! { <input type="date" aria-label="Grant week" title="Any day of the grant week" prop:value=tuesday on:change=change /> }
    };
    (select("Grant period", choices, chosen, choose), move || by_week.get().then(week))
}

fn horizon(app: App) -> AnyView {
    let choice = move |horizon: Horizon| {
        let status = match app.with_overview(|overview| overview.model.horizon(horizon).status) {
            Some(HorizonStatus::Unavailable) => " (unavailable)",
            _ => "",
        };
        (horizon, format!("{horizon}-year forecast{status}"))
    };
    let choose =
        move |horizon| app.router.go(|route| (route.query.horizon, route.query.offset) = (horizon, 0));
    select(
        "Horizon",
        move || Horizon::ALL.map(choice).into(),
        move || app.router.query.read().horizon,
        choose,
    )
}

/// A number of patents, or as many as it took to find a share of the highly cited among held-out patents.
fn budget(app: App) -> AnyView {
    let query = app.router.query;
    let chosen = move || query.with(|query| (query.top, query.min_percentile));
    let choices = move || {
        let sizes =
            [25, 50, 100, 250, 500, 1000].map(|size| ((Some(size), None), format!("Top {}", count(size))));
        let card = app.with_overview(|overview| overview.model.horizon(query.read().horizon).clone());
        let recalls = [0.5, 0.8].into_iter().filter_map(|recall| {
            let point = card.as_ref()?.for_recall(recall)?;
            Some((
                (None, Some(point.percentile)),
                format!("Enough to find about {} of the highly cited", percent(recall)),
            ))
        });
        let mut choices: Vec<_> =
            [((None, None), "No budget".to_owned())].into_iter().chain(sizes).chain(recalls).collect();
        if choices.iter().all(|(budget, _)| *budget != chosen()) {
            choices.push((
                chosen(),
                chosen().0.map_or("As in the link".into(), |size| format!("Top {}", count(size))),
            ));
        }
        choices
    };
    let choose = move |budget| app.router.filter(|query| (query.top, query.min_percentile) = budget);
    select("Review budget", choices, chosen, choose)
}

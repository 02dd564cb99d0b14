//! How a list's patents have done so far, and which fees come next.

use std::collections::BTreeMap;

use citecast_shared::{Competitor, Holding, Missing, Portfolio, Sheet, Standing};
use leptos::prelude::*;

use super::column;
use crate::{
    components::{
        export::export_menu,
        holdings::{due_soon, holdings},
        status::{self, caution, css_percent},
    },
    route::Page,
    state::{App, Remote},
    wording::{count, counted, known},
};

const MOST_CLASSES: usize = 12;

pub(super) fn portfolio() -> AnyView {
    let app = App::get();
    let portfolio = Remote::new(move || Some(app.list.get()), move |list| app.source.portfolio(list));
    let content = status::answer(portfolio, move |portfolio| {
        let shown = portfolio.clone();
        let uncounted: u32 = portfolio.years.iter().map(|year| year.patents - year.counted).sum();
        let unscored =
            app.with_overview(|overview| overview.model.horizon(Default::default()).reason.clone());
        view! {
            {unscored.flatten().filter(|_| !app.forecasts()).map(caution)}
            {(uncounted > 0).then(|| caution(format!("Citations are unknown, not zero, for {}.", counted(uncounted, "patent"))))}
            {tiles(&portfolio, app.forecasts())}
            {(app.forecasts() && !app.dates_citations()).then(|| view! { <p class="faint">"There is no outlook, because the data does not date its citations."</p> })}
            {missing(&portfolio.missing)}
            {move || holdings(app, &shown.holdings)}
            <div class="halves charts">
                {standings("By grant year", "all patents of that age", &portfolio.years)}
                {standings("By class", "its class at that age", &portfolio.classes[..portfolio.classes.len().min(MOST_CLASSES)])}
                {competitors(&portfolio.competitors)}
                {statuses(&portfolio.holdings)}
            </div>
        }
        .into_any()
    });
    column(view! {
        <div class="page-head">
            <div>
                <h1>{move || app.saved_list().map_or("Portfolio".into(), |list| list.name)}</h1>
                <p class="faint">{Sheet::NOTICE}</p>
            </div>
            <span class="spacer"></span>
            <a class="button" href=move || app.router.href(|route| (route.page, route.query.offset) = (Page::Desk, 0))>"Review these patents"</a>
            <a class="button" href=move || app.router.href(|route| (route.page, route.query.offset) = (Page::Map, 0))>"Map"</a>
            {export_menu()}
        </div>
        {content}
    })
}

fn tiles(Portfolio { holdings, missing, years, .. }: &Portfolio, scored: bool) -> AnyView {
    let among =
        |test: fn(&Holding) -> bool| count(holdings.iter().filter(|holding| test(holding)).count() as u32);
    let tile = |name: &'static str, figure: String, meaning: String| {
        view! { <div><dt>{name}</dt><dd>{figure}</dd><dd class="meaning">{meaning}</dd></div> }
    };
    let found =
        format!("{} of {}", count(holdings.len() as u32), count((holdings.len() + missing.len()) as u32));
    let expected: Option<f32> = years.iter().map(|year| year.expected_citations).sum();
    let usual =
        expected.map(|expected| format!("The average at these ages is {}.", count(expected.round() as u32)));
    let citations =
        years.iter().filter(|year| year.counted > 0).map(|year| year.citations).reduce(|a, b| a + b);
    view! {
        <dl class="card tiles">
            {tile(if scored { "Scored" } else { "Patents" }, found, if missing.is_empty() { "Every patent was found." } else { "The rest are listed below." }.into())}
            {tile("Citations so far", known(citations), citations.map_or("Not in the data.".into(), |_| usual.unwrap_or_default()))}
            {scored.then(|| [
                tile("Much cited for their age", among(|holding| holding.citation_percentile >= Some(90.0)), "In the top tenth of this corpus.".into()),
                tile("Strong outlook", among(|holding| holding.outlook_percentile >= Some(90.0)), "In the top tenth for the three years after the data ends.".into()),
            ].into_iter().take(if holdings.iter().any(|holding| holding.outlook_percentile.is_some()) { 2 } else { 1 }).collect_view())}
            {tile("Fees due in 12 months", among(due_soon), "Computed from grant dates; payments are not known.".into())}
        </dl>
    }
    .into_any()
}

fn missing(missing: &[Missing]) -> Option<AnyView> {
    let row = |Missing { text, reason }: &Missing| view! { <tr><th scope="row">{text.clone()}</th><td class="wide">{reason.clone()}</td></tr> };
    let view = view! {
        <details class="card missing" open={missing.len() <= 5}>
            <summary>{format!("{} not scored", counted(missing.len() as u32, "number"))}</summary>
            <table class="plain"><tbody>{missing.iter().map(row).collect_view()}</tbody></table>
        </details>
    };
    (!missing.is_empty()).then(|| view.into_any())
}

fn standings(title: &'static str, peers: &str, standings: &[Standing]) -> Option<AnyView> {
    if standings.iter().all(|standing| standing.counted == 0) {
        let sizes = standings.iter().map(|standing| (standing.name.as_str(), standing.patents));
        return tally(title, "Patents.", sizes.collect());
    }
    let each = |total: f32, standing: &Standing| total / standing.counted.max(1) as f32;
    let pair =
        |one: &Standing| (each(one.citations as f32, one), one.expected_citations.map(|sum| each(sum, one)));
    let scale =
        standings.iter().map(pair).map(|(own, usual)| own.max(usual.unwrap_or(0.0))).fold(0.1, f32::max);
    let row = |standing: &Standing| {
        let (own, usual) = pair(standing);
        view! {
            <tr>
                <th scope="row">{standing.name.clone()}</th>
                <td class="plot">
                    <i class="term" style:width=css_percent(own / scale)></i>
                    {usual.map(|usual| view! { <i class="tick" style:left=css_percent(usual / scale)></i> })}
                </td>
                <td><b>{if standing.counted > 0 { format!("{own:.1}") } else { known(None) }}</b><span class="faint">{usual.filter(|_| standing.counted > 0).map(|usual| format!(" vs {usual:.1}"))}</span></td>
                <td class="faint">{counted(standing.patents, "patent")}</td>
            </tr>
        }
    };
    let tick = standings.first()?.expected_citations.map(|_| format!(" The tick is the average of {peers}."));
    let rows = standings.iter().map(row).collect_view();
    Some(chart(title, format!("Citations for each patent.{}", tick.unwrap_or_default()), rows.into_any()))
}

fn competitors(competitors: &[Competitor]) -> Option<AnyView> {
    let counts =
        competitors.iter().map(|Competitor { owner, holdings }| (owner.as_str(), *holdings)).collect();
    let meaning = "How many of these patents have one of theirs among the ten closest earlier grants.";
    tally("Nearest competitors", meaning, counts)
}

fn statuses(holdings: &[Holding]) -> Option<AnyView> {
    let mut counts = BTreeMap::new();
    holdings
        .iter()
        .filter_map(|holding| holding.status.as_deref())
        .for_each(|status| *counts.entry(status).or_default() += 1);
    tally("By legal status", "As the imported files gave it.", counts.into_iter().collect())
}

fn tally(title: &'static str, meaning: &str, counts: Vec<(&str, u32)>) -> Option<AnyView> {
    let most = counts.iter().map(|&(_, size)| size).max()?;
    let row = |(name, size): (&str, u32)| {
        view! {
            <tr>
                <th scope="row" title=name.to_owned()><span class="clip">{name.to_owned()}</span></th>
                <td class="plot"><i class="term" style:width=css_percent(size as f32 / most as f32)></i></td>
                <td><b>{count(size)}</b></td>
            </tr>
        }
    };
    Some(chart(title, meaning.to_owned(), counts.into_iter().map(row).collect_view().into_any()))
}

fn chart(title: &'static str, meaning: String, rows: AnyView) -> AnyView {
    view! { <section class="card"><h2>{title}</h2><p class="faint">{meaning}</p><table class="terms tall"><tbody>{rows}</tbody></table></section> }
        .into_any()
}

//! How a list's patents have done so far, and which fees come next.

use chrono::Months;
use citecast_shared::{Competitor, Holding, MaintenanceFee, Missing, Portfolio, Sheet, Standing};
use leptos::prelude::*;

use super::column;
use crate::{
    browser,
    components::{
        decision::verdict_mark,
        export::export_menu,
        pager::{PAGE, pager},
        status::{self, css_percent, meter},
    },
    route::Page,
    state::{App, Remote},
    wording::{self, count, counted, day, standing},
};

pub(super) fn portfolio() -> AnyView {
    let app = App::get();
    let portfolio = Remote::new(move || Some(app.list.get()), move |list| app.source.portfolio(list));
    let content = status::answer(portfolio, move |portfolio| {
        let holdings = portfolio.clone();
        view! {
            {tiles(&portfolio)}
            {missing(&portfolio.missing)}
            {move || self::holdings(app, &holdings.holdings)}
            <div class="halves">
                {standings("By grant year", &portfolio.years)}
                <div class="halves">{competitors(&portfolio.competitors)}{standings("By class", &portfolio.classes)}</div>
            </div>
        }
        .into_any()
    });
    column(view! {
        <div class="page-head">
            <div>
                <h1>{move || app.saved_list().map_or("Portfolio".into(), |list| list.name)}</h1>
                <p class="faint">"Citations so far, against this corpus’s patents of the same age. "{Sheet::NOTICE}</p>
            </div>
            <span class="spacer"></span>
            <a class="button" href=move || app.router.href(|route| (route.page, route.query.offset) = (Page::Desk, 0))>"Review these patents"</a>
            {export_menu()}
        </div>
        {content}
    })
}

fn next_fee(holding: &Holding) -> Option<MaintenanceFee> {
    MaintenanceFee::next(&holding.patent_id, holding.granted, browser::today())
}

fn due_soon(holding: &Holding) -> bool {
    next_fee(holding).is_some_and(|fee| fee.due <= browser::today() + Months::new(12))
}

fn tiles(Portfolio { holdings, missing, years, .. }: &Portfolio) -> AnyView {
    let among =
        |test: fn(&Holding) -> bool| count(holdings.iter().filter(|holding| test(holding)).count() as u32);
    let tile = |name: &'static str, figure: String, meaning: String| {
        view! { <div><dt>{name}</dt><dd>{figure}</dd><dd class="meaning">{meaning}</dd></div> }
    };
    let scored =
        format!("{} of {}", count(holdings.len() as u32), count((holdings.len() + missing.len()) as u32));
    let expected: f32 = years.iter().map(|year| year.expected_citations).sum();
    let citations: u32 = years.iter().map(|year| year.citations).sum();
    view! {
        <dl class="card tiles">
            {tile("Scored", scored, if missing.is_empty() { "Every patent was found." } else { "The rest are listed below." }.into())}
            {tile("Citations so far", count(citations), format!("The average at these ages is {}.", count(expected.round() as u32)))}
            {tile("In the top tenth", among(|holding| holding.citation_percentile >= Some(90.0)), "By citations, for their age.".into())}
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

fn holdings(app: App, holdings: &[Holding]) -> AnyView {
    let (due, offset) = (app.router.view.read().due, app.router.query.read().offset);
    let mut shown: Vec<&Holding> = holdings.iter().filter(|holding| !due || due_soon(holding)).collect();
    if due {
        shown.sort_by_cached_key(|holding| next_fee(holding).map(|fee| fee.due));
    }
    let rows =
        shown.iter().skip(offset as usize).take(PAGE as usize).map(|holding| self::holding(app, holding));
    let table = view! {
        <div class="scroll holdings">
            <table class="rows">
                <thead>
                    <tr>
                        <th>"Patent"</th>
                        <th class="figure">"Cited"</th>
                        <th class="standing">"For its age"</th>
                        <th class="standing" title="Citations expected in the next three years, given all that is known">"Outlook"</th>
                        <th class="standing" title="Given only while a patent is under three years old">"Forecast at grant"</th>
                        <th class="fee">"Next US fee (computed)"</th>
                    </tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
    };
    let toggle = move |event| {
        app.router.go(|route| (route.view.due, route.query.offset) = (event_target_checked(&event), 0))
    };
    view! {
        <section class="card flush">
            <div class="bar">
                <h2>"Patents"</h2>
                <label class="check"><input id="due" type="checkbox" prop:checked=due on:change=toggle />"Fee due within 12 months"</label>
                <span class="spacer"></span>
                {(!shown.is_empty()).then(|| pager(shown.len() as u32))}
            </div>
            {if shown.is_empty() { status::empty("No patents to show", due.then_some("None has a fee due within 12 months.")) } else { table.into_any() }}
        </section>
    }
    .into_any()
}

fn holding(app: App, holding: &Holding) -> AnyView {
    let href = app.router.href(|route| {
        (route.page, route.query.offset) = (Page::Desk, 0);
        route.select(Some(holding.patent_id.clone()));
    });
    let rank = |percentile: Option<f32>, otherwise: &'static str| match percentile {
        Some(percentile) => (standing(percentile), meter(percentile / 100.0)).into_any(),
        None => view! { <span class="faint">{otherwise}</span> }.into_any(),
    };
    let fee = next_fee(holding).map_or(view! { <span class="faint">"None"</span> }.into_any(), |fee| {
        view! { <span class:warning=due_soon(holding)>{day(fee.due)}</span><div class="facts">"Grace ends "{day(fee.grace_ends)}</div> }.into_any()
    });
    view! {
        <tr>
            <td>
                <a class="title" href=href>{holding.title.clone()}</a>
                <div class="facts">
                    {app.reviews.decision(&holding.patent_id).verdict.map(verdict_mark)}
                    {format!("{} · {}", wording::number(&holding.patent_id), day(holding.granted))}
                </div>
            </td>
            <td class="figure">{count(holding.citations_so_far)}</td>
            <td class="standing">{rank(holding.citation_percentile, "Too early to say")}</td>
            <td class="standing">{rank(holding.outlook_percentile, "–")}</td>
            <td class="standing">{rank(holding.forecast_percentile, "–")}</td>
            <td class="fee">{fee}</td>
        </tr>
    }
    .into_any()
}

fn standings(title: &'static str, standings: &[Standing]) -> Option<AnyView> {
    let each = |total: f32, standing: &Standing| total / standing.patents.max(1) as f32;
    let pair = |one: &Standing| (each(one.citations as f32, one), each(one.expected_citations, one));
    let scale = standings.iter().map(pair).map(|(own, average)| own.max(average)).fold(0.1, f32::max);
    let row = |standing: &Standing| {
        let (own, average) = pair(standing);
        view! {
            <tr>
                <th scope="row">{standing.name.clone()}</th>
                <td class="plot">
                    <i class="term" style:width=css_percent(own / scale)></i>
                    <i class="tick" style:left=css_percent(average / scale)></i>
                </td>
                <td><b>{format!("{own:.1}")}</b><span class="faint">{format!(" vs {average:.1}")}</span></td>
                <td class="faint">{counted(standing.patents, "patent")}</td>
            </tr>
        }
    };
    let view = view! {
        <section class="card">
            <h2>{title}</h2>
            <p class="faint">"Citations for each patent. The tick is the average at the same ages."</p>
            <table class="terms tall"><tbody>{standings.iter().map(row).collect_view()}</tbody></table>
        </section>
    };
    (!standings.is_empty()).then(|| view.into_any())
}

fn competitors(competitors: &[Competitor]) -> Option<AnyView> {
    let most = competitors.iter().map(|competitor| competitor.holdings).max()?;
    let row = |Competitor { owner, holdings }: &Competitor| {
        view! {
            <tr>
                <th scope="row" title=owner.clone()><span class="clip">{owner.clone()}</span></th>
                <td class="plot"><i class="term" style:width=css_percent(*holdings as f32 / most as f32)></i></td>
                <td><b>{count(*holdings)}</b></td>
            </tr>
        }
    };
    let view = view! {
        <section class="card">
            <h2>"Nearest competitors"</h2>
            <p class="faint">"How many of these patents have one of theirs among the ten closest earlier grants."</p>
            <table class="terms tall"><tbody>{competitors.iter().map(row).collect_view()}</tbody></table>
        </section>
    };
    Some(view.into_any())
}

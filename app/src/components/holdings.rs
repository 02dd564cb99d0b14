//! A portfolio's patents as a table: citations so far, outlook, legal status and the next fee.

use chrono::Months;
use citecast_shared::Holding;
use leptos::prelude::*;

use super::{
    control::sorter,
    decision::verdict_mark,
    pager::{PAGE, pager},
    status,
};
use crate::{
    browser,
    route::{Order, Page},
    state::App,
    wording::{self, day},
};

pub fn due_soon(holding: &Holding) -> bool {
    let today = browser::today();
    holding.next_fee(today).is_some_and(|fee| fee.due <= today + Months::new(12))
}

/// The columns that some patent has a figure for.
#[derive(Clone, Copy)]
struct Columns {
    standing: bool,
    outlook: bool,
    forecast: bool,
}

pub fn holdings(app: App, holdings: &[Holding]) -> AnyView {
    let ((due, order), offset) =
        (app.router.view.with(|view| (view.due, view.order)), app.router.query.read().offset);
    let today = browser::today();
    let mut shown: Vec<&Holding> = holdings.iter().filter(|holding| !due || due_soon(holding)).collect();
    shown.sort_by_cached_key(|holding| match order {
        Order::Standing => 0,
        Order::Citations => holding.citations_so_far.map_or(1, |citations| -i64::from(citations)),
        Order::Outlook => holding.outlook_percentile.map_or(1, |percentile| (-1000.0 * percentile) as i64),
        Order::Fee => holding.next_fee(today).map_or(i64::MAX, |fee| (fee.due - today).num_days()),
    });
    let any = |figure: fn(&Holding) -> Option<f32>| holdings.iter().any(|holding| figure(holding).is_some());
    let columns = Columns {
        standing: app.forecasts(),
        outlook: any(|holding| holding.outlook_percentile),
        forecast: any(|holding| holding.forecast_percentile),
    };
    let sorter = move |by: Order, name| {
        let sort = move || app.router.amend(|route| (route.view.order, route.query.offset) = (by, 0));
        sorter(name, move || (order == by).then_some(by == Order::Fee), sort)
    };
    let rows =
        shown.iter().skip(offset as usize).take(PAGE as usize).map(|holding| row(app, holding, columns));
    let table = view! {
        <div class="scroll holdings">
            <table class="rows">
                <thead>
                    <tr>
                        <th>"Patent"</th>
                        <th class="figure">{sorter(Order::Citations, "Cited")}</th>
                        <th class="standing" hidden=!columns.standing>{sorter(Order::Standing, "For its age")}</th>
                        <th class="standing" hidden=!columns.outlook>{sorter(Order::Outlook, "3-year outlook")}</th>
                        <th class="standing" hidden=!columns.forecast title="Given only while a patent is under three years old">"Forecast at grant"</th>
                        <th class="fee">{sorter(Order::Fee, "Next US fee (computed)")}</th>
                    </tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
    };
    let toggle = move |event| {
        let due = event_target_checked(&event);
        app.router.go(|route| {
            (route.view.due, route.query.offset) = (due, 0);
            route.view.order = if due { Order::Fee } else { Order::default() };
        });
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

fn row(app: App, holding: &Holding, columns: Columns) -> AnyView {
    let href = app.router.href(|route| {
        (route.page, route.query.offset) = (Page::Desk, 0);
        route.select(Some(holding.patent_id.clone()));
    });
    let faint = |text: &'static str| view! { <span class="faint">{text}</span> }.into_any();
    let rank = |shown: bool, percentile: Option<f32>, fitted: bool, otherwise| {
        let rank =
            percentile.map_or_else(|| faint(otherwise), |percentile| status::standing(percentile, fitted));
        view! { <td class="standing" hidden=!shown>{rank}</td> }
    };
    let fee = match holding.next_fee(browser::today()) {
        Some(fee) => view! { <span class:warning=due_soon(holding)>{day(fee.due)}</span><div class="facts">{if fee.due < browser::today() { "In grace until " } else { "Grace ends " }}{day(fee.grace_ends)}</div> }.into_any(),
        None => faint(if holding.is_dead() { "Not in force" } else { "None" }),
    };
    view! {
        <tr>
            <td>
                <a class="title" href=href title=holding.title.clone()>{holding.title.clone()}</a>
                <div class="facts">
                    {app.reviews.decision(&holding.patent_id).verdict.map(verdict_mark)}
                    {format!("{} · {}", wording::number(&holding.patent_id), day(holding.granted))}
                    {holding.status.clone().map(|status| view! { <span class="chip" class:bad=holding.is_dead()>{status}</span> })}
                </div>
            </td>
            <td class="figure">{wording::known(holding.citations_so_far)}</td>
            {rank(columns.standing, holding.citation_percentile, false, holding.citations_so_far.map_or("Unknown", |_| "Too early to say"))}
            {rank(columns.outlook, holding.outlook_percentile, false, "–")}
            {rank(columns.forecast, holding.forecast_percentile, holding.in_training, "–")}
            <td class="fee">{fee}</td>
        </tr>
    }
    .into_any()
}

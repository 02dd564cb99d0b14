//! One patent's forecast, evidence and decisions, laid out for paper.

use citecast_shared::Sheet;
use leptos::prelude::*;

use super::column;
use crate::{
    browser,
    components::{
        decision,
        evidence::{self, Evidence},
        forecast::forecast,
        icon::{self, icon},
        patent, status,
    },
    route::Page,
    state::{App, Remote},
    wording::{self, day},
};

pub(super) fn sheet() -> AnyView {
    let app = App::get();
    let selected = Memo::new(move |_| app.router.view.read().patent.clone());
    let detail = Remote::new(
        move || Some((selected.get()?, app.router.query.read().list.clone())),
        move |(patent, list)| app.source.patent(patent, list),
    );
    let evidence = Evidence::of(selected);
    let provenance = move || {
        let until = app.with_overview(|overview| format!("data to {}", day(overview.corpus.observed_until)));
        let parts =
            [app.with_issuer(wording::issuer), until, Some(format!("sheet made {}", day(browser::today())))];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    };
    let content = status::answer(detail, move |patent| {
        let picture = move || {
            evidence.drawable.get().then(|| view! { <div class="picture">{evidence::graph(evidence, false)}{evidence::legend(evidence)}</div> })
        };
        view! {
            {patent::heading(&patent, ().into_any())}
            <div class="halves">
                {forecast(&patent, app.router.query.read().horizon)}
                <div>{patent::abstract_text(&patent)}{patent::front_page(&patent)}</div>
            </div>
            {decision::history(patent.patent_id.clone())}
            <section class="together">
                <h3>"Similar earlier grants"</h3>
                <p class="faint">"Found by their text. Being similar does not make them prior art."</p>
                {picture}
                {app.forecasts().then(|| evidence::summary(evidence))}
            </section>
            <section><h3>{if app.forecasts() { "Evidence links" } else { "Links" }}</h3>{evidence::table(evidence, app.forecasts())}</section>
        }
        .into_any()
    });
    if selected.read().is_none() {
        return status::empty(
            "No patent is named",
            "Open an evidence sheet from a patent on the review desk.",
        );
    }
    column(view! {
        <div class="page-head screen-only">
            <a class="button quiet" href=move || app.router.href(|route| route.page = Page::Desk)>{icon(icon::LEFT)}"Back to the desk"</a>
            <span class="spacer"></span>
            <button class="primary" on:click=|_| _ = window().print()>"Print"</button>
        </div>
        <article class="card sheet patent">
            <div class="masthead"><h1>"Evidence sheet"</h1><span class="faint">{provenance}</span></div>
            {move || app.invented().then(|| status::caution("Invented data: this patent, its owners and its citations are not real."))}
            {content}
            <section class="faint">{Sheet::NOTICE}</section>
        </article>
    })
}

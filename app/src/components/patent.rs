//! A patent's own record: heading, front page and text.

use citecast_shared::{PatentDetail, PatentNumber};
use leptos::prelude::*;

use super::icon::{self, icon};
use crate::{
    route::{Page, Route},
    state::App,
    wording::{self, count, counted, day},
};

/// `actions` go beside the number.
pub fn heading(patent: &PatentDetail, actions: AnyView) -> AnyView {
    let document = (!App::get().invented()).then(|| {
        view! {
            <a class="screen-only" href=wording::document_url(&patent.patent_id) target="_blank" rel="noreferrer" title="Opens Google Patents">
                {icon(icon::OUTSIDE)}"Full text"
            </a>
        }
    });
    let prior_art = App::get().source.server().map(|_| {
        let mut route = Route::to(Page::Search);
        route.select(Some(patent.patent_id.clone()));
        view! { <a class="screen-only" href=route.to_string()>{icon(icon::SEARCH)}"Prior art"</a> }
    });
    let byline = patent.owners.iter().cloned().chain([format!("Granted {}", day(patent.granted))]);
    view! {
        <div class="heading">
            <div class="number"><b>{wording::number(&patent.patent_id)}</b><span class="spacer"></span>{prior_art}{document}{actions}</div>
            <h2>{patent.title.clone()}</h2>
            <p class="faint">{byline.collect::<Vec<_>>().join(" · ")}</p>
        </div>
    }
    .into_any()
}

pub fn abstract_text(patent: &PatentDetail) -> AnyView {
    let text = Some(patent.abstract_text.clone()).filter(|text| !text.is_empty());
    let absent = text.is_none();
    view! { <section><h3>"Abstract"</h3><p class="prose" class:faint=absent>{text.unwrap_or("Not in the data.".into())}</p></section> }
        .into_any()
}

pub fn front_page(patent: &PatentDetail) -> AnyView {
    let facts = [
        ("Filed", patent.filed.map(day).unwrap_or_default()),
        ("Owner as filed", patent.owners_as_filed.join("; ")),
        ("Inventors", patent.inventors.join("; ")),
        ("CPC", patent.classes.join(", ")),
        ("Related", patent.related.iter().map(wording::related).collect::<Vec<_>>().join("\n")),
        (
            "Cites",
            Some(patent.references)
                .filter(|&cited| cited > 0)
                .map(|cited| counted(cited, "patent"))
                .unwrap_or_default(),
        ),
        (
            "Cited by",
            patent
                .citations_so_far
                .map_or("Unknown".into(), |citations| format!("{} so far", count(citations))),
        ),
    ];
    view! { <section><h3>"Front page"</h3>{definitions(facts)}</section> }.into_any()
}

/// Names and their values; a name with no value is left out.
pub fn definitions(facts: impl IntoIterator<Item = (&'static str, String)>) -> AnyView {
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    view! { <dl class="definitions">{known.map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> }).collect_view()}</dl> }
        .into_any()
}

/// The first claim, and the others on request.
pub fn claims(patent: &PatentDetail) -> Option<AnyView> {
    let (first, others) = patent.claims.split_first()?;
    let claim = |text: &String| view! { <p class="prose">{text.clone()}</p> };
    let more = (!others.is_empty()).then(|| {
        let summary = counted(others.len() as u32, "more claim");
        view! { <details><summary>{summary}</summary>{others.iter().map(claim).collect_view()}</details> }
    });
    Some(view! { <section><h3>"Claims"</h3>{claim(first)}{more}</section> }.into_any())
}

pub fn near_identical(others: Vec<PatentNumber>) -> Option<AnyView> {
    let router = App::get().router;
    let link = |other: PatentNumber| {
        let number = wording::number(&other);
        view! { <a class="chip" href=router.href(|route| route.select(Some(other)))>{number}</a> }
    };
    let links: Vec<_> = others.into_iter().map(link).collect();
    (!links.is_empty()).then(|| {
        view! { <section><h3>"Near-identical filings"</h3><div class="chips">{links}</div></section> }
            .into_any()
    })
}

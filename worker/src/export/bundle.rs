//! The app and one list's patents in a single HTML file that makes no request.

use std::cmp::Reverse;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::Utc;
use citecast_shared::{
    Bundle, Contrast, ContrastQuery, Decisions, Entry, Explanation, Id, ListSource, NewList, Overview,
    SavedList, ShortlistQuery, Version,
};
use flate2::Compression;

use crate::{
    app::{App, gzip},
    error::{Error, Result},
    progress::Progress,
    query::{Release, search::classifiers::categories, summarise},
};

const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; style-src 'unsafe-inline'; \
                      img-src data: blob:; base-uri 'none'; form-action 'none'";

/// Each may cost 32 explanations.
const MOST_CONTRASTS: usize = 6;

/// Learns at most `most_new` explanations, from the top down. The other patents that have none get their
/// neighbourhood.
pub fn bundle(
    release: &Release,
    query: &ShortlistQuery,
    most_new: usize,
    progress: &Progress,
) -> Result<String> {
    App::file("index.html")?;
    let (entries, log) = release.entries(query, progress)?;
    let numbers: Vec<_> = entries.iter().map(|entry| &entry.detail.patent_id).collect();
    let (mut explanations, mut unexplained) = (Vec::new(), Vec::new());
    for &number in &numbers {
        match release.stored_explanation(number, query.horizon)? {
            Some(explanation) => explanations.push(explanation),
            None => unexplained.push(number),
        }
    }
    let explainable = release.model().require(query.horizon).is_ok();
    let (now, never) = unexplained.split_at(if explainable { most_new.min(unexplained.len()) } else { 0 });
    if !now.is_empty() {
        explanations.extend(release.explanations(now.iter().copied(), query.horizon, progress)?);
    }

    let rows: Vec<_> = numbers.iter().filter_map(|number| release.corpus().row(number)).collect();
    let list = describe(release, query, entries.len())?;
    let portfolio = if list.is_portfolio() {
        release.portfolio(&list.id, progress)?
    } else {
        release.portfolio_of(&rows, Vec::new(), progress)?
    };
    let neighbourhoods: Vec<_> =
        never.iter().map(|number| release.neighbourhood(number, progress)).collect::<Result<_>>()?;
    let later = release.later_than(&rows, progress)?;
    let graphs = explanations.iter().map(|explanation| &explanation.neighbourhood).chain(&neighbourhoods);
    let nodes = (graphs.flat_map(|graph| &graph.nodes))
        .chain(later.iter().flat_map(|later| later.citing.iter().chain(&later.look_alikes)));
    let drawn: Vec<_> = nodes.map(|node| &node.patent_id).collect();
    let events = numbers.iter().flat_map(|number| log.history(number)).cloned().collect();
    let rated = |Entry { detail, .. }: &Entry| {
        let forecast = detail.forecasts.iter().find(|forecast| forecast.horizon == query.horizon);
        Some((release.corpus().row(&detail.patent_id)?, forecast.map(|forecast| forecast.percentile)))
    };
    let bundle = Bundle {
        version: Version::default(),
        created: Utc::now(),
        overview: Overview { corpus: summarise(release.corpus(), &rows), ..release.overview()? },
        percentiles: release.percentiles(drawn.iter().copied()),
        categories: categories(release.store())?.among(&drawn.into_iter().chain(numbers).collect()),
        later: rows.iter().map(|&row| release.corpus().patent(row).number.clone()).zip(later).collect(),
        contrasts: contrasts(release, &explanations, progress)?,
        map: release.map_of(&entries.iter().filter_map(rated).collect::<Vec<_>>(), progress)?,
        list,
        entries,
        explanations,
        neighbourhoods,
        portfolio,
    };
    page(&bundle, &Decisions { events, ..Decisions::default() })
}

/// For the cohorts with the most explanations. The others are shown against the nearest of these.
fn contrasts(release: &Release, explanations: &[Explanation], progress: &Progress) -> Result<Vec<Contrast>> {
    let mut cohorts: Vec<(ContrastQuery, u32)> = Vec::new();
    for explanation in explanations {
        let query = ContrastQuery::of(&explanation.neighbourhood.nodes[0], explanation.horizon);
        match cohorts.iter_mut().find(|(known, _)| *known == query) {
            Some((_, patents)) => *patents += 1,
            None => cohorts.push((query, 1)),
        }
    }
    cohorts.sort_by_key(|&(_, patents)| Reverse(patents));
    let mut contrasts = Vec::new();
    for (query, _) in cohorts.iter().take(MOST_CONTRASTS) {
        contrasts.extend(release.contrast(query, progress)?.filter(|new| !contrasts.contains(new)));
    }
    Ok(contrasts)
}

fn describe(release: &Release, query: &ShortlistQuery, patents: usize) -> Result<SavedList> {
    let source = ListSource::Shortlist(query.clone());
    Ok(match release.list_behind(query)? {
        None => {
            release.describe_list(NewList { id: Id::desk(), name: "Shortlist".to_owned(), source }, patents)
        }
        Some(list) if list.patents as usize == patents => list,
        // A portfolio's source would name the patents that were left out.
        Some(list) => SavedList { source, patents: patents as u32, ..list },
    })
}

fn page(bundle: &Bundle, decisions: &Decisions) -> Result<String> {
    let text = |name| Ok::<_, Error>(String::from_utf8_lossy(&App::file(name)?.data).into_owned());
    let script = |name| Ok::<_, Error>(text(name)?.replace("</script", "<\\/script"));
    Ok(format!(
        include_str!("bundle.html"),
        policy = POLICY,
        icon = BASE64_STANDARD.encode(App::file("icon.svg")?.data),
        style = text("app.css")?,
        decisions_id = Decisions::ELEMENT,
        decisions = serde_json::to_string(decisions).map_err(Error::artefact)?.replace('<', "\\u003c"),
        bundle_id = Bundle::ELEMENT,
        bundle = BASE64_STANDARD
            .encode(gzip(&serde_json::to_vec(bundle).map_err(Error::artefact)?, Compression::default())),
        wasm = BASE64_STANDARD.encode(App::gzipped_wasm()?),
        bindings = script("citecast-app.js")?,
        start = script("start.js")?,
    ))
}

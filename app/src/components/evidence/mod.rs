//! The similar earlier grants behind a forecast, and which links to them are its evidence.

mod card;
mod diagnostics;
mod graph;
mod pane;
mod table;

use std::{sync::Arc, time::Duration};

use citecast_shared::{
    Contrast, ContrastQuery, Explanation, Later, Neighbourhood, Node, PatentNumber, Percentiles,
};
use futures_util::future::try_join_all;
use leptos::prelude::*;

pub use diagnostics::summary;
pub use graph::{graph, legend};
pub use pane::pane;
pub use table::table;

use crate::{
    browser,
    explored::{Colouring, Explored, is_outside},
    render::Item,
    state::{Answer, App, Remote},
};

/// Finding evidence is real work for the server, so it is not begun for patents that are only passed over.
const DWELL: Duration = Duration::from_millis(60);

#[derive(Clone, Copy)]
pub struct Evidence {
    pub neighbourhood: Remote<Neighbourhood>,
    pub explanation: Remote<Explanation>,
    /// Fetched only while later grants are switched on.
    later: Remote<Later>,
    /// Fetched only while the dots are coloured by them.
    percentiles: Remote<Percentiles>,
    contrast: Remote<Option<Contrast>>,
    colouring: Memo<Colouring>,
    /// The neighbourhood as soon as it is there, with its mask once that is.
    pub explored: Memo<Answer<Explored>>,
    /// The model's own, until the user moves it.
    pub threshold: Memo<f32>,
    moved_threshold: RwSignal<Option<f32>>,
    selected: RwSignal<Option<Item>>,
    /// False when the browser has no graphics, or has lost them.
    pub drawable: RwSignal<bool>,
}

impl Evidence {
    pub fn of(patent: Memo<Option<PatentNumber>>) -> Self {
        let app @ App { source, router, .. } = App::get();
        let neighbourhood = Remote::new(move || patent.get(), |patent| source.neighbourhood(patent));
        let explanation = Remote::new(
            move || Some((patent.get().filter(|_| app.forecasts())?, router.horizon.get())),
            move |(patent, horizon)| async move {
                browser::sleep(DWELL).await;
                source.explanation(patent, horizon).await
            },
        );
        let expansions = Remote::new(
            move || Some(router.view.read().expand.clone()),
            move |grants| try_join_all(grants.into_iter().map(|grant| source.neighbourhood(grant))),
        );
        let later = Remote::new(
            move || patent.get().filter(|_| router.view.with(|view| view.citing || view.look_alikes)),
            |patent| source.later(patent),
        );
        let explored = Memo::new(move |before: Option<&Answer<Explored>>| {
            let masked = explanation.fresh().map(|explanation| explanation.neighbourhood.clone());
            let Some(graph) = masked.or_else(|| neighbourhood.fresh().as_deref().cloned()) else {
                return before.cloned().flatten();
            };
            let expansions = expansions.get().unwrap_or_default();
            let view = router.view.get();
            let explored = Explored::new(graph, &expansions[..view.expand.len().min(expansions.len())]);
            Some(Arc::new(explored.with_later(
                &later.fresh().unwrap_or_default(),
                view.citing,
                view.look_alikes,
            )))
        });
        let colouring = Memo::new(move |_| match router.view.read().colour {
            chosen if offers(app, chosen) => chosen,
            _ if app.forecasts() => Colouring::Score,
            _ => Colouring::Year,
        });
        let cohort = move || {
            let explored = explored.get().filter(|_| app.forecasts())?;
            Some(ContrastQuery::of(&explored.graph.nodes[0], router.horizon.get()))
        };
        let drawn = move || {
            let explored = explored.get().filter(|_| colouring.get() == Colouring::Score)?;
            Some(explored.graph.nodes.iter().map(|node| node.patent_id.clone()).collect())
        };
        let (moved_threshold, selected) = (RwSignal::new(None), RwSignal::new(None));
        Effect::new(move || {
            patent.track();
            moved_threshold.set(None);
            selected.set(None);
        });
        let own_threshold = move || explanation.get().map_or(0.5, |explanation| explanation.threshold);
        let threshold = Memo::new(move |_| moved_threshold.get().unwrap_or_else(own_threshold));
        Self {
            neighbourhood,
            explanation,
            later,
            percentiles: Remote::new(drawn, |patents| source.percentiles(patents)),
            contrast: Remote::new(cohort, |cohort| source.contrast(cohort)),
            colouring,
            explored,
            threshold,
            moved_threshold,
            selected,
            drawable: RwSignal::new(true),
        }
    }

    /// The position of the selected grant, unless it is the patent itself.
    fn selected_grant(self) -> Option<usize> {
        if let Item::Dot(dot @ 1..) = self.selected.get()? { Some(dot) } else { None }
    }
}

fn offers(app: App, colouring: Colouring) -> bool {
    match colouring {
        Colouring::Record => app.forecasts() && app.dates_citations(),
        Colouring::Score => app.forecasts(),
        _ => true,
    }
}

fn can_open(app: App, grant: &Node) -> bool {
    !is_outside(grant) && app.source.holds(&grant.patent_id)
}

fn open(app: App, evidence: Evidence, grant: usize) {
    let explored = evidence.explored.get_untracked();
    if let Some(node) = explored
        .iter()
        .filter_map(|explored| explored.graph.nodes.get(grant))
        .find(|node| can_open(app, node))
    {
        app.router.go(|route| route.select(Some(node.patent_id.clone())));
    }
}

/// A later grant's neighbours would be mistaken for earlier ones, so it is not expanded.
fn can_expand(app: App, explored: &Explored, grant: usize) -> bool {
    let node = explored.graph.nodes[..explored.first_later()].get(grant);
    node.is_some_and(|node| can_open(app, node) && !app.router.view.read().expand.contains(&node.patent_id))
}

fn expand(app: App, evidence: Evidence, grant: usize) {
    if let Some(explored) =
        untrack(|| evidence.explored.get().filter(|explored| can_expand(app, explored, grant)))
    {
        app.router.go(|route| {
            // The address must name the patent that the expansion belongs to.
            route.view.patent = Some(explored.graph.nodes[0].patent_id.clone());
            route.view.expand.push(explored.graph.nodes[grant].patent_id.clone());
        });
    }
}

fn take_back_expansion(app: App) {
    app.router.amend(|route| _ = route.view.expand.pop());
}

//! The similar earlier grants behind a forecast, and which links to them are its evidence.

mod card;
mod diagnostics;
mod graph;
mod pane;
mod table;

use std::{sync::Arc, time::Duration};

use citecast_shared::{Explanation, Neighbourhood, PatentNumber};
use futures_util::future::try_join_all;
use leptos::prelude::*;

pub use diagnostics::summary;
pub use graph::{graph, legend};
pub use pane::pane;
pub use table::table;

use crate::{
    browser,
    explored::Explored,
    render::Item,
    state::{Answer, App, Remote},
};

/// Finding evidence is real work for the server, so it is not begun for patents that are only passed over.
const DWELL: Duration = Duration::from_millis(60);

#[derive(Clone, Copy)]
pub struct Evidence {
    pub neighbourhood: Remote<Neighbourhood>,
    pub explanation: Remote<Explanation>,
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
        let App { source, router, .. } = App::get();
        let neighbourhood = Remote::new(move || patent.get(), |patent| source.neighbourhood(patent));
        let explanation = Remote::new(
            move || Some((patent.get()?, router.query.read().horizon)),
            move |(patent, horizon)| async move {
                browser::sleep(DWELL).await;
                source.explanation(patent, horizon).await
            },
        );
        let expansions = Remote::new(
            move || Some(router.view.read().expand.clone()),
            move |grants| try_join_all(grants.into_iter().map(|grant| source.neighbourhood(grant))),
        );
        let explored = Memo::new(move |before: Option<&Answer<Explored>>| {
            let masked = explanation.fresh().map(|explanation| explanation.neighbourhood.clone());
            let Some(graph) = masked.or_else(|| neighbourhood.fresh().as_deref().cloned()) else {
                return before.cloned().flatten();
            };
            let expansions = expansions.get().unwrap_or_default();
            let wanted = router.view.read().expand.len().min(expansions.len());
            Some(Arc::new(Explored::new(graph, &expansions[..wanted])))
        });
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
            explored,
            threshold,
            moved_threshold,
            selected,
            drawable: RwSignal::new(true),
        }
    }

    /// The earlier grant that is selected.
    fn selected_grant(self) -> Option<PatentNumber> {
        let Item::Dot(dot @ 1..) = self.selected.get()? else { return None };
        Some(self.explored.get()?.graph.nodes.get(dot)?.patent_id.clone())
    }
}

fn open(app: App, grant: PatentNumber) {
    if app.source.holds(&grant) {
        app.router.go(|route| route.select(Some(grant)));
    }
}

fn can_expand(app: App, grant: &PatentNumber) -> bool {
    app.source.holds(grant) && !app.router.view.read().expand.contains(grant)
}

fn expand(app: App, evidence: Evidence, grant: PatentNumber) {
    if untrack(|| can_expand(app, &grant)) {
        // The address must name the patent that the expansion belongs to.
        let patent =
            evidence.explored.get_untracked().map(|explored| explored.graph.nodes[0].patent_id.clone());
        app.router.go(|route| {
            route.view.patent = patent;
            route.view.expand.push(grant);
        });
    }
}

fn take_back_expansion(app: App) {
    app.router.amend(|route| _ = route.view.expand.pop());
}

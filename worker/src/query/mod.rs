//! Every question that can be asked of scored patents. The command line and the HTTP API both ask here.

mod contrast;
mod groups;
mod later;
mod lists;
mod live;
mod map;
mod overview;
mod patent;
mod peers;
mod portfolio;
mod recent;
mod review;
mod scored;
pub mod search;
mod shortlist;

use std::sync::OnceLock;

use citecast_corpus::{Corpus, Outcomes, Row, Supports, Window};
use citecast_device::Selected;
use citecast_forecast::{Model, Prospect, Score};
use citecast_shared::{Catalogue, Contrast, ContrastQuery, CorpusSummary, Horizon, Id, PatentNumber};
use citecast_store::{Digest, Store};

use self::recent::Recent;
pub use self::{
    live::Live,
    overview::{Status, summarise},
    patent::{Record, record},
    review::{decisions, merge_decisions},
};
pub use crate::stages::Edition;
use crate::{
    error::{Error, Result},
    progress::Progress,
    stages::{Pipeline, Trained},
};

/// An edition in memory: the corpus, its model and every patent's score.
pub struct Release {
    pub pipeline: Pipeline,
    edition: Edition,
    trained: Trained,
    /// By row.
    scores: Vec<Score>,
    summary: OnceLock<CorpusSummary>,
    outcomes: OnceLock<Vec<Outcomes>>,
    groups: OnceLock<Vec<u32>>,
    outlook: OnceLock<Vec<Prospect>>,
    peers: OnceLock<peers::Census>,
    catalogue: Catalogue,
    members: Recent<Id, lists::Members, 16>,
    contrasts: Recent<ContrastQuery, Option<Contrast>, 256>,
    maps: Recent<Vec<Row>, map::Layout, 8>,
}

impl Release {
    /// Computes whichever stages it lacks.
    pub fn open(store: &Store, edition: Edition, device: &Selected, progress: &Progress) -> Result<Self> {
        Self::of(edition.pipeline(store, device)?, progress)
    }

    pub fn of(pipeline: Pipeline, progress: &Progress) -> Result<Self> {
        let edition = pipeline.edition();
        let trained = pipeline.serving_model(progress)?;
        let scores = pipeline.scores(&trained, &pipeline.stored.years(), progress)?;
        let (summary, outcomes, groups, outlook, peers, catalogue, members, contrasts, maps) =
            Default::default();
        Ok(Self {
            pipeline,
            edition,
            trained,
            scores,
            summary,
            outcomes,
            groups,
            outlook,
            peers,
            catalogue,
            members,
            contrasts,
            maps,
        })
    }

    /// Reads and sorts now what the first requests would wait for.
    pub fn prepare(&self, progress: &Progress) -> Result<()> {
        let sort = || (Catalogue::prepare(&self.scored()), self.outcomes(), self.summary());
        std::thread::scope(|scope| {
            scope.spawn(sort);
            self.groups(progress).map(drop)
        })
    }

    /// Makes this the release that later commands and running servers use.
    pub fn publish(&self) -> Result<()> {
        self.edition.publish(self.store(), &self.trained)
    }

    /// The same, but only if `before` is still live. Says whether it was.
    pub fn publish_over(&self, before: Option<&Edition>) -> Result<bool> {
        self.edition.publish_over(before, self.store(), &self.trained)
    }

    pub fn corpus(&self) -> &Corpus {
        self.pipeline.corpus()
    }

    pub fn model(&self) -> &Model {
        &self.trained.model
    }

    pub fn store(&self) -> &Store {
        &self.pipeline.store
    }

    /// Equal names mean equal scores.
    pub fn name(&self) -> String {
        Digest::of(&(self.pipeline.name(), &self.trained.digest)).to_string()
    }

    fn row(&self, number: &PatentNumber) -> Result<Row> {
        self.corpus().row(number).ok_or_else(|| Error::UnknownPatent(number.clone()))
    }

    /// One for each horizon if citations have dates. Undated totals give one, which fills no window, and
    /// a corpus without a cohort gives none.
    fn outcomes(&self) -> &[Outcomes] {
        self.outcomes.get_or_init(|| {
            let windows = match self.corpus().supports() {
                Supports::DatedForecast => Horizon::ALL.map(Window::FromGrant).into(),
                Supports::RetrospectiveForecast => vec![Window::Total],
                Supports::ExploringOnly => Vec::new(),
            };
            let labelling = self.pipeline.recipe.settings.labelling();
            windows.into_iter().map(|window| Outcomes::of(self.corpus(), labelling, window)).collect()
        })
    }

    fn peers(&self) -> &peers::Census {
        self.peers.get_or_init(|| peers::Census::of(self.corpus()))
    }
}

/// At most `most` of the items, evenly spaced.
fn evenly<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> + Clone {
    let count = items.len().min(most);
    (0..count).map(move |n| &items[n * items.len() / count])
}

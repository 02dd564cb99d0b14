//! Every question that can be asked of scored patents. The command line and the HTTP API both ask here.

mod groups;
mod later;
mod lists;
mod live;
mod map;
mod overview;
mod patent;
mod peers;
mod portfolio;
mod review;
mod shortlist;

use std::sync::OnceLock;

use chrono::{Datelike, NaiveDate};
use citecast_corpus::{Corpus, Outcomes, Row};
use citecast_device::Selected;
use citecast_forecast::{Model, Prospect, Score};
use citecast_shared::{CorpusSummary, Horizon, PatentNumber};
use citecast_store::{Digest, Store};
use serde::{Deserialize, Serialize};

pub use self::{
    live::Live,
    overview::{Status, summarise},
    patent::{Record, record},
    review::{decisions, merge_decisions},
};
use crate::{
    error::{Error, Result},
    progress::Progress,
    stages::{Choices, CorpusVersion, Pipeline, Recipe, Trained},
};

/// Which corpus and recipe are being served. The pointer moves only once every patent has its score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edition {
    pub corpus: CorpusVersion,
    pub recipe: Recipe,
    /// The model's date, once `update` has kept it. A `run` or another import lets it move again.
    pub pinned: Option<NaiveDate>,
}

impl Edition {
    const POINTER: &str = "live";

    pub fn live(store: &Store) -> Result<Option<Self>> {
        Ok(store.pointer(Self::POINTER)?)
    }

    /// The newest corpus, with the live recipe except where `choices` differ.
    pub fn next(store: &Store, choices: &Choices, device: &Selected, progress: &Progress) -> Result<Self> {
        let corpus = CorpusVersion::current(store)?.ok_or(Error::NoPatents)?;
        let live = Self::live(store)?;
        let unchanged =
            live.as_ref().filter(|live| live.corpus.key == corpus.key && choices.settings.is_none());
        if let Some(live) = unchanged.filter(|_| *choices == Choices::default()) {
            return Ok(live.clone());
        }
        let recipe =
            Recipe::choose(choices, live.as_ref().map(|live| &live.recipe), device.device, progress)?;
        Ok(Self { corpus, recipe, pinned: unchanged.and_then(|live| live.pinned) })
    }

    pub fn model_dated(&self) -> Option<NaiveDate> {
        self.pinned.or(self.corpus.last_grant?.with_ordinal(1))
    }

    pub fn pipeline(self, store: &Store, device: &Selected) -> Result<Pipeline> {
        Ok(Pipeline::new(store, self.corpus.load(store)?, self.recipe, device))
    }
}

/// An edition in memory: the corpus, its model and every patent's score.
pub struct Release {
    pub pipeline: Pipeline,
    edition: Edition,
    trained: Trained,
    /// By row.
    scores: Vec<Score>,
    summary: OnceLock<CorpusSummary>,
    outcomes: OnceLock<[Outcomes; 3]>,
    groups: OnceLock<Vec<u32>>,
    outlook: OnceLock<Vec<Prospect>>,
}

impl Release {
    /// Computes whichever stages it lacks.
    pub fn open(store: &Store, edition: Edition, device: &Selected, progress: &Progress) -> Result<Self> {
        let pipeline = edition.clone().pipeline(store, device)?;
        let trained = pipeline.serving_model(edition.pinned, progress)?;
        let scores = pipeline.scores(&trained, &pipeline.stored.years(), progress)?;
        let (summary, outcomes, groups, outlook) = Default::default();
        Ok(Self { pipeline, edition, trained, scores, summary, outcomes, groups, outlook })
    }

    /// Makes this the release that later commands and running servers use.
    pub fn publish(&self) -> Result<()> {
        if Edition::live(self.store())?.as_ref() != Some(&self.edition) {
            self.store().set_pointer(Edition::POINTER, &self.edition)?;
        }
        Ok(())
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
        Digest::of(&(self.pipeline.name(), self.model().card().dated)).to_string()
    }

    fn row(&self, number: &PatentNumber) -> Result<Row> {
        self.corpus().row(number).ok_or_else(|| Error::UnknownPatent(number.clone()))
    }

    fn outcomes(&self) -> &[Outcomes; 3] {
        let labelling = self.pipeline.recipe.settings.labelling();
        self.outcomes
            .get_or_init(|| Horizon::ALL.map(|horizon| Outcomes::new(self.corpus(), labelling, horizon)))
    }
}

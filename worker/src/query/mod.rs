//! Every question that can be asked of scored patents. The command line and the HTTP API both ask here.

mod groups;
mod lists;
mod live;
mod overview;
mod patent;
mod portfolio;
mod review;
mod shortlist;

use std::sync::OnceLock;

use citecast_corpus::{Corpus, Outcomes, Row};
use citecast_device::Selected;
use citecast_forecast::{Model, Prospect, Score};
use citecast_shared::{CorpusSummary, Horizon, PatentNumber};
use citecast_store::Store;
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
}

impl Edition {
    const POINTER: &str = "live";

    pub fn live(store: &Store) -> Result<Option<Self>> {
        Ok(store.pointer(Self::POINTER)?)
    }

    /// The newest corpus, with the live recipe except where `choices` differ.
    pub fn next(store: &Store, choices: &Choices, device: &Selected, progress: &Progress) -> Result<Self> {
        let corpus = CorpusVersion::current(store)?.ok_or(Error::NoPatents)?;
        match Self::live(store)? {
            Some(live) if live.corpus.key == corpus.key && *choices == Choices::default() => Ok(live),
            live => {
                let before = live.as_ref().map(|live| &live.recipe);
                Ok(Self { corpus, recipe: Recipe::choose(choices, before, device.device, progress)? })
            }
        }
    }

    pub fn pipeline(self, store: &Store, device: &Selected) -> Result<Pipeline> {
        Ok(Pipeline::new(store, self.corpus.load(store)?, self.recipe, device))
    }
}

/// An edition in memory: the corpus, its model and every patent's score.
pub struct Release {
    pub pipeline: Pipeline,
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
        let pipeline = edition.pipeline(store, device)?;
        let trained = pipeline.newest_model(progress)?;
        let scores = pipeline.scores(&trained, &pipeline.stored.years(), progress)?;
        let (summary, outcomes, groups, outlook) = Default::default();
        Ok(Self { pipeline, trained, scores, summary, outcomes, groups, outlook })
    }

    /// Makes this the release that later commands and running servers use.
    pub fn publish(&self) -> Result<()> {
        if Edition::live(self.store())? != Some(self.edition()) {
            self.store().set_pointer(Edition::POINTER, &self.edition())?;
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

    fn edition(&self) -> Edition {
        Edition { corpus: self.pipeline.stored.version.clone(), recipe: self.pipeline.recipe.clone() }
    }

    fn row(&self, number: &PatentNumber) -> Result<Row> {
        self.corpus().row(number).ok_or_else(|| Error::UnknownPatent(number.clone()))
    }

    fn outcomes(&self) -> &[Outcomes; 3] {
        let cohort = self.pipeline.recipe.settings.cohort;
        self.outcomes
            .get_or_init(|| Horizon::ALL.map(|horizon| Outcomes::new(self.corpus(), cohort, horizon)))
    }
}

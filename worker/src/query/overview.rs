//! What is here: counts, the model, and its track record.

use std::collections::{BTreeMap, HashMap};

use chrono::{Datelike, NaiveDate};
use citecast_corpus::{Corpus, Row};
use citecast_shared::{CohortRule, CorpusSummary, Facet, Horizon, Overview, YearCount};
use citecast_store::Store;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Edition, Release};
use crate::{error::Result, stages::CorpusVersion};

/// Classes and owners offered as filters.
const FACETS: usize = 200;

/// Read from the pointers alone, so it is instant on any corpus.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Status {
    pub patents: usize,
    pub applications: usize,
    pub citations: usize,
    pub first_grant: Option<NaiveDate>,
    pub last_grant: Option<NaiveDate>,
    pub observed_until: Option<NaiveDate>,
    pub invented: bool,
    /// Whether every patent has its score.
    pub scored: bool,
    pub encoder: Option<String>,
    pub model: Option<String>,
    pub cohort: Option<CohortRule>,
}

impl Status {
    pub fn of(store: &Store) -> Result<Self> {
        let Some(corpus) = CorpusVersion::current(store)? else { return Ok(Self::default()) };
        let live = Edition::live(store)?;
        let recipe = live.as_ref().map(|live| &live.recipe);
        let model = Edition::model(store)?;
        Ok(Self {
            patents: corpus.patents,
            applications: corpus.applications,
            citations: corpus.citations,
            first_grant: corpus.first_grant,
            last_grant: corpus.last_grant,
            observed_until: Some(corpus.observed_until),
            invented: corpus.invented,
            scored: model.is_some() && live.as_ref().is_some_and(|live| live.corpus.key == corpus.key),
            encoder: recipe.map(|recipe| recipe.encoder.clone()),
            model: model.map(|kept| kept.recipe.settings.kind.to_string()),
            cohort: recipe.map(|recipe| recipe.settings.cohort),
        })
    }
}

impl Release {
    pub fn overview(&self) -> Result<Overview> {
        let records =
            Horizon::ALL.into_iter().filter_map(|horizon| self.pipeline.track_record(horizon).transpose());
        Ok(Overview {
            corpus: self.summary().clone(),
            encoder: self.pipeline.recipe.encoder_name().to_owned(),
            model: self.model().card().clone(),
            track_records: records.collect::<Result<_>>()?,
        })
    }

    pub(super) fn summary(&self) -> &CorpusSummary {
        self.summary.get_or_init(|| summarise(self.corpus(), &self.corpus().rows().collect::<Vec<_>>()))
    }
}

pub fn summarise(corpus: &Corpus, rows: &[Row]) -> CorpusSummary {
    let patents = || rows.iter().map(|&row| corpus.patent(row));
    let mut years = BTreeMap::new();
    for patent in patents() {
        *years.entry(patent.granted.year()).or_default() += 1;
    }
    CorpusSummary {
        patents: rows.len() as u32,
        citations: rows.iter().map(|&row| corpus.citations(row).len() as u64).sum(),
        dated_citations: corpus.citation_count() > 0,
        first_grant: patents().map(|patent| patent.granted).min().unwrap_or(corpus.observed_until()),
        last_grant: patents().map(|patent| patent.granted).max().unwrap_or(corpus.observed_until()),
        observed_until: corpus.observed_until(),
        invented: corpus.is_invented(),
        years: years.into_iter().map(|(year, patents)| YearCount { year, patents }).collect(),
        classes: commonest(patents().filter_map(|patent| patent.subclass()), FACETS),
        owners: commonest(patents().filter_map(|patent| patent.owner()), FACETS),
    }
}

pub(super) fn commonest<'a>(names: impl Iterator<Item = &'a str>, most: usize) -> Vec<Facet> {
    let mut counts = HashMap::<_, u32>::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by(|a, b| (b.1, a.0).cmp(&(a.1, b.0)));
    counts.into_iter().take(most).map(|(name, patents)| Facet { name: name.to_owned(), patents }).collect()
}

//! One patent: its record, its forecasts and its evidence.

use chrono::NaiveDate;
use citecast_corpus::{Corpus, Patent, Row};
use citecast_shared::{Explanation, Horizon, Id, Neighbourhood, PatentDetail, PatentNumber, Percentiles};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Release;
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// All that was imported about a grant or an application, scored or not.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Record {
    #[serde(flatten)]
    pub detail: PatentDetail,
    /// It is a published application, and `granted` is its publication date.
    pub application: bool,
    pub priority: Option<NaiveDate>,
    /// Empty unless it was imported with `--descriptions`.
    pub description: String,
    pub family: Option<String>,
    pub status: Option<String>,
    pub invented: bool,
}

/// With forecasts and outcomes only if there is a `release` of this corpus.
pub fn record(corpus: &Corpus, release: Option<&Release>, number: &PatentNumber) -> Result<Record> {
    let row = corpus.row(number);
    let application = || corpus.applications().iter().find(|application| application.number == *number);
    let patent = row.map(|row| corpus.patent(row)).or_else(application);
    let patent = patent.ok_or_else(|| Error::UnknownPatent(number.clone()))?;
    let hindsight = row.map(|row| corpus.hindsight(row));
    Ok(Record {
        detail: match (release, row) {
            (Some(release), Some(row)) => release.detail(row),
            _ => unscored(corpus, patent),
        },
        application: row.is_none(),
        priority: patent.priority,
        description: patent.description.clone(),
        family: hindsight.map(|known| known.family.to_string()).filter(|family| !family.is_empty()),
        status: hindsight.map(|known| known.status.to_string()).filter(|status| !status.is_empty()),
        invented: corpus.is_invented(),
    })
}

fn unscored(corpus: &Corpus, patent: &Patent) -> PatentDetail {
    let row = corpus.row(&patent.number);
    PatentDetail {
        patent_id: patent.number.clone(),
        title: patent.title.clone(),
        abstract_text: patent.abstract_text.clone(),
        granted: patent.granted,
        filed: patent.filed,
        owners: patent.owners.clone(),
        owners_as_filed: row.map(|row| corpus.owners_as_filed(row).to_vec()).unwrap_or_default(),
        inventors: patent.inventors.clone(),
        classes: patent.classes.clone(),
        claims: patent.claims.clone(),
        related: patent.related.clone(),
        references: patent.references.len() as u32,
        citations_so_far: row.and_then(|row| corpus.citations_so_far(row)),
        in_training: false,
        forecasts: Vec::new(),
        outcomes: Vec::new(),
    }
}

impl Release {
    /// As it was issued, if `list` is a saved shortlist that holds it.
    pub fn patent(&self, number: &PatentNumber, list: Option<&Id>) -> Result<PatentDetail> {
        match list.map(|list| self.store().list_entry(list, number)).transpose()?.flatten() {
            Some(entry) => Ok(entry.detail),
            None => Ok(self.detail(self.row(number)?)),
        }
    }

    pub fn neighbourhood(&self, number: &PatentNumber, progress: &Progress) -> Result<Neighbourhood> {
        let row = self.row(number)?;
        Ok(self.model().neighbourhood(&*self.pipeline.inputs(progress)?, row))
    }

    /// A number that is not in the corpus is left out.
    pub fn percentiles<'a>(&self, numbers: impl IntoIterator<Item = &'a PatentNumber>) -> Percentiles {
        let rated = |number: &PatentNumber| {
            let score = &self.scores[self.corpus().row(number)?.index()];
            let percentile = |horizon| Some(self.model().forecast(score, horizon)?.percentile as u8);
            Some((number.clone(), Horizon::ALL.map(percentile)))
        };
        numbers.into_iter().filter_map(rated).collect()
    }

    /// Never computes one.
    pub fn stored_explanation(&self, number: &PatentNumber, horizon: Horizon) -> Result<Option<Explanation>> {
        self.pipeline.stored_explanation(&self.trained, self.row(number)?, horizon)
    }

    pub fn explanation(
        &self,
        number: &PatentNumber,
        horizon: Horizon,
        progress: &Progress,
    ) -> Result<Explanation> {
        Ok(self.explanations([number], horizon, progress)?.remove(0))
    }

    pub fn explanations<'a>(
        &self,
        numbers: impl IntoIterator<Item = &'a PatentNumber>,
        horizon: Horizon,
        progress: &Progress,
    ) -> Result<Vec<Explanation>> {
        let rows = numbers.into_iter().map(|number| self.row(number)).collect::<Result<Vec<_>>>()?;
        self.pipeline.explanations(&self.trained, &rows, horizon, progress)
    }

    pub(super) fn detail(&self, row: Row) -> PatentDetail {
        let (patent, score) = (self.corpus().patent(row), &self.scores[row.index()]);
        PatentDetail {
            in_training: self.model().card().forecasts() && self.model().trained_on(patent),
            forecasts: Horizon::ALL
                .into_iter()
                .filter_map(|horizon| self.model().forecast(score, horizon))
                .collect(),
            outcomes: (self.outcomes().iter().filter_map(|outcomes| outcomes.get(row)))
                .filter(|_| self.model().card().forecasts())
                .collect(),
            ..unscored(self.corpus(), patent)
        }
    }
}

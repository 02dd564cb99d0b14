//! What the evidence looked like for the patents of a cohort that went on to be much cited, and little.

use std::collections::BTreeSet;

use citecast_corpus::Row;
use citecast_shared::{CohortRule, Contrast, ContrastQuery, EvidenceGroup};

use super::Release;
use crate::{error::Result, progress::Progress};

/// Patents in each group. Each costs an explanation.
const SAMPLE: usize = 16;

impl Release {
    /// Absent until a grant year has closed with both highly and rarely cited patents in it.
    pub fn contrast(&self, query: &ContrastQuery, progress: &Progress) -> Result<Option<Contrast>> {
        Ok((*self.contrasts.get(query.clone(), || self.find_contrast(query, progress))?).clone())
    }

    fn find_contrast(&self, query: &ContrastQuery, progress: &Progress) -> Result<Option<Contrast>> {
        let (corpus, horizon) = (self.corpus(), query.horizon);
        let outcomes = self.outcomes().get(horizon.index()).or(self.outcomes().first());
        let Some(outcomes) = outcomes.filter(|_| self.model().require(horizon).is_ok()) else {
            return Ok(None);
        };

        let mut years = self.pipeline.stored.years();
        years.retain(|(_, rows)| {
            horizon.closes(corpus.patents()[rows.end - 1].granted) <= corpus.observed_until()
        });
        years.sort_by_key(|&(year, _)| query.distance(year, None));
        let class_of = |row: Row| corpus.patent(row).class();
        // A class that no closed year has is compared with a whole year.
        let passes = [self.pipeline.recipe.settings.cohort == CohortRule::Class, false];
        let found = passes
            .into_iter()
            .flat_map(|by_class| years.iter().map(move |year| (by_class, year)))
            .find_map(|(by_class, (year, rows))| {
                let rows = (rows.start as u32..rows.end as u32).map(Row);
                let alike = rows.clone().filter(|&row| !by_class || class_of(row) == query.class.as_deref());
                // Totals are ranked within a quarter, so a year may have several.
                let cohorts: BTreeSet<_> = alike.map(|row| outcomes.cohorts().of(row)).collect();
                let members: Vec<_> =
                    rows.filter(|&row| cohorts.contains(&outcomes.cohorts().of(row))).collect();
                let high = sample(&members, |row| outcomes.highly_cited(row))?;
                let low = sample(&members, |row| outcomes.least_cited(row))?;
                let class = class_of(high[0])
                    .filter(|&class| members.iter().all(|&row| class_of(row) == Some(class)));
                Some((*year, class.map(str::to_owned), high, low))
            });
        let Some((year, class, high, low)) = found else { return Ok(None) };
        let explain = |rows| {
            self.pipeline
                .explanations(&self.trained, rows, horizon, progress)
                .map(|all| EvidenceGroup::of(&all))
        };
        Ok(Some(Contrast { horizon, year, class, high: explain(&high)?, low: explain(&low)? }))
    }
}

/// Evenly spaced among the members that pass `test`, if any does.
fn sample(members: &[Row], test: impl Fn(Row) -> Option<bool>) -> Option<Vec<Row>> {
    let passing: Vec<_> = members.iter().copied().filter(|&row| test(row) == Some(true)).collect();
    (!passing.is_empty()).then(|| super::evenly(&passing, SAMPLE).copied().collect())
}

//! What the evidence looked like for the patents of a cohort that went on to be much cited, and little.

use std::collections::BTreeSet;

use chrono::Datelike;
use citecast_corpus::{Corpus, Outcomes, Row};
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
        let horizon = query.horizon;
        let outcomes = self.outcomes().get(horizon.index()).or(self.outcomes().first());
        let Some(outcomes) = outcomes.filter(|_| self.model().require(horizon).is_ok()) else {
            return Ok(None);
        };

        let rule = self.pipeline.recipe.settings.cohort;
        let Some(Samples { year, class, high, low }) = samples(self.corpus(), outcomes, rule, query) else {
            return Ok(None);
        };
        let explain = |rows| {
            self.pipeline
                .explanations(&self.trained, rows, horizon, progress)
                .map(|all| EvidenceGroup::of(&all))
        };
        Ok(Some(Contrast { horizon, year, class, high: explain(&high)?, low: explain(&low)? }))
    }
}

struct Samples {
    year: i32,
    class: Option<String>,
    high: Vec<Row>,
    low: Vec<Row>,
}

fn samples(corpus: &Corpus, outcomes: &Outcomes, rule: CohortRule, query: &ContrastQuery) -> Option<Samples> {
    let (granted, class_of) = (|row| corpus.patent(row).granted, |row| corpus.patent(row).class());
    let rows: Vec<_> = corpus.rows().collect();
    let mut years: Vec<_> = rows.chunk_by(|&a, &b| granted(a).year() == granted(b).year()).collect();
    years.retain(|rows| query.horizon.closes(granted(rows[rows.len() - 1])) <= corpus.observed_until());
    years.sort_by_key(|rows| query.distance(granted(rows[0]).year(), None));
    let of_year = |rows: &[Row], by_class: bool| {
        let cohort = |row: &Row| outcomes.cohorts().of(*row);
        // Totals are ranked within a quarter, so a year may have several.
        let cohorts: BTreeSet<_> = rows
            .iter()
            .filter(|&&row| !by_class || class_of(row) == query.class.as_deref())
            .map(cohort)
            .collect();
        let members: Vec<_> = rows.iter().copied().filter(|row| cohorts.contains(&cohort(row))).collect();
        let high = sample(&members, |row| outcomes.highly_cited(row))?;
        let low = sample(&members, |row| outcomes.least_cited(row))?;
        let class =
            class_of(high[0]).filter(|&class| members.iter().all(|&row| class_of(row) == Some(class)));
        Some(Samples { year: granted(rows[0]).year(), class: class.map(str::to_owned), high, low })
    };
    let nearest = |by_class| years.iter().find_map(|rows| of_year(rows, by_class));
    // A class that no closed year has is compared with a whole year.
    nearest(rule == CohortRule::Class).or_else(|| nearest(false))
}

/// Evenly spaced among the members that pass `test`, if any does.
fn sample(members: &[Row], test: impl Fn(Row) -> Option<bool>) -> Option<Vec<Row>> {
    let passing: Vec<_> = members.iter().copied().filter(|&row| test(row) == Some(true)).collect();
    (!passing.is_empty()).then(|| super::evenly(&passing, SAMPLE).copied().collect())
}

#[cfg(test)]
mod tests {
    use citecast_corpus::{Counted, Labelling, invent};
    use citecast_shared::Horizon;

    use super::*;

    #[test]
    fn the_groups_are_the_ends_of_the_patents_own_cohort() {
        let corpus = invent(6000, 1);
        let labelling = Labelling { cohort: CohortRule::Class, top_percent: 10, counted: Counted::All };
        let outcomes = Outcomes::new(&corpus, labelling, Horizon::Three);
        let closed =
            outcomes.cohorts().members().iter().filter(|rows| corpus.patent(rows[0]).granted.year() < 2021);
        let mut named = 0;
        for members in closed {
            let patent = corpus.patent(members[0]);
            let (year, class) = (patent.granted.year(), patent.class().map(str::to_owned));
            let query = ContrastQuery { horizon: Horizon::Three, year: Some(year), class };
            let found = samples(&corpus, &outcomes, CohortRule::Class, &query).unwrap();
            assert!(found.high.iter().chain(&found.low).all(|row| members.contains(row)));
            assert!(found.high.iter().all(|&row| outcomes.citations(row) > outcomes.citations(found.low[0])));
            named += u32::from(found.class == query.class);
        }
        assert!(named > 0);
    }
}

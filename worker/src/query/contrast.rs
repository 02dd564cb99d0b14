//! What the evidence looked like for patents that went on to be much cited, and little.

use chrono::Datelike;
use citecast_corpus::Row;
use citecast_shared::{Contrast, EvidenceGroup, Horizon};

use super::Release;
use crate::{error::Result, progress::Progress};

/// Patents in each group. Each costs an explanation.
const SAMPLE: usize = 16;

impl Release {
    /// Absent until a grant year has closed with both highly and rarely cited patents in it.
    pub fn contrast(&self, horizon: Horizon, progress: &Progress) -> Result<Option<Contrast>> {
        if self.model().require(horizon).is_err() {
            return Ok(None);
        }
        let (corpus, outcomes) = (self.corpus(), &self.outcomes()[horizon.index()]);
        let groups = |rows: &[Row]| {
            outcomes.get(*rows.last()?)?;
            let sample = |test: &dyn Fn(Row) -> Option<bool>| {
                let members: Vec<_> = rows.iter().copied().filter(|&row| test(row) == Some(true)).collect();
                let size = members.len().min(SAMPLE);
                (size > 0).then(|| (0..size).map(|n| members[n * members.len() / size]).collect::<Vec<_>>())
            };
            Some([sample(&|row| outcomes.highly_cited(row))?, sample(&|row| outcomes.least_cited(row))?])
        };
        let rows: Vec<_> = corpus.rows().collect();
        let year = |row: Row| corpus.patent(row).granted.year();
        let Some([high, low]) = rows.chunk_by(|&a, &b| year(a) == year(b)).rev().find_map(groups) else {
            return Ok(None);
        };
        let explain = |rows| {
            self.pipeline
                .explanations(&self.trained, rows, horizon, progress)
                .map(|all| EvidenceGroup::of(&all))
        };
        Ok(Some(Contrast { horizon, year: year(high[0]), high: explain(&high)?, low: explain(&low)? }))
    }
}

//! How often past forecasts were right.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::{CohortRule, Horizon};

/// A rolling back-test: each year is scored by a model dated 1 January of that year.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrackRecord {
    pub model: String,
    pub horizon: Horizon,
    pub cohort: CohortRule,
    /// As in [`ModelCard`](crate::ModelCard).
    pub retrospective: bool,
    pub patents: u32,
    pub highly_cited: u32,
    /// Taken within each cohort, then averaged by size.
    pub metrics: Metrics,
    pub years: Vec<YearRecord>,
    /// From the highest percentiles down.
    pub bands: Vec<Band>,
}

impl TrackRecord {
    /// The share of all tested patents that became highly cited.
    pub fn base_rate(&self) -> f32 {
        self.highly_cited as f32 / self.patents.max(1) as f32
    }

    /// Whether the AUC's whole interval lies above one half.
    pub fn beats_chance(&self) -> bool {
        self.metrics.auc.low > 0.5
    }

    /// What happened to patents that were rated like one at `percentile`.
    pub fn band(&self, percentile: f32) -> Option<&Band> {
        self.bands.iter().find(|band| percentile >= band.from_percentile)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    pub auc: Estimate,
    pub average_precision: Estimate,
    pub spearman: Estimate,
    /// How many times the base rate the best-scoring tenth reached.
    pub lift_at_10pct: Estimate,
}

/// A measurement and its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f32,
    pub low: f32,
    pub high: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct YearRecord {
    pub year: i32,
    pub model_dated: NaiveDate,
    pub patents: u32,
    pub highly_cited: u32,
    pub metrics: Metrics,
}

/// The tested patents whose forecast percentile lay in one range.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub from_percentile: f32,
    pub to_percentile: f32,
    pub patents: u32,
    pub highly_cited: u32,
}

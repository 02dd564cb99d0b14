//! How often past forecasts were right.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::{CohortRule, Horizon};

/// A rolling back-test: each year is scored by a model dated 1 January of that year.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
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
    /// From the smallest review budget up.
    pub gain: Vec<Gain>,
    /// The paper's test: the most cited against the least, the rest left out, cut at the median forecast.
    pub extremes: Classification,
    /// The same test, passed by calling every patent highly cited.
    pub extremes_if_all_positive: Classification,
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
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Metrics {
    pub auc: Estimate,
    pub average_precision: Estimate,
    pub spearman: Estimate,
    /// How many times the base rate the best-scoring tenth reached.
    pub lift_at_10pct: Estimate,
    /// The share of a cohort's 50 best-scoring that became highly cited.
    pub precision_at_50: Estimate,
}

impl Metrics {
    /// In the order of a table's columns.
    pub fn all(self) -> [Estimate; 5] {
        [self.auc, self.average_precision, self.spearman, self.precision_at_50, self.lift_at_10pct]
    }
}

/// What reviewing only the best-scoring part of each cohort would have found.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Gain {
    pub budget_percent: u32,
    pub recall: Estimate,
    pub lift: Estimate,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Classification {
    pub precision: f32,
    pub recall: f32,
    pub accuracy: f32,
    pub f1: f32,
}

impl Classification {
    /// From what was called for each patent, and what was true.
    pub fn of(calls: &[(bool, bool)]) -> Self {
        let count = |test: fn(&&(bool, bool)) -> bool| calls.iter().filter(test).count() as f32;
        let hits = count(|call| call.0 && call.1);
        let (precision, recall) =
            (hits / count(|call| call.0).max(1.0), hits / count(|call| call.1).max(1.0));
        let accuracy = count(|call| call.0 == call.1) / calls.len().max(1) as f32;
        Self { precision, recall, accuracy, f1: f1(precision, recall) }
    }
}

pub(crate) fn f1(precision: f32, recall: f32) -> f32 {
    2.0 * precision * recall / (precision + recall).max(f32::EPSILON)
}

/// A measurement and its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Estimate {
    pub value: f32,
    pub low: f32,
    pub high: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct YearRecord {
    pub year: i32,
    pub model_dated: NaiveDate,
    pub patents: u32,
    pub highly_cited: u32,
    pub metrics: Metrics,
}

/// The tested patents whose forecast percentile lay in one range.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Band {
    pub from_percentile: f32,
    pub to_percentile: f32,
    pub patents: u32,
    pub highly_cited: u32,
    /// The mean probability that they were given, if all were given one.
    pub forecast: Option<f32>,
}

impl Band {
    /// The share that became highly cited, with Wilson's interval.
    pub fn rate(&self) -> Estimate {
        const Z: f32 = 1.96;
        let (patents, high) = (self.patents.max(1) as f32, self.highly_cited as f32);
        let reach = Z * (high * (patents - high) / patents + Z * Z / 4.0).sqrt();
        let bound = |reach: f32| (high + Z * Z / 2.0 + reach) / (patents + Z * Z);
        Estimate { value: high / patents, low: bound(-reach), high: bound(reach) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilsons_interval_for_10_of_100() {
        let band = Band {
            from_percentile: 0.0,
            to_percentile: 100.0,
            patents: 100,
            highly_cited: 10,
            forecast: None,
        };
        let Estimate { low, high, .. } = band.rate();
        assert!((low - 0.0552).abs() < 1e-4 && (high - 0.1744).abs() < 1e-4, "{low} {high}");
    }

    #[test]
    fn classification_of_five_calls() {
        let calls = [(true, true), (true, false), (true, false), (true, false), (false, true)];
        let Classification { precision, recall, accuracy, f1 } = Classification::of(&calls);
        assert_eq!([precision, recall, accuracy, f1], [0.25, 0.5, 0.2, 1.0 / 3.0]);
    }
}

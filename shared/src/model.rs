//! What is said about a trained model wherever its scores are shown.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::{Horizon, track_record::f1};

/// Which patents a patent is compared with when "highly cited" is decided.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CohortRule {
    /// The same CPC class and grant year; small classes are pooled.
    #[default]
    Class,
    /// The same grant year.
    Corpus,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct ModelCard {
    /// Such as `GraphGPT-Patent`.
    pub name: String,
    /// The model learned only from grants and citations before this day.
    pub dated: NaiveDate,
    pub training_patents: u32,
    /// It learned from undated totals, which were not known on its date, so its record flatters it.
    pub retrospective: bool,
    pub cohort: CohortRule,
    /// Grants less similar than this are not linked.
    pub similarity_threshold: f32,
    /// One for each of [`Horizon::ALL`], in that order.
    pub horizons: Vec<HorizonCard>,
}

impl ModelCard {
    pub fn horizon(&self, horizon: Horizon) -> &HorizonCard {
        &self.horizons[horizon.index()]
    }

    /// False for a corpus that is too small or too narrow to learn from. It has no scores, and no cohort
    /// to compare a patent with.
    pub fn forecasts(&self) -> bool {
        self.horizon(Horizon::default()).status != HorizonStatus::Unavailable
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct HorizonCard {
    pub horizon: Horizon,
    pub status: HorizonStatus,
    /// Training patents whose window had closed by the model's date.
    pub closed_windows: u32,
    /// Share of those that were highly cited, when the horizon is calibrated.
    pub base_rate: Option<f32>,
    /// Why the horizon is not calibrated, as a sentence for the user.
    pub reason: Option<String>,
    /// From the shortest list to the longest. Empty unless the horizon is calibrated.
    pub operating_points: Vec<OperatingPoint>,
}

impl HorizonCard {
    /// The shortest list that found this share of the highly cited.
    pub fn for_recall(&self, recall: f32) -> Option<OperatingPoint> {
        self.operating_points.iter().copied().find(|point| point.recall >= recall)
    }

    pub fn best_f1(&self) -> Option<OperatingPoint> {
        self.operating_points
            .iter()
            .copied()
            .max_by(|a, b| f1(a.precision, a.recall).total_cmp(&f1(b.precision, b.recall)))
    }
}

/// How a list of the patents from one percentile up did, on patents held out of training.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct OperatingPoint {
    pub percentile: f32,
    pub recall: f32,
    pub precision: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum HorizonStatus {
    /// Scores come with probabilities.
    Calibrated,
    /// Scores only rank.
    Uncalibrated,
    /// There are no scores.
    Unavailable,
}

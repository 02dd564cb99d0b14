//! A trained model, and the scores that it gives.

use chrono::NaiveDate;
use citecast_corpus::{Patent, Row};
use citecast_device::Device;
use citecast_shared::{Contribution, Forecast, Horizon, HorizonStatus, ModelCard, Term};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Inputs,
    backtest::Rated,
    calibration::{Calibration, Reference},
    case::Case,
    drift::Baseline,
    named::NamedTerms,
    network::{self, Blueprint, on_device},
    words::CommonWords,
};

/// Carries all that was fitted, so a score depends on nothing later than its patent's grant.
#[derive(Debug, Serialize, Deserialize)]
pub struct Model {
    pub(crate) card: ModelCard,
    pub(crate) blueprint: Blueprint,
    /// The first and last day of grant among the patents that it learned from.
    pub(crate) training_grants: (NaiveDate, NaiveDate),
    pub(crate) named: Option<NamedTerms>,
    #[serde(skip)]
    pub(crate) network: Option<network::Weights>,
    /// The mean of each term over the reference patents.
    pub(crate) typical: [[f32; 7]; 3],
    pub(crate) references: [Reference; 3],
    pub(crate) calibrations: [Option<Calibration>; 3],
    pub(crate) common_words: CommonWords,
    pub(crate) baseline: Baseline,
    #[serde(skip, default = "cpu")]
    pub(crate) device: Device,
}

fn cpu() -> Device {
    Device::Cpu
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Score {
    /// By [`Horizon::index`], then in the order of [`Term::ALL`].
    pub terms: [[f32; 7]; 3],
}

impl Score {
    pub fn total(&self, horizon: Horizon) -> f32 {
        self.terms[horizon.index()].iter().sum()
    }

    pub(crate) fn minus(mut self, typical: &[[f32; 7]; 3]) -> Self {
        for (term, typical) in self.terms.as_flattened_mut().iter_mut().zip(typical.as_flattened()) {
            *term -= typical;
        }
        self
    }
}

impl Model {
    pub fn card(&self) -> &ModelCard {
        &self.card
    }

    pub fn trained_on(&self, patent: &Patent) -> bool {
        (self.training_grants.0..=self.training_grants.1).contains(&patent.granted)
    }

    /// # Panics
    /// If the vectors are not as long as those that the model was trained on.
    pub fn score(&self, inputs: &Inputs, rows: &[Row]) -> Vec<Score> {
        let named = |&row: &Row| self.named.as_ref().map(|named| named.terms(&self.case(inputs, row)));
        let mut scores: Vec<_> =
            rows.par_iter().map(|row| Score { terms: named(row).unwrap_or_default() }).collect();
        for (score, network) in scores.iter_mut().zip(self.network_terms(inputs, rows)) {
            for (terms, value) in score.terms.iter_mut().zip(network) {
                terms[Term::Transformer as usize] = value;
            }
            *score = score.minus(&self.typical);
        }
        scores
    }

    pub fn percentile(&self, horizon: Horizon, total: f32) -> f32 {
        self.references[horizon.index()].percentile(total)
    }

    /// `None` unless the horizon is calibrated.
    pub fn probability(&self, horizon: Horizon, total: f32) -> Option<f32> {
        self.calibrations[horizon.index()].map(|calibration| calibration.probability(total))
    }

    pub fn rate(&self, row: Row, score: &Score, horizon: Horizon) -> Rated {
        let score = score.total(horizon);
        Rated {
            row,
            score,
            percentile: self.percentile(horizon, score),
            probability: self.probability(horizon, score),
        }
    }

    /// `None` if the horizon is unavailable.
    pub fn forecast(&self, score: &Score, horizon: Horizon) -> Option<Forecast> {
        self.require(horizon).ok()?;
        let total = score.total(horizon);
        let terms = Term::ALL.into_iter().zip(score.terms[horizon.index()]);
        Some(Forecast {
            horizon,
            score: total,
            probability: self.probability(horizon, total),
            percentile: self.percentile(horizon, total),
            terms: terms.map(|(term, value)| Contribution { term, value }).collect(),
        })
    }

    pub fn require(&self, horizon: Horizon) -> Result<(), Error> {
        let card = self.card.horizon(horizon);
        match card.status {
            HorizonStatus::Unavailable => {
                Err(Error::Unavailable { horizon, reason: card.reason.clone().unwrap_or_default() })
            }
            HorizonStatus::Calibrated | HorizonStatus::Uncalibrated => Ok(()),
        }
    }

    pub(crate) fn case<'a>(&'a self, inputs: &'a Inputs, row: Row) -> Case<'a> {
        Case::new(inputs, &self.blueprint, row)
    }

    pub(crate) fn network_terms(&self, inputs: &Inputs, rows: &[Row]) -> Vec<[f32; 3]> {
        match &self.network {
            Some(weights) => on_device!(self.device, network::infer(inputs, &self.blueprint, weights, rows)),
            None => vec![[0.0; 3]; rows.len()],
        }
    }
}

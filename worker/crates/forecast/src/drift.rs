//! Whether the grants since a model's date still look like those that it was fitted on.

use chrono::NaiveDate;
use citecast_corpus::Row;
use citecast_device::{add, dot};
use citecast_shared::{Estimate, Horizon};
use serde::{Deserialize, Serialize};

use crate::{
    Inputs, Model,
    calibration::Reference,
    supervision::{lessons, window},
    validation::hit_rate,
};

/// A population stability index above this is commonly read as a real shift.
const SHIFTED: f32 = 0.25;
/// With fewer new grants, chance alone comes near [`SHIFTED`].
const FEWEST_GRANTS: usize = 100;
const MOST_GRANTS: usize = 20_000;

/// What a model keeps of its own time.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Baseline {
    /// The sum of the reference patents' vectors.
    centre: Vec<f32>,
    /// Their dot products with it.
    closeness: Reference,
    /// Of the held-out patents at three years.
    pub hit_rate: Option<Estimate>,
}

impl Baseline {
    pub fn new(inputs: &Inputs, reference: &[Row]) -> Self {
        let vectors = || reference.iter().map(|&row| inputs.vectors().row(row));
        let mut centre = vec![0.0; inputs.vectors().dim()];
        vectors().for_each(|vector| add(&mut centre, vector));
        let closeness = Reference::new(vectors().map(|vector| dot(vector, &centre)).collect());
        Self { centre, closeness, hit_rate: None }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Drift {
    pub model_dated: NaiveDate,
    /// Grants since then.
    pub patents: u32,
    /// Population stability indexes against the model's reference patents; `None` for too few grants.
    pub vector_shift: Option<f32>,
    pub score_shift: Option<f32>,
    /// How many times as often as their cohort the top quarter has been cited; `None` for too few citations.
    pub hit_rate: Option<Estimate>,
    pub expected_hit_rate: Option<Estimate>,
    pub retrain: bool,
    /// Why to retrain.
    pub findings: Vec<&'static str>,
}

impl Model {
    pub fn drift(&self, inputs: &Inputs) -> Drift {
        let (corpus, baseline, horizon) = (inputs.corpus(), &self.baseline, Horizon::Three);
        let new = corpus.granted_in(self.card.dated..NaiveDate::MAX);
        let patents = new.len();
        let rows: Vec<_> = new.step_by(patents.div_ceil(MOST_GRANTS).max(1)).collect();
        let closeness =
            |&row| baseline.closeness.percentile(dot(inputs.vectors().row(row), &baseline.centre));
        let vector_shift = stability_index(&rows.iter().map(closeness).collect::<Vec<_>>());
        let percentiles: Vec<_> =
            self.score(inputs, &rows).iter().map(|s| self.percentile(horizon, s.total(horizon))).collect();
        let score_shift = stability_index(&percentiles);
        let seen =
            lessons(corpus, NaiveDate::MAX, [window(corpus, horizon); 3], &rows, &self.blueprint.settings);
        let hit_rate =
            hit_rate(&percentiles.into_iter().zip(seen.iter().map(|l| l.horizons[0])).collect::<Vec<_>>());

        let findings = [
            (vector_shift > Some(SHIFTED), "The subject matter of new grants has moved."),
            (score_shift > Some(SHIFTED), "The scores of new grants have moved, so percentiles are off."),
            (
                hit_rate.zip(baseline.hit_rate).is_some_and(|(now, then)| now.high < then.low),
                "Highly rated grants are cited less than the model expected.",
            ),
        ];
        Drift {
            model_dated: self.card.dated,
            patents: patents as u32,
            vector_shift,
            score_shift,
            hit_rate,
            expected_hit_rate: baseline.hit_rate,
            retrain: findings.iter().any(|&(found, _)| found),
            findings: findings.into_iter().filter_map(|(found, words)| found.then_some(words)).collect(),
        }
    }
}

/// Σ (p − q)·ln(p/q) over the reference's tenths, from percentiles in it.
fn stability_index(percentiles: &[f32]) -> Option<f32> {
    let mut counts = [0.5_f32; 10];
    percentiles.iter().for_each(|percentile| counts[(percentile / 10.0).min(9.0) as usize] += 1.0);
    let shares = counts.map(|count| count / (percentiles.len() as f32 + 5.0));
    (percentiles.len() >= FEWEST_GRANTS)
        .then(|| shares.iter().map(|share| (share - 0.1) * (share / 0.1).ln()).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_is_zero_for_the_reference_and_high_for_its_upper_half() {
        let spread = |from: u16| (10 * from..1_000).map(|n| f32::from(n) / 10.0).collect::<Vec<_>>();
        assert!(stability_index(&spread(0)).unwrap().abs() < 1e-6);
        // 5·(100.5/505 − 0.1)·ln(1005/505) + 5·(0.5/505 − 0.1)·ln(5/505)
        assert!((stability_index(&spread(50)).unwrap() - 2.6254).abs() < 1e-3);
        assert_eq!(stability_index(&spread(95)), None);
    }
}

//! From a score to a percentile and a probability.

use serde::{Deserialize, Serialize};

/// A probability needs this many closed windows that the model did not train on…
pub const FEWEST_CLOSED: usize = 150;
/// …and this many of them highly cited.
pub const FEWEST_HIGHLY_CITED: usize = 15;

/// The scores of the newest grants before the model's date, sorted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reference(Vec<f32>);

impl Reference {
    pub fn new(mut scores: Vec<f32>) -> Self {
        scores.sort_by(f32::total_cmp);
        Self(scores)
    }

    /// Ties count as half below.
    pub fn percentile(&self, score: f32) -> f32 {
        let below = self.0.partition_point(|&s| s < score) + self.0.partition_point(|&s| s <= score);
        50.0 * below as f32 / self.0.len().max(1) as f32
    }
}

/// Platt's scaling: `sigmoid(slope·score + intercept)`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    slope: f32,
    intercept: f32,
    /// Too few held-out patents scored higher than this to say what a higher score means.
    ceiling: f32,
}

impl Calibration {
    /// The slope is drawn towards 1 with this precision: the loss already puts scores on the logit's scale.
    const SLOPE_PRECISION: f64 = 4.0;
    /// Keeps the order of the scores even where the held-out patents contradict it.
    const LEAST_SLOPE: f64 = 0.05;

    /// By Newton's method, from scores and whether each was highly cited.
    pub fn fit(held_out: &[(f32, bool)]) -> Option<Self> {
        let high = held_out.iter().filter(|(_, high)| *high).count();
        if held_out.len() < FEWEST_CLOSED || high.min(held_out.len() - high) < FEWEST_HIGHLY_CITED {
            return None;
        }
        let (mut slope, mut intercept) = (0.5, (high as f64 / (held_out.len() - high) as f64).ln());
        for _ in 0..50 {
            let (mut g_slope, mut g_intercept) = (Self::SLOPE_PRECISION * (slope - 1.0), 0.0);
            let (mut h_slope, mut h_both, mut h_intercept) = (Self::SLOPE_PRECISION, 0.0, 1e-6);
            for &(score, high) in held_out {
                let score = f64::from(score);
                let p = sigmoid(slope * score + intercept);
                let (error, variance) = (p - f64::from(high), p * (1.0 - p));
                g_slope += error * score;
                g_intercept += error;
                h_slope += variance * score * score;
                h_both += variance * score;
                h_intercept += variance;
            }
            let step =
                (h_intercept * g_slope - h_both * g_intercept) / (h_slope * h_intercept - h_both * h_both);
            let step = step.clamp(-0.5, 0.5).min(slope - Self::LEAST_SLOPE);
            slope -= step;
            intercept -= ((g_intercept - h_both * step) / h_intercept).clamp(-1.0, 1.0);
        }
        let mut scores: Vec<_> = held_out.iter().map(|&(score, _)| score).collect();
        let above = FEWEST_HIGHLY_CITED.max(held_out.len() / 100);
        let ceiling = *scores.select_nth_unstable_by(above, |a, b| b.total_cmp(a)).1;
        Some(Self { slope: slope as f32, intercept: intercept as f32, ceiling })
    }

    pub fn probability(self, score: f32) -> f32 {
        sigmoid(f64::from(self.slope * score.min(self.ceiling) + self.intercept)) as f32
    }
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(score: f32, high: usize, patents: usize) -> impl Iterator<Item = (f32, bool)> {
        (0..patents).map(move |n| (score, n < high))
    }

    #[test]
    fn probabilities_match_the_held_out_rates() {
        let held_out: Vec<_> = group(-1.0, 500, 10_000).chain(group(2.0, 3_000, 10_000)).collect();
        let calibration = Calibration::fit(&held_out).unwrap();
        assert!((calibration.probability(-1.0) - 0.05).abs() < 1e-3);
        assert!((calibration.probability(2.0) - 0.30).abs() < 1e-3);
        assert_eq!(calibration.probability(9.0), calibration.probability(2.0));
    }

    #[test]
    fn a_useless_score_keeps_its_order_and_stays_near_the_base_rate() {
        let held_out: Vec<_> = group(-1.0, 150, 1_000).chain(group(1.0, 50, 1_000)).collect();
        let calibration = Calibration::fit(&held_out).unwrap();
        let (low, high) = (calibration.probability(-1.0), calibration.probability(1.0));
        assert!(0.09 < low && low < high && high < 0.11, "{low} {high}");
    }

    #[test]
    fn a_few_windows_give_no_probability() {
        assert_eq!(Calibration::fit(&group(0.0, 14, 1_000).collect::<Vec<_>>()), None);
    }

    #[test]
    fn percentiles_split_ties() {
        let reference = Reference::new(vec![2.0, 1.0, 1.0, 0.0]);
        assert_eq!([-1.0, 1.0, 1.5, 3.0].map(|score| reference.percentile(score)), [0.0, 50.0, 75.0, 100.0]);
    }
}

//! Ranking quality within cohorts, with bootstrap intervals.
//!
//! A resample is a weight for each patent, so a cohort is sorted once. Equal scores share their places.

use citecast_shared::{Estimate, Gain, Metrics};
use rand::RngExt;
use rayon::prelude::*;

use crate::seed::stream;

const RESAMPLES: usize = 200;

#[derive(Debug, Clone, Copy)]
pub struct Tested {
    pub score: f32,
    pub citations: u32,
    pub high: bool,
}

pub struct Cohort {
    /// Best score first.
    patents: Vec<Tested>,
    /// Positions in `patents`, most cited first.
    by_citations: Vec<usize>,
}

/// Review budgets, in percent of a cohort.
const BUDGETS: [u32; 8] = [1, 2, 5, 10, 20, 30, 50, 75];

/// AUC, average precision, Spearman and precision at 50; then the lift at each budget; then the recall.
type Values = [f64; 4 + 2 * BUDGETS.len()];

/// The least and the most that one of the [`Values`] can be.
fn bounds(metric: usize) -> (f32, f32) {
    let is_lift = (4..4 + BUDGETS.len()).contains(&metric);
    (if metric == 2 { -1.0 } else { 0.0 }, if is_lift { f32::MAX } else { 1.0 })
}

impl Cohort {
    pub fn new(mut patents: Vec<Tested>) -> Self {
        patents.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut by_citations: Vec<_> = (0..patents.len()).collect();
        by_citations.sort_by_key(|&n| std::cmp::Reverse(patents[n].citations));
        Self { patents, by_citations }
    }

    pub fn patents(&self) -> u32 {
        self.patents.len() as u32
    }

    pub fn highly_cited(&self) -> u32 {
        self.patents.iter().filter(|patent| patent.high).count() as u32
    }

    /// `weights` sum to the number of patents. `None` unless both outcomes have some weight.
    fn values(&self, weights: &[f64]) -> Option<Values> {
        let total = self.patents.len() as f64;
        let all_high: f64 = self.patents.iter().zip(weights).filter(|(p, _)| p.high).map(|(_, w)| w).sum();
        if all_high == 0.0 || all_high == total {
            return None;
        }
        let lengths = BUDGETS.map(|percent| (total * f64::from(percent) / 100.0).floor().max(1.0));
        let lengths: Vec<_> = lengths.into_iter().chain([total.min(50.0)]).collect();
        let mut found = vec![0.0; lengths.len()];
        let (mut above, mut high_above, mut position) = (0.0, 0.0, 0);
        let (mut wins, mut precision) = (0.0, 0.0);
        let mut score_ranks = Vec::with_capacity(weights.len());
        for tie in self.patents.chunk_by(|a, b| a.score == b.score) {
            let weights = &weights[position..][..tie.len()];
            let all: f64 = weights.iter().sum();
            let high: f64 = tie.iter().zip(weights).filter(|(p, _)| p.high).map(|(_, w)| w).sum();
            wins += (all - high) * (high_above + high / 2.0);
            if high > 0.0 {
                precision += high * (high_above + high) / (above + all);
                for (found, length) in found.iter_mut().zip(&lengths) {
                    *found += high * ((length - above) / all).clamp(0.0, 1.0);
                }
            }
            score_ranks.resize(position + tie.len(), above + (all - total) / 2.0);
            (above, high_above, position) = (above + all, high_above + high, position + tie.len());
        }
        let (auc, spearman) = (wins / all_high / (total - all_high), self.spearman(weights, &score_ranks));
        let precision_at = |list: usize| found[list] / lengths[list];
        let values = [auc, precision / all_high, spearman, precision_at(BUDGETS.len())]
            .into_iter()
            .chain((0..BUDGETS.len()).map(|list| precision_at(list) * total / all_high))
            .chain((0..BUDGETS.len()).map(|list| found[list] / all_high));
        values.collect::<Vec<_>>().try_into().ok()
    }

    /// `score_ranks` are centred on zero.
    fn spearman(&self, weights: &[f64], score_ranks: &[f64]) -> f64 {
        let (mut above, mut products, mut squares) = (0.0, 0.0, (0.0, 0.0));
        for tie in self.by_citations.chunk_by(|&a, &b| self.patents[a].citations == self.patents[b].citations)
        {
            let all: f64 = tie.iter().map(|&n| weights[n]).sum();
            let rank = above + (all - weights.len() as f64) / 2.0;
            for &n in tie {
                products += weights[n] * rank * score_ranks[n];
                squares =
                    (squares.0 + weights[n] * rank * rank, squares.1 + weights[n] * score_ranks[n].powi(2));
            }
            above += all;
        }
        products / f64::sqrt(squares.0 * squares.1).max(f64::MIN_POSITIVE)
    }
}

/// Taken within each cohort and averaged by size.
pub fn measure<'a>(cohorts: impl Iterator<Item = &'a Cohort>) -> (Metrics, Vec<Gain>) {
    let cohorts: Vec<_> = cohorts.collect();
    let resample = |number: usize| {
        let mut rng = stream(0, "bootstrap", &number.to_string());
        average(&cohorts, |patents| {
            let mut weights = vec![0.0; patents];
            (0..patents).for_each(|_| weights[rng.random_range(0..patents)] += 1.0);
            weights
        })
    };
    let resamples: Vec<_> = (0..RESAMPLES).into_par_iter().map(resample).collect();
    let measured = average(&cohorts, |patents| vec![1.0; patents]);
    let estimate = |metric: usize| {
        let mut values: Vec<_> = resamples.iter().map(|values| values[metric] as f32).collect();
        values.sort_by(f32::total_cmp);
        let (value, tail) = (measured[metric] as f32, RESAMPLES / 40);
        // Resampling many small cohorts shifts some metrics by more than their spread, so only the spread is kept.
        let (least, most) = bounds(metric);
        let end = |rank: usize| (value + (values[rank] - values[RESAMPLES / 2])).clamp(least, most);
        Estimate { value, low: end(tail - 1), high: end(RESAMPLES - tail) }
    };
    let gain = |(n, budget_percent)| Gain {
        budget_percent,
        lift: estimate(4 + n),
        recall: estimate(4 + BUDGETS.len() + n),
    };
    let gain: Vec<_> = BUDGETS.into_iter().enumerate().map(gain).collect();
    let [auc, average_precision, spearman, precision_at_50] = std::array::from_fn(estimate);
    let lift_at_10pct = gain[BUDGETS.partition_point(|&percent| percent < 10)].lift;
    (Metrics { auc, average_precision, spearman, lift_at_10pct, precision_at_50 }, gain)
}

fn average(cohorts: &[&Cohort], mut weights: impl FnMut(usize) -> Vec<f64>) -> Values {
    let sized = |cohort: &&Cohort| {
        Some((f64::from(cohort.patents()), cohort.values(&weights(cohort.patents.len()))?))
    };
    let measured: Vec<_> = cohorts.iter().filter_map(sized).collect();
    let total = measured.iter().map(|(size, _)| size).sum::<f64>().max(1.0);
    std::array::from_fn(|metric| {
        measured.iter().map(|(size, values)| size * values[metric]).sum::<f64>() / total
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cohort(patents: impl Iterator<Item = (f32, u32)>) -> Cohort {
        Cohort::new(
            patents.map(|(score, citations)| Tested { score, citations, high: citations >= 3 }).collect(),
        )
    }

    /// With many ties in both scores and counts.
    fn tied() -> impl Iterator<Item = (f32, u32)> {
        (0..40_u32).map(|n| {
            let citations = (n * n * 7 + n) % 9 / 2 + 3 * u32::from(n.is_multiple_of(13));
            (((n * 17 % 11 + 2 * citations) / 2) as f32, citations)
        })
    }

    /// AUC, average precision, Spearman, precision at 50, and lift and recall at 10%.
    fn values(cohort: &Cohort, weights: &[f64]) -> [f64; 6] {
        [0, 1, 2, 3, 7, 15].map(|position| cohort.values(weights).unwrap()[position])
    }

    fn assert_close(values: [f64; 6], expected: [f64; 6]) {
        assert!(values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{values:?} {expected:?}");
    }

    #[test]
    fn values_match_scikit_learn_and_scipy() {
        assert_close(
            values(&cohort(tied()), &[1.0; 40]),
            [0.781_330, 0.824_623, 0.670_317, 0.575, 1.0 / 0.575, 4.0 / 23.0],
        );
    }

    #[test]
    fn a_weight_of_two_is_the_patent_twice() {
        let whole = cohort(tied());
        let doubled = cohort(whole.patents.iter().step_by(2).flat_map(|p| [(p.score, p.citations); 2]));
        assert_close(values(&whole, &[2.0, 0.0].repeat(20)), values(&doubled, &[1.0; 40]));
    }

    #[test]
    fn an_interval_holds_its_estimate_though_cohorts_are_many_and_small() {
        let small = |place| cohort((0..20).map(|n| (n as f32, 3 * u32::from(n == place % 15))));
        let cohorts: Vec<_> = (0..300).map(small).collect();
        let Metrics { auc, average_precision, spearman, .. } = measure(cohorts.iter()).0;
        for estimate in [auc, average_precision, spearman] {
            assert!(estimate.low < estimate.value && estimate.value < estimate.high, "{estimate:?}");
        }
    }

    #[test]
    fn equal_scores_are_chance_and_a_cohort_without_both_outcomes_is_left_out() {
        let flat = cohort(tied().map(|(_, citations)| (0.0, citations)));
        assert_close(values(&flat, &[1.0; 40]), [0.5, 0.575, 0.0, 0.575, 1.0, 0.1]);
        let (tied, uncited) = (cohort(tied()), cohort((0..40).map(|n| (n as f32, 0))));
        let auc = measure([&tied, &uncited].into_iter()).0.auc;
        assert!(
            (auc.value - 0.781_33).abs() < 1e-4 && auc.low < auc.value && auc.value < auc.high,
            "{auc:?}"
        );
    }
}

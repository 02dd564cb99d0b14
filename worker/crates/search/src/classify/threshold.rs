//! The threshold with the best F1 on cross-validated scores.
//!
//! A few labels give a ragged F1 curve whose peak is luck. So each class's scores are read as a smooth
//! density with their own mean and spread: a bell curve at first, and the scores themselves as labels grow.
//!
//! ```text
//! score' = mean + √(1 − w) · (score − mean) + noise of variance w · spread²        w = 30 / (30 + labels)
//! ```

use super::logistic::sigmoid;

/// With this many labels of the rarer class, half of the variance is the bell curve's.
const HALF_TRUST: f32 = 30.0;
/// The scale of a logistic distribution whose standard deviation is 1.
const LOGISTIC_SCALE: f32 = 0.55;
/// In log odds: the candidates' spacing, and how far they go either way.
const STEP: f32 = 0.05;
const STEPS: i16 = 80;

/// Each outcome is a held-out score in log odds, and whether the example belongs.
pub fn threshold(outcomes: &[(f32, bool)]) -> f32 {
    let class = |side| outcomes.iter().filter(move |&&(_, belongs)| belongs == side).map(|&(score, _)| score);
    let counts = [false, true].map(|side| class(side).count() as f32);
    let rarer = counts[0].min(counts[1]);
    if rarer == 0.0 {
        return 0.0;
    }
    let means = [false, true].map(|side| class(side).sum::<f32>() / counts[usize::from(side)]);
    let residual = |&(score, belongs): &(f32, bool)| score - means[usize::from(belongs)];
    let variance =
        outcomes.iter().map(|outcome| residual(outcome).powi(2)).sum::<f32>() / outcomes.len() as f32;
    let blur = HALF_TRUST / (HALF_TRUST + rarer);
    let softness = (LOGISTIC_SCALE * (blur * variance).sqrt()).max(STEP);

    // Counted in bins, so that the search takes no longer with more labels.
    let mut histogram = vec![[0.0_f32; 2]; 4 * STEPS as usize + 1];
    let reach = f32::from(2 * STEPS);
    for outcome in outcomes {
        let score = outcome.0 - (1.0 - (1.0 - blur).sqrt()) * residual(outcome);
        histogram[((score / STEP).round().clamp(-reach, reach) + reach) as usize][usize::from(outcome.1)] +=
            1.0;
    }
    let f1 = |threshold: f32| {
        let (mut right, mut called) = (0.0, 0.0);
        for (bin, &[negatives, positives]) in histogram.iter().enumerate() {
            let call = sigmoid(((bin as f32 - reach) * STEP - threshold) / softness);
            (right, called) = (right + positives * call, called + (negatives + positives) * call);
        }
        2.0 * right / (counts[1] + called)
    };
    // Where the classes are far apart many candidates are perfect, and the middle one is safest.
    let candidates: Vec<_> =
        (-STEPS..=STEPS).map(|step| f32::from(step) * STEP).map(|at| (at, f1(at))).collect();
    let peak = candidates.iter().map(|&(_, f1)| f1).fold(0.0, f32::max);
    let tied: Vec<_> = candidates.iter().filter(|&&(_, f1)| f1 >= peak - 1e-4).collect();
    let chosen = tied.get(tied.len() / 2).map_or(0.0, |&&(at, _)| at);
    // A lone positive is held out of a model that has seen none, so its score says little.
    chosen * rarer / (rarer + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_lies_midway_between_classes_that_are_far_apart() {
        let outcomes = [(0.5, false), (2.5, true)].repeat(1000);
        assert!((threshold(&outcomes) - 1.5).abs() < 0.1);
        assert_eq!(threshold(&[(2.0, true)]), 0.0);
    }

    #[test]
    fn a_gap_among_few_scores_is_luck_and_among_many_is_not() {
        let positives = [-1.2, -1.1, 2.0, 2.0, 2.3].map(|score| (score, true));
        let negatives = [-3.0, -2.0, -1.8, -1.7, -1.5].map(|score| (score, false));
        let with = |copies| threshold(&[positives, negatives].concat().repeat(copies));
        assert!((-0.9..-0.4).contains(&with(1)), "{}", with(1));
        assert!((-1.5..-1.2).contains(&with(1000)), "{}", with(1000));
    }
}

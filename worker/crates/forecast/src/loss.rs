//! The one loss that every model learns from (equations 24–26, and a count loss).
//!
//! For a score `s`, summed over patents and averaged over the horizons:
//!
//! | | Needs | Formula |
//! |---|---|---|
//! | Classification | A closed window | `softplus(z) − y·z`, with `z = s + logit(base rate)` |
//! | Ranking, times λ | Two closed windows in a cohort | `softplus(s_less_cited − s_more_cited)` |
//! | Count | Any age | `exposure·(eˢ − 1) − count·s`, Poisson's up to a constant |
//!
//! The offsets make zero the score of a cohort's typical patent.

use std::collections::HashMap;

use burn::{
    prelude::*,
    tensor::{TensorData, activation::log_sigmoid},
};

use crate::supervision::{Lesson, Observation};

/// Each patent is ranked against this many that came before it in its cohort.
const RIVALS: usize = 2;

/// Beyond this score `eˢ` is continued as a line, so that no trial step of an optimiser overflows.
const STEEPEST: f32 = 5.0;

/// Every tensor is `[patents × 3]` but the pairs.
pub struct Loss<B: Backend> {
    count: Tensor<B, 1>,
    exposure: Tensor<B, 1>,
    closed: Tensor<B, 1>,
    label: Tensor<B, 1>,
    base_logit: Tensor<B, 1>,
    /// Positions of the more and the less cited.
    pairs: Option<[Tensor<B, 1, Int>; 2]>,
    lambda: f32,
}

impl<B: Backend> Loss<B> {
    pub fn new(lessons: &[Lesson], lambda: f32, device: &B::Device) -> Self {
        let column = |value: &dyn Fn(&Observation) -> f32| {
            let values: Vec<_> = lessons.iter().flat_map(|lesson| &lesson.horizons).map(value).collect();
            Tensor::from_floats(values.as_slice(), device)
        };
        let (more, less) = pairs(lessons);
        let positions = |list: Vec<i32>| Tensor::from_data(TensorData::from(list.as_slice()), device);
        Self {
            count: column(&|o| o.count),
            exposure: column(&|o| o.exposure),
            closed: column(&|o| f32::from(o.highly_cited.is_some())),
            label: column(&|o| f32::from(o.highly_cited == Some(true))),
            base_logit: column(&|o| o.highly_cited.map_or(0.0, |_| (o.base_rate / (1.0 - o.base_rate)).ln())),
            pairs: (!more.is_empty()).then(|| [positions(more), positions(less)]),
            lambda,
        }
    }

    /// `[patents, 3]` → `[1]`
    pub fn of(&self, scores: Tensor<B, 2>) -> Tensor<B, 1> {
        let scores = scores.flatten::<1>(0, 1);
        let each = self.classification(scores.clone()) + self.counts(scores.clone());
        let total = match &self.pairs {
            Some([more, less]) => {
                let margin = scores.clone().select(0, more.clone()) - scores.select(0, less.clone());
                each.sum() - log_sigmoid(margin).sum() * (self.lambda / RIVALS as f32)
            }
            None => each.sum(),
        };
        total / 3.0
    }

    fn classification(&self, scores: Tensor<B, 1>) -> Tensor<B, 1> {
        let logit = scores + self.base_logit.clone();
        -log_sigmoid(-logit.clone()) * self.closed.clone() - logit * self.label.clone()
    }

    fn counts(&self, scores: Tensor<B, 1>) -> Tensor<B, 1> {
        let capped = scores.clone().clamp_max(STEEPEST);
        let rate = capped.clone().exp() * (scores.clone() - capped + 1.0);
        self.exposure.clone() * (rate - 1.0) - self.count.clone() * scores
    }
}

fn pairs(lessons: &[Lesson]) -> (Vec<i32>, Vec<i32>) {
    let mut pairs = (Vec::new(), Vec::new());
    let mut met = HashMap::<_, Vec<(i32, f32)>>::new();
    let observations = lessons.iter().flat_map(|l| (0..3).map(|h| ((l.cohort, h), l.horizons[h])));
    for (position, (cohort, observed)) in
        (0..).zip(observations).filter(|(_, (_, o))| o.highly_cited.is_some())
    {
        let earlier = met.entry(cohort).or_default();
        for &(rival, count) in earlier.iter().rev().take(RIVALS).filter(|rival| rival.1 != observed.count) {
            pairs.extend([if observed.count > count { (position, rival) } else { (rival, position) }]);
        }
        earlier.push((position, observed.count));
    }
    pairs
}

#[cfg(test)]
mod tests {
    use citecast_device::Cpu;

    use super::*;

    /// The same at every horizon, so that the average over horizons changes nothing.
    fn loss(patents: &[(u32, Observation, f32)], lambda: f32) -> f32 {
        let lessons: Vec<_> =
            patents.iter().map(|&(cohort, o, _)| Lesson { cohort, horizons: [o; 3] }).collect();
        let scores: Vec<_> = patents.iter().map(|patent| patent.2).collect();
        let device = Default::default();
        let scores =
            Tensor::<Cpu, 1>::from_floats(scores.as_slice(), &device).unsqueeze_dim(1).repeat_dim(1, 3);
        Loss::new(&lessons, lambda, &device).of(scores).into_scalar()
    }

    fn closed(count: f32, high: bool) -> Observation {
        Observation { count, exposure: 0.0, highly_cited: Some(high), base_rate: 0.2 }
    }

    #[test]
    fn an_open_window_gives_only_the_count_loss() {
        let open = Observation { count: 2.0, exposure: 0.5, ..Default::default() };
        // 0.5·(e − 1) − 2
        assert!((loss(&[(0, open, 1.0)], 1.0) - -1.140_86).abs() < 1e-4);
        assert!(loss(&[(0, open, 1e4)], 1.0).is_finite());
    }

    #[test]
    fn a_score_of_zero_is_the_base_rate() {
        assert!((loss(&[(0, closed(0.0, true), 0.0)], 1.0) - -0.2_f32.ln()).abs() < 1e-4);
        assert!((loss(&[(0, closed(0.0, false), 0.0)], 1.0) - -0.8_f32.ln()).abs() < 1e-4);
    }

    #[test]
    fn only_unequal_counts_in_one_cohort_are_ranked() {
        let ranking = |cohort, count| {
            let patents = [(0, closed(1.0, false), 0.5), (cohort, closed(count, false), -0.5)];
            loss(&patents, RIVALS as f32) - loss(&patents, 0.0)
        };
        // ln(1 + e) and ln(1 + 1/e)
        assert!((ranking(0, 2.0) - 1.313_26).abs() < 1e-4);
        assert!((ranking(0, 0.0) - 0.313_26).abs() < 1e-4);
        assert_eq!([ranking(0, 1.0), ranking(1, 2.0)], [0.0; 2]);
    }
}

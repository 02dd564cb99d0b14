//! Logistic regression with balanced classes, by dual coordinate descent (Yu, Huang and Lin, as in LIBLINEAR).
//!
//! It minimises `½‖w‖² + Σ cᵢ ln(1 + exp(−yᵢ w·xᵢ))`. The solution is `w = Σ αᵢ yᵢ xᵢ` with
//! `αᵢ = cᵢ σ(−yᵢ w·xᵢ)`, and each step makes that hold for one example.
//!
//! The passes that this needs grow with `‖x‖²`, and most of that is what all patents have in common. So `x` is
//! measured from the point midway between the classes, which also leaves the intercept little to do.

use citecast_device::dot;
use rand::seq::SliceRandom;

use super::pool::Features;
use crate::{embedder::add_scaled, seeded};

/// The inverse of the penalty's strength.
const C: f32 = 10.0;
/// In a score, at the root of the mean square.
const TOLERANCE: f32 = 0.05;
/// The square of the constant feature that carries the intercept.
const INTERCEPT: f32 = 0.1;
const SMALLEST_STEP: f32 = 0.01;
const MOST_PASSES: usize = 100;
const NEWTON_STEPS: usize = 20;

#[derive(Debug, Clone)]
pub struct Linear {
    pub dense: Vec<f32>,
    sparse: Vec<f32>,
    bias: f32,
}

/// An example, and its part in the solution.
struct Dual<'a> {
    features: &'a Features,
    /// Its cost, with the sign of its class.
    pull: f32,
    /// Its product with the centre, and its squared length measured from there.
    along: f32,
    square: f32,
    /// α over its cost.
    share: f32,
}

impl Linear {
    pub fn fit(examples: &[(&Features, bool)]) -> Self {
        let columns =
            examples.iter().filter_map(|(x, _)| x.sparse.last()).map(|&(position, _)| position + 1).max();
        let mut model = Self {
            dense: vec![0.0; examples.first().map_or(0, |(x, _)| x.dense.len())],
            sparse: vec![0.0; columns.unwrap_or(0) as usize],
            bias: 0.0,
        };
        let weights = balance(examples.iter().map(|&(_, y)| y));
        let mut centre = model.clone();
        examples.iter().for_each(|&(x, y)| centre.add(weights[usize::from(y)] / examples.len() as f32, x));
        let centre_square = dot(&centre.dense, &centre.dense) + dot(&centre.sparse, &centre.sparse);
        let constant = centre_square + INTERCEPT;
        let dual = |&(features, y): &(_, bool)| {
            let along = centre.score(features);
            Dual {
                features,
                pull: if y { C * weights[1] } else { -C * weights[0] },
                along,
                square: features.square() - 2.0 * along + constant,
                share: 0.0,
            }
        };
        let mut duals: Vec<_> = examples.iter().map(dual).collect();

        // Centred features would not be sparse. So the model sums them as they are, and the centre's part is
        // made up from two totals: `Σ αy`, and the model's product with the centre.
        let (mut total, mut along, mut rng) = (0.0, 0.0, seeded(0));
        for _ in 0..MOST_PASSES {
            duals.shuffle(&mut rng);
            let mut unrest = 0.0;
            for dual in &mut duals {
                let score = model.score(dual.features) - along + total * (constant - dual.along);
                let gain = dual.square * dual.pull.abs();
                let share = solve(dual.pull.signum() * score - gain * dual.share, gain);
                let step = dual.pull * (share - dual.share);
                // Most examples are far from the boundary, and their steps change nothing.
                if step.abs() > SMALLEST_STEP {
                    model.add(step, dual.features);
                    (dual.share, total, along) = (share, total + step, along + step * dual.along);
                }
                unrest += (step * dual.square).powi(2);
            }
            if unrest < TOLERANCE.powi(2) * duals.len() as f32 {
                break;
            }
        }
        add_scaled(&mut model.dense, -total, &centre.dense);
        add_scaled(&mut model.sparse, -total, &centre.sparse);
        Self { bias: total * constant - along, ..model }
    }

    /// The log odds.
    pub fn score(&self, features: &Features) -> f32 {
        dot(&self.dense, &features.dense) + self.rest(&features.sparse)
    }

    /// The score without its dense part.
    pub fn rest(&self, sparse: &[(u32, f32)]) -> f32 {
        let term =
            |&(position, value): &(u32, f32)| self.sparse.get(position as usize).map_or(0.0, |w| w * value);
        let (fours, others) = sparse.as_chunks::<4>();
        let sums = fours
            .iter()
            .fold([0.0; 4], |sums: [f32; 4], four| std::array::from_fn(|at| sums[at] + term(&four[at])));
        self.bias + sums.into_iter().chain(others.iter().map(term)).sum::<f32>()
    }

    fn add(&mut self, factor: f32, features: &Features) {
        add_scaled(&mut self.dense, factor, &features.dense);
        features
            .sparse
            .iter()
            .for_each(|&(position, value)| self.sparse[position as usize] += factor * value);
    }
}

pub fn sigmoid(odds: f32) -> f32 {
    1.0 / (1.0 + (-odds).exp())
}

/// The weights of a negative and of a positive that give both classes the same total.
pub fn balance(labels: impl ExactSizeIterator<Item = bool>) -> [f32; 2] {
    let (all, positives) = (labels.len(), labels.filter(|&label| label).count());
    [all - positives, positives].map(|count| all as f32 / (2 * count.max(1)) as f32)
}

/// `σ(t)` at the root of `t + margin + gain · σ(t)`. From these starts Newton's method never overshoots it.
fn solve(margin: f32, gain: f32) -> f32 {
    let mut t = if margin + gain / 2.0 > 0.0 { (-margin).min(0.0) } else { (-margin - gain).max(0.0) };
    for _ in 0..NEWTON_STEPS {
        let share = sigmoid(t);
        let step = (t + margin + gain * share) / (1.0 + gain * share * (1.0 - share));
        t -= step;
        if step.abs() < 1e-2 {
            break;
        }
    }
    sigmoid(t)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn it_agrees_with_plain_gradient_descent() {
        let mut rng = seeded(1);
        let mut draw = || {
            let [a, b, noise] = [(); 3].map(|()| rng.random_range(-0.7..0.7_f32));
            (Features { dense: vec![a], sparse: vec![(1, b)] }, 2.0 * a - b + noise > 0.4)
        };
        let examples: Vec<_> = (0..200).map(|_| draw()).collect();
        let costs = balance(examples.iter().map(|&(_, y)| y)).map(|weight| C * weight);
        let mut reference = Linear { dense: vec![0.0], sparse: vec![0.0; 2], bias: 0.0 };
        for _ in 0..3000 {
            let misses: Vec<_> =
                examples.iter().map(|(x, y)| f32::from(*y) - sigmoid(reference.score(x))).collect();
            reference.dense[0] *= 0.999;
            reference.sparse[1] *= 0.999;
            for ((x, y), miss) in examples.iter().zip(misses) {
                let step = 1e-3 * costs[usize::from(*y)] * miss;
                reference.add(step, x);
                reference.bias += step;
            }
        }
        let fitted = Linear::fit(&Vec::from_iter(examples.iter().map(|(x, y)| (x, *y))));
        assert!(reference.dense[0] > 3.0);
        let gap = |(x, _): &(Features, bool)| (sigmoid(fitted.score(x)) - sigmoid(reference.score(x))).abs();
        assert!(examples.iter().map(gap).all(|gap| gap < 0.05), "{fitted:?} {reference:?}");
    }
}

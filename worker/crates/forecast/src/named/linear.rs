//! A linear model of three horizons, with a Gaussian prior on each weight.
//!
//! The prior is summed with the loss, not averaged, so the same spreads hold back a model of a thousand
//! patents and free one of a hundred thousand. burn differentiates the loss and runs L-BFGS; the products
//! with the features are written out because most columns are sparse.

use burn::{
    backend::Autodiff,
    module::Param,
    optim::{GradientsParams, LBFGSConfig, LineSearchFn},
    prelude::*,
};
use citecast_device::Cpu;
use citecast_shared::Horizon;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{loss::Loss, network::floats, supervision::Lesson};

/// A horizon's weight may depart from the shared one by this part of the column's spread.
const HORIZON_SPREAD: f32 = 0.4;
const ITERATIONS: usize = 40;
/// Gradients are summed in this many parts whatever the number of threads, so that results repeat.
const PARTS: usize = 8;

/// What is believed of a weight before any evidence.
#[derive(Debug, Clone, Copy)]
pub struct Column {
    pub prior: f32,
    pub spread: f32,
}

impl Column {
    pub const INTERCEPT: Self = Self { prior: 0.0, spread: 1.0 };
}

/// One patent's values: an intercept, the dense columns, then the sparse ones.
pub struct Features {
    dense: Vec<f32>,
    sparse: Vec<(u32, f32)>,
}

impl Features {
    /// Positions in `sparse` count from the end of `dense`.
    pub fn new(dense: Vec<f32>, sparse: Vec<(u32, f32)>) -> Self {
        Self { dense, sparse }
    }

    pub fn entries(&self) -> impl Iterator<Item = (usize, f32)> {
        let sparse =
            self.sparse.iter().map(|&(position, value)| (1 + self.dense.len() + position as usize, value));
        std::iter::once((0, 1.0)).chain((1..).zip(self.dense.iter().copied())).chain(sparse)
    }
}

/// Centres dense columns, puts the mean for a missing value, and standardises the first of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scaler {
    means: Vec<f32>,
    deviations: Vec<f32>,
}

impl Scaler {
    /// A fact that hardly varied in training may vary later; this keeps it from being magnified.
    const LEAST_DEVIATION: f32 = 0.25;

    pub fn fit(rows: &[Vec<f32>], standardised: usize) -> Self {
        let mut moments = vec![(0.0_f64, 0.0, 0.0); rows.first().map_or(0, Vec::len)];
        for row in rows {
            for ((count, sum, squares), &value) in
                moments.iter_mut().zip(row).filter(|(_, value)| !value.is_nan())
            {
                *count += 1.0;
                *sum += f64::from(value);
                *squares += f64::from(value * value);
            }
        }
        // A fact that training never saw has no mean to be compared with, and stays missing.
        let means =
            moments.iter().map(|&(count, sum, _)| if count > 0.0 { (sum / count) as f32 } else { f32::MAX });
        let deviation = |&(count, sum, squares): &(f64, f64, f64)| {
            ((squares / count - (sum / count).powi(2)).sqrt() as f32).max(Self::LEAST_DEVIATION)
        };
        Self { means: means.collect(), deviations: moments[..standardised].iter().map(deviation).collect() }
    }

    pub fn len(&self) -> usize {
        self.means.len()
    }

    pub fn deviation(&self, position: usize) -> f32 {
        self.deviations.get(position).copied().unwrap_or(1.0)
    }

    pub fn apply(&self, mut row: Vec<f32>) -> Vec<f32> {
        for (position, (value, &mean)) in row.iter_mut().zip(&self.means).enumerate() {
            *value = if value.is_nan() || mean == f32::MAX {
                0.0
            } else {
                (*value - mean) / self.deviation(position)
            };
        }
        row
    }
}

/// For each column, the weights of the three horizons and then the shared one that they are drawn towards.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Weights(pub Vec<[f32; 4]>);

impl Weights {
    pub fn priors(columns: impl Iterator<Item = Column>) -> Self {
        Self(columns.map(|column| [column.prior; 4]).collect())
    }

    pub fn get(&self, column: usize, horizon: Horizon) -> f32 {
        self.0[column][horizon.index()]
    }

    pub fn scores(&self, features: &Features) -> [f32; 3] {
        let sums =
            features.entries().fold([0.0; 4], |sums, (column, value)| add(sums, self.0[column], value));
        [sums[0], sums[1], sums[2]]
    }

    /// The most probable weights, searched for from these.
    pub fn fit(&self, columns: &[Column], examples: &[(&Features, Lesson)], lambda: f32) -> Self {
        let device = Default::default();
        let lessons: Vec<_> = examples.iter().map(|example| example.1).collect();
        let loss = Loss::<Autodiff<Cpu>>::new(&lessons, lambda, &device);
        let space = SearchSpace::new(columns, examples);

        let objective = |point: Param<Tensor<Autodiff<Cpu>, 1>>| {
            let departures = space.departures(&floats(point.val()));
            let weights = space.weights(&departures);
            let scores: Vec<_> = examples.par_iter().map(|(features, _)| weights.scores(features)).collect();
            let scores = Tensor::<_, 1>::from_floats(scores.as_flattened(), &device).require_grad();
            let value = loss.of(scores.clone().reshape([-1, 3]));
            let slopes = floats(scores.grad(&value.backward()).expect("the loss depends on the scores"));
            let (penalty, gradient) = space.penalise(&departures, project(examples, &slopes, columns.len()));
            let mut gradients = GradientsParams::new();
            gradients.register(point.id, Tensor::<Cpu, 1>::from_floats(gradient.as_flattened(), &device));
            (f64::from(value.into_scalar()) + penalty, gradients)
        };
        let start = Param::from_tensor(Tensor::from_floats(space.point(self).as_flattened(), &device));
        let optimiser = LBFGSConfig::new()
            .with_max_iter(ITERATIONS)
            .with_history_size(8)
            .with_tolerance_change(1e-3)
            .with_line_search_fn(LineSearchFn::StrongWolfe);
        let (best, _) = optimiser.init().step(1.0, start, objective);
        space.weights(&space.departures(&floats(best.val())))
    }
}

fn add(sums: [f32; 4], terms: [f32; 4], scale: f32) -> [f32; 4] {
    std::array::from_fn(|lane| sums[lane] + scale * terms[lane])
}

/// From the loss's slope for each score to its slope for each horizon's weights and for the shared ones.
fn project(examples: &[(&Features, Lesson)], slopes: &[f32], width: usize) -> Vec<[f32; 4]> {
    let size = examples.len().div_ceil(PARTS);
    let part = |(examples, slopes): (&[(&Features, Lesson)], &[f32])| {
        let mut sums = vec![[0.0; 4]; width];
        for ((features, _), &[a, b, c]) in examples.iter().zip(slopes.as_chunks().0) {
            features
                .entries()
                .for_each(|(column, value)| sums[column] = add(sums[column], [a, b, c, a + b + c], value));
        }
        sums
    };
    let parts: Vec<_> = examples.par_chunks(size).zip(slopes.par_chunks(3 * size)).map(part).collect();
    (0..width).map(|column| parts.iter().fold([0.0; 4], |sums, part| add(sums, part[column], 1.0))).collect()
}

/// The optimiser's coordinates: each horizon's departure from the shared weight, and the shared weight's
/// from its prior, in units that make the curvature about 1 in every direction.
struct SearchSpace<'a> {
    columns: &'a [Column],
    units: Vec<[f32; 4]>,
}

impl<'a> SearchSpace<'a> {
    fn new(columns: &'a [Column], examples: &[(&Features, Lesson)]) -> Self {
        let mut curvatures = vec![[0.0; 4]; columns.len()];
        for (features, lesson) in examples {
            let [a, b, c] = lesson.horizons.map(|observed| observed.exposure / 3.0);
            for (column, value) in features.entries() {
                curvatures[column] = add(curvatures[column], [a, b, c, a + b + c], value * value);
            }
        }
        let units = |(column, curvature): (&Column, [f32; 4])| {
            std::array::from_fn(|lane| (curvature[lane] + precision(column, lane)).sqrt().recip())
        };
        Self { columns, units: columns.iter().zip(curvatures).map(units).collect() }
    }

    fn point(&self, weights: &Weights) -> Vec<[f32; 4]> {
        let coordinates = |((w, column), units): ((&[f32; 4], &Column), &[f32; 4])| {
            std::array::from_fn(|lane| (w[lane] - if lane == 3 { column.prior } else { w[3] }) / units[lane])
        };
        weights.0.iter().zip(self.columns).zip(&self.units).map(coordinates).collect()
    }

    fn departures(&self, point: &[f32]) -> Vec<[f32; 4]> {
        let coordinates = point.as_chunks::<4>().0.iter();
        coordinates
            .zip(&self.units)
            .map(|(z, units)| std::array::from_fn(|lane| z[lane] * units[lane]))
            .collect()
    }

    fn weights(&self, departures: &[[f32; 4]]) -> Weights {
        let weights = |(&[a, b, c, shared], column): (&[f32; 4], &Column)| {
            [a, b, c, 0.0].map(|own| column.prior + shared + own)
        };
        Weights(departures.iter().zip(self.columns).map(weights).collect())
    }

    /// The prior's penalty, and the whole gradient in the optimiser's coordinates.
    fn penalise(&self, departures: &[[f32; 4]], mut gradient: Vec<[f32; 4]>) -> (f64, Vec<[f32; 4]>) {
        let mut penalty = 0.0;
        for (position, column) in self.columns.iter().enumerate() {
            for lane in 0..4 {
                let pull = precision(column, lane) * departures[position][lane];
                penalty += f64::from(0.5 * pull * departures[position][lane]);
                gradient[position][lane] = (gradient[position][lane] + pull) * self.units[position][lane];
            }
        }
        (penalty, gradient)
    }
}

fn precision(column: &Column, lane: usize) -> f32 {
    (column.spread * if lane == 3 { 1.0 } else { HORIZON_SPREAD }).powi(-2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::supervision::Observation;

    #[test]
    fn evidence_outweighs_the_prior_and_a_column_without_any_keeps_it() {
        let features = [vec![], vec![(0, 1.0)]].map(|sparse| Features::new(Vec::new(), sparse));
        let lesson = |count| Lesson {
            cohort: 0,
            horizons: [Observation { count, exposure: 1.0, ..Default::default() }; 3],
        };
        let examples = [(&features[0], lesson(0.5)), (&features[1], lesson(2.0))].repeat(2_000);
        let columns =
            [Column::INTERCEPT, Column { prior: -1.0, spread: 0.5 }, Column { prior: 0.3, spread: 0.5 }];

        let weights = Weights::priors(columns.into_iter()).fit(&columns, &examples, 0.0);

        // Poisson's estimate is the log of each group's mean count.
        for (features, expected) in features.iter().zip([0.5_f32.ln(), 2.0_f32.ln()]) {
            assert!(
                weights.scores(features).iter().all(|score| (score - expected).abs() < 0.02),
                "{weights:?}"
            );
        }
        assert_eq!(weights.get(2, Horizon::Five), 0.3);
    }

    #[test]
    fn a_missing_value_is_the_mean_and_an_unseen_fact_counts_for_nothing() {
        let scaler = Scaler::fit(&[vec![1.0, f32::NAN], vec![5.0, f32::NAN], vec![f32::NAN; 2]], 2);
        assert_eq!(scaler.apply(vec![7.0, 9.0]), [2.0, 0.0]);
        assert_eq!(scaler.apply(vec![f32::NAN; 2]), [0.0; 2]);
    }
}

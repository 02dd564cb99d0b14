//! One classifier for each category, and one threshold for all, from five-fold cross-validation.

use std::collections::BTreeMap;

use citecast_shared::classifier::{Method, Quality};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{
    logistic::{Linear, balance},
    pool::{Features, Pool},
    threshold::threshold,
};
use crate::{rank::best, seeded};

pub const FOLDS: usize = 5;
const VOTERS: usize = 5;

#[derive(Clone)]
pub struct Example {
    pub features: Features,
    /// For each category.
    pub belongs: Vec<bool>,
    /// Examples with the same one stay on one side of every split.
    pub family: String,
}

pub fn features(method: Method, pool: &Pool, row: usize) -> Features {
    match method {
        Method::Logistic => pool.in_context(row),
        Method::Knn => pool.own(row),
    }
}

/// Scores are log odds, one for each category.
pub enum Scorer<'a> {
    Logistic(Vec<Linear>),
    /// With the weights of each category's votes.
    Knn(Vec<&'a Example>, Vec<[f32; 2]>),
}

impl<'a> Scorer<'a> {
    pub fn fit(method: Method, categories: usize, examples: &[&'a Example]) -> Self {
        let labelled = |category: usize| examples.iter().map(move |e| (&e.features, e.belongs[category]));
        match method {
            Method::Logistic => Self::Logistic(
                (0..categories).into_par_iter().map(|c| Linear::fit(&Vec::from_iter(labelled(c)))).collect(),
            ),
            Method::Knn => Self::Knn(
                examples.to_vec(),
                (0..categories).map(|c| balance(labelled(c).map(|(_, y)| y))).collect(),
            ),
        }
    }

    pub fn scores(&self, features: &Features) -> Vec<f32> {
        match self {
            Self::Logistic(models) => models.iter().map(|model| model.score(features)).collect(),
            Self::Knn(examples, weights) => {
                let voters = best(examples.iter().map(|example| example.features.dot(features)), VOTERS);
                let odds = |(category, weights): (usize, &[f32; 2])| {
                    let mut votes = [0.1; 2];
                    for &(voter, similarity) in &voters {
                        let side = usize::from(examples[voter].belongs[category]);
                        votes[side] += weights[side] * similarity.max(0.0);
                    }
                    (votes[1] / votes[0]).ln()
                };
                weights.iter().enumerate().map(odds).collect()
            }
        }
    }
}

pub struct Model<'a> {
    pub scorer: Scorer<'a>,
    pub threshold: f32,
    /// Each example's scores from a model that had not seen its family.
    pub held_out: Vec<Vec<f32>>,
}

impl<'a> Model<'a> {
    pub fn fit(method: Method, categories: usize, examples: &[&'a Example]) -> Self {
        let (held_out, scorer) = rayon::join(
            || {
                across_folds(examples, |train, test| {
                    let scorer = Scorer::fit(method, categories, train);
                    test.iter().map(|example| scorer.scores(&example.features)).collect()
                })
            },
            || Scorer::fit(method, categories, examples),
        );
        let outcomes = held_out.iter().flatten().zip(examples.iter().flat_map(|example| &example.belongs));
        Self { scorer, threshold: threshold(&Vec::from_iter(outcomes.map(|(&s, &y)| (s, y)))), held_out }
    }

    pub fn decide(&self, scores: &[f32]) -> Vec<bool> {
        scores.iter().map(|&score| score >= self.threshold).collect()
    }

    pub fn predict(&self, examples: &[&Example]) -> Vec<Vec<bool>> {
        examples.par_iter().map(|example| self.decide(&self.scorer.scores(&example.features))).collect()
    }
}

/// What `predict` says of each example while it is in the test fold.
pub fn across_folds<'a, T: Send>(
    examples: &[&'a Example],
    predict: impl Fn(&[&'a Example], &[&'a Example]) -> Vec<T> + Sync,
) -> Vec<T> {
    let folds = folds(examples);
    let of_fold = |fold| {
        let side = |tested| Vec::from_iter((0..examples.len()).filter(|&at| (folds[at] == fold) == tested));
        let pick = |places: &[usize]| Vec::from_iter(places.iter().map(|&at| examples[at]));
        let (train, test) = (side(false), side(true));
        let predicted = if test.is_empty() { Vec::new() } else { predict(&pick(&train), &pick(&test)) };
        test.into_iter().zip(predicted)
    };
    let mut predictions: Vec<_> = (0..FOLDS).into_par_iter().flat_map_iter(of_fold).collect();
    predictions.sort_unstable_by_key(|&(at, _)| at);
    predictions.into_iter().map(|(_, prediction)| prediction).collect()
}

/// Each example's fold. Families are sorted by their labels and dealt out in turn.
pub fn folds(examples: &[&Example]) -> Vec<usize> {
    let mut families = BTreeMap::<&str, Vec<usize>>::new();
    examples
        .iter()
        .enumerate()
        .for_each(|(at, example)| families.entry(&example.family).or_default().push(at));
    let mut families: Vec<_> = families.into_values().collect();
    families.shuffle(&mut seeded(0));
    families.sort_by_key(|members| &examples[members[0]].belongs);
    let mut folds = vec![0; examples.len()];
    for (members, fold) in families.iter().zip((0..FOLDS).cycle()) {
        members.iter().for_each(|&member| folds[member] = fold);
    }
    folds
}

pub fn quality(examples: &[&Example], predictions: &[Vec<bool>]) -> Quality {
    let pairs = || examples.iter().flat_map(|example| &example.belongs).zip(predictions.iter().flatten());
    let count =
        |test: fn(bool, bool) -> bool| pairs().filter(|&(&truth, &call)| test(truth, call)).count() as f32;
    let (right, real, called) =
        (count(|truth, call| truth && call), count(|truth, _| truth), count(|_, call| call));
    Quality {
        precision: right / called.max(1.0),
        recall: right / real.max(1.0),
        f1: 2.0 * right / (real + called).max(1.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_are_stratified_and_split_no_family() {
        let example = |at: usize| Example {
            features: Features::default(),
            belongs: vec![at < 20],
            family: (at / 2).to_string(),
        };
        let examples: Vec<_> = (0..100).map(example).collect();
        let folds = folds(&Vec::from_iter(&examples));
        assert!(folds.chunks(2).all(|family| family[0] == family[1]));
        for fold in 0..FOLDS {
            let members = |folds: &[usize]| folds.iter().filter(|&&other| other == fold).count();
            assert_eq!((members(&folds[..20]), members(&folds[20..])), (4, 16));
        }
    }
}

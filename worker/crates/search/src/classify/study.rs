//! Measuring a classifier on labelled texts, as Lagus, Kotliarova and Björkqvist did: one document for each
//! family, micro-averaged F1, training time, and F1 against the number of labels.

use std::{
    collections::{BTreeSet, HashSet},
    time::Instant,
};

use citecast_shared::classifier::{Label, Method, Quality};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use super::{
    model::{Example, FOLDS, Model, Scorer, across_folds, features, folds, quality},
    pool::Pool,
};
use crate::{Error, Result, seeded};

/// The paper's shares of the training set, in percent, each with its number of draws.
const SHARES: [(f32, u64); 8] =
    [(0.5, 10), (1.0, 10), (2.5, 10), (5.0, 8), (10.0, 6), (25.0, 4), (50.0, 2), (75.0, 2)];
const FEW_DRAWS: u64 = 10;
const FEW_POSITIVES: usize = 10;
const FEW_NEGATIVES: usize = 20;
const TIMINGS: usize = 3;
const MOST_CATEGORIES: usize = 100;

pub struct LabelledTexts {
    labels: Vec<Label>,
    pub categories: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Evaluation {
    pub embedding: &'static str,
    pub method: Method,
    /// Of the pooled predictions of five folds, each with a threshold from its own training set.
    #[serde(flatten)]
    pub quality: Quality,
    /// From 10 positives and 20 negatives, tested on the rest: the mean of ten draws. Needs a single category.
    pub f1_30_labels: Option<f32>,
    /// To fit all the labels once, with the vectors and the threshold at hand: the fastest of three.
    pub training_seconds: f32,
    pub curve: Vec<CurvePoint>,
}

#[derive(Debug, Clone, Serialize)]
pub struct CurvePoint {
    pub labels: usize,
    pub f1: f32,
}

impl LabelledTexts {
    /// Keeps one document of each family, if possible from an office that publishes in English.
    pub fn new(mut labels: Vec<Label>) -> Result<Self> {
        labels.retain(|label| !label.text.is_empty());
        if labels.is_empty() {
            return Err(Error::Unusable(
                "evaluating needs each row's own text, in a title, abstract or text column".into(),
            ));
        }
        labels.sort_by_key(|label| {
            !matches!(label.patent_id.as_ref().and_then(|n| n.office()), Some("US" | "WO" | "EP"))
        });
        let mut families = HashSet::new();
        labels.retain(|label| label.family.is_empty() || families.insert(label.family.clone()));
        let categories = super::active::categories_of(&labels);
        check_count(categories.len())?;
        let members = |name| {
            labels.iter().filter(|label| label.categories.iter().any(|own| own.contains(name))).count()
        };
        if !categories.iter().any(|name| members(name) >= FOLDS && labels.len() - members(name) >= FOLDS) {
            let most = categories.iter().map(members).max().unwrap_or(0);
            let problem = if most == 0 || most == labels.len() {
                "there is one class only"
            } else {
                "there are too few labels"
            };
            return Err(Error::Unusable(format!(
                "{problem}: evaluating needs {FOLDS} families in a category and {FOLDS} outside it, and has {most} and {}",
                labels.len() - most
            )));
        }
        Ok(Self { labels, categories })
    }

    pub fn texts(&self) -> Vec<&str> {
        self.labels.iter().map(|label| label.text.as_str()).collect()
    }

    /// `pool` has a row for each of the [texts](Self::texts).
    pub fn evaluate(&self, embedding: &'static str, pool: &Pool, method: Method) -> Evaluation {
        let example = |(row, label): (usize, &Label)| Example {
            features: features(method, pool, row),
            belongs: belongs(&self.categories, label.categories.as_ref()),
            // Families are single by now, but two of them may share a text.
            family: label.text.to_lowercase(),
        };
        let examples: Vec<_> = self.labels.par_iter().enumerate().map(example).collect();
        let examples = Vec::from_iter(&examples);
        let predict = |train: &[&Example], test: &[&Example]| {
            Model::fit(method, self.categories.len(), train).predict(test)
        };
        let f1 = |train: &[&Example], test: &[&Example]| quality(test, &predict(train, test)).f1;
        let time = |_| {
            let started = Instant::now();
            std::hint::black_box(Scorer::fit(method, self.categories.len(), &examples));
            started.elapsed().as_secs_f32()
        };
        Evaluation {
            embedding,
            method,
            training_seconds: (0..TIMINGS).map(time).fold(f32::MAX, f32::min),
            quality: quality(&examples, &across_folds(&examples, predict)),
            f1_30_labels: (self.categories.len() == 1).then(|| with_few_labels(&examples, f1)).flatten(),
            curve: curve(&examples, f1),
        }
    }
}

pub(super) fn check_count(categories: usize) -> Result<()> {
    if categories > MOST_CATEGORIES {
        return Err(Error::Unusable(format!(
            "a classifier has at most {MOST_CATEGORIES} categories, and these labels name {categories}"
        )));
    }
    Ok(())
}

pub(super) fn belongs(categories: &[String], own: Option<&BTreeSet<String>>) -> Vec<bool> {
    categories.iter().map(|name| own.is_some_and(|own| own.contains(name))).collect()
}

fn shuffled<'a>(examples: &[&'a Example], draw: u64) -> Vec<&'a Example> {
    let mut examples = examples.to_vec();
    examples.shuffle(&mut seeded(draw));
    examples
}

fn with_few_labels(examples: &[&Example], f1: impl Fn(&[&Example], &[&Example]) -> f32) -> Option<f32> {
    let draw = |draw| {
        let (positives, negatives): (Vec<_>, Vec<_>) =
            shuffled(examples, draw).into_iter().partition(|e| e.belongs[0]);
        let (positives, negatives) =
            (positives.split_at_checked(FEW_POSITIVES)?, negatives.split_at_checked(FEW_NEGATIVES)?);
        (!positives.1.is_empty())
            .then(|| f1(&[positives.0, negatives.0].concat(), &[positives.1, negatives.1].concat()))
    };
    Some((0..FEW_DRAWS).map(draw).sum::<Option<f32>>()? / FEW_DRAWS as f32)
}

/// Every point is tested on the same fifth of the labels.
fn curve(examples: &[&Example], f1: impl Fn(&[&Example], &[&Example]) -> f32) -> Vec<CurvePoint> {
    let folds = folds(examples);
    let side = |tested| {
        Vec::from_iter(examples.iter().zip(&folds).filter(|&(_, &f)| (f == 0) == tested).map(|(&e, _)| e))
    };
    let (train, test) = (side(false), side(true));
    let point = |(percent, draws): (f32, u64)| {
        let labels = (train.len() as f32 * percent / 100.0).round() as usize;
        let total = || (0..draws).map(|draw| f1(&shuffled(&train, draw)[..labels], &test)).sum::<f32>();
        (labels >= FOLDS).then(|| CurvePoint { labels, f1: total() / draws as f32 })
    };
    SHARES.into_iter().chain([(100.0, 1)]).filter_map(point).collect()
}

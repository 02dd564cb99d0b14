//! The named terms: a linear model whose every column belongs to a [`Term`], so that the sum explains itself.
//!
//! The columns are an intercept, the [facts], the patent's text vector, the mean vector of its
//! nearest earlier grants, and the [tags].

mod facts;
pub mod linear;
mod tags;

use citecast_corpus::Patent;
use citecast_shared::{Horizon, Term};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::facts::is_near_copy;
use self::{
    facts::{FACTS, LINK_FACTS},
    linear::{Column, Features, Scaler, Weights},
    tags::Vocabulary,
};
use crate::{case::Case, history::Record, supervision::Lesson};

/// How far, before any evidence, the weight of a standardised fact is expected to lie from its prior.
const FACT_SPREAD: f32 = 0.1;
/// The same for a component of a text vector of unit length.
pub const TEXT_SPREAD: f32 = 0.4;
/// Where citations are dated, the records already say most of what a tag could, and say it as of today.
const TAG_FREEDOM_BESIDE_RECORDS: f32 = 0.25;
/// How many earlier grants' vectors are averaged.
const AROUND: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NamedTerms {
    scaler: Scaler,
    vocabulary: Vocabulary,
    /// Multiplies every tag's spread.
    tag_freedom: f32,
    #[serde(skip)]
    pub weights: Weights,
}

/// One part of the neighbours' term: `weight × surprise` of the sum of the edges' records.
pub struct LinkTerm {
    pub weight: f32,
    pub edges: Vec<Record>,
}

impl NamedTerms {
    /// Fits the scaler and the vocabulary, and starts from the prior weights. Also gives the features.
    pub fn new(mut unscaled: Vec<Vec<f32>>, patents: &[&Patent], has_records: bool) -> (Self, Vec<Features>) {
        let scaler = Scaler::fit(&unscaled, LINK_FACTS.len() + FACTS.len());
        let tag_freedom = if has_records { TAG_FREEDOM_BESIDE_RECORDS } else { 1.0 };
        let mut terms =
            Self { scaler, vocabulary: Vocabulary::fit(patents), tag_freedom, weights: Weights::default() };
        terms.weights = Weights::priors(terms.columns());
        let features =
            unscaled.par_drain(..).zip(patents).map(|(dense, patent)| terms.features(dense, patent));
        let features = features.collect();
        (terms, features)
    }

    /// The dense columns before scaling; NaN where a fact is missing.
    pub fn unscaled(case: &Case) -> Vec<f32> {
        let own = case.vector(case.row);
        let mut dense = Vec::with_capacity(LINK_FACTS.len() + FACTS.len() + 2 * own.len());
        dense.extend(LINK_FACTS.iter().map(|fact| fact.records(case).sum::<Record>().surprise()));
        dense.extend(FACTS.iter().map(|fact| (fact.value)(case).unwrap_or(f32::NAN)));
        dense.extend(own.iter());
        let (start, nearest) = (dense.len(), case.nearest(AROUND));
        dense.resize(start + own.len(), if nearest.is_empty() { f32::NAN } else { 0.0 });
        for neighbor in nearest {
            for (mean, value) in dense[start..].iter_mut().zip(case.vector(neighbor.row).iter()) {
                *mean += value / nearest.len() as f32;
            }
        }
        dense
    }

    pub fn fit(&mut self, examples: &[(&Features, Lesson)], lambda: f32) {
        self.weights = self.weights.fit(&self.columns().collect::<Vec<_>>(), examples, lambda);
    }

    /// By horizon, then by term.
    pub fn terms(&self, case: &Case) -> [[f32; 7]; 3] {
        let features = self.features(Self::unscaled(case), case.patent);
        let mut terms = [[0.0; 7]; 3];
        for (column, value) in features.entries() {
            let term = self.column(column).0 as usize;
            for horizon in Horizon::ALL {
                terms[horizon.index()][term] += value * self.weights.get(column, horizon);
            }
        }
        terms
    }

    pub fn link_terms(&self, case: &Case, horizon: Horizon) -> Vec<LinkTerm> {
        let term = |(position, fact): (usize, &facts::LinkFact)| LinkTerm {
            weight: self.weights.get(1 + position, horizon) / self.scaler.deviation(position),
            edges: fact.records(case).collect(),
        };
        LINK_FACTS.iter().enumerate().map(term).collect()
    }

    pub fn width(&self) -> usize {
        1 + self.scaler.len() + self.vocabulary.len()
    }

    fn features(&self, dense: Vec<f32>, patent: &Patent) -> Features {
        Features::new(self.scaler.apply(dense), self.vocabulary.tags(patent))
    }

    fn columns(&self) -> impl Iterator<Item = Column> {
        (0..self.width()).map(|column| self.column(column).1)
    }

    fn column(&self, column: usize) -> (Term, Column) {
        // The intercept's term does not matter: each term is centred before it is shown.
        let Some(dense) = column.checked_sub(1) else { return (Term::Field, Column::INTERCEPT) };
        let fact = |prior| Column { prior: prior * self.scaler.deviation(dense), spread: FACT_SPREAD };
        if let Some(link) = LINK_FACTS.get(dense) {
            (Term::Neighbours, fact(link.prior))
        } else if let Some(other) = FACTS.get(dense - LINK_FACTS.len()) {
            (other.term, fact(other.prior))
        } else if dense < self.scaler.len() {
            (Term::Text, Column { prior: 0.0, spread: TEXT_SPREAD })
        } else {
            let (term, spread) = self.vocabulary.term_and_spread(dense - self.scaler.len());
            (term, Column { prior: 0.0, spread: spread * self.tag_freedom })
        }
    }
}

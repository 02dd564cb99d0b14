//! What a classifier reads of a document: its vector, its TF-IDF, and those of its nearest documents.
//!
//! The neighbours need no labels. They carry a few labels across a whole cluster, and they lend a short
//! title the words that it lacks.

use std::{num::NonZeroUsize, sync::Arc};

use citecast_device::{Device, dot};
use citecast_neighbors::{Nearest, Search, SearchSettings, Timeline, Vectors};
use rayon::prelude::*;

use super::logistic::Linear;
use crate::{
    Codes,
    embedder::add_scaled,
    terms::{Counts, Vocabulary},
};

const NEIGHBOURS: usize = 10;
/// In a small pool the nearest are not near, so there is one neighbour for this many documents.
const DOCUMENTS_PER_NEIGHBOUR: usize = 50;
/// The neighbours' part in a document's features.
const CONTEXT: f32 = 0.5;
/// How far down each list of earlier neighbours to look for a document's later ones.
const LIST_DEPTH: usize = 30;

/// Sorted by position.
pub type Sparse = Vec<(u32, f32)>;

#[derive(Debug, Clone, Default)]
pub struct Features {
    pub dense: Vec<f32>,
    pub sparse: Sparse,
}

impl Features {
    pub fn dot(&self, other: &Self) -> f32 {
        let (mut sum, mut mine, mut theirs) = (dot(&self.dense, &other.dense), 0, 0);
        while let (Some(a), Some(b)) = (self.sparse.get(mine), other.sparse.get(theirs)) {
            sum += if a.0 == b.0 { a.1 * b.1 } else { 0.0 };
            (mine, theirs) = (mine + usize::from(a.0 <= b.0), theirs + usize::from(b.0 <= a.0));
        }
        sum
    }

    /// Its product with itself.
    pub fn square(&self) -> f32 {
        dot(&self.dense, &self.dense) + self.sparse.iter().map(|(_, value)| value * value).sum::<f32>()
    }
}

/// Each part is empty or has a row for every document.
#[derive(Default)]
pub struct Pool {
    vectors: Option<Arc<Codes>>,
    words: Vec<Sparse>,
    neighbours: Vec<Vec<u32>>,
}

impl Pool {
    /// `vectors` is row-major.
    pub fn of_vectors(dim: usize, vectors: &[f32]) -> Self {
        let mut codes = Codes::new(dim);
        codes.extend(vectors);
        Self { vectors: Some(Arc::new(codes)), ..Self::default() }
    }

    pub fn of_words(texts: &[&str]) -> Self {
        Self { words: tf_idf(&Vocabulary::new(texts, 2), texts), ..Self::default() }
    }

    /// With all three parts, for texts that are not in a corpus.
    pub fn whole(texts: &[&str], dim: usize, vectors: Vec<f32>) -> Self {
        Self::with_vocabulary(texts, dim, vectors, &Vocabulary::new(texts, 2))
    }

    pub(super) fn with_vocabulary(
        texts: &[&str],
        dim: usize,
        vectors: Vec<f32>,
        vocabulary: &Vocabulary,
    ) -> Self {
        if texts.is_empty() {
            return Self::default();
        }
        let pool = Self::of_vectors(dim, &vectors);
        let (vectors, timeline) =
            (Vectors::new(dim, vectors), Timeline::in_blocks(texts.len(), NonZeroUsize::MIN));
        let settings = SearchSettings { k: LIST_DEPTH, ..SearchSettings::default() };
        let nearest =
            Search::new(&vectors, &timeline, settings, Device::Cpu).nearest(0..texts.len(), &[], &|_, _| ());
        Self { words: tf_idf(vocabulary, texts), neighbours: both_ways(&nearest, texts.len()), ..pool }
    }

    /// With the texts' vocabulary. `nearest` may end before the texts do.
    pub(super) fn of_corpus(texts: &[String], vectors: Arc<Codes>, nearest: &Nearest) -> (Self, Vocabulary) {
        let ((vocabulary, counts), neighbours) =
            rayon::join(|| Vocabulary::with_counts(texts, 2), || both_ways(nearest, texts.len()));
        let words = counts.into_par_iter().map(|counts| weigh(&vocabulary, counts)).collect();
        (Self { vectors: Some(vectors), words, neighbours }, vocabulary)
    }

    pub(super) fn own(&self, row: usize) -> Features {
        Features {
            dense: self.vectors.as_ref().map(|vectors| vectors.vector(row)).unwrap_or_default(),
            sparse: self.words.get(row).cloned().unwrap_or_default(),
        }
    }

    pub(super) fn in_context(&self, row: usize) -> Features {
        let mut blend = Features::default();
        for (other, share) in self.shares(row) {
            let Features { dense, sparse } = self.own(other);
            blend.dense.resize(dense.len(), 0.0);
            add_scaled(&mut blend.dense, share, &dense);
            blend.sparse.extend(sparse.into_iter().map(|(position, value)| (position, share * value)));
        }
        blend.sparse.sort_by_key(|&(position, _)| position);
        let total = |run: &[(u32, f32)]| (run[0].0, run.iter().map(|&(_, value)| value).sum());
        blend.sparse = blend.sparse.chunk_by(|a, b| a.0 == b.0).map(total).collect();
        blend
    }

    /// The model's score for every document [in context](Self::in_context). It is linear, so blending the
    /// scores does the work of blending the features.
    pub(super) fn scores(&self, model: &Linear) -> Vec<f32> {
        let rows: Vec<u32> = (0..self.words.len() as u32).collect();
        let dense = self.vectors.as_ref().map_or(vec![0.0; rows.len()], |v| v.products(&model.dense, &rows));
        let own: Vec<_> =
            self.words.par_iter().zip(dense).map(|(words, dense)| dense + model.rest(words)).collect();
        let blend = |row| self.shares(row).map(|(other, share)| share * own[other]).sum();
        (0..rows.len()).into_par_iter().map(blend).collect()
    }

    /// They add up to one.
    fn shares(&self, row: usize) -> impl Iterator<Item = (usize, f32)> {
        let neighbours = self.neighbours.get(row).map_or(&[][..], Vec::as_slice);
        let own = if neighbours.is_empty() { 1.0 } else { 1.0 - CONTEXT };
        neighbours
            .iter()
            .map(move |&other| (other as usize, CONTEXT / neighbours.len() as f32))
            .chain([(row, own)])
    }
}

fn tf_idf(vocabulary: &Vocabulary, texts: &[&str]) -> Vec<Sparse> {
    texts.par_iter().map(|text| weigh(vocabulary, vocabulary.counts(text))).collect()
}

/// TF-IDF, of unit length.
fn weigh(vocabulary: &Vocabulary, counts: Counts) -> Sparse {
    let weight =
        |(id, count): (u32, u32)| (id, (1.0 + (count as f32).ln()) * vocabulary.rarities[id as usize]);
    let weights: Sparse = counts.into_iter().map(weight).collect();
    let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
    weights.into_iter().map(|(id, weight)| (id, weight / length)).collect()
}

/// Each document's nearest, earlier or later, from lists of earlier ones.
fn both_ways(nearest: &Nearest, documents: usize) -> Vec<Vec<u32>> {
    let wanted = NEIGHBOURS.min(documents / DOCUMENTS_PER_NEIGHBOUR);
    let mut lists = vec![Vec::<(f32, u32)>::new(); documents];
    for (list, row) in nearest.lists().zip(0_u32..) {
        for neighbour in list.iter().take(LIST_DEPTH) {
            for (from, to) in [(row, neighbour.row.0), (neighbour.row.0, row)] {
                let list = &mut lists[from as usize];
                let place = list.partition_point(|&(similarity, _)| similarity >= neighbour.similarity);
                if place < wanted {
                    list.truncate(wanted - 1);
                    list.insert(place, (neighbour.similarity, to));
                }
            }
        }
    }
    lists.into_iter().map(|list| list.iter().map(|&(_, row)| row).collect()).collect()
}

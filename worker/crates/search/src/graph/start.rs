//! The network's first weights. A word starts as the teacher's vector of that word alone, in the teacher's
//! main directions and scaled by its rarity, so that even a rare word starts beside its synonyms.

use std::collections::{BTreeMap, HashMap};

use citecast_device::{dot, normalize};
use rand::RngExt;
use rayon::prelude::*;

use super::{
    network::{DIM, shapes},
    reading::SPARE_ROWS,
};
use crate::{
    Embedder, Report, Result,
    embedder::{add_scaled, centre},
    seeded,
    terms::{Vocabulary, terms},
};

const MOST_WORDS: usize = 30_000;
const POWER_ITERATIONS: usize = 12;

pub struct Start {
    pub rows: BTreeMap<String, u32>,
    pub values: [Vec<f32>; 7],
    /// At most [`DIM`] orthogonal directions in the teacher's space.
    axes: Vec<Vec<f32>>,
}

impl Start {
    pub fn new(texts: &[String], teacher: &dyn Embedder, report: Report) -> Result<Self> {
        let vocabulary = Vocabulary::new(texts, 2);
        let mut stems: Vec<_> = vocabulary.stems().filter(|&(_, id)| (id as usize) < MOST_WORDS).collect();
        stems.sort_unstable_by_key(|&(_, id)| id);
        let spellings = spellings(texts);
        let words: Vec<_> = stems.iter().map(|(stem, _)| spellings[*stem]).collect();
        let mut vectors = teacher.embed(&words, report)?;
        centre(&mut vectors, teacher.dim());
        let mut start = Self {
            rows: stems.iter().map(|&(stem, id)| (stem.to_owned(), SPARE_ROWS as u32 + id)).collect(),
            values: Default::default(),
            axes: main_axes(&vectors, teacher.dim()),
        };

        let mut rng = seeded(0);
        let bound = (3.0 / DIM as f32).sqrt();
        start.values = shapes(SPARE_ROWS).map(|(name, [height, width])| match name {
            "gate" | "update" => vec![0.0; height * width],
            _ => (0..height * width).map(|_| rng.random_range(-bound..bound)).collect(),
        });
        let rarest = vocabulary.rarities.last().copied().unwrap_or(1.0);
        for (vector, rarity) in vectors.chunks_exact(teacher.dim()).zip(&vocabulary.rarities) {
            let projected = start.project(vector);
            start.values[0].extend(projected.iter().map(|value| value * rarity / rarest));
        }
        Ok(start)
    }

    /// A centred vector of the teacher's, as a unit vector of the network's.
    pub fn project(&self, vector: &[f32]) -> Vec<f32> {
        let mut projected: Vec<_> = self.axes.iter().map(|axis| dot(axis, vector)).collect();
        projected.resize(DIM, 0.0);
        let _ = normalize(&mut projected);
        projected
    }
}

/// The shortest word behind each stem. A stem itself is often no word.
fn spellings(texts: &[String]) -> HashMap<String, &str> {
    let mut spellings = HashMap::<_, &str>::new();
    for text in texts {
        for term in terms(text) {
            let word = &text[term.span];
            let known = spellings.entry(term.stem).or_insert(word);
            *known = std::cmp::min_by_key(*known, word, |word| word.len());
        }
    }
    spellings
}

/// The span of the first principal components, by orthogonal iteration on the covariance.
fn main_axes(vectors: &[f32], dim: usize) -> Vec<Vec<f32>> {
    let row_of_covariance = |row: usize| {
        let mut sum = vec![0.0; dim];
        vectors.chunks_exact(dim).for_each(|vector| add_scaled(&mut sum, vector[row], vector));
        sum
    };
    let covariance: Vec<_> = (0..dim).into_par_iter().map(row_of_covariance).collect();
    let mut axes = covariance[..DIM.min(dim)].to_vec();
    for _ in 0..POWER_ITERATIONS {
        for at in 0..axes.len() {
            let mut axis: Vec<_> = covariance.iter().map(|row| dot(row, &axes[at])).collect();
            for earlier in &axes[..at] {
                let overlap = dot(&axis, earlier);
                add_scaled(&mut axis, -overlap, earlier);
            }
            let _ = normalize(&mut axis);
            axes[at] = axis;
        }
    }
    axes
}

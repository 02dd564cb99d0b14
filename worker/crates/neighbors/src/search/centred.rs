//! Similarities in int8, measured from a point amid the vectors.
//!
//! With `q = o + q'` and `x = o + x'`, `q · x = q' · x' + o · x' + q · o`. Only the first term is rounded,
//! and the last is the same for every `x`, so it is left out. Without this, an encoder whose vectors all
//! point nearly one way would spend its few bits on what they share.

use citecast_device::{Int8Columns, Int8Rows, add, dot};
use serde::{Deserialize, Serialize};

use super::SPARE_CANDIDATES;

#[derive(Clone, Serialize, Deserialize)]
pub struct Origin(Vec<f32>);

/// Vectors to be scored against many queries.
pub struct Targets {
    columns: Int8Columns,
    /// `o · x'`
    offsets: Vec<f32>,
}

impl Origin {
    /// The mean of the first few of `rows`: a query whose past ends among those gets all of them anyway.
    pub fn of(dim: usize, rows: &[f32]) -> Self {
        let first = rows.chunks_exact(dim).take(SPARE_CANDIDATES);
        let count = first.len().max(1) as f32;
        Self((0..dim).map(|at| first.clone().map(|row| row[at]).sum::<f32>() / count).collect())
    }

    pub fn dim(&self) -> usize {
        self.0.len()
    }

    /// Row-major.
    pub fn centre<'a>(&self, vectors: impl IntoIterator<Item = &'a [f32]>) -> Vec<f32> {
        let mut centred = Vec::new();
        for vector in vectors {
            centred.extend(vector.iter().zip(&self.0).map(|(value, origin)| value - origin));
        }
        centred
    }

    pub fn queries(&self, vectors: &[f32]) -> Int8Rows {
        Int8Rows::new(self.dim(), &self.centre(vectors.chunks_exact(self.dim())))
    }

    pub fn targets<'a>(&self, vectors: impl IntoIterator<Item = &'a [f32]>) -> Targets {
        let centred = self.centre(vectors);
        let rows = centred.chunks_exact(self.dim());
        Targets {
            offsets: rows.clone().map(|row| dot(&self.0, row)).collect(),
            columns: Int8Columns::new(self.dim(), rows),
        }
    }
}

impl Targets {
    /// Hands `visit` each query's position and its scores, which rank the targets as similarity does.
    pub fn score(&self, queries: &Int8Rows, mut visit: impl FnMut(usize, &[f32])) {
        queries.product(&self.columns, |query, scores| {
            add(scores, &self.offsets);
            visit(query, scores);
        });
    }
}

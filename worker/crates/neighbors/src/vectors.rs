//! Text vectors in grant order.

use citecast_corpus::Row;

/// A row-major matrix whose rows have unit length, so that a dot product is a cosine.
#[derive(Debug, Clone, PartialEq)]
pub struct Vectors {
    dim: usize,
    values: Vec<f32>,
}

impl Vectors {
    /// # Panics
    /// If `values` is not a whole number of rows.
    pub fn new(dim: usize, values: Vec<f32>) -> Self {
        assert!(dim > 0 && values.len().is_multiple_of(dim), "{} values in rows of {dim}", values.len());
        Self { dim, values }
    }

    pub fn dim(&self) -> usize {
        self.dim
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn row(&self, row: Row) -> &[f32] {
        &self.values[row.index() * self.dim..][..self.dim]
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }
}

//! Text vectors in grant order.

use std::ops::Range;

use citecast_corpus::Row;
use safetensors::Dtype;

use crate::{
    Error,
    stored::{Format, tensor},
};

const FORMAT: Format = Format { kind: "vectors", version: 1 };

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

    /// No vectors yet, and room for `rows` of them.
    pub fn with_capacity(dim: usize, rows: usize) -> Self {
        Self::new(dim, Vec::with_capacity(rows * dim))
    }

    pub fn append(&mut self, later: Self) -> Result<(), Error> {
        if later.dim != self.dim {
            return Err(Error::Dimensions { expected: self.dim, found: later.dim });
        }
        self.values.extend(later.values);
        Ok(())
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
        self.rows(row.index()..row.index() + 1)
    }

    pub fn rows(&self, rows: Range<usize>) -> &[f32] {
        &self.values[rows.start * self.dim..rows.end * self.dim]
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.write([("vectors", tensor(Dtype::F32, &[self.len(), self.dim], &self.values))])
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        match FORMAT.read(bytes)?.get("vectors", Dtype::F32)? {
            ([_, 0], _) => Err(FORMAT.damaged("the rows are empty")),
            ([_, dim], values) => Ok(Self::new(dim, values)),
        }
    }
}

//! Unit vectors in eight bits. A scan of them is limited by memory, so a quarter of the size is four times
//! the speed, for an error in a cosine of about 0.001.

use citecast_device::{quantize, vectorized};
use rayon::prelude::*;

use crate::embedder::add_scaled;

/// The mean of many rows is taken over about this many.
const MEAN_SAMPLE: usize = 2048;
/// Rows for one task of a scan.
const BLOCK: usize = 4096;

pub struct Codes {
    dim: usize,
    codes: Vec<i8>,
    scales: Vec<f32>,
}

impl Codes {
    pub fn new(dim: usize) -> Self {
        Self { dim, codes: Vec::new(), scales: Vec::new() }
    }

    /// `vectors` is row-major.
    pub fn extend(&mut self, vectors: &[f32]) {
        self.codes.reserve(vectors.len());
        for vector in vectors.chunks_exact(self.dim) {
            let (codes, scale) = quantize(vector);
            self.codes.extend(&codes[..self.dim]);
            self.scales.push(scale);
        }
    }

    pub(crate) fn dim(&self) -> usize {
        self.dim
    }

    pub(crate) fn len(&self) -> usize {
        self.scales.len()
    }

    pub(crate) fn vector(&self, row: usize) -> Vec<f32> {
        self.row(row).iter().map(|&code| f32::from(code) * self.scales[row]).collect()
    }

    /// The mean of `rows`, from an even sample of them.
    pub(crate) fn centre(&self, rows: &[u32]) -> Vec<f32> {
        let sample = rows.iter().step_by(rows.len() / MEAN_SAMPLE + 1);
        let (mut mean, weight) = (vec![0.0; self.dim], 1.0 / sample.len() as f32);
        sample.for_each(|&row| add_scaled(&mut mean, weight, &self.vector(row as usize)));
        mean
    }

    /// The product of `query` with each of `rows`.
    pub(crate) fn products(&self, query: &[f32], rows: &[u32]) -> Vec<f32> {
        let (query, scale) = quantize(query);
        let query: Vec<i16> = query[..self.dim].iter().map(|&code| code.into()).collect();
        let mut products = vec![0.0; rows.len()];
        products.par_chunks_mut(BLOCK).zip(rows.par_chunks(BLOCK)).for_each(|(products, rows)| {
            vectorized(
                #[inline(always)]
                || {
                    for (product, &row) in products.iter_mut().zip(rows) {
                        let pairs = self.row(row as usize).iter().zip(&query);
                        let sum: i32 = pairs.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
                        *product = sum as f32 * scale * self.scales[row as usize];
                    }
                },
            );
        });
        products
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[i8] {
        &self.codes[row * self.dim..][..self.dim]
    }
}

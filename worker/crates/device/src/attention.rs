//! Attention on the CPU and its gradient, one head of one sequence at a time.

use std::ops::Range;

use rten_gemm::GemmInputB;
use rten_simd::SimdOp;
use rten_tensor::{Matrix, MatrixLayout};
use rten_vecmath::Softmax;

use crate::{
    matrix::multiply,
    simd::{sum_pairs, vectorized},
};

/// Which rows attend to which: each span of `queries` to its span of `keys`.
#[derive(Debug, Clone, Copy)]
pub struct Attention<'a> {
    pub queries: &'a [Range<usize>],
    pub keys: &'a [Range<usize>],
    pub heads: usize,
}

/// One head's columns of one sequence's rows.
struct Block {
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Block {
    fn of<'a>(&self, matrix: Matrix<'a, f32>) -> Matrix<'a, f32> {
        matrix.slice((self.rows.clone(), self.columns.clone()))
    }

    /// Sets this block of `matrix`, whose rows are `width` long, to `factor · a · b`.
    fn set(
        &self,
        matrix: &mut [f32],
        width: usize,
        [a, b]: [Matrix<f32>; 2],
        factor: f32,
        spare: &mut Vec<f32>,
    ) {
        multiply(a, GemmInputB::Unpacked(b), factor, spare);
        for (row, values) in self.rows.clone().zip(spare.chunks_exact(self.columns.len())) {
            matrix[row * width..][self.columns.clone()].copy_from_slice(values);
        }
    }
}

impl Attention<'_> {
    /// `softmax(Q · Kᵀ / √d) · V`. `keep` is shown each block's weights, which [`Self::backward`] needs.
    pub(crate) fn forward(
        &self,
        [query, key, value]: [Matrix<f32>; 3],
        mut keep: impl FnMut(&[f32]),
    ) -> Vec<f32> {
        let width = query.cols();
        let mut output = vec![0.0; query.rows() * width];
        let (mut weights, mut spare) = (Vec::new(), Vec::new());
        for (asking, asked) in self.blocks(width) {
            let keys = GemmInputB::Unpacked(asked.of(key).transposed());
            multiply(asking.of(query), keys, self.scale(width), &mut weights);
            for row in weights.chunks_exact_mut(asked.rows.len()) {
                Softmax::new_mut(row).dispatch();
            }
            keep(&weights);
            let weights = Matrix::from_data([asking.rows.len(), asked.rows.len()], weights.as_slice());
            asking.set(&mut output, width, [weights, asked.of(value)], 1.0, &mut spare);
        }
        output
    }

    /// The gradients of the query, the key and the value, from the output's.
    pub(crate) fn backward(
        &self,
        inputs @ [query, key, value]: [Matrix<f32>; 3],
        mut kept: &[f32],
        gradient: Matrix<f32>,
    ) -> [Vec<f32>; 3] {
        let (width, scale) = (query.cols(), self.scale(query.cols()));
        let [mut of_query, mut of_key, mut of_value] = inputs.map(|input| vec![0.0; input.rows() * width]);
        let (mut of_scores, mut spare) = (Vec::new(), Vec::new());
        for (asking, asked) in self.blocks(width) {
            let shape = [asking.rows.len(), asked.rows.len()];
            let weights = kept.split_off(..shape[0] * shape[1]).expect("every block's weights were kept");
            let gradient = asking.of(gradient);
            multiply(gradient, GemmInputB::Unpacked(asked.of(value).transposed()), 1.0, &mut of_scores);
            vectorized(
                #[inline(always)]
                || {
                    for (row, weights) in
                        of_scores.chunks_exact_mut(shape[1]).zip(weights.chunks_exact(shape[1]))
                    {
                        let mean = sum_pairs(row, weights, |slope, weight| slope * weight);
                        row.iter_mut()
                            .zip(weights)
                            .for_each(|(slope, weight)| *slope = weight * (*slope - mean));
                    }
                },
            );
            let [weights, of_scores] = [weights, &of_scores].map(|values| Matrix::from_data(shape, values));
            asked.set(&mut of_value, width, [weights.transposed(), gradient], 1.0, &mut spare);
            asked.set(&mut of_key, width, [of_scores.transposed(), asking.of(query)], scale, &mut spare);
            asking.set(&mut of_query, width, [of_scores, asked.of(key)], scale, &mut spare);
        }
        [of_query, of_key, of_value]
    }

    pub(crate) fn scale(&self, width: usize) -> f32 {
        ((width / self.heads) as f32).sqrt().recip()
    }

    fn blocks(&self, width: usize) -> impl Iterator<Item = (Block, Block)> {
        let depth = width / self.heads;
        self.queries.iter().zip(self.keys).flat_map(move |(queries, keys)| {
            (0..width).step_by(depth).map(move |first| {
                let block = |rows: &Range<usize>| Block { rows: rows.clone(), columns: first..first + depth };
                (block(queries), block(keys))
            })
        })
    }
}

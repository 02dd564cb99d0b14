//! Each layer on the CPU: its output, and a function from the output's gradient to the inputs'.

use super::{Attention, EPSILON};
use crate::{
    matrix::{Values, product},
    simd::{sum_pairs, vectorized},
};

/// It is told which inputs' gradients are wanted.
pub trait Pullback<const N: usize>:
    FnOnce(Values, [bool; N]) -> [Option<Values>; N] + Send + 'static
{
}

impl<const N: usize, F> Pullback<N> for F where
    F: FnOnce(Values, [bool; N]) -> [Option<Values>; N] + Send + 'static
{
}

pub fn linear([x, weight, bias]: [Values; 3], relu: bool) -> (Values, impl Pullback<3>) {
    let (width, floor) = (weight.width(), if relu { 0.0 } else { f32::NEG_INFINITY });
    let mut y = product(x.matrix(), weight.matrix());
    let bias = bias.slice();
    vectorized(
        #[inline(always)]
        || {
            for row in y.chunks_exact_mut(width) {
                row.iter_mut()
                    .zip(bias)
                    .for_each(|(y, bias)| *y = if *y + bias < floor { floor } else { *y + bias });
            }
        },
    );
    let y = Values::in_rows(y, width);
    let output = y.clone();
    let pullback = move |mut gradient: Values, [of_x, of_weight, of_bias]: [bool; 3]| {
        if relu {
            let passed =
                gradient.slice().iter().zip(y.slice()).map(|(&slope, &y)| if y > 0.0 { slope } else { 0.0 });
            gradient = Values::in_rows(passed.collect(), width);
        }
        [
            of_x.then(|| {
                Values::in_rows(product(gradient.matrix(), weight.matrix().transposed()), x.width())
            }),
            of_weight.then(|| Values::in_rows(product(x.matrix().transposed(), gradient.matrix()), width)),
            of_bias.then(|| column_sums(&gradient, gradient.slice(), |slope, _| slope)),
        ]
    };
    (output, pullback)
}

pub fn add_norm([x, residual, scale, shift]: [Values; 4]) -> (Values, impl Pullback<4>) {
    let width = x.width();
    let mut standard: Vec<f32> =
        x.slice().iter().zip(residual.slice()).map(|(x, residual)| x + residual).collect();
    let (mut y, mut sharpness) = (vec![0.0; standard.len()], Vec::new());
    vectorized(
        #[inline(always)]
        || {
            let (scale, shift) = (scale.slice(), shift.slice());
            for (row, y) in standard.chunks_exact_mut(width).zip(y.chunks_exact_mut(width)) {
                let mean = sum_pairs(row, row, |value, _| value) / width as f32;
                let variance = sum_pairs(row, row, |a, b| (a - mean) * (b - mean)) / width as f32;
                let factor = (variance + EPSILON).sqrt().recip();
                sharpness.push(factor);
                for ((value, y), (scale, shift)) in row.iter_mut().zip(y).zip(scale.iter().zip(shift)) {
                    *value = (*value - mean) * factor;
                    *y = *value * scale + shift;
                }
            }
        },
    );
    let pullback = move |gradient: Values, [_, _, of_scale, of_shift]: [bool; 4]| {
        let mut of_sum = gradient.slice().to_vec();
        vectorized(
            #[inline(always)]
            || {
                let scale = scale.slice();
                for ((row, standard), factor) in
                    of_sum.chunks_exact_mut(width).zip(standard.chunks_exact(width)).zip(sharpness)
                {
                    row.iter_mut().zip(scale).for_each(|(slope, scale)| *slope *= scale);
                    let mean = sum_pairs(row, row, |slope, _| slope) / width as f32;
                    let along = sum_pairs(row, standard, |slope, value| slope * value) / width as f32;
                    row.iter_mut()
                        .zip(standard)
                        .for_each(|(slope, value)| *slope = factor * (*slope - mean - value * along));
                }
            },
        );
        let of_sum = Values::in_rows(of_sum, width);
        [
            Some(of_sum.clone()),
            Some(of_sum),
            of_scale.then(|| column_sums(&gradient, &standard, |slope, value| slope * value)),
            of_shift.then(|| column_sums(&gradient, &standard, |slope, _| slope)),
        ]
    };
    (Values::in_rows(y, width), pullback)
}

pub fn attend(inputs: [Values; 3], attention: Attention) -> (Values, impl Pullback<3> + use<>) {
    let (width, mut weights) = (inputs[0].width(), Vec::new());
    let output =
        attention.forward(inputs.each_ref().map(Values::matrix), |block| weights.extend_from_slice(block));
    let (queries, keys, heads) = (attention.queries.to_vec(), attention.keys.to_vec(), attention.heads);
    let pullback = move |gradient: Values, _: [bool; 3]| {
        Attention { queries: &queries, keys: &keys, heads }
            .backward(inputs.each_ref().map(Values::matrix), &weights, gradient.matrix())
            .map(|values| Some(Values::in_rows(values, width)))
    };
    (Values::in_rows(output, width), pullback)
}

/// The sum down each column of `term(a, b)`.
fn column_sums(a: &Values, b: &[f32], term: impl Fn(f32, f32) -> f32) -> Values {
    let width = a.width();
    let mut sums = vec![0.0; width];
    vectorized(
        #[inline(always)]
        || {
            for (a, b) in a.slice().chunks_exact(width).zip(b.chunks_exact(width)) {
                sums.iter_mut().zip(a).zip(b).for_each(|((sum, &a), &b)| *sum += term(a, b));
            }
        },
    );
    Values::new(sums, [width])
}

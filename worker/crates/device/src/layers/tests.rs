//! The tuned layers against burn's own operations and burn's own derivatives.

use burn::{
    backend::Autodiff,
    module::Param,
    nn::{LayerNormConfig, Linear},
    prelude::*,
    tensor::Tolerance,
};

use super::{Attention, Layers, stock};
use crate::Cpu;

type B = Autodiff<Cpu>;

const WIDTH: usize = 40;

fn waves<const D: usize>(shape: [usize; D], pitch: f32) -> Tensor<B, D> {
    let values = (0..shape.iter().product()).map(|at: usize| (at as f32 * pitch).sin()).collect();
    Tensor::from_data(TensorData::new(values, shape), &Default::default())
}

/// The output and every input's gradient. A bias comes as a single row.
fn outcome<const N: usize>(
    rows: [usize; N],
    layer: impl Fn([Tensor<B, 2>; N]) -> Tensor<B, 2>,
) -> Vec<TensorData> {
    let inputs: [_; N] = std::array::from_fn(|n| waves([rows[n], WIDTH], 0.7 + n as f32).require_grad());
    let output = layer(inputs.clone());
    let gradients = (output.clone() * waves(output.dims(), 0.37)).sum().backward();
    let of_inputs = inputs.iter().map(|input| input.grad(&gradients).unwrap().into_data());
    of_inputs.chain([output.into_data()]).collect()
}

fn assert_agree(tuned: Vec<TensorData>, stock: Vec<TensorData>) {
    for (tuned, stock) in tuned.iter().zip(&stock) {
        tuned.assert_approx_eq::<f32>(stock, Tolerance::rel_abs(1e-4, 1e-4));
    }
}

fn param<const D: usize>(tensor: Tensor<B, D>) -> Param<Tensor<B, D>> {
    Param::initialized(Default::default(), tensor)
}

#[test]
fn linear_agrees_with_burn() {
    for relu in [false, true] {
        let [tuned, stock] = [B::affine, stock::linear].map(|linear| {
            outcome([9, WIDTH, 1], |[x, weight, bias]| {
                linear(x, &Linear { weight: param(weight), bias: Some(param(bias.squeeze_dim(0))) }, relu)
            })
        });
        assert_agree(tuned, stock);
    }
}

#[test]
fn add_norm_agrees_with_burn() {
    let [tuned, stock] = [B::add_norm, stock::add_norm].map(|add_norm| {
        outcome([9, 9, 1, 1], |[x, residual, scale, shift]| {
            let mut norm = LayerNormConfig::new(WIDTH).init(&Default::default());
            (norm.gamma, norm.beta) = (param(scale.squeeze_dim(0)), Some(param(shift.squeeze_dim(0))));
            add_norm(x, residual, &norm)
        })
    });
    assert_agree(tuned, stock);
}

#[test]
fn attention_agrees_with_burn_and_ignores_padding() {
    let attention = Attention { queries: &[0..3, 3..6, 6..9], keys: &[0..1, 7..14, 14..18], heads: 4 };
    let [tuned, stock] =
        [B::attend, stock::attend].map(|attend| outcome([9, 21, 21], |inputs| attend(inputs, attention)));
    assert_agree(tuned, stock);
}

//! Joins the [tuned](super::tuned) layers to burn's CPU back end, with and without autodiff.

use std::fmt;

use burn::{
    backend::{
        Autodiff,
        autodiff::{
            checkpoint::{base::Checkpointer, strategy::NoCheckpointing},
            grads::Gradients,
            ops::{Backward, Ops},
        },
    },
    module::Param,
    nn::{LayerNorm, Linear},
    prelude::*,
    tensor::{TensorPrimitive, ops::FloatTensor},
};

use super::{
    Attention, Layers,
    tuned::{self, Pullback},
};
use crate::{Cpu, matrix::Values};

pub trait OnCpu: Backend {
    fn apply<const N: usize, P: Pullback<N>>(
        inputs: [FloatTensor<Self>; N],
        layer: impl FnOnce([Values; N]) -> (Values, P),
    ) -> FloatTensor<Self>;
}

impl OnCpu for Cpu {
    fn apply<const N: usize, P: Pullback<N>>(
        inputs: [FloatTensor<Self>; N],
        layer: impl FnOnce([Values; N]) -> (Values, P),
    ) -> FloatTensor<Self> {
        layer(inputs.map(Values::of)).0.0
    }
}

impl OnCpu for Autodiff<Cpu> {
    fn apply<const N: usize, P: Pullback<N>>(
        inputs: [FloatTensor<Self>; N],
        layer: impl FnOnce([Values; N]) -> (Values, P),
    ) -> FloatTensor<Self> {
        let (output, pullback) = layer(inputs.each_ref().map(|input| Values::of(input.primitive.clone())));
        let nodes = inputs.each_ref().map(|input| input.node.clone());
        Step(pullback).prepare::<NoCheckpointing>(nodes).compute_bound().stateless(output.0)
    }
}

struct Step<P>(P);

impl<P> fmt::Debug for Step<P> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a tuned layer")
    }
}

impl<const N: usize, P: Pullback<N>> Backward<Cpu, N> for Step<P> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let wanted = ops.parents.each_ref().map(Option::is_some);
        let found = self.0(Values::of(gradients.consume::<Cpu>(&ops.node)), wanted);
        for (parent, gradient) in ops.parents.into_iter().zip(found) {
            if let Some((parent, gradient)) = parent.zip(gradient) {
                gradients.register::<Cpu>(parent.id, gradient.0);
            }
        }
    }
}

impl<B: OnCpu> Layers for B {
    const IS_GPU: bool = false;

    fn affine(x: Tensor<B, 2>, linear: &Linear<B>, relu: bool) -> Tensor<B, 2> {
        let bias = or_zeros(&linear.bias, linear.weight.dims()[1]);
        wrap(B::apply([raw(x), raw(linear.weight.val()), bias], |inputs| tuned::linear(inputs, relu)))
    }

    fn add_norm(x: Tensor<B, 2>, residual: Tensor<B, 2>, norm: &LayerNorm<B>) -> Tensor<B, 2> {
        let shift = or_zeros(&norm.beta, x.dims()[1]);
        wrap(B::apply([raw(x), raw(residual), raw(norm.gamma.val()), shift], tuned::add_norm))
    }

    fn attend(query_key_value: [Tensor<B, 2>; 3], attention: Attention) -> Tensor<B, 2> {
        wrap(B::apply(query_key_value.map(raw), |inputs| tuned::attend(inputs, attention)))
    }
}

fn raw<B: Backend, const D: usize>(tensor: Tensor<B, D>) -> FloatTensor<B> {
    tensor.into_primitive().tensor()
}

fn wrap<B: Backend>(raw: FloatTensor<B>) -> Tensor<B, 2> {
    Tensor::from_primitive(TensorPrimitive::Float(raw))
}

fn or_zeros<B: Backend>(bias: &Option<Param<Tensor<B, 1>>>, width: usize) -> FloatTensor<B> {
    raw(bias.as_ref().map_or_else(|| Tensor::zeros([width], &Default::default()), Param::val))
}

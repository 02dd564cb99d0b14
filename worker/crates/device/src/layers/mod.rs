//! The layers of a transformer that is being trained, as an extension of a burn back end.
//!
//! A model is written once against [`Layers`]. A GPU takes burn's own operations, which it fuses. On the CPU
//! each layer is one step of the autodiff graph, with its gradient in closed form.

mod cpu;
#[cfg(any(feature = "cuda", test))]
mod stock;
#[cfg(test)]
mod tests;
mod tuned;

use burn::{
    nn::{LayerNorm, Linear},
    prelude::*,
};

pub use crate::attention::Attention;

/// Of every [`LayerNorm`]: burn's default.
const EPSILON: f32 = 1e-5;

/// Every tensor has a row for each token.
pub trait Layers: Backend {
    /// A GPU wants one large batch at a time, with every sequence padded to the same number of rows.
    const IS_GPU: bool;

    fn affine(x: Tensor<Self, 2>, linear: &Linear<Self>, relu: bool) -> Tensor<Self, 2>;

    /// `norm(x + residual)`
    fn add_norm(x: Tensor<Self, 2>, residual: Tensor<Self, 2>, norm: &LayerNorm<Self>) -> Tensor<Self, 2>;

    fn attend(query_key_value: [Tensor<Self, 2>; 3], attention: Attention) -> Tensor<Self, 2>;
}

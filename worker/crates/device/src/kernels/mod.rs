//! The operations that a transformer spends its time in, as an extension of a burn back end.
//!
//! A model is written once against [`Kernels`]. [`Stock`] provides them from burn's own operations,
//! for the GPU; [`Tuned`] provides them for the CPU, with packed weights and no padding.

mod stock;
mod tuned;

use std::{fmt, ops::Range, str::FromStr};

use burn::tensor::{Device, Tensor, backend::Backend};
use serde::{Deserialize, Serialize};
pub use stock::Stock;
pub use tuned::Tuned;

use crate::Error;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// Weights are multiplied in int8 on the CPU and in f16 on a GPU.
    #[default]
    Fast,
    /// f32 throughout.
    Exact,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activation {
    Identity,
    Gelu,
    /// GELU by its tanh approximation.
    GeluTanh,
    Relu,
}

/// How a sequence's tokens become one vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pooling {
    First,
    Mean,
    Max,
}

pub struct LayerNorm<B: Backend> {
    pub scale: Tensor<B, 1>,
    pub shift: Tensor<B, 1>,
    pub epsilon: f32,
}

/// A row per token, with the sequences of a batch one after another.
pub type Tokens<K> = Tensor<<K as Kernels>::Backend, 2>;

pub trait Kernels: 'static {
    type Backend: Backend;
    /// A linear layer, laid out for [`Self::linear`].
    type Dense: Send + Sync;
    /// Where each sequence of a batch lies.
    type Sequences;

    /// `weight` is `[outputs, inputs]`, row-major.
    fn dense(
        weight: Vec<f32>,
        bias: Vec<f32>,
        precision: Precision,
        device: &Device<Self::Backend>,
    ) -> Self::Dense;

    /// Each of `spans` is a sequence; the other rows, up to `rows`, are padding.
    fn sequences(spans: &[Range<usize>], rows: usize, device: &Device<Self::Backend>) -> Self::Sequences;

    /// `activation(x · weightᵀ + bias)`: `[rows, inputs]` to `[rows, outputs]`.
    fn linear(x: Tokens<Self>, dense: &Self::Dense, activation: Activation) -> Tokens<Self>;

    /// `norm(x + residual)`, row by row.
    fn add_norm(x: Tokens<Self>, residual: Tokens<Self>, norm: &LayerNorm<Self::Backend>) -> Tokens<Self>;

    /// `softmax(Q · Kᵀ / √d) · V` for each head, within each sequence: `[rows, 3 · width]` to `[rows, width]`.
    fn attend(query_key_value: Tokens<Self>, sequences: &Self::Sequences, heads: usize) -> Tokens<Self>;

    /// `[rows, width]` to `[sequences, width]`.
    fn pool(x: Tokens<Self>, sequences: &Self::Sequences, pooling: Pooling) -> Tensor<Self::Backend, 2>;
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "fast" => Ok(Self::Fast),
            "exact" => Ok(Self::Exact),
            _ => Err(Error::UnknownPrecision(text.into())),
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Fast => "fast",
            Self::Exact => "exact",
        })
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::{TensorData, Tolerance};

    use super::*;
    use crate::Cpu;

    const WIDTH: usize = 24;
    const ROWS: usize = 16;
    const SPANS: [Range<usize>; 2] = [0..3, 8..16];

    fn waves(len: usize, pitch: f32) -> Vec<f32> {
        (0..len).map(|at| (at as f32 * pitch).sin() * 0.5).collect()
    }

    /// Every kernel once, in the order of a transformer layer.
    fn layer<K: Kernels<Backend = Cpu>>(activation: Activation, pooling: Pooling) -> TensorData {
        let device = Default::default();
        let x = Tensor::from_data(TensorData::new(waves(ROWS * WIDTH, 0.71), [ROWS, WIDTH]), &device);
        let dense = K::dense(waves(3 * WIDTH * WIDTH, 1.9), waves(3 * WIDTH, 0.3), Precision::Exact, &device);
        let [scale, shift] = [0.2, 2.3].map(|pitch| Tensor::from_floats(&*waves(WIDTH, pitch), &device));
        let sequences = K::sequences(&SPANS, ROWS, &device);
        let attended = K::attend(K::linear(x.clone(), &dense, activation), &sequences, 3);
        let normed = K::add_norm(attended, x, &LayerNorm { scale, shift, epsilon: 1e-3 });
        K::pool(normed, &sequences, pooling).into_data()
    }

    #[test]
    fn the_tuned_kernels_agree_with_burns_own_operations() {
        for activation in [Activation::Identity, Activation::Gelu, Activation::GeluTanh, Activation::Relu] {
            for pooling in [Pooling::First, Pooling::Mean, Pooling::Max] {
                let stock = layer::<Stock<Cpu>>(activation, pooling);
                layer::<Tuned>(activation, pooling)
                    .assert_approx_eq::<f32>(&stock, Tolerance::absolute(1e-5));
            }
        }
    }
}

//! The layers in burn's own operations, for padded sequences.

use burn::{
    nn::{LayerNorm, Linear},
    prelude::*,
    tensor::activation,
};

use super::Attention;

/// Added to the score of a key that is padding.
const NEVER: f32 = -1e4;

pub fn linear<B: Backend>(x: Tensor<B, 2>, linear: &Linear<B>, relu: bool) -> Tensor<B, 2> {
    if relu { activation::relu(linear.forward(x)) } else { linear.forward(x) }
}

pub fn add_norm<B: Backend>(x: Tensor<B, 2>, residual: Tensor<B, 2>, norm: &LayerNorm<B>) -> Tensor<B, 2> {
    norm.forward(x + residual)
}

pub fn attend<B: Backend>(query_key_value: [Tensor<B, 2>; 3], attention: Attention) -> Tensor<B, 2> {
    let ([rows, width], count) = (query_key_value[0].dims(), attention.keys.len());
    let [query, key, value] = query_key_value.map(|part| {
        let length = part.dims()[0] / count;
        part.reshape([count, length, attention.heads, width / attention.heads]).swap_dims(1, 2)
    });
    let length = key.dims()[2];
    let padding =
        (0..count * length).map(|row| NEVER * f32::from(!attention.keys[row / length].contains(&row)));
    let padding = Tensor::from_data(TensorData::new(padding.collect(), [count, 1, 1, length]), &key.device());
    let scores = query.matmul(key.swap_dims(2, 3)) * attention.scale(width) + padding;
    activation::softmax(scores, 3).matmul(value).swap_dims(1, 2).reshape([rows, width])
}

#[cfg(feature = "cuda")]
macro_rules! stock_layers {
    ($backend:ty) => {
        impl super::Layers for $backend {
            const IS_GPU: bool = true;

            fn affine(x: Tensor<Self, 2>, layer: &Linear<Self>, relu: bool) -> Tensor<Self, 2> {
                linear(x, layer, relu)
            }

            fn add_norm(
                x: Tensor<Self, 2>,
                residual: Tensor<Self, 2>,
                norm: &LayerNorm<Self>,
            ) -> Tensor<Self, 2> {
                add_norm(x, residual, norm)
            }

            fn attend(query_key_value: [Tensor<Self, 2>; 3], attention: Attention) -> Tensor<Self, 2> {
                attend(query_key_value, attention)
            }
        }
    };
}
#[cfg(feature = "cuda")]
stock_layers!(crate::Cuda);
#[cfg(feature = "cuda")]
stock_layers!(burn::backend::Autodiff<crate::Cuda>);

//! The kernels in burn's own operations, on any back end. Sequences are padded to one length.

use std::{marker::PhantomData, ops::Range};

use burn::tensor::{
    Bool, DType, Device, Int, Tensor, TensorData, activation, backend::Backend, module::attention,
};

use super::{Activation, Kernels, LayerNorm, Pooling, Precision, Tokens};

pub struct Stock<B>(PhantomData<B>);

pub struct Dense<B: Backend> {
    /// `[outputs, inputs]`
    weight: Tensor<B, 2>,
    /// `[1, outputs]`
    bias: Tensor<B, 2>,
}

impl<B: Backend> Kernels for Stock<B> {
    type Backend = B;
    type Dense = Dense<B>;
    /// `[sequences, length]`, true at padding.
    type Sequences = Tensor<B, 2, Bool>;

    fn dense(weight: Vec<f32>, bias: Vec<f32>, precision: Precision, device: &Device<B>) -> Dense<B> {
        let dtype = match precision {
            Precision::Fast => DType::F16,
            Precision::Exact => DType::F32,
        };
        let (outputs, inputs) = (bias.len(), weight.len() / bias.len());
        Dense {
            weight: Tensor::from_data(TensorData::new(weight, [outputs, inputs]), (device, dtype)),
            bias: Tensor::from_data(TensorData::new(bias, [1, outputs]), (device, dtype)),
        }
    }

    fn sequences(spans: &[Range<usize>], rows: usize, device: &Device<B>) -> Self::Sequences {
        let length = rows / spans.len();
        assert!(spans.iter().enumerate().all(|(at, span)| span.start == at * length), "unpadded sequences");
        let padding = (0..rows).map(|row| i32::from(row >= spans[row / length].end)).collect();
        Tensor::<B, 2, Int>::from_data(TensorData::new(padding, [spans.len(), length]), device).equal_elem(1)
    }

    fn linear(x: Tokens<Self>, dense: &Dense<B>, activation: Activation) -> Tokens<Self> {
        let y = x.cast(dense.weight.dtype()).matmul(dense.weight.clone().transpose()) + dense.bias.clone();
        match activation {
            Activation::Identity => y,
            Activation::Gelu => activation::gelu(y),
            Activation::GeluTanh => activation::gelu_approximate(y.cast(DType::F32)),
            Activation::Relu => activation::relu(y),
        }
    }

    /// In f32 whatever the precision: the squares of BERT's largest activations overflow f16.
    fn add_norm(x: Tokens<Self>, residual: Tokens<Self>, norm: &LayerNorm<B>) -> Tokens<Self> {
        let sum = x.cast(DType::F32) + residual;
        let centred = sum.clone() - sum.mean_dim(1);
        let deviation = (centred.clone().square().mean_dim(1) + norm.epsilon).sqrt();
        centred / deviation * norm.scale.clone().unsqueeze() + norm.shift.clone().unsqueeze()
    }

    fn attend(query_key_value: Tokens<Self>, padding: &Self::Sequences, heads: usize) -> Tokens<Self> {
        let [count, length] = padding.dims();
        let width = query_key_value.dims()[1] / 3;
        let [query, key, value] = [0, 1, 2].map(|part| {
            let part = query_key_value.clone().narrow(1, part * width, width);
            part.reshape([count, length, heads, width / heads]).swap_dims(1, 2)
        });
        let mask = padding.clone().reshape([count, 1, 1, length]).expand([count, heads, length, length]);
        let attended = attention(query, key, value, Some(mask), None, Default::default());
        attended.swap_dims(1, 2).reshape([count * length, width])
    }

    fn pool(x: Tokens<Self>, padding: &Self::Sequences, pooling: Pooling) -> Tensor<B, 2> {
        let ([count, length], [_, width]) = (padding.dims(), x.dims());
        let x = x.reshape([count, length, width]);
        let padding = padding.clone().reshape([count, length, 1]);
        let mask = padding.clone().expand([count, length, width]);
        let pooled = match pooling {
            Pooling::First => x.narrow(1, 0, 1),
            Pooling::Mean => x.mask_fill(mask, 0.0).sum_dim(1) / padding.bool_not().float().sum_dim(1),
            Pooling::Max => x.mask_fill(mask, f32::MIN).max_dim(1),
        };
        pooled.reshape([count, width])
    }
}

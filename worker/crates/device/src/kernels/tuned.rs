//! The kernels for the CPU, over rten's matrix products and vector maths.
//!
//! Each works on one row, or one sequence, in a fixed order. So a sequence's result is the same,
//! bit for bit, in any batch.

use std::ops::Range;

use burn::tensor::{Device, Tensor, TensorPrimitive};
use rten_gemm::{GemmExecutor, GemmInputB, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{ApproxGelu, Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::{Activation, Kernels, LayerNorm, Pooling, Precision, Tokens};
use crate::{
    Cpu, Int8Columns, Int8Rows, add,
    attention::Attention,
    matrix::{Values, multiply},
};

pub struct Tuned;

pub struct Dense {
    weight: Weight,
    bias: Vec<f32>,
}

enum Weight {
    Int8(Int8Columns),
    Float(PackedBMatrix<f32>),
}

impl Kernels for Tuned {
    type Backend = Cpu;
    type Dense = Dense;
    type Sequences = Vec<Range<usize>>;

    fn dense(weight: Vec<f32>, bias: Vec<f32>, precision: Precision, _: &Device<Cpu>) -> Dense {
        let inputs = weight.len() / bias.len();
        let weight = match precision {
            Precision::Fast => Weight::Int8(Int8Columns::new(inputs, weight.chunks_exact(inputs))),
            Precision::Exact => {
                let matrix = Matrix::from_data([bias.len(), inputs], weight.as_slice());
                Weight::Float(GemmExecutor::<f32>::new().prepack_b(matrix.transposed()))
            }
        };
        Dense { weight, bias }
    }

    fn sequences(spans: &[Range<usize>], _: usize, _: &Device<Cpu>) -> Self::Sequences {
        spans.to_vec()
    }

    fn linear(x: Tokens<Self>, dense: &Dense, activation: Activation) -> Tokens<Self> {
        let ([rows, inputs], outputs) = (x.dims(), dense.bias.len());
        let x = values(x);
        let finish = |row: &mut [f32]| {
            add(row, &dense.bias);
            match activation {
                Activation::Identity => {}
                Activation::Gelu => Gelu {}.map_mut(row),
                Activation::GeluTanh => ApproxGelu {}.map_mut(row),
                Activation::Relu => row.iter_mut().for_each(|value| *value = value.max(0.0)),
            }
        };
        let y = match &dense.weight {
            Weight::Int8(weight) => Int8Rows::new(inputs, x.slice()).product(weight, |_, row| finish(row)),
            Weight::Float(weight) => {
                let mut y = Vec::new();
                multiply(
                    Matrix::from_data([rows, inputs], x.slice()),
                    GemmInputB::Packed(weight),
                    1.0,
                    &mut y,
                );
                y.chunks_exact_mut(outputs).for_each(finish);
                y
            }
        };
        tensor(y, outputs)
    }

    fn add_norm(x: Tokens<Self>, residual: Tokens<Self>, norm: &LayerNorm<Cpu>) -> Tokens<Self> {
        let [_, width] = x.dims();
        let mut y: Vec<f32> = x.into_data().into_vec().expect("the CPU's tensors are f32");
        let residual = values(residual);
        let (scale, shift) = (values(norm.scale.clone()), values(norm.shift.clone()));
        for (row, residual) in y.chunks_exact_mut(width).zip(residual.slice().chunks_exact(width)) {
            add(row, residual);
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + norm.epsilon).sqrt().recip(),
                element_scale: Some(scale.slice()),
                bias: 0.0,
                element_bias: Some(shift.slice()),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        tensor(y, width)
    }

    fn attend(query_key_value: Tokens<Self>, spans: &Self::Sequences, heads: usize) -> Tokens<Self> {
        let input = values(query_key_value);
        let width = input.width() / 3;
        let parts = [0, 1, 2].map(|part| input.matrix().slice((.., part * width..(part + 1) * width)));
        tensor(Attention { queries: spans, keys: spans, heads }.forward(parts, |_| ()), width)
    }

    fn pool(x: Tokens<Self>, spans: &Self::Sequences, pooling: Pooling) -> Tensor<Cpu, 2> {
        let pool = |span: &Range<usize>| {
            let tokens = x.clone().narrow(0, span.start, span.len());
            match pooling {
                Pooling::First => tokens.narrow(0, 0, 1),
                Pooling::Mean => tokens.mean_dim(0),
                Pooling::Max => tokens.max_dim(0),
            }
        };
        Tensor::cat(spans.iter().map(pool).collect(), 0)
    }
}

fn values<const D: usize>(tensor: Tensor<Cpu, D>) -> Values {
    Values::of(tensor.into_primitive().tensor())
}

fn tensor(values: Vec<f32>, width: usize) -> Tensor<Cpu, 2> {
    Tensor::from_primitive(TensorPrimitive::Float(Values::in_rows(values, width).0))
}

//! The kernels for the CPU, over rten's matrix products and vector maths.
//!
//! Each works on one row, or one sequence, in a fixed order. So a sequence's result is the same,
//! bit for bit, in any batch.

use std::{mem::MaybeUninit, ops::Range};

use burn::tensor::{Device, Tensor, TensorData, TensorPrimitive};
use burn_flex::FlexTensor;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{ApproxGelu, ExtendInit, Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::{Activation, Kernels, LayerNorm, Pooling, Precision, Tokens};
use crate::{Cpu, Int8Columns, Int8Rows, add};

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
        let x = Values::of(x);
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
        let residual = Values::of(residual);
        let (scale, shift) = (Values::of(norm.scale.clone()), Values::of(norm.shift.clone()));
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
        let [rows, stride] = query_key_value.dims();
        let (width, depth) = (stride / 3, stride / 3 / heads);
        let input = Values::of(query_key_value);
        let mut output = vec![0.0; rows * width];
        let (mut weights, mut mixed) = (Vec::new(), Vec::new());
        for span in spans {
            for head in (0..width).step_by(depth) {
                let [query, key, value] = [0, 1, 2].map(|part| {
                    let start = &input.slice()[span.start * stride + part * width + head..];
                    Matrix::from_slice_with_strides([span.len(), depth], start, [stride, 1])
                        .expect("a span lies within the batch")
                });
                multiply(
                    query,
                    GemmInputB::Unpacked(key.transposed()),
                    (depth as f32).sqrt().recip(),
                    &mut weights,
                );
                for row in weights.chunks_exact_mut(span.len()) {
                    Softmax::new_mut(row).dispatch();
                }
                let weights = Matrix::from_data([span.len(); 2], weights.as_slice());
                multiply(weights, GemmInputB::Unpacked(value), 1.0, &mut mixed);
                for (row, mixed) in span.clone().zip(mixed.chunks_exact(depth)) {
                    output[row * width + head..][..depth].copy_from_slice(mixed);
                }
            }
        }
        tensor(output, width)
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

/// A tensor's values in row-major order, without a copy when they already are.
struct Values(FlexTensor);

impl Values {
    fn of<const D: usize>(tensor: Tensor<Cpu, D>) -> Self {
        Self(tensor.into_primitive().tensor().to_contiguous())
    }

    fn slice(&self) -> &[f32] {
        self.0.as_slice().expect("the CPU's tensors are f32")
    }
}

fn tensor(values: Vec<f32>, width: usize) -> Tensor<Cpu, 2> {
    let shape = [values.len() / width, width];
    Tensor::from_primitive(TensorPrimitive::Float(FlexTensor::from_data(TensorData::new(values, shape))))
}

/// Replaces `product` with `factor · a · b`.
fn multiply(a: Matrix<f32>, b: GemmInputB<f32>, factor: f32, product: &mut Vec<f32>) {
    let a = GemmInputA::Unpacked(a);
    let len = a.rows() * b.cols();
    product.clear();
    product.reserve(len);
    product.extend_init(|product: &mut [MaybeUninit<f32>]| {
        let options = GemmUninitOptions { alpha: factor, ..Default::default() };
        GemmExecutor::<f32>::new().gemm_uninit(&mut product[..len], a, b, options).expect("the shapes match")
    });
}

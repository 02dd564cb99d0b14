//! Between burn's CPU tensors and rten's matrix products.

use std::mem::MaybeUninit;

use burn::tensor::{Shape, TensorData};
use burn_flex::FlexTensor;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions};
use rten_tensor::Matrix;
use rten_vecmath::ExtendInit;

/// A tensor's values in row-major order, without a copy when they already are.
#[derive(Clone)]
pub struct Values(pub FlexTensor);

impl Values {
    pub fn of(tensor: FlexTensor) -> Self {
        Self(tensor.to_contiguous())
    }

    pub fn new(values: Vec<f32>, shape: impl Into<Shape>) -> Self {
        Self(FlexTensor::from_data(TensorData::new(values, shape)))
    }

    pub fn in_rows(values: Vec<f32>, width: usize) -> Self {
        let shape = [values.len() / width, width];
        Self::new(values, shape)
    }

    pub fn slice(&self) -> &[f32] {
        self.0.as_slice().expect("the CPU's tensors are f32")
    }

    pub fn width(&self) -> usize {
        *self.0.layout().shape().last().expect("a tensor has a dimension")
    }

    pub fn matrix(&self) -> Matrix<'_, f32> {
        Matrix::from_data([self.slice().len() / self.width(), self.width()], self.slice())
    }
}

/// Replaces `product` with `factor · a · b`.
pub fn multiply(a: Matrix<f32>, b: GemmInputB<f32>, factor: f32, product: &mut Vec<f32>) {
    thread_local!(static GEMM: GemmExecutor<f32> = GemmExecutor::new());
    let a = GemmInputA::Unpacked(a);
    let len = a.rows() * b.cols();
    product.clear();
    product.reserve(len);
    product.extend_init(|product: &mut [MaybeUninit<f32>]| {
        let options = GemmUninitOptions { alpha: factor, ..Default::default() };
        GEMM.with(|gemm| gemm.gemm_uninit(&mut product[..len], a, b, options)).expect("the shapes match")
    });
}

pub fn product(a: Matrix<f32>, b: Matrix<f32>) -> Vec<f32> {
    let mut product = Vec::new();
    multiply(a, GemmInputB::Unpacked(b), 1.0, &mut product);
    product
}

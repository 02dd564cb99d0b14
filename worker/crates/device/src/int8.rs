//! Matrix products in 8-bit integers on the CPU: `rows · columnsᵀ`.
//!
//! Every row and column has its own scale and the sums are exact, so an entry of the product depends
//! on its own row and column alone, whatever else is multiplied with them.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{ExtendInit, MinMax, Quantize};

use crate::vectorized;

type Gemm = GemmExecutor<u8, i8, i32>;

/// AVX2 adds pairs of products in 16 bits, which holds 2 · 255 · 64 but not 2 · 255 · 127.
const COLUMN_RANGE: f32 = 64.0;

/// The left side: `value ≈ scale · (code − zero)`.
pub struct Int8Rows {
    dim: usize,
    codes: Vec<u8>,
    zeros: Vec<u8>,
    scales: Vec<f32>,
}

impl Int8Rows {
    pub fn new(dim: usize, values: &[f32]) -> Self {
        let mut rows = Self::with_capacity(dim, values.len() / dim);
        for row in values.chunks_exact(dim) {
            let (low, high) = MinMax::new(row).dispatch();
            let (low, high) = (low.min(0.0), high.max(0.0));
            let scale = ((high - low) / 255.0).max(f32::MIN_POSITIVE);
            let zero = (0.5 - low / scale) as u8;
            rows.codes
                .extend_init(|codes| Quantize::new(row, &mut codes[..dim], 1.0 / scale, zero).dispatch());
            rows.zeros.push(zero);
            rows.scales.push(scale);
        }
        rows
    }

    fn with_capacity(dim: usize, rows: usize) -> Self {
        let codes = Vec::with_capacity(rows * dim);
        Self { dim, codes, zeros: Vec::with_capacity(rows), scales: Vec::with_capacity(rows) }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let mut selected = Self::with_capacity(self.dim, rows.len());
        for &row in rows {
            selected.codes.extend_from_slice(&self.codes[row * self.dim..][..self.dim]);
            selected.zeros.push(self.zeros[row]);
            selected.scales.push(self.scales[row]);
        }
        selected
    }

    /// `[rows, columns]`, row-major. `finish` gets each row of it while that row is in the cache.
    pub fn product(&self, columns: &Int8Columns, mut finish: impl FnMut(usize, &mut [f32])) -> Vec<f32> {
        let (height, width) = (self.scales.len(), columns.scales.len());
        let left = GemmInputA::Unpacked(Matrix::from_data([height, self.dim], self.codes.as_slice()));
        let mut sums: Vec<i32> = Vec::with_capacity(height * width);
        sums.extend_init(|sums| {
            let a_quant = Some(QuantParams { zero_point: &self.zeros });
            let options = GemmUninitOptions { a_quant, ..Default::default() };
            Gemm::new()
                .gemm_uninit(&mut sums[..height * width], left, GemmInputB::Packed(&columns.codes), options)
                .expect("rows and columns have the same length")
        });
        // Each integer sum is overwritten by the float it stands for.
        let mut product: Vec<f32> = bytemuck::cast_vec(sums);
        for (at, (row, &scale)) in product.chunks_exact_mut(width).zip(&self.scales).enumerate() {
            vectorized(
                #[inline(always)]
                || {
                    for (entry, column_scale) in row.iter_mut().zip(&columns.scales) {
                        *entry = entry.to_bits().cast_signed() as f32 * (scale * column_scale);
                    }
                },
            );
            finish(at, row);
        }
        product
    }
}

/// The right side, laid out once for the kernel: `value ≈ scale · code`.
pub struct Int8Columns {
    codes: PackedBMatrix<i8>,
    scales: Vec<f32>,
}

impl Int8Columns {
    /// # Panics
    /// If there are no columns.
    pub fn new<'a>(dim: usize, columns: impl IntoIterator<Item = &'a [f32]>) -> Self {
        let mut codes = Vec::new();
        let scales: Vec<f32> =
            columns.into_iter().map(|column| quantize(column, COLUMN_RANGE, &mut codes)).collect();
        assert!(!scales.is_empty());
        let matrix = Matrix::from_data([scales.len(), dim], codes.as_slice());
        Self { codes: Gemm::new().prepack_b(matrix.transposed()), scales }
    }
}

/// Appends codes from `-range` to `range` for `values`, and returns their scale.
pub fn quantize(values: &[f32], range: f32, codes: &mut Vec<i8>) -> f32 {
    let (low, high) = MinMax::new(values).dispatch();
    let scale = (high.max(-low) / range).max(f32::MIN_POSITIVE);
    let mut offset: Vec<u8> = Vec::with_capacity(values.len());
    offset
        .extend_init(|codes| Quantize::new(values, &mut codes[..values.len()], 1.0 / scale, 128).dispatch());
    codes.extend(offset.iter().map(|code| code.wrapping_sub(128).cast_signed()));
    scale
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dot;

    const DIM: usize = 70;

    fn waves(rows: usize, pitch: f32) -> Vec<f32> {
        (0..rows * DIM).map(|at| (at as f32 * pitch).sin() * (1 + at / DIM) as f32).collect()
    }

    fn product(rows: &Int8Rows, columns: &[f32]) -> Vec<f32> {
        rows.product(&Int8Columns::new(DIM, columns.chunks(DIM)), |_, _| ())
    }

    #[test]
    fn the_product_is_close_to_the_exact_one() {
        let (rows, columns) = (waves(9, 0.37), waves(21, 1.13));
        let found = product(&Int8Rows::new(DIM, &rows), &columns);
        let pairs = rows.chunks(DIM).flat_map(|row| columns.chunks(DIM).map(move |column| (row, column)));
        for ((row, column), found) in pairs.zip(found) {
            assert!((found - dot(row, column)).abs() < 0.005 * (dot(row, row) * dot(column, column)).sqrt());
        }
    }

    #[test]
    fn the_largest_codes_do_not_saturate_and_zeros_stay_zero() {
        let rows = [[1.0; DIM], [0.0; DIM]].concat();
        let found = product(&Int8Rows::new(DIM, &rows), &[[1.0; DIM], [-1.0; DIM]].concat());
        assert_eq!(found.iter().map(|sum| sum.round()).collect::<Vec<_>>(), [70.0, -70.0, 0.0, 0.0]);
    }

    #[test]
    fn an_entry_depends_on_its_own_row_and_column_alone() {
        let (rows, columns) = (Int8Rows::new(DIM, &waves(9, 0.37)), waves(21, 1.13));
        assert_eq!(
            product(&rows.select(&[7]), &columns[20 * DIM..]),
            [product(&rows, &columns)[7 * 21 + 20]]
        );
    }
}

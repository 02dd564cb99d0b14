//! Matrix products in 8-bit integers on the CPU: `rows · columnsᵀ`.
//!
//! Every row and column has its own scale and the sums are exact, so an entry of the product depends
//! on its own row and column alone, whatever else is multiplied with them and whichever kernel runs.

#[cfg(target_arch = "x86_64")]
mod avx2;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::MinMax;

use crate::vectorized;

type Gemm = GemmExecutor<u8, i8, i32>;

/// Rows and columns are padded with zero codes to a whole number of groups of this many.
const GROUP: usize = 16;

/// The left side: `value ≈ scale · (code − zero)`.
pub struct Int8Rows {
    stride: usize,
    codes: Vec<u8>,
    zeros: Vec<u8>,
    scales: Vec<f32>,
}

impl Int8Rows {
    pub fn new(dim: usize, values: &[f32]) -> Self {
        let stride = stride(dim);
        let mut codes = vec![0; values.len() / dim * stride];
        let quantize = |(row, codes): (&[f32], &mut [u8])| {
            let (low, high) = MinMax::new(row).dispatch();
            let (low, high) = (low.min(0.0), high.max(0.0));
            // One step is kept spare, since the zero is rounded up.
            let scale = ((high - low) / 254.0).max(f32::MIN_POSITIVE);
            let zero = (-low / scale).ceil() as u8;
            round(row, scale, zero, codes);
            (zero, scale)
        };
        let (zeros, scales) =
            values.chunks_exact(dim).zip(codes.chunks_exact_mut(stride)).map(quantize).unzip();
        Self { stride, codes, zeros, scales }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let codes: Vec<&[u8]> =
            rows.iter().map(|row| &self.codes[row * self.stride..][..self.stride]).collect();
        let (zeros, scales) = rows.iter().map(|&row| (self.zeros[row], self.scales[row])).unzip();
        Self { stride: self.stride, codes: codes.concat(), zeros, scales }
    }

    /// `[rows, columns]`, row-major. `finish` gets each row of it while that row is in the cache.
    pub fn product(&self, columns: &Int8Columns, mut finish: impl FnMut(usize, &mut [f32])) -> Vec<f32> {
        let (height, width) = (self.scales.len(), columns.scales.len());
        let mut product = vec![0.0_f32; height * width];
        // The integer sums go where the floats that they stand for will be.
        let sums = bytemuck::cast_slice_mut(&mut product);
        match &columns.codes {
            #[cfg(target_arch = "x86_64")]
            Packed::Avx2(panels) => panels.multiply(&self.codes, sums),
            Packed::Library(packed) => {
                let rows =
                    GemmInputA::Unpacked(Matrix::from_data([height, self.stride], self.codes.as_slice()));
                let done = Gemm::new().gemm(sums, rows, GemmInputB::Packed(packed), GemmOptions::default());
                done.expect("rows and columns have the same length");
            }
        }
        for (at, row) in product.chunks_exact_mut(width).enumerate() {
            let (zero, scale) = (i32::from(self.zeros[at]), self.scales[at]);
            vectorized(
                #[inline(always)]
                || {
                    for ((entry, total), column_scale) in
                        row.iter_mut().zip(&columns.totals).zip(&columns.scales)
                    {
                        *entry =
                            (entry.to_bits().cast_signed() - zero * total) as f32 * (scale * column_scale);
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
    codes: Packed,
    /// The sum of each column's codes, which is what a row's zero multiplies.
    totals: Vec<i32>,
    scales: Vec<f32>,
}

enum Packed {
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Panels),
    Library(PackedBMatrix<i8>),
}

impl Int8Columns {
    /// # Panics
    /// If there are no columns.
    pub fn new<'a>(dim: usize, columns: impl IntoIterator<Item = &'a [f32]>) -> Self {
        let (mut codes, mut scales) = (Vec::new(), Vec::new());
        for column in columns {
            let scale = column_scale(column);
            push_signed(column, scale, &mut codes);
            scales.push(scale);
        }
        assert!(!scales.is_empty());
        let totals =
            codes.chunks_exact(stride(dim)).map(|codes| codes.iter().map(|&code| i32::from(code)).sum());
        Self { codes: Packed::new(&codes, stride(dim)), totals: totals.collect(), scales }
    }
}

impl Packed {
    fn new(codes: &[i8], stride: usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(panels) = avx2::Panels::new(codes, stride) {
            return Self::Avx2(panels);
        }
        Self::for_library(codes, stride)
    }

    fn for_library(codes: &[i8], stride: usize) -> Self {
        Self::Library(
            Gemm::new().prepack_b(Matrix::from_data([codes.len() / stride, stride], codes).transposed()),
        )
    }
}

/// The finest scale at which no 16-bit partial sum can overflow, whatever the row.
///
/// x86 kernels add up to eight products in 16 bits: those of the first two of every four codes in a group,
/// or of the last two. A row's codes reach 255, so the positive codes among those eight may total 128, and
/// the negative ones likewise. Rounding can add 4 to that.
fn column_scale(column: &[f32]) -> f32 {
    let mut largest = 0.0_f32;
    for group in column.chunks(GROUP) {
        let (mut positive, mut negative) = ([0.0_f32; 4], [0.0_f32; 4]);
        for quad in group.chunks(4) {
            for (at, &value) in quad.iter().enumerate() {
                positive[at] += value.max(0.0);
                negative[at] -= value.min(0.0);
            }
        }
        for [a, b, c, d] in [positive, negative] {
            largest = largest.max(a + b).max(c + d);
        }
    }
    (largest / 124.0).max(f32::MIN_POSITIVE)
}

/// Codes from −127 to 127 and their scale, for products of one vector with another.
pub fn quantize(values: &[f32]) -> (Vec<i8>, f32) {
    let (low, high) = MinMax::new(values).dispatch();
    let (mut codes, scale) = (Vec::new(), (high.max(-low) / 127.0).max(f32::MIN_POSITIVE));
    push_signed(values, scale, &mut codes);
    (codes, scale)
}

fn push_signed(values: &[f32], scale: f32, codes: &mut Vec<i8>) {
    let start = codes.len();
    codes.resize(start + stride(values.len()), 0);
    round(values, scale, 0, bytemuck::cast_slice_mut(&mut codes[start..]));
}

/// Sets each code to the low byte of `round(value / scale) + zero`.
fn round(values: &[f32], scale: f32, zero: u8, codes: &mut [u8]) {
    // Adding 1.5 · 2²³ leaves a float's nearest integer in its low bits. Unlike `as`, this vectorises.
    let (factor, shift) = (scale.recip(), 12_582_912.0 + f32::from(zero));
    vectorized(
        #[inline(always)]
        || {
            for (code, value) in codes.iter_mut().zip(values) {
                *code = (value * factor + shift).to_bits() as u8;
            }
        },
    );
}

fn stride(dim: usize) -> usize {
    dim.next_multiple_of(GROUP)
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
        // A column of equal values has the coarsest codes: 15.5 becomes 16, so 70 becomes 72.
        assert_eq!(found.iter().map(|sum| sum.round()).collect::<Vec<_>>(), [72.0, -72.0, 0.0, 0.0]);
    }

    #[test]
    fn an_entry_depends_on_its_own_row_and_column_alone() {
        let (rows, columns) = (Int8Rows::new(DIM, &waves(9, 0.37)), waves(21, 1.13));
        assert_eq!(
            product(&rows.select(&[7]), &columns[20 * DIM..]),
            [product(&rows, &columns)[7 * 21 + 20]]
        );
    }

    #[cfg(target_arch = "x86_64")]
    #[test]
    fn every_kernel_gives_the_same_product() {
        let rows = Int8Rows::new(DIM, &waves(19, 0.37));
        let columns = Int8Columns::new(DIM, waves(21, 0.13).chunks(DIM));
        let mut codes = Vec::new();
        for (column, &scale) in waves(21, 0.13).chunks(DIM).zip(&columns.scales) {
            push_signed(column, scale, &mut codes);
        }
        let own = rows.product(&columns, |_, _| ());
        let library = Int8Columns { codes: Packed::for_library(&codes, stride(DIM)), ..columns };
        assert_eq!(own, rows.product(&library, |_, _| ()));
    }
}

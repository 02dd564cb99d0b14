//! The int8 product for x86 CPUs that have AVX2 but no dot-product instruction.
//!
//! There, `vpmaddubsw` gives sums of two products in 16 bits, and widening them takes a second multiply.
//! A general kernel must widen every time. Our columns are scaled so that four such sums fit in 16 bits
//! (see [`super::column_scale`]), so this one widens once in four: five multiplies in place of eight.

use std::arch::x86_64::{
    __m256i, _mm256_add_epi16, _mm256_add_epi32, _mm256_madd_epi16, _mm256_maddubs_epi16, _mm256_set1_epi16,
    _mm256_set1_epi32, _mm256_setzero_si256,
};

use super::GROUP;

const TILE_ROWS: usize = 8;
const PANEL_COLUMNS: usize = 8;

/// One group of a panel's columns. Each register holds four codes of each column.
type Step = [__m256i; GROUP / 4];

/// Columns in panels of eight. That one exists shows that the CPU has AVX2.
pub struct Panels {
    steps: Vec<Step>,
    groups: usize,
    columns: usize,
}

impl Panels {
    /// `None` where the CPU lacks AVX2, or has AVX-512 and so a faster kernel in the library.
    pub fn new(codes: &[i8], stride: usize) -> Option<Self> {
        if !is_x86_feature_detected!("avx2") || is_x86_feature_detected!("avx512bw") {
            return None;
        }
        let (groups, columns) = (stride / GROUP, codes.len() / stride);
        let mut steps: Vec<Step> = bytemuck::zeroed_vec(columns.div_ceil(PANEL_COLUMNS) * groups);
        let quads: &mut [[[i8; 4]; PANEL_COLUMNS]] = bytemuck::cast_slice_mut(&mut steps);
        for (column, codes) in codes.chunks_exact(stride).enumerate() {
            let panel = &mut quads[column / PANEL_COLUMNS * stride / 4..];
            for (register, quad) in panel.iter_mut().zip(codes.as_chunks().0) {
                register[column % PANEL_COLUMNS] = *quad;
            }
        }
        Some(Self { steps, groups, columns })
    }

    /// Fills the row-major `sums` with the product of the row-major `rows` and these columns.
    #[expect(unsafe_code, reason = "the instructions are chosen at run time")]
    pub fn multiply(&self, rows: &[u8], sums: &mut [i32]) {
        // SAFETY: `new` found AVX2.
        unsafe { self.multiply_tiles(rows.as_chunks().0, sums) }
    }

    #[target_feature(enable = "avx2")]
    fn multiply_tiles(&self, rows: &[[u8; GROUP]], sums: &mut [i32]) {
        for (rows, sums) in
            rows.chunks(TILE_ROWS * self.groups).zip(sums.chunks_mut(TILE_ROWS * self.columns))
        {
            // Interleaved, so that the inner loop follows one pointer. A short tile is filled with zeros.
            let mut tile = vec![[[0; GROUP]; TILE_ROWS]; self.groups];
            for (at, row) in rows.chunks_exact(self.groups).enumerate() {
                tile.iter_mut().zip(row).for_each(|(groups, group)| groups[at] = *group);
            }
            for (panel, first) in self.steps.chunks_exact(self.groups).zip((0..).step_by(PANEL_COLUMNS)) {
                let found: [[i32; PANEL_COLUMNS]; TILE_ROWS] = bytemuck::cast(multiply_tile(&tile, panel));
                for (sums, found) in sums.chunks_exact_mut(self.columns).zip(found) {
                    match sums[first..].first_chunk_mut() {
                        Some(whole) => *whole = found,
                        None => sums[first..].copy_from_slice(&found[..self.columns - first]),
                    }
                }
            }
        }
    }
}

#[target_feature(enable = "avx2")]
#[inline]
fn multiply_tile(tile: &[[[u8; GROUP]; TILE_ROWS]], panel: &[Step]) -> [__m256i; TILE_ROWS] {
    let mut sums = [_mm256_setzero_si256(); TILE_ROWS];
    for (groups, step) in tile.iter().zip(panel) {
        for (sum, group) in sums.iter_mut().zip(groups) {
            let mut narrow = _mm256_setzero_si256();
            for (quad, columns) in group.as_chunks().0.iter().zip(step) {
                let row = _mm256_set1_epi32(i32::from_ne_bytes(*quad));
                narrow = _mm256_add_epi16(narrow, _mm256_maddubs_epi16(row, *columns));
            }
            *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(narrow, _mm256_set1_epi16(1)));
        }
    }
    sums
}

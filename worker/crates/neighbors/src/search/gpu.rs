//! The exact search as matrix products on a burn back end.
//!
//! burn has no fast top-k for K in the hundreds, and the scores are too many to send back. But the top K
//! of a row lie in the K groups with the highest maxima. So the device takes maxima of groups of groups,
//! and the host descends, fetching at each level only the members of the best groups.

use std::ops::Range;

use burn::tensor::{Device, Int, Tensor, TensorData, backend::Backend};
use rayon::prelude::*;

use super::{Search, candidates::Candidates, split};
use crate::Nearest;

const GROUP: usize = 16;

/// The past is padded to a multiple of this, which keeps the shapes few and divides into three levels.
const PADDING: usize = GROUP * GROUP * GROUP;

/// The scores held at once: 1 GB.
const SCORES: usize = 1 << 28;

impl Search<'_> {
    pub(super) fn on_gpu<B: Backend>(
        &self,
        rows: Range<usize>,
        device: &Device<B>,
        advance: &dyn Fn(usize),
    ) -> Nearest {
        let dim = self.vectors.dim();
        let upload = |values: &[f32], height: usize| {
            let mut values = values.to_vec();
            values.resize(height * dim, 0.0);
            Tensor::<B, 2>::from_data(TensorData::new(values, [height, dim]), device)
        };
        let last_limit = |rows: &Range<usize>| self.limits[rows.clone()].last().map_or(0, |&limit| limit);
        let padded = |limit: usize| limit.max(1).next_multiple_of(PADDING);
        let past = upload(self.vectors.rows(0..last_limit(&rows)), padded(last_limit(&rows)));
        let height = 1 << (SCORES / past.dims()[0]).clamp(1, 1024).ilog2();

        let mut nearest = Nearest::default();
        for tile in split(rows, height) {
            let width = padded(last_limit(&tile));
            let mut limits: Vec<i32> = self.limits[tile.clone()].iter().map(|&limit| limit as i32).collect();
            limits.resize(height, 0);
            let limits = Tensor::<B, 2, Int>::from_data(TensorData::new(limits, [height, 1]), device);
            let columns = Tensor::<B, 1, Int>::arange(0..width as i64, device).unsqueeze::<2>();
            let too_late = columns.expand([height, width]).greater_equal(limits.expand([height, width]));
            let queries = upload(self.vectors.rows(tile.clone()), height);
            let scores =
                queries.matmul(past.clone().narrow(0, 0, width).transpose()).mask_fill(too_late, -2.0);

            let rank = |(row, mut candidates): (usize, Vec<u32>)| {
                candidates.retain(|&candidate| (candidate as usize) < self.limits[row]);
                self.rank(row, &candidates)
            };
            let best = best_columns(scores, self.candidate_count());
            let lists: Vec<_> = tile.clone().into_par_iter().zip(best).map(rank).collect();
            lists.into_iter().for_each(|list| nearest.push(list));
            advance(tile.len());
        }
        nearest
    }
}

/// The columns of the `count` highest scores in each row.
fn best_columns<B: Backend>(scores: Tensor<B, 2>, count: usize) -> Vec<Vec<u32>> {
    let [height, width] = scores.dims();
    let (scores, columns): (_, Vec<u32>) = if width / GROUP > count && width.is_multiple_of(GROUP) {
        let maxima = scores
            .clone()
            .reshape([height, width / GROUP, GROUP])
            .max_dim(2)
            .reshape([height, width / GROUP]);
        let members = |group: u32| group * GROUP as u32..(group + 1) * GROUP as u32;
        let columns: Vec<u32> = best_columns(maxima, count).into_iter().flatten().flat_map(members).collect();
        let indices =
            TensorData::new(bytemuck::cast_slice::<_, i32>(&columns).to_vec(), [height, count * GROUP]);
        let indices = Tensor::from_data(indices, &scores.device());
        (scores.gather(1, indices), columns)
    } else {
        (scores, (0..height).flat_map(|_| 0..width as u32).collect())
    };
    let scores: Vec<f32> = scores.into_data().into_vec().expect("the scores are f32");
    let select = |(scores, columns)| {
        let mut best = Candidates::new(count);
        best.offer(scores, columns);
        best.into_rows()
    };
    scores
        .par_chunks(scores.len() / height)
        .zip(columns.par_chunks(scores.len() / height))
        .map(select)
        .collect()
}

//! The top K among strictly earlier grants.
//!
//! A row's past is the rows below its limit, and that limit alone decides how it is searched:
//!
//! ```text
//! | closed slice | closed slice | open stretch      | limit
//!   instant-distance, stored      matrix products: over all of it while it is small,
//!                                 then over the clusters nearest to the row
//! ```
//!
//! Each part proposes candidates by int8 scores, and one f32 dot product ranks them. Nothing is fitted
//! on a row at or past the limit, so later patents change no list. A GPU multiplies by the whole past.

mod candidates;
mod centred;
mod clusters;
#[cfg(any(feature = "cuda", test))]
mod gpu;
mod lists;
mod slice;
mod stretch;
#[cfg(test)]
mod tests;

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use citecast_corpus::Row;
use citecast_device::{Device, dot, job_per_core};
use serde::{Deserialize, Serialize};
pub use slice::SliceIndex;
use stretch::{Stretch, StretchIndex};

use crate::{Nearest, Neighbor, Timeline, Vectors};

/// Rows searched together. More of them make each cluster's product taller, and so faster.
const TILE: usize = 2048;

/// How many more candidates than K are ranked exactly, to make up for the error of int8.
const SPARE_CANDIDATES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchSettings {
    pub k: usize,
    /// The rows in a closed slice. Below the default, building its graph costs more than it saves.
    pub slice_rows: usize,
    /// Compare every row with its whole past, however large.
    pub exact: bool,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self { k: 100, slice_rows: 500_000, exact: false }
    }
}

pub struct Search<'a> {
    vectors: &'a Vectors,
    limits: &'a [usize],
    settings: SearchSettings,
    device: Device,
    /// The next range of rows usually starts in the stretch where the last one ended.
    last_stretch: Mutex<Option<Arc<StretchIndex>>>,
}

impl<'a> Search<'a> {
    /// # Panics
    /// If there is not one vector for each row of the timeline.
    pub fn new(
        vectors: &'a Vectors,
        timeline: &'a Timeline,
        settings: SearchSettings,
        device: Device,
    ) -> Self {
        assert_eq!(vectors.len(), timeline.limits().len());
        Self { vectors, limits: timeline.limits(), settings, device, last_stretch: Mutex::default() }
    }

    /// The closed slices whose indexes are searched for `rows`.
    pub fn slices(&self, rows: Range<usize>) -> Vec<Range<usize>> {
        let closed = self.limits[rows].last().map_or(0, |&limit| self.stretch(limit).start);
        let size = self.slice_rows();
        (0..closed / size).map(|slice| slice * size..(slice + 1) * size).collect()
    }

    /// The lists of `rows`. Any of their [`Self::slices`] that is not among `indexes` is indexed first.
    pub fn nearest(
        &self,
        rows: Range<usize>,
        indexes: &[SliceIndex],
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Nearest {
        let done = Mutex::new(0);
        let advance = |count: usize| {
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += count as u64;
            progress(*done, rows.len() as u64);
        };
        match self.device {
            Device::Cpu => self.on_cpu(rows.clone(), indexes, &advance),
            #[cfg(feature = "cuda")]
            Device::Cuda(index) => self.on_gpu::<citecast_device::Cuda>(
                rows.clone(),
                &citecast_device::CudaDevice::new(index),
                &advance,
            ),
        }
    }

    fn on_cpu(&self, rows: Range<usize>, given: &[SliceIndex], advance: &(dyn Fn(usize) + Sync)) -> Nearest {
        let slices = self.slices(rows.clone());
        let is_missing = |slice: &&Range<usize>| given.iter().all(|index| index.rows() != **slice);
        let missing: Vec<_> = slices.iter().filter(is_missing).cloned().collect();
        let built = job_per_core(&missing, |slice| SliceIndex::build(self.vectors, slice.clone()));
        let index_of = |slice: &Range<usize>| given.iter().chain(&built).find(|index| index.rows() == *slice);
        let indexes: Vec<&SliceIndex> = slices.iter().filter_map(index_of).collect();

        let mut nearest = Nearest::default();
        for run in self.limits[rows.clone()].chunk_by(|&a, &b| self.stretch(a) == self.stretch(b)) {
            let open = self.index(self.stretch(run[0]));
            let closed = &indexes[..open.stretch().start / self.slice_rows()];
            let first = rows.start + nearest.len();
            let parts = job_per_core(&tiles(first..first + run.len()), |tile| {
                let queries = self.vectors.rows(tile.clone());
                let mut candidates = open.candidates(queries, &self.limits[tile.clone()]);
                closed
                    .iter()
                    .for_each(|slice| slice.add_candidates(queries, self.candidate_count(), &mut candidates));
                let mut part = Nearest::default();
                tile.clone()
                    .zip(candidates)
                    .for_each(|(row, candidates)| part.push(self.rank(row, &candidates)));
                advance(tile.len());
                part
            });
            parts.into_iter().for_each(|part| nearest.append(part));
        }
        nearest
    }

    /// The K best of `candidates` by exact similarity. Of equals, the earlier row comes first.
    fn rank(&self, row: usize, candidates: &[u32]) -> Vec<Neighbor> {
        let vector = self.vectors.row(Row(row as u32));
        let neighbor = |&row| Neighbor { row: Row(row), similarity: dot(vector, self.vectors.row(Row(row))) };
        let mut neighbors: Vec<Neighbor> = candidates.iter().map(neighbor).collect();
        neighbors
            .sort_unstable_by_key(|near| std::cmp::Reverse(candidates::key(near.similarity, near.row.0)));
        neighbors.truncate(self.settings.k);
        neighbors
    }

    fn candidate_count(&self) -> usize {
        self.settings.k.saturating_add(SPARE_CANDIDATES.max(self.settings.k / 4))
    }

    /// A graph's search width is fixed when it is built, so a very large K goes without graphs.
    fn slice_rows(&self) -> usize {
        let SearchSettings { slice_rows, exact, .. } = self.settings;
        let has_slices = !exact && !self.device.is_gpu() && self.candidate_count() <= slice::SEARCH_WIDTH;
        if has_slices { slice_rows.max(1) } else { usize::MAX }
    }

    fn stretch(&self, limit: usize) -> Stretch {
        if self.settings.exact { Stretch::WHOLE } else { Stretch::ending_at(limit, self.slice_rows()) }
    }

    fn index(&self, stretch: Stretch) -> Arc<StretchIndex> {
        let mut last = self.last_stretch.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|index| index.stretch() != stretch);
        let build =
            || Arc::new(StretchIndex::build(self.vectors, stretch, self.settings.k, self.candidate_count()));
        last.get_or_insert_with(build).clone()
    }
}

/// Equal tiles, as many as keep every core busy to the end.
fn tiles(rows: Range<usize>) -> Vec<Range<usize>> {
    let count = rows.len().div_ceil(TILE).next_multiple_of(rayon::current_num_threads());
    split(rows.clone(), rows.len().div_ceil(count))
}

fn split(rows: Range<usize>, size: usize) -> Vec<Range<usize>> {
    rows.clone().step_by(size).map(|start| start..rows.end.min(start + size)).collect()
}

//! Times the search on generated vectors, and checks it against a plain scan on the CPU.

use std::{num::NonZeroUsize, time::Instant};

use citecast_corpus::Row;
use citecast_device::{Device, dot, normalize};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::{Nearest, Search, SearchSettings, Timeline, Vectors};

/// About a week's grants in a large field.
const BLOCK: usize = 1500;
const CHECKED_ROWS: usize = 200;

#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct Report {
    pub rows: usize,
    pub dim: usize,
    pub seconds: f64,
    /// The share of the true 100 nearest earlier rows that were found.
    pub recall: f32,
    pub passed: bool,
}

pub fn run(rows: usize, dim: usize, device: Device) -> Report {
    let vectors = topical_vectors(rows, dim.max(1), 0);
    let timeline =
        Timeline::in_blocks(rows, NonZeroUsize::new(BLOCK.min(rows / 10)).unwrap_or(NonZeroUsize::MIN));
    let settings = SearchSettings::default();
    let search = Search::new(&vectors, &timeline, settings, device);
    let start = Instant::now();
    let nearest = search.nearest(0..rows, &[], &|_, _| ());
    let seconds = start.elapsed().as_secs_f64();
    let recall = recall(&vectors, &timeline, &nearest, settings.k);
    Report { rows, dim: vectors.dim(), seconds, recall, passed: recall >= 0.97 }
}

/// Each vector is a field, a topic within that field, a second topic from anywhere, and noise.
/// Fewer rows from the same seed are a prefix of more.
pub fn topical_vectors(rows: usize, dim: usize, seed: u64) -> Vectors {
    const FIELDS: usize = 40;
    const TOPICS: usize = 1000;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let directions: Vec<f32> = (0..(FIELDS + TOPICS) * dim).map(|_| rng.random_range(-1.0..1.0)).collect();
    let mut values = Vec::with_capacity(rows * dim);
    for row in 0..rows {
        let (topic, aside) = (rng.random_range(0..TOPICS), rng.random_range(0..TOPICS));
        let [field, topic, aside] =
            [TOPICS + topic % FIELDS, topic, aside].map(|at| &directions[at * dim..][..dim]);
        values.extend(
            (0..dim).map(|at| 0.7 * field[at] + topic[at] + 0.6 * aside[at] + rng.random_range(-1.0..1.0)),
        );
        assert!(normalize(&mut values[row * dim..]));
    }
    Vectors::new(dim, values)
}

/// Over evenly spaced rows. A neighbour as similar as the true `k`-th counts as found, if it is earlier.
pub(crate) fn recall(vectors: &Vectors, timeline: &Timeline, nearest: &Nearest, k: usize) -> f32 {
    let check = |row: usize| {
        let (limit, row) = (timeline.limits()[row], Row(row as u32));
        let past = vectors.rows(0..limit).chunks_exact(vectors.dim());
        let similarities: Vec<f32> = past.map(|earlier| dot(vectors.row(row), earlier)).collect();
        let (mut sorted, wanted) = (similarities.clone(), k.min(limit));
        let Some(last) = wanted.checked_sub(1) else { return (0, 0) };
        let floor = *sorted.select_nth_unstable_by(last, |a, b| b.total_cmp(a)).1;
        let found = nearest.of(row).iter().filter_map(|neighbor| similarities.get(neighbor.row.index()));
        (found.filter(|&&similarity| similarity >= floor).count(), wanted)
    };
    let rows = (0..vectors.len()).into_par_iter().step_by(vectors.len() / CHECKED_ROWS + 1);
    let (found, wanted) = rows.map(check).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    if wanted == 0 { 1.0 } else { found as f32 / wanted as f32 }
}

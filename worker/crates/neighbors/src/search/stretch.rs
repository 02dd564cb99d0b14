//! The open stretch of the past, after the last closed slice.
//!
//! A small stretch is one list, scanned whole. A larger one is clustered afresh each time it doubles, and
//! a query scans only the clusters nearest to it. How many is measured, not set: trial queries from the
//! past must find [`RECALL`] of their true neighbours. Vectors with no clusters are so scanned whole.

use citecast_corpus::Row;

use super::{centred::Origin, clusters::Clusters, lists::Lists};
use crate::Vectors;

/// The smallest past that is clustered.
pub const FIRST_FIT: usize = 16_384;

const RECALL: f64 = 0.985;
const TRIAL_QUERIES: usize = 256;
const SAMPLE_PER_CLUSTER: usize = 32;

/// Even where one cluster would do for the trial queries, a new topic may fall between several.
const FEWEST_PROBES: usize = 16;

/// Serves every limit from `start + fitted` up to `end`, with clusters fitted on the first `fitted` rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stretch {
    pub start: usize,
    fitted: usize,
    end: usize,
}

impl Stretch {
    pub const WHOLE: Self = Self { start: 0, fitted: 0, end: usize::MAX };

    pub fn ending_at(limit: usize, slice_rows: usize) -> Self {
        let open = limit % slice_rows;
        let fitted = (open / FIRST_FIT).checked_ilog2().map_or(0, |doublings| FIRST_FIT << doublings);
        let start = limit - open;
        Self { start, fitted, end: start + (2 * fitted).max(FIRST_FIT).min(slice_rows) }
    }
}

pub struct StretchIndex {
    stretch: Stretch,
    origin: Origin,
    candidate_count: usize,
    lists: Lists,
    /// The lists' centres, and how many of them a query visits. Without them it visits all.
    probing: Option<(Clusters, usize)>,
}

impl StretchIndex {
    pub fn build(vectors: &Vectors, stretch: Stretch, k: usize, candidate_count: usize) -> Self {
        let (dim, rows) = (vectors.dim(), stretch.start..stretch.end.min(vectors.len()));
        let origin = Origin::of(dim, vectors.rows(rows.clone()));
        if stretch.fitted == 0 {
            let lists = Lists::new(vectors, &origin, &[rows.map(|row| row as u32).collect()]);
            return Self { stretch, origin, candidate_count, lists, probing: None };
        }

        // The sample takes even rows and the trial odd ones, so that no trial query has moved a centre.
        let spread = |count: usize, parity: usize| -> Vec<f32> {
            let row = |at| Row((stretch.start + at * (stretch.fitted / 2) / count * 2 + parity) as u32);
            (0..count).flat_map(|at| vectors.row(row(at))).copied().collect()
        };
        let count = 2 * stretch.fitted.isqrt();
        let clusters = Clusters::fit(&spread(count * SAMPLE_PER_CLUSTER, 0), &origin, count);
        let assigned = clusters.assign(vectors.rows(rows.clone()));
        let mut members = vec![Vec::new(); count];
        rows.zip(&assigned).for_each(|(row, &cluster)| members[cluster].push(row as u32));
        let lists = Lists::new(vectors, &origin, &members);

        let trial = spread(TRIAL_QUERIES, 1);
        let limits = [stretch.start + stretch.fitted; TRIAL_QUERIES];
        let truth =
            lists.scan(&origin.queries(&trial), &limits, &lists.everyone(TRIAL_QUERIES), k.saturating_add(1));
        let mut needed = Vec::new();
        for (ranks, neighbors) in clusters.ranks(&trial).iter().zip(truth) {
            needed.extend(neighbors.iter().map(|&row| ranks[assigned[row as usize - stretch.start]] + 1));
        }
        needed.sort_unstable();
        let probes = needed[(needed.len() as f64 * RECALL) as usize].max(FEWEST_PROBES);
        let probing = (probes <= count * 2 / 3).then_some((clusters, probes));
        Self { stretch, origin, candidate_count, lists, probing }
    }

    pub fn stretch(&self) -> Stretch {
        self.stretch
    }

    /// For each of the row-major `queries`, the rows below its limit that may be its nearest.
    pub fn candidates(&self, queries: &[f32], limits: &[usize]) -> Vec<Vec<u32>> {
        let visitors = match &self.probing {
            None => self.lists.everyone(limits.len()),
            Some((clusters, probes)) => {
                let mut visitors = vec![Vec::new(); clusters.count()];
                for (query, nearest) in clusters.nearest(queries, *probes).iter().enumerate() {
                    nearest.iter().for_each(|&cluster| visitors[cluster as usize].push(query));
                }
                visitors
            }
        };
        self.lists.scan(&self.origin.queries(queries), limits, &visitors, self.candidate_count)
    }
}

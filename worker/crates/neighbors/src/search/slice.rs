//! A closed slice of the past as an instant-distance graph (HNSW).
//!
//! The graph takes no insertions and no filter, which suits a slice that is wholly earlier than every
//! query. A search is as fast as its distance function, so points are int8: a quarter of the memory
//! traffic of f32, and sixteen products an instruction.

use std::ops::Range;

use citecast_device::{on_one_core, quantize, vectorized};
use instant_distance::{Builder, Heuristic, HnswMap};
use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::centred::Origin;
use crate::{
    Error, Vectors,
    stored::{Format, tensor},
};

/// The most candidates that one search returns.
pub const SEARCH_WIDTH: usize = 200;
const BUILD_WIDTH: usize = 100;

const FORMAT: Format = Format { kind: "index", version: 1 };

#[derive(Serialize, Deserialize)]
pub struct SliceIndex {
    rows: Range<usize>,
    origin: Origin,
    graph: HnswMap<Point, u32>,
}

impl SliceIndex {
    /// Builds on one core, since a parallel build does not repeat. Build several slices side by side.
    pub fn build(vectors: &Vectors, rows: Range<usize>) -> Self {
        let values = vectors.rows(rows.clone());
        let origin = Origin::of(vectors.dim(), values);
        let points = values.chunks_exact(vectors.dim()).map(|vector| Point::new(vector, &origin)).collect();
        // Filling every node's links with pruned neighbours makes the build many times slower.
        let pruning = Heuristic { extend_candidates: false, keep_pruned: false };
        let builder = Builder::default()
            .seed(0)
            .ef_construction(BUILD_WIDTH)
            .ef_search(SEARCH_WIDTH)
            .select_heuristic(Some(pruning));
        let graph = on_one_core(|| builder.build(points, rows.clone().map(|row| row as u32).collect()));
        Self { rows, origin, graph }
    }

    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let graph = postcard::to_stdvec(self).expect("every sequence in an index knows its length");
        FORMAT.write([("graph", tensor(Dtype::U8, &[graph.len()], &graph))])
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let ([_], graph) = FORMAT.read(bytes)?.get("graph", Dtype::U8)?;
        postcard::from_bytes(&graph).map_err(|cause| FORMAT.damaged(cause))
    }

    /// Adds up to `count` rows to the candidates of each of the row-major `queries`.
    pub(super) fn add_candidates(&self, queries: &[f32], count: usize, candidates: &mut [Vec<u32>]) {
        let mut search = instant_distance::Search::default();
        for (query, candidates) in queries.chunks_exact(self.origin.dim()).zip(candidates) {
            let found = self.graph.search(&Point::new(query, &self.origin), &mut search);
            candidates.extend(found.take(count).map(|item| *item.value));
        }
    }
}

/// `vector − origin ≈ scale · codes`
#[derive(Clone, Serialize, Deserialize)]
struct Point {
    codes: Box<[i8]>,
    scale: f32,
    squared_length: f32,
}

impl Point {
    fn new(vector: &[f32], origin: &Origin) -> Self {
        let (codes, scale) = quantize(&origin.centre([vector]));
        Self {
            squared_length: scale * scale * integer_dot(&codes, &codes) as f32,
            codes: codes.into(),
            scale,
        }
    }
}

impl instant_distance::Point for Point {
    /// The squared Euclidean distance, which for unit vectors is 2 − 2 · cosine wherever the origin is.
    fn distance(&self, other: &Self) -> f32 {
        let dot = self.scale * other.scale * integer_dot(&self.codes, &other.codes) as f32;
        self.squared_length + other.squared_length - 2.0 * dot
    }
}

fn integer_dot(a: &[i8], b: &[i8]) -> i32 {
    vectorized(
        #[inline(always)]
        || a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum(),
    )
}

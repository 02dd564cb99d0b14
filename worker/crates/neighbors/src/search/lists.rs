//! Lists of rows, laid out so that many queries scan a list in one int8 matrix product.

use citecast_corpus::Row;
use citecast_device::Int8Rows;
use rayon::prelude::*;

use super::{
    candidates::Candidates,
    centred::{Origin, Targets},
};
use crate::Vectors;

/// The size of one product, chosen so that both sides and the scores stay in a core's cache.
const BLOCK_ROWS: usize = 512;
const BLOCK_QUERIES: usize = 96;

pub struct Lists(Vec<Vec<Block>>);

struct Block {
    rows: Vec<u32>,
    targets: Targets,
}

impl Lists {
    /// Each list's `members` are in grant order, so that a query's past is a prefix of it.
    pub fn new(vectors: &Vectors, origin: &Origin, members: &[Vec<u32>]) -> Self {
        let block = |rows: &[u32]| Block {
            rows: rows.into(),
            targets: origin.targets(rows.iter().map(|&row| vectors.row(Row(row)))),
        };
        Self(members.par_iter().map(|list| list.par_chunks(BLOCK_ROWS).map(block).collect()).collect())
    }

    /// `visitors` for a scan in which every query visits every list.
    pub fn everyone(&self, queries: usize) -> Vec<Vec<usize>> {
        vec![(0..queries).collect(); self.0.len()]
    }

    /// Each query's `count` best rows below its limit. `visitors` has, for each list, the queries that scan it.
    pub fn scan(
        &self,
        queries: &Int8Rows,
        limits: &[usize],
        visitors: &[Vec<usize>],
        count: usize,
    ) -> Vec<Vec<u32>> {
        let mut best: Vec<Candidates> = limits.iter().map(|_| Candidates::new(count)).collect();
        for (blocks, visitors) in self.0.iter().zip(visitors) {
            for visitors in visitors.chunks(BLOCK_QUERIES) {
                let selected = queries.select(visitors);
                let horizon = visitors.iter().map(|&query| limits[query]).max().unwrap_or(0);
                for block in blocks.iter().take_while(|block| (block.rows[0] as usize) < horizon) {
                    block.targets.score(&selected, |at, scores| {
                        let query = visitors[at];
                        let earlier = block.count_below(limits[query]);
                        best[query].offer(&scores[..earlier], &block.rows[..earlier]);
                    });
                }
            }
        }
        best.into_iter().map(Candidates::into_rows).collect()
    }
}

impl Block {
    fn count_below(&self, limit: usize) -> usize {
        self.rows.partition_point(|&row| (row as usize) < limit)
    }
}

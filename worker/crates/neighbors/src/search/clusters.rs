//! Spherical k-means. Its sums run in row order and its products in integers, so it repeats exactly.

use citecast_device::{add, job_per_core, normalize};

use super::{
    candidates::{Candidates, key},
    centred::{Origin, Targets},
};

const ROUNDS: usize = 8;

/// Vectors compared with the centres in one product.
const BLOCK: usize = 96;

pub struct Clusters {
    origin: Origin,
    centres: Targets,
    numbers: Vec<u32>,
}

impl Clusters {
    /// `sample` is row-major, with at least `count` rows.
    pub fn fit(sample: &[f32], origin: &Origin, count: usize) -> Self {
        let dim = origin.dim();
        let seeds = sample.chunks_exact(dim).step_by(sample.len() / dim / count).take(count);
        let mut centres: Vec<Vec<f32>> = seeds.map(Vec::from).collect();
        for _ in 0..ROUNDS {
            let mut sums = vec![vec![0.0; dim]; count];
            for (vector, cluster) in sample.chunks_exact(dim).zip(Self::new(&centres, origin).assign(sample))
            {
                add(&mut sums[cluster], vector);
            }
            for (centre, mut sum) in centres.iter_mut().zip(sums) {
                if normalize(&mut sum) {
                    *centre = sum;
                }
            }
        }
        Self::new(&centres, origin)
    }

    fn new(centres: &[Vec<f32>], origin: &Origin) -> Self {
        let numbers = (0..centres.len() as u32).collect();
        Self { origin: origin.clone(), centres: origin.targets(centres.iter().map(Vec::as_slice)), numbers }
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    /// The nearest cluster to each of the row-major `vectors`.
    pub fn assign(&self, vectors: &[f32]) -> Vec<usize> {
        let blocks: Vec<&[f32]> = vectors.chunks(BLOCK * self.origin.dim()).collect();
        job_per_core(&blocks, |block| self.nearest(block, 1).concat())
            .iter()
            .flatten()
            .map(|&at| at as usize)
            .collect()
    }

    /// The `count` nearest clusters to each vector, in no order.
    pub fn nearest(&self, vectors: &[f32], count: usize) -> Vec<Vec<u32>> {
        self.map_scores(vectors, |scores| {
            let mut best = Candidates::new(count);
            best.offer(scores, &self.numbers);
            best.into_rows()
        })
    }

    /// For each vector and each cluster, how many clusters are nearer.
    pub fn ranks(&self, vectors: &[f32]) -> Vec<Vec<usize>> {
        self.map_scores(vectors, |scores| {
            let mut order = self.numbers.clone();
            order.sort_unstable_by_key(|&cluster| std::cmp::Reverse(key(scores[cluster as usize], cluster)));
            let mut ranks = vec![0; order.len()];
            order.iter().enumerate().for_each(|(rank, &cluster)| ranks[cluster as usize] = rank);
            ranks
        })
    }

    fn map_scores<T>(&self, vectors: &[f32], map: impl Fn(&[f32]) -> T) -> Vec<T> {
        let mut results = Vec::new();
        for block in vectors.chunks(BLOCK * self.origin.dim()) {
            self.centres.score(&self.origin.queries(block), |_, scores| results.push(map(scores)));
        }
        results
    }
}

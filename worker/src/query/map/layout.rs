//! Vectors to points, in the manner of UMAP: a point is pulled towards its nearest neighbours and pushed
//! from a few others drawn at random, under the kernel 1 / (1 + d²). A linear projection would be quicker,
//! but piles unrelated subjects on top of each other.

use citecast_corpus::Row;
use citecast_device::dot;
use citecast_neighbors::Vectors;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Point, squared_distance};

const NEIGHBOURS: usize = 8;
const PUSHES_PER_PULL: usize = 4;
const EPOCHS: usize = 200;
const LONGEST_STEP: f32 = 4.0;

/// In the unit square. The same vectors give the same points.
pub(super) fn lay_out(vectors: &Vectors) -> Vec<Point> {
    let links = links(vectors);
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut points: Vec<Point> =
        (0..vectors.len()).map(|_| [(); 2].map(|()| random.random_range(-5.0..5.0))).collect();
    for epoch in 0..EPOCHS {
        let rate = 1.0 - epoch as f32 / EPOCHS as f32;
        let step = |from: Point, to: Point, force: f32| {
            [0, 1].map(|axis| {
                from[axis] + rate * (force * (to[axis] - from[axis])).clamp(-LONGEST_STEP, LONGEST_STEP)
            })
        };
        for &(a, b) in &links {
            let pull = 1.0 / (1.0 + squared_distance(points[a], points[b]));
            (points[a], points[b]) = (step(points[a], points[b], pull), step(points[b], points[a], pull));
            for _ in 0..PUSHES_PER_PULL {
                let other = points[random.random_range(0..points.len())];
                let squared = squared_distance(points[a], other);
                points[a] = step(points[a], other, -1.0 / ((0.01 + squared) * (1.0 + squared)));
            }
        }
    }
    fit_unit_square(&mut points);
    points
}

/// Few points get few neighbours, or all would be pulled into one heap.
fn links(vectors: &Vectors) -> Vec<(usize, usize)> {
    let neighbours = NEIGHBOURS.min(vectors.len().isqrt()).min(vectors.len().saturating_sub(1));
    let vector = |place: usize| vectors.row(Row(place as u32));
    let links_from = |a: usize| {
        let mut others: Vec<_> =
            (0..vectors.len()).filter(|&b| b != a).map(|b| (dot(vector(a), vector(b)), b)).collect();
        if neighbours < others.len() {
            others.select_nth_unstable_by(neighbours, |x, y| y.0.total_cmp(&x.0));
        }
        others.into_iter().take(neighbours).map(move |(_, b)| (a, b))
    };
    (0..vectors.len()).into_par_iter().flat_map_iter(links_from).collect()
}

fn fit_unit_square(points: &mut [Point]) {
    for axis in 0..2 {
        let values = || points.iter().map(|point| point[axis]);
        let (low, high) = (values().fold(f32::MAX, f32::min), values().fold(f32::MIN, f32::max));
        for point in points.iter_mut() {
            point[axis] = if high > low { (point[axis] - low) / (high - low) } else { 0.5 };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_points_closest_point_shares_its_subject() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let values = (0..120 * 16).map(|n| f32::from(n % 16 == n / 16 % 6) + random.random_range(-0.1..0.1));
        let points = lay_out(&Vectors::new(16, values.collect()));
        for (a, &point) in points.iter().enumerate() {
            let distance = |&b: &usize| squared_distance(point, points[b]);
            let closest = (0..120).filter(|&b| b != a).min_by(|x, y| distance(x).total_cmp(&distance(y)));
            assert_eq!(closest.unwrap() % 6, a % 6);
        }
    }

    #[test]
    fn none_or_one_has_a_layout() {
        assert_eq!(lay_out(&Vectors::new(2, vec![1.0, 0.0])), [[0.5, 0.5]]);
        assert!(lay_out(&Vectors::new(2, Vec::new())).is_empty());
    }
}

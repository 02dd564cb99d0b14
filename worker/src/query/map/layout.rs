//! Vectors to points, in the manner of UMAP: a point is pulled towards its nearest neighbours and pushed
//! from a few others drawn at random, under the kernel 1 / (1 + d²). A linear projection would be quicker,
//! but piles unrelated subjects on top of each other.
//!
//! Neighbours are sought only among evenly spaced landmarks, so the time grows with the points and not with
//! their square.

use citecast_device::dot;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Point, squared_distance};

const LANDMARKS: usize = 3000;
const BLOCK: usize = 16;
const NEIGHBOURS: usize = 6;
const PUSHES_PER_PULL: usize = 2;
const EPOCHS: usize = 150;
/// The share of points at each edge that lie so far out that they are moved in, to leave room for the rest.
const STRAYS: f32 = 0.002;
const LONGEST_STEP: f32 = 4.0;

/// In the unit square. The same vectors give the same points.
pub(super) fn lay_out(vectors: &[&[f32]]) -> Vec<Point> {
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
fn links(vectors: &[&[f32]]) -> Vec<(usize, usize)> {
    let neighbours = NEIGHBOURS.min(vectors.len().isqrt());
    let count = vectors.len().min(LANDMARKS);
    let landmarks: Vec<_> = (0..count).map(|n| n * vectors.len() / count).collect();
    // Each landmark is read once for a whole block of points, which stays in the cache.
    let links_from = |(block, members): (usize, &[&[f32]])| {
        let mut closest = vec![Vec::<(f32, usize)>::new(); members.len()];
        for &b in &landmarks {
            for (a, (vector, closest)) in (block * BLOCK..).zip(members.iter().zip(&mut closest)) {
                let similarity = dot(vector, vectors[b]);
                if a != b && closest.get(neighbours - 1).is_none_or(|last| last.0 < similarity) {
                    closest.insert(closest.partition_point(|known| known.0 >= similarity), (similarity, b));
                    closest.truncate(neighbours);
                }
            }
        }
        (block * BLOCK..).zip(closest).flat_map(|(a, closest)| closest.into_iter().map(move |(_, b)| (a, b)))
    };
    vectors.par_chunks(BLOCK).enumerate().flat_map_iter(links_from).collect()
}

fn fit_unit_square(points: &mut [Point]) {
    let strays = (points.len() as f32 * STRAYS) as usize;
    for axis in 0..2 {
        let mut values: Vec<_> = points.iter().map(|point| point[axis]).collect();
        values.sort_by(f32::total_cmp);
        let [low, .., high] = values[strays..values.len() - strays] else { return points.fill([0.5; 2]) };
        for point in points.iter_mut() {
            point[axis] = ((point[axis] - low) / (high - low).max(f32::EPSILON)).clamp(0.0, 1.0);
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
        let points = lay_out(&values.collect::<Vec<f32>>().chunks(16).collect::<Vec<_>>());
        for (a, &point) in points.iter().enumerate() {
            let distance = |&b: &usize| squared_distance(point, points[b]);
            let closest = (0..120).filter(|&b| b != a).min_by(|x, y| distance(x).total_cmp(&distance(y)));
            assert_eq!(closest.unwrap() % 6, a % 6);
        }
    }

    #[test]
    fn none_or_one_has_a_layout() {
        assert_eq!(lay_out(&[&[1.0, 0.0]]), [[0.5, 0.5]]);
        assert!(lay_out(&[]).is_empty());
    }
}

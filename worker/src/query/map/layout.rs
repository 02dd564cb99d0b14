//! Vectors to points, in the manner of UMAP: a point is pulled towards its nearest neighbours and pushed
//! from a few others drawn at random, under the kernel 1 / (1 + d²). A linear projection would be quicker,
//! but piles unrelated subjects on top of each other.
//!
//! Only evenly spaced landmarks are moved about. Every other point is then set among the landmarks that it is
//! most like, which takes one matrix product, so a whole corpus can be mapped.

use citecast_device::{Int8Columns, Int8Rows, add};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Point, squared_distance};
use crate::query::evenly;

const LANDMARKS: usize = 3000;
const BLOCK: usize = 96;
const NEIGHBOURS: usize = 6;
const PUSHES_PER_PULL: usize = 5;
const EPOCHS: usize = 150;

const LONGEST_STEP: f32 = 4.0;
/// How far a point strays from its place among the landmarks, so that equal texts do not hide each other.
const SCATTER: f32 = 0.1;
/// The squared distance within which landmarks count as one place.
const NEAR: f32 = 0.3;

/// For each vector its place, and that of the landmark which it is most like, in the unit square. The same
/// vectors give the same places.
pub(super) fn lay_out(vectors: &[&[f32]]) -> Vec<[Point; 2]> {
    let landmarks: Vec<_> = evenly(vectors, LANDMARKS).copied().collect();
    if landmarks.len() < 2 {
        return vec![[[0.5; 2]; 2]; landmarks.len()];
    }
    let (columns, mut random) = (columns(&landmarks), ChaCha8Rng::seed_from_u64(0));
    // Few points get few neighbours, or all would be pulled into one heap.
    let neighbours = NEIGHBOURS.min(landmarks.len().isqrt());
    let links = closest(&landmarks, &columns, |closest| closest.map(|(_, landmark)| landmark));
    let links = links.into_iter().enumerate().flat_map(|(a, closest)| {
        closest.into_iter().filter(move |&b| b != a).take(neighbours).map(move |b| (a, b))
    });
    let settled = settle(landmarks.len(), &links.collect::<Vec<_>>(), &mut random);
    let mut places: Vec<_> = settled.iter().map(|&point| [point; 2]).collect();
    if vectors.len() > landmarks.len() {
        places = closest(vectors, &columns, |closest| {
            let around = closest.map(|(_, landmark)| settled[landmark]);
            [among(around), around[0]]
        });
        for value in places.iter_mut().flat_map(|[own, _]| own) {
            *value += SCATTER * (random.random::<f32>() - random.random::<f32>());
        }
    }
    fit_unit_square(places.as_flattened_mut());
    places
}

fn settle(count: usize, links: &[(usize, usize)], random: &mut ChaCha8Rng) -> Vec<Point> {
    let mut points: Vec<Point> =
        (0..count).map(|_| [(); 2].map(|()| random.random_range(-5.0..5.0))).collect();
    for epoch in 0..EPOCHS {
        let rate = 1.0 - epoch as f32 / EPOCHS as f32;
        let step = |from: Point, to: Point, force: f32| {
            [0, 1].map(|axis| {
                from[axis] + rate * (force * (to[axis] - from[axis])).clamp(-LONGEST_STEP, LONGEST_STEP)
            })
        };
        for &(a, b) in links {
            let pull = 1.0 / (1.0 + squared_distance(points[a], points[b]));
            (points[a], points[b]) = (step(points[a], points[b], pull), step(points[b], points[a], pull));
            for _ in 0..PUSHES_PER_PULL {
                let other = points[random.random_range(0..points.len())];
                let squared = squared_distance(points[a], other);
                points[a] = step(points[a], other, -1.0 / ((0.01 + squared) * (1.0 + squared)));
            }
        }
    }
    points
}

/// Less their mean, which changes no order of similarity and leaves the 8 bits to what differs.
fn columns(landmarks: &[&[f32]]) -> Int8Columns {
    let mut sum = vec![0.0; landmarks[0].len()];
    landmarks.iter().for_each(|landmark| add(&mut sum, landmark));
    let less_mean = |(value, sum): (&f32, &f32)| value - sum / landmarks.len() as f32;
    let centred: Vec<Vec<_>> =
        landmarks.iter().map(|one| one.iter().zip(&sum).map(less_mean).collect()).collect();
    Int8Columns::new(sum.len(), centred.iter().map(Vec::as_slice))
}

/// Similarities and landmarks, the most similar first. There is room for a landmark to find itself.
type Closest = [(f32, usize); NEIGHBOURS + 1];

fn closest<T: Send>(
    vectors: &[&[f32]],
    landmarks: &Int8Columns,
    then: impl Fn(Closest) -> T + Sync,
) -> Vec<T> {
    let of_block = |block: &[&[f32]]| {
        let mut found = Vec::new();
        Int8Rows::new(block[0].len(), &block.concat()).product(landmarks, |_, similarities| {
            let mut closest: Closest = [(f32::MIN, 0); _];
            for (landmark, &similarity) in similarities.iter().enumerate() {
                if similarity > closest[NEIGHBOURS].0 {
                    let place = closest.partition_point(|known| known.0 >= similarity);
                    closest.copy_within(place..NEIGHBOURS, place + 1);
                    closest[place] = (similarity, landmark);
                }
            }
            found.push(then(closest));
        });
        found
    };
    vectors.par_chunks(BLOCK).flat_map_iter(of_block).collect()
}

/// A weighted mean that starts at the first place and heeds those near it. A plain mean of landmarks from two
/// subjects would lie between them, among a third.
fn among(places: [Point; NEIGHBOURS + 1]) -> Point {
    (0..2).fold(places[0], |point, _| {
        let weights: [f32; NEIGHBOURS + 1] = std::array::from_fn(|rank| {
            1.0 / ((rank + 2) as f32 * (1.0 + squared_distance(point, places[rank]) / NEAR).powi(2))
        });
        let total: f32 = weights.iter().sum();
        [0, 1].map(|axis| {
            places.iter().zip(weights).map(|(place, weight)| place[axis] * weight).sum::<f32>() / total
        })
    })
}

fn fit_unit_square(points: &mut [Point]) {
    for axis in 0..2 {
        let (low, high) = points
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at[axis]), high.max(at[axis])));
        for point in points.iter_mut() {
            point[axis] = (point[axis] - low) / (high - low).max(f32::EPSILON);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_points_closest_point_shares_its_subject() {
        for count in [120, 2 * LANDMARKS + 1] {
            let mut random = ChaCha8Rng::seed_from_u64(1);
            let subject = |point: usize| point / 5 % 6;
            let values = (0..count * 16)
                .map(|n| f32::from(n % 16 == subject(n / 16)) + random.random_range(-0.1..0.1));
            let points = lay_out(&values.collect::<Vec<f32>>().chunks(16).collect::<Vec<_>>());
            for (a, &[point, _]) in points.iter().enumerate().step_by(count / 120) {
                let distance = |&b: &usize| squared_distance(point, points[b][0]);
                let closest =
                    (0..count).filter(|&b| b != a).min_by(|x, y| distance(x).total_cmp(&distance(y)));
                assert_eq!(subject(closest.unwrap()), subject(a), "{a} of {count}");
            }
        }
    }

    #[test]
    fn none_or_one_has_a_layout() {
        assert_eq!(lay_out(&[&[1.0, 0.0]]), [[[0.5, 0.5]; 2]]);
        assert!(lay_out(&[]).is_empty());
    }
}

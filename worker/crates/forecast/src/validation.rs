//! What the held-out patents say about a model: where to cut its shortlist, and what hit rate to expect.

use citecast_shared::{Estimate, OperatingPoint};

use crate::supervision::Observation;

/// A hit rate is that of the patents rated at this percentile or above.
const RATED_HIGH: f32 = 75.0;
/// A hit rate needs this many damped citations expected of those patents.
const LEAST_EXPOSURE: f32 = 10.0;

/// One for each fifth percentile, from the top down. Takes each patent's percentile and what was seen of it.
pub fn operating_points(patents: &[(f32, Observation)]) -> Vec<OperatingPoint> {
    let closed = || patents.iter().filter_map(|(percentile, seen)| Some((*percentile, seen.highly_cited?)));
    let all_high = closed().filter(|&(_, high)| high).count().max(1) as f32;
    let point = |percentile: f32| {
        let listed = || closed().filter(|patent| patent.0 >= percentile);
        let found = listed().filter(|&(_, high)| high).count() as f32;
        OperatingPoint {
            percentile,
            recall: found / all_high,
            precision: found / listed().count().max(1) as f32,
        }
    };
    (0..20_u8).rev().map(|step| point(f32::from(5 * step))).collect()
}

/// How many times as often as their cohort the highly rated have been cited, open windows included.
/// The interval is Poisson's, on the square-root scale.
pub fn hit_rate(patents: &[(f32, Observation)]) -> Option<Estimate> {
    let rated_high = patents.iter().filter(|(percentile, _)| *percentile >= RATED_HIGH);
    let (count, exposure) =
        rated_high.fold((0.0, 0.0), |sums, (_, o)| (sums.0 + o.count, sums.1 + o.exposure));
    let bound = |deviation: f32| (f32::sqrt(count) + deviation).max(0.0).powi(2) / exposure;
    (exposure >= LEAST_EXPOSURE).then(|| Estimate {
        value: count / exposure,
        low: bound(-0.98),
        high: bound(0.98),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patents() -> Vec<(f32, Observation)> {
        let seen = |high: bool| Observation {
            count: high.into(),
            exposure: 0.5,
            highly_cited: Some(high),
            base_rate: 0.1,
        };
        (0..100_u8).map(|n| (f32::from(n), seen(n >= 92 || n == 50 || n == 3))).collect()
    }

    #[test]
    fn each_cut_has_its_recall_and_precision() {
        let points = operating_points(&patents());
        assert_eq!(points[1], OperatingPoint { percentile: 90.0, recall: 0.8, precision: 0.8 });
        assert_eq!(points[19], OperatingPoint { percentile: 0.0, recall: 1.0, precision: 0.1 });
    }

    #[test]
    fn a_hit_rate_needs_enough_exposure() {
        assert!((hit_rate(&patents()).unwrap().value - 8.0 / 12.5).abs() < 1e-5);
        assert_eq!(hit_rate(&patents()[..90]), None);
    }
}

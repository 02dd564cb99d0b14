//! Choosing the best of many scores, and putting scores on one scale.

/// The places and values of the `count` highest, best first. Of equals, the earlier place wins.
pub fn best(scores: impl Iterator<Item = f32>, count: usize) -> Vec<(usize, f32)> {
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    let (mut kept, mut floor) = (Vec::new(), f32::NEG_INFINITY);
    for (place, score) in scores.enumerate() {
        if score > floor {
            kept.push((place, score));
        }
        if kept.len() > 4 * count {
            floor = kept.select_nth_unstable_by(count, order).1.1;
            kept.truncate(count);
        }
    }
    kept.sort_unstable_by(order);
    kept.truncate(count);
    kept
}

pub struct Scale {
    mean: f32,
    /// Zero if the scores are all alike.
    per_deviation: f32,
}

impl Scale {
    pub fn of(scores: &[f32]) -> Self {
        let add = |(sum, squares), &score: &f32| (sum + f64::from(score), squares + f64::from(score).powi(2));
        let ((sum, squares), count) = (scores.iter().fold((0.0, 0.0), add), scores.len() as f64);
        let variance: f64 = squares / count - (sum / count).powi(2);
        Self {
            mean: (sum / count) as f32,
            per_deviation: if variance > 1e-10 { variance.powf(-0.5) as f32 } else { 0.0 },
        }
    }

    pub fn standard(&self, score: f32) -> f32 {
        (score - self.mean) * self.per_deviation
    }
}

//! Who cites whom. A patent's pull is fixed at grant; its age and its field's activity do the rest.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// Draws that may be turned down for their age before a reference is given up.
const ATTEMPTS: usize = 8;

/// Citations peak about three years after grant and then fade. At most 1.
pub(super) fn interest(age_in_years: f64) -> f64 {
    let age = (age_in_years + 0.6) / 3.6;
    age * (1.0 - age).exp()
}

/// Earlier patents, from which to draw in proportion to pull in logarithmic time.
#[derive(Default, Clone)]
pub(super) struct PriorArt {
    /// Each patent's index and year of grant.
    patents: Vec<(usize, f64)>,
    running_pull: Vec<f64>,
}

impl PriorArt {
    pub fn push(&mut self, index: usize, year: f64, pull: f64) {
        self.patents.push((index, year));
        self.running_pull.push(self.running_pull.last().unwrap_or(&0.0) + pull);
    }

    /// A patent granted before `year`.
    pub fn draw(&self, year: f64, random: &mut ChaCha8Rng) -> Option<usize> {
        let known = self.patents.partition_point(|&(_, granted)| granted < year);
        let running = &self.running_pull[..known];
        let total = *running.last()?;
        (0..ATTEMPTS).find_map(|_| {
            let point = random.random::<f64>() * total;
            let (index, granted) = self.patents[running.partition_point(|&sum| sum < point)];
            (random.random::<f64>() < interest(year - granted)).then_some(index)
        })
    }
}

//! The best few of a stream of scores.
//!
//! Nearly every score loses to the worst one kept, so scores are tested against that floor sixteen at a
//! time. Winners pile up unsorted and are cut back in bulk, which is cheaper than a heap.

use std::cmp::Reverse;

use citecast_device::vectorized;

pub struct Candidates {
    count: usize,
    floor: f32,
    keys: Vec<u64>,
}

impl Candidates {
    pub fn new(count: usize) -> Self {
        Self { count, floor: f32::NEG_INFINITY, keys: Vec::new() }
    }

    pub fn offer(&mut self, scores: &[f32], rows: &[u32]) {
        const LANES: usize = 16;
        vectorized(
            #[inline(always)]
            || {
                let (chunks, rest) = scores.as_chunks::<LANES>();
                for (scores, rows) in chunks.iter().zip(rows.as_chunks::<LANES>().0) {
                    if scores.iter().fold(false, |any, &score| any | (score >= self.floor)) {
                        self.admit(scores, rows);
                    }
                }
                self.admit(rest, &rows[chunks.len() * LANES..]);
            },
        );
    }

    #[inline(always)]
    fn admit(&mut self, scores: &[f32], rows: &[u32]) {
        let mut winners = scores
            .iter()
            .enumerate()
            .fold(0_u32, |bits, (at, &score)| bits | u32::from(score >= self.floor) << at);
        while winners != 0 {
            let at = winners.trailing_zeros() as usize;
            self.keys.push(key(scores[at], rows[at]));
            winners &= winners - 1;
        }
        if self.keys.len() / 2 >= self.count {
            self.cut();
        }
    }

    fn cut(&mut self) {
        if self.keys.len() > self.count {
            self.floor = score(*self.keys.select_nth_unstable_by_key(self.count - 1, |&key| Reverse(key)).1);
            self.keys.truncate(self.count);
        }
    }

    /// In no order. The set is the same whatever order the scores came in.
    pub fn into_rows(mut self) -> Vec<u32> {
        self.cut();
        self.keys.iter().map(|&key| !(key as u32)).collect()
    }
}

/// An integer that is larger for a higher score, and then for an earlier row.
#[inline(always)]
pub fn key(score: f32, row: u32) -> u64 {
    // Adding zero turns -0 into 0, so that equal scores have equal bits.
    let bits = (score + 0.0).to_bits();
    let ordered = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
    u64::from(ordered) << 32 | u64::from(!row)
}

fn score(key: u64) -> f32 {
    let ordered = (key >> 32) as u32;
    f32::from_bits(if ordered >> 31 == 1 { ordered & !(1 << 31) } else { !ordered })
}

//! What the best documents say about each other.
//!
//! Scores are in standard deviations. The finalists come in the order of their own match with the query.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Scored, best};
use crate::{Library, embedder::add_scaled};

/// A finalist takes this share of its score from the [`PEERS`] most like it among the best [`LEADERS`].
const PEERS_SHARE: f32 = 0.4;
const PEERS: usize = 5;
const LEADERS: usize = 200;
/// The references of this many finalists count. The vote of the one at [`HALF_VOTE`] is half of the first's.
const VOTERS: usize = 50;
const HALF_VOTE: f32 = 5.0;

impl Library {
    /// Relevant documents resemble each other, whereas a chance match of wording stands alone.
    pub(super) fn smooth(&self, finalists: &[Scored], centre: &[f32]) -> Vec<Scored> {
        let leaders: Vec<_> = finalists.iter().take(LEADERS).map(|&(position, _)| position as u32).collect();
        let smoothed = |(place, &(position, score)): (usize, &Scored)| {
            let mut vector = self.vectors.vector(position);
            add_scaled(&mut vector, -1.0, centre);
            let mut peers = best(self.vectors.products(&vector, &leaders).into_iter(), PEERS + 1);
            peers.retain(|&(peer, _)| peer != place);
            peers.truncate(PEERS);
            let pull: f32 = peers.iter().map(|&(peer, _)| finalists[peer].1 - score).sum();
            (position, score + PEERS_SHARE * pull / PEERS as f32)
        };
        finalists.par_iter().enumerate().map(smoothed).collect()
    }

    /// What was cited against the closest documents is likely to bear on the query too.
    pub(super) fn follow_citations(&self, mut finalists: Vec<Scored>) -> Vec<Scored> {
        let mut votes = HashMap::<_, f32>::new();
        for (place, &(position, _)) in finalists.iter().enumerate().take(VOTERS) {
            for cited in &self.patent(position).references {
                *votes.entry(cited).or_default() += HALF_VOTE / (HALF_VOTE + place as f32);
            }
        }
        for (position, score) in &mut finalists {
            let patent = self.patent(*position);
            let numbers = patent.earlier_publications.iter().chain([&patent.number]);
            *score += numbers.filter_map(|number| votes.get(number)).sum::<f32>().ln_1p();
        }
        finalists
    }
}

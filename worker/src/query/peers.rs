//! Citations grow with age, so a patent's count means something only beside those of its own age.

use std::{collections::BTreeMap, ops::RangeBounds};

use chrono::{Months, NaiveDate};
use citecast_corpus::Corpus;

/// A patent's peers were granted this close to it.
const PEER_SPAN: Months = Months::new(6);
/// With fewer cited peers than this, a percentile would mostly rank ties at zero.
const FEWEST_CITED_PEERS: u32 = 10;

/// How many of the patents of one age have each number of citations.
pub(super) struct Peers(BTreeMap<u32, u32>);

impl Peers {
    /// Only those of one primary CPC `subclass`, if it is given.
    pub fn of(corpus: &Corpus, granted: NaiveDate, subclass: Option<&str>) -> Self {
        let mut counts = BTreeMap::new();
        let rows = corpus.granted_in(granted - PEER_SPAN..granted + PEER_SPAN);
        let rows = rows.filter(|&row| subclass.is_none() || corpus.patent(row).subclass() == subclass);
        for citations in rows.filter_map(|row| corpus.citations_so_far(row)) {
            *counts.entry(citations).or_default() += 1;
        }
        Self(counts)
    }

    fn count(&self, citations: impl RangeBounds<u32>) -> u32 {
        self.0.range(citations).map(|(_, patents)| patents).sum()
    }

    pub fn percentile(&self, citations: u32) -> Option<f32> {
        let middle_rank = (self.count(..citations) + self.count(..=citations)) as f32 / 2.0;
        (self.count(1..) >= FEWEST_CITED_PEERS).then(|| 100.0 * middle_rank / self.count(..) as f32)
    }

    pub fn mean(&self) -> f32 {
        let citations: f32 =
            self.0.iter().map(|(&citations, &patents)| citations as f32 * patents as f32).sum();
        citations / self.count(..).max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_their_middle_rank() {
        let peers = Peers([(0, 60), (1, 30), (5, 10)].into());
        assert_eq!([0, 1, 5].map(|citations| peers.percentile(citations).unwrap()), [30.0, 75.0, 95.0]);
        assert_eq!(peers.mean(), 0.8);
    }

    #[test]
    fn barely_cited_peers_give_no_percentile() {
        assert_eq!(Peers([(0, 500), (1, 9)].into()).percentile(1), None);
    }
}

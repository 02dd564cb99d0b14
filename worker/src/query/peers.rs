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

/// For each primary CPC subclass, and for all together: the patents by grant day and number of citations.
pub(super) struct Census(BTreeMap<Option<String>, BTreeMap<(NaiveDate, u32), u32>>);

impl Census {
    pub fn of(corpus: &Corpus) -> Self {
        let mut counts = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (row, patent) in corpus.rows().zip(corpus.patents()) {
            let Some(citations) = corpus.citations_so_far(row) else { continue };
            for subclass in [None].into_iter().chain(patent.subclass().map(Some)) {
                *counts.entry(subclass).or_default().entry((patent.granted, citations)).or_default() += 1;
            }
        }
        Self(counts.into_iter().map(|(subclass, counts)| (subclass.map(str::to_owned), counts)).collect())
    }

    /// Only those of one `subclass`, if it is given.
    pub fn around(&self, granted: NaiveDate, subclass: Option<&str>) -> Peers {
        let (mut peers, days) = (BTreeMap::new(), (granted - PEER_SPAN, 0)..(granted + PEER_SPAN, 0));
        if let Some(counts) = self.0.get(&subclass.map(str::to_owned)) {
            for (&(_, citations), patents) in counts.range(days) {
                *peers.entry(citations).or_insert(0) += patents;
            }
        }
        Peers(peers)
    }
}

impl Peers {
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

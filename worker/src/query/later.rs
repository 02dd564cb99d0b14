//! The grants that later cited a patent, or came to resemble it.

use citecast_corpus::Row;
use citecast_shared::{Later, Node, PatentNumber};

use super::{Release, patent::citations_so_far, peers::Peers, portfolio::CLOSEST};
use crate::{error::Result, progress::Progress};

/// Of each kind: as many as can be drawn beside a neighbourhood.
const MOST: usize = 15;

impl Release {
    pub fn later(&self, number: &PatentNumber, progress: &Progress) -> Result<Later> {
        let (corpus, inputs, row) = (self.corpus(), self.pipeline.inputs(progress)?, self.row(number)?);
        let citing = corpus.citations(row).iter().filter_map(|citation| corpus.row(&citation.citing));
        let similarity = |later| {
            let link =
                inputs.nearest().of(later).iter().take(CLOSEST).find(|neighbor| neighbor.row == row)?;
            Some((later, link.similarity))
        };
        let mut look_alikes: Vec<_> = corpus.rows().skip(row.index()).filter_map(similarity).collect();
        look_alikes.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(Later {
            citing: citing.take(MOST).map(|row| self.later_node(row)).collect(),
            look_alikes: look_alikes.into_iter().take(MOST).map(|(row, _)| self.later_node(row)).collect(),
        })
    }

    fn later_node(&self, row: Row) -> Node {
        let patent = self.corpus().patent(row);
        Node {
            patent_id: patent.number.clone(),
            title: patent.title.clone(),
            granted: patent.granted,
            owner: patent.owner().map(str::to_owned),
            class: patent.subclass().map(str::to_owned),
            hop: 1,
            citations: citations_so_far(self.corpus(), row),
            expected_citations: Peers::of(self.corpus(), patent.granted).mean(),
        }
    }
}

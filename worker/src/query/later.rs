//! The grants that later cited a patent, or came to resemble it.

use std::collections::HashMap;

use chrono::NaiveDate;
use citecast_corpus::{Citation, Row};
use citecast_shared::{Later, Node, PatentNumber};

use super::{Release, portfolio::CLOSEST};
use crate::{error::Result, progress::Progress};

/// Of each kind: as many as can be drawn beside a neighbourhood.
const MOST: usize = 12;

impl Release {
    pub fn later(&self, number: &PatentNumber, progress: &Progress) -> Result<Later> {
        Ok(self.later_than(&[self.row(number)?], progress)?.remove(0))
    }

    /// Links point only to the past, so this reads every later grant's, once for all the `rows`.
    pub fn later_than(&self, rows: &[Row], progress: &Progress) -> Result<Vec<Later>> {
        let (corpus, inputs) = (self.corpus(), self.pipeline.inputs(progress)?);
        let mut wanted = vec![false; corpus.len()];
        rows.iter().for_each(|row| wanted[row.index()] = true);
        let mut resembling = HashMap::<Row, Vec<(f32, Row)>>::new();
        for later in corpus.rows() {
            for link in
                inputs.nearest().of(later).iter().take(CLOSEST).filter(|link| wanted[link.row.index()])
            {
                resembling.entry(link.row).or_default().push((link.similarity, later));
            }
        }
        let mut usual = HashMap::new();
        let later = |&row: &Row| {
            let mut citing: Vec<_> = corpus.citations(row).iter().collect();
            citing.sort_by_cached_key(|citation| corpus.row(&citation.citing).is_none());
            let citing = citing.into_iter().take(MOST).map(|citation| match corpus.row(&citation.citing) {
                Some(row) => self.later_node(row, &mut usual),
                None => outside_node(citation),
            });
            let citing = citing.collect();
            let mut look_alikes = resembling.remove(&row).unwrap_or_default();
            look_alikes.sort_by(|a, b| b.0.total_cmp(&a.0));
            Later {
                citing,
                citations: corpus.citations_so_far(row),
                look_alikes: look_alikes
                    .iter()
                    .take(MOST)
                    .map(|&(_, row)| self.later_node(row, &mut usual))
                    .collect(),
            }
        };
        Ok(rows.iter().map(later).collect())
    }

    /// `usual` remembers the mean citations of each grant day's peers.
    fn later_node(&self, row: Row, usual: &mut HashMap<NaiveDate, f32>) -> Node {
        let patent = self.corpus().patent(row);
        Node {
            patent_id: patent.number.clone(),
            title: patent.title.clone(),
            granted: patent.granted,
            owner: patent.owner().map(str::to_owned),
            class: patent.subclass().map(str::to_owned),
            hop: 1,
            citations: self.corpus().citations_so_far(row).unwrap_or(0),
            expected_citations: *usual
                .entry(patent.granted)
                .or_insert_with(|| self.peers().around(patent.granted, None).mean()),
        }
    }
}

fn outside_node(citation: &Citation) -> Node {
    Node {
        patent_id: citation.citing.clone(),
        title: String::new(),
        granted: citation.date,
        owner: None,
        class: None,
        hop: 1,
        citations: 0,
        expected_citations: 0.0,
    }
}

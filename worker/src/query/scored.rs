//! A release's patents, or a portfolio of them, as a collection whose positions are their rows.

use chrono::Datelike;
use citecast_corpus::Row;
use citecast_shared::{Candidate, Catalogue, Collection, Horizon, PatentDetail, PatentNumber};

use super::Release;

pub(super) struct Scored<'a> {
    pub release: &'a Release,
    /// All rows unless given.
    pub portfolio: Option<&'a [Row]>,
    /// Empty for a query that does not group, since finding them reads every vector.
    pub groups: &'a [u32],
}

impl Release {
    pub(super) fn scored(&self) -> Scored<'_> {
        Scored { release: self, portfolio: None, groups: &[] }
    }
}

impl Collection for Scored<'_> {
    fn catalogue(&self) -> &Catalogue {
        &self.release.catalogue
    }

    fn size(&self) -> usize {
        self.release.corpus().len()
    }

    fn position(&self, patent: &PatentNumber) -> Option<usize> {
        self.release.corpus().row(patent).map(Row::index)
    }

    fn candidate(&self, position: usize) -> Candidate<'_> {
        let (corpus, row) = (self.release.corpus(), Row(position as u32));
        let patent = corpus.patent(row);
        Candidate {
            patent_id: &patent.number,
            granted: patent.granted,
            title: &patent.title,
            abstract_text: &patent.abstract_text,
            owners: &patent.owners,
            owners_as_filed: corpus.owners_as_filed(row),
            classes: &patent.classes,
            citations: corpus.citations_so_far(row),
        }
    }

    fn forecast(&self, position: usize, horizon: Horizon) -> Option<(f32, f32)> {
        let (model, score) = (self.release.model(), self.release.scores[position].total(horizon));
        model.card().forecasts().then(|| (score, model.percentile(horizon, score)))
    }

    fn group(&self, position: usize) -> usize {
        self.groups[position] as usize
    }

    fn detail(&self, position: usize) -> PatentDetail {
        self.release.detail(Row(position as u32))
    }

    fn members(&self, _: Horizon) -> Vec<bool> {
        let mut members = vec![self.portfolio.is_none(); self.size()];
        self.portfolio.into_iter().flatten().for_each(|row| members[row.index()] = true);
        members
    }

    fn usual_year(&self) -> Option<i32> {
        let newest = self.release.corpus().patents().last()?.granted.year();
        (self.portfolio.is_none() && self.release.model().card().forecasts()).then_some(newest)
    }
}

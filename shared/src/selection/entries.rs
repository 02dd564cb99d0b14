//! A saved shortlist or a bundle, as a collection.

use std::collections::BTreeMap;

use super::{Candidate, Catalogue, Collection};
use crate::{Entry, Horizon, PatentDetail, PatentNumber};

#[derive(Debug)]
pub struct Entries {
    entries: Vec<Entry>,
    positions: BTreeMap<PatentNumber, usize>,
    groups: Vec<usize>,
    catalogue: Catalogue,
}

impl Entries {
    pub fn new(entries: Vec<Entry>) -> Self {
        let (mut positions, mut firsts, mut groups) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (position, entry) in entries.iter().enumerate() {
            positions.insert(entry.detail.patent_id.clone(), position);
            groups.push(*firsts.entry(entry.group).or_insert(position));
        }
        Self { entries, positions, groups, catalogue: Catalogue::default() }
    }

    pub fn all(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, patent: &PatentNumber) -> Option<&Entry> {
        Some(&self.entries[self.position(patent)?])
    }
}

impl Collection for Entries {
    fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    fn size(&self) -> usize {
        self.entries.len()
    }

    fn position(&self, patent: &PatentNumber) -> Option<usize> {
        self.positions.get(patent).copied()
    }

    fn candidate(&self, position: usize) -> Candidate<'_> {
        let detail = &self.entries[position].detail;
        Candidate {
            patent_id: &detail.patent_id,
            granted: detail.granted,
            title: &detail.title,
            abstract_text: &detail.abstract_text,
            owners: &detail.owners,
            owners_as_filed: &detail.owners_as_filed,
            classes: &detail.classes,
            citations: detail.citations_so_far,
        }
    }

    fn forecast(&self, position: usize, horizon: Horizon) -> Option<(f32, f32)> {
        let forecast = self.entries[position].detail.forecasts.iter().find(|one| one.horizon == horizon)?;
        Some((forecast.score, forecast.percentile))
    }

    fn group(&self, position: usize) -> usize {
        self.groups[position]
    }

    fn detail(&self, position: usize) -> PatentDetail {
        self.entries[position].detail.clone()
    }

    /// Patents that were scored, but not at this horizon, have no place in its ranking.
    fn members(&self, horizon: Horizon) -> Vec<bool> {
        let is_ranked =
            |at: usize| self.entries[at].detail.forecasts.is_empty() || self.forecast(at, horizon).is_some();
        (0..self.size()).map(is_ranked).collect()
    }

    fn usual_year(&self) -> Option<i32> {
        None
    }
}

//! Shortlists of the corpus, of a portfolio or of a saved list.

use std::sync::Arc;

use citecast_corpus::Row;
use citecast_shared::{
    Collection, ContrastQuery, Entry, Horizon, Id, ReviewLog, SavedList, Shortlist, ShortlistQuery, SortKey,
    classifier::Categories,
};

use super::{Release, lists::Members, scored::Scored, search::classifiers::categories_to_filter};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

impl Release {
    /// The rows that `run` prints and explains ahead of time.
    pub const TOP: u32 = 25;

    /// With the decisions of the list that it was drawn from.
    pub fn shortlist(
        &self,
        query: &ShortlistQuery,
        progress: &Progress,
    ) -> Result<(Shortlist, Arc<ReviewLog>)> {
        let (members, categories, log) = self.behind(query)?;
        let page = match &*members {
            Members::Frozen(entries) => query.select(&**entries, &categories, &log).page(),
            members => query.select(&self.collection(query, members, progress)?, &categories, &log).page(),
        };
        Ok((page, log))
    }

    /// The rows of every page of `query`, best first, each with its forecast percentile.
    pub(super) fn ranked(
        &self,
        query: &ShortlistQuery,
        progress: &Progress,
    ) -> Result<Vec<(Row, Option<f32>)>> {
        let (members, categories, log) = self.behind(query)?;
        Ok(match &*members {
            Members::Frozen(entries) => {
                let selection = query.select(&**entries, &categories, &log);
                let rated = |at| {
                    Some((
                        self.corpus().row(entries.candidate(at).patent_id)?,
                        percentile(&**entries, at, query),
                    ))
                };
                selection.by(SortKey::Score).filter_map(rated).collect()
            }
            members => {
                let scored = self.collection(query, members, progress)?;
                let selection = query.select(&scored, &categories, &log);
                selection
                    .by(SortKey::Score)
                    .map(|at| (Row(at as u32), percentile(&scored, at, query)))
                    .collect()
            }
        })
    }

    /// The patents on every page of `query`, each followed by its near-identical filings.
    pub fn entries(
        &self,
        query: &ShortlistQuery,
        progress: &Progress,
    ) -> Result<(Vec<Entry>, Arc<ReviewLog>)> {
        let most = SavedList::MAX_PATENTS;
        let all_pages = ShortlistQuery { offset: 0, limit: Some(most + 1), ..query.clone() };
        let (shortlist, log) = self.shortlist(&all_pages, progress)?;
        let numbers: Vec<_> = shortlist
            .rows
            .iter()
            .flat_map(|row| [&row.patent_id].into_iter().chain(&row.near_identical))
            .collect();
        if numbers.is_empty() {
            return Err(Error::Refused("no patent passes these filters".into()));
        } else if numbers.len() > most as usize {
            return Err(Error::TooLarge(format!(
                "a saved shortlist or a bundle holds at most {most} patents; set a review budget or a filter"
            )));
        }
        let entries = if let Members::Frozen(entries) = &*self.members(&list_of(query))? {
            numbers.into_iter().filter_map(|number| entries.get(number).cloned()).collect()
        } else {
            let groups = self.groups(progress)?;
            let rows = numbers.into_iter().filter_map(|number| self.corpus().row(number));
            rows.map(|row| Entry { detail: self.detail(row), group: groups[row.index()] }).collect()
        };
        Ok((entries, log))
    }

    /// Explains the top of the newest year's shortlist and the first row's contrast, so that nobody waits.
    pub fn explain_top(&self, progress: &Progress) -> Result<()> {
        if !self.model().card().forecasts() {
            return Ok(());
        }
        let query = ShortlistQuery { top: Some(Self::TOP), group: true, ..ShortlistQuery::default() };
        let (shortlist, _) = self.shortlist(&query, progress)?;
        let numbers = shortlist.rows.iter().map(|row| &row.patent_id);
        let explanations = self.explanations(numbers, Horizon::default(), progress)?;
        for first in explanations.iter().take(1) {
            self.contrast(&ContrastQuery::of(&first.neighbourhood.nodes[0], first.horizon), progress)?;
        }
        Ok(())
    }

    /// What `query` selects from, and by.
    fn behind(&self, query: &ShortlistQuery) -> Result<(Arc<Members>, Categories, Arc<ReviewLog>)> {
        let list = list_of(query);
        let categories = categories_to_filter(self.store(), query.category.as_deref())?;
        Ok((self.members(&list)?, categories, self.store().review_log(&list)?))
    }

    fn collection<'a>(
        &'a self,
        query: &ShortlistQuery,
        members: &'a Members,
        progress: &Progress,
    ) -> Result<Scored<'a>> {
        if self.model().card().forecasts() {
            self.model().require(query.horizon)?;
        }
        let portfolio =
            if let Members::Portfolio { rows, .. } = members { Some(rows.as_slice()) } else { None };
        Ok(Scored {
            release: self,
            portfolio,
            groups: if query.group { self.groups(progress)? } else { &[] },
        })
    }
}

fn list_of(query: &ShortlistQuery) -> Id {
    query.list.clone().unwrap_or_else(Id::desk)
}

fn percentile(collection: &impl Collection, position: usize, query: &ShortlistQuery) -> Option<f32> {
    collection.forecast(position, query.horizon).map(|(_, percentile)| percentile)
}

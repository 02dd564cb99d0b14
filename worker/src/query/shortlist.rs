//! Shortlists of the corpus, of a portfolio or of a saved list.

use std::collections::HashMap;

use chrono::NaiveDate;
use citecast_corpus::Row;
use citecast_shared::{Candidate, Entry, Horizon, Id, ReviewLog, SavedList, Shortlist, ShortlistQuery};

use super::{Release, lists::Members, search::classifiers::categories_to_filter};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

impl Release {
    /// The rows that `run` prints and explains ahead of time.
    pub const TOP: u32 = 25;

    /// With the decisions of the list that it was drawn from.
    pub fn shortlist(&self, query: &ShortlistQuery, progress: &Progress) -> Result<(Shortlist, ReviewLog)> {
        let id = query.list.clone().unwrap_or_else(Id::desk);
        self.select(query, &id, &self.members(&id)?, progress)
    }

    /// The patents on every page of `query`, each followed by its near-identical filings.
    pub fn entries(&self, query: &ShortlistQuery, progress: &Progress) -> Result<(Vec<Entry>, ReviewLog)> {
        let id = query.list.clone().unwrap_or_else(Id::desk);
        let members = self.members(&id)?;
        let most = SavedList::MAX_PATENTS;
        let all_pages = ShortlistQuery { offset: 0, limit: Some(most + 1), ..query.clone() };
        let (shortlist, log) = self.select(&all_pages, &id, &members, progress)?;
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
        let entries = if let Members::Frozen(entries) = members {
            let mut entries: HashMap<_, _> =
                entries.into_iter().map(|e| (e.detail.patent_id.clone(), e)).collect();
            numbers.into_iter().filter_map(|number| entries.remove(number)).collect()
        } else {
            let groups = self.groups(progress)?;
            let rows = numbers.into_iter().filter_map(|number| self.corpus().row(number));
            rows.map(|row| Entry { detail: self.detail(row), group: groups[row.index()] }).collect()
        };
        Ok((entries, log))
    }

    /// Explains the top of the newest year's shortlist and its contrast, so that reviewers need not wait.
    pub fn explain_top(&self, progress: &Progress) -> Result<()> {
        if !self.model().card().forecasts() {
            return Ok(());
        }
        let query = ShortlistQuery { top: Some(Self::TOP), group: true, ..ShortlistQuery::default() };
        let (shortlist, _) = self.shortlist(&query, progress)?;
        self.explanations(shortlist.rows.iter().map(|row| &row.patent_id), Horizon::default(), progress)?;
        self.contrast(Horizon::default(), progress).map(drop)
    }

    fn select(
        &self,
        query: &ShortlistQuery,
        id: &Id,
        members: &Members,
        progress: &Progress,
    ) -> Result<(Shortlist, ReviewLog)> {
        let log = self.store().review_log(id)?;
        let shortlist = match members {
            Members::Frozen(entries) if query.category.is_some() => {
                let category = query.category.as_deref();
                let categories = categories_to_filter(self.store(), category)?;
                let members =
                    entries.iter().filter(|entry| categories.admit(category, &entry.detail.patent_id));
                query.select_entries(&Vec::from_iter(members.cloned()), &log)
            }
            Members::Frozen(entries) => query.select_entries(entries, &log),
            Members::Portfolio { rows, .. } => self.select_rows(query, rows, &log, progress)?,
            Members::Corpus => {
                let all_years = query.all_years || !self.model().card().forecasts();
                let query = ShortlistQuery { list: None, all_years, ..query.clone() };
                self.select_rows(&query, &self.rows_to_search(&query), &log, progress)?
            }
        };
        Ok((shortlist, log))
    }

    /// Rows are in grant order, so a query need not look at other dates' rows, unless it names one.
    fn rows_to_search(&self, query: &ShortlistQuery) -> Vec<Row> {
        let days = query.days(self.last_grant());
        let mut rows: Vec<_> = self
            .corpus()
            .granted_in(*days.start()..days.end().succ_opt().unwrap_or(NaiveDate::MAX))
            .collect();
        let named = query.text.as_ref().and_then(|text| self.corpus().row(&text.trim().parse().ok()?));
        rows.extend(named.filter(|&row| !days.contains(&self.corpus().patent(row).granted)));
        rows
    }

    fn select_rows(
        &self,
        query: &ShortlistQuery,
        rows: &[Row],
        log: &ReviewLog,
        progress: &Progress,
    ) -> Result<Shortlist> {
        let forecasts = self.model().card().forecasts();
        if forecasts {
            self.model().require(query.horizon)?;
        }
        let groups = query.group.then(|| self.groups(progress)).transpose()?;
        let category = query.category.as_deref();
        let categories = categories_to_filter(self.store(), category)?;
        let rows = rows.iter().filter(|&&row| categories.admit(category, &self.corpus().patent(row).number));
        let candidates = rows.map(|&row| {
            let (patent, score) = (self.corpus().patent(row), self.scores[row.index()].total(query.horizon));
            Candidate {
                index: row.index(),
                patent_id: &patent.number,
                granted: patent.granted,
                title: &patent.title,
                abstract_text: &patent.abstract_text,
                owners: &patent.owners,
                classes: &patent.classes,
                forecast: forecasts.then(|| (score, self.model().percentile(query.horizon, score))),
                citations: super::patent::citations_so_far(self.corpus(), row),
                group: groups.map_or(row.0, |groups| groups[row.index()]),
            }
        });
        Ok(query.select(candidates, self.last_grant(), log, |index| self.detail(Row(index as u32))))
    }

    fn last_grant(&self) -> NaiveDate {
        self.pipeline.stored.version.last_grant.unwrap_or(NaiveDate::MAX)
    }
}

//! Filtering, ranking, grouping, sorting and paging, the same on the server and in a bundle.
//!
//! A query marks the patents that pass, then walks orders that were sorted once. Nothing is kept between
//! queries but the [`Catalogue`], so a new filter is as quick as an old one.

mod catalogue;
mod entries;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use chrono::{NaiveDate, Weekday};

pub use self::{catalogue::Catalogue, entries::Entries};
use crate::{
    Horizon, PatentDetail, PatentNumber, ReviewFilter, ReviewLog, ReviewProgress, Shortlist, ShortlistQuery,
    ShortlistRow, SortKey, Verdict, classifier::Categories,
};

/// Patents that can be selected from, each at a fixed position.
pub trait Collection {
    /// Always the same one, and shared with no collection of other patents.
    fn catalogue(&self) -> &Catalogue;
    fn size(&self) -> usize;
    fn position(&self, patent: &PatentNumber) -> Option<usize>;
    fn candidate(&self, position: usize) -> Candidate<'_>;
    /// The score and its percentile. Without them, patents are ranked by their citations.
    fn forecast(&self, position: usize, horizon: Horizon) -> Option<(f32, f32)>;
    /// One position for all near-identical filings.
    fn group(&self, position: usize) -> usize;
    fn detail(&self, position: usize) -> PatentDetail;
    /// For each position, whether any query may select it.
    fn members(&self, horizon: Horizon) -> Vec<bool>;
    /// The grant year for a query that names no period. `None` means all.
    fn usual_year(&self) -> Option<i32>;
}

/// A patent's searchable facts, borrowed from wherever it is kept.
#[derive(Debug, Clone, Copy)]
pub struct Candidate<'a> {
    pub patent_id: &'a PatentNumber,
    pub granted: NaiveDate,
    pub title: &'a str,
    pub abstract_text: &'a str,
    pub owners: &'a [String],
    /// Found as well as `owners`.
    pub owners_as_filed: &'a [String],
    pub classes: &'a [String],
    pub citations: Option<u32>,
}

/// Every page of a query's answer, as positions in its collection.
pub struct Selection<'a, C> {
    query: &'a ShortlistQuery,
    collection: &'a C,
    matches: u32,
    progress: ReviewProgress,
    /// From 1. Zero for a patent that has no row within the review budget.
    ranks: Vec<u32>,
    /// Whether a patent has a row that passes the filter by decision.
    shown: Vec<bool>,
    /// The matches that another's row stands for, best first, each after that other.
    followers: Vec<(u32, u32)>,
}

impl ShortlistQuery {
    pub fn select<'a, C: Collection>(
        &'a self,
        collection: &'a C,
        categories: &Categories,
        log: &ReviewLog,
    ) -> Selection<'a, C> {
        let passing = self.passing(collection, categories);
        let (mut ranks, mut followers) = (vec![0; passing.len()], Vec::new());
        // By group: the position of its best match, plus one.
        let mut leaders = vec![0; if self.group { passing.len() } else { 0 }];
        let (budget, mut progress) = (self.top.unwrap_or(u32::MAX), ReviewProgress::default());
        let by_score = Catalogue::order(collection, self.horizon, SortKey::Score).iter();
        for &at in by_score.filter(|&&at| passing[at as usize]) {
            let mut alone = 0;
            let leader = if self.group { &mut leaders[collection.group(at as usize)] } else { &mut alone };
            if *leader > 0 {
                followers.push((*leader - 1, at));
            } else if progress.patents < budget {
                progress.patents += 1;
                (*leader, ranks[at as usize]) = (at + 1, progress.patents);
            }
        }

        let is_wanted = |verdict, conflict| self.review.is_none_or(|wanted| wanted.passes(verdict, conflict));
        let shows_undecided = is_wanted(None, false);
        let mut shown: Vec<_> = ranks.iter().map(|&rank| shows_undecided & (rank > 0)).collect();
        for review in log.reviews() {
            if let Some(at) = collection.position(&review.current.patent_id).filter(|&at| ranks[at] > 0) {
                let (verdict, conflict) = (review.current.decision.verdict, !review.rivals.is_empty());
                progress.count(verdict, conflict);
                shown[at] = is_wanted(verdict, conflict);
            }
        }
        Selection { query: self, collection, matches: count(&passing), progress, ranks, shown, followers }
    }

    /// For each position, whether it passes the filters.
    pub fn passing(&self, collection: &impl Collection, categories: &Categories) -> Vec<bool> {
        let mut marks = collection.members(self.horizon);
        let position = |patent| collection.position(patent);
        if let Some(name) = &self.category {
            keep_only(&mut marks, categories.0.get(name).into_iter().flatten().filter_map(position));
        }
        // Someone who types a patent's number wants that patent, whatever else is set.
        let text = self.text.as_deref().unwrap_or_default();
        let named =
            text.trim().parse().ok().and_then(|number| collection.position(&number)).filter(|&at| marks[at]);

        if !self.patents.is_empty() {
            keep_only(&mut marks, self.patents.iter().filter_map(position));
        }
        let (first, last) = self.days(collection.usual_year()).into_inner();
        for (mark, &day) in marks.iter_mut().zip(Catalogue::granted(collection)) {
            *mark &= (first <= day) & (day <= last);
        }
        if let Some(least) = self.min_percentile {
            let order = Catalogue::order(collection, self.horizon, SortKey::Score);
            let reaches = |&at: &u32| {
                collection.forecast(at as usize, self.horizon).is_none_or(|(_, own)| own >= least)
            };
            order[order.partition_point(reaches)..].iter().for_each(|&at| marks[at as usize] = false);
        }
        let class = self.class.as_deref().unwrap_or_default().replace(' ', "").to_uppercase();
        if !class.is_empty() {
            Catalogue::classes(collection).narrow(&mut marks, |symbol| symbol.starts_with(&class));
        }
        let owner = self.owner.as_deref().unwrap_or_default().trim().to_lowercase();
        if !owner.is_empty() {
            Catalogue::owners(collection).narrow(&mut marks, |name| name.contains(&owner));
        }
        let text = text.to_lowercase();
        for wanted in text.split_whitespace().collect::<BTreeSet<_>>() {
            if marks.contains(&true) {
                Catalogue::words(collection).narrow(&mut marks, |word| word.contains(wanted));
            }
        }
        named.into_iter().for_each(|at| marks[at] = true);
        marks
    }

    fn days(&self, usual_year: Option<i32>) -> RangeInclusive<NaiveDate> {
        let whole_year =
            |year| Some(NaiveDate::from_ymd_opt(year, 1, 1)?..=NaiveDate::from_ymd_opt(year, 12, 31)?);
        let is_open = self.all_years || self.since.is_some() || !self.patents.is_empty();
        let days = match (self.week, self.year.or(usual_year.filter(|_| !is_open))) {
            (Some(day), _) => day.week(Weekday::Mon).checked_days(),
            (None, Some(year)) => whole_year(year),
            (None, None) => Some(NaiveDate::MIN..=NaiveDate::MAX),
        };
        let (first, last) = days.map_or((NaiveDate::MAX, NaiveDate::MIN), RangeInclusive::into_inner);
        first.max(self.since.unwrap_or(first))..=last
    }
}

impl<C: Collection> Selection<'_, C> {
    /// The rows of all pages, in the usual direction of `sort`.
    pub fn by(&self, sort: SortKey) -> impl DoubleEndedIterator<Item = usize> {
        let order = Catalogue::order(self.collection, self.query.horizon, sort);
        order.iter().map(|&at| at as usize).filter(|&at| self.shown[at])
    }

    /// `limit` is taken as it is, and none means all.
    pub fn page(&self) -> Shortlist {
        let ShortlistQuery { sort, reverse, offset, limit, horizon, .. } = *self.query;
        let total = count(&self.shown);
        let (offset, limit) = (offset as usize, limit.unwrap_or(total) as usize);
        let page: Vec<_> = match reverse {
            true => self.by(sort).rev().skip(offset).take(limit).collect(),
            false => self.by(sort).skip(offset).take(limit).collect(),
        };
        let mut groups: BTreeMap<_, _> = page.iter().map(|&at| (at, Vec::new())).collect();
        for &(leader, follower) in &self.followers {
            if let Some(group) = groups.get_mut(&(leader as usize)) {
                group.push(self.collection.candidate(follower as usize).patent_id.clone());
            }
        }
        let row = |at| {
            row(self.collection.detail(at), horizon, self.ranks[at], groups.remove(&at).unwrap_or_default())
        };
        Shortlist {
            matches: self.matches,
            total,
            progress: self.progress,
            rows: page.into_iter().map(row).collect(),
        }
    }
}

fn keep_only(marks: &mut [bool], positions: impl Iterator<Item = usize>) {
    let mut kept = vec![false; marks.len()];
    positions.for_each(|at| kept[at] = true);
    marks.iter_mut().zip(kept).for_each(|(mark, kept)| *mark &= kept);
}

fn count(marks: &[bool]) -> u32 {
    marks.iter().map(|&mark| u32::from(mark)).sum()
}

fn row(detail: PatentDetail, horizon: Horizon, rank: u32, near_identical: Vec<PatentNumber>) -> ShortlistRow {
    let forecast = detail.forecasts.iter().find(|forecast| forecast.horizon == horizon);
    ShortlistRow {
        rank,
        score: forecast.map(|forecast| forecast.score),
        probability: forecast.and_then(|forecast| forecast.probability),
        percentile: forecast.map(|forecast| forecast.percentile),
        class: detail.classes.first().and_then(|symbol| symbol.get(..4)).map(str::to_owned),
        owner: detail.owners.into_iter().next(),
        outcome: detail.outcomes.into_iter().find(|outcome| outcome.horizon == horizon),
        patent_id: detail.patent_id,
        title: detail.title,
        granted: detail.granted,
        citations_so_far: detail.citations_so_far,
        in_training: detail.in_training,
        near_identical,
    }
}

impl ReviewFilter {
    fn passes(self, verdict: Option<Verdict>, conflict: bool) -> bool {
        match self {
            Self::Undecided => verdict.is_none(),
            Self::Keep => verdict == Some(Verdict::Keep),
            Self::Maybe => verdict == Some(Verdict::Maybe),
            Self::Drop => verdict == Some(Verdict::Drop),
            Self::Conflict => conflict,
        }
    }
}

impl ReviewProgress {
    fn count(&mut self, verdict: Option<Verdict>, conflict: bool) {
        self.conflicts += u32::from(conflict);
        match verdict {
            Some(Verdict::Keep) => self.keep += 1,
            Some(Verdict::Maybe) => self.maybe += 1,
            Some(Verdict::Drop) => self.drop += 1,
            None => {}
        }
    }
}

#[cfg(test)]
mod tests;

//! Filtering, ranking, grouping, sorting and paging, the same on the server and in a bundle.

use std::{cmp::Reverse, collections::HashMap, ops::RangeInclusive};

use chrono::{Datelike, NaiveDate, Weekday};

use crate::{
    Entry, Horizon, PatentDetail, PatentNumber, ReviewFilter, ReviewLog, ReviewProgress, Shortlist,
    ShortlistQuery, ShortlistRow, SortKey, Verdict,
};

/// A patent's searchable facts, borrowed from wherever it is kept.
#[derive(Debug, Clone, Copy)]
pub struct Candidate<'a> {
    /// The caller's own position for it.
    pub index: usize,
    pub patent_id: &'a PatentNumber,
    pub granted: NaiveDate,
    pub title: &'a str,
    pub abstract_text: &'a str,
    pub owners: &'a [String],
    pub classes: &'a [String],
    /// The score and its percentile. Without them, candidates are ranked by their citations.
    pub forecast: Option<(f32, f32)>,
    pub citations: u32,
    /// Near-identical filings have the same number here.
    pub group: u32,
}

/// A match that leads its group.
struct Leader<'a> {
    rank: u32,
    candidate: &'a Candidate<'a>,
    near_identical: Vec<PatentNumber>,
}

impl ShortlistQuery {
    /// The grant dates that pass, in a corpus whose newest grant is `last_grant`.
    pub fn days(&self, last_grant: NaiveDate) -> RangeInclusive<NaiveDate> {
        let whole_year =
            |year| Some(NaiveDate::from_ymd_opt(year, 1, 1)?..=NaiveDate::from_ymd_opt(year, 12, 31)?);
        let open = self.all_years || self.since.is_some() || self.list.is_some();
        let days = match (self.week, self.year) {
            (Some(day), _) => day.week(Weekday::Mon).checked_days(),
            (None, Some(year)) => whole_year(year),
            (None, None) if open => Some(NaiveDate::MIN..=NaiveDate::MAX),
            (None, None) => whole_year(last_grant.year()),
        };
        let (first, last) = days.map_or((NaiveDate::MAX, NaiveDate::MIN), RangeInclusive::into_inner);
        first.max(self.since.unwrap_or(first))..=last
    }

    /// The page of `candidates` that this query asks for. `limit` is taken as it is, and none means all.
    /// `detail` is called for the rows of the page alone.
    pub fn select<'a>(
        &self,
        candidates: impl IntoIterator<Item = Candidate<'a>>,
        last_grant: NaiveDate,
        log: &ReviewLog,
        mut detail: impl FnMut(usize) -> PatentDetail,
    ) -> Shortlist {
        let filter = Filter::new(self, last_grant);
        let matches: Vec<_> = candidates.into_iter().filter(|candidate| filter.passes(candidate)).collect();
        let mut leaders = self.rank(&matches);
        let mut progress = ReviewProgress { patents: leaders.len() as u32, ..ReviewProgress::default() };
        leaders.retain(|leader| {
            let review = log.review(leader.candidate.patent_id);
            let conflict = review.as_ref().is_some_and(|review| !review.rivals.is_empty());
            let verdict = review.and_then(|review| review.current.decision.verdict);
            progress.count(verdict, conflict);
            self.review.is_none_or(|wanted| wanted.passes(verdict, conflict))
        });
        self.arrange(&mut leaders);
        let total = leaders.len() as u32;
        let page = leaders.into_iter().skip(self.offset as usize).take(self.limit.unwrap_or(total) as usize);
        let rows = page.map(|leader| row(detail(leader.candidate.index), self.horizon, leader)).collect();
        Shortlist { matches: matches.len() as u32, total, progress, rows }
    }

    /// [`Self::select`] on a saved shortlist or a bundle.
    pub fn select_entries(&self, entries: &[Entry], log: &ReviewLog) -> Shortlist {
        let candidates = entries.iter().enumerate().filter_map(|(index, Entry { detail, group })| {
            let forecast = detail.forecasts.iter().find(|forecast| forecast.horizon == self.horizon);
            (forecast.is_some() || detail.forecasts.is_empty()).then_some(Candidate {
                index,
                patent_id: &detail.patent_id,
                granted: detail.granted,
                title: &detail.title,
                abstract_text: &detail.abstract_text,
                owners: &detail.owners,
                classes: &detail.classes,
                forecast: forecast.map(|forecast| (forecast.score, forecast.percentile)),
                citations: detail.citations_so_far,
                group: *group,
            })
        });
        let whole = Self { all_years: true, ..self.clone() };
        whole.select(candidates, NaiveDate::MAX, log, |index| entries[index].detail.clone())
    }

    /// Best first, cut to the review budget.
    fn rank<'a>(&self, matches: &'a [Candidate<'a>]) -> Vec<Leader<'a>> {
        let merit = |one: &Candidate<'_>| one.forecast.map_or(one.citations as f32, |(score, _)| score);
        let mut order: Vec<_> = matches.iter().map(|candidate| (merit(candidate), candidate)).collect();
        order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.patent_id.cmp(b.1.patent_id)));
        let budget = self.top.unwrap_or(u32::MAX) as usize;
        let mut leaders: Vec<Leader<'_>> = Vec::new();
        let mut places = HashMap::<u32, usize>::new();
        for (_, candidate) in order {
            if let Some(&place) = places.get(&candidate.group) {
                leaders[place].near_identical.push(candidate.patent_id.clone());
            } else if leaders.len() < budget {
                if self.group {
                    places.insert(candidate.group, leaders.len());
                }
                leaders.push(Leader {
                    rank: leaders.len() as u32 + 1,
                    candidate,
                    near_identical: Vec::new(),
                });
            }
        }
        leaders
    }

    /// The sorts are stable, so ties stay in the order of their scores.
    fn arrange(&self, leaders: &mut [Leader<'_>]) {
        match self.sort {
            SortKey::Score => {}
            SortKey::Granted => leaders.sort_by_key(|leader| Reverse(leader.candidate.granted)),
            SortKey::Citations => leaders.sort_by_key(|leader| Reverse(leader.candidate.citations)),
            SortKey::Title => leaders.sort_by_cached_key(|leader| leader.candidate.title.to_lowercase()),
            SortKey::Owner => leaders.sort_by_cached_key(|leader| {
                let owner = leader.candidate.owners.first();
                (owner.is_none(), owner.map(|name| name.to_lowercase()))
            }),
        }
        if self.reverse {
            leaders.reverse();
        }
    }
}

fn row(detail: PatentDetail, horizon: Horizon, leader: Leader<'_>) -> ShortlistRow {
    let forecast = detail.forecasts.iter().find(|forecast| forecast.horizon == horizon);
    ShortlistRow {
        rank: leader.rank,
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
        near_identical: leader.near_identical,
    }
}

/// A query's filters, with case and spacing settled once.
struct Filter {
    days: RangeInclusive<NaiveDate>,
    min_percentile: f32,
    class: String,
    owner: String,
    words: Vec<String>,
    number: Option<PatentNumber>,
}

impl Filter {
    fn new(query: &ShortlistQuery, last_grant: NaiveDate) -> Self {
        let text = query.text.as_deref().unwrap_or_default();
        Self {
            days: query.days(last_grant),
            min_percentile: query.min_percentile.unwrap_or(0.0),
            class: query.class.as_deref().unwrap_or_default().replace(' ', "").to_uppercase(),
            owner: query.owner.as_deref().unwrap_or_default().trim().to_lowercase(),
            words: text.split_whitespace().map(str::to_lowercase).collect(),
            number: text.trim().parse().ok(),
        }
    }

    /// Someone who types a patent's number wants that patent, whatever else is set.
    fn passes(&self, candidate: &Candidate<'_>) -> bool {
        self.number.as_ref() == Some(candidate.patent_id)
            || self.days.contains(&candidate.granted)
                && candidate.forecast.is_none_or(|(_, percentile)| percentile >= self.min_percentile)
                && (self.class.is_empty()
                    || candidate.classes.iter().any(|symbol| symbol.starts_with(&self.class)))
                && (self.owner.is_empty()
                    || candidate.owners.iter().any(|name| name.to_lowercase().contains(&self.owner)))
                && (self.words.is_empty() || self.has_words(candidate))
    }

    fn has_words(&self, candidate: &Candidate<'_>) -> bool {
        let text =
            [candidate.title, candidate.abstract_text, &candidate.owners.join(" ")].join(" ").to_lowercase();
        self.words.iter().all(|word| text.contains(word))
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

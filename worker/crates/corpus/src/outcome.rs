//! What became of each patent: its citations in a window, and whether they put it at the top of its cohort.

use chrono::NaiveDate;
use citecast_shared::{CohortRule, Horizon, Outcome};

use crate::{Cohorts, Corpus, Past, Period, Row};

/// "Highly cited" is this top part of a cohort, in percent, unless an expert says otherwise.
pub const TOP_PERCENT: u32 = 10;

/// Fewer closed windows than this in a cohort give no label.
const SMALLEST_COHORT: usize = 20;

/// What is counted for each patent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Window {
    /// Citations after the day of grant, up to and including the horizon's last day.
    FromGrant(Horizon),
    /// The same from one day for all.
    FromDay(NaiveDate, Horizon),
    /// The source's undated total.
    Total,
}

#[derive(Debug, Clone)]
pub struct Outcomes {
    window: Window,
    cohorts: Cohorts,
    citations: Vec<Option<u32>>,
    highly_cited: Vec<Option<bool>>,
}

impl Outcomes {
    /// With all that the corpus knows.
    pub fn new(corpus: &Corpus, rule: CohortRule, horizon: Horizon) -> Self {
        Self::before(corpus, NaiveDate::MAX, rule, Window::FromGrant(horizon), TOP_PERCENT)
    }

    /// For the grants before `day`, from the citations before it. Totals have no date to be cut at.
    pub fn before(
        corpus: &Corpus,
        day: NaiveDate,
        rule: CohortRule,
        window: Window,
        top_percent: u32,
    ) -> Self {
        let past = corpus.before(day);
        let period = if window == Window::Total { Period::Quarter } else { Period::Year };
        let cohorts = Cohorts::new(past.patents(), rule, period);
        let tally = |row| match window {
            Window::FromGrant(horizon) => tally(past, row, past.patent(row).granted, horizon),
            Window::FromDay(opens, horizon) => tally(past, row, opens, horizon),
            Window::Total => {
                corpus.hindsight(row).cited_by.map(|citations| Tally { citations, closed: true })
            }
        };
        let tallies: Vec<_> = past.rows().map(tally).collect();
        let mut highly_cited = vec![None; past.len()];
        for members in cohorts.members() {
            let closed: Vec<_> = members
                .iter()
                .filter_map(|row| tallies[row.index()].filter(|t| t.closed).map(|t| (row, t.citations)))
                .collect();
            if closed.len() >= SMALLEST_COHORT {
                let bar = bar(closed.iter().map(|&(_, citations)| citations).collect(), top_percent);
                for (row, citations) in closed {
                    highly_cited[row.index()] = Some(citations >= bar);
                }
            }
        }
        let citations = tallies.iter().map(|tally| tally.map(|t| t.citations)).collect();
        Self { window, cohorts, citations, highly_cited }
    }

    /// `None` while the window after grant is open, or too few of its cohort's have closed.
    pub fn get(&self, row: Row) -> Option<Outcome> {
        let Window::FromGrant(horizon) = self.window else { return None };
        Some(Outcome { horizon, citations: self.citations(row)?, highly_cited: self.highly_cited(row)? })
    }

    /// So far, if the window is open. `None` if the source gave no total.
    pub fn citations(&self, row: Row) -> Option<u32> {
        self.citations[row.index()]
    }

    pub fn highly_cited(&self, row: Row) -> Option<bool> {
        self.highly_cited[row.index()]
    }

    pub fn cohorts(&self) -> &Cohorts {
        &self.cohorts
    }
}

#[derive(Clone, Copy)]
struct Tally {
    citations: u32,
    closed: bool,
}

fn tally(past: Past<'_>, row: Row, opens: NaiveDate, horizon: Horizon) -> Option<Tally> {
    let closes = horizon.closes(opens);
    let until = |day| past.citations(row).partition_point(|citation| citation.date <= day) as u32;
    let tally = Tally { citations: until(closes) - until(opens), closed: closes <= past.observed_until() };
    (past.patent(row).granted <= opens).then_some(tally)
}

/// The fewest citations that count as high. Ties stay together, and one citation is the least.
fn bar(mut counts: Vec<u32>, top_percent: u32) -> u32 {
    let position = ((counts.len() - 1) * (100 - top_percent as usize)).div_ceil(100);
    (*counts.select_nth_unstable(position).1).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Citation, Patent};

    #[test]
    fn the_bar_is_the_higher_quantile_and_at_least_one() {
        assert_eq!(bar((0..20).collect(), 10), 18);
        assert_eq!(bar((0..21).collect(), 10), 18);
        assert_eq!(bar((0..21).collect(), 5), 19);
        assert_eq!(bar(vec![0; 30], 10), 1);
    }

    #[test]
    fn a_window_includes_its_last_day_and_gives_no_label_until_then() {
        let day = |text: &str| text.parse::<NaiveDate>().unwrap();
        let number = |n: u32| (7_000_000 + n).to_string().parse().unwrap();
        let patents = (0..20).map(|n| Patent::new(number(n), day("2010-06-01"))).collect();
        let citations = [(0, "2013-06-01"), (1, "2013-06-02")].map(|(n, date)| Citation {
            cited: number(n),
            citing: number(100 + n),
            date: day(date),
            by_examiner: false,
        });
        let corpus = Corpus::new(patents, citations.into(), day("2014-01-01"));
        let on = |date| {
            let window = Window::FromGrant(Horizon::Three);
            let outcomes = Outcomes::before(&corpus, day(date), CohortRule::Corpus, window, 10);
            [Row(0), Row(1)].map(|row| outcomes.get(row).map(|o| (o.citations, o.highly_cited)))
        };
        assert_eq!(on("2013-06-01"), [None, None]);
        assert_eq!(on("2013-06-02"), [Some((1, true)), Some((0, false))]);
        assert_eq!(on("2014-01-01"), on("2013-06-02"));
    }
}

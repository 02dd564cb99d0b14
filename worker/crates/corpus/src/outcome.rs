//! What became of each patent: its citations in a window, and whether they put it at the top of its cohort.

use chrono::NaiveDate;
use citecast_shared::{CohortRule, Horizon, Outcome};
use serde::{Deserialize, Serialize};

use crate::{Citation, Cohorts, Corpus, Past, Period, Row};

/// What "highly cited" means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Labelling {
    pub cohort: CohortRule,
    pub top_percent: u32,
    pub counted: Counted,
}

/// Which citations count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Counted {
    All,
    ByExaminers,
    /// A citing patent's owner is known only if that patent is in the corpus.
    NotByOwner,
}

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
    /// Whether at the top of its cohort, and whether at the bottom.
    extremes: Vec<Option<(bool, bool)>>,
}

impl Outcomes {
    /// With all that the corpus knows.
    pub fn new(corpus: &Corpus, labelling: Labelling, horizon: Horizon) -> Self {
        Self::of(corpus, labelling, Window::FromGrant(horizon))
    }

    pub fn of(corpus: &Corpus, labelling: Labelling, window: Window) -> Self {
        Self::before(corpus, NaiveDate::MAX, labelling, window)
    }

    /// For the grants before `day`, from the citations before it. Totals have no date to be cut at.
    pub fn before(corpus: &Corpus, day: NaiveDate, labelling: Labelling, window: Window) -> Self {
        let Labelling { cohort: rule, top_percent, counted } = labelling;
        let past = corpus.before(day);
        let period = if window == Window::Total { Period::Quarter } else { Period::Year };
        let cohorts = Cohorts::new(past.patents(), rule, period);
        let tally = |row| match window {
            Window::FromGrant(horizon) => tally(past, row, past.patent(row).granted, horizon, counted),
            Window::FromDay(opens, horizon) => tally(past, row, opens, horizon, counted),
            Window::Total => {
                corpus.hindsight(row).cited_by.map(|citations| Tally { citations, closed: true })
            }
        };
        let tallies: Vec<_> = past.rows().map(tally).collect();
        let mut extremes = vec![None; past.len()];
        for members in cohorts.members() {
            let closed: Vec<_> = members
                .iter()
                .filter_map(|row| tallies[row.index()].filter(|t| t.closed).map(|t| (row, t.citations)))
                .collect();
            if closed.len() >= SMALLEST_COHORT {
                let mut counts: Vec<_> = closed.iter().map(|&(_, citations)| citations).collect();
                let (high, low) = bars(&mut counts, top_percent);
                for (row, citations) in closed {
                    extremes[row.index()] = Some((citations >= high, citations <= low && citations < high));
                }
            }
        }
        let citations = tallies.iter().map(|tally| tally.map(|t| t.citations)).collect();
        Self { window, cohorts, citations, extremes }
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
        self.extremes[row.index()].map(|(high, _)| high)
    }

    /// Whether in the bottom part of its cohort, which is as large as the top part but for ties.
    pub fn least_cited(&self, row: Row) -> Option<bool> {
        self.extremes[row.index()].map(|(_, low)| low)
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

fn tally(past: Past<'_>, row: Row, opens: NaiveDate, horizon: Horizon, counted: Counted) -> Option<Tally> {
    let (patent, closes) = (past.patent(row), horizon.closes(opens));
    let counts = |citation: &&Citation| match counted {
        Counted::All => true,
        Counted::ByExaminers => citation.by_examiner,
        Counted::NotByOwner => {
            let citing = past.row(&citation.citing).map(|row| past.patent(row));
            !citing.is_some_and(|citing| citing.owners.iter().any(|owner| patent.owners.contains(owner)))
        }
    };
    let in_window =
        past.citations(row).iter().filter(|citation| opens < citation.date && citation.date <= closes);
    let tally =
        Tally { citations: in_window.filter(counts).count() as u32, closed: closes <= past.observed_until() };
    (patent.granted <= opens).then_some(tally)
}

/// The fewest citations that count as high, and the most that count as low. Ties stay together, and a
/// patent needs one citation to be high.
fn bars(counts: &mut [u32], top_percent: u32) -> (u32, u32) {
    counts.sort_unstable();
    let position = ((counts.len() - 1) * (100 - top_percent as usize)).div_ceil(100);
    (counts[position].max(1), counts[counts.len() - 1 - position])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Patent;

    #[test]
    fn the_high_bar_is_the_higher_quantile_and_at_least_one() {
        let up_to = |end| (0..end).collect::<Vec<_>>();
        assert_eq!(bars(&mut up_to(20), 10), (18, 1));
        assert_eq!(bars(&mut up_to(21), 10), (18, 2));
        assert_eq!(bars(&mut up_to(21), 5), (19, 1));
        assert_eq!(bars(&mut [0; 30], 10), (1, 0));
    }

    /// Patent 0 is cited by its owner on its window's last day, and patent 1 by an examiner a day later.
    fn outcomes(before: &str, counted: Counted, horizon: Horizon) -> [Option<(u32, bool)>; 2] {
        let day = |text: &str| text.parse::<NaiveDate>().unwrap();
        let number = |n: u32| (7_000_000 + n).to_string().parse().unwrap();
        let patent =
            |n, granted| Patent { owners: vec!["Acme".into()], ..Patent::new(number(n), day(granted)) };
        let patents = (0..20).map(|n| patent(n, "2010-06-01")).chain([patent(100, "2013-06-01")]).collect();
        let citations = [(0, "2013-06-01"), (1, "2013-06-02")].map(|(n, date)| Citation {
            cited: number(n),
            citing: number(100 + n),
            date: day(date),
            by_examiner: n == 1,
        });
        let corpus = Corpus::new(patents, citations.into(), day("2016-01-01"));
        let labelling = Labelling { cohort: CohortRule::Corpus, top_percent: 10, counted };
        let outcomes = Outcomes::before(&corpus, day(before), labelling, Window::FromGrant(horizon));
        [Row(0), Row(1)].map(|row| outcomes.get(row).map(|o| (o.citations, o.highly_cited)))
    }

    #[test]
    fn a_window_includes_its_last_day_and_gives_no_label_until_then() {
        let before = |day| outcomes(day, Counted::All, Horizon::Three);
        assert_eq!(before("2013-06-01"), [None, None]);
        assert_eq!(before("2013-06-02"), [Some((1, true)), Some((0, false))]);
        assert_eq!(before("2014-01-01"), before("2013-06-02"));
    }

    #[test]
    fn labels_can_leave_out_self_citations_or_all_but_examiners() {
        let counting = |counted| outcomes("2016-01-01", counted, Horizon::Five);
        assert_eq!(counting(Counted::All), [Some((1, true)); 2]);
        assert_eq!(counting(Counted::ByExaminers), [Some((0, false)), Some((1, true))]);
        assert_eq!(counting(Counted::NotByOwner), counting(Counted::ByExaminers));
    }
}

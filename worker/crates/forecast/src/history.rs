//! Citation records as they stood on a day.
//!
//! A count means little without an age, so a record pairs what a patent had *seen* with what was *due*:
//! the mean over the grants of about its age on that same day. Counts are [damped](damp) first, so that one
//! famous patent does not speak for its whole neighbourhood.

use std::{collections::HashMap, iter::Sum};

use chrono::{Datelike, NaiveDate};
use citecast_corpus::{Corpus, Past, Patent, Row};

/// The most earlier patents of one owner, inventor or class whose records are read.
const GROUP_SAMPLE: usize = 200;

/// 0, 1, 3 and 7 citations become 0, 1, 2 and 3.
pub fn damp(citations: usize) -> f32 {
    (1.0 + citations as f32).log2()
}

pub fn month(day: NaiveDate) -> i32 {
    day.year() * 12 + day.month0() as i32
}

pub fn years_between(earlier: NaiveDate, later: NaiveDate) -> f32 {
    (later - earlier).num_days() as f32 / 365.25
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Record {
    pub seen: f32,
    pub due: f32,
}

impl Record {
    /// Zero for a record as good as expected, or for none. The ones are a prior worth one citation.
    pub fn surprise(self) -> f32 {
        ((self.seen + 1.0) / (self.due + 1.0)).ln()
    }
}

impl Sum for Record {
    fn sum<I: Iterator<Item = Self>>(records: I) -> Self {
        records.fold(Self::default(), |a, b| Self { seen: a.seen + b.seen, due: a.due + b.due })
    }
}

/// The mean per patent for each month of grant, oldest first, from each month's total and its number of
/// patents. The window widens with age, where the curve is flatter.
pub fn age_curve(months: &[(f32, f32)]) -> Vec<f32> {
    let mean = |position: usize| {
        let reach = ((months.len() - position) / 6).clamp(2, 12);
        let window = &months[position.saturating_sub(reach)..(position + reach + 1).min(months.len())];
        let (total, patents) = window.iter().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        total / f32::max(patents, 1.0)
    };
    (0..months.len()).map(mean).collect()
}

/// What patents can have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Owner,
    Inventor,
    Subclass,
}

impl Group {
    const ALL: [Self; 3] = [Self::Owner, Self::Inventor, Self::Subclass];

    fn names(self, patent: &Patent) -> Vec<&str> {
        match self {
            Self::Owner => patent.owner().into_iter().collect(),
            Self::Inventor => patent.inventors.iter().map(String::as_str).collect(),
            Self::Subclass => patent.subclass().into_iter().collect(),
        }
    }
}

/// An index of the whole corpus that can be read only through a [`Snapshot`].
pub struct History {
    first_month: i32,
    months: Vec<GrantMonth>,
    groups: [HashMap<String, Vec<Row>>; 3],
}

#[derive(Default, Clone)]
struct GrantMonth {
    grants: Vec<NaiveDate>,
    /// The citations to those grants by date, each with the sum of their damped counts after it.
    citations: Vec<(NaiveDate, f64)>,
}

impl History {
    pub fn new(corpus: &Corpus) -> Self {
        let first_month = corpus.patents().first().map_or(0, |patent| month(patent.granted));
        let mut history = Self { first_month, months: Vec::new(), groups: Default::default() };
        for (row, patent) in corpus.rows().zip(corpus.patents()) {
            let position = (month(patent.granted) - first_month) as usize;
            history.months.resize(position + 1, GrantMonth::default());
            let steps = corpus.citations(row).iter().zip(0..);
            history.months[position].grants.push(patent.granted);
            history.months[position]
                .citations
                .extend(steps.map(|(c, n)| (c.date, f64::from(damp(n + 1) - damp(n)))));
            for (group, rows) in Group::ALL.into_iter().zip(&mut history.groups) {
                for name in group.names(patent) {
                    rows.entry(name.to_owned()).or_default().push(row);
                }
            }
        }
        for grants in &mut history.months {
            grants.citations.sort_by_key(|&(date, _)| date);
            let mut total = 0.0;
            for (_, step) in &mut grants.citations {
                total += *step;
                *step = total;
            }
        }
        history
    }

    pub fn snapshot<'a>(&'a self, past: Past<'a>) -> Snapshot<'a> {
        let known = past.patents().last().map_or(0, |last| month(last.granted) - self.first_month + 1);
        let (mut counts, mut damped) = (Vec::new(), Vec::new());
        for grants in &self.months[..known as usize] {
            let patents = grants.grants.partition_point(|&date| date < past.day()) as f32;
            let citations = grants.citations.partition_point(|&(date, _)| date < past.day());
            counts.push((citations as f32, patents));
            damped.push((
                citations.checked_sub(1).map_or(0.0, |last| grants.citations[last].1 as f32),
                patents,
            ));
        }
        Snapshot { history: self, past, usual: age_curve(&counts), due: age_curve(&damped) }
    }
}

/// The records on the morning of one day.
pub struct Snapshot<'a> {
    history: &'a History,
    pub past: Past<'a>,
    usual: Vec<f32>,
    due: Vec<f32>,
}

impl Snapshot<'_> {
    pub fn record(&self, row: Row) -> Record {
        Record { seen: damp(self.past.citations(row).len()), due: self.due[self.position(row)] }
    }

    pub fn surprise(&self, rows: impl Iterator<Item = Row>) -> f32 {
        rows.map(|row| self.record(row)).sum::<Record>().surprise()
    }

    /// The plain mean count of patents of this one's age.
    pub fn usual_citations(&self, row: Row) -> f32 {
        self.usual[self.position(row)]
    }

    pub fn age(&self, row: Row) -> f32 {
        years_between(self.past.patent(row).granted, self.past.day())
    }

    /// The record of the earlier patents that share `group` with `patent`, and their number.
    pub fn group_record(&self, group: Group, patent: &Patent) -> (Record, usize) {
        let lists =
            group.names(patent).into_iter().filter_map(|name| self.history.groups[group as usize].get(name));
        let earlier: Vec<_> =
            lists.map(|rows| &rows[..rows.partition_point(|row| row.index() < self.past.len())]).collect();
        let stride = earlier.iter().map(|rows| rows.len()).sum::<usize>().div_ceil(GROUP_SAMPLE).max(1);
        let mut sample: Vec<_> = earlier.iter().flat_map(|rows| rows.iter().step_by(stride)).collect();
        // Co-inventors share patents.
        sample.sort_unstable();
        sample.dedup();
        (sample.iter().map(|&&row| self.record(row)).sum(), sample.len() * stride)
    }

    fn position(&self, row: Row) -> usize {
        (month(self.past.patent(row).granted) - self.history.first_month) as usize
    }
}

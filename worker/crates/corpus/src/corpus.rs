//! The granted patents under study, in grant order, each with the citations it has received.

use std::ops::Range;

use chrono::NaiveDate;
use citecast_shared::PatentNumber;
use foldhash::HashMap;

use crate::{Hindsight, Past, Patent, names::Names};

/// A patent's position in grant order. Adding later grants moves no row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Row(pub u32);

impl Row {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Citation {
    pub cited: PatentNumber,
    /// Need not be in the corpus.
    pub citing: PatentNumber,
    /// The citing patent's grant date.
    pub date: NaiveDate,
    pub by_examiner: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Corpus {
    patents: Vec<Patent>,
    rows: HashMap<PatentNumber, Row>,
    /// For each row, oldest first.
    received: Vec<Vec<Citation>>,
    hindsight: Vec<Hindsight>,
    applications: Vec<Patent>,
    /// Only where they differ from the patent's `owners`.
    owners_as_filed: HashMap<Row, Vec<String>>,
    citation_count: usize,
    observed_until: NaiveDate,
    invented: bool,
}

impl Corpus {
    /// Numbers must be distinct. A citation is dropped if it repeats another, names no patent here,
    /// is not later than the cited grant, or is later than `observed_until`.
    pub fn new(mut patents: Vec<Patent>, citations: Vec<Citation>, observed_until: NaiveDate) -> Self {
        patents.sort_by(|a, b| (a.granted, &a.number).cmp(&(b.granted, &b.number)));
        let rows: HashMap<_, _> =
            patents.iter().zip(0..).map(|(p, row)| (p.number.clone(), Row(row))).collect();
        let mut received = vec![Vec::new(); patents.len()];
        for citation in citations {
            if let Some(row) = rows.get(&citation.cited)
                && patents[row.index()].granted < citation.date
                && citation.date <= observed_until
            {
                received[row.index()].push(citation);
            }
        }
        for list in &mut received {
            list.sort_by(|a, b| (a.date, &a.citing, b.by_examiner).cmp(&(b.date, &b.citing, a.by_examiner)));
            list.dedup_by(|a, b| a.citing == b.citing);
        }
        let hindsight = vec![Hindsight::default(); patents.len()];
        Self {
            citation_count: received.iter().map(Vec::len).sum(),
            patents,
            rows,
            received,
            hindsight,
            applications: Vec::new(),
            owners_as_filed: HashMap::default(),
            observed_until,
            invented: false,
        }
    }

    /// Attaches what was learned after grant: one entry for each row, in order.
    pub fn with_hindsight(self, hindsight: Vec<Hindsight>) -> Self {
        assert_eq!(hindsight.len(), self.len(), "one entry for each row");
        Self { hindsight, ..self }
    }

    pub(crate) fn with_applications(self, applications: Vec<Patent>) -> Self {
        Self { applications, ..self }
    }

    /// Gives each owner and inventor one spelling.
    pub(crate) fn with_unified_names(mut self) -> Self {
        let names = Names::of(self.patents.iter().chain(&self.applications));
        for (patent, row) in self.patents.iter_mut().zip(0..) {
            self.owners_as_filed.extend(names.unify(patent).map(|owners| (Row(row), owners)));
        }
        self.applications.iter_mut().for_each(|application| _ = names.unify(application));
        self
    }

    /// Marks the corpus as made up, which every screen and export then says.
    pub fn into_invented(self) -> Self {
        Self { invented: true, ..self }
    }

    pub fn is_invented(&self) -> bool {
        self.invented
    }

    /// Citations are known up to and including this day.
    pub fn observed_until(&self) -> NaiveDate {
        self.observed_until
    }

    pub fn len(&self) -> usize {
        self.patents.len()
    }

    pub fn is_empty(&self) -> bool {
        self.patents.is_empty()
    }

    pub fn patents(&self) -> &[Patent] {
        &self.patents
    }

    pub fn patent(&self, row: Row) -> &Patent {
        &self.patents[row.index()]
    }

    pub fn row(&self, number: &PatentNumber) -> Option<Row> {
        self.rows.get(number).copied()
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row> + use<> {
        (0..self.patents.len() as u32).map(Row)
    }

    /// The rows granted from `days.start` up to but not including `days.end`.
    pub fn granted_in(&self, days: Range<NaiveDate>) -> impl ExactSizeIterator<Item = Row> + use<> {
        (self.before(days.start).len() as u32..self.before(days.end).len() as u32).map(Row)
    }

    /// Every citation that `row` has received, oldest first. For outcomes; inputs go through [`Past`].
    pub fn citations(&self, row: Row) -> &[Citation] {
        &self.received[row.index()]
    }

    pub fn citation_count(&self) -> usize {
        self.citation_count
    }

    /// The dated citations, or the source's own total where that is higher. `None` if the sources do not say.
    pub fn citations_so_far(&self, row: Row) -> Option<u32> {
        let is_observed = self.citation_count > 0 && self.patent(row).granted <= self.observed_until;
        is_observed.then_some(self.citations(row).len() as u32).max(self.hindsight(row).cited_by)
    }

    /// Empty unless the source spelled them otherwise than the patent's `owners`.
    pub fn owners_as_filed(&self, row: Row) -> &[String] {
        self.owners_as_filed.get(&row).map_or(&[], Vec::as_slice)
    }

    /// For outcomes and display. It has no date, so [`Past`] does not offer it.
    pub fn hindsight(&self, row: Row) -> &Hindsight {
        &self.hindsight[row.index()]
    }

    /// Published applications, oldest first; `granted` holds the day of publication. They have no rows.
    pub fn applications(&self) -> &[Patent] {
        &self.applications
    }

    /// What was known on the morning of `day`.
    pub fn before(&self, day: NaiveDate) -> Past<'_> {
        Past::new(self, day)
    }
}

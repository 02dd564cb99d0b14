//! The corpus cut at a date. Code that is handed a [`Past`] cannot break the time rules.

use chrono::NaiveDate;
use citecast_shared::PatentNumber;

use crate::{Citation, Corpus, Patent, Row};

/// The grants and citations dated strictly before one day.
#[derive(Debug, Clone, Copy)]
pub struct Past<'a> {
    corpus: &'a Corpus,
    patents: &'a [Patent],
    day: NaiveDate,
}

impl<'a> Past<'a> {
    pub(crate) fn new(corpus: &'a Corpus, day: NaiveDate) -> Self {
        let earlier = corpus.patents().partition_point(|patent| patent.granted < day);
        Self { corpus, patents: &corpus.patents()[..earlier], day }
    }

    /// The first day that is not known.
    pub fn day(&self) -> NaiveDate {
        self.day
    }

    /// The last day whose citations are known: the eve of [`Self::day`], or the data's cut-off.
    pub fn observed_until(&self) -> NaiveDate {
        self.corpus.observed_until().min(self.day.pred_opt().unwrap_or(self.day))
    }

    pub fn len(&self) -> usize {
        self.patents.len()
    }

    pub fn is_empty(&self) -> bool {
        self.patents.is_empty()
    }

    pub fn patents(&self) -> &'a [Patent] {
        self.patents
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row> + use<> {
        (0..self.patents.len() as u32).map(Row)
    }

    /// # Panics
    /// If the patent had not been granted.
    pub fn patent(&self, row: Row) -> &'a Patent {
        &self.patents[row.index()]
    }

    pub fn row(&self, number: &PatentNumber) -> Option<Row> {
        self.corpus.row(number).filter(|row| row.index() < self.len())
    }

    /// The citations that `row` had received, oldest first.
    pub fn citations(&self, row: Row) -> &'a [Citation] {
        let all = self.corpus.citations(row);
        &all[..all.partition_point(|citation| citation.date < self.day)]
    }
}

//! Everything that has been imported. It is what gets stored and merged into; a [`Corpus`] is its view for study.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use rayon::slice::ParallelSliceMut;

use crate::{Citation, Corpus, Supports, coverage::Coverage, record::Record, scope::Scope};

#[derive(Debug, Clone, PartialEq)]
pub struct Records {
    /// By date, then number.
    pub(crate) records: Vec<Record>,
    /// By date, citing and cited. Those after the cut-off stay, so that moving it loses nothing.
    pub(crate) citations: Vec<Citation>,
    pub(crate) coverage: Coverage,
    pub(crate) scope: Scope,
    /// The days on which an import went on from the end of the one before.
    pub(crate) breaks: BTreeSet<NaiveDate>,
    pub(crate) observed_until: NaiveDate,
    pub(crate) invented: bool,
}

/// What can be said of the records in a few numbers.
pub struct Census {
    pub grants: usize,
    pub applications: usize,
    /// Up to the cut-off.
    pub citations: usize,
    pub first_grant: Option<NaiveDate>,
    pub last_grant: Option<NaiveDate>,
    /// Citations are known up to and including this day.
    pub observed_until: NaiveDate,
    pub invented: bool,
    /// Of the ready-made vectors, if the grants have them.
    pub vector_length: Option<usize>,
}

impl Records {
    pub fn census(&self) -> Census {
        let grants = self.grants().count();
        let first = self.grants().next().map(|record| &record.patent);
        Census {
            grants,
            applications: self.records.len() - grants,
            citations: self.observed().len(),
            first_grant: first.map(|patent| patent.granted),
            last_grant: self.grants().last().map(|record| record.patent.granted),
            observed_until: self.observed_until,
            invented: self.invented,
            vector_length: first.map(|patent| patent.vector.len()).filter(|&length| length > 0),
        }
    }

    /// The dates of the grants, and then those of the citations.
    pub(crate) fn days(&self) -> impl Iterator<Item = NaiveDate> {
        let grants = self.grants().map(|record| record.patent.granted);
        grants.chain(self.citations.iter().map(|citation| citation.date))
    }

    pub fn into_corpus(self) -> Corpus {
        let (mut patents, mut hindsight, mut applications) = (Vec::new(), Vec::new(), Vec::new());
        for record in self.records {
            if record.is_grant {
                patents.push(record.patent);
                hindsight.push(record.hindsight);
            } else {
                applications.push(record.patent);
            }
        }
        let corpus = Corpus::new(patents, self.citations, self.observed_until)
            .with_hindsight(hindsight)
            .with_applications(applications)
            .with_unified_names();
        if self.invented { corpus.into_invented() } else { corpus }
    }

    pub(crate) fn grants(&self) -> impl Iterator<Item = &Record> + Clone {
        self.records.iter().filter(|record| record.is_grant)
    }

    /// The citations up to the cut-off.
    pub(crate) fn observed(&self) -> &[Citation] {
        &self.citations[..self.citations.partition_point(|citation| citation.date <= self.observed_until)]
    }

    pub(crate) fn supports(&self) -> Supports {
        Supports::judge(
            self.grants().map(|record| (&record.patent, &record.hindsight)),
            self.observed().len(),
        )
    }

    /// Puts both tables in their stored order. A pair that repeats counts once, as the examiner's if ever so.
    pub(crate) fn sorted(mut self) -> Self {
        self.records.par_sort_unstable_by(|a, b| {
            (a.patent.granted, &a.patent.number).cmp(&(b.patent.granted, &b.patent.number))
        });
        self.citations.par_sort_unstable_by(|a, b| {
            (a.date, &a.citing, &a.cited, b.by_examiner).cmp(&(b.date, &b.citing, &b.cited, a.by_examiner))
        });
        self.citations.dedup_by(|a, b| a.citing == b.citing && a.cited == b.cited);
        self
    }
}

impl From<Corpus> for Records {
    fn from(corpus: Corpus) -> Self {
        let grants = corpus.rows().map(|row| Record {
            patent: corpus.patent(row).clone(),
            is_grant: true,
            hindsight: corpus.hindsight(row).clone(),
        });
        let applications = corpus.applications().iter().map(|patent| Record::new(patent.clone(), false));
        let citations: Vec<_> = corpus.rows().flat_map(|row| corpus.citations(row)).cloned().collect();
        let mut coverage = Coverage::default();
        if let Some(first) = citations.iter().map(|citation| citation.date).min() {
            coverage.add(first, corpus.observed_until());
        }
        Self {
            records: grants.chain(applications).collect(),
            citations,
            coverage,
            scope: Scope::default(),
            breaks: BTreeSet::new(),
            observed_until: corpus.observed_until(),
            invented: corpus.is_invented(),
        }
        .sorted()
    }
}

//! The stored corpus. Each import publishes a new version and moves one pointer to it.

use std::{ops::Range, sync::Arc};

use chrono::{Datelike, NaiveDate};
use citecast_corpus::{Corpus, Partition, Records, Supports};
use citecast_store::{Digest, Key, Store, StoredFile};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

pub(super) const POINTER: &str = "corpus";

/// What can be said about a corpus without reading it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CorpusVersion {
    pub key: Key,
    /// Of the files and options that were imported last.
    pub(super) source: Option<Digest>,
    pub patents: usize,
    pub applications: usize,
    pub citations: usize,
    pub first_grant: Option<NaiveDate>,
    pub last_grant: Option<NaiveDate>,
    pub observed_until: NaiveDate,
    pub invented: bool,
    /// Of the ready-made vectors, if the grants came with them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vector_length: Option<usize>,
}

impl CorpusVersion {
    pub fn current(store: &Store) -> Result<Option<Self>> {
        Ok(store.pointer(POINTER)?)
    }

    /// Catches a database that was given another installation's artefacts.
    pub fn check_stored(store: &Store) -> Result<()> {
        match Self::current(store)? {
            Some(current) if !store.is_published(&current.key)? => Err(missing(store)),
            _ => Ok(()),
        }
    }

    pub fn records(&self, store: &Store) -> Result<(Records, Vec<StoredFile>)> {
        let (manifest, contents) = store.read(&self.key)?.ok_or_else(|| missing(store))?;
        let files = manifest.files.iter().map(|file| file.name.clone()).zip(contents).collect();
        Ok((Records::from_files(files)?, manifest.files))
    }

    pub fn load(self, store: &Store) -> Result<StoredCorpus> {
        let (records, files) = self.records(store)?;
        let corpus = records.into_corpus();
        Ok(StoredCorpus {
            version: self,
            undated: corpus.supports() != Supports::DatedForecast,
            corpus: Arc::new(corpus),
            tables: files
                .into_iter()
                .filter_map(|file| Some((Partition::of(&file.name)?, file.digest)))
                .collect(),
        })
    }
}

fn missing(store: &Store) -> Error {
    Error::artefact(format!(
        "the corpus is missing from {}; check --store, or restore a backup",
        store.artefacts()
    ))
}

#[derive(Clone)]
pub struct StoredCorpus {
    pub version: CorpusVersion,
    pub corpus: Arc<Corpus>,
    tables: Vec<(Partition, Digest)>,
    undated: bool,
}

impl StoredCorpus {
    pub fn current(store: &Store) -> Result<Self> {
        CorpusVersion::current(store)?.ok_or(Error::NoPatents)?.load(store)
    }

    /// Each grant year with its rows, oldest first.
    pub fn years(&self) -> Vec<(i32, Range<usize>)> {
        let mut years = Vec::new();
        let mut rest = self.corpus.patents();
        while let Some(first) = rest.first() {
            let (year, start) = (first.granted.year(), self.corpus.len() - rest.len());
            let count = rest.partition_point(|patent| patent.granted.year() == year);
            years.push((year, start..start + count));
            rest = &rest[count..];
        }
        years
    }

    /// The first day and the rows of each stored table of grants, oldest first. A year has one, and one more for
    /// each later import that went on within it. The stages work by these, so a new week is a new part.
    pub(super) fn periods(&self) -> Vec<(NaiveDate, Range<usize>)> {
        let of_grants = self.tables.iter().filter(|(table, _)| matches!(table, Partition::Grants(_)));
        let mut days: Vec<_> =
            of_grants.map(|(table, _)| table.first_day()).chain([NaiveDate::MAX]).collect();
        days.sort_unstable();
        let first_row = |day| self.corpus.before(day).len();
        days.windows(2).map(|days| (days[0], first_row(days[0])..first_row(days[1]))).collect()
    }

    /// Stands for all that was known at the end of `day`. Under the time rules nothing later can change
    /// that day's scores or the next day's model, so later imports leave their keys as they are.
    pub(super) fn known_on(&self, day: NaiveDate) -> Digest {
        let known = self.tables.iter().filter(|(table, _)| table.first_day() <= day);
        let tables: Vec<_> = known.map(|(_, digest)| digest).collect();
        let cut_off = self.corpus.observed_until();
        // Undated totals run up to the cut-off, however late it is.
        Digest::of(&(tables, self.undated, (self.undated || cut_off < day).then_some(cut_off)))
    }
}

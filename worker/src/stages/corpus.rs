//! The stored corpus. Each import publishes a new version and moves one pointer to it.

use std::{ops::Range, path::Path, sync::Arc};

use chrono::{Datelike, NaiveDate};
use citecast_corpus::{Corpus, Records, Supports};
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
}

impl CorpusVersion {
    pub fn current(store: &Store) -> Result<Option<Self>> {
        Ok(store.pointer(POINTER)?)
    }

    pub fn records(&self, store: &Store) -> Result<(Records, Vec<StoredFile>)> {
        let (manifest, contents) = store.read(&self.key)?.ok_or_else(|| {
            let folder = store.folder().display();
            Error::Artefact(format!("the corpus is missing from {folder}/artefacts; restore that folder"))
        })?;
        let files = manifest.files.iter().map(|file| file.name.clone()).zip(contents).collect();
        Ok((Records::from_files(files)?, manifest.files))
    }

    pub fn load(self, store: &Store) -> Result<StoredCorpus> {
        let (records, files) = self.records(store)?;
        Ok(StoredCorpus { version: self, corpus: Arc::new(records.into_corpus()), files })
    }
}

#[derive(Clone)]
pub struct StoredCorpus {
    pub version: CorpusVersion,
    pub corpus: Arc<Corpus>,
    files: Vec<StoredFile>,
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

    /// Stands for all that was known at the end of `year`. Under the time rules nothing later can change
    /// that year's scores or the next year's model, so later imports leave their keys as they are.
    pub(super) fn known_by_end_of(&self, year: i32) -> Digest {
        let year_of = |file: &StoredFile| Path::new(&file.name).file_stem()?.to_str()?.parse::<i32>().ok();
        let files: Vec<_> =
            self.files.iter().filter(|file| year_of(file).is_some_and(|y| y <= year)).collect();
        let cut_off = self.corpus.observed_until();
        // Undated totals run up to the cut-off, however late it is.
        let undated = self.corpus.supports() != Supports::DatedForecast;
        Digest::of(&(files, undated, (undated || cut_off.year() <= year).then_some(cut_off)))
    }
}

//! [`Records`] as files: Parquet tables, one for each period, and a small JSON file that lists them.
//!
//! A period starts with each year, and wherever an import went on from the end of the one before. Equal
//! records give equal bytes, so later stages can be keyed by a file's hash, and a new week of grants adds
//! files and changes none.

mod columns;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use chrono::{Datelike, NaiveDate};
use parquet::errors::ParquetError;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Records, coverage::Coverage, scope::Scope};

const VERSION: u32 = 1;
const INDEX: &str = "records.json";
const GRANTS: &str = "patents";
const APPLICATIONS: &str = "applications";
const CITATIONS: &str = "citations";

#[derive(Debug, thiserror::Error)]
pub enum StorageError {
    #[error(
        "the stored patents are in format {0}, and this citecast reads up to {VERSION}; upgrade citecast"
    )]
    Newer(u32),
    #[error("the stored patents lack {0}; restore a backup, or import the files again into an empty folder")]
    Missing(String),
    #[error(
        "the stored {INDEX} is damaged ({0}); restore a backup, or import the files again into an empty folder"
    )]
    Index(#[from] serde_json::Error),
    #[error(
        "the stored table {file} is damaged ({cause}); restore a backup, or import the files again into an empty folder"
    )]
    Table { file: String, cause: ParquetError },
    #[error("cannot write the table {file}: {cause}")]
    Write { file: String, cause: ParquetError },
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    observed_until: NaiveDate,
    coverage: Coverage,
    #[serde(default)]
    scope: Scope,
    #[serde(default)]
    breaks: BTreeSet<NaiveDate>,
    invented: bool,
    tables: Vec<String>,
}

/// What a stored table's name says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Partition {
    /// Those from this day up to the next table's.
    Grants(NaiveDate),
    /// By the citing patent's grant.
    Citations(NaiveDate),
}

impl Partition {
    /// `None` for the files that no forecast reads.
    pub fn of(file: &str) -> Option<Self> {
        let (folder, period) = file.strip_suffix(".parquet")?.split_once('/')?;
        let first_day = period.parse().ok().or_else(|| NaiveDate::from_yo_opt(period.parse().ok()?, 1))?;
        match folder {
            GRANTS => Some(Self::Grants(first_day)),
            CITATIONS => Some(Self::Citations(first_day)),
            _ => None,
        }
    }

    pub fn first_day(self) -> NaiveDate {
        let (Self::Grants(day) | Self::Citations(day)) = self;
        day
    }
}

fn named(
    folder: &str,
    first_day: NaiveDate,
    written: Result<Bytes, ParquetError>,
) -> Result<(String, Bytes), StorageError> {
    let file = match first_day.ordinal() {
        1 => format!("{folder}/{}.parquet", first_day.year()),
        _ => format!("{folder}/{first_day}.parquet"),
    };
    match written {
        Ok(bytes) => Ok((file, bytes)),
        Err(cause) => Err(StorageError::Write { file, cause }),
    }
}

impl Records {
    /// The first day of the period that `day` is in.
    fn period(&self, day: NaiveDate) -> NaiveDate {
        let new_year = day.with_ordinal(1).unwrap_or(day);
        self.breaks.range(new_year..=day).next_back().copied().unwrap_or(new_year)
    }

    /// Names and contents, sorted by name: `applications/`, `citations/` and `patents/`, each with files
    /// such as `2024.parquet` and `2024-06-25.parquet`, and then `records.json`.
    ///
    /// Each period's records are freed once it is written, so the files take their place in memory.
    pub fn into_files(mut self) -> Result<Vec<(String, Bytes)>, StorageError> {
        let records = std::mem::take(&mut self.records);
        let mut files = Vec::new();
        let mut rest = records.into_iter().peekable();
        while let Some(first_day) = rest.peek().map(|first| self.period(first.patent.granted)) {
            let period =
                std::iter::from_fn(|| rest.next_if(|next| self.period(next.patent.granted) == first_day));
            let (grants, applications): (Vec<_>, Vec<_>) = period.partition(|record| record.is_grant);
            for (folder, records) in [(GRANTS, grants), (APPLICATIONS, applications)] {
                if !records.is_empty() {
                    files.push(named(folder, first_day, tables::write_records(&records))?);
                }
            }
        }
        drop(rest);
        let citations = self
            .citations
            .par_chunk_by(|a, b| a.date == b.date || self.period(a.date) == self.period(b.date))
            .map(|period| named(CITATIONS, self.period(period[0].date), tables::write_citations(period)));
        files.extend(citations.collect::<Result<Vec<_>, _>>()?);
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let index = Index {
            version: VERSION,
            observed_until: self.observed_until,
            coverage: self.coverage.clone(),
            scope: self.scope.clone(),
            breaks: self.breaks.clone(),
            invented: self.invented,
            tables: files.iter().map(|(name, _)| name.clone()).collect(),
        };
        files.push((INDEX.to_owned(), serde_json::to_vec_pretty(&index)?.into()));
        Ok(files)
    }

    /// Reads what [`Self::into_files`] wrote, in any order. Other files are ignored.
    pub fn from_files(files: Vec<(String, Bytes)>) -> Result<Self, StorageError> {
        let files = BTreeMap::from_iter(files);
        let file =
            |name: &str| files.get(name).cloned().ok_or_else(|| StorageError::Missing(name.to_owned()));
        let index = file(INDEX)?;
        let Versioned { version } = serde_json::from_slice(&index)?;
        if version > VERSION {
            return Err(StorageError::Newer(version));
        }
        let Index { observed_until, coverage, scope, breaks, invented, tables, .. } =
            serde_json::from_slice(&index)?;
        let read = |name: &String| {
            let (bytes, is_grant) = (file(name)?, name.starts_with(GRANTS));
            let rows = if name.starts_with(CITATIONS) {
                tables::read_citations(bytes).map(|citations| (Vec::new(), citations))
            } else {
                tables::read_records(bytes, is_grant).map(|records| (records, Vec::new()))
            };
            rows.map_err(|cause| StorageError::Table { file: name.clone(), cause })
        };
        let (mut records, mut citations) = (Vec::new(), Vec::new());
        for (more_records, more_citations) in tables.par_iter().map(read).collect::<Result<Vec<_>, _>>()? {
            records.extend(more_records);
            citations.extend(more_citations);
        }
        Ok(Self { records, citations, coverage, scope, breaks, observed_until, invented }.sorted())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Hindsight, invent};

    fn sample() -> Records {
        let mut records = Records::from(invent(200, 1));
        let mut application = records.records[0].clone();
        application.is_grant = false;
        application.patent.number = "20050000001".parse().unwrap();
        application.hindsight =
            Hindsight { cited_by: Some(0), family: "7".to_owned(), status: "active".to_owned() };
        application.patent.vector = vec![0.6, -0.8];
        records.records.push(application);
        records.breaks.insert("2020-06-23".parse().unwrap());
        records.sorted()
    }

    #[test]
    fn records_come_back_whole() {
        let mut files = sample().into_files().unwrap();
        assert_eq!(files, sample().into_files().unwrap());
        files.reverse();
        assert!(Records::from_files(files).unwrap() == sample());
    }

    #[test]
    fn a_change_touches_only_its_own_year() {
        let mut changed = sample();
        changed.records.last_mut().unwrap().patent.title.push('!');
        let pairs = sample().into_files().unwrap().into_iter().zip(changed.into_files().unwrap());
        let differing: Vec<_> = pairs.filter(|(a, b)| a != b).map(|(a, _)| a.0).collect();
        assert_eq!(differing, ["patents/2024.parquet"]);
    }

    #[test]
    fn a_newer_format_and_lost_or_damaged_tables_are_refused() {
        let files = sample().into_files().unwrap();
        let newer = vec![(INDEX.to_owned(), Bytes::from(r#"{"version": 2}"#))];
        assert!(matches!(Records::from_files(newer), Err(StorageError::Newer(2))));
        assert!(matches!(Records::from_files(files[1..].to_vec()), Err(StorageError::Missing(_))));
        let mut damaged = files;
        damaged[0].1.truncate(100);
        assert!(matches!(Records::from_files(damaged), Err(StorageError::Table { .. })));
    }
}

//! What an import did with each file and each row.

use std::{collections::BTreeMap, fmt};

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::Supports;

/// Rejected rows kept from one file. The report still counts the rest.
const MOST_REJECTED: usize = 10_000;
const REJECTED_CHARACTERS: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ImportReport {
    /// In the order they were read.
    pub sources: Vec<SourceReport>,
    /// Grants in the corpus after the import.
    pub patents: usize,
    pub applications: usize,
    /// Dated citations of those grants, up to the cut-off.
    pub citations: usize,
    pub observed_until: NaiveDate,
    pub supports: Supports,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceReport {
    pub file: String,
    /// What it was recognised as.
    pub format: String,
    /// Rows or documents that were used as they came.
    pub taken: u64,
    /// Rows or documents that were merged into a patent already known.
    pub merged: u64,
    /// Sound rows that have no place in this corpus, by reason.
    pub skipped: BTreeMap<String, u64>,
    /// Faulty rows, by reason.
    pub rejected: BTreeMap<String, u64>,
    /// Cells left empty because they could not be read, by field. Their rows were kept.
    pub unread_cells: BTreeMap<String, u64>,
    /// Characters that were not valid in the encoding.
    pub undecodable: u64,
}

/// A faulty row, for the user to mend.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rejected {
    pub file: String,
    pub line: u64,
    pub reason: String,
    /// The start of the row.
    pub text: String,
}

impl SourceReport {
    /// Every row or document in the file.
    pub fn rows(&self) -> u64 {
        self.taken + self.merged + self.skipped.values().chain(self.rejected.values()).sum::<u64>()
    }
}

/// The account of one source while it is read.
#[derive(Default)]
pub(super) struct Tally {
    pub report: SourceReport,
    pub rejected: Vec<Rejected>,
    /// Few distinct reasons, met millions of times.
    pub skipped: Vec<(&'static str, u64)>,
}

impl Tally {
    pub fn new(file: &str, format: &impl ToString) -> Self {
        let format = format.to_string();
        Self {
            report: SourceReport { file: file.to_owned(), format, ..Default::default() },
            ..Self::default()
        }
    }

    pub fn skip(&mut self, reason: &'static str) {
        match self.skipped.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, count)) => *count += 1,
            None => self.skipped.push((reason, 1)),
        }
    }

    pub fn reject(&mut self, line: u64, reason: &str, text: &str) {
        *self.report.rejected.entry(reason.to_owned()).or_default() += 1;
        if self.rejected.len() < MOST_REJECTED {
            let text = text.chars().take(REJECTED_CHARACTERS).collect();
            self.rejected.push(Rejected {
                file: self.report.file.clone(),
                line,
                reason: reason.to_owned(),
                text,
            });
        }
    }

    pub fn unread_cell(&mut self, field: &str) {
        *self.report.unread_cells.entry(field.to_owned()).or_default() += 1;
    }

    /// Why rows were skipped or rejected, and how many.
    pub fn unused(&self) -> impl Iterator<Item = (&str, u64)> {
        let rejected = self.report.rejected.iter().map(|(reason, &count)| (reason.as_str(), count));
        self.skipped.iter().copied().chain(rejected)
    }

    pub fn close(mut self) -> (SourceReport, Vec<Rejected>) {
        self.report.skipped =
            self.skipped.into_iter().map(|(reason, count)| (reason.to_owned(), count)).collect();
        (self.report, self.rejected)
    }
}

/// A count with its thousands marked and its noun in the right number.
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

fn grouped(count: u64) -> String {
    if count < 1_000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1_000), count % 1_000) }
}

impl fmt::Display for SourceReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}, {} read", self.file, self.format, grouped(self.rows()))?;
        for (count, verb) in [(self.taken, "taken"), (self.merged, "merged")] {
            if count > 0 {
                write!(f, ", {} {verb}", grouped(count))?;
            }
        }
        for (verb, reasons) in
            [("skipped", &self.skipped), ("rejected", &self.rejected), ("left empty", &self.unread_cells)]
        {
            for (reason, &count) in reasons {
                write!(f, "\n  {} {verb}: {reason}", grouped(count))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for ImportReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for source in &self.sources {
            writeln!(f, "{source}")?;
        }
        write!(f, "The corpus has {}", counted(self.patents as u64, "grant"))?;
        if self.applications > 0 {
            write!(f, ", {}", counted(self.applications as u64, "application"))?;
        }
        match self.citations {
            0 => write!(f, " and no dated citations")?,
            count => {
                write!(f, " and {} up to {}", counted(count as u64, "dated citation"), self.observed_until)?
            }
        }
        write!(f, ". It supports {}.", self.supports)?;
        self.warnings.iter().try_for_each(|warning| write!(f, "\nWarning: {warning}"))
    }
}

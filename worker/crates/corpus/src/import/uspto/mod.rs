//! The USPTO's weekly full-text files.
//!
//! A week is thousands of documents joined end to end. They are cut apart before any is parsed, so
//! that a faulty one costs only itself.

mod aps;
mod element;
mod v2;
mod v4;

use std::{fmt, io::BufRead};

use chrono::NaiveDate;
use citecast_shared::{PatentNumber, RelatedFiling, Relation};
use foldhash::HashSet;
use memchr::memmem::Finder;
use rayon::prelude::*;

use self::element::Document;
use super::{
    ImportError,
    classes::symbol,
    input::Input,
    intake::Intake,
    text::{Reading, Text, tidy},
};
use crate::{Patent, record::Record};

/// Documents are parsed side by side, about this many bytes of them at a time.
const BATCH_BYTES: usize = 1 << 22;

/// Why a document cannot be used.
type Fault = &'static str;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FullText {
    /// XML 4.0 and later, from 2005.
    Grants,
    Applications,
    /// XML 2.5, from 2002 to 2004.
    EarlyXml,
    /// The text format used from 1976 to 2001.
    Aps,
}

impl FullText {
    pub fn recognise(head: &str) -> Option<Self> {
        if !head.trim_start().starts_with('<') {
            let lines = || head.lines().map(str::trim_end);
            return lines()
                .zip(lines().skip(1))
                .any(|(a, b)| a == "PATN" && b.starts_with("WKU"))
                .then_some(Self::Aps);
        }
        let root = |format: &Self| head.find(&format.opening()[1..]);
        [Self::Grants, Self::Applications, Self::EarlyXml]
            .into_iter()
            .filter(|f| root(f).is_some())
            .min_by_key(root)
    }

    /// What each document starts with.
    fn opening(self) -> &'static str {
        match self {
            Self::Grants => "<us-patent-grant",
            Self::Applications => "<us-patent-application",
            Self::EarlyXml => "<PATDOC",
            Self::Aps => "\nPATN",
        }
    }

    /// Returns how many characters could not be decoded.
    pub fn read(self, input: &Input, reading: Reading, intake: &mut Intake) -> Result<u64, ImportError> {
        reading.stream(input, |text| {
            let descriptions = intake.options.descriptions;
            let split = documents(text, self.opening(), |batch| {
                let parsed: Vec<_> =
                    batch.par_iter().map(|(_, source)| self.parse(source, descriptions)).collect();
                for (&(line, source), parsed) in batch.iter().zip(parsed) {
                    match parsed {
                        Ok(record) => intake.add(record, 1),
                        Err(reason) => intake.tally().reject(line, reason, source.trim_start()),
                    }
                }
            });
            split.map_err(|error| ImportError::streaming(&input.name, &error))
        })
    }

    fn parse(self, source: &str, descriptions: bool) -> Result<Record, Fault> {
        let unread = |element| (!descriptions).then_some(element);
        match self {
            Self::Grants | Self::Applications => {
                v4::record(Document::parse(source, unread("description"))?.root())
            }
            Self::EarlyXml => v2::record(Document::parse(source, unread("SDODE"))?.root()),
            Self::Aps => aps::record(source, descriptions),
        }
    }
}

impl fmt::Display for FullText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Grants => "USPTO grants in XML 4",
            Self::Applications => "USPTO applications in XML 4",
            Self::EarlyXml => "USPTO grants in XML 2.5",
            Self::Aps => "USPTO grants in APS text",
        })
    }
}

/// Visits the text from each `opening` up to the next, with its line, a batch at a time.
fn documents(text: &mut Text, opening: &str, mut visit: impl FnMut(&[(u64, &str)])) -> std::io::Result<()> {
    let finder = Finder::new(opening);
    // The line feed lets an opening that starts with one match on the first line.
    let (mut pending, mut searched, mut line) = (vec![b'\n'], 0, 0);
    let mut ends = Vec::new();
    loop {
        let chunk = text.fill_buf()?;
        let length = chunk.len();
        pending.extend_from_slice(chunk);
        text.consume(length);
        for end in finder.find_iter(&pending[searched..]) {
            ends.push(searched + end);
            text.end_record();
        }
        ends.extend((length == 0).then_some(pending.len()));
        if pending.len() >= BATCH_BYTES || length == 0 {
            let (mut batch, mut start) = (Vec::new(), 0);
            for end in ends.drain(..) {
                let piece = &pending[std::mem::replace(&mut start, end)..end];
                if piece.starts_with(opening.as_bytes()) {
                    let source = str::from_utf8(piece).expect("decoded text, cut at ASCII");
                    batch.push((line + u64::from(opening.starts_with('\n')), source));
                }
                line += memchr::memchr_iter(b'\n', piece).count() as u64;
            }
            visit(&batch);
            pending.drain(..start);
        }
        if length == 0 {
            return Ok(());
        }
        searched = pending.len().saturating_sub(opening.len() - 1);
    }
}

fn new_record(number: &str, date: &str) -> Result<Record, Fault> {
    let number: PatentNumber = number.parse().map_err(|_| "unreadable patent number")?;
    let is_grant = number.is_grant() != Some(false);
    Ok(Record::new(Patent::new(number, day(date).ok_or("unreadable date")?), is_grant))
}

/// `20180619`. A day of `00` means that only the month is known, which is no date.
fn day(text: &str) -> Option<NaiveDate> {
    NaiveDate::parse_from_str(text.trim(), "%Y%m%d").ok().filter(|_| text.trim().len() == 8)
}

/// `patent` is the number of the US patent that the filing became, or empty.
fn filing(relation: Relation, office: &str, number: &str, date: &str, patent: &str) -> RelatedFiling {
    let office = Some(tidy(office)).filter(|office| !office.is_empty()).unwrap_or_else(|| "US".to_owned());
    RelatedFiling { relation, office, number: tidy(number), filed: day(date), patent_id: patent.parse().ok() }
}

/// Gives a patent the filings that it builds on, each once, and the earliest of them as its priority date.
fn relate(patent: &mut Patent, filings: impl Iterator<Item = RelatedFiling>) {
    let mut seen = HashSet::default();
    patent.related = filings.filter(|filing| seen.insert((filing.number.clone(), filing.filed))).collect();
    patent.priority = patent.related.iter().filter_map(|filing| filing.filed).min();
}

/// An IPC symbol of before 2006, in which `A45F  504` is `A45F5/04`.
fn early_ipc(text: &str) -> Option<String> {
    match (text.find('/'), text.split_at_checked(7)) {
        (None, Some((group, subgroup))) => symbol(&format!("{group}/{subgroup}")),
        _ => symbol(text),
    }
}

fn party(organisation: &str, first_name: &str, last_name: &str) -> String {
    if organisation.trim().is_empty() {
        tidy(&format!("{first_name} {last_name}"))
    } else {
        tidy(organisation)
    }
}

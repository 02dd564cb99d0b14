//! `case`.

use std::path::PathBuf;

use anyhow::Result;
use chrono::NaiveDate;
use citecast_shared::{
    Cell, Id, PatentNumber, Sheet,
    search::{self, CaseChange, CaseSummary, Mark, NewCase, Relevance},
};
use citecast_store::{Digest, Store};
use clap::Subcommand;
use reqwest::Method;

use super::{Session, one_of, output};
use crate::{
    cli::{remote::Server, shortlist::write_sheet},
    error::Error,
    query::search::cases,
};

#[derive(Subcommand)]
pub enum Case {
    /// Open a case. `citecast search --case NAME` then searches for it
    New {
        name: String,
        /// The USPTO's XML, or text with or without numbered claims
        file: PathBuf,
        /// The earliest priority date, as YYYY-MM-DD [default: the XML's]
        #[arg(long, value_name = "DATE")]
        priority: Option<NaiveDate>,
    },
    /// Print the cases, newest first
    List,
    /// Print a case's chosen claim, note and marks
    Show { name: String },
    /// Choose the claim to search with
    Claim { name: String, number: u32 },
    /// Replace the case's note
    Note { name: String, text: String },
    /// Say what a document is to the case; with no verdict and no note, take its mark away
    Mark {
        name: String,
        patent: PatentNumber,
        #[arg(value_parser = one_of::<Relevance>(&["relevant", "background", "irrelevant"]))]
        verdict: Option<Relevance>,
        /// Why
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Print or write the search record: every query with its limits, sources, hits and marks
    Record {
        name: String,
        /// Write it to this .csv or .xlsx file instead
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Remove a case and its record for good
    Delete { name: String },
}

impl Case {
    pub fn run(self, session: &Session) -> Result<()> {
        let cases = match session.server()? {
            Some(server) => Cases::Server(server),
            None => Cases::Store(session.store()?),
        };
        let format = session.options.format;
        let case = match self {
            Self::New { name, file, priority } => {
                let (id, document) = (Digest::of(&name).into(), output::read(&file)?);
                cases.open(NewCase { id, name, document, priority })?
            }
            Self::Show { name } => cases.get(&name)?,
            Self::Claim { name, number } => cases.change(&name, CaseChange::Claim(number))?,
            Self::Note { name, text } => cases.change(&name, CaseChange::Note(text))?,
            Self::Mark { name, patent, verdict, note } => {
                let mark = Mark { patent_id: patent, relevance: verdict, note: note.unwrap_or_default() };
                cases.change(&name, CaseChange::Mark(mark))?
            }
            Self::Record { name, out } => return record(session, &cases.get(&name)?.record(), out),
            Self::Delete { name } => return cases.delete(&name),
            Self::List => {
                let sheet = Sheet::of(
                    &cases.list()?,
                    &[
                        ("name", &|case| case.name.as_str().into()),
                        ("opened", &|case| case.created.date_naive().into()),
                        ("searches", &|case| case.searches.into()),
                        ("marks", &|case| case.marks.into()),
                        ("id", &|case| case.id.as_str().into()),
                    ],
                );
                return Ok(format.rows(&sheet, &[])?);
            }
        };
        let sheet = cover(&case);
        Ok(format.print(&case, &sheet, || output::fields(&sheet))?)
    }
}

/// Those that belong to nobody, in the store; or the token's holder's, on a server.
enum Cases {
    Store(Store),
    Server(Server),
}

impl Cases {
    fn list(&self) -> Result<Vec<CaseSummary>> {
        match self {
            Self::Store(store) => Ok(cases::list(store)?),
            Self::Server(server) => server.get(&["cases"]),
        }
    }

    fn open(&self, new: NewCase) -> Result<search::Case> {
        match self {
            Self::Store(store) => Ok(cases::open(store, new)?),
            Self::Server(server) => server.post(&["cases"], &new),
        }
    }

    fn get(&self, name: &str) -> Result<search::Case> {
        match self {
            Self::Store(store) => Ok(cases::get(store, name)?),
            Self::Server(server) => server.get(&["cases", id_on(server, name)?.as_str()]),
        }
    }

    fn change(&self, name: &str, change: CaseChange) -> Result<search::Case> {
        match self {
            Self::Store(store) => Ok(cases::change(store, name, change)?),
            Self::Server(server) => server.post(&["cases", id_on(server, name)?.as_str()], &change),
        }
    }

    fn delete(&self, name: &str) -> Result<()> {
        match self {
            Self::Store(store) => Ok(cases::delete(store, name)?),
            Self::Server(server) => server
                .send(server.request(Method::DELETE, &["cases", id_on(server, name)?.as_str()]))
                .map(drop),
        }
    }
}

/// A case's name stays out of addresses, which a proxy may log.
pub(super) fn id_on(server: &Server, name: &str) -> Result<Id> {
    let all: Vec<CaseSummary> = server.get(&["cases"])?;
    let found = all.into_iter().find(|case| case.name == name || case.id.as_str() == name);
    Ok(found.ok_or_else(|| Error::Unknown { kind: "case", name: name.to_owned() })?.id)
}

fn cover(case: &search::Case) -> Sheet {
    let mark = |mark: &Mark| {
        format!("{} {} {}", mark.patent_id, mark.relevance.map_or("", Relevance::name), mark.note)
    };
    Sheet::of(
        &[case],
        &[
            ("name", &|case| case.name.as_str().into()),
            ("priority", &|case| case.priority.into()),
            ("claims", &|case| case.claims.len().into()),
            ("chosen_claim", &|case| case.claim.into()),
            ("text", &|case| case.claims.get(&case.claim).map(String::as_str).into()),
            ("searches", &|case| case.searches.len().into()),
            ("marks", &|case| Cell::list(case.marks.iter().map(|one| mark(one).trim_end().to_owned()))),
            ("note", &|case| case.note.as_str().into()),
        ],
    )
}

fn record(session: &Session, sheet: &Sheet, out: Option<PathBuf>) -> Result<()> {
    let Some(path) = out else {
        let brief = ["search", "before", "rank", "patent_id", "published", "mark", "title", "note"];
        return Ok(session.options.format.rows(sheet, &brief)?);
    };
    write_sheet(session, sheet, &path)
}

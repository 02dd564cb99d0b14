//! A pending application under examination, with all that was done on it.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use super::{Field, Hit, Results, SearchQuery, Timing};
use crate::{Cell, Id, PatentNumber, Sheet};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct NewCase {
    pub id: Id,
    pub name: String,
    /// The USPTO's XML, or plain text with or without numbered claims.
    pub document: String,
    /// In place of the document's own.
    #[serde(default)]
    pub priority: Option<NaiveDate>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Case {
    pub id: Id,
    pub name: String,
    pub created: DateTime<Utc>,
    /// Set if the XML gave one.
    pub number: Option<PatentNumber>,
    pub priority: Option<NaiveDate>,
    /// By number, each after the claims that it depends on. A text with no numbered claims is claim 1.
    #[cfg_attr(feature = "utoipa", schema(value_type = BTreeMap<String, String>))]
    pub claims: BTreeMap<u32, String>,
    /// The chosen one.
    pub claim: u32,
    pub note: String,
    pub marks: Vec<Mark>,
    /// Oldest first.
    pub searches: Vec<PastSearch>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct CaseSummary {
    pub id: Id,
    pub name: String,
    pub created: DateTime<Utc>,
    pub searches: u32,
    pub marks: u32,
}

/// Each replaces what was there, so a repeated request does no harm.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CaseChange {
    Claim(u32),
    Note(String),
    Mark(Mark),
}

/// One with no relevance and no note takes the mark away.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Mark {
    pub patent_id: PatentNumber,
    pub relevance: Option<Relevance>,
    #[serde(default)]
    pub note: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Relevance {
    Relevant,
    Background,
    Irrelevant,
}

impl Relevance {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Relevant => "relevant",
            Self::Background => "background",
            Self::Irrelevant => "irrelevant",
        }
    }
}

/// A search as it was answered. Later imports change none of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct PastSearch {
    pub at: DateTime<Utc>,
    pub query: SearchQuery,
    /// The corpus and the encoder, in words.
    pub sources: String,
    pub results: Results,
}

impl Mark {
    pub fn is_blank(&self) -> bool {
        self.relevance.is_none() && self.note.is_empty()
    }
}

impl Case {
    pub const MAX_NOTE_CHARS: usize = 10_000;

    pub fn mark(&self, patent: &PatentNumber) -> Option<&Mark> {
        self.marks.iter().find(|mark| mark.patent_id == *patent)
    }

    pub fn apply(&mut self, change: CaseChange) {
        match change {
            CaseChange::Claim(number) => self.claim = number,
            CaseChange::Note(note) => self.note = note,
            CaseChange::Mark(mark) => {
                self.marks.retain(|other| other.patent_id != mark.patent_id);
                self.marks.extend((!mark.is_blank()).then_some(mark));
            }
        }
    }

    pub fn summary(&self) -> CaseSummary {
        CaseSummary {
            id: self.id.clone(),
            name: self.name.clone(),
            created: self.created,
            searches: self.searches.len() as u32,
            marks: self.marks.len() as u32,
        }
    }

    /// A row for each hit of each search, for each search that found nothing, and for each other mark.
    pub fn record(&self) -> Sheet {
        let mut lines: Vec<Line> = Vec::new();
        for search in (1_u32..).zip(&self.searches) {
            let hits = &search.1.results.hits;
            let line = |hit: Option<_>| Line {
                search: Some(search),
                hit,
                mark: hit.and_then(|hit: &Hit| self.mark(&hit.document.patent_id)),
            };
            lines.extend(hits.iter().map(Some).chain(hits.is_empty().then_some(None)).map(line));
        }
        let unlisted = self.marks.iter().filter(|&mark| lines.iter().all(|line| line.mark != Some(mark)));
        let unlisted: Vec<_> =
            unlisted.map(|mark| Line { search: None, hit: None, mark: Some(mark) }).collect();
        lines.extend(unlisted);
        let sheet = Sheet::of(
            &lines,
            &[
                ("case", &|_| self.name.as_str().into()),
                ("search", &|line| line.search.map(|(number, _)| number).into()),
                ("searched_at", &|line| line.past(|past| past.at.into())),
                ("query", &|line| line.past(|past| past.results.text.as_str().into())),
                ("more_like", &|line| line.past(|past| Cell::list(&past.query.more_like))),
                ("before", &|line| line.past(|past| past.results.limit.map(|limit| limit.before).into())),
                ("filed_before", &|line| line.past(|past| past.query.filed_before.into())),
                ("class_filter", &|line| line.past(|past| past.query.class.as_deref().into())),
                ("owner_filter", &|line| line.past(|past| past.query.owner.as_deref().into())),
                ("sources", &|line| line.past(|past| past.sources.as_str().into())),
                ("fields", &|line| {
                    line.past(|past| Field::listed(&past.results.fields, "and").as_str().into())
                }),
                ("documents_searched", &|line| line.past(|past| past.results.searched.into())),
                ("rank", &|line| line.hit.map(|hit| hit.rank).into()),
                ("patent_id", &|line| {
                    line.hit.map(|hit| &hit.document.patent_id).or(line.mark.map(|m| &m.patent_id)).into()
                }),
                ("title", &|line| line.hit.map(|hit| hit.document.title.as_str()).into()),
                ("published", &|line| line.hit.map(|hit| hit.document.published).into()),
                ("timing", &|line| line.hit.and_then(|hit| hit.timing).map(Timing::wording).into()),
                ("same_family", &|line| line.hit.map(|hit| hit.same_family).into()),
                ("mark", &|line| line.mark.and_then(|mark| mark.relevance).map(Relevance::name).into()),
                ("note", &|line| line.mark.map(|mark| mark.note.as_str()).into()),
                ("case_note", &|_| self.note.as_str().into()),
            ],
        );
        sheet.marked(self.searches.iter().any(|past| past.results.invented))
    }
}

struct Line<'a> {
    search: Option<(u32, &'a PastSearch)>,
    hit: Option<&'a Hit>,
    mark: Option<&'a Mark>,
}

impl Line<'_> {
    fn past(&self, cell: impl Fn(&PastSearch) -> Cell) -> Cell {
        self.search.map_or(Cell::Empty, |(_, past)| cell(past))
    }
}

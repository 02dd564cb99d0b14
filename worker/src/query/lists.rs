//! Saved shortlists, which stay as they were issued, and portfolios, which follow the data.

use std::{cmp::Reverse, collections::BTreeSet, sync::Arc};

use chrono::Utc;
use citecast_corpus::Row;
use citecast_shared::{
    Entries, Entry, Id, ListSource, Missing, NewList, PatentNumber, ReviewEvent, ReviewLog, SavedList,
    ShortlistQuery, classifier::Categories,
};
use citecast_store::{Digest, StoredList};

use super::Release;
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// In characters.
const MAX_NAME: usize = 200;

pub(super) enum Members {
    Corpus,
    Frozen(Box<Entries>),
    Portfolio { rows: Vec<Row>, missing: Vec<Missing> },
}

impl Release {
    /// Newest first. The lists made in the demo are hidden once real patents have replaced it.
    pub fn lists(&self) -> Result<Vec<SavedList>> {
        let stored =
            self.store().lists()?.into_iter().filter(|s| s.list.invented == self.corpus().is_invented());
        let mut lists: Vec<_> = stored.map(|stored| self.as_of_now(stored)).collect();
        lists.sort_by_key(|list| Reverse(list.created));
        Ok(lists)
    }

    pub fn list(&self, id: &Id) -> Result<SavedList> {
        Ok(self.as_of_now(self.stored_list(id)?))
    }

    /// The list that `query` draws on, unless that is the whole corpus.
    pub fn list_behind(&self, query: &ShortlistQuery) -> Result<Option<SavedList>> {
        query.list.as_ref().filter(|id| **id != Id::desk()).map(|id| self.list(id)).transpose()
    }

    /// Saving the same list again changes nothing.
    pub fn save_list(&self, new: NewList, progress: &Progress) -> Result<SavedList> {
        if new.name.trim().is_empty() || new.name.chars().count() > MAX_NAME {
            return Err(Error::Refused(format!("a list needs a name of 1 to {MAX_NAME} characters")));
        }
        if new.id != Id::desk() && self.store().list(&new.id)?.is_none() {
            self.add_list(&new, progress)?;
        }
        match self.store().list(&new.id)? {
            Some(stored) if stored.list.source == new.source => Ok(self.as_of_now(stored)),
            _ => Err(citecast_store::Error::IdTaken(new.id).into()),
        }
    }

    /// How a list of `patents` from this release is described.
    pub fn describe_list(&self, new: NewList, patents: usize) -> SavedList {
        SavedList {
            id: new.id,
            name: new.name,
            source: new.source,
            created: Utc::now(),
            patents: patents as u32,
            model: self.model().card().name.clone(),
            model_dated: self.model().card().dated,
            observed_until: self.corpus().observed_until(),
            superseded: false,
            invented: self.corpus().is_invented(),
        }
    }

    pub(super) fn members(&self, id: &Id) -> Result<Arc<Members>> {
        if *id == Id::desk() {
            return Ok(Arc::new(Members::Corpus));
        }
        self.members.get(id.clone(), || {
            Ok(match self.holdings(&self.stored_list(id)?.list.source) {
                Some((rows, missing)) => Members::Portfolio { rows, missing },
                None => Members::Frozen(Box::new(Entries::new(self.store().list_entries(id)?))),
            })
        })
    }

    fn add_list(&self, new: &NewList, progress: &Progress) -> Result<()> {
        let ListSource::Shortlist(query) = &new.source else {
            let (rows, _) = self.holdings(&new.source).unwrap_or_default();
            if rows.is_empty() {
                return Err(Error::Refused(
                    "none of this portfolio's patents is among the imported grants".into(),
                ));
            }
            let list = self.describe_list(new.clone(), rows.len());
            return Ok(self.store().add_list(&StoredList { list, issued_by: None }, &[], &[])?);
        };
        let (entries, log) = self.entries(query, progress)?;
        let mut stored =
            StoredList { list: self.describe_list(new.clone(), entries.len()), issued_by: Some(self.name()) };
        // A part of a saved shortlist carries that list's scores, not this release's.
        let parent = query.list.as_ref().map(|id| self.store().list(id)).transpose()?.flatten();
        if let Some(StoredList { list, issued_by: issued_by @ Some(_) }) = parent {
            let SavedList { model, model_dated, observed_until, .. } = list;
            stored.list = SavedList { model, model_dated, observed_until, ..stored.list };
            stored.issued_by = issued_by;
        }
        Ok(self.store().add_list(&stored, &entries, &copy_decisions(&log, &entries, &new.id))?)
    }

    fn stored_list(&self, id: &Id) -> Result<StoredList> {
        self.store().list(id)?.ok_or_else(|| Error::UnknownList(id.clone()))
    }

    fn as_of_now(&self, StoredList { list, issued_by }: StoredList) -> SavedList {
        match self.holdings(&list.source) {
            Some((rows, _)) => {
                let new = NewList { id: list.id, name: list.name, source: list.source };
                SavedList { created: list.created, ..self.describe_list(new, rows.len()) }
            }
            None => SavedList { superseded: issued_by != Some(self.name()), ..list },
        }
    }

    /// A portfolio's rows in grant order, and what it names that has no row. A shortlist has neither.
    fn holdings(&self, source: &ListSource) -> Option<(Vec<Row>, Vec<Missing>)> {
        let corpus = self.corpus();
        match source {
            ListSource::Shortlist(_) => None,
            ListSource::Owner(name) if name.trim().is_empty() => Some(Default::default()),
            ListSource::Owner(name) => {
                let query = ShortlistQuery {
                    owner: Some(name.clone()),
                    all_years: true,
                    ..ShortlistQuery::default()
                };
                let owned = query.passing(&self.scored(), &Categories::default());
                Some((corpus.rows().filter(|row| owned[row.index()]).collect(), Vec::new()))
            }
            ListSource::Numbers(text) => {
                let (mut rows, mut missing) = (BTreeSet::new(), Vec::new());
                for text in written_numbers(text) {
                    match self.find(text) {
                        Ok(row) => _ = rows.insert(row),
                        Err(reason) => {
                            missing.push(Missing { text: text.to_owned(), reason: reason.to_owned() })
                        }
                    }
                }
                Some((rows.into_iter().collect(), missing))
            }
        }
    }

    fn find(&self, text: &str) -> Result<Row, &'static str> {
        let number: PatentNumber = text.parse().map_err(|_| "This is not a patent number.")?;
        self.corpus().row(&number).ok_or_else(|| {
            if self.corpus().applications().iter().any(|application| application.number == number) {
                "This is an application; only grants are scored."
            } else {
                "It is not among the imported grants."
            }
        })
    }
}

/// Commas and spaces also stand inside numbers (`US 9,254,383 B2`), so they separate only where the
/// whole is no number and every piece is one.
fn written_numbers(text: &str) -> Vec<&str> {
    fn trim(piece: &str) -> &str {
        piece.trim_matches(|c: char| c.is_whitespace() || "\"',\u{feff}".contains(c))
    }
    let is_number = |piece: &str| piece.parse::<PatentNumber>().is_ok();
    let cells = text.split(['\n', '\r', ';', '\t']).flat_map(|cell| cell.split(", ")).map(trim);
    cells
        .filter(|cell| !cell.is_empty())
        .flat_map(|cell| {
            let split =
                |separator| cell.split(separator).map(trim).filter(|piece| !piece.is_empty()).collect();
            let readings: [Vec<_>; 3] = [vec![cell], split(','), split(' ')];
            readings
                .into_iter()
                .find(|pieces| pieces.iter().all(|piece| is_number(piece)))
                .unwrap_or(vec![cell])
        })
        .collect()
}

/// The entries' histories, as events of the list `to`.
fn copy_decisions(log: &ReviewLog, entries: &[Entry], to: &Id) -> Vec<ReviewEvent> {
    let renamed = |id: &Id| Digest::of(&(id, to)).into();
    let events = entries.iter().flat_map(|entry| log.history(&entry.detail.patent_id));
    events
        .map(|event| ReviewEvent {
            id: renamed(&event.id),
            list: to.clone(),
            replaces: event.replaces.iter().map(renamed).collect(),
            ..event.clone()
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_split_as_people_paste_them() {
        let pasted = "\u{feff}Patent no\r\n\"US 9,254,383 B2\"\r\n\r\n9254384,9254385;US 9,254,386 B1, D712345\t9254387 9254388";
        let expected = [
            "Patent no",
            "US 9,254,383 B2",
            "9254384",
            "9254385",
            "US 9,254,386 B1",
            "D712345",
            "9254387",
            "9254388",
        ];
        assert_eq!(written_numbers(pasted), expected);
    }
}

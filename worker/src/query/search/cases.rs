//! Cases. They live in the database alone, so no corpus, model, export or bundle can hold one.

use std::cmp::Reverse;

use chrono::{NaiveDate, Utc};
use citecast_corpus::{ImportOptions, Patent};
use citecast_search::{Library, check_text, claims, first_filing};
use citecast_shared::{
    Id, PatentNumber,
    search::{Case, CaseChange, CaseSummary, NewCase, PastSearch, Results, SearchQuery},
};
use citecast_store::{Journalled, Store};
use serde::{Deserialize, Serialize};

use super::{Named, find};
use crate::{
    error::{Error, Result},
    stages::Pipeline,
};

const MOST_CLAIMS: usize = 1000;

#[derive(Serialize, Deserialize)]
struct Opened(Case);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    Changed(CaseChange),
    Searched(Box<PastSearch>),
}

impl Journalled for Opened {
    const KIND: &str = "case";
    type Entry = Entry;
}

impl Named for Opened {
    fn id(&self) -> &Id {
        &self.0.id
    }

    fn name(&self) -> &str {
        &self.0.name
    }
}

/// Newest first.
pub fn list(store: &Store) -> Result<Vec<CaseSummary>> {
    let summary = |opened| Ok(replay(store, opened)?.summary());
    let mut cases = store.journals()?.into_iter().map(summary).collect::<Result<Vec<_>>>()?;
    cases.sort_by_key(|case| Reverse(case.created));
    Ok(cases)
}

pub fn get(store: &Store, case: &str) -> Result<Case> {
    replay(store, find(store, case)?)
}

pub fn open(store: &Store, new: NewCase) -> Result<Case> {
    let (number, priority, claims) = read(new.document.trim_start_matches('\u{feff}').trim())?;
    if claims.len() > MOST_CLAIMS {
        return Err(Error::TooLarge(format!("a case has at most {MOST_CLAIMS} claims")));
    }
    claims.iter().filter(|claim| !claim.is_empty()).try_for_each(|claim| check_text(claim))?;
    let claims = claims::with_parents(&claims);
    let first = claims.iter().find(|(_, text)| !text.is_empty());
    let (&claim, _) =
        first.ok_or_else(|| Error::Refused("a case needs the application's claims or text".into()))?;
    let opened = Opened(Case {
        id: new.id,
        name: new.name,
        created: Utc::now(),
        number,
        priority: new.priority.or(priority),
        claims,
        claim,
        note: String::new(),
        marks: Vec::new(),
        searches: Vec::new(),
    });
    super::open(store, &opened)?;
    let stored = get(store, opened.id().as_str())?;
    if stored.claims != opened.0.claims {
        return Err(Error::Refused(format!("there is already a case named {:?}", stored.name)));
    }
    Ok(stored)
}

pub fn change(store: &Store, case: &str, change: CaseChange) -> Result<Case> {
    let Opened(case) = find(store, case)?;
    let note = match &change {
        CaseChange::Claim(claim) if !case.claims.contains_key(claim) => return Err(no_such_claim(*claim)),
        CaseChange::Claim(_) => "",
        CaseChange::Note(note) => note,
        CaseChange::Mark(mark) => &mark.note,
    };
    if note.chars().count() > Case::MAX_NOTE_CHARS {
        return Err(Error::TooLarge(format!("a note has at most {} characters", Case::MAX_NOTE_CHARS)));
    }
    store.add_to_journal::<Opened>(&case.id, &[Entry::Changed(change)])?;
    get(store, case.id.as_str())
}

/// Searches and records the search. The chosen claim and the priority date fill in what the query lacks.
pub fn search(
    store: &Store,
    pipeline: &Pipeline,
    library: &Library,
    case: &str,
    mut query: SearchQuery,
) -> Result<Results> {
    let case = get(store, case)?;
    if query.like.is_none() {
        if query.text.trim().is_empty() {
            let claim = query.claim.unwrap_or(case.claim);
            query.text.clone_from(case.claims.get(&claim).ok_or_else(|| no_such_claim(claim))?);
        }
        // If the application has been published and imported, it is not its own prior art.
        query.like = case.number.filter(|number| library.position(number).is_ok());
    }
    query.before = query.before.or(case.priority);
    let results = super::search(pipeline, library, &query)?;
    let mut recorded = results.clone();
    recorded.hits.iter_mut().for_each(|hit| hit.document.abstract_text.clear());
    let past = PastSearch { at: Utc::now(), query, sources: sources(pipeline), results: recorded };
    store.add_to_journal::<Opened>(&case.id, &[Entry::Searched(Box::new(past))])?;
    Ok(results)
}

pub fn delete(store: &Store, case: &str) -> Result<()> {
    Ok(store.erase_journal::<Opened>(find::<Opened>(store, case)?.id())?)
}

fn replay(store: &Store, Opened(mut case): Opened) -> Result<Case> {
    for entry in store.journal_entries::<Opened>(&case.id)? {
        match entry {
            Entry::Changed(change) => case.apply(change),
            Entry::Searched(past) => case.searches.push(*past),
        }
    }
    Ok(case)
}

fn no_such_claim(claim: u32) -> Error {
    Error::Refused(format!("the case has no claim {claim}"))
}

fn sources(pipeline: &Pipeline) -> String {
    let version = &pipeline.stored.version;
    let span =
        version.first_grant.zip(version.last_grant).map(|(first, last)| format!(" from {first} to {last}"));
    let (grants, applications, encoder) =
        (version.patents, version.applications, pipeline.recipe.encoder_name());
    format!(
        "{grants} grants{} and {applications} published applications; {encoder}",
        span.unwrap_or_default()
    )
}

/// The document's number, priority date and claims.
fn read(document: &str) -> Result<(Option<PatentNumber>, Option<NaiveDate>, Vec<String>)> {
    if !document.starts_with('<') {
        return Ok((None, None, claims::split(document)));
    }
    // The import reads files. Only this user can open this one, and it is removed on return.
    let file = tempfile::NamedTempFile::with_suffix(".xml")?;
    std::fs::write(&file, document)?;
    let imported =
        citecast_corpus::import(&[file.path().to_owned()], &ImportOptions::default(), None, &|_, _| ());
    let unreadable = |cause: citecast_corpus::ImportError| {
        let cause = cause.to_string().replace(&file.path().display().to_string(), "The document");
        Error::Refused(format!(
            "the XML cannot be read as a USPTO application; paste its claims instead. {cause}"
        ))
    };
    let corpus = imported.map_err(unreadable)?.records.into_corpus();
    let documents: Vec<&Patent> = corpus.applications().iter().chain(corpus.patents()).collect();
    let [patent] = documents[..] else {
        return Err(Error::Refused(format!(
            "a case is one application, and this XML has {}",
            documents.len()
        )));
    };
    let claims = if patent.claims.is_empty() { vec![patent.text()] } else { patent.claims.clone() };
    Ok((Some(patent.number.clone()), first_filing(patent), claims))
}

//! Prior-art search, and the cases and classifiers that people keep.

pub mod cases;
pub mod classifiers;

use citecast_search::Library;
use citecast_shared::{
    Id,
    search::{Ranking, Results, SearchQuery},
};
use citecast_store::{Journalled, Store};

use crate::{
    error::{Error, Result},
    stages::Pipeline,
};

const MAX_NAME: usize = 100;
/// "5G" and "CO2" can be read as patent numbers too.
const FEWEST_DIGITS: usize = 6;

/// A text that is nothing but a patent number means that patent.
pub fn search(pipeline: &Pipeline, library: &Library, query: &SearchQuery) -> Result<Results> {
    let mut query = query.clone();
    if query.like.is_none()
        && query.text.matches(char::is_numeric).count() >= FEWEST_DIGITS
        && let Ok(number) = query.text.parse()
    {
        (query.like, query.text) = (Some(number), String::new());
    }
    let needs_encoder = !query.text.trim().is_empty() || query.claim.is_some();
    if needs_encoder && query.ranking == Ranking::Fused && pipeline.stored.version.vector_length.is_some() {
        query.ranking = Ranking::Words;
    }
    Ok(library.search(&query)?)
}

/// A case or a classifier.
trait Named: Journalled {
    fn id(&self) -> &Id;
    fn name(&self) -> &str;
}

/// By its id or its name.
fn find<T: Named>(store: &Store, wanted: &str) -> Result<T> {
    let found =
        store.journals::<T>()?.into_iter().find(|one| one.id().as_str() == wanted || one.name() == wanted);
    found.ok_or_else(|| Error::Unknown { kind: T::KIND, name: wanted.to_owned() })
}

/// Opening the same one again changes nothing.
fn open<T: Named>(store: &Store, new: &T) -> Result<()> {
    check_name(T::KIND, new.name())?;
    for other in store.journals::<T>()? {
        match (other.id() == new.id(), other.name() == new.name()) {
            (true, false) => return Err(citecast_store::Error::IdTaken(new.id().clone()).into()),
            (false, true) => {
                return Err(Error::Refused(format!("there is already a {} named {:?}", T::KIND, new.name())));
            }
            _ => {}
        }
    }
    Ok(store.open_journal(new.id(), new)?)
}

fn check_name(kind: &str, name: &str) -> Result<()> {
    if name.trim().is_empty() || name.chars().count() > MAX_NAME {
        return Err(Error::Refused(format!("a {kind} needs a name of 1 to {MAX_NAME} characters")));
    }
    Ok(())
}

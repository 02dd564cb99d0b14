//! Reading and recording decisions. They need no scores, so they work while a new release is computed.

use std::collections::{BTreeMap, BTreeSet};

use citecast_shared::{Decisions, Id, MergeReport};
use citecast_store::Store;

use crate::error::{Error, Result};

pub fn decisions(store: &Store, list: &Id) -> Result<Decisions> {
    require_list(store, list)?;
    Ok(Decisions { events: store.review_log(list)?.events().cloned().collect(), ..Decisions::default() })
}

/// All of the events are recorded, or none.
pub fn merge_decisions(store: &Store, decisions: &Decisions) -> Result<MergeReport> {
    let mut touched = BTreeMap::<_, BTreeSet<_>>::new();
    for event in &decisions.events {
        event.check()?;
        touched.entry(&event.list).or_default().insert(&event.patent_id);
    }
    touched.keys().try_for_each(|list| require_list(store, list))?;
    let added = store.append_events(&decisions.events)?;
    let mut conflicts = Vec::new();
    for (list, patents) in touched {
        let log = store.review_log(list)?;
        let disputed =
            patents.into_iter().filter(|patent| log.review(patent).is_some_and(|r| !r.rivals.is_empty()));
        conflicts.extend(disputed.cloned());
    }
    Ok(MergeReport { added, already_known: decisions.events.len() as u32 - added, conflicts })
}

fn require_list(store: &Store, list: &Id) -> Result<()> {
    if *list == Id::desk() || store.list(list)?.is_some() {
        Ok(())
    } else {
        Err(Error::UnknownList(list.clone()))
    }
}

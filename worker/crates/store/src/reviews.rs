//! The review log. Events are added and never changed.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use citecast_shared::{Id, ReviewEvent, ReviewLog};
use sqlx::AnyConnection;

use crate::{Error, Result, Store};

/// The logs that have been read, each with its number of events. A log only grows, so one that has as many
/// events as the database is the same log.
pub(crate) type Logs = Arc<Mutex<HashMap<Id, (usize, Arc<ReviewLog>)>>>;

impl Store {
    /// Adds the events that are new and counts them. After an error none has been added.
    pub fn append_events(&self, events: &[ReviewEvent]) -> Result<u32> {
        let added = self.wait(async {
            let mut transaction = self.database.begin().await?;
            let added = append(&mut transaction, events).await?;
            transaction.commit().await?;
            Ok::<_, Error>(added)
        })?;
        if added as usize == events.len() {
            let mut logs = self.logs.lock().unwrap();
            for event in events {
                if let Some((size, log)) = logs.get_mut(&event.list) {
                    *size += Arc::make_mut(log).merge([event.clone()]);
                }
            }
        }
        Ok(added)
    }

    pub fn review_log(&self, list: &Id) -> Result<Arc<ReviewLog>> {
        let count =
            sqlx::query_scalar("SELECT COUNT(*) FROM review_events WHERE list_id = $1").bind(list.as_str());
        let count: i64 = self.wait(count.fetch_one(&self.database))?;
        if let Some((_, log)) = self.logs.lock().unwrap().get(list).filter(|(size, _)| *size as i64 == count)
        {
            return Ok(log.clone());
        }
        let query =
            sqlx::query_scalar("SELECT event FROM review_events WHERE list_id = $1").bind(list.as_str());
        let events: Vec<String> = self.wait(query.fetch_all(&self.database))?;
        let log: serde_json::Result<ReviewLog> =
            events.iter().map(|json| serde_json::from_str(json)).collect();
        let log = Arc::new(log?);
        self.logs.lock().unwrap().insert(list.clone(), (events.len(), log.clone()));
        Ok(log)
    }
}

pub(crate) async fn append(connection: &mut AnyConnection, events: &[ReviewEvent]) -> Result<u32> {
    let mut added = 0;
    for event in events {
        let insert = sqlx::query("INSERT INTO review_events VALUES ($1, $2, $3) ON CONFLICT (id) DO NOTHING")
            .bind(event.id.as_str())
            .bind(event.list.as_str())
            .bind(serde_json::to_string(event)?);
        if insert.execute(&mut *connection).await?.rows_affected() == 1 {
            added += 1;
            continue;
        }
        let select =
            sqlx::query_scalar("SELECT event FROM review_events WHERE id = $1").bind(event.id.as_str());
        let known: String = select.fetch_one(&mut *connection).await?;
        if !serde_json::from_str::<ReviewEvent>(&known)?.repeats(event) {
            return Err(Error::IdTaken(event.id.clone()));
        }
    }
    Ok(added)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::scratch;

    fn event(id: &str, note: &str) -> ReviewEvent {
        let event = json!({"id": id, "list": "desk", "patent_id": "7000001", "note": note,
                           "reviewer": "A", "at": "2026-01-05T09:00:00Z"});
        serde_json::from_value(event).unwrap()
    }

    #[test]
    fn appending_twice_is_appending_once() {
        let (_folder, store) = scratch();
        let events = [event("a", "'); DROP TABLE lists; --"), event("b", "")];
        assert_eq!(store.append_events(&events).unwrap(), 2);
        assert_eq!(store.append_events(&events).unwrap(), 0);
        assert_eq!(*store.review_log(&Id::desk()).unwrap(), events.into_iter().collect());
    }

    #[test]
    fn a_log_that_was_read_gains_the_events_of_every_process() {
        let (_folder, store) = scratch();
        let other_process = Store { logs: Logs::default(), ..store.clone() };
        for (writer, id, size) in [(&store, "a", 1), (&other_process, "b", 2), (&store, "c", 3)] {
            writer.append_events(&[event(id, "")]).unwrap();
            assert_eq!(store.review_log(&Id::desk()).unwrap().events().count(), size);
        }
    }

    #[test]
    fn a_reused_id_refuses_the_whole_batch() {
        let (_folder, store) = scratch();
        store.append_events(&[event("a", "first")]).unwrap();
        let refused = store.append_events(&[event("b", ""), event("a", "rewritten")]);
        assert!(matches!(refused, Err(Error::IdTaken(_))));
        assert_eq!(*store.review_log(&Id::desk()).unwrap(), [event("a", "first")].into_iter().collect());
    }
}

//! The review log. Events are added and never changed.

use citecast_shared::{Id, ReviewEvent, ReviewLog};
use sqlx::AnyConnection;

use crate::{Error, Result, Store};

impl Store {
    /// Adds the events that are new and counts them. After an error none has been added.
    pub fn append_events(&self, events: &[ReviewEvent]) -> Result<u32> {
        self.wait(async {
            let mut transaction = self.database.begin().await?;
            let added = append(&mut transaction, events).await?;
            transaction.commit().await?;
            Ok::<_, Error>(added)
        })
    }

    pub fn review_log(&self, list: &Id) -> Result<ReviewLog> {
        let query =
            sqlx::query_scalar("SELECT event FROM review_events WHERE list_id = $1").bind(list.as_str());
        let events: Vec<String> = self.wait(query.fetch_all(&self.database))?;
        events.iter().map(|json| Ok(serde_json::from_str::<ReviewEvent>(json)?)).collect()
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
        assert_eq!(store.review_log(&Id::desk()).unwrap(), events.into_iter().collect());
    }

    #[test]
    fn a_reused_id_refuses_the_whole_batch() {
        let (_folder, store) = scratch();
        store.append_events(&[event("a", "first")]).unwrap();
        let refused = store.append_events(&[event("b", ""), event("a", "rewritten")]);
        assert!(matches!(refused, Err(Error::IdTaken(_))));
        assert_eq!(store.review_log(&Id::desk()).unwrap(), [event("a", "first")].into_iter().collect());
    }
}

//! Things that are opened once and then only added to: cases and classifiers.

use citecast_shared::Id;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result, Store};

/// What a journal starts from. Its state is this with each entry applied in turn.
pub trait Journalled: Serialize + DeserializeOwned {
    const KIND: &str;
    type Entry: Serialize + DeserializeOwned;
}

impl Store {
    /// The same store, with one person's journals in place of the common ones. No query spans the two, and
    /// an id may be in use in both.
    pub fn private_to(&self, owner: &str) -> Self {
        Self { owner: Some(owner.into()), ..self.clone() }
    }

    fn kind<T: Journalled>(&self) -> String {
        self.owner.as_ref().map_or(T::KIND.to_owned(), |owner| format!("{}/{owner}", T::KIND))
    }

    /// A journal whose id is already there is left as it is.
    pub fn open_journal<T: Journalled>(&self, id: &Id, opening: &T) -> Result<()> {
        let insert = sqlx::query("INSERT INTO journal_subjects VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        let insert = insert.bind(self.kind::<T>()).bind(id.as_str()).bind(serde_json::to_string(opening)?);
        self.wait(insert.execute(&self.database)).map(drop)
    }

    pub fn journals<T: Journalled>(&self) -> Result<Vec<T>> {
        let query =
            sqlx::query_scalar("SELECT opening FROM journal_subjects WHERE kind = $1").bind(self.kind::<T>());
        parse(self.wait(query.fetch_all(&self.database))?)
    }

    /// Oldest first.
    pub fn journal_entries<T: Journalled>(&self, id: &Id) -> Result<Vec<T::Entry>> {
        let query = sqlx::query_scalar(
            "SELECT entry FROM journal WHERE kind = $1 AND subject = $2 ORDER BY position",
        );
        parse(self.wait(query.bind(self.kind::<T>()).bind(id.as_str()).fetch_all(&self.database))?)
    }

    /// All of the entries or none. A journal that has been erased meanwhile takes none.
    pub fn add_to_journal<T: Journalled>(&self, id: &Id, entries: &[T::Entry]) -> Result<()> {
        self.wait(async {
            let mut transaction = self.database.begin().await?;
            for entry in entries {
                let insert = sqlx::query(
                    "INSERT INTO journal (kind, subject, entry)
                     SELECT kind, subject, $3 FROM journal_subjects WHERE kind = $1 AND subject = $2",
                );
                let insert =
                    insert.bind(self.kind::<T>()).bind(id.as_str()).bind(serde_json::to_string(entry)?);
                insert.execute(&mut *transaction).await?;
            }
            Ok::<_, Error>(transaction.commit().await?)
        })
    }

    pub fn erase_journal<T: Journalled>(&self, id: &Id) -> Result<()> {
        self.wait(async {
            let mut transaction = self.database.begin().await?;
            for delete in [
                "DELETE FROM journal WHERE kind = $1 AND subject = $2",
                "DELETE FROM journal_subjects WHERE kind = $1 AND subject = $2",
            ] {
                sqlx::query(delete)
                    .bind(self.kind::<T>())
                    .bind(id.as_str())
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await
        })
    }
}

fn parse<T: DeserializeOwned>(rows: Vec<String>) -> Result<Vec<T>> {
    rows.iter().map(|json| Ok(serde_json::from_str(json)?)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scratch;

    impl Journalled for String {
        const KIND: &str = "diary";
        type Entry = u32;
    }

    #[test]
    fn entries_keep_their_order_until_the_journal_is_erased() {
        let ((_folder, store), id) = (scratch(), Id::from_random(1));
        store.open_journal(&id, &"first".to_owned()).unwrap();
        store.open_journal(&id, &"repeated".to_owned()).unwrap();
        store.add_to_journal::<String>(&id, &[3, 1]).unwrap();
        store.add_to_journal::<String>(&id, &[2]).unwrap();
        assert_eq!(store.journals::<String>().unwrap(), ["first"]);
        assert_eq!(store.journal_entries::<String>(&id).unwrap(), [3, 1, 2]);

        store.erase_journal::<String>(&id).unwrap();
        store.add_to_journal::<String>(&id, &[4]).unwrap();
        assert!(store.journals::<String>().unwrap().is_empty());
        assert!(store.journal_entries::<String>(&id).unwrap().is_empty());
    }
}

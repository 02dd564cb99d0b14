//! Small named records that say what is current.

use serde::{Serialize, de::DeserializeOwned};

use crate::{Result, Store};

impl Store {
    pub fn pointer<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let query = sqlx::query_scalar("SELECT value FROM pointers WHERE name = $1").bind(name);
        let json: Option<String> = self.wait(query.fetch_optional(&self.database))?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub fn set_pointer(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let query =
            sqlx::query("INSERT INTO pointers VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2");
        self.wait(query.bind(name).bind(serde_json::to_string(value)?).execute(&self.database))?;
        Ok(())
    }

    /// Moves the pointer only if it still is `from`, and says whether it did.
    pub fn move_pointer<T: Serialize>(&self, name: &str, from: Option<&T>, to: &T) -> Result<bool> {
        let query =
            sqlx::query("INSERT INTO pointers VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2 WHERE value = $3")
                .bind(name)
                .bind(serde_json::to_string(to)?)
                .bind(from.map(serde_json::to_string).transpose()?);
        Ok(self.wait(query.execute(&self.database))?.rows_affected() == 1)
    }
}

#[cfg(test)]
mod tests {
    use crate::scratch;

    #[test]
    fn a_writer_who_missed_a_move_changes_nothing() {
        let (_folder, store) = scratch();
        assert!(store.move_pointer("corpus", None, &1).unwrap());
        assert!(!store.move_pointer("corpus", None, &2).unwrap());
        assert!(store.move_pointer("corpus", Some(&1), &3).unwrap());
        assert!(!store.move_pointer("corpus", Some(&1), &4).unwrap());
        assert_eq!(store.pointer("corpus").unwrap(), Some(3));
    }
}

//! Small named records that say what is current.

use serde::{Serialize, de::DeserializeOwned};

use crate::{Result, Store};

impl Store {
    pub fn pointer<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        Ok(self.pointer_json(name)?.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub fn set_pointer(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let query =
            sqlx::query("INSERT INTO pointers VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2");
        self.execute_fenced(query.bind(name).bind(serde_json::to_string(value)?)).map(drop)
    }

    /// Moves the pointer only if it still is `from`, and says whether it did.
    pub fn move_pointer<T>(&self, name: &str, from: Option<&T>, to: &T) -> Result<bool>
    where
        T: Serialize + DeserializeOwned + PartialEq,
    {
        // By value, since an earlier version may have spelled the same value differently.
        let json = self.pointer_json(name)?;
        if json.as_deref().map(serde_json::from_str::<T>).transpose()?.as_ref() != from {
            return Ok(false);
        }
        let query = sqlx::query(
            "INSERT INTO pointers VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2 WHERE pointers.value = $3",
        );
        Ok(self.execute_fenced(query.bind(name).bind(serde_json::to_string(to)?).bind(json))? == 1)
    }

    fn pointer_json(&self, name: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT value FROM pointers WHERE name = $1").bind(name);
        self.wait(query.fetch_optional(&self.database))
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

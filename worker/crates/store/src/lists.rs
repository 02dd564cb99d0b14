//! Saved shortlists and portfolios.

use citecast_shared::{Entry, Id, PatentNumber, ReviewEvent, SavedList};

use crate::{Error, Result, Store, reviews};

#[derive(Debug, Clone, PartialEq)]
pub struct StoredList {
    pub list: SavedList,
    /// Names the model and data that scored a saved shortlist. A portfolio has none.
    pub issued_by: Option<String>,
}

impl StoredList {
    fn from_row((list, issued_by): (String, Option<String>)) -> Result<Self> {
        Ok(Self { list: serde_json::from_str(&list)?, issued_by })
    }
}

impl Store {
    /// Saves the list with its entries and first decisions, all or nothing. A list whose id is already
    /// there is left as it is.
    pub fn add_list(&self, stored: &StoredList, entries: &[Entry], events: &[ReviewEvent]) -> Result<()> {
        let id = stored.list.id.as_str();
        self.wait(async {
            let mut transaction = self.database.begin().await?;
            let insert = sqlx::query("INSERT INTO lists VALUES ($1, $2, $3) ON CONFLICT (id) DO NOTHING")
                .bind(id)
                .bind(serde_json::to_string(&stored.list)?)
                .bind(&stored.issued_by);
            if insert.execute(&mut *transaction).await?.rows_affected() == 1 {
                for entry in entries {
                    let insert = sqlx::query("INSERT INTO list_entries VALUES ($1, $2, $3)")
                        .bind(id)
                        .bind(entry.detail.patent_id.as_str())
                        .bind(serde_json::to_string(entry)?);
                    insert.execute(&mut *transaction).await?;
                }
                reviews::append(&mut transaction, events).await?;
            }
            Ok::<_, Error>(transaction.commit().await?)
        })
    }

    pub fn lists(&self) -> Result<Vec<StoredList>> {
        let rows =
            self.wait(sqlx::query_as("SELECT list, issued_by FROM lists").fetch_all(&self.database))?;
        rows.into_iter().map(StoredList::from_row).collect()
    }

    pub fn list(&self, id: &Id) -> Result<Option<StoredList>> {
        let query = sqlx::query_as("SELECT list, issued_by FROM lists WHERE id = $1").bind(id.as_str());
        self.wait(query.fetch_optional(&self.database))?.map(StoredList::from_row).transpose()
    }

    pub fn list_entries(&self, id: &Id) -> Result<Vec<Entry>> {
        let query = sqlx::query_scalar("SELECT entry FROM list_entries WHERE list_id = $1").bind(id.as_str());
        let entries: Vec<String> = self.wait(query.fetch_all(&self.database))?;
        entries.iter().map(|json| Ok(serde_json::from_str(json)?)).collect()
    }

    pub fn list_entry(&self, id: &Id, patent: &PatentNumber) -> Result<Option<Entry>> {
        let query =
            sqlx::query_scalar("SELECT entry FROM list_entries WHERE list_id = $1 AND patent_id = $2");
        let json: Option<String> =
            self.wait(query.bind(id.as_str()).bind(patent.as_str()).fetch_optional(&self.database))?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?)
    }
}

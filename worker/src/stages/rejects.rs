//! Where the rows go that an import could not use.

use citecast_corpus::Rejected;
use citecast_shared::Sheet;
use citecast_store::Store;

use crate::error::{Error, Result};

pub trait Rejects {
    /// Returns a sentence that says where they are.
    fn keep(&self, rows: &[Rejected]) -> Result<String>;
}

/// In the data folder, in place of an earlier import's.
impl Rejects for Store {
    fn keep(&self, rows: &[Rejected]) -> Result<String> {
        let path = self.folder().join("rejected.csv");
        std::fs::write(&path, rejected_csv(rows)).map_err(Error::file(&path))?;
        Ok(format!("The rejected rows are in {}", path.display()))
    }
}

pub fn rejected_csv(rows: &[Rejected]) -> Vec<u8> {
    let sheet = Sheet::of(
        rows,
        &[
            ("file", &|row| row.file.as_str().into()),
            ("line", &|row| row.line.into()),
            ("reason", &|row| row.reason.as_str().into()),
            ("text", &|row| row.text.as_str().into()),
        ],
    );
    sheet.to_csv_for_spreadsheets()
}

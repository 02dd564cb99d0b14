//! Files from the browser, kept in the data folder until their import has ended.

use std::path::{MAIN_SEPARATOR, PathBuf};

use citecast_shared::{Id, Task};
use citecast_store::Store;

use crate::error::{Error, Result};

pub struct Uploads(PathBuf);

impl Uploads {
    pub fn of(store: &Store) -> Self {
        Self(store.folder().join("uploads"))
    }

    pub fn folder(&self, upload: &Id) -> PathBuf {
        self.0.join(upload.as_str())
    }

    /// The name comes from the client, so it must not lead out of the upload's folder.
    pub fn file(&self, upload: &Id, name: &str) -> Result<PathBuf> {
        let forbidden = |c: char| c.is_control() || "/\\:".contains(c);
        if name.is_empty() || name.len() > 200 || name.starts_with('.') || name.contains(forbidden) {
            return Err(Error::Refused(format!("{name:?} is not a plain file name of at most 200 bytes")));
        }
        Ok(self.folder(upload).join(name))
    }

    pub(super) fn discard(&self, task: &Task) {
        if let Task::Import { upload } = task {
            // At worst a copy of the files stays behind.
            std::fs::remove_dir_all(self.folder(upload)).ok();
        }
    }

    /// The user knows the files by their names, not by where the server put them.
    pub(super) fn without_paths(&self, task: &Task, message: impl ToString) -> String {
        let Task::Import { upload } = task else { return message.to_string() };
        let folder = self.folder(upload).display().to_string();
        message.to_string().replace(&format!("{folder}{MAIN_SEPARATOR}"), "").replace(&folder, "the upload")
    }
}

//! The database and the object store.
//!
//! What can be computed again is an immutable artefact in the object store. What is current, and what
//! people have typed, is in the database. Every call blocks, because the callers compute between calls:
//! from async code, go through `spawn_blocking`.

mod artefacts;
mod database;
mod error;
mod journal;
mod key;
mod lists;
mod pointers;
mod reviews;
mod tokens;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use object_store::{ObjectStore, local::LocalFileSystem};
use sqlx::SqlitePool;
use tokio::runtime::{Builder, Runtime};

pub use artefacts::{Manifest, StoredFile};
pub use error::{Error, Result};
pub use journal::Journalled;
pub use key::{Digest, Key};
pub use lists::StoredList;

const DATABASE: &str = "citecast.sqlite";
const ARTEFACTS: &str = "artefacts";

/// One data folder. Clones share their connections, and several processes may open the same folder.
#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    database: SqlitePool,
    objects: Arc<dyn ObjectStore>,
    runtime: Arc<Runtime>,
    /// Whose journals it reads and writes.
    owner: Option<Arc<str>>,
}

impl Store {
    pub fn exists(folder: &Path) -> bool {
        folder.join(DATABASE).exists()
    }

    /// Creates the folder if need be, and migrates an older one.
    pub fn open(folder: &Path) -> Result<Self> {
        let unusable = |cause| Error::Folder { folder: folder.to_owned(), cause };
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().map_err(unusable)?;
        std::fs::create_dir_all(folder.join(ARTEFACTS)).map_err(unusable)?;
        let database = runtime.block_on(database::open(&folder.join(DATABASE)))?;
        // Without fsync, a power cut could leave a pointer to files that never reached the disk.
        let objects = LocalFileSystem::new_with_prefix(folder.join(ARTEFACTS))?.with_fsync(true);
        Ok(Self {
            folder: folder.to_owned(),
            database,
            objects: Arc::new(objects),
            runtime: Arc::new(runtime),
            owner: None,
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn wait<T, E: Into<Error>>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T> {
        self.runtime.block_on(work).map_err(Into::into)
    }
}

#[cfg(test)]
fn scratch() -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    (folder, store)
}

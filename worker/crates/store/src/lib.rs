//! The database, the object store and the job queue.
//!
//! What can be computed again is an immutable artefact in the object store. What is current, and what
//! people have typed, is in the database. They are SQLite and a folder, or PostgreSQL and S3, under the
//! same code. Every call blocks, because the callers compute between calls: from async code, go through
//! `spawn_blocking`.

mod artefacts;
mod cache;
mod copy;
mod database;
mod error;
mod jobs;
mod journal;
mod key;
mod lists;
mod objects;
mod pointers;
mod prune;
mod reviews;
mod tokens;
mod uploads;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use sqlx::AnyPool;
use tokio::{
    runtime::{Builder, Runtime},
    sync::OnceCell,
};

pub use artefacts::{Manifest, StoredFile};
pub use copy::Copied;
pub use error::{Error, Result};
pub use jobs::{Claim, Depth, Lane, NewShard, Ticket};
pub use journal::Journalled;
pub use key::{Digest, Key};
pub use lists::StoredList;
pub use prune::{Pruned, Pruning};

const DATABASE: &str = "citecast.sqlite";
/// How long a health check waits.
const PATIENCE: Duration = Duration::from_secs(3);

/// Where an installation keeps its data.
#[derive(Clone, Default)]
pub struct Location {
    /// Holds the database and the artefacts unless they are named, and this machine's cache if they are.
    pub folder: PathBuf,
    /// A PostgreSQL URL.
    pub database: Option<String>,
    /// `s3://bucket/prefix`, or a folder that every machine mounts.
    pub objects: Option<String>,
}

/// One installation. Clones share their connections, and any number of processes may open it.
#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    server: database::Server,
    database: AnyPool,
    objects: objects::Objects,
    /// Opened on first use, since most commands queue nothing.
    queue: Arc<OnceCell<jobs::Queue>>,
    /// Set in a job's own clone, which can publish only while the job is its worker's.
    lease: Option<jobs::Lease>,
    logs: reviews::Logs,
    runtime: Arc<OwnRuntime>,
    /// Whose journals it reads and writes.
    owner: Option<Arc<str>>,
}

/// A plain runtime panics when it is dropped in async code, as a server's last store may be.
struct OwnRuntime(Option<Runtime>);

impl OwnRuntime {
    fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.0.as_ref().expect("it is taken only when dropped").block_on(work)
    }
}

impl Drop for OwnRuntime {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl Store {
    pub fn exists(folder: &Path) -> bool {
        folder.join(DATABASE).exists()
    }

    /// An installation that is all in one folder.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::connect(&Location { folder: folder.to_owned(), ..Location::default() })
    }

    /// Creates the folder and the tables if need be, and migrates older ones.
    pub fn connect(location: &Location) -> Result<Self> {
        let folder = &location.folder;
        let server = database::Server::at(location)?;
        let unusable = |cause| Error::Folder { folder: folder.clone(), cause };
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().map_err(unusable)?;
        let objects = objects::Objects::at(location)?;
        std::fs::create_dir_all(folder).map_err(unusable)?;
        Ok(Self {
            folder: folder.clone(),
            database: runtime.block_on(server.open())?,
            server,
            objects,
            queue: Arc::default(),
            lease: None,
            logs: Default::default(),
            runtime: Arc::new(OwnRuntime(Some(runtime))),
            owner: None,
        })
    }

    /// On this machine.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn wait<T, E: Into<Error>>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T> {
        self.runtime.block_on(work).map_err(Into::into)
    }

    fn probe<T, E: Into<Error>>(
        &self,
        what: &'static str,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<()> {
        let answer =
            self.wait(async { tokio::time::timeout(PATIENCE, work).await.or(Err(Error::Silent(what))) });
        answer?.map(drop).map_err(Into::into)
    }
}

#[cfg(test)]
fn scratch() -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    (folder, store)
}

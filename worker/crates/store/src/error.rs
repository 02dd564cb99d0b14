use std::{io, path::PathBuf};

use citecast_shared::Id;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// No message holds a database's URL, which may hold its password.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {} as the data folder: {cause}", folder.display())]
    Folder { folder: PathBuf, cause: io::Error },
    #[error("{0}")]
    Location(&'static str),
    #[error("cannot open {place}: {cause}")]
    Open { place: String, cause: sqlx::Error },
    #[error("{0} was written by a newer citecast and has been left as it is; upgrade to use it")]
    Newer(String),
    #[error("{place} is damaged: {cause}")]
    Damaged { place: String, cause: String },
    #[error("the id {0} already belongs to something else, so nothing was saved")]
    IdTaken(Id),
    #[error("{0} holds data already, and has been left as it is")]
    NotEmpty(String),
    #[error("the job was cancelled or given to another worker, so nothing more of it is published")]
    Superseded,
    #[error("the database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the job queue failed: {0}")]
    Queue(String),
    #[error("the database holds a record that cannot be read: {0}")]
    Record(#[from] serde_json::Error),
    #[error("the artefact store failed: {}", in_words(.0))]
    Objects(#[from] object_store::Error),
    #[error("the {0} does not answer")]
    Silent(&'static str),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The message for a request that got no answer counts its retries, and leaves out the innermost cause, such
/// as "connection refused" or "invalid peer certificate".
fn in_words(error: &dyn std::error::Error) -> String {
    let message = error.to_string();
    match std::iter::successors(error.source(), |cause| cause.source()).last().map(ToString::to_string) {
        Some(root) if !message.contains(&root) => format!("no answer: {root}"),
        _ => message,
    }
}

impl Error {
    /// Whether the same call may succeed later.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Database(_) | Self::Queue(_) | Self::Objects(_) | Self::Silent(_) | Self::Io(_))
    }
}

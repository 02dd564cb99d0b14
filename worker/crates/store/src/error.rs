use std::{io, path::PathBuf};

use citecast_shared::Id;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {} as the data folder: {cause}", folder.display())]
    Folder { folder: PathBuf, cause: io::Error },
    #[error("cannot open {}: {cause}", path.display())]
    Open { path: PathBuf, cause: sqlx::Error },
    #[error("{} was written by a newer citecast and has been left as it is; upgrade to use it", .0.display())]
    Newer(PathBuf),
    #[error("{} is damaged: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("the id {0} already belongs to something else, so nothing was saved")]
    IdTaken(Id),
    #[error("the database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the database holds a record that cannot be read: {0}")]
    Record(#[from] serde_json::Error),
    #[error("the artefact store failed: {0}")]
    Objects(#[from] object_store::Error),
}

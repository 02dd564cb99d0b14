//! Why a stage or a query failed. Each message stands alone, in a terminal or on a page.

use std::{
    io,
    path::{Path, PathBuf},
};

use citecast_shared::{Id, InvalidEvent, PatentNumber};

use crate::stages::Split;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "there are no granted patents here yet. Add some with `citecast run PATH`, or try `citecast demo`"
    )]
    NoPatents,
    #[error("{0} is not among the imported grants")]
    UnknownPatent(PatentNumber),
    #[error("there is no list with the id {0} here")]
    UnknownList(Id),
    #[error("there is no job {0}")]
    UnknownJob(u32),
    #[error("job {job} has left no {name}")]
    NoJobFile { job: u32, name: &'static str },
    #[error("there is no {kind} {name:?} here")]
    Unknown { kind: &'static str, name: String },
    /// The request makes no sense, or asks for something that citecast will not do.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("too many requests are waiting; try again in a moment")]
    Busy,
    #[error("cancelled")]
    Cancelled,
    #[error("citecast hit a bug; the worker's log has the details")]
    Bug,
    #[error("another import finished while this one ran; run this one again")]
    Overtaken,
    /// Not a failure: a job's stage has parts to hand out, and the job goes on once they exist.
    #[error("{} waits for its shards", .0.name)]
    Split(Box<Split>),
    #[error(
        "this citecast was built without its browser app. Run `rustup target add wasm32-unknown-unknown` and build it again"
    )]
    NoApp,
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("a stored result cannot be read or written: {0}")]
    Artefact(String),
    #[error("the spreadsheet cannot be written: {0}")]
    Spreadsheet(#[from] rust_xlsxwriter::XlsxError),
    #[error(transparent)]
    Event(#[from] InvalidEvent),
    #[error(transparent)]
    Fetch(#[from] citecast_fetch::FetchError),
    #[error(transparent)]
    Import(#[from] citecast_corpus::ImportError),
    #[error(transparent)]
    Records(#[from] citecast_corpus::StorageError),
    #[error(transparent)]
    Device(#[from] citecast_device::Error),
    #[error(transparent)]
    Encode(#[from] citecast_encode::Error),
    #[error(transparent)]
    Neighbors(#[from] citecast_neighbors::Error),
    #[error(transparent)]
    Forecast(#[from] citecast_forecast::Error),
    #[error(transparent)]
    Search(#[from] citecast_search::Error),
    #[error(transparent)]
    Store(#[from] citecast_store::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// For `map_err`: puts the path in front of the cause.
    pub fn file<E: Into<io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        |cause| Self::File { path: path.to_owned(), cause: cause.into() }
    }

    /// Whether the same work may succeed later, or on another machine.
    pub fn may_pass(&self) -> bool {
        match self {
            Self::Store(cause) => cause.is_outage(),
            Self::Encode(cause) => matches!(cause, citecast_encode::Error::Download { .. }),
            Self::Bug | Self::Overtaken | Self::File { .. } | Self::Io(_) | Self::Device(_) => true,
            _ => false,
        }
    }

    pub fn artefact(cause: impl ToString) -> Self {
        Self::Artefact(cause.to_string())
    }
}

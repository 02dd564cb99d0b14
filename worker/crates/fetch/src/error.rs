//! Why a download stopped. What had arrived is kept, and the next run goes on from there.

use std::{
    error::Error,
    io, iter,
    path::{Path, PathBuf},
};

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("{0}")]
    Option(String),
    #[error("the Open Data Portal needs a key: get one at data.uspto.gov and set CITECAST_USPTO_KEY")]
    NoKey,
    #[error("the Open Data Portal refused the key; check CITECAST_USPTO_KEY")]
    BadKey,
    #[error("{0} answers that the quota is used up; run this again later, and it goes on where it stopped")]
    Quota(String),
    #[error("{0} was not found")]
    NotFound(String),
    #[error("{address} answered {status}")]
    Status { address: String, status: String },
    #[error("cannot get {address}: {cause}; run this again, and it goes on where it stopped")]
    Network { address: String, cause: String },
    #[error("{service} does not list {what}")]
    Unlisted { service: &'static str, what: String },
    #[error("{0} does not match the listed size or checksum, and was deleted; run this again")]
    Corrupt(String),
    #[error("another download into {0} is running; wait for it to end")]
    Busy(PathBuf),
    #[error("cannot write {path}: {cause}")]
    Disk { path: PathBuf, cause: io::Error },
}

impl FetchError {
    pub(crate) fn network(address: &str, error: &(dyn Error + 'static)) -> Self {
        Self::Network { address: address.to_owned(), cause: root_cause(error) }
    }

    pub(crate) fn disk(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Disk { path: path.to_owned(), cause }
    }
}

/// The outer causes only repeat the address, whose query may hold a signature.
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

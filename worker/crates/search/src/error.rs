use citecast_shared::{PatentNumber, search::SearchQuery};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is nothing to search for: give some words, a claim or a patent number")]
    EmptyQuery,
    #[error("the query is longer than {} kB; search for one claim or the abstract", SearchQuery::MAX_TEXT_BYTES / 1000)]
    LongQuery,
    #[error("{0} is not among the imported grants and applications")]
    UnknownDocument(PatentNumber),
    #[error("the data has no claim {claim} of {patent}")]
    UnknownClaim { patent: PatentNumber, claim: u32 },
    /// The labels or texts cannot teach what is asked, or a file of them cannot be read.
    #[error("{0}")]
    Unusable(String),
    #[error("the word index cannot be built or read: {0}")]
    Index(String),
    #[error(transparent)]
    Encode(#[from] citecast_encode::Error),
}

impl Error {
    pub(crate) fn index(cause: impl ToString) -> Self {
        Self::Index(cause.to_string())
    }
}

impl From<tantivy::TantivyError> for Error {
    fn from(cause: tantivy::TantivyError) -> Self {
        Self::index(cause)
    }
}

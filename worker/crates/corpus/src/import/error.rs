//! Why an import stopped. Nothing has been stored when one of these is returned.

use std::fmt::Display;

use citecast_shared::PatentNumber;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("{0}")]
    Option(String),
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: String, cause: String },
    #[error("{file} is damaged or cut short ({cause}); download or export it again")]
    Damaged { file: String, cause: String },
    #[error(
        "{file}, line {line}: a quotation mark is never closed; close it, or fetch the file again if it is cut short"
    )]
    UnclosedQuote { file: String, line: u64 },
    #[error("{file} is past a limit: {limit}")]
    PastLimit { file: String, limit: String },
    #[error("{file} is not a file of patents that citecast knows: {cause}")]
    Unrecognised { file: String, cause: String },
    #[error("{file} needs the table g_patent.tsv.zip, which has the grant dates; import them together")]
    MissingPatents { file: String },
    #[error(
        "{file}, line {line}: {value:?} could be day-first or month-first, and {others}; \
         pass --date-order day-first or --date-order month-first"
    )]
    AmbiguousDate { file: String, line: u64, value: String, others: &'static str },
    #[error("no patents were found in {files}: {cause}")]
    Empty { files: String, cause: String },
    #[error(
        "other grants have ready-made vectors of {length} values, and {patent} has no such vector; give every \
         grant one from the same encoder, or import into another folder with --data"
    )]
    MixedVectors { patent: PatentNumber, length: usize },
    #[error("invented and real patents cannot share a corpus; import into another folder with --data")]
    InventedAndReal,
    #[error(
        "this corpus has no dated citations for new weeks to continue; import a newer export instead, or start from `citecast fetch`"
    )]
    NoCitationHistory,
}

impl ImportError {
    pub(super) fn damaged(file: &str, cause: impl Display) -> Self {
        Self::Damaged { file: file.to_owned(), cause: cause.to_string() }
    }

    pub(super) fn unreadable(file: &str, cause: impl Display) -> Self {
        Self::Unreadable { file: file.to_owned(), cause: cause.to_string() }
    }

    pub(super) fn unrecognised(file: &str, cause: impl Display) -> Self {
        Self::Unrecognised { file: file.to_owned(), cause: cause.to_string() }
    }

    /// For an error met while streaming, which is either a limit or damage.
    pub(super) fn streaming(file: &str, error: &std::io::Error) -> Self {
        match error.get_ref().and_then(|cause| cause.downcast_ref::<super::limits::Limit>()) {
            Some(limit) => limit.in_file(file),
            None => Self::damaged(file, error),
        }
    }
}

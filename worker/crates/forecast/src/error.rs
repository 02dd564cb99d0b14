//! Why a model cannot be trained, read or tested.

use chrono::NaiveDate;
use citecast_shared::Horizon;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("training was stopped at a checkpoint")]
    Stopped,
    #[error(
        "too few patents to train on: {found} were granted at least three months before {dated}, and a model \
         needs {needed}. Import more grants of earlier years"
    )]
    TooFewPatents { found: usize, needed: usize, dated: NaiveDate },
    #[error(
        "too few citations to train on: {found} patents had been cited before {dated}, and a model needs \
         {needed}. Import the citation table, or more grants of earlier years"
    )]
    TooFewCitations { found: usize, needed: usize, dated: NaiveDate },
    #[error("there is no {horizon}-year forecast. {reason}")]
    Unavailable { horizon: Horizon, reason: String },
    #[error("an outlook needs the dates of citations, and the data has only their totals")]
    Undated,
    #[error("{year} cannot be back-tested: {reason}")]
    Untestable { year: i32, reason: String },
    #[error("the model has format version {found}, and this citecast reads {supported}. Upgrade citecast")]
    NewerFormat { found: u32, supported: u32 },
    #[error("the model file is damaged: {0}")]
    Damaged(String),
}

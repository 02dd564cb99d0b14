//! Patents, their dated citations, and the readers that bring them in.
//!
//! [`import`] merges the user's files into [`Records`], which are stored as Parquet. A [`Corpus`] is
//! their view for study, and a [`Past`] is that view cut at a date.

mod cohort;
mod corpus;
mod coverage;
mod export;
mod import;
mod invent;
mod names;
mod npy;
mod outcome;
mod past;
mod patent;
mod record;
mod records;
mod scope;
mod storage;
mod supports;
mod years;

pub use cohort::{Cohorts, Period};
pub use corpus::{Citation, Corpus, Row};
pub use export::write_patentsview;
pub use import::{
    DateOrder, ImportError, ImportOptions, ImportReport, Imported, Rejected, SourceReport, import,
};
pub use invent::{DEMO_SIZE, invent};
pub use npy::Matrix;
pub use outcome::{Counted, Labelling, Outcomes, Window};
pub use past::Past;
pub use patent::Patent;
pub use record::Hindsight;
pub use records::{Census, Records};
pub use storage::{Partition, StorageError};
pub use supports::Supports;
pub use years::{InvalidYears, Years};

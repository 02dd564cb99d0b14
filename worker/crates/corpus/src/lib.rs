//! Patents, their dated citations, and the readers that bring them in.

mod corpus;
mod past;
mod patent;

pub use corpus::{Citation, Corpus, Row};
pub use past::Past;
pub use patent::Patent;

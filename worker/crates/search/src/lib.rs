//! Prior-art search, invention graphs and the user's own classifiers.
//!
//! A [`Library`] is a corpus with its vectors and its word index. `rank` searches it, `chart` lays a query
//! beside one of its documents, and [`classify`] sorts it into the user's categories. [`graph`] parses
//! claims, and has an encoder that can stand in for BERT in all of these.

mod chart;
pub mod claims;
pub mod classify;
mod codes;
mod embedder;
mod error;
pub mod graph;
mod index;
mod library;
mod rank;
mod terms;
#[cfg(test)]
mod tests;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub use self::{
    codes::Codes,
    embedder::{Embedder, Report},
    error::{Error, Result},
    index::WordIndex,
    library::{Library, first_filing},
    rank::check_text,
};

fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

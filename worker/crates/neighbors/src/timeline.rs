//! Who is earlier than whom.

use std::num::NonZeroUsize;

use citecast_corpus::Corpus;

/// For each row in grant order, how many rows were granted on earlier days. Those are its past.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Timeline {
    earlier: Vec<usize>,
}

impl Timeline {
    pub fn of(corpus: &Corpus) -> Self {
        Self { earlier: corpus.patents().iter().map(|patent| corpus.before(patent.granted).len()).collect() }
    }

    /// For rows without dates: each `block` of them counts as one day's grants.
    pub fn in_blocks(rows: usize, block: NonZeroUsize) -> Self {
        Self { earlier: (0..rows).map(|row| row - row % block).collect() }
    }

    /// Never decreasing.
    pub(crate) fn limits(&self) -> &[usize] {
        &self.earlier
    }
}

//! Everything that a model reads.

use std::sync::Arc;

use citecast_corpus::Corpus;
use citecast_neighbors::{Nearest, Vectors};

use crate::history::History;

pub struct Inputs {
    corpus: Arc<Corpus>,
    vectors: Vectors,
    nearest: Nearest,
    history: History,
}

impl Inputs {
    /// # Panics
    /// Unless there is a vector and a list of neighbours for each patent.
    pub fn new(corpus: impl Into<Arc<Corpus>>, vectors: Vectors, nearest: Nearest) -> Self {
        let corpus = corpus.into();
        assert_eq!((vectors.len(), nearest.len()), (corpus.len(), corpus.len()));
        Self { history: History::new(&corpus), corpus, vectors, nearest }
    }

    pub fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    pub fn vectors(&self) -> &Vectors {
        &self.vectors
    }

    pub fn nearest(&self) -> &Nearest {
        &self.nearest
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }
}

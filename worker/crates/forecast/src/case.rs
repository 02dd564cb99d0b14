//! One patent as a model may see it: its own record at grant, and what was known the day before.

use citecast_corpus::{Patent, Row};
use citecast_neighbors::{Neighbor, Sampling, Subgraph};

use crate::{Inputs, history::Snapshot};

pub struct Case<'a> {
    inputs: &'a Inputs,
    pub row: Row,
    pub patent: &'a Patent,
    pub known: Snapshot<'a>,
    pub subgraph: Subgraph,
}

impl<'a> Case<'a> {
    pub fn new(inputs: &'a Inputs, sampling: &Sampling, row: Row) -> Self {
        let corpus = inputs.corpus();
        let patent = corpus.patent(row);
        let known = inputs.history().snapshot(corpus.before(patent.granted));
        Self {
            inputs,
            row,
            patent,
            known,
            subgraph: sampling.subgraph(corpus.patents(), inputs.nearest(), row),
        }
    }

    /// At most `count`, whether or not they are close enough to be linked.
    pub fn nearest(&self, count: usize) -> &'a [Neighbor] {
        let all = self.inputs.nearest().of(self.row);
        &all[..count.min(all.len())]
    }

    pub fn vector(&self, row: Row) -> &'a [f32] {
        self.inputs.vectors().row(row)
    }

    pub fn shares_owner(&self, earlier: Row) -> bool {
        self.patent.owner().is_some() && self.patent.owner() == self.known.past.patent(earlier).owner()
    }
}

//! One patent as a model may see it: its own record at grant, and what was known the day before.

use std::borrow::Cow;

use citecast_corpus::{Patent, Row};
use citecast_neighbors::{Neighbor, Subgraph};

use crate::{Inputs, doc2vec::Doc2Vec, history::Snapshot, network::Blueprint};

pub struct Case<'a> {
    inputs: &'a Inputs,
    doc2vec: Option<&'a Doc2Vec>,
    pub row: Row,
    pub patent: &'a Patent,
    pub known: Snapshot<'a>,
    pub subgraph: Subgraph,
}

impl<'a> Case<'a> {
    pub fn new(inputs: &'a Inputs, blueprint: &'a Blueprint, row: Row) -> Self {
        let corpus = inputs.corpus();
        let patent = corpus.patent(row);
        let known = inputs.history().snapshot(corpus.before(patent.granted));
        let subgraph = blueprint.sampling.subgraph(corpus.patents(), inputs.nearest(), row);
        Self { inputs, doc2vec: blueprint.doc2vec.as_ref(), row, patent, known, subgraph }
    }

    /// At most `count`, whether or not they are close enough to be linked.
    pub fn nearest(&self, count: usize) -> &'a [Neighbor] {
        let all = self.inputs.nearest().of(self.row);
        &all[..count.min(all.len())]
    }

    pub fn vector(&self, row: Row) -> Cow<'a, [f32]> {
        match self.doc2vec {
            Some(doc2vec) => doc2vec.vector(self.inputs.corpus().patent(row)).into(),
            None => self.inputs.vectors().row(row).into(),
        }
    }

    /// The earlier grants of the corpus that it cites.
    pub fn references(&self) -> impl Iterator<Item = Row> {
        self.patent.references.iter().filter_map(|number| self.known.past.row(number))
    }

    pub fn shares_owner(&self, earlier: Row) -> bool {
        self.patent.owner().is_some() && self.patent.owner() == self.known.past.patent(earlier).owner()
    }
}

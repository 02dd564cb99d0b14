//! An invention graph with its words as rows of the network's table.

use std::collections::{BTreeMap, HashMap};

use citecast_shared::search::RelationKind;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::parse;
use crate::{seeded, terms::terms};

/// Unknown stems share this many rows, so that two texts with the same new word still come closer.
pub const SPARE_ROWS: usize = 2048;

/// Rows of the table, each with its weight.
pub type Bag = Vec<(u32, f32)>;

pub struct Reading {
    pub nodes: Vec<Bag>,
    pub edges: Vec<Edge>,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: RelationKind,
    pub words: Bag,
}

impl Reading {
    pub fn filler() -> Self {
        let edge = Edge { from: 0, to: 0, kind: RelationKind::Part, words: Bag::new() };
        Self { nodes: vec![vec![(0, 0.0)]], edges: vec![edge] }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Reader {
    /// Known stems come after the spare rows.
    pub rows: BTreeMap<String, u32>,
    /// The ablation: the same nodes and edges, joined at random.
    pub shuffles_edges: bool,
}

impl Reader {
    pub fn read(&self, text: &str) -> Reading {
        let graph = parse(text);
        let terms = terms(text);
        let mut counts = HashMap::<&str, f32>::new();
        terms.iter().for_each(|term| *counts.entry(&term.stem).or_default() += 1.0);
        // A stem's uses add up to 1 + ln(uses), as in TF-IDF.
        let entry = |stem: &str| {
            let uses = counts.get(stem).copied().unwrap_or(1.0);
            (self.row(stem), (1.0 + uses.ln()) / uses)
        };

        let mut mentions: Vec<_> = graph
            .features
            .iter()
            .zip(0..)
            .flat_map(|(f, node)| f.mentions.iter().map(move |m| (m, node)))
            .collect();
        mentions.sort_by_key(|(span, _)| span.start);
        let stated: Vec<_> =
            graph.relations.iter().map(|relation| crate::terms::terms(&relation.words)).collect();
        let mut unclaimed = HashMap::<&str, Vec<usize>>::new();
        for (edge, words) in stated.iter().enumerate().rev() {
            words.iter().for_each(|term| unclaimed.entry(&term.stem).or_default().push(edge));
        }
        // The last node takes the words that the parser made nothing of.
        let mut nodes = vec![Bag::new(); graph.features.len() + 1];
        let mut edges: Vec<_> = graph
            .relations
            .iter()
            .map(|r| Edge { from: r.from, to: r.to, kind: r.kind, words: Bag::new() })
            .collect();
        for term in &terms {
            let next = mentions.partition_point(|(span, _)| span.end <= term.span.start);
            let bag = match mentions.get(next).filter(|(span, _)| span.contains(&term.span.start)) {
                Some(&(_, node)) => &mut nodes[node],
                None => match unclaimed.get_mut(term.stem.as_str()).and_then(Vec::pop) {
                    Some(edge) => &mut edges[edge].words,
                    None => &mut nodes[graph.features.len()],
                },
            };
            bag.push(entry(&term.stem));
        }
        // The forecast needs a unit vector even for a patent with no text.
        if terms.is_empty() {
            nodes[0].push(entry(""));
        }
        if self.shuffles_edges {
            let mut places: Vec<_> = (0..graph.features.len()).collect();
            places.shuffle(&mut seeded(hash(text.as_bytes())));
            edges.iter_mut().for_each(|edge| (edge.from, edge.to) = (places[edge.from], places[edge.to]));
        }
        Reading { nodes, edges }
    }

    fn row(&self, stem: &str) -> u32 {
        self.rows.get(stem).copied().unwrap_or_else(|| (hash(stem.as_bytes()) % SPARE_ROWS as u64) as u32)
    }
}

/// FNV-1a, because a saved model needs a hash that never changes.
pub fn hash(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

//! Subgraphs as tensors.

use burn::prelude::*;
use citecast_device::layers::Layers;
use citecast_neighbors::{Sampling, SubgraphNode};

use super::{Blueprint, messages::Edges, padded, positions, tensor, walks::Walks};
use crate::{ModelKind, case::Case, history::Group};

pub const NODE_ATTRIBUTES: usize = 11;

pub struct Batch<B: Backend> {
    /// `[patents × nodes, text_dim]`
    pub(super) text: Tensor<B, 2>,
    /// `[patents × nodes, NODE_ATTRIBUTES]`
    pub(super) nodes: Tensor<B, 2>,
    pub(super) structure: Structure<B>,
}

pub(super) enum Structure<B: Backend> {
    Walks(Walks<B>),
    Edges(Edges<B>),
}

impl<B: Layers> Batch<B> {
    /// With the walks that scores come from.
    pub fn new(cases: &[&Case], blueprint: &Blueprint, device: &B::Device) -> Self {
        Self::drawn(&cases.iter().map(|&case| (case, 0)).collect::<Vec<_>>(), blueprint, device)
    }

    /// Each case comes with a number that picks one of its walks.
    pub fn drawn(draws: &[(&Case, usize)], blueprint: &Blueprint, device: &B::Device) -> Self {
        let cases: Vec<_> = draws.iter().map(|&(case, _)| case).collect();
        let (slots, kind) = (blueprint.sampling.max_nodes(), blueprint.settings.kind);
        let mut text = vec![0.0; cases.len() * slots * blueprint.text_dim];
        let mut nodes = vec![[0.0; NODE_ATTRIBUTES]; cases.len() * slots];
        for (case, first) in cases.iter().zip((0..).step_by(slots)) {
            for (node, slot) in case.subgraph.nodes.iter().zip(first..) {
                text[slot * blueprint.text_dim..][..blueprint.text_dim]
                    .copy_from_slice(&case.vector(node.row));
                if kind != ModelKind::Mlp {
                    nodes[slot] = attributes(case, node);
                }
            }
        }
        Self {
            text: tensor(text, [nodes.len(), blueprint.text_dim], device),
            nodes: tensor(nodes.into_flattened(), [cases.len() * slots, NODE_ATTRIBUTES], device),
            structure: match kind {
                ModelKind::Graphgpt => Structure::Walks(Walks::new(draws, blueprint, device)),
                _ => Structure::Edges(Edges::new(&cases, blueprint, device)),
            },
        }
    }
}

/// The target has no record yet, so it carries its owner's, and that of the grants it cites.
fn attributes(case: &Case, node: &SubgraphNode) -> [f32; NODE_ATTRIBUTES] {
    let [target, first_hop, second_hop] = [0, 1, 2].map(|hop| f32::from(node.hop == hop));
    let earlier = (node.hop > 0).then(|| {
        let record = case.known.record(node.row);
        let is_cited = case.patent.references.contains(&case.known.past.patent(node.row).number);
        let age = case.known.age(node.row).ln_1p() - 1.0;
        [
            2.0 * record.surprise(),
            record.seen / 2.0,
            record.due,
            age,
            case.shares_owner(node.row).into(),
            is_cited.into(),
        ]
    });
    let [surprise, seen, due, age, same_owner, is_cited] = earlier.unwrap_or_default();
    let inherited = (node.hop == 0).then(|| {
        let owner = case.known.group_record(Group::Owner, case.patent).0;
        [2.0 * owner.surprise(), 2.0 * case.known.surprise(case.references())]
    });
    let [owner, references] = inherited.unwrap_or_default();
    [target, first_hop, second_hop, surprise, seen, due, age, same_owner, is_cited, owner, references]
}

/// How much of each node and edge is left, from 0 to 1, once edges have been masked.
pub struct Gates<B: Backend> {
    /// `[patents, nodes]`
    pub nodes: Tensor<B, 2>,
    /// `[patents, edges]`
    pub edges: Tensor<B, 2>,
}

impl<B: Backend> Gates<B> {
    pub fn open(patents: usize, sampling: &Sampling, device: &B::Device) -> Self {
        Self {
            nodes: Tensor::ones([patents, sampling.max_nodes()], device),
            edges: Tensor::ones([patents, sampling.max_edges()], device),
        }
    }
}

/// What each node and edge hangs from. Masking an edge also takes away whatever was reached through it.
pub struct Paths<B: Backend> {
    /// For each node, the two edges back to the target, as positions in the masks with a 1 put in front.
    hops: [Tensor<B, 1, Int>; 2],
    /// For each edge, its later node.
    sources: Tensor<B, 1, Int>,
}

impl<B: Backend> Paths<B> {
    pub fn new(cases: &[&Case], sampling: &Sampling, device: &B::Device) -> Self {
        let (nodes, edges) = (sampling.max_nodes(), sampling.max_edges());
        let graphs = || cases.iter().map(|case| &case.subgraph).enumerate();
        let hop = |hop| {
            let of_graphs = graphs().flat_map(|(n, graph)| {
                let position =
                    move |node| graph.path(node).nth(hop).map_or(0, |edge| (1 + n * edges + edge) as i32);
                padded((0..graph.nodes.len()).map(position), 0, nodes)
            });
            positions(of_graphs.collect(), device)
        };
        let sources = graphs().flat_map(|(n, graph)| {
            padded(graph.edges.iter().map(move |e| (n * nodes + e.later) as i32), 0, edges)
        });
        Self { hops: [hop(0), hop(1)], sources: positions(sources.collect(), device) }
    }

    /// `masks` is `[patents, edges]`.
    pub fn gates(&self, masks: Tensor<B, 2>) -> Gates<B> {
        let [patents, edges] = masks.dims();
        let flat = Tensor::cat(vec![Tensor::ones([1], &masks.device()), masks.clone().flatten::<1>(0, 1)], 0);
        let [first, second] = self.hops.clone().map(|hop| flat.clone().select(0, hop));
        let nodes = first * second;
        Gates {
            edges: masks * nodes.clone().select(0, self.sources.clone()).reshape([patents, edges]),
            nodes: nodes.reshape([patents as i32, -1]),
        }
    }
}

//! GraphGPT-Patent: a transformer over the Eulerian walk of a subgraph (equations 11–17).
//!
//! One position holds a node and the edge by which the walk arrived, which halves the paper's
//! node–edge–node sequence. A jump has no edge attributes, so masking an edge turns its step into a jump.

use burn::{
    nn::{
        Embedding, EmbeddingConfig, Linear, LinearConfig,
        activation::ActivationConfig,
        generate_sinusoids,
        transformer::{TransformerEncoder, TransformerEncoderConfig, TransformerEncoderInput},
    },
    prelude::*,
    tensor::activation::softmax,
};
use citecast_neighbors::Subgraph;

use super::{Blueprint, Gates, batch::NODE_ATTRIBUTES, padded, positions, tensor};
use crate::{
    Pooling,
    case::Case,
    seed::stream,
    walk::{Step, longest, walk},
};

const EDGE_ATTRIBUTES: usize = 10;

/// Sinusoids have a larger amplitude than the attributes, and say less.
const POSITION_SCALE: f32 = 0.2;

/// Each tensor has one row for each step of each walk.
pub struct Walks<B: Backend> {
    nodes: Tensor<B, 1, Int>,
    edges: Tensor<B, 1, Int>,
    labels: Tensor<B, 2, Int>,
    /// `[patents × steps, EDGE_ATTRIBUTES]`
    arrivals: Tensor<B, 2>,
    /// `[patents, steps]`
    padding: Tensor<B, 2, Bool>,
    /// `[patents, 1, steps]`: 0 where the walk is at the target, and far below 0 elsewhere.
    at_target: Tensor<B, 3>,
}

impl<B: Backend> Walks<B> {
    pub fn new(cases: &[&Case], blueprint: &Blueprint, draw: usize, device: &B::Device) -> Self {
        let (node_slots, edge_slots) = (blueprint.sampling.max_nodes(), blueprint.sampling.max_edges());
        let length = longest(node_slots, edge_slots);
        let (mut nodes, mut edges, mut labels) = (Vec::new(), Vec::new(), Vec::new());
        let (mut arrivals, mut padding, mut at_target) = (Vec::new(), Vec::new(), Vec::new());
        for (n, case) in cases.iter().enumerate() {
            let graph = &case.subgraph;
            let ends: Vec<_> = graph.edges.iter().map(|edge| (edge.later, edge.earlier)).collect();
            let mut rng =
                stream(blueprint.settings.seed, &format!("walk {draw}"), case.patent.number.as_str());
            let steps = walk(graph.nodes.len(), &ends, node_slots, &mut rng);
            for step in padded(steps.into_iter().map(Some), None, length) {
                padding.push(step.is_none());
                at_target.push(if step.is_some_and(|step| step.node == 0) { 0.0 } else { -1e4 });
                let step = step.unwrap_or(Step { node: 0, label: 0, edge: None });
                nodes.push((n * node_slots + step.node) as i32);
                edges.push((n * edge_slots + step.edge.unwrap_or(0)) as i32);
                labels.push(step.label as i32);
                arrivals
                    .extend(step.edge.map_or([0.0; EDGE_ATTRIBUTES], |edge| arrival(graph, edge, step.node)));
            }
        }
        Self {
            nodes: positions(nodes, device),
            edges: positions(edges, device),
            labels: positions(labels, device).reshape([cases.len(), length]),
            arrivals: tensor(arrivals, [cases.len() * length, EDGE_ATTRIBUTES], device),
            padding: Tensor::from_data(TensorData::new(padding, [cases.len(), length]), device),
            at_target: tensor(at_target, [cases.len(), 1, length], device),
        }
    }
}

/// The edge's reliability, the way it was crossed, and which hops it joins. Each is of the order of 1.
fn arrival(graph: &Subgraph, edge: usize, reached: usize) -> [f32; EDGE_ATTRIBUTES] {
    let edge = &graph.edges[edge];
    let hops = (graph.nodes[edge.later].hop, graph.nodes[edge.earlier].hop);
    let factors = edge.factors;
    [
        1.0,
        4.0 * (factors.similarity - 0.6),
        2.0 * (factors.time_factor - 0.7),
        2.0 * (1.0 - factors.class_factor),
        2.0 * (factors.weight - 0.5),
        factors.share.sqrt(),
        if reached == edge.earlier { 0.5 } else { -0.5 },
        f32::from(hops.0 == 0),
        f32::from(hops == (1, 1)),
        f32::from(hops == (2, 2)),
    ]
}

#[derive(Module, Debug)]
pub struct GraphGpt<B: Backend> {
    labels: Embedding<B>,
    arrivals: Linear<B>,
    encoder: TransformerEncoder<B>,
    /// Absent for mean pooling.
    pooling: Option<Linear<B>>,
    /// Pre-training's head, from a step's state to its node's attributes and text.
    restore: Option<Linear<B>>,
}

impl<B: Backend> GraphGpt<B> {
    pub fn new(blueprint: &Blueprint, device: &B::Device) -> Self {
        let (layers, width, heads) = blueprint.settings.size.shape();
        // burn's dropout draws from a global generator, which would not repeat; edges are dropped instead.
        let encoder = TransformerEncoderConfig::new(width, 2 * width, heads, layers)
            .with_dropout(0.0)
            .with_activation(ActivationConfig::Relu);
        let attention = blueprint.settings.pooling == Pooling::Attention;
        Self {
            labels: EmbeddingConfig::new(blueprint.sampling.max_nodes(), width).init(device),
            arrivals: LinearConfig::new(EDGE_ATTRIBUTES, width).with_bias(false).init(device),
            encoder: encoder.init(device),
            restore: (blueprint.settings.pretraining > 0)
                .then(|| LinearConfig::new(width, NODE_ATTRIBUTES + blueprint.text_dim).init(device)),
            pooling: attention.then(|| LinearConfig::new(width, 1).with_bias(false).init(device)),
        }
    }

    /// `[patents × nodes, width]` → the target's state, `[patents, width]`
    pub fn forward(&self, nodes: Tensor<B, 2>, walks: &Walks<B>, gates: &Gates<B>) -> Tensor<B, 2> {
        let states = self.states(nodes, walks, gates);
        let attention = match &self.pooling {
            Some(pooling) => walks.at_target.clone() + pooling.forward(states.clone()).swap_dims(1, 2),
            None => walks.at_target.clone(),
        };
        softmax(attention, 2).matmul(states).squeeze_dim(1)
    }

    /// `originals` holds each node's attributes and text. Only the steps at hidden nodes count.
    pub fn restoration_loss(
        &self,
        nodes: Tensor<B, 2>,
        walks: &Walks<B>,
        gates: &Gates<B>,
        originals: Tensor<B, 2>,
    ) -> Tensor<B, 1> {
        let head = self.restore.as_ref().expect("pre-training was asked for");
        let restored = head.forward(self.states(nodes, walks, gates).flatten::<2>(0, 1));
        let hidden: Tensor<B, 2> = 1.0 - gates.nodes.clone().reshape([-1, 1]).select(0, walks.nodes.clone());
        let counted = hidden.mask_fill(walks.padding.clone().reshape([-1, 1]), 0.0);
        ((restored - originals.select(0, walks.nodes.clone())).square().sum_dim(1) * counted).mean()
    }

    /// → `[patents, steps, width]`
    fn states(&self, nodes: Tensor<B, 2>, walks: &Walks<B>, gates: &Gates<B>) -> Tensor<B, 3> {
        let ([patents, steps], [_, width]) = (walks.padding.dims(), nodes.dims());
        let places = generate_sinusoids::<B>(steps, width, 10_000, &nodes.device()) * POSITION_SCALE;
        let left = gates.edges.clone().reshape([-1, 1]).select(0, walks.edges.clone());
        let tokens =
            nodes.select(0, walks.nodes.clone()) + self.arrivals.forward(walks.arrivals.clone() * left);
        let tokens = tokens.reshape([patents, steps, width])
            + self.labels.forward(walks.labels.clone())
            + places.unsqueeze();
        self.encoder.forward(TransformerEncoderInput::new(tokens).mask_pad(walks.padding.clone()))
    }
}

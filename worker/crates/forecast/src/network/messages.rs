//! The baselines: networks that pass messages along the edges of the same subgraph (equation 9).

use burn::{
    nn::{Linear, LinearConfig},
    prelude::*,
    tensor::activation::relu,
};

use super::{Blueprint, Gates, padded, tensor};
use crate::{ModelKind, case::Case};

pub struct Edges<B: Backend> {
    kind: ModelKind,
    /// `[patents, edges, nodes]`: each edge's weight at its later node.
    later: Tensor<B, 3>,
    /// `[patents, edges, nodes]`: 1 at its earlier node.
    earlier: Tensor<B, 3>,
}

impl<B: Backend> Edges<B> {
    pub fn new(cases: &[&Case], blueprint: &Blueprint, device: &B::Device) -> Self {
        let (nodes, edges) = (blueprint.sampling.max_nodes(), blueprint.sampling.max_edges());
        let shape = [cases.len(), edges, nodes];
        let (mut later, mut earlier) = (vec![0.0; shape.iter().product()], vec![0.0; shape.iter().product()]);
        let slots = cases.iter().flat_map(|case| padded(case.subgraph.edges.iter().map(Some), None, edges));
        for (slot, edge) in slots.enumerate().filter_map(|(slot, edge)| Some((slot, edge?))) {
            later[slot * nodes + edge.later] = edge.factors.weight;
            earlier[slot * nodes + edge.earlier] = 1.0;
        }
        Self {
            kind: blueprint.settings.kind,
            later: tensor(later, shape, device),
            earlier: tensor(earlier, shape, device),
        }
    }
}

#[derive(Module, Debug)]
pub struct Round<B: Backend> {
    update: Linear<B>,
    /// GraphSAGE and GTN treat a node apart from its neighbours.
    own: Option<Linear<B>>,
    /// GTN's query and key, as one bilinear form.
    attention: Option<Linear<B>>,
}

impl<B: Backend> Round<B> {
    pub fn new(kind: ModelKind, width: usize, device: &B::Device) -> Self {
        let square = || LinearConfig::new(width, width).init(device);
        Self {
            update: square(),
            own: matches!(kind, ModelKind::Graphsage | ModelKind::Gtn).then(square),
            attention: (kind == ModelKind::Gtn).then(square),
        }
    }

    /// `[patents, nodes, width]` in and out; `adjacency` is `[patents, nodes, nodes]`.
    fn forward(&self, states: Tensor<B, 3>, adjacency: Tensor<B, 3>) -> Tensor<B, 3> {
        let mixing = match &self.attention {
            Some(attention) => {
                let affinity = attention.forward(states.clone()).matmul(states.clone().swap_dims(1, 2));
                let affinity = affinity / (states.dims()[2] as f32).sqrt();
                mean_over_neighbours(affinity.clamp(-10.0, 10.0).exp() * adjacency)
            }
            None => adjacency,
        };
        let update = self.update.forward(mixing.matmul(states.clone()));
        relu(match &self.own {
            Some(own) => update + own.forward(states),
            None => update,
        })
    }
}

/// `[patents × nodes, width]` → the target's state, `[patents, width]`
pub fn forward<B: Backend>(
    rounds: &[Round<B>],
    nodes: Tensor<B, 2>,
    edges: &Edges<B>,
    gates: &Gates<B>,
) -> Tensor<B, 2> {
    let ([patents, _, slots], [_, width]) = (edges.later.dims(), nodes.dims());
    let directed = (edges.later.clone() * gates.edges.clone().unsqueeze_dim(2))
        .swap_dims(1, 2)
        .matmul(edges.earlier.clone());
    let weighted = directed.clone() + directed.swap_dims(1, 2);
    let loops = Tensor::<B, 2>::eye(slots, &nodes.device()).unsqueeze::<3>();
    let adjacency = match edges.kind {
        ModelKind::Gcn => {
            let looped = weighted + loops;
            let scale = looped.clone().sum_dim(2).sqrt().recip();
            looped * scale.clone() * scale.swap_dims(1, 2)
        }
        ModelKind::Graphsage => mean_over_neighbours(weighted),
        ModelKind::Gtn => weighted,
        _ => loops.repeat_dim(0, patents),
    };
    let states = nodes.reshape([patents, slots, width]);
    let states = rounds.iter().fold(states, |states, round| round.forward(states, adjacency.clone()));
    states.narrow(1, 0, 1).reshape([patents, width])
}

fn mean_over_neighbours<B: Backend>(weights: Tensor<B, 3>) -> Tensor<B, 3> {
    weights.clone() / (weights.sum_dim(2) + 1e-2)
}

//! GraphGPT-Patent: a transformer over the Eulerian walk of a subgraph (equations 11–17).
//!
//! One position holds a node and the edge by which the walk arrived, which halves the paper's
//! node–edge–node sequence. A jump has no edge attributes, so masking an edge turns its step into a jump.

use std::ops::Range;

use burn::{
    nn::{
        Embedding, EmbeddingConfig, Linear, LinearConfig,
        activation::ActivationConfig,
        transformer::{TransformerEncoder, TransformerEncoderConfig, TransformerEncoderLayer},
    },
    prelude::*,
    tensor::activation::softmax,
};
use citecast_device::layers::{Attention, Layers};

use super::{
    Blueprint, Gates,
    batch::NODE_ATTRIBUTES,
    walks::{EDGE_ATTRIBUTES, Walks},
};
use crate::Pooling;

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

impl<B: Layers> GraphGpt<B> {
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
        let [patents, _, visits] = walks.visit_padding.dims();
        let (last, earlier) = self.encoder.layers.split_last().expect("there is a layer");
        let states = encode(earlier, self.tokens(nodes, walks, gates), &walks.spans);
        // Only the target's states are pooled, so the last layer computes no others.
        let spans: Vec<_> = (0..patents).map(|patent| patent * visits..(patent + 1) * visits).collect();
        let at_target = states.clone().select(0, walks.visits.clone());
        let states = transform(last, (at_target, &spans), (states, &walks.spans));
        let states = states.reshape([patents as i32, visits as i32, -1]);
        let attention = match &self.pooling {
            Some(pooling) => walks.visit_padding.clone() + pooling.forward(states.clone()).swap_dims(1, 2),
            None => walks.visit_padding.clone(),
        };
        (softmax(attention, 2).swap_dims(1, 2) * states).sum_dim(1).squeeze_dim(1)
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
        let states = encode(&self.encoder.layers, self.tokens(nodes, walks, gates), &walks.spans);
        let hidden: Tensor<B, 2> = 1.0 - gates.nodes.clone().reshape([-1, 1]).select(0, walks.nodes.clone());
        let errors = B::affine(states, head, false) - originals.select(0, walks.nodes.clone());
        (errors.square().sum_dim(1) * hidden * walks.is_step.clone()).sum()
    }

    /// → `[rows, width]`
    fn tokens(&self, nodes: Tensor<B, 2>, walks: &Walks<B>, gates: &Gates<B>) -> Tensor<B, 2> {
        let left = gates.edges.clone().reshape([-1, 1]).select(0, walks.edges.clone());
        nodes.select(0, walks.nodes.clone())
            + B::affine(walks.arrivals.clone() * left, &self.arrivals, false)
            + self.labels.weight.val().select(0, walks.labels.clone())
            + walks.places.clone()
    }
}

/// Rows of states, and which of them belong to each walk.
type Sequences<'a, B> = (Tensor<B, 2>, &'a [Range<usize>]);

fn encode<B: Layers>(
    layers: &[TransformerEncoderLayer<B>],
    tokens: Tensor<B, 2>,
    spans: &[Range<usize>],
) -> Tensor<B, 2> {
    layers.iter().fold(tokens, |states, layer| transform(layer, (states.clone(), spans), (states, spans)))
}

/// The next states of `asking`, which are some or all of `asked` (equations 14–16).
fn transform<B: Layers>(
    layer: &TransformerEncoderLayer<B>,
    (asking, queries): Sequences<B>,
    (asked, keys): Sequences<B>,
) -> Tensor<B, 2> {
    let TransformerEncoderLayer { mha, pwff, norm_1, norm_2, .. } = layer;
    let parts = [(&asking, &mha.query), (&asked, &mha.key), (&asked, &mha.value)]
        .map(|(states, linear)| B::affine(states.clone(), linear, false));
    let attended = B::attend(parts, Attention { queries, keys, heads: mha.n_heads });
    let states = B::add_norm(B::affine(attended, &mha.output, false), asking, norm_1);
    let expanded = B::affine(states.clone(), &pwff.linear_inner, true);
    B::add_norm(B::affine(expanded, &pwff.linear_outer, false), states, norm_2)
}

#[cfg(test)]
mod tests {
    use burn::{
        nn::transformer::TransformerEncoderInput,
        tensor::{Distribution, Tolerance},
    };
    use citecast_device::Cpu;

    use super::*;

    #[test]
    fn walks_laid_end_to_end_give_what_burns_encoder_gives_each() {
        let device = Default::default();
        Cpu::seed(&device, 0);
        let config = TransformerEncoderConfig::new(16, 32, 2, 2).with_activation(ActivationConfig::Relu);
        let encoder = config.init::<Cpu>(&device);
        let (tokens, spans) = (Tensor::random([12, 16], Distribution::Default, &device), [0..5, 5..12]);
        let alone = spans.clone().map(|span| {
            let input = TransformerEncoderInput::new(tokens.clone().slice_dim(0, span).unsqueeze());
            encoder.forward(input).squeeze_dim::<2>(0)
        });
        let expected = Tensor::cat(alone.into(), 0).into_data();
        let found = encode(&encoder.layers, tokens, &spans).into_data();
        found.assert_approx_eq::<f32>(&expected, Tolerance::absolute(1e-4));
    }
}

//! Learning which edges carry a score (equation 27).
//!
//! The paper maximises the chance of "high", which can only explain high scores. This keeps the score that
//! was served, high or low, with as few edges as it can:
//!
//! ```text
//! minimise  ((Δ neighbours' term)² + (Δ network's term)²) / scale  +  α·Σ mask
//! ```
//!
//! `scale` is the numerator with every edge cut. The terms are kept apart so that one cannot make up for the
//! other. Each step draws edges in or out by their masks, so a mask is the chance that an edge is needed and
//! the score cannot be kept by leaving every edge half in.

use burn::{
    backend::Autodiff,
    module::Param,
    optim::{AdamConfig, GradientsParams, Optimizer},
    prelude::*,
    tensor::activation::sigmoid,
};
use citecast_device::layers::Layers;
use rand::RngExt;

use crate::{
    case::Case,
    history::Record,
    named::LinkTerm,
    network::{Batch, Blueprint, Network, Paths, Weights, floats, padded, tensor},
    seed::stream,
};

const STEPS: usize = 40;
const LEARNING_RATE: f64 = 0.2;
/// α: an edge is kept if it accounts for about this part of what all the edges do.
const SPARSITY: f32 = 0.008;
/// Lower makes each draw closer to all or nothing.
const TEMPERATURE: f32 = 0.5;
/// Changes of score much smaller than this need no explaining.
const NEGLIGIBLE: f32 = 0.03;

/// Patents whose scores are to be explained at one horizon.
pub struct Subjects<'a> {
    pub blueprint: &'a Blueprint,
    pub network: Option<&'a Weights>,
    pub horizon: usize,
    /// Each with the parts of its neighbours' term.
    pub cases: Vec<(&'a Case<'a>, &'a [LinkTerm])>,
}

/// The parts of the score that edges can change, as a function of the masks.
struct Scorer<B: Backend> {
    paths: Paths<B>,
    network: Option<(Network<B>, Batch<B>)>,
    horizon: usize,
    /// The link terms' weights `[patents, 1, terms]`, and what their edges had seen and were due `[patents, edges, terms]`.
    links: Option<[Tensor<B, 3>; 3]>,
}

impl<B: Layers> Scorer<B> {
    fn new(subjects: &Subjects, device: &B::Device) -> Self {
        let blueprint = subjects.blueprint;
        let cases: Vec<_> = subjects.cases.iter().map(|(case, _)| *case).collect();
        let (terms, edges) = (subjects.cases[0].1.len(), blueprint.sampling.max_edges());
        let link_terms = || subjects.cases.iter().flat_map(|(_, terms)| *terms);
        let records = |part: fn(&Record) -> f32| {
            let values =
                link_terms().flat_map(|term| padded(term.edges.iter().map(part), 0.0, edges)).collect();
            tensor(values, [cases.len(), terms, edges], device).swap_dims(1, 2)
        };
        let weights =
            || tensor(link_terms().map(|term| term.weight).collect(), [cases.len(), 1, terms], device);
        let network = |weights: &Weights| {
            (weights.network(blueprint, device).no_grad(), Batch::new(&cases, blueprint, device))
        };
        Self {
            paths: Paths::new(&cases, &blueprint.sampling, device),
            network: subjects.network.map(network),
            horizon: subjects.horizon,
            links: (terms > 0).then(|| [weights(), records(|r| r.seen), records(|r| r.due)]),
        }
    }

    /// `[patents, edges]` → `[patents, parts]`
    fn parts(&self, masks: Tensor<B, 2>) -> Tensor<B, 2> {
        let gates = self.paths.gates(masks);
        let links = self.links.clone().map(|[weights, seen, due]| {
            let log_sum = |records| gates.edges.clone().unsqueeze_dim::<3>(1).matmul(records).log1p();
            ((log_sum(seen) - log_sum(due)) * weights).sum_dim(2).reshape([-1, 1])
        });
        let network = self
            .network
            .as_ref()
            .map(|(network, batch)| network.forward(batch, &gates).narrow(1, self.horizon, 1));
        Tensor::cat(links.into_iter().chain(network).collect(), 1)
    }
}

/// A mask for each edge of each subject.
pub fn learn<B: Backend>(device: &B::Device, subjects: &Subjects) -> Vec<Vec<f32>>
where
    Autodiff<B>: Layers<Device = B::Device>,
{
    let scorer = Scorer::<Autodiff<B>>::new(subjects, device);
    let shape = [subjects.cases.len(), subjects.blueprint.sampling.max_edges()];
    let whole = scorer.parts(Tensor::ones(shape, device)).detach();
    let distance = |masks| (scorer.parts(masks) - whole.clone()).square().sum_dim(1);
    let scale = distance(Tensor::zeros(shape, device)).detach() + NEGLIGIBLE * NEGLIGIBLE;

    let seed = subjects.blueprint.settings.seed;
    let mut rngs: Vec<_> =
        subjects.cases.iter().map(|(case, _)| stream(seed, "mask", case.patent.number.as_str())).collect();
    let mut logits = Param::from_tensor(Tensor::<Autodiff<B>, 2>::ones(shape, device));
    let mut optimiser = AdamConfig::new().init();
    for _ in 0..STEPS / 2 {
        let mut noise = Vec::new();
        for rng in &mut rngs {
            noise.extend(
                (0..shape[1]).map(|_| rng.random_range(0.01_f32..0.99)).map(|u| (u / (1.0 - u)).ln()),
            );
        }
        let noise = tensor(noise, shape, device);
        // A draw and then its opposite, which steadies the gradient.
        for noise in [noise.clone(), -noise] {
            let drawn = sigmoid((logits.val() + noise) / TEMPERATURE);
            let loss = (distance(drawn) / scale.clone()).sum() + sigmoid(logits.val()).sum() * SPARSITY;
            let gradients = GradientsParams::from_grads(loss.backward(), &logits);
            logits = optimiser.step(LEARNING_RATE, logits, gradients);
        }
    }
    let masks = floats(sigmoid(logits.val()));
    let of_case = |(masks, (case, _)): (&[f32], &(&Case, _))| masks[..case.subgraph.edges.len()].to_vec();
    masks.chunks(shape[1]).zip(&subjects.cases).map(of_case).collect()
}

/// For each subject, the part of its score that edges can change, with only the edges that `kept` marks.
pub fn rescore<B: Layers>(device: &B::Device, subjects: &Subjects, kept: &[Vec<bool>]) -> Vec<f32> {
    let edges = subjects.blueprint.sampling.max_edges();
    let masks =
        kept.iter().flat_map(|kept| padded(kept.iter().copied().map(f32::from), 0.0, edges)).collect();
    floats(Scorer::<B>::new(subjects, device).parts(tensor(masks, [kept.len(), edges], device)).sum_dim(1))
}

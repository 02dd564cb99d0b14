//! The gradient of one step of training.

use burn::{backend::Autodiff, prelude::*};
use citecast_corpus::Row;
use citecast_device::{job_per_share, layers::Layers};
use rand::RngExt;
use rayon::prelude::*;

use super::{Batch, Blueprint, Gates, Network, Paths, tensor};
use crate::{Inputs, case::Case, loss::Loss, seed::stream, supervision::Lesson};

/// A step is always this many shards of this size, so results do not depend on the cores or the device.
pub const SHARDS: usize = 4;
pub const SHARD: usize = 16;
/// Also teaches the network what a masked edge means.
const EDGE_DROPOUT: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct Example {
    pub row: Row,
    pub lesson: Lesson,
    /// The named terms' score, to which the network adds.
    pub offset: [f32; 3],
}

/// What a run of steps minimises.
#[derive(Clone, Copy, PartialEq)]
pub enum Objective {
    /// GraphGPT's scheduled masked-token prediction: each walk has its own share of nodes hidden.
    Restore,
    Forecast,
}

pub struct Shard {
    /// Seeds its walks and its dropout.
    pub number: usize,
    pub examples: Vec<Example>,
}

pub struct Trainer<'a, B: Backend> {
    pub device: &'a B::Device,
    pub inputs: &'a Inputs,
    pub blueprint: &'a Blueprint,
    /// Gives the weights their shapes.
    pub layout: Network<Autodiff<B>>,
}

impl<B: Layers> Trainer<'_, B>
where
    Autodiff<B>: Layers<Device = B::Device> + burn::tensor::backend::AutodiffBackend<InnerBackend = B>,
{
    /// The weights and their gradient are [flat](super::flat).
    pub fn gradient(&self, weights: &Tensor<B, 1>, shards: &[Shard], objective: Objective) -> Tensor<B, 1> {
        let of = |shards: &[Shard]| {
            let network = self.layout.clone().with_flat(Tensor::from_inner(weights.clone()));
            network.flat_gradient(self.loss(&network, shards, objective).backward())
        };
        if B::IS_GPU {
            return of(shards);
        }
        let parts = job_per_share(shards, |shard| of(std::slice::from_ref(shard)));
        parts.into_iter().reduce(Tensor::add).expect("a step has shards")
    }

    fn loss(
        &self,
        network: &Network<Autodiff<B>>,
        shards: &[Shard],
        objective: Objective,
    ) -> Tensor<Autodiff<B>, 1> {
        let Self { device, inputs, blueprint, .. } = *self;
        let sampling = &blueprint.sampling;
        let (mut examples, mut numbers) = (Vec::new(), Vec::new());
        for (n, shard) in (0..).zip(shards) {
            for &(mut example) in &shard.examples {
                // Patents are ranked only against those of their own shard.
                example.lesson.cohort = example.lesson.cohort * SHARDS as u32 + n;
                examples.push(example);
                numbers.push(shard.number);
            }
        }
        let cases: Vec<_> =
            examples.par_iter().map(|example| Case::new(inputs, blueprint, example.row)).collect();
        let cases: Vec<_> = cases.iter().collect();
        let batch = Batch::drawn(&cases.iter().copied().zip(numbers).collect::<Vec<_>>(), blueprint, device);
        let drop = |slots, share: &dyn Fn(usize) -> f64| {
            let kept = shards.iter().flat_map(|shard| {
                let mut rng = stream(blueprint.settings.seed, "dropout", &shard.number.to_string());
                (0..shard.examples.len() * slots)
                    .map(move |slot| f32::from(!rng.random_bool(share(slot / slots))))
            });
            tensor(kept.collect(), [cases.len(), slots], device)
        };
        match objective {
            Objective::Restore => {
                let nodes = drop(sampling.max_nodes(), &|walk| (walk + 1) as f64 / (SHARD + 1) as f64);
                network
                    .restoration_loss(&batch, &Gates { nodes, ..Gates::open(cases.len(), sampling, device) })
            }
            Objective::Forecast => {
                let gates =
                    Paths::new(&cases, sampling, device).gates(drop(sampling.max_edges(), &|_| EDGE_DROPOUT));
                forecast_loss(blueprint, &examples, network.forward(&batch, &gates))
            }
        }
    }
}

/// `terms` is the network's, `[examples, 3]`.
pub fn forecast_loss<B: Backend>(
    blueprint: &Blueprint,
    examples: &[Example],
    terms: Tensor<B, 2>,
) -> Tensor<B, 1> {
    let device = terms.device();
    let lessons: Vec<_> = examples.iter().map(|example| example.lesson).collect();
    let offsets = examples.iter().flat_map(|example| example.offset).collect();
    let scores = terms + tensor(offsets, [examples.len(), 3], &device);
    Loss::new(&lessons, blueprint.settings.lambda, &device).of(scores)
}

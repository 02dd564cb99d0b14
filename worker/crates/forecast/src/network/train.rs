//! The one training loop of every network.

use std::thread;

use burn::{
    backend::Autodiff,
    module::AutodiffModule,
    optim::{AdamWConfig, GradientsAccumulator, GradientsParams, Optimizer},
    prelude::*,
};
use citecast_corpus::Row;
use rand::{Rng, RngExt, seq::SliceRandom};

use super::{Batch, Blueprint, Gates, Network, Paths, Weights, tensor};
use crate::{Inputs, ModelKind, Settings, case::Case, loss::Loss, seed::stream, supervision::Lesson};

/// A step is always this many shards of this size, each on a thread, so results do not depend on the cores.
const SHARDS: usize = 4;
const SHARD: usize = 16;
pub const STEP: usize = SHARDS * SHARD;
const MOST_EPOCHS: usize = 8;
/// The held-out loss is measured this many times, and the best weights are kept.
const CHECKS: usize = 6;
/// For a width of 32; wider networks take smaller steps.
const LEARNING_RATE: f64 = 3e-3;
/// β of equation 26.
const WEIGHT_DECAY: f32 = 0.05;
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
enum Objective {
    /// GraphGPT's scheduled masked-token prediction: each walk has its own share of nodes hidden.
    Restore,
    Forecast,
}

fn schedule(settings: &Settings, examples: usize) -> [(Objective, usize); 2] {
    let pretraining = if settings.kind == ModelKind::Graphgpt { settings.pretraining } else { 0 };
    [(Objective::Restore, pretraining), (Objective::Forecast, settings.samples.min(MOST_EPOCHS * examples))]
        .map(|(objective, samples)| (objective, samples.div_ceil(STEP)))
}

pub fn training_steps(settings: &Settings, examples: usize) -> usize {
    schedule(settings, examples).iter().map(|(_, steps)| steps).sum()
}

/// Calls `stepped` after each of the [`training_steps`].
pub fn train<B: Backend>(
    device: &B::Device,
    inputs: &Inputs,
    blueprint: &Blueprint,
    examples: &[Example],
    held_out: &[Example],
    stepped: &dyn Fn(),
) -> Weights {
    let settings = &blueprint.settings;
    let peak_rate = LEARNING_RATE * 32.0 / settings.size.shape().1 as f64;
    let mut best = (f32::INFINITY, Weights::seeded(blueprint));
    let mut network = best.1.network::<Autodiff<B>>(blueprint, device);
    let mut order = stream(settings.seed, "order", "");
    let mut shards = std::iter::repeat_with(|| epoch(examples, &mut order)).flatten();

    for (objective, steps) in schedule(settings, examples.len()) {
        let trainer = Trainer::<B> { device, inputs, blueprint, objective };
        let mut optimiser = AdamWConfig::new().with_weight_decay(WEIGHT_DECAY).with_beta_2(0.98).init();
        for step in 1..=steps {
            let gradients = trainer.gradients(&network, shards.by_ref().take(SHARDS).collect(), step);
            // Warm up over the first tenth, then fall to nothing.
            let done = (step as f64 - 0.5) / steps as f64;
            network =
                optimiser.step(peak_rate * f64::min(10.0 * done, (1.0 - done) / 0.9), network, gradients);
            if objective == Objective::Forecast && (step % steps.div_ceil(CHECKS) == 0 || step == steps) {
                let loss = trainer.held_out_loss(&network.valid(), held_out);
                if loss <= best.0 {
                    best = (loss, Weights::of(&network));
                }
            }
            stepped();
        }
    }
    best.1
}

/// Shuffled, but with cohorts brought together so that each shard has pairs to rank.
fn epoch(examples: &[Example], rng: &mut impl Rng) -> Vec<Vec<Example>> {
    let mut examples = examples.to_vec();
    examples.shuffle(rng);
    examples.sort_by_key(|example| example.lesson.cohort);
    let mut shards: Vec<_> = examples.chunks(SHARD).map(<[_]>::to_vec).collect();
    shards.shuffle(rng);
    shards
}

struct Trainer<'a, B: Backend> {
    device: &'a B::Device,
    inputs: &'a Inputs,
    blueprint: &'a Blueprint,
    objective: Objective,
}

impl<B: Backend> Trainer<'_, B> {
    fn gradients(
        &self,
        network: &Network<Autodiff<B>>,
        shards: Vec<Vec<Example>>,
        step: usize,
    ) -> GradientsParams {
        // Plain threads, each with a fork: autodiff locks a graph, and a pool's thread could steal work under that lock.
        let of_shards: Vec<_> = thread::scope(|scope| {
            let spawn = |(shard, number)| {
                let fork = network.clone().fork(self.device);
                scope.spawn(move || self.shard_gradients(&fork, shard, number))
            };
            let threads: Vec<_> = shards.iter().map(Vec::as_slice).zip(step * SHARDS..).map(spawn).collect();
            threads
                .into_iter()
                .map(|t| t.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let mut total = GradientsAccumulator::new();
        for gradients in of_shards {
            total.accumulate(network, gradients);
        }
        total.grads()
    }

    fn shard_gradients(
        &self,
        network: &Network<Autodiff<B>>,
        shard: &[Example],
        number: usize,
    ) -> GradientsParams {
        let sampling = &self.blueprint.sampling;
        let cases: Vec<_> =
            shard.iter().map(|example| Case::new(self.inputs, self.blueprint, example.row)).collect();
        let cases: Vec<_> = cases.iter().collect();
        let batch = Batch::new(&cases, self.blueprint, number, self.device);
        let mut rng = stream(self.blueprint.settings.seed, "dropout", &number.to_string());
        let mut drop = |slots, share: &dyn Fn(usize) -> f64| {
            let kept = (0..shard.len() * slots).map(|slot| f32::from(!rng.random_bool(share(slot / slots))));
            tensor(kept.collect(), [shard.len(), slots], self.device)
        };
        let loss = match self.objective {
            Objective::Restore => {
                let nodes = drop(sampling.max_nodes(), &|walk| (walk + 1) as f64 / (SHARD + 1) as f64);
                network.restoration_loss(
                    &batch,
                    &Gates { nodes, ..Gates::open(shard.len(), sampling, self.device) },
                )
            }
            Objective::Forecast => {
                let gates = Paths::new(&cases, sampling, self.device)
                    .gates(drop(sampling.max_edges(), &|_| EDGE_DROPOUT));
                self.loss(shard, network.forward(&batch, &gates))
            }
        };
        GradientsParams::from_grads(loss.backward(), network)
    }

    fn held_out_loss(&self, network: &Network<B>, held_out: &[Example]) -> f32 {
        let rows: Vec<_> = held_out.iter().map(|example| example.row).collect();
        let terms = network.scores(self.inputs, self.blueprint, &rows, self.device).into_flattened();
        self.loss::<B>(held_out, tensor(terms, [rows.len(), 3], self.device)).into_scalar().elem()
    }

    fn loss<T: Backend<Device = B::Device>>(
        &self,
        examples: &[Example],
        terms: Tensor<T, 2>,
    ) -> Tensor<T, 1> {
        let lessons: Vec<_> = examples.iter().map(|example| example.lesson).collect();
        let offsets = examples.iter().flat_map(|example| example.offset).collect();
        let scores = terms + tensor(offsets, [examples.len(), 3], self.device);
        Loss::new(&lessons, self.blueprint.settings.lambda, self.device).of(scores)
    }
}

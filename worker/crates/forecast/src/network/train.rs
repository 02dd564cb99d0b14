//! The one training loop of every network.

use burn::{
    backend::Autodiff,
    optim::{AdamWConfig, SimpleOptimizer},
    tensor::backend::AutodiffBackend,
};
use citecast_device::{Cpu, layers::Layers};
use rand::{Rng, seq::SliceRandom};

use super::{
    Blueprint, Checkpoints, Example, Network, Weights,
    checkpoint::State,
    gradient::{Objective, SHARD, SHARDS, Shard, Trainer, forecast_loss},
    tensor,
};
use crate::{Error, Inputs, ModelKind, Settings, seed::stream};

pub const STEP: usize = SHARDS * SHARD;
const MOST_EPOCHS: usize = 8;
/// The held-out loss is measured this many times, and the best weights are kept.
const CHECKS: usize = 6;
/// For a width of 32; wider networks take smaller steps.
const LEARNING_RATE: f64 = 3e-3;
/// β of equation 26.
const WEIGHT_DECAY: f32 = 0.05;

fn schedule(settings: &Settings, examples: usize) -> [(Objective, usize); 2] {
    let pretraining = if settings.kind == ModelKind::Graphgpt { settings.pretraining } else { 0 };
    [(Objective::Restore, pretraining), (Objective::Forecast, settings.samples.min(MOST_EPOCHS * examples))]
        .map(|(objective, samples)| (objective, samples.div_ceil(STEP)))
}

pub fn training_steps(settings: &Settings, examples: usize) -> usize {
    schedule(settings, examples).iter().map(|(_, steps)| steps).sum()
}

/// Calls `stepped` after each of the [`training_steps`], those that a checkpoint had taken too.
pub fn train<B: Layers>(
    device: &B::Device,
    inputs: &Inputs,
    blueprint: &Blueprint,
    (examples, held_out): (&[Example], &[Example]),
    checkpoints: Option<&dyn Checkpoints>,
    stepped: &dyn Fn(),
) -> Result<Weights, Error>
where
    Autodiff<B>: Layers<Device = B::Device> + AutodiffBackend<InnerBackend = B>,
{
    let settings = &blueprint.settings;
    let peak_rate = LEARNING_RATE * 32.0 / settings.size.shape().1 as f64;
    let optimiser = AdamWConfig::new().with_weight_decay(WEIGHT_DECAY).with_beta_2(0.98).build();
    let seeded = Weights::seeded(blueprint);
    let network = seeded.network::<B>(blueprint, device);
    let trainer = Trainer::<B> { device, inputs, blueprint, layout: seeded.network(blueprint, device) };
    let mut state = State::new(network.flat());
    if let Some(bytes) = checkpoints.and_then(Checkpoints::load) {
        state = state.resume(&bytes).unwrap_or(state);
    }
    let mut order = stream(settings.seed, "order", "");
    let mut shards = std::iter::repeat_with(|| epoch(examples, &mut order)).flatten();

    let every_step = schedule(settings, examples.len())
        .into_iter()
        .flat_map(|(objective, steps)| (1..=steps).map(move |step| (objective, step, steps)));
    for (taken, (objective, step, steps)) in every_step.enumerate() {
        let numbered = (step * SHARDS..).take(SHARDS).zip(shards.by_ref());
        let shards: Vec<_> = numbered.map(|(number, examples)| Shard { number, examples }).collect();
        if taken == state.steps {
            let gradient = trainer.gradient(&state.weights, &shards, objective);
            // Warm up over the first tenth, then fall to nothing.
            let done = (step as f64 - 0.5) / steps as f64;
            let rate = peak_rate * f64::min(10.0 * done, (1.0 - done) / 0.9);
            let momentum = state.momentum.filter(|_| step > 1);
            (state.weights, state.momentum) = optimiser.step(rate, state.weights, gradient, momentum);
            state.steps += 1;
            if objective == Objective::Forecast && (step % steps.div_ceil(CHECKS) == 0 || step == steps) {
                let trained = network.clone().with_flat(state.weights.clone());
                state.offer(held_out_loss(&trained, inputs, blueprint, held_out, device));
            }
            if checkpoints.is_some_and(|kept| kept.is_due() && kept.save(state.to_bytes()).is_break()) {
                return Err(Error::Stopped);
            }
        }
        stepped();
    }
    Ok(Weights::of(&network.with_flat(state.best)))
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

fn held_out_loss<B: Layers>(
    network: &Network<B>,
    inputs: &Inputs,
    blueprint: &Blueprint,
    held_out: &[Example],
    device: &B::Device,
) -> f32 {
    let rows: Vec<_> = held_out.iter().map(|example| example.row).collect();
    let terms = network.scores(inputs, blueprint, &rows, device).into_flattened();
    forecast_loss::<Cpu>(blueprint, held_out, tensor(terms, [rows.len(), 3], &Default::default()))
        .into_scalar()
}

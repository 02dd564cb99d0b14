//! Times training and scoring on an invented corpus, and checks them against the CPU.

use std::{sync::Mutex, time::Instant};

use citecast_corpus::invent;
use citecast_device::Device;
use citecast_neighbors::{Search, SearchSettings, Timeline, bench::topical_vectors};
use citecast_shared::Horizon;

use crate::{Error, Inputs, Model, Settings, Size, model_date, network::STEP};

const PATENTS: usize = 600;
const STEPS: usize = 24;
/// Scores are of the order of 1. A GPU may multiply in TF32, which keeps three digits.
const TOLERANCE: f32 = 0.02;

#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub subgraphs: usize,
    pub seconds: f64,
    /// One less the largest difference from the CPU's scores.
    pub agreement: f32,
    pub passed: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Report {
    pub training: Timing,
    pub scoring: Timing,
}

/// The training time is that of one step: sampling, walks, both passes and the optimiser.
pub fn run(size: Size, dim: usize, device: Device) -> Result<Report, Error> {
    let (corpus, vectors) = (invent(PATENTS, 0), topical_vectors(PATENTS, dim, 0));
    let timeline = Timeline::of(&corpus);
    let search = Search::new(&vectors, &timeline, SearchSettings::default(), Device::Cpu);
    let nearest = search.nearest(0..PATENTS, &[], &|_, _| ());
    let (dated, rows) = (model_date(&corpus), corpus.rows().collect::<Vec<_>>());
    let inputs = Inputs::new(corpus, vectors, nearest);

    let settings = Settings { size, samples: STEPS * STEP, named_terms: false, ..Settings::default() };
    let clock = Mutex::new(Vec::new());
    let tick = |_, _| clock.lock().unwrap().push(Instant::now());
    let model = Model::train(&inputs, dated, &settings, device, &tick)?;
    let step_seconds = median_interval(&clock.into_inner().unwrap());

    let totals = |model: &Model| -> Vec<f32> {
        model.score(&inputs, &rows).iter().map(|score| score.total(Horizon::Three)).collect()
    };
    let start = Instant::now();
    let scores = totals(&model);
    let scoring_seconds = start.elapsed().as_secs_f64();

    let timing = |subgraphs, seconds, on_cpu: &dyn Fn() -> Result<Model, Error>| {
        let expected = if device.is_gpu() { totals(&on_cpu()?) } else { scores.clone() };
        let differences = scores.iter().zip(expected).map(|(score, expected)| (score - expected).abs());
        let largest = differences.max_by(f32::total_cmp).unwrap_or_default();
        Ok::<_, Error>(Timing { subgraphs, seconds, agreement: 1.0 - largest, passed: largest <= TOLERANCE })
    };
    Ok(Report {
        training: timing(STEP, step_seconds, &|| {
            Model::train(&inputs, dated, &settings, Device::Cpu, &|_, _| ())
        })?,
        scoring: timing(PATENTS, scoring_seconds, &|| Model::from_bytes(&model.to_bytes(), Device::Cpu))?,
    })
}

/// The median leaves out the steps that compile kernels or measure the held-out loss.
fn median_interval(ticks: &[Instant]) -> f64 {
    let mut intervals: Vec<_> = ticks.array_windows().map(|[before, after]| *after - *before).collect();
    intervals.sort();
    intervals[intervals.len() / 2].as_secs_f64()
}

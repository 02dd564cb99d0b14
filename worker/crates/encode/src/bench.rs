//! Times the encoder on generated texts and random weights, and checks it against the CPU in f32.

use std::time::Instant;

use citecast_device::{Device, dot, kernels::Precision};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Encoder, Error, Shape, write_random_encoder};

/// A title and abstract have about this many tokens.
const WORDS: std::ops::Range<usize> = 60..250;
const CHECKED_DOCUMENTS: usize = 16;

#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct Report {
    pub documents: usize,
    pub tokens: usize,
    pub seconds: f64,
    /// The mean cosine to the vectors that the CPU gives in f32.
    pub agreement: f32,
    pub passed: bool,
}

pub fn run(shape: Shape, precision: Precision, device: Device, documents: usize) -> Result<Report, Error> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut text = || {
        let words = rng.random_range(WORDS);
        (0..words).map(|_| format!("w{} ", rng.random_range(0..5000))).collect::<String>()
    };
    let texts: Vec<String> = (0..documents.max(1)).map(|_| text()).collect();

    let folder = tempfile::tempdir().map_err(|cause| Error::Write { path: std::env::temp_dir(), cause })?;
    write_random_encoder(folder.path(), shape, &texts)?;
    let name = folder.path().to_string_lossy();
    let checked = &texts[..texts.len().min(CHECKED_DOCUMENTS)];
    let reference = Encoder::open(&name, Precision::Exact, Device::Cpu)?.encode(checked, &|_, _| ())?;

    // The first call loads the weights. On a GPU it also compiles and tunes the kernels of each shape.
    let encoder = Encoder::open(&name, precision, device)?;
    encoder.encode(&texts[..texts.len().min(if device.is_gpu() { 1000 } else { 1 })], &|_, _| ())?;
    let start = Instant::now();
    let vectors = encoder.encode(&texts, &|_, _| ())?;
    let seconds = start.elapsed().as_secs_f64();

    let agreement = dot(&reference, &vectors[..reference.len()]) / checked.len() as f32;
    let floor = match precision {
        Precision::Fast => 0.99,
        Precision::Exact => 0.999,
    };
    // Each word is one token, between [CLS] and [SEP].
    let tokens = texts.iter().map(|text| text.split_whitespace().count() + 2).sum();
    Ok(Report { documents: texts.len(), tokens, seconds, agreement, passed: agreement >= floor })
}

//! Whole models on small invented corpora.

mod planted;
mod resuming;
mod served;
mod time_rules;

use std::hash::{DefaultHasher, Hash, Hasher};

use chrono::NaiveDate;
use citecast_corpus::{Corpus, Row};
use citecast_device::Device;
use citecast_neighbors::{Nearest, Neighbor, Vectors};

use crate::{Inputs, Model, Settings};

const DIM: usize = 32;

fn day(text: &str) -> NaiveDate {
    text.parse().unwrap()
}

fn train(inputs: &Inputs, dated: NaiveDate, settings: &Settings) -> Model {
    Model::train(inputs, dated, settings, Device::Cpu, &|_, _| {}).unwrap()
}

/// Enough training to move every weight.
fn brief() -> Settings {
    Settings { samples: 256, ..Settings::default() }
}

fn unit(mut vector: [f32; DIM]) -> [f32; DIM] {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}

/// Hashed words stand in for the encoder.
fn vectors(corpus: &Corpus) -> Vectors {
    let embed = |text: String| {
        let mut vector = [0.01; DIM];
        for word in text.split(' ') {
            let mut hasher = DefaultHasher::new();
            word.hash(&mut hasher);
            vector[hasher.finish() as usize % DIM] += 1.0;
        }
        unit(vector)
    };
    Vectors::new(DIM, corpus.patents().iter().flat_map(|patent| embed(patent.text())).collect())
}

/// The most similar of the rows that `candidates` allows each row.
fn nearest(vectors: &Vectors, candidates: impl Fn(Row) -> Vec<Row>) -> Nearest {
    let mut nearest = Nearest::default();
    for row in (0..vectors.len() as u32).map(Row) {
        let similarity = |other| vectors.row(row).iter().zip(vectors.row(other)).map(|(a, b)| a * b).sum();
        let mut all: Vec<_> =
            candidates(row).into_iter().map(|row| Neighbor { row, similarity: similarity(row) }).collect();
        all.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        nearest.push(all.into_iter().take(50));
    }
    nearest
}

fn inputs(corpus: Corpus) -> Inputs {
    let vectors = vectors(&corpus);
    let nearest = nearest(&vectors, |row| corpus.before(corpus.patent(row).granted).rows().collect());
    Inputs::new(corpus, vectors, nearest)
}

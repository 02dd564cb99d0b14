//! Doc2Vec, the paper's other text vector: distributed bag of words with negative sampling (Le and Mikolov).
//!
//! It is fitted on the training patents and travels with the model. Every patent's vector is then inferred
//! the same way, seeded by its text, so old and new patents are comparable and scores repeat.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Mutex,
};

use citecast_corpus::Patent;
use citecast_device::{dot, normalize};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::{seed::stream, words::words};

pub const DIM: usize = 100;
const EPOCHS: usize = 15;
const NEGATIVES: usize = 5;
const LEARNING_RATE: f32 = 0.05;
const FEWEST_USES: u32 = 3;
/// Words more frequent than this are often skipped.
const FREQUENT: f32 = 1e-3;
const MOST_PATENTS: usize = 20_000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Doc2Vec {
    lexicon: Lexicon,
    /// `[words, DIM]`
    #[serde(skip)]
    pub outputs: Vec<f32>,
    /// By text. A patent is a node in many subgraphs.
    #[serde(skip)]
    inferred: Mutex<HashMap<String, Vec<f32>>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Lexicon {
    /// Sorted, each with the chance that a use of it is kept.
    words: Vec<(String, f32)>,
    /// Running sums of the counts to the power ¾, for drawing negatives.
    noise: Vec<f32>,
}

impl Doc2Vec {
    /// On the first of `patents`, which should be shuffled.
    pub fn fit(patents: &[&Patent], seed: u64) -> Self {
        let texts: Vec<_> = patents.iter().take(MOST_PATENTS).map(|patent| patent.text()).collect();
        let lexicon = Lexicon::new(&texts);
        let mut rng = stream(seed, "doc2vec", "");
        let mut outputs = vec![0.0; lexicon.words.len() * DIM];
        let mut documents: Vec<_> = texts.iter().map(|text| (lexicon.encode(text), vec![0.0; DIM])).collect();
        documents
            .iter_mut()
            .for_each(|(_, vector)| vector.fill_with(|| rng.random_range(-0.5..0.5) / DIM as f32));
        for epoch in 0..EPOCHS {
            for (text, vector) in &mut documents {
                for (word, is_present) in lexicon.draw(text, &mut rng) {
                    let output = &mut outputs[word * DIM..][..DIM];
                    let step = step(vector, output, is_present, epoch);
                    for (a, b) in vector.iter_mut().zip(output) {
                        (*a, *b) = (*a + step * *b, *b + step * *a);
                    }
                }
            }
        }
        Self { lexicon, outputs, inferred: Mutex::default() }
    }

    pub fn words(&self) -> usize {
        self.lexicon.words.len()
    }

    /// Of unit length, or zero for a text with no known word.
    pub fn vector(&self, patent: &Patent) -> Vec<f32> {
        let text = patent.text();
        if let Some(vector) = self.inferred.lock().unwrap().get(&text) {
            return vector.clone();
        }
        let (encoded, mut rng, mut vector) =
            (self.lexicon.encode(&text), stream(0, "doc2vec", &text), vec![0.0; DIM]);
        for epoch in 0..EPOCHS {
            for (word, is_present) in self.lexicon.draw(&encoded, &mut rng) {
                let output = &self.outputs[word * DIM..][..DIM];
                let step = step(&vector, output, is_present, epoch);
                vector.iter_mut().zip(output).for_each(|(a, b)| *a += step * b);
            }
        }
        let _has_known_word = normalize(&mut vector);
        self.inferred.lock().unwrap().insert(text, vector.clone());
        vector
    }
}

/// How far logistic regression moves each vector along the other.
fn step(vector: &[f32], output: &[f32], is_present: bool, epoch: usize) -> f32 {
    let predicted = 1.0 / (1.0 + (-dot(vector, output)).exp());
    (f32::from(is_present) - predicted) * LEARNING_RATE * (1.0 - epoch as f32 / EPOCHS as f32)
}

impl Lexicon {
    fn new(texts: &[String]) -> Self {
        let mut counts = BTreeMap::new();
        for word in texts.iter().flat_map(|text| words(text)) {
            *counts.entry(word).or_insert(0_u32) += 1;
        }
        counts.retain(|_, count| *count >= FEWEST_USES);
        let frequent = FREQUENT * counts.values().sum::<u32>() as f32;
        let noise = counts.values().scan(0.0, |sum, &count| {
            *sum += (count as f32).powf(0.75);
            Some(*sum)
        });
        let noise = noise.collect();
        Self {
            words: counts.into_iter().map(|(word, count)| (word, (frequent / count as f32).sqrt())).collect(),
            noise,
        }
    }

    fn encode(&self, text: &str) -> Vec<usize> {
        words(text).filter_map(|word| self.words.binary_search_by(|known| known.0.cmp(&word)).ok()).collect()
    }

    /// One pass over a text: words that it has, each followed by words drawn as noise.
    fn draw(&self, text: &[usize], rng: &mut impl Rng) -> Vec<(usize, bool)> {
        let mut drawn = Vec::new();
        for &word in text {
            if rng.random::<f32>() < self.words[word].1 {
                drawn.push((word, true));
                let points = (0..NEGATIVES).map(|_| rng.random::<f32>() * self.noise[self.noise.len() - 1]);
                drawn.extend(points.map(|point| (self.noise.partition_point(|&sum| sum < point), false)));
            }
        }
        drawn
    }
}

#[cfg(test)]
mod tests {
    use citecast_corpus::invent;

    use super::*;

    #[test]
    fn unseen_patents_are_nearest_to_their_own_class() {
        let corpus = invent(600, 1);
        let (seen, unseen) = corpus.patents().split_at(550);
        let doc2vec = Doc2Vec::fit(&seen.iter().collect::<Vec<_>>(), 0);
        let vectors: Vec<_> = seen.iter().map(|patent| doc2vec.vector(patent)).collect();
        let agrees = |patent: &&Patent| {
            let vector = doc2vec.vector(patent);
            let nearest =
                seen.iter().zip(&vectors).max_by(|a, b| dot(&vector, a.1).total_cmp(&dot(&vector, b.1)));
            nearest.unwrap().0.subclass() == patent.subclass()
        };
        assert!(unseen.iter().filter(agrees).count() >= 40);
    }
}

//! GloVe (Pennington, Socher and Manning), a baseline of the study. A text is the mean of its words.

use std::{
    collections::{HashMap, HashSet},
    io::BufRead,
};

use citecast_device::dot;
use rand::{RngExt, seq::SliceRandom};

use crate::{
    Embedder, Error, Report, Result,
    embedder::{centre, direction},
    seeded,
    terms::{Vocabulary, terms},
};

const DIM: usize = 64;
const WINDOW: usize = 8;
const EPOCHS: usize = 25;
const LEARNING_RATE: f32 = 0.1;
/// A pair that occurs this often has full weight. It is low because these corpora are small.
const SATURATION: f32 = 10.0;
const FEWEST_TEXTS: usize = 2;
/// Training reads no more terms than this, which bounds its time and memory.
const MOST_TERMS: usize = 1_000_000;

pub struct Glove {
    dim: usize,
    by_stem: HashMap<String, Vec<f32>>,
}

impl Glove {
    /// From the usual text format: a word and its numbers on each line. Keeps what `texts` needs.
    pub fn read(file: impl BufRead, texts: &[&str]) -> Result<Self> {
        let wanted: HashSet<_> = texts.iter().flat_map(|text| terms(text)).map(|term| term.stem).collect();
        let mut glove = Self { dim: 0, by_stem: HashMap::new() };
        for (line, number) in file.lines().zip(1..) {
            let line = line.map_err(|cause| Error::Unusable(cause.to_string()))?;
            let (word, values) = line.split_once(' ').unwrap_or_default();
            let Ok([term]) = <[_; 1]>::try_from(terms(word)) else { continue };
            // The commonest form of a stem comes first.
            if term.span.len() < word.len()
                || !wanted.contains(&term.stem)
                || glove.by_stem.contains_key(&term.stem)
            {
                continue;
            }
            let values: Option<Vec<f32>> = values
                .split_whitespace()
                .map(|value| value.parse().ok().filter(|v: &f32| v.is_finite()))
                .collect();
            let fits = |values: &Vec<f32>| values.len() > 1 && (glove.dim == 0 || glove.dim == values.len());
            let values = values.filter(fits);
            let values = values
                .ok_or_else(|| Error::Unusable(format!("line {number} is not a word and its vector")))?;
            glove.dim = values.len();
            glove.by_stem.insert(term.stem, values);
        }
        if glove.dim == 0 {
            Err(Error::Unusable("it has a vector for none of the words".into()))
        } else {
            Ok(glove)
        }
    }

    /// Minimises `Σ f(xᵢⱼ) (wᵢ·w̃ⱼ + bᵢ + b̃ⱼ − ln xᵢⱼ)²` by AdaGrad, with one step size for each word.
    pub fn train(texts: &[&str]) -> Self {
        let vocabulary = Vocabulary::new(texts, FEWEST_TEXTS);
        let (mut pairs, mut rng) = (co_occurrences(&vocabulary, texts), seeded(0));
        let mut word = || Word {
            vector: std::array::from_fn(|_| rng.random_range(-0.1..0.1)),
            bias: 0.0,
            squared_gradients: 1.0,
        };
        let [mut words, mut contexts] =
            [(); 2].map(|()| (0..vocabulary.len()).map(|_| word()).collect::<Vec<_>>());
        for _ in 0..EPOCHS {
            pairs.shuffle(&mut rng);
            for &((i, j), count) in &pairs {
                let (word, context) = (&mut words[i as usize], &mut contexts[j as usize]);
                let miss = dot(&word.vector, &context.vector) + word.bias + context.bias - count.ln();
                let (gradient, before) = ((count / SATURATION).min(1.0).powf(0.75) * miss, word.vector);
                word.descend(gradient, &context.vector);
                context.descend(gradient, &before);
            }
        }
        let sum =
            |(word, context): (&Word, &Word)| direction(DIM, [(1.0, word.vector), (1.0, context.vector)]);
        let mut vectors: Vec<_> = words.iter().zip(&contexts).flat_map(sum).collect();
        centre(&mut vectors, DIM);
        let entry = |(stem, id): (&str, u32)| (stem.to_owned(), vectors[id as usize * DIM..][..DIM].to_vec());
        Self { dim: DIM, by_stem: vocabulary.stems().map(entry).collect() }
    }
}

struct Word {
    vector: [f32; DIM],
    bias: f32,
    squared_gradients: f32,
}

impl Word {
    fn descend(&mut self, gradient: f32, other: &[f32; DIM]) {
        let step = LEARNING_RATE * gradient / self.squared_gradients.sqrt();
        self.vector.iter_mut().zip(other).for_each(|(own, other)| *own -= step * other);
        self.bias -= step;
        self.squared_gradients += gradient * gradient / DIM as f32;
    }
}

/// Each pair once, sorted. Words `d` apart count `1 / d`.
fn co_occurrences(vocabulary: &Vocabulary, texts: &[&str]) -> Vec<((u32, u32), f32)> {
    let (mut counts, mut room) = (HashMap::new(), MOST_TERMS);
    for text in texts {
        let ids: Vec<_> = vocabulary.ids(text).into_iter().take(room).collect();
        room -= ids.len();
        for (at, &id) in ids.iter().enumerate() {
            for (&earlier, distance) in ids[..at].iter().rev().zip(1..=WINDOW) {
                *counts.entry((id.min(earlier), id.max(earlier))).or_insert(0.0) += 1.0 / distance as f32;
            }
        }
    }
    let mut pairs: Vec<_> = counts.into_iter().collect();
    pairs.sort_unstable_by_key(|&(pair, _)| pair);
    pairs
}

impl Embedder for Glove {
    fn dim(&self) -> usize {
        self.dim
    }

    fn embed(&self, texts: &[&str], _: Report) -> Result<Vec<f32>> {
        let known =
            |text| terms(text).into_iter().filter_map(|term| Some((1.0, self.by_stem.get(&term.stem)?)));
        Ok(texts.iter().flat_map(|text| direction(self.dim, known(text))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vectors_file_is_read_by_stem() {
        let glove =
            Glove::read("the 9 9\nvalves 3 4\nvalve 0 1\nkettle 1 0\n".as_bytes(), &["a valve"]).unwrap();
        assert_eq!(glove.embed(&["the valve", "kettle"], &|_, _| ()).unwrap(), [0.6, 0.8, 0.0, 0.0]);
        let ragged = Glove::read("valve 1 2\npump 1 2 3\n".as_bytes(), &["valve pump"]);
        assert!(ragged.is_err_and(|error| error.to_string().starts_with("line 2")));
    }
}

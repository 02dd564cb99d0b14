//! BM25, with its statistics taken from the documents searched.

use std::collections::BTreeMap;

use super::MARKED;
use crate::{
    Library, Result,
    terms::{counted_stems, rarity},
};

/// BM25's usual constants.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// A long query keeps its commonest stems.
const MOST_STEMS: usize = 300;

impl Library {
    /// Each stem with its weight in the query.
    pub(super) fn stems(&self, text: &str, marked: &[usize]) -> Vec<(String, f32)> {
        let mut weights = BTreeMap::<String, f32>::new();
        let marked = marked.iter().map(|&at| (self.patent(at).text(), MARKED / marked.len() as f32));
        for (text, share) in marked.chain([(text.to_owned(), 1.0)]) {
            for (stem, count) in counted_stems(&text) {
                *weights.entry(stem).or_default() += share * (1.0 + (count as f32).ln());
            }
        }
        let mut weights = Vec::from_iter(weights);
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights.truncate(MOST_STEMS);
        weights
    }

    /// The square root of BM25 for each of `rows`. The root keeps a few near-copies from setting the scale.
    pub(super) fn word_scores(&self, stems: &[(String, f32)], rows: &[u32]) -> Result<Vec<f32>> {
        let length = |&row: &u32| self.entries[row as usize].length;
        let average =
            (rows.iter().map(|row| f64::from(length(row))).sum::<f64>() / rows.len() as f64).max(1.0) as f32;
        // Zero for the documents that are not searched.
        let mut damping = vec![0.0; self.len()];
        rows.iter().for_each(|row| damping[*row as usize] = K1 * (1.0 - B + B * length(row) / average));
        let (mut scores, mut holders) = (vec![0.0_f32; self.len()], Vec::new());
        for (stem, weight) in stems {
            for (start, index) in &self.indexes {
                index.postings(stem, |document, count| {
                    if damping[start + document] > 0.0 {
                        holders.push((start + document, count as f32));
                    }
                })?;
            }
            let weight = weight * rarity(holders.len(), rows.len()) * (K1 + 1.0);
            holders.drain(..).for_each(|(at, count)| scores[at] += weight * count / (count + damping[at]));
        }
        Ok(rows.iter().map(|&row| scores[row as usize].sqrt()).collect())
    }
}

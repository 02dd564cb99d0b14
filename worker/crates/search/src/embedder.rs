//! What search and the classifiers ask of an encoder.

use citecast_device::normalize;

use crate::Result;

/// About 256 tokens, which is what the default encoder reads.
const CHUNK_WORDS: usize = 190;

pub type Report<'a> = &'a (dyn Fn(u64, u64) + Sync);

pub trait Embedder: Send + Sync {
    fn dim(&self) -> usize;

    /// A vector of at most unit length for each text, row-major.
    fn embed(&self, texts: &[&str], report: Report) -> Result<Vec<f32>>;
}

/// A long text is the mean of its chunks, so that the end of a claim counts too.
impl Embedder for citecast_encode::Encoder {
    fn dim(&self) -> usize {
        self.dim()
    }

    fn embed(&self, texts: &[&str], report: Report) -> Result<Vec<f32>> {
        let chunked: Vec<_> = texts.iter().map(|text| chunks(text)).collect();
        let vectors = self.encode(&chunked.concat(), report)?;
        let mut vectors = vectors.chunks_exact(self.dim());
        let mut mean =
            |count| direction(self.dim(), vectors.by_ref().take(count).map(|vector| (1.0, vector)));
        Ok(chunked.iter().flat_map(|chunks| mean(chunks.len())).collect())
    }
}

/// At least one, and of about equal length.
fn chunks(text: &str) -> Vec<String> {
    let words: Vec<_> = text.split_whitespace().collect();
    match words.len().div_ceil(CHUNK_WORDS) {
        0 => vec![String::new()],
        count => words.chunks(words.len().div_ceil(count)).map(|chunk| chunk.join(" ")).collect(),
    }
}

/// The weighted sum at unit length, or zero.
pub(crate) fn direction(dim: usize, terms: impl IntoIterator<Item = (f32, impl AsRef<[f32]>)>) -> Vec<f32> {
    let mut sum = vec![0.0; dim];
    for (weight, vector) in terms {
        add_scaled(&mut sum, weight, vector.as_ref());
    }
    let _ = normalize(&mut sum);
    sum
}

/// Takes the mean row from every row.
pub(crate) fn centre(vectors: &mut [f32], dim: usize) {
    let (mut sum, count) = (vec![0.0; dim], (vectors.len() / dim) as f32);
    vectors.chunks_exact(dim).for_each(|vector| add_scaled(&mut sum, 1.0, vector));
    vectors.chunks_exact_mut(dim).for_each(|vector| add_scaled(vector, -1.0 / count, &sum));
}

pub(crate) fn add_scaled(sum: &mut [f32], factor: f32, term: &[f32]) {
    citecast_device::vectorized(
        #[inline(always)]
        || sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_are_even_and_lose_no_word() {
        let text = ["word"; CHUNK_WORDS + 2].join(" ");
        let halves = chunks(&text);
        assert_eq!((halves.len(), halves[0] == halves[1], halves.join(" ")), (2, true, text));
        assert_eq!(chunks(" "), [""]);
    }
}

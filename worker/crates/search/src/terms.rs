//! Text to terms: lower-case stems, without the words that every patent has.

use std::{cell::RefCell, collections::HashMap, ops::Range};

use rayon::prelude::*;
use tantivy::tokenizer::{
    LowerCaser, RemoveLongFilter, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer,
};

const LONGEST_BYTES: usize = 40;

/// English function words, and the drafting formulae of patents.
const STOP_WORDS: &str = "a about above accordance according adapted after all also among an and another any are as \
    at based be been before being between both but by can claim claimed claims comprise comprised comprises \
    comprising configured consisting disclosed discloses does during e each either embodiment embodiments etc first \
    for from further g has have having herein how i if in include included includes including into invention is it \
    its least may more most no not of on one onto or other out over plurality present provide provided provides \
    providing recited relates respective respectively s said same second so some step steps such than that the their \
    them then there thereby therefor therefrom therein thereof thereon thereto these they third this those through \
    thus to two under up upon use used uses using via was were when where whereby wherein whether which while will \
    with within without";

pub struct Term {
    pub stem: String,
    /// The bytes of the word that it came from.
    pub span: Range<usize>,
}

pub fn analyzer() -> TextAnalyzer {
    TextAnalyzer::builder(SimpleTokenizer::default())
        .filter(RemoveLongFilter::limit(LONGEST_BYTES))
        .filter(LowerCaser)
        .filter(StopWordFilter::remove(STOP_WORDS.split_whitespace().map(str::to_owned)))
        .filter(Stemmer::default())
        .build()
}

pub fn terms(text: &str) -> Vec<Term> {
    thread_local!(static ANALYZER: RefCell<TextAnalyzer> = RefCell::new(analyzer()));
    let mut terms = Vec::new();
    ANALYZER.with_borrow_mut(|analyzer| {
        analyzer.token_stream(text).process(&mut |token| {
            terms.push(Term { stem: token.text.clone(), span: token.offset_from..token.offset_to });
        });
    });
    terms
}

/// Each stem once, in order, with how often it occurs.
pub fn counted_stems(text: &str) -> Vec<(String, u32)> {
    let mut stems: Vec<_> = terms(text).into_iter().map(|term| term.stem).collect();
    stems.sort_unstable();
    stems.chunk_by(|a, b| a == b).map(|run| (run[0].clone(), run.len() as u32)).collect()
}

/// BM25's inverse document frequency.
pub fn rarity(holders: usize, documents: usize) -> f32 {
    ((documents.saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln_1p()
}

/// A text's known stems in the order of their ids, each with how often it occurs.
pub type Counts = Vec<(u32, u32)>;

/// The stems of some texts, numbered from the commonest.
#[derive(Clone)]
pub struct Vocabulary {
    ids: HashMap<String, u32>,
    /// By id.
    pub rarities: Vec<f32>,
}

impl Vocabulary {
    /// Of the stems that at least `fewest` of the texts have.
    pub fn new(texts: &[impl AsRef<str> + Sync], fewest: usize) -> Self {
        Self::with_counts(texts, fewest).0
    }

    /// Also gives each text's [`Self::counts`], which saves stemming them all again.
    pub fn with_counts(texts: &[impl AsRef<str> + Sync], fewest: usize) -> (Self, Vec<Counts>) {
        // Until it is known which stems are commonest, each has the number of its first appearance.
        let (mut found, mut counts) = (HashMap::<String, (u32, usize)>::new(), Vec::<Counts>::new());
        let mut number = |(stem, count): (String, u32)| {
            let next = found.len() as u32;
            let (number, holders) = found.entry(stem).or_insert((next, 0));
            *holders += 1;
            (*number, count)
        };
        for batch in texts.chunks(4096) {
            let stems: Vec<_> = batch.par_iter().map(|text| counted_stems(text.as_ref())).collect();
            counts.extend(stems.into_iter().map(|stems| stems.into_iter().map(&mut number).collect()));
        }
        let mut ids = vec![None; found.len()];
        let mut kept: Vec<_> = found.into_iter().filter(|&(_, (_, holders))| holders >= fewest).collect();
        kept.sort_unstable_by(|(a, (_, of_a)), (b, (_, of_b))| of_b.cmp(of_a).then_with(|| a.cmp(b)));
        kept.iter().zip(0..).for_each(|(&(_, (number, _)), id)| ids[number as usize] = Some(id));
        counts.par_iter_mut().for_each(|counts| {
            *counts =
                counts.iter().filter_map(|&(number, count)| Some((ids[number as usize]?, count))).collect();
            counts.sort_unstable();
        });
        let rarities = kept.iter().map(|&(_, (_, holders))| rarity(holders, texts.len())).collect();
        (Self { ids: kept.into_iter().map(|(stem, _)| stem).zip(0..).collect(), rarities }, counts)
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// In no order.
    pub fn stems(&self) -> impl Iterator<Item = (&str, u32)> {
        self.ids.iter().map(|(stem, &id)| (stem.as_str(), id))
    }

    /// The text's known terms, in order.
    pub fn ids(&self, text: &str) -> Vec<u32> {
        terms(text).iter().filter_map(|term| self.ids.get(&term.stem).copied()).collect()
    }

    pub fn counts(&self, text: &str) -> Counts {
        let mut ids = self.ids(text);
        ids.sort_unstable();
        ids.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_while_building_is_counting_afterwards() {
        let texts =
            ["A pump, a valve and valves", "Zeppelin", "Seals of a valve", "Sealed pumps and a valve"];
        let (vocabulary, counts) = Vocabulary::with_counts(&texts, 2);
        assert_eq!(counts[0], [(0, 2), (1, 1)]);
        assert_eq!(counts, texts.map(|text| vocabulary.counts(text)));
    }

    #[test]
    fn query_syntax_is_only_punctuation() {
        let stems = counted_stems("title:\"Valves\" AND -(said valve^2) OR pump*");
        let expected = [("2", 1), ("pump", 1), ("titl", 1), ("valv", 2)];
        assert_eq!(stems, expected.map(|(stem, count)| (stem.to_owned(), count)));
    }
}

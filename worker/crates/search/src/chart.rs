//! Claim charts.
//!
//! A passage matches an element by the mean of two things: the share of the element's terms that it has,
//! weighted by rarity, and the cosine of their vectors, which sees through a change of wording.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use citecast_device::dot;
use citecast_shared::search::{Chart, ChartQuery, ChartRow, Field, Finding, Passage};

use crate::{
    Library, Result, claims,
    library::{has, text_of},
    rank::check_text,
    terms::{Term, rarity, terms},
};

const CLOSE: f32 = 0.6;
const PARTIAL: f32 = 0.4;
/// Besides the title's and the abstract's, only this many passages are embedded for an element.
const CANDIDATES: usize = 3;
/// A chart of more would not be read, and each costs the encoder's time.
const MOST_ELEMENTS: usize = 100;

struct Candidate<'a> {
    field: Field,
    claim: Option<u32>,
    text: &'a str,
    terms: Vec<Term>,
}

impl Library {
    pub fn chart(&self, query: &ChartQuery) -> Result<Chart> {
        check_text(&query.text)?;
        let patent = self.patent(self.position(&query.patent_id)?);
        let elements = claims::elements(&query.text);
        if elements.len() > MOST_ELEMENTS {
            return Err(crate::Error::Unusable(format!(
                "a chart has at most {MOST_ELEMENTS} elements and this text has {}; chart one claim",
                elements.len()
            )));
        }
        let passages = passages(patent);
        let weights = elements.iter().map(|element| self.weights(element)).collect::<Result<Vec<_>>>()?;
        let shortlists: Vec<_> = weights.iter().map(|weights| shortlist(weights, &passages)).collect();
        let wanted: BTreeSet<usize> = shortlists.iter().flatten().map(|&(passage, _)| passage).collect();
        let texts: Vec<_> =
            elements.iter().copied().chain(wanted.iter().map(|&at| passages[at].text)).collect();
        let vectors = self.embedder.embed(&texts, &|_, _| ())?;
        let vectors: Vec<_> = vectors.chunks_exact(self.embedder.dim()).collect();
        let vector_of: BTreeMap<_, _> = wanted.into_iter().zip(&vectors[elements.len()..]).collect();

        let row = |at: usize| {
            let scored = shortlists[at].iter().map(|&(passage, coverage)| {
                (&passages[passage], f32::midpoint(coverage, dot(vectors[at], vector_of[&passage])))
            });
            // Of equals the first wins, so a claim's repetition does not displace the abstract.
            let best = scored.min_by(|a, b| b.1.total_cmp(&a.1)).filter(|&(_, score)| score >= PARTIAL);
            ChartRow {
                element: elements[at].to_owned(),
                finding: match best {
                    Some((_, score)) if score >= CLOSE => Finding::Close,
                    Some(_) => Finding::Partial,
                    None => Finding::NotFound,
                },
                passage: best.map(|(passage, _)| passage.marked(&weights[at])),
            }
        };
        Ok(Chart {
            patent_id: patent.number.clone(),
            fields: Field::ALL.into_iter().filter(|&field| has(patent, field)).collect(),
            rows: (0..elements.len()).map(row).collect(),
        })
    }

    /// The element's stems, each with its rarity.
    fn weights(&self, element: &str) -> Result<BTreeMap<String, f32>> {
        let weigh = |Term { stem, .. }| {
            let holders = self.indexes.iter().map(|(_, index)| index.holders(&stem)).sum::<Result<_>>()?;
            Ok((stem, rarity(holders, self.len())))
        };
        terms(element).into_iter().map(weigh).collect()
    }
}

fn passages(patent: &citecast_corpus::Patent) -> Vec<Candidate<'_>> {
    let mut passages = Vec::new();
    for field in Field::ALL {
        for (number, text) in claims::numbered(text_of(patent, field)) {
            let claim = (field == Field::Claims).then_some(number);
            let candidate = |text| Candidate { field, claim, text, terms: terms(text) };
            passages.extend(claims::elements(text).into_iter().map(candidate));
        }
    }
    passages
}

/// The passages worth embedding, in the document's order, each with its coverage.
fn shortlist(weights: &BTreeMap<String, f32>, passages: &[Candidate]) -> Vec<(usize, f32)> {
    let total: f32 = weights.values().sum();
    let coverage = |passage: &Candidate| {
        let stems: HashSet<_> = passage.terms.iter().map(|term| &term.stem).collect();
        weights.iter().filter(|(stem, _)| stems.contains(stem)).map(|(_, weight)| weight).sum::<f32>() / total
    };
    let mut all: Vec<_> = passages.iter().map(coverage).enumerate().collect();
    let front_page =
        passages.partition_point(|passage| matches!(passage.field, Field::Title | Field::Abstract));
    all[front_page..].sort_by(|a, b| b.1.total_cmp(&a.1));
    all.truncate(front_page + CANDIDATES);
    all
}

impl Candidate<'_> {
    fn marked(&self, wanted: &BTreeMap<String, f32>) -> Passage {
        let shared = self.terms.iter().filter(|term| wanted.contains_key(&term.stem));
        Passage {
            field: self.field,
            claim: self.claim,
            text: self.text.to_owned(),
            shared_words: shared.map(|term| term.span.clone()).collect(),
        }
    }
}

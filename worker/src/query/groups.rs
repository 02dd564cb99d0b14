//! Near-identical filings: continuations and divisionals repeat their parent's abstract.

use std::collections::HashMap;

use citecast_corpus::{Corpus, Row};
use citecast_neighbors::{Nearest, Vectors};

use super::Release;
use crate::{error::Result, progress::Progress};

/// The least cosine between near-identical texts.
const NEAR_IDENTICAL: f32 = 0.97;

impl Release {
    /// For each row, the first row of its group.
    pub(super) fn groups(&self, progress: &Progress) -> Result<&[u32]> {
        if let Some(groups) = self.groups.get() {
            return Ok(groups);
        }
        let inputs = self.pipeline.inputs(progress)?;
        Ok(self.groups.get_or_init(|| groups(self.corpus(), inputs.vectors(), inputs.nearest())))
    }
}

/// A patent joins the group of a near-identical one with the same owner. One with no abstract stays
/// alone, because an owner gives the same title to different inventions.
fn groups(corpus: &Corpus, vectors: &Vectors, nearest: &Nearest) -> Vec<u32> {
    let mut groups: Vec<_> = corpus.rows().map(|row| row.0).collect();
    // Neighbours are strictly earlier, so grants of the same day are compared here.
    let mut same_day = HashMap::<_, Vec<Row>>::new();
    for row in corpus.rows().filter(|&row| !corpus.patent(row).abstract_text.is_empty()) {
        let patent = corpus.patent(row);
        let cosine = |other| vectors.row(row).iter().zip(vectors.row(other)).map(|(a, b)| a * b).sum::<f32>();
        let siblings = same_day.entry((patent.granted, patent.owner())).or_default();
        let earlier = nearest.of(row).iter().take_while(|neighbor| neighbor.similarity >= NEAR_IDENTICAL);
        let twin = earlier
            .map(|neighbor| neighbor.row)
            .find(|&other| corpus.patent(other).owner() == patent.owner())
            .or_else(|| siblings.iter().copied().find(|&other| cosine(other) >= NEAR_IDENTICAL));
        if let Some(twin) = twin {
            groups[row.index()] = groups[twin.index()];
        }
        siblings.push(row);
    }
    groups
}

#[cfg(test)]
mod tests {
    use citecast_corpus::Patent;
    use citecast_neighbors::Neighbor;

    use super::*;

    #[test]
    fn only_one_owners_near_identical_abstracts_are_grouped() {
        let (same, other) = ([1.0, 0.0], [0.0, 1.0]);
        let filings = [
            ("2020-01-07", "A", "text", same),
            ("2020-01-07", "A", "text", same),
            ("2020-01-07", "A", "text", other),
            ("2020-02-04", "A", "text", same),
            ("2020-02-04", "B", "text", same),
            ("2020-02-04", "A", "", same),
        ];
        let patents = filings.iter().zip(7_000_000..).map(|(&(day, owner, text, _), number)| Patent {
            owners: vec![owner.to_owned()],
            abstract_text: text.to_owned(),
            ..Patent::new(number.to_string().parse().unwrap(), day.parse().unwrap())
        });
        let corpus = Corpus::new(patents.collect(), Vec::new(), "2021-01-01".parse().unwrap());
        let vectors = Vectors::new(2, filings.iter().flat_map(|filing| filing.3).collect());
        let mut nearest = Nearest::default();
        for row in 0..filings.len() {
            nearest.push((row >= 3).then_some(Neighbor { row: Row(1), similarity: 1.0 }));
        }
        assert_eq!(groups(&corpus, &vectors, &nearest), [0, 0, 2, 0, 4, 5]);
    }
}

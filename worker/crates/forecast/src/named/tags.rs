//! Owners, classes and title words that were common enough in training to get a weight of their own.

use std::collections::HashMap;

use citecast_corpus::Patent;
use citecast_shared::Term;
use serde::{Deserialize, Serialize};

use super::linear::Column;
use crate::words::words;

const FEWEST_PATENTS: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Owner,
    Subclass,
    /// A word of the title, or two in a row.
    Phrase,
}

type Tag = (Kind, String);

/// Stored as the sorted list of tags, each with its inverse document frequency.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(Tag, f32)>", into = "Vec<(Tag, f32)>")]
pub struct Vocabulary {
    tags: Vec<(Tag, f32)>,
    positions: HashMap<Tag, u32>,
}

impl From<Vec<(Tag, f32)>> for Vocabulary {
    fn from(tags: Vec<(Tag, f32)>) -> Self {
        Self { positions: tags.iter().map(|(tag, _)| tag.clone()).zip(0..).collect(), tags }
    }
}

impl From<Vocabulary> for Vec<(Tag, f32)> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.tags
    }
}

impl Vocabulary {
    pub fn fit(patents: &[&Patent]) -> Self {
        let mut counts = HashMap::new();
        for tag in patents.iter().flat_map(|patent| tags_of(patent)) {
            *counts.entry(tag).or_insert(0) += 1;
        }
        let common = counts.into_iter().filter(|&(_, count)| count >= FEWEST_PATENTS);
        let mut tags: Vec<_> =
            common.map(|(tag, count)| (tag, 1.0 + (patents.len() as f32 / count as f32).ln())).collect();
        tags.sort_by(|a, b| a.0.cmp(&b.0));
        tags.into()
    }

    pub fn len(&self) -> usize {
        self.tags.len()
    }

    /// Positions and values. The phrases together have unit length.
    pub fn tags(&self, patent: &Patent) -> Vec<(u32, f32)> {
        let known: Vec<_> =
            tags_of(patent).iter().filter_map(|tag| self.positions.get(tag).copied()).collect();
        let rarity = |position: u32| match &self.tags[position as usize] {
            ((Kind::Phrase, _), rarity) => Some(*rarity),
            _ => None,
        };
        let length = known.iter().filter_map(|&position| rarity(position)).map(|r| r * r).sum::<f32>().sqrt();
        known.into_iter().map(|position| (position, rarity(position).map_or(1.0, |r| r / length))).collect()
    }

    pub fn column(&self, position: usize) -> (Term, Column) {
        let (term, spread) = match self.tags[position].0.0 {
            Kind::Owner => (Term::Owner, 0.5),
            Kind::Subclass => (Term::Field, 0.15),
            Kind::Phrase => (Term::Text, 0.35),
        };
        (term, Column { prior: 0.0, spread })
    }
}

fn tags_of(patent: &Patent) -> Vec<Tag> {
    let words: Vec<_> = words(&patent.title).collect();
    let phrases = words.chunks(1).chain(words.windows(2)).map(|phrase| (Kind::Phrase, phrase.join(" ")));
    let subclasses =
        patent.classes.iter().filter_map(|class| Some((Kind::Subclass, class.get(..4)?.to_owned())));
    let owner = patent.owner().map(|owner| (Kind::Owner, owner.to_lowercase()));
    let mut tags: Vec<_> = phrases.chain(subclasses).chain(owner).collect();
    tags.sort_unstable();
    tags.dedup();
    tags
}

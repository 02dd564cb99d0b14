//! Owners, classes and title words that were common enough in training to get a weight of their own.

use std::collections::HashMap;

use citecast_corpus::Patent;
use citecast_shared::Term;
use serde::{Deserialize, Serialize};

use crate::words::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Owner,
    /// A word of the owner's name, which joins subsidiaries and tells universities from companies.
    OwnerName,
    /// An owner in one subclass: its lines of work are not cited alike.
    OwnerSubclass,
    /// An owner with one word of the title.
    OwnerTopic,
    Subclass,
    /// A word of the title, or two in a row.
    Phrase,
}

impl Kind {
    fn fewest_patents(self) -> u32 {
        if self == Self::Phrase { 3 } else { 2 }
    }

    /// How far from zero a tag's weight is expected to lie, before any evidence.
    fn term_and_spread(self) -> (Term, f32) {
        match self {
            Self::Owner => (Term::Owner, 0.3),
            Self::OwnerName | Self::OwnerSubclass | Self::OwnerTopic => (Term::Owner, 0.2),
            Self::Subclass => (Term::Field, 0.15),
            Self::Phrase => (Term::Text, 0.2),
        }
    }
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
        let common = counts.into_iter().filter(|((kind, _), count)| *count >= kind.fewest_patents());
        let mut tags: Vec<_> =
            common.map(|(tag, count)| (tag, 1.0 + (patents.len() as f32 / count as f32).ln())).collect();
        tags.sort_by(|a, b| a.0.cmp(&b.0));
        tags.into()
    }

    pub fn len(&self) -> usize {
        self.tags.len()
    }

    /// Positions and values. The tags of one kind together have unit length, and the rarer count for more.
    pub fn tags(&self, patent: &Patent) -> Vec<(u32, f32)> {
        let known: Vec<_> =
            tags_of(patent).iter().filter_map(|tag| self.positions.get(tag).copied()).collect();
        let rarity = |position: u32| self.tags[position as usize].1;
        let kinds = known.chunk_by(|&a, &b| self.kind(a as usize) == self.kind(b as usize));
        let scaled = kinds.flat_map(|kind| {
            let length = kind.iter().map(|&position| rarity(position).powi(2)).sum::<f32>().sqrt();
            kind.iter().map(move |&position| (position, rarity(position) / length))
        });
        scaled.collect()
    }

    pub fn term_and_spread(&self, position: usize) -> (Term, f32) {
        self.kind(position).term_and_spread()
    }

    fn kind(&self, position: usize) -> Kind {
        self.tags[position].0.0
    }
}

/// Sorted, so each kind's are together.
fn tags_of(patent: &Patent) -> Vec<Tag> {
    let title: Vec<_> = words(&patent.title).collect();
    let subclasses = || patent.classes.iter().filter_map(|class| class.get(..4));
    let phrases = title.chunks(1).chain(title.windows(2)).map(|phrase| (Kind::Phrase, phrase.join(" ")));
    let mut tags: Vec<_> =
        phrases.chain(subclasses().map(|class| (Kind::Subclass, class.to_owned()))).collect();
    if let Some(owner) = patent.lasting_owner_name().map(str::to_lowercase) {
        tags.extend(words(&owner).map(|word| (Kind::OwnerName, word)));
        tags.extend(subclasses().map(|class| (Kind::OwnerSubclass, format!("{owner}|{class}"))));
        tags.extend(title.iter().map(|word| (Kind::OwnerTopic, format!("{owner}|{word}"))));
        tags.push((Kind::Owner, owner));
    }
    tags.sort_unstable();
    tags.dedup();
    tags
}

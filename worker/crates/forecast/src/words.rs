//! The words of a text, and which of them are boilerplate.

use std::collections::{BTreeSet, HashMap};

use citecast_corpus::Patent;
use serde::{Deserialize, Serialize};

/// A word is common if at least one patent in this many has it.
const ONE_IN: usize = 25;

/// In lower case, without single letters.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1).map(str::to_lowercase)
}

/// Such as "method", "wherein" and, in a corpus of medical patents, "patient".
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CommonWords(BTreeSet<String>);

impl CommonWords {
    pub fn fit(patents: &[Patent]) -> Self {
        let mut counts = HashMap::new();
        for word in patents.iter().flat_map(vocabulary) {
            *counts.entry(word).or_insert(0) += 1;
        }
        Self(
            counts
                .into_iter()
                .filter(|(_, count)| count * ONE_IN >= patents.len())
                .map(|(word, _)| word)
                .collect(),
        )
    }

    /// Whether two titles and abstracts have nothing else in common.
    pub fn are_all_that_is_shared(&self, a: &Patent, b: &Patent) -> bool {
        vocabulary(a).intersection(&vocabulary(b)).all(|word| self.0.contains(word))
    }
}

fn vocabulary(patent: &Patent) -> BTreeSet<String> {
    words(&patent.text()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_shared_rare_word_is_more_than_boilerplate() {
        let titled = |title: &str| Patent {
            title: title.into(),
            ..Patent::new("1234567".parse().unwrap(), "2020-01-07".parse().unwrap())
        };
        let common =
            CommonWords::fit(&(0..50).map(|n| titled(&format!("Method for widget{n}"))).collect::<Vec<_>>());
        assert!(common.are_all_that_is_shared(&titled("Method for widget1"), &titled("METHOD for widget2")));
        assert!(!common.are_all_that_is_shared(&titled("Method for widget1"), &titled("Widget1")));
    }
}

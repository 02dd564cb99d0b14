//! The structure of claims: their numbers, what they depend on, and their elements.

use std::collections::BTreeMap;

use crate::terms::terms;

/// Real claims are never nested this deep. It keeps the chains linear in the text.
const DEEPEST: usize = 16;
/// An element with more words than this is cut again, at a comma.
const LONG_ELEMENT: usize = 30;

/// The claims of a pasted application: its last run of lines numbered from 1, or else all of it as one.
pub fn split(text: &str) -> Vec<String> {
    let (mut claims, mut last): (Vec<String>, _) = (Vec::new(), None);
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match (leading_number(line), claims.last_mut()) {
            (Some((1, _)), _) => (claims, last) = (vec![line.to_owned()], Some(1)),
            (Some((number, _)), _) if last.is_some_and(|last| last < number) => {
                claims.push(line.to_owned());
                last = Some(number);
            }
            // The abstract follows the claims in a filing.
            _ if line.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("abstract")) => last = None,
            (_, Some(claim)) if last.is_some() => claim.extend([" ", line]),
            _ => {}
        }
    }
    if claims.is_empty() { vec![text.trim().to_owned()] } else { claims }
}

/// Each claim's number, and its text without the number.
pub fn numbered(claims: &[String]) -> impl Iterator<Item = (u32, &str)> {
    claims.iter().zip(1..).map(|(claim, position)| leading_number(claim).unwrap_or((position, claim.trim())))
}

/// Each claim in full: the claims that it depends on and then its own text, a line for each.
pub fn with_parents(claims: &[String]) -> BTreeMap<u32, String> {
    let mut own = BTreeMap::new();
    for (number, text) in numbered(claims).filter(|(_, text)| !is_cancelled(text)) {
        own.entry(number).or_insert_with(|| (text, parent(text).filter(|&parent| parent < number)));
    }
    let in_full = |claim| {
        let chain = std::iter::successors(Some(claim), |&(_, parent): &(&str, Option<u32>)| {
            own.get(&parent?).copied()
        });
        let mut lines: Vec<&str> = chain.take(DEEPEST).map(|(text, _)| text).collect();
        lines.reverse();
        lines.join("\n")
    };
    own.iter().map(|(&number, &claim)| (number, in_full(claim))).collect()
}

/// A claim's elements, or the sentences and clauses of prose. Each has at least one term.
pub fn elements(text: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut words) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        let rest = &text[at + character.len_utf8()..];
        let next_word = || rest.strip_prefix(char::is_whitespace).map(str::trim_start).unwrap_or_default();
        words += usize::from(character == ' ');
        let ends = match character {
            ';' => true,
            ':' => !next_word().is_empty(),
            '.' => next_word().starts_with(char::is_uppercase),
            ',' => next_word().starts_with("where") || words > LONG_ELEMENT && !next_word().is_empty(),
            _ => false,
        };
        if ends {
            pieces.push(&text[start..at]);
            (start, words) = (at + 1, 0);
        }
    }
    pieces.push(&text[start..]);
    let trimmed =
        pieces.into_iter().map(|piece| piece.trim().trim_start_matches("and ").trim_end_matches('.'));
    trimmed
        .filter(|piece| parent(piece).is_none() || terms(piece).len() > 4)
        .filter(|piece| has_words(piece))
        .collect()
}

fn has_words(text: &str) -> bool {
    terms(text).iter().any(|term| term.stem.contains(char::is_alphabetic))
}

fn leading_number(line: &str) -> Option<(u32, &str)> {
    let line = line.trim();
    let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
    let rest = rest.trim_start().strip_prefix(['.', ')'])?;
    (!rest.starts_with(|c: char| c.is_ascii_digit())).then_some((digits.parse().ok()?, rest.trim_start()))
}

fn is_cancelled(claim: &str) -> bool {
    claim.len() < 20 && claim.to_lowercase().contains("cancel")
}

/// The first claim that this one names.
fn parent(claim: &str) -> Option<u32> {
    let words = || claim.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let names_claim = |word: &str| word.eq_ignore_ascii_case("claim") || word.eq_ignore_ascii_case("claims");
    words().zip(words().skip(1)).find_map(|(word, next)| next.parse().ok().filter(|_| names_claim(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILING: &str = "Drawings\n1. Side view\n2. Top view\nWhat is claimed is:\n1. A kettle comprising:\n  \
        a spout of\n1.5 mm; and a lid.\n2. (Canceled)\n3) The kettle of claim 1, wherein the lid is glass.\n\
        4. The kettle of Claim 3, with a whistle.\nAbstract\nA kettle boils.";

    #[test]
    fn a_dependent_claim_brings_its_parents() {
        let claims = with_parents(&split(FILING));
        assert_eq!(claims.keys().collect::<Vec<_>>(), [&1, &3, &4]);
        assert_eq!(claims[&1], "A kettle comprising: a spout of 1.5 mm; and a lid.");
        assert_eq!(claims[&4].lines().collect::<Vec<_>>()[..2], claims[&3].lines().collect::<Vec<_>>());
        assert_eq!(
            elements(&claims[&3]),
            ["A kettle comprising", "a spout of 1.5 mm", "a lid", "wherein the lid is glass"]
        );
    }

    #[test]
    fn unnumbered_text_is_one_claim_and_a_claim_never_depends_on_a_later_one() {
        assert_eq!(with_parents(&split(" A kettle.\nIt boils. "))[&1], "A kettle.\nIt boils.");
        let circular = ["1. As in claim 2.".to_owned(), "2. As in claim 1.".to_owned()];
        assert_eq!(with_parents(&circular)[&1], "As in claim 2.");
    }
}

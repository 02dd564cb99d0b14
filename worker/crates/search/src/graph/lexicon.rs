//! What the parser knows of English. Claims are formulaic enough that closed word classes and a few
//! endings do the work of a part-of-speech tagger.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::LazyLock,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Introduces something new: "a", "a plurality of".
    Indefinite,
    /// Refers back: "the", "said".
    Definite,
    /// "comprising", "having"
    Containing,
    /// "such as", "selected from"
    Example,
    Preposition,
    Conjunction,
    /// Starts a clause with its own subject: "wherein".
    Clause,
    /// "which", "that"
    Relative,
    /// "is", "can"
    Auxiliary,
    Comma,
    Colon,
    Semicolon,
    Stop,
    /// Nouns, adjectives and verbs.
    Open,
}

pub struct Token {
    /// In lower case. A fixed phrase is one token.
    pub word: String,
    pub span: Range<usize>,
    pub class: Class,
}

/// `None` is for words that say nothing of structure.
const PHRASES: [(Option<Class>, &str); 10] = [
    (
        Some(Class::Indefinite),
        "a, an, another, any, some, no, one, two, three, four, several, multiple, various, plurality of, \
         multiplicity of, pair of, set of, series of, at least one, at least two, one or more, two or more, one of, \
         at least one of, one or more of, two or more of, any of, any one of, other, respective",
    ),
    (
        Some(Class::Definite),
        "the, said, each, each of, every, all, all of, both, this, these, those, such, its, their",
    ),
    (
        Some(Class::Containing),
        "comprising, comprises, comprise, comprised of, including, includes, include, having, has, have, containing, \
         contains, contain, consisting of, consists of, consisting essentially of, composed of, provided with, \
         equipped with",
    ),
    (
        Some(Class::Example),
        "such as, for example, for instance, e g, in the form of, selected from the group consisting of, \
         selected from a group consisting of, selected from the group comprising, is one of",
    ),
    (
        Some(Class::Preposition),
        "of, to, in, on, at, by, for, from, with, within, without, into, onto, over, under, above, below, between, \
         among, through, throughout, via, about, around, along, across, against, toward, towards, upon, during, after, \
         before, behind, beyond, inside, outside, near, than, as, per, using, regarding, based on, based upon, \
         according to, in response to, responsive to, in accordance with, with respect to, relative to, prior to, \
         by means of, in communication with, in contact with, as a function of, in order to, so as to, due to, out of",
    ),
    (Some(Class::Conjunction), "and, or, and/or, nor, but, as well as"),
    (
        Some(Class::Clause),
        "wherein, whereby, where, when, once, whenever, while, if, whether, until, unless, because, so that, such that, \
         in which, characterized in that, characterised in that",
    ),
    (Some(Class::Relative), "which, that, who, whose, it, they, them, there"),
    (
        Some(Class::Auxiliary),
        "is, are, be, being, been, was, were, can, may, will, would, could, should, must, do, does, has been, have been",
    ),
    (
        None,
        "further, also, then, thus, not, only, either, at least, at least in part, in part, the steps of, the step of, \
         steps of, the following steps, the following, the acts of, in combination, more, most, less, very, so, up, \
         together, thereof, therein, thereon, thereto, therefrom, therewith, thereby, therefor, thereafter, \
         therebetween, therethrough, herein, etc, i e, each other, one another",
    ),
];
const LONGEST_PHRASE: usize = 6;

static CLASSES: LazyLock<HashMap<&str, Option<Class>>> = LazyLock::new(|| {
    let entries = |(class, list): (_, &'static str)| list.split(", ").map(move |phrase| (phrase, class));
    PHRASES.into_iter().flat_map(entries).collect()
});

/// The beginnings of the fixed phrases, so that most words need one look-up.
static BEGINNINGS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    CLASSES.keys().flat_map(|phrase| phrase.match_indices(' ').map(|(at, _)| &phrase[..at])).collect()
});

macro_rules! word_list {
    ($name:ident, $words:literal) => {
        static $name: LazyLock<HashSet<&str>> = LazyLock::new(|| $words.split_whitespace().collect());
    };
}

// Verbs that are seldom nouns.
word_list!(
    VERBS,
    "accept activate adjust allow analyze apply assign calculate carry cause collect communicate compare compute \
     connect convert correspond create define deliver depend describe detect determine emit enable engage establish \
     evaluate exceed execute extend extract generate hold identify indicate initiate maintain make modify move obtain \
     occur operate perform permit predict prevent produce provide receive reduce relate remove represent retrieve \
     rotate satisfy select send specify store surround transmit utilize verify"
);
word_list!(
    PARTICIPLES,
    "sent made held built given known shown taken drawn written chosen driven kept found fed worn operable adjacent \
     indicative representative opposite capable proximate greater higher lower larger smaller different similar \
     equal parallel perpendicular available accessible executable usable movable rotatable suitable sufficient \
     relevant operative responsive specific remote separate distinct"
);
word_list!(
    AGENTS,
    "apparatus assembly circuit circuitry component device element engine mean mechanism member method module part \
     portion section step surface system unit"
);
word_list!(
    NOUNS,
    "housing bearing opening coating casing spring ring string setting building ceiling tubing wiring winding fitting \
     coupling training learning mapping rating ranking listing reading recording meaning warning heading timing \
     thing spacing encoding embedding speed seed feed bed need led assembly supply family anomaly reply apply poly \
     subassembly"
);

/// "coupled", "sent" or "adjacent": after a noun, it starts a statement about that noun.
pub fn is_participle(word: &str) -> bool {
    (word.ends_with("ed") && !NOUNS.contains(word)) || PARTICIPLES.contains(word)
}

pub fn is_gerund(word: &str) -> bool {
    word.ends_with("ing") && !NOUNS.contains(word)
}

/// "specifying" or "generating".
pub fn is_gerund_of_verb(word: &str) -> bool {
    word.strip_suffix("ing")
        .is_some_and(|base| VERBS.contains(base) || VERBS.contains(format!("{base}e").as_str()))
}

/// It ends names such as "signal generating unit".
pub fn is_agent(word: &str) -> bool {
    AGENTS.contains(singular(word).as_str())
}

pub fn is_plain_verb(word: &str) -> bool {
    VERBS.contains(word)
}

/// "detects" or "identifies".
pub fn is_finite_verb(word: &str) -> bool {
    word.ends_with('s') && VERBS.contains(singular(word).as_str())
}

pub fn singular(word: &str) -> String {
    let kept = ["ss", "us", "is"].iter().any(|ending| word.ends_with(ending));
    let hissing = ["sses", "ches", "shes", "xes"].iter().any(|ending| word.ends_with(ending));
    match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        (Some(stem), _) => format!("{stem}y"),
        (_, Some(stem)) if !kept => stem[..stem.len() - usize::from(hissing)].to_owned(),
        _ => word.to_owned(),
    }
}

/// Adverbs, enumerators, reference numerals and references to claims are left out.
pub fn tokens(text: &str) -> Vec<Token> {
    let words = words(text);
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = words.get(at) {
        let (length, phrase, class) = longest_phrase(&words[at..]);
        let span = first.span.start..words[at + length - 1].span.end;
        let is_noise = class == Some(Class::Open)
            && (phrase.ends_with("ly") && !NOUNS.contains(phrase.as_str())
                || !phrase.contains(char::is_alphabetic));
        let is_enumerator = text[span.end..].starts_with(')') && span.len() <= 3;
        if matches!(phrase.as_str(), "claim" | "claims") && words.get(at + 1).is_some_and(is_number) {
            let is_citing =
                |token: &mut Token| token.class == Class::Preposition || is_citing_word(&token.word);
            while tokens.pop_if(is_citing).is_some() {}
        } else if let Some(class) = class.filter(|_| !is_noise && !is_enumerator) {
            tokens.push(Token { word: phrase, span, class });
        }
        at += length;
    }
    tokens
}

fn is_number(token: &Token) -> bool {
    token.word.starts_with(|c: char| c.is_ascii_digit())
}

fn is_citing_word(word: &str) -> bool {
    matches!(
        word,
        "claimed" | "recited" | "defined" | "described" | "set" | "forth" | "any of" | "any one of"
    )
}

fn longest_phrase(words: &[Token]) -> (usize, String, Option<Class>) {
    let mut phrase = words[0].word.clone();
    let mut longest =
        (1, phrase.len(), CLASSES.get(phrase.as_str()).copied().unwrap_or(Some(words[0].class)));
    for (length, next) in (2..=LONGEST_PHRASE).zip(&words[1..]) {
        if !BEGINNINGS.contains(phrase.as_str()) {
            break;
        }
        phrase.extend([" ", &next.word]);
        if let Some(&class) = CLASSES.get(phrase.as_str()) {
            longest = (length, phrase.len(), class);
        }
    }
    phrase.truncate(longest.1);
    (longest.0, phrase, longest.2)
}

fn words(text: &str) -> Vec<Token> {
    let (mut words, mut start) = (Vec::new(), None);
    let mut push = |span: Range<usize>, class| {
        words.push(Token { word: text[span.clone()].to_lowercase(), span, class })
    };
    for (at, character) in text.char_indices().chain([(text.len(), ' ')]) {
        let next = text.get(at + character.len_utf8()..).and_then(|rest| rest.chars().next());
        let joins = "-/'’".contains(character) && start.is_some() && next.is_some_and(char::is_alphanumeric);
        if character.is_alphanumeric() || joins {
            start.get_or_insert(at);
            continue;
        }
        let word = start.take().map(|start| start..at);
        let after_initial = word.as_ref().is_some_and(|word| word.len() == 1) && next != Some('\n');
        word.into_iter().for_each(|word| push(word, Class::Open));
        match character {
            ',' => push(at..at + 1, Class::Comma),
            ':' => push(at..at + 1, Class::Colon),
            ';' => push(at..at + 1, Class::Semicolon),
            '.' if next.is_none_or(char::is_whitespace) && !after_initial => push(at..at + 1, Class::Stop),
            _ => {}
        }
    }
    words
}

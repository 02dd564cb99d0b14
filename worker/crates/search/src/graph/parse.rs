//! Text to invention graph, in one pass.
//!
//! A run of open-class words holds noun phrases and verbs. Each noun phrase is a feature, or a mention of
//! an earlier one. The words between two phrases say how the second is related, and to what.

use std::collections::{HashMap, HashSet};

use citecast_shared::search::{Feature, InventionGraph, Relation, RelationKind};

use super::lexicon::{
    Class, Token, is_agent, is_finite_verb, is_gerund, is_gerund_of_verb, is_participle, is_plain_verb,
    singular, tokens,
};

/// In words. A longer run, such as a table, is cut.
const LONGEST_NAME: usize = 8;
/// A relation is named by the last few words before its object.
const MOST_WORDS: usize = 4;

/// Any text has a graph, if only an empty one.
pub fn parse(text: &str) -> InventionGraph {
    let tokens = tokens(text);
    let mut parser = Parser::default();
    // The tokens since the last noun phrase start at `gap`.
    let (mut at, mut gap) = (0, 0);
    while at < tokens.len() {
        let length = parser.noun_phrase(&tokens, at);
        if length > 0 {
            let feature = parser.mention(text, &tokens[at..at + length], is_definite(&tokens[gap..at]));
            parser.relate(&tokens[gap..at], feature);
            gap = at + length;
        }
        at += length.max(1);
    }
    parser.graph
}

#[derive(Default)]
struct Parser {
    graph: InventionGraph,
    by_name: HashMap<String, usize>,
    /// By the shorter names that may refer back: "motor" or "first motor" for "first electric motor".
    by_short_name: HashMap<String, usize>,
    stated: HashSet<(usize, usize, RelationKind)>,
    previous: Option<usize>,
    /// What the current clause is about.
    subject: usize,
    /// What the elements between semicolons belong to.
    whole: Option<usize>,
    /// What the last "comprising" or "having" of this element spoke of.
    container: Option<usize>,
    /// What "and" would continue.
    last: Option<Relation>,
}

fn is_definite(gap: &[Token]) -> bool {
    let determiners = gap.iter().rev().take_while(|token| is_determiner(token));
    determiners.into_iter().any(|token| token.class == Class::Definite)
}

fn is_determiner(token: &Token) -> bool {
    matches!(token.class, Class::Definite | Class::Indefinite)
}

fn key(words: &[Token]) -> String {
    words.iter().map(|token| singular(&token.word)).collect::<Vec<_>>().join(" ")
}

impl Parser {
    /// How many tokens from `at` make a noun phrase; none if a verb or a closed-class word is there.
    fn noun_phrase(&self, tokens: &[Token], at: usize) -> usize {
        let open =
            tokens[at..].iter().take(LONGEST_NAME).take_while(|token| token.class == Class::Open).count();
        let (run, after) = (&tokens[at..at + open], tokens.get(at + open));
        if run.is_empty() || starts_with_verb(&tokens[..at], run, after) {
            return 0;
        }
        let refers_back = at > 0 && tokens[at - 1].class == Class::Definite;
        let is_verb = |place: usize| {
            let (word, is_last) = (run[place].word.as_str(), place + 1 == run.len());
            let follows_antecedent = || refers_back && self.by_name.contains_key(&key(&run[..place]));
            is_finite_verb(word)
                || is_last && (after.is_some_and(is_determiner) || is_participle(word))
                || is_last
                    && is_gerund(word)
                    && after.is_some_and(|t| t.class == Class::Preposition && t.word != "of")
                || !is_last && is_gerund(word) && singular(&run[place - 1].word) != run[place - 1].word
                || is_gerund_of_verb(word) && !is_agent(&run[run.len() - 1].word)
                || word != singular(word) && follows_antecedent() && !self.by_name.contains_key(&key(run))
        };
        (1..run.len()).find(|&place| is_verb(place)).unwrap_or(run.len())
    }

    fn mention(&mut self, text: &str, words: &[Token], definite: bool) -> usize {
        let name = key(words);
        let span = words[0].span.start..words[words.len() - 1].span.end;
        let antecedent = || {
            // "the received signal" is the signal that was received.
            let unqualified = (words.len() > 1 && is_participle(&words[0].word)).then(|| key(&words[1..]));
            let names = [Some(name.clone()), unqualified].into_iter().flatten();
            names.into_iter().find_map(|name| self.by_name.get(&name).or(self.by_short_name.get(&name)))
        };
        let known = if definite { antecedent() } else { self.by_name.get(&name) };
        if let Some(&feature) = known {
            self.graph.features[feature].mentions.push(span);
            return feature;
        }
        let feature = self.graph.features.len();
        for start in 1..words.len() {
            let tail = key(&words[start..]);
            self.by_short_name.insert(format!("{} {tail}", key(&words[..1])), feature);
            self.by_short_name.insert(tail, feature);
        }
        self.by_name.insert(name, feature);
        let name = text[span.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
        self.graph.features.push(Feature { name, mentions: vec![span] });
        feature
    }

    /// Reads the words before `feature`.
    fn relate(&mut self, gap: &[Token], feature: usize) {
        let Some(previous) = self.previous.replace(feature) else { return };
        let last = |classes: &[Class]| gap.iter().rposition(|token| classes.contains(&token.class));
        let breaks =
            [Class::Containing, Class::Example, Class::Semicolon, Class::Colon, Class::Clause, Class::Stop];
        let turn = last(&breaks);
        let said = &gap[turn.map_or(0, |at| at + 1)..];
        let is_stated = |token: &&Token| matches!(token.class, Class::Open | Class::Preposition);
        let words: Vec<&str> = said.iter().filter(is_stated).map(|token| token.word.as_str()).collect();
        let has_verb = said.iter().any(|token| token.class == Class::Open);
        let listed = if words.is_empty() { RelationKind::Part } else { RelationKind::Function };

        if let Some(at) = last(&[Class::Containing]) {
            let is_finite = !gap[at].word.ends_with("ing") && at == 0
                || gap[..at].iter().any(|t| t.class == Class::Conjunction);
            let owner = if self.whole.is_none() || is_finite { self.subject } else { previous };
            if self.whole.is_none() || last(&[Class::Colon]).is_some() {
                self.whole = Some(owner);
            }
            self.container = Some(owner);
        } else if last(&[Class::Colon]).is_some() {
            self.whole = Some(self.subject);
        }
        let link = match turn.map(|at| gap[at].class) {
            Some(Class::Example) => Some((previous, RelationKind::Example)),
            Some(Class::Containing) => self.container.map(|owner| (owner, listed)),
            Some(Class::Colon | Class::Semicolon) => {
                self.container = None;
                let is_about_known = words.is_empty() && is_definite(gap);
                (!is_about_known).then(|| (self.whole.unwrap_or(0), listed))
            }
            Some(_) => {
                self.container = None;
                has_verb.then_some((self.subject, RelationKind::Function))
            }
            None => return self.continue_clause(gap, &words, previous, feature),
        };
        self.last = None;
        match link {
            Some((from, kind)) => {
                self.subject = if kind == RelationKind::Part { feature } else { from };
                self.state(from, feature, kind, &words);
            }
            None => self.subject = feature,
        }
    }

    fn continue_clause(&mut self, gap: &[Token], words: &[&str], previous: usize, feature: usize) {
        let has = |class| gap.iter().any(|token| token.class == class);
        match words {
            [] if has(Class::Auxiliary) => self.state(self.subject, feature, RelationKind::Example, &[]),
            // "a housing, the housing having", or "determining that the signal".
            [] if !has(Class::Conjunction) && (is_definite(gap) || !has(Class::Comma)) => {
                self.subject = feature
            }
            [] => {
                match (self.container.filter(|_| has(Class::Comma) && !is_definite(gap)), self.last.clone()) {
                    (Some(container), Some(last))
                        if last.kind != RelationKind::Example && last.from != container =>
                    {
                        self.subject = feature;
                        self.state(container, feature, RelationKind::Part, &[]);
                    }
                    (_, Some(last)) => {
                        if last.kind == RelationKind::Part {
                            self.subject = feature;
                        }
                        self.state(last.from, feature, last.kind, &[&last.words]);
                    }
                    // "In a computer system, a method"
                    _ => self.subject = feature,
                }
            }
            ["of"] if is_definite(gap) => {
                let continued = self.last.take();
                self.state(feature, previous, RelationKind::Part, &[]);
                self.last = continued;
            }
            _ => {
                let about_subject =
                    matches!(gap[0].class, Class::Conjunction | Class::Comma | Class::Auxiliary)
                        || is_finite_verb(&gap[0].word)
                        || has(Class::Open) && matches!(gap[0].word.as_str(), "to" | "for");
                let from = if about_subject { self.subject } else { previous };
                self.state(from, feature, RelationKind::Function, words);
            }
        }
    }

    fn state(&mut self, from: usize, to: usize, kind: RelationKind, words: &[&str]) {
        let relation =
            Relation { from, to, kind, words: words[words.len().saturating_sub(MOST_WORDS)..].join(" ") };
        if from != to && self.stated.insert((from, to, kind)) {
            self.graph.relations.push(relation.clone());
        }
        self.last = Some(relation);
    }
}

fn starts_with_verb(before: &[Token], run: &[Token], after: Option<&Token>) -> bool {
    let (word, alone) = (run[0].word.as_str(), run.len() == 1);
    let previous = before.last();
    // "a first and a second valve", "each coupled to"
    if alone && (is_participle(word) || matches!(word, "first" | "second" | "third" | "same")) {
        return true;
    }
    if let Some(determiner) = previous.filter(|token| is_determiner(token)) {
        return determiner.word == "each" && is_gerund_of_verb(word);
    }
    let opening = before.iter().rev().take(2).find(|token| token.class != Class::Conjunction);
    let starts_step = opening.is_some_and(|token| matches!(token.class, Class::Colon | Class::Semicolon));
    let is_infinitive = match before {
        [.., purpose, to] if to.word == "to" => {
            matches!(purpose.word.as_str(), "configured" | "adapted" | "operable" | "arranged" | "programmed")
        }
        _ => false,
    };
    let after_noun = previous.is_some_and(|token| token.class == Class::Open);
    is_infinitive
        || starts_step && word.ends_with("ing")
        || is_plain_verb(word)
        || is_finite_verb(word)
        || is_gerund(word) && (alone || !after_noun || !previous.is_some_and(|token| is_gerund(&token.word)))
        || alone && after.is_some_and(is_determiner)
        || previous.is_some_and(|token| matches!(token.class, Class::Auxiliary | Class::Relative))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn statements(text: &str) -> Vec<String> {
        let InventionGraph { features, relations } = parse(text);
        let name = |feature: usize| &features[feature].name;
        relations.iter().map(|r| format!("{} -{}- {}", name(r.from), r.kind.name(), name(r.to))).collect()
    }

    #[test]
    fn a_claim_becomes_parts_examples_and_functions() {
        let claim = "A snow thrower comprising: an electric motor having a shaft and a rotor; an auger coupled to \
                     said shaft; and a handle for steering the thrower, wherein the motor drives a fan, such as an \
                     impeller.\nThe snow thrower of claim 1, wherein the handle includes a grip (12).";
        let expected = [
            "snow thrower -part- electric motor",
            "electric motor -part- shaft",
            "electric motor -part- rotor",
            "snow thrower -part- auger",
            "auger -function- shaft",
            "snow thrower -part- handle",
            "handle -function- snow thrower",
            "electric motor -function- fan",
            "fan -example- impeller",
            "handle -part- grip",
        ];
        assert_eq!(statements(claim), expected);
        let mentions = &parse(claim).features[1].mentions;
        assert_eq!(
            mentions.iter().map(|span| &claim[span.clone()]).collect::<Vec<_>>(),
            ["electric motor", "motor"]
        );
    }

    #[test]
    fn a_method_acts_on_the_objects_of_its_steps() {
        let claim = "A method comprising the steps of: (a) receiving sensor data; and (b) filtering the received data.";
        assert_eq!(statements(claim), ["method -function- sensor data"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_has_a_sound_graph(
            text in "((a|the|of|claim 1|comprising|and|is|wherein|valves?|İß|coupled|to|\\PC{0,3})[ ,;:.)-]{1,2}){0,40}"
        ) {
            let InventionGraph { features, relations } = parse(&text);
            prop_assert!(features.iter().flat_map(|f| &f.mentions).all(|span| text.get(span.clone()).is_some()));
            prop_assert!(relations.iter().all(|r| r.from != r.to && r.from.max(r.to) < features.len()));
            prop_assert!(crate::claims::elements(&text).iter().all(|element| !element.is_empty()));
        }
    }
}

//! Titles, abstracts and claims in the manner of a patent attorney.

use rand::{RngExt, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::topic::{Idea, Topic};

/// The words that one patent is about.
pub(super) struct Subject {
    system: &'static str,
    feature: &'static str,
    task: &'static str,
    other_task: &'static str,
    benefit: &'static str,
    /// Borrowed from another idea in the topic.
    second_feature: &'static str,
    second_task: &'static str,
    parts: [&'static str; 3],
    signals: [&'static str; 2],
}

impl Subject {
    pub fn new(topic: &Topic, idea: &Idea, random: &mut ChaCha8Rng) -> Self {
        let others: Vec<_> = topic.ideas.iter().filter(|other| other.feature != idea.feature).collect();
        let second = *others.choose(random).expect("a topic has several ideas");
        let (task, other_task) =
            if random.random() { (idea.task, idea.other_task) } else { (idea.other_task, idea.task) };
        Self {
            system: topic.systems.choose(random).expect("a topic has systems"),
            feature: idea.feature,
            task,
            other_task,
            benefit: idea.benefit,
            second_feature: second.feature,
            second_task: second.task,
            parts: topic.parts.sample_array(random).expect("a topic has several parts"),
            signals: topic.signals.sample_array(random).expect("a topic has several signals"),
        }
    }

    pub fn title(&self, random: &mut ChaCha8Rng) -> String {
        let Self { system, feature, parts: [part, ..], signals: [signal, _], .. } = *self;
        let doing = gerund(self.task);
        capitalised(&match random.random_range(0..11) {
            0 => format!("{system} with {feature}"),
            1 => format!("{feature} for {}", a(system)),
            2 => format!("method and apparatus for {doing}"),
            3 => format!("{doing} using {}", a(feature)),
            4 => format!("systems and methods for {doing} based on {signal}"),
            5 => format!("{system} having {} and {}", a(feature), a(part)),
            6 => format!("{system} and method of {doing}"),
            7 => format!("{feature} for {doing}"),
            8 => format!("{doing} and {}", gerund(self.other_task)),
            9 => format!("{system} with {feature} responsive to {signal}"),
            _ => format!("{feature} and {system} including the same"),
        })
    }

    pub fn abstract_text(&self, random: &mut ChaCha8Rng) -> String {
        let Self { system, feature, task, other_task, benefit, second_task, .. } = *self;
        let ([first, second, third], [signal, other_signal]) = (self.parts, self.signals);
        let (a_system, a_feature, a_first, a_second) = (a(system), a(feature), a(first), a(second));
        let (doing, a_second_feature) = (gerund(task), a(self.second_feature));
        let opening = match random.random_range(0..5) {
            0 => format!("{a_system} includes {a_first}, {a_second} and {a_feature} configured to {task}."),
            1 => format!(
                "Techniques are described for {doing}. In one example, {a_system} has {a_first} and {a_feature}."
            ),
            2 => format!("Disclosed is {a_system} in which {a_feature} cooperates with {a_first} to {task}."),
            3 => format!(
                "A method of {doing} uses {a_system} that is provided with {a_feature} and {a_first}."
            ),
            _ => {
                format!("The disclosure relates to {a_feature} for {a_system}, and in particular to {doing}.")
            }
        };
        let working = match random.random_range(0..4) {
            0 => format!("The {signal} is measured during operation and compared with a reference value."),
            1 => format!(
                "When the {signal} leaves a predetermined range, the {feature} serves to {other_task}."
            ),
            2 => {
                format!("The {feature} is coupled to {} and is selected according to the {signal}.", a(third))
            }
            _ => format!(
                "Successive readings of the {signal} and the {other_signal} are combined to {other_task}."
            ),
        };
        let variant = match random.random_range(0..5) {
            0 => format!(" In some embodiments, {a_second_feature} is added to {second_task}."),
            1 => {
                format!(" The {system} may also {other_task} in response to a change in the {other_signal}.")
            }
            2 => format!(" Optionally, {} is arranged between the {feature} and {a_second}.", a(third)),
            3 => format!(" Related methods of {} are also provided.", gerund(other_task)),
            _ => String::new(),
        };
        let subject =
            ["The arrangement", "This approach", "The resulting design"].choose(random).expect("three");
        format!("{} {working}{variant} {subject} {benefit}.", capitalised(&opening))
    }

    /// A claim to the apparatus and then one to its use, each followed by claims that depend on it.
    pub fn claims(&self, count: usize, random: &mut ChaCha8Rng) -> Vec<String> {
        let Self { system, feature, task, other_task, second_task, .. } = *self;
        let ([first, second, third], [signal, other_signal]) = (self.parts, self.signals);
        let (a_system, a_feature, a_first, a_second) = (a(system), a(feature), a(first), a(second));
        let apparatus = format!(
            "{} comprising: {a_first}; {a_second} coupled to the {first}; and {a_feature} configured to {task} \
             based on {}.",
            capitalised(&a_system),
            a(signal)
        );
        let method = format!(
            "A method comprising: providing {a_system} having {a_first}, {a_second} and {a_feature}; determining {}; \
             and {} with the {feature}.",
            a(signal),
            gerund(task)
        );
        let mut claims = Vec::with_capacity(count);
        let apparatus_claims = if count < 8 { count } else { count.div_ceil(2) };
        for (head, noun, size) in
            [(apparatus, system, apparatus_claims), (method, "method", count - apparatus_claims)]
        {
            let parent = claims.len() + 1;
            claims.extend((size > 0).then(|| format!("{parent}. {head}")));
            for limit in rand::seq::index::sample(random, LIMITS, size.saturating_sub(1).min(LIMITS)) {
                let amount = random.random_range(2..40);
                let limit = match limit {
                    0 => format!("wherein the {feature} is further configured to {other_task}"),
                    1 => format!("wherein {} is coupled to the {second}", a(third)),
                    2 => format!("wherein the {signal} is sampled at least {amount} times per second"),
                    3 => format!("wherein {} is provided to {second_task}", a(self.second_feature)),
                    4 => format!("wherein the {signal} is corrected for {}", a(other_signal)),
                    5 => format!(
                        "wherein an alert is issued when the {signal} changes by more than {amount} percent"
                    ),
                    6 => format!("wherein the {feature} is integrated with the {first}"),
                    7 => format!("wherein the {signal} is averaged over {amount} successive readings"),
                    8 => format!("wherein the {second} is replaceable independently of the {feature}"),
                    9 => format!("wherein a history of the {signal} is stored in a memory"),
                    10 => format!("wherein the {first} is one of a plurality arranged in parallel"),
                    _ => format!("wherein the {signal} is compared with a threshold that adapts over time"),
                };
                claims.push(format!("{}. The {noun} of claim {parent}, {limit}.", claims.len() + 1));
            }
        }
        claims
    }
}

/// The kinds of dependent claim.
const LIMITS: usize = 12;
pub(super) const MOST_CLAIMS: usize = 2 * (LIMITS + 1);

fn a(noun: &str) -> String {
    let sounds_like_vowel = noun.starts_with(['a', 'e', 'i', 'o', 'u']) && !noun.starts_with("ur");
    format!("{} {noun}", if sounds_like_vowel { "an" } else { "a" })
}

fn capitalised(text: &str) -> String {
    text[..1].to_ascii_uppercase() + &text[1..]
}

/// "shape a pulse" as "shaping a pulse".
fn gerund(task: &str) -> String {
    let (verb, object) = task.split_once(' ').expect("a task is a verb and its object");
    let stem = match verb {
        "control" | "shed" | "shut" | "trim" | "skip" | "swap" | "flag" | "remap" | "offset" | "program"
        | "transfer" => {
            format!("{verb}{}", &verb[verb.len() - 1..])
        }
        _ => verb.strip_suffix('e').unwrap_or(verb).to_owned(),
    };
    format!("{stem}ing {object}")
}

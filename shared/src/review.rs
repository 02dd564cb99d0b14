//! Review decisions, as a log that only grows.
//!
//! Each event names the events that its writer saw and meant to replace. The events that nothing
//! replaces are a patent's heads. Merging two logs is their union, so it can happen in any order and any
//! number of times; heads that disagree are a conflict, which lasts until an event replaces them all.
//! Clocks decide only which side of a conflict is shown first.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Id, PatentNumber};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Keep,
    Maybe,
    Drop,
}

impl Verdict {
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Keep => "keep",
            Self::Maybe => "maybe",
            Self::Drop => "drop",
        }
    }
}

/// Everything a reviewer says about a patent. The default says nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Decision {
    pub verdict: Option<Verdict>,
    pub note: String,
    pub tags: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct ReviewEvent {
    pub id: Id,
    pub list: Id,
    pub patent_id: PatentNumber,
    #[serde(flatten)]
    pub decision: Decision,
    /// Who recorded it. A server with sign-in puts the signed-in name here, whatever was sent.
    #[serde(default)]
    pub reviewer: String,
    /// The name that it was written under, if that was another: as in a colleague's offline copy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_behalf_of: Option<String>,
    pub at: DateTime<Utc>,
    /// [`ReviewLog::head_ids`] as the writer saw them.
    #[serde(default)]
    pub replaces: Vec<Id>,
}

#[derive(Debug, thiserror::Error)]
#[error("the decision on {patent_id} {problem}")]
pub struct InvalidEvent {
    patent_id: PatentNumber,
    problem: String,
}

impl ReviewEvent {
    /// In characters.
    pub const MAX_NOTE: usize = 10_000;
    /// In characters, for a tag or a reviewer's name.
    pub const MAX_NAME: usize = 100;
    pub const MAX_TAGS: usize = 50;

    /// Makes `name` answer for it, and keeps the name that it was written under.
    pub fn sign(&mut self, name: &str) {
        self.on_behalf_of =
            Some(self.writer().to_owned()).filter(|writer| !["", name].contains(&writer.trim()));
        self.reviewer = name.to_owned();
    }

    /// Whether `other` is this event again, whoever signed either.
    pub fn repeats(&self, other: &Self) -> bool {
        let unsigned = |event: &Self| Self {
            reviewer: event.writer().trim().to_owned(),
            on_behalf_of: None,
            ..event.clone()
        };
        unsigned(self) == unsigned(other)
    }

    /// Both names, as they are shown.
    pub fn author(&self) -> String {
        match &self.on_behalf_of {
            Some(writer) => format!("{} for {writer}", self.reviewer),
            None => self.reviewer.clone(),
        }
    }

    fn writer(&self) -> &str {
        self.on_behalf_of.as_ref().unwrap_or(&self.reviewer)
    }

    pub fn check(&self) -> Result<(), InvalidEvent> {
        let Decision { note, tags, .. } = &self.decision;
        let mut names = tags.iter().chain([&self.reviewer]).chain(&self.on_behalf_of);
        let problem = if self.reviewer.trim().is_empty() {
            "has no reviewer's name".to_owned()
        } else if note.chars().count() > Self::MAX_NOTE {
            format!("has a note of more than {} characters", Self::MAX_NOTE)
        } else if tags.len() > Self::MAX_TAGS {
            format!("has more than {} tags", Self::MAX_TAGS)
        } else if names.any(|name| name.chars().count() > Self::MAX_NAME) {
            format!("has a tag or name of more than {} characters", Self::MAX_NAME)
        } else {
            return Ok(());
        };
        Err(InvalidEvent { patent_id: self.patent_id.clone(), problem })
    }
}

/// Where the review of one patent stands.
#[derive(Debug, Clone, PartialEq)]
pub struct Review<'a> {
    /// The newest head.
    pub current: &'a ReviewEvent,
    /// The heads that disagree with it, newest first. Any at all is a conflict.
    pub rivals: Vec<&'a ReviewEvent>,
}

/// The events of one list.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReviewLog {
    /// Oldest first, by the writers' clocks.
    events: BTreeMap<PatentNumber, Vec<ReviewEvent>>,
}

impl ReviewLog {
    /// Adds the events that are not here yet, and counts them.
    pub fn merge(&mut self, events: impl IntoIterator<Item = ReviewEvent>) -> usize {
        let mut added = 0;
        for event in events {
            let history = self.events.entry(event.patent_id.clone()).or_default();
            if history.iter().all(|known| known.id != event.id) {
                let place = history.partition_point(|known| (known.at, &known.id) < (event.at, &event.id));
                history.insert(place, event);
                added += 1;
            }
        }
        added
    }

    pub fn events(&self) -> impl Iterator<Item = &ReviewEvent> {
        self.events.values().flatten()
    }

    /// Oldest first.
    pub fn history(&self, patent: &PatentNumber) -> &[ReviewEvent] {
        self.events.get(patent).map_or(&[], Vec::as_slice)
    }

    pub fn review(&self, patent: &PatentNumber) -> Option<Review<'_>> {
        let mut heads = self.heads(patent);
        // Only an edited file has no head: its events replace each other in a circle.
        let current = heads.next().or(self.history(patent).last())?;
        Some(Review { current, rivals: heads.filter(|head| head.decision != current.decision).collect() })
    }

    pub fn reviews(&self) -> impl Iterator<Item = Review<'_>> {
        self.events.keys().filter_map(|patent| self.review(patent))
    }

    /// What a new event about `patent` replaces.
    pub fn head_ids(&self, patent: &PatentNumber) -> Vec<Id> {
        self.heads(patent).map(|head| head.id.clone()).collect()
    }

    /// The decision that `event` replaced. To undo the event, record this again.
    pub fn before(&self, event: &ReviewEvent) -> Decision {
        let replaced = self.history(&event.patent_id).iter().rfind(|old| event.replaces.contains(&old.id));
        replaced.map(|old| old.decision.clone()).unwrap_or_default()
    }

    /// Newest first.
    fn heads<'a>(&'a self, patent: &PatentNumber) -> impl Iterator<Item = &'a ReviewEvent> + use<'a> {
        let history = self.history(patent);
        let replaced: BTreeSet<_> = history.iter().flat_map(|event| &event.replaces).collect();
        history.iter().rev().filter(move |event| !replaced.contains(&event.id))
    }
}

impl FromIterator<ReviewEvent> for ReviewLog {
    fn from_iter<I: IntoIterator<Item = ReviewEvent>>(events: I) -> Self {
        let mut log = Self::default();
        log.merge(events);
        log
    }
}

/// The answer to posting events.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct MergeReport {
    pub added: u32,
    pub already_known: u32,
    /// The posted patents that are now in conflict.
    pub conflicts: Vec<PatentNumber>,
}

#[cfg(test)]
pub(crate) mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// An event written at `second` by someone who has seen `log`.
    pub(crate) fn decide(log: &ReviewLog, patent: &str, verdict: Verdict, second: u32) -> ReviewEvent {
        let patent_id: PatentNumber = patent.parse().unwrap();
        ReviewEvent {
            id: Id::from_random(second.into()),
            list: Id::desk(),
            replaces: log.head_ids(&patent_id),
            patent_id,
            decision: Decision { verdict: Some(verdict), ..Decision::default() },
            reviewer: "A".into(),
            on_behalf_of: None,
            at: DateTime::from_timestamp(second.into(), 0).unwrap(),
        }
    }

    fn verdicts(log: &ReviewLog) -> Vec<Verdict> {
        let review = log.reviews().next().unwrap();
        [review.current].iter().chain(&review.rivals).filter_map(|event| event.decision.verdict).collect()
    }

    #[test]
    fn a_replacement_wins_even_from_a_slow_clock() {
        let mut log = ReviewLog::default();
        log.merge([decide(&log, "7000001", Verdict::Keep, 50)]);
        let second = decide(&log, "7000001", Verdict::Drop, 10);
        log.merge([second.clone()]);
        assert_eq!(verdicts(&log), [Verdict::Drop]);
        assert_eq!(log.before(&second).verdict, Some(Verdict::Keep));
    }

    #[test]
    fn a_conflict_keeps_both_sides_until_someone_has_seen_both() {
        let mut log = ReviewLog::default();
        log.merge([decide(&log, "7000001", Verdict::Keep, 1), decide(&log, "7000001", Verdict::Drop, 2)]);
        assert_eq!(verdicts(&log), [Verdict::Drop, Verdict::Keep]);
        log.merge([decide(&log, "7000001", Verdict::Maybe, 3)]);
        assert_eq!(verdicts(&log), [Verdict::Maybe]);
        assert_eq!(log.events().count(), 3);
    }

    #[test]
    fn reviewers_who_agree_are_not_in_conflict() {
        let mut log = ReviewLog::default();
        log.merge([decide(&log, "7000001", Verdict::Keep, 1), decide(&log, "7000001", Verdict::Keep, 2)]);
        assert_eq!(verdicts(&log), [Verdict::Keep]);
    }

    #[test]
    fn signing_names_the_signer_and_leaves_it_the_same_event() {
        let written = decide(&ReviewLog::default(), "7000001", Verdict::Keep, 1);
        let mut event = written.clone();
        for (signer, author) in [("B", "B for A"), ("C", "C for A"), ("A", "A")] {
            event.sign(signer);
            assert_eq!((event.author().as_str(), event.repeats(&written)), (author, true));
        }
        assert!(!ReviewEvent { reviewer: "B".into(), ..event }.repeats(&written));
    }

    #[test]
    fn limits_are_enforced() {
        let mut event = decide(&ReviewLog::default(), "7000001", Verdict::Keep, 1);
        event.decision.note = "é".repeat(ReviewEvent::MAX_NOTE);
        assert!(event.check().is_ok());
        event.decision.note.push('x');
        assert!(event.check().unwrap_err().to_string().contains("note"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn merging_is_a_union_in_any_order(steps in prop::collection::vec((0..2usize, 0..3usize, 0..4usize), 0..30)) {
            let mut sides = [ReviewLog::default(), ReviewLog::default()];
            let mut written = 0;
            for (side, patent, action) in steps {
                let events = match [Verdict::Keep, Verdict::Maybe, Verdict::Drop].get(action) {
                    Some(&verdict) => {
                        written += 1;
                        vec![decide(&sides[side], &format!("700000{patent}"), verdict, written)]
                    }
                    None => sides[1 - side].events().cloned().collect(),
                };
                sides[side].merge(events);
            }
            let [a, b] = &sides;
            let mut ab: ReviewLog = a.events().chain(b.events()).cloned().collect();
            let ba: ReviewLog = b.events().chain(a.events()).cloned().collect();
            prop_assert_eq!(&ab, &ba);
            prop_assert_eq!(ab.events().count(), written as usize);
            prop_assert_eq!(ab.merge(b.events().cloned()), 0);
        }
    }
}

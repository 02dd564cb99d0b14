//! One published document as its sources gave it, and how two sources' accounts of it merge.

use citecast_shared::PatentNumber;

use crate::Patent;

/// Facts that a source knew when it was exported, and nobody knew at grant. Never a model's input.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hindsight {
    /// Citations received, with no dates.
    pub cited_by: Option<u32>,
    /// The source's identifier of the patent family.
    pub family: String,
    /// The legal status in lower case, such as `active`.
    pub status: String,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Record {
    /// For an application, `granted` is the day of publication.
    pub patent: Patent,
    pub is_grant: bool,
    pub hindsight: Hindsight,
}

impl Record {
    pub fn new(patent: Patent, is_grant: bool) -> Self {
        Self { patent, is_grant, hindsight: Hindsight::default() }
    }

    pub fn has_text(&self) -> bool {
        !(self.patent.title.is_empty() && self.patent.abstract_text.is_empty())
    }

    /// Takes every fact that `newer` has, and keeps those it lacks. Lists of numbers add up.
    pub fn merge(&mut self, newer: Self) {
        let Patent {
            number: _,
            granted,
            filed,
            priority,
            title,
            abstract_text,
            classes,
            owners,
            earliest_owner_name: _,
            inventors,
            claims,
            claim_count,
            description,
            references,
            examiner_references,
            earlier_publications,
            related,
            vector,
        } = newer.patent;
        let Hindsight { cited_by, family, status } = newer.hindsight;
        let patent = &mut self.patent;
        self.is_grant |= newer.is_grant;
        patent.granted = granted;
        update(&mut patent.filed, filed);
        update(&mut patent.priority, priority);
        update(&mut patent.title, title);
        update(&mut patent.abstract_text, abstract_text);
        update(&mut patent.classes, classes);
        update(&mut patent.owners, owners);
        update(&mut patent.inventors, inventors);
        update(&mut patent.claims, claims);
        update(&mut patent.claim_count, claim_count);
        update(&mut patent.description, description);
        update(&mut patent.related, related);
        update(&mut patent.vector, vector);
        patent.references.extend(references);
        patent.examiner_references.extend(examiner_references);
        patent.earlier_publications.extend(earlier_publications);
        update(&mut self.hindsight.cited_by, cited_by);
        update(&mut self.hindsight.family, family);
        update(&mut self.hindsight.status, status);
    }

    /// Makes each list of numbers a sorted set, so that the order of sources leaves no trace.
    pub fn settle(&mut self) {
        let Patent { references, examiner_references, earlier_publications, .. } = &mut self.patent;
        for numbers in [references, examiner_references, earlier_publications] {
            numbers.sort_unstable();
            numbers.dedup();
            numbers.shrink_to_fit();
        }
    }

    pub fn cite(&mut self, cited: PatentNumber, by_examiner: bool) {
        if by_examiner {
            self.patent.examiner_references.push(cited.clone());
        }
        self.patent.references.push(cited);
    }
}

/// An empty value never erases a full one.
pub(crate) fn update<T: Default + PartialEq>(kept: &mut T, newer: T) {
    if newer != T::default() {
        *kept = newer;
    }
}

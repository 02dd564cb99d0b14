//! The numbers known on the day of grant that the named terms weigh.
//!
//! A citation record has a positive prior weight: that well-cited company predicts citations holds in any
//! field, and a small corpus cannot show it. Everything else starts from zero.

use citecast_neighbors::SubgraphEdge;
use citecast_shared::Term;

use crate::{
    case::Case,
    history::{Group, Record, years_between},
};

/// The prior weight of a record's surprise.
const TRUSTED: f32 = 0.2;

/// An earlier grant this similar is the same invention filed again, or nearly.
const NEAR_COPY: f32 = 0.8;

/// How many of the nearest earlier grants make up a patent's field.
const FIELD: usize = 50;

/// A sum over the subgraph's edges, so that cutting an edge changes it.
pub struct LinkFact {
    pub prior: f32,
    /// Takes an edge and the record of its earlier grant.
    part: fn(&Case, &SubgraphEdge, Record) -> Option<Record>,
}

impl LinkFact {
    /// One for each edge.
    pub fn records(&self, case: &Case) -> impl Iterator<Item = Record> {
        case.subgraph.edges.iter().map(move |edge| {
            (self.part)(case, edge, case.known.record(case.subgraph.nodes[edge.earlier].row))
                .unwrap_or_default()
        })
    }
}

/// Sums to a record whose surprise is ln(1 + the number of edges).
const ONE: Record = Record { seen: 1.0, due: 0.0 };

pub const LINK_FACTS: &[LinkFact] = &[
    LinkFact { prior: 0.0, part: |_, edge, record| (edge.later == 0 && edge.earlier <= 3).then_some(record) },
    LinkFact { prior: TRUSTED / 2.0, part: |_, edge, record| (edge.later == 0).then_some(record) },
    LinkFact {
        prior: TRUSTED / 2.0,
        part: |_, edge, record| (edge.later == 0).then(|| reliable(edge, record, 2.0)),
    },
    LinkFact {
        prior: TRUSTED / 4.0,
        part: |_, edge, record| (edge.later > 0).then(|| reliable(edge, record, 1.0)),
    },
    LinkFact { prior: TRUSTED, part: |_, edge, record| is_near_copy(edge).then_some(record) },
    LinkFact { prior: 0.0, part: |_, edge, _| is_near_copy(edge).then_some(ONE) },
    LinkFact {
        prior: 0.0,
        part: |case, edge, _| {
            (edge.later == 0 && case.shares_owner(case.subgraph.nodes[edge.earlier].row)).then_some(ONE)
        },
    },
];

pub fn is_near_copy(edge: &SubgraphEdge) -> bool {
    edge.later == 0 && edge.factors.similarity >= NEAR_COPY
}

fn reliable(edge: &SubgraphEdge, record: Record, scale: f32) -> Record {
    let weight = scale * edge.factors.weight;
    Record { seen: weight * record.seen, due: weight * record.due }
}

pub struct Fact {
    pub term: Term,
    pub prior: f32,
    /// `None` when the source does not say.
    pub value: fn(&Case) -> Option<f32>,
}

const fn record(term: Term, value: fn(&Case) -> Option<f32>) -> Fact {
    Fact { term, prior: TRUSTED, value }
}

const fn fact(term: Term, value: fn(&Case) -> Option<f32>) -> Fact {
    Fact { term, prior: 0.0, value }
}

pub const FACTS: &[Fact] = &[
    record(Term::Field, |case| Some(case.known.surprise(case.nearest(FIELD).iter().map(|n| n.row)))),
    fact(Term::Field, |case| Some(case.known.group_record(Group::Subclass, case.patent).0.surprise())),
    fact(Term::Field, |case| crowding(case, 1)),
    fact(Term::Field, |case| crowding(case, 10)),
    fact(Term::Field, |case| crowding(case, FIELD)),
    fact(Term::Field, recency),
    record(Term::Owner, |case| Some(case.known.group_record(Group::Owner, case.patent).0.surprise())),
    record(Term::Owner, |case| Some(case.known.group_record(Group::Inventor, case.patent).0.surprise())),
    fact(Term::Owner, |case| Some(log(case.known.group_record(Group::Owner, case.patent).1))),
    fact(Term::Owner, |case| Some(log(case.known.group_record(Group::Inventor, case.patent).1))),
    fact(Term::Owner, |case| Some(f32::from(case.patent.owners.is_empty()))),
    record(Term::References, |case| Some(case.known.surprise(case.references()))),
    fact(Term::References, |case| Some(log(case.references().count()))),
    fact(Term::References, |case| Some(log(case.patent.references.len()))),
    fact(Term::FrontPage, |case| {
        Some(years_between(case.patent.filed?, case.patent.granted).max(0.0).ln_1p())
    }),
    fact(Term::FrontPage, |case| {
        log_of_some(case.patent.claim_count.map_or(case.patent.claims.len(), |count| count as usize))
    }),
    fact(Term::FrontPage, |case| log_of_some(case.patent.classes.len())),
    fact(Term::FrontPage, |case| log_of_some(case.patent.inventors.len())),
    fact(Term::FrontPage, |case| log_of_some(case.patent.abstract_text.len())),
    fact(Term::FrontPage, |case| log_of_some(case.patent.title.len())),
];

fn log(count: usize) -> f32 {
    (count as f32).ln_1p()
}

fn log_of_some(count: usize) -> Option<f32> {
    (count > 0).then(|| log(count))
}

/// The opposite of novelty: the mean similarity of the nearest, stretched to the scale of the other facts.
fn crowding(case: &Case, count: usize) -> Option<f32> {
    let nearest = case.nearest(count);
    (nearest.len() == count).then(|| 4.0 * nearest.iter().map(|n| n.similarity).sum::<f32>() / count as f32)
}

/// How late in the order of all earlier grants the field's grants came: high in a field that is growing.
fn recency(case: &Case) -> Option<f32> {
    let nearest = case.nearest(FIELD);
    let places: f32 = nearest.iter().map(|n| n.row.0 as f32 / case.known.past.len() as f32).sum();
    (nearest.len() == FIELD).then(|| 4.0 * places / FIELD as f32)
}

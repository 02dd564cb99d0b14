//! The outlook: given all that is known at the end of a day, how much will a patent be cited in the next
//! three years?
//!
//! It is the named terms' linear model over other facts, chiefly the patent's own citations so far. It learns
//! from the same question asked one, two and three years earlier, so it keeps the time rules for any day.

use std::collections::HashSet;

use chrono::{Days, Months, NaiveDate};
use citecast_corpus::{Citation, Cohorts, Period, Row, Window};
use citecast_shared::Horizon;
use rayon::prelude::*;

use crate::{
    Error, Inputs, Settings,
    calibration::Reference,
    history::{Group, Snapshot, damp, years_between},
    named::{
        TEXT_SPREAD,
        linear::{Column, Features, Scaler, Weights},
    },
    supervision::{Lesson, is_retrospective, lessons},
    training::check_trainable,
};

/// The most patents that each earlier day teaches with.
const MOST_PATENTS: usize = 60_000;
/// A later grant is a look-alike of this many of its nearest earlier ones.
const LOOK_ALIKES: usize = 10;
const FACT_SPREAD: f32 = 0.07;

/// How one patent stands against its cohort.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prospect {
    /// Higher means more citations are expected, for its age.
    pub score: f32,
    /// Of `score` in the cohort, from 0 to 100.
    pub percentile: f32,
    /// Of its citations so far, set against its age, in the cohort.
    pub cited_percentile: f32,
}

pub fn window(day: NaiveDate) -> Window {
    Window::FromDay(day, Horizon::Three)
}

/// One for each patent granted up to `day`, in row order.
pub fn outlook(inputs: &Inputs, day: NaiveDate, settings: &Settings) -> Result<Vec<Prospect>, Error> {
    if is_retrospective(inputs.corpus()) {
        return Err(Error::Undated);
    }
    check_trainable(inputs.corpus(), day - Months::new(12))?;
    let (scaler, weights) = train(inputs, day, settings);
    let today = Standing::new(inputs, day);
    let rows: Vec<_> = today.known.past.rows().collect();
    let score = |&row: &Row| weights.scores(&features(&scaler, today.facts(row), today.doubt(row)))[0];
    let scores: Vec<_> = rows.par_iter().map(score).collect();
    let cited: Vec<_> = rows.iter().map(|&row| today.known.record(row).surprise()).collect();

    let cohorts = Cohorts::new(today.known.past.patents(), settings.cohort, Period::Year);
    let percentiles = |values: &[f32]| -> Vec<f32> {
        let reference =
            |members: &Vec<Row>| Reference::new(members.iter().map(|row| values[row.index()]).collect());
        let references: Vec<_> = cohorts.members().iter().map(reference).collect();
        rows.iter().map(|&row| references[cohorts.of(row) as usize].percentile(values[row.index()])).collect()
    };
    let ranked = percentiles(&scores).into_iter().zip(percentiles(&cited));
    let prospect =
        |(&score, (percentile, cited_percentile))| Prospect { score, percentile, cited_percentile };
    Ok(scores.iter().zip(ranked).map(prospect).collect())
}

fn train(inputs: &Inputs, day: NaiveDate, settings: &Settings) -> (Scaler, Weights) {
    let (mut facts, mut doubts, mut taught) = (Vec::new(), Vec::new(), Vec::new());
    for years in 1..=3 {
        let asked = day - Months::new(12 * years);
        let then = Standing::new(inputs, asked);
        let past = then.known.past;
        let rows: Vec<_> = past.rows().step_by(past.len().div_ceil(MOST_PATENTS).max(1)).collect();
        facts.par_extend(rows.par_iter().map(|&row| then.facts(row)));
        doubts.extend(rows.iter().map(|&row| then.doubt(row)));
        let lessons = lessons(inputs.corpus(), day + Days::new(1), [window(asked); 3], &rows, settings);
        // Each day has its own cohorts.
        taught
            .extend(lessons.into_iter().map(|lesson| Lesson { cohort: 4 * lesson.cohort + years, ..lesson }));
    }
    let scaler = Scaler::fit(&facts, FACTS.len());
    let column =
        |(n, fact): (usize, &Fact)| Column { prior: fact.0 * scaler.deviation(n), spread: FACT_SPREAD };
    let mut columns: Vec<_> =
        std::iter::once(Column::INTERCEPT).chain(FACTS.iter().enumerate().map(column)).collect();
    columns.resize(1 + scaler.len(), Column { prior: 0.0, spread: TEXT_SPREAD });
    let features: Vec<_> =
        facts.into_iter().zip(doubts).map(|(facts, doubt)| features(&scaler, facts, doubt)).collect();
    let examples: Vec<_> = features.iter().zip(taught).collect();
    let weights = Weights::priors(columns.iter().copied()).fit(&columns, &examples, settings.lambda);
    (scaler, weights)
}

fn features(scaler: &Scaler, facts: Vec<f32>, doubt: f32) -> Features {
    let mut facts = scaler.apply(facts);
    facts[OWN_FACTS..].iter_mut().for_each(|fact| *fact *= doubt);
    Features::new(facts, Vec::new())
}

/// The corpus at the end of one day.
struct Standing<'a> {
    inputs: &'a Inputs,
    known: Snapshot<'a>,
    /// For each patent, the later grants that resemble it.
    look_alikes: Vec<Vec<(Row, f32)>>,
    /// For each patent, its [recent](Self::recent) citations.
    heat: Vec<f32>,
}

/// A prior weight and a value.
struct Fact(f32, fn(&Standing, Row) -> f32);

/// The first facts are about the patent's own citations, and the rest about its surroundings.
const OWN_FACTS: usize = 8;

const FACTS: &[Fact] = &[
    Fact(0.5, |on, row| on.known.record(row).surprise()),
    Fact(0.3, |on, row| on.heat[row.index()]),
    Fact(0.3, |on, row| on.recent(on.citations(row).iter().map(|c| c.date), 3.0)),
    Fact(0.0, |on, row| f32::from(!on.citations(row).is_empty())),
    Fact(0.0, |on, row| damp(on.citations(row).iter().filter(|c| c.by_examiner).count())),
    Fact(0.0, |on, row| damp(on.citing_owners(row).len())),
    Fact(0.0, |on, row| f32::from(on.owner(row).is_some_and(|owner| on.citing_owners(row).contains(owner)))),
    Fact(0.0, |on, row| on.known.age(row).ln_1p()),
    Fact(0.1, |on, row| on.known.surprise(on.inputs.nearest().of(row).iter().take(3).map(|n| n.row))),
    Fact(0.1, |on, row| {
        on.known.surprise(on.inputs.nearest().of(row).iter().take(LOOK_ALIKES).map(|n| n.row))
    }),
    Fact(0.1, |on, row| on.known.surprise(on.inputs.nearest().of(row).iter().take(50).map(|n| n.row))),
    Fact(0.1, |on, row| {
        let around = on.inputs.nearest().of(row).iter().take(50).map(|n| n.row);
        let around = around.chain(on.look_alikes[row.index()].iter().map(|later| later.0));
        let (sum, count) = around.fold((0.0, 1.0), |(sum, count), n| (sum + on.heat[n.index()], count + 1.0));
        4.0 * sum / count
    }),
    Fact(0.1, |on, row| on.known.surprise(on.look_alikes[row.index()].iter().map(|later| later.0))),
    Fact(0.1, |on, row| on.recent(on.look_alike_dates(row, 0.0), 2.0)),
    Fact(0.1, |on, row| on.recent(on.look_alike_dates(row, 0.8), 2.0)),
    Fact(0.1, |on, row| on.known.group_record(Group::Owner, on.known.past.patent(row)).0.surprise()),
    Fact(0.0, |on, row| damp(on.known.group_record(Group::Owner, on.known.past.patent(row)).1)),
    Fact(0.1, |on, row| {
        on.known.surprise(on.known.past.patent(row).references.iter().filter_map(|n| on.known.past.row(n)))
    }),
    Fact(0.0, |on, row| damp(on.known.past.patent(row).references.len())),
    Fact(0.0, |on, row| {
        let patent = on.known.past.patent(row);
        patent.filed.map_or(f32::NAN, |filed| years_between(filed, patent.granted).max(0.0).ln_1p())
    }),
];

impl<'a> Standing<'a> {
    fn new(inputs: &'a Inputs, day: NaiveDate) -> Self {
        let past = inputs.corpus().before(day + Days::new(1));
        let mut look_alikes = vec![Vec::new(); past.len()];
        for later in past.rows() {
            for earlier in inputs.nearest().of(later).iter().take(LOOK_ALIKES) {
                look_alikes[earlier.row.index()].push((later, earlier.similarity));
            }
        }
        let mut standing =
            Self { inputs, known: inputs.history().snapshot(past), look_alikes, heat: Vec::new() };
        let heat = |row| standing.recent(past.citations(row).iter().map(|c| c.date), 1.0);
        standing.heat = past.rows().map(heat).collect();
        standing
    }

    /// The [`FACTS`], then the text vector.
    fn facts(&self, row: Row) -> Vec<f32> {
        let text = self.inputs.vectors().row(row).iter().copied();
        FACTS.iter().map(|fact| (fact.1)(self, row)).chain(text).collect()
    }

    /// How much the surroundings still count. As in a gamma-Poisson model, they are a prior worth one
    /// citation, which the patent's own record outweighs as it has time to be cited.
    fn doubt(&self, row: Row) -> f32 {
        (1.0 + self.known.usual_citations(row)).recip()
    }

    fn citations(&self, row: Row) -> &'a [Citation] {
        self.known.past.citations(row)
    }

    fn owner(&self, row: Row) -> Option<&'a str> {
        self.known.past.patent(row).owner()
    }

    /// Of the citing patents that are in the corpus.
    fn citing_owners(&self, row: Row) -> HashSet<&'a str> {
        self.citations(row).iter().filter_map(|c| self.owner(self.known.past.row(&c.citing)?)).collect()
    }

    fn look_alike_dates(&self, row: Row, least_similarity: f32) -> impl Iterator<Item = NaiveDate> {
        let close = self.look_alikes[row.index()].iter().filter(move |later| later.1 >= least_similarity);
        close.map(|later| self.known.past.patent(later.0).granted)
    }

    /// The log of a count in which an event loses half its weight every `half_life` years.
    fn recent(&self, dates: impl Iterator<Item = NaiveDate>, half_life: f32) -> f32 {
        dates
            .map(|date| (-years_between(date, self.known.past.day()) / half_life).exp2())
            .sum::<f32>()
            .ln_1p()
    }
}

//! What a model learns from: the citations known on its date.

use std::collections::HashMap;

use chrono::{Months, NaiveDate};
use citecast_corpus::{Corpus, Outcomes, Row, Supports, Window};
use citecast_shared::Horizon;

use crate::{
    Settings,
    history::{age_curve, damp, month},
};

/// Memory grows with this; the newest are kept.
const MOST_PATENTS: usize = 120_000;

/// Younger patents have had no time to be cited.
const YOUNGEST: Months = Months::new(3);

/// What one patent teaches at each horizon.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lesson {
    pub cohort: u32,
    pub horizons: [Observation; 3],
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Observation {
    /// Damped citations so far.
    pub count: f32,
    /// The mean `count` of its cohort at its age. Zero teaches nothing.
    pub exposure: f32,
    /// Only once the window has closed.
    pub highly_cited: Option<bool>,
    /// The share of its cohort that is highly cited.
    pub base_rate: f32,
}

pub fn is_retrospective(corpus: &Corpus) -> bool {
    corpus.supports() == Supports::RetrospectiveForecast
}

pub fn window(corpus: &Corpus, horizon: Horizon) -> Window {
    if is_retrospective(corpus) { Window::Total } else { Window::FromGrant(horizon) }
}

/// The grants that a model of this date learns from, in order.
pub fn training_rows(corpus: &Corpus, dated: NaiveDate, years: Option<u32>) -> Vec<Row> {
    let first = years.map_or(NaiveDate::MIN, |years| dated - Months::new(12 * years));
    let end = if is_retrospective(corpus) { dated } else { dated - YOUNGEST };
    let rows = corpus.granted_in(first..end);
    let surplus = rows.len().saturating_sub(MOST_PATENTS);
    rows.skip(surplus).collect()
}

/// One for each of `rows`, which are in order and earlier than `dated`.
pub fn lessons(
    corpus: &Corpus,
    dated: NaiveDate,
    windows: [Window; 3],
    rows: &[Row],
    settings: &Settings,
) -> Vec<Lesson> {
    let outcomes = windows.map(|window| Outcomes::before(corpus, dated, settings.labelling(), window));
    let observations = outcomes.each_ref().map(|outcomes| observe(corpus, outcomes, rows));
    let lesson = |(position, &row): (usize, &Row)| Lesson {
        cohort: outcomes[0].cohorts().of(row),
        horizons: observations.each_ref().map(|all| all[position]),
    };
    rows.iter().enumerate().map(lesson).collect()
}

#[derive(Default)]
struct CohortTotals {
    count: f32,
    exposure: f32,
    closed: f32,
    highly_cited: f32,
}

fn observe(corpus: &Corpus, outcomes: &Outcomes, rows: &[Row]) -> Vec<Observation> {
    let month_of = |row| (month(corpus.patent(row).granted) - month(corpus.patent(rows[0]).granted)) as usize;
    let count = |row| outcomes.citations(row).map(|citations| damp(citations as usize));
    let counted = || rows.iter().filter_map(|&row| Some((row, count(row)?)));

    let mut months = vec![(0.0, 0.0); rows.last().map_or(0, |&last| month_of(last) + 1)];
    for (row, count) in counted() {
        months[month_of(row)].0 += count;
        months[month_of(row)].1 += 1.0;
    }
    let by_age = age_curve(&months);

    let mut cohorts = HashMap::<u32, CohortTotals>::new();
    for (row, count) in counted() {
        let totals = cohorts.entry(outcomes.cohorts().of(row)).or_default();
        totals.count += count;
        totals.exposure += by_age[month_of(row)];
        if let Some(high) = outcomes.highly_cited(row) {
            totals.closed += 1.0;
            totals.highly_cited += f32::from(high);
        }
    }
    let observation = |row| {
        let (count, totals) = (count(row)?, cohorts.get(&outcomes.cohorts().of(row))?);
        Some(Observation {
            count,
            exposure: by_age[month_of(row)] * (totals.count + 1.0) / (totals.exposure + 1.0),
            highly_cited: outcomes.highly_cited(row),
            base_rate: (totals.highly_cited + 0.1) / (totals.closed + 1.0),
        })
    };
    rows.iter().map(|&row| observation(row).unwrap_or_default()).collect()
}

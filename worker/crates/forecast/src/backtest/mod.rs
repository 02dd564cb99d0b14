//! The rolling back-test: each year's grants are scored by a model dated 1 January of that year, and
//! compared with what happened to their whole cohort.

mod metrics;
pub mod study;

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, NaiveDate};
use citecast_corpus::{Corpus, Outcomes, Row, Window};
use citecast_shared::{Band, Classification, Horizon, TrackRecord, YearRecord};

use self::metrics::{Cohort, Tested, measure};
use crate::{
    Error, Settings, check_trainable, outlook,
    supervision::{is_retrospective, window},
};

/// The percentiles at which the bands start.
const BANDS: [f32; 6] = [95.0, 90.0, 75.0, 50.0, 25.0, 0.0];

/// A smaller cohort has no top tenth.
const FEWEST_TESTED: usize = 20;

/// A patent as its year's model rated it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rated {
    pub row: Row,
    pub score: f32,
    pub percentile: f32,
    pub probability: Option<f32>,
}

pub fn model_date(year: i32) -> NaiveDate {
    NaiveDate::from_yo_opt(year, 1).unwrap_or(if year < 0 { NaiveDate::MIN } else { NaiveDate::MAX })
}

pub fn rows(corpus: &Corpus, year: i32) -> Vec<Row> {
    corpus.granted_in(model_date(year)..model_date(year.saturating_add(1))).collect()
}

/// The years that pass [`check`], oldest first.
pub fn closed_years(corpus: &Corpus, horizon: Horizon) -> Vec<i32> {
    let years: BTreeSet<_> = corpus.patents().iter().map(|patent| patent.granted.year()).collect();
    years.into_iter().filter(|&year| check(corpus, year, horizon).is_ok()).collect()
}

/// Whether all of a year's windows have closed, it is large enough, and a model can be trained on what came before.
pub fn check(corpus: &Corpus, year: i32, horizon: Horizon) -> Result<(), Error> {
    let last = last_grant(corpus, year)?;
    let (mut tested, mut fewest) = (rows(corpus, year), FEWEST_TESTED);
    if is_retrospective(corpus) {
        tested.retain(|&row| corpus.hindsight(row).cited_by.is_some());
        // Totals are compared within a quarter.
        fewest *= 4;
    } else {
        check_closed(corpus, year, horizon, last)?;
    }
    if tested.len() < fewest {
        let reason =
            format!("it has {} grants with known citations, and a test needs {fewest}", tested.len());
        return Err(Error::Untestable { year, reason });
    }
    check_trainable(corpus, model_date(year))
        .map_err(|error| Error::Untestable { year, reason: error.to_string() })
}

/// Whether the outlook from `day` can be tested on a year's grants.
pub fn check_outlook(corpus: &Corpus, year: i32, day: NaiveDate) -> Result<(), Error> {
    if last_grant(corpus, year)? > day {
        return Err(Error::Untestable { year, reason: format!("some of its grants are later than {day}") });
    }
    check_closed(corpus, year, Horizon::Three, day)
}

fn last_grant(corpus: &Corpus, year: i32) -> Result<NaiveDate, Error> {
    let last = rows(corpus, year).last().map(|&row| corpus.patent(row).granted);
    last.ok_or_else(|| Error::Untestable { year, reason: "the corpus has no grant of that year".into() })
}

fn check_closed(corpus: &Corpus, year: i32, horizon: Horizon, opens: NaiveDate) -> Result<(), Error> {
    let (closes, observed) = (horizon.closes(opens), corpus.observed_until());
    if closes > observed {
        let reason =
            format!("its last {horizon}-year window closes on {closes}, and citations end on {observed}");
        return Err(Error::Untestable { year, reason });
    }
    Ok(())
}

pub fn evaluate(corpus: &Corpus, settings: &Settings, horizon: Horizon, rated: &[Rated]) -> TrackRecord {
    track_record(corpus, settings, horizon, window(corpus, horizon), rated)
}

/// For the scores of [`outlook`](crate::outlook()) from `day`.
pub fn evaluate_outlook(
    corpus: &Corpus,
    settings: &Settings,
    day: NaiveDate,
    rated: &[Rated],
) -> TrackRecord {
    let mut record = track_record(corpus, settings, Horizon::Three, outlook::window(day), rated);
    record.years.iter_mut().for_each(|year| year.model_dated = day);
    TrackRecord { model: format!("Outlook from {day}"), ..record }
}

fn track_record(
    corpus: &Corpus,
    settings: &Settings,
    horizon: Horizon,
    window: Window,
    rated: &[Rated],
) -> TrackRecord {
    let outcomes = Outcomes::of(corpus, settings.labelling(), window);
    let closed: Vec<_> =
        rated.iter().filter_map(|rated| Some((rated, outcomes.highly_cited(rated.row)?))).collect();
    let extremes =
        closed.iter().filter(|(rated, high)| *high || outcomes.least_cited(rated.row) == Some(true));
    let calls = |from: f32| {
        extremes.clone().map(|(rated, high)| (rated.percentile >= from, *high)).collect::<Vec<_>>()
    };
    let cohorts = cohorts(corpus, &outcomes, rated);
    let year = |cohorts: &[(i32, Cohort)]| YearRecord {
        year: cohorts[0].0,
        model_dated: model_date(cohorts[0].0),
        patents: cohorts.iter().map(|(_, cohort)| cohort.patents()).sum(),
        highly_cited: cohorts.iter().map(|(_, cohort)| cohort.highly_cited()).sum(),
        metrics: measure(cohorts.iter().map(|(_, cohort)| cohort)).0,
    };
    let years: Vec<_> = cohorts.chunk_by(|a, b| a.0 == b.0).map(year).collect();
    let (metrics, gain) = measure(cohorts.iter().map(|(_, cohort)| cohort));
    TrackRecord {
        model: settings.model_name(),
        horizon,
        cohort: settings.cohort,
        retrospective: is_retrospective(corpus),
        patents: years.iter().map(|year| year.patents).sum(),
        highly_cited: years.iter().map(|year| year.highly_cited).sum(),
        metrics,
        years,
        bands: bands(&closed),
        gain,
        extremes: Classification::of(&calls(50.0)),
        extremes_if_all_positive: Classification::of(&calls(0.0)),
    }
}

/// What became of every patent at this horizon.
pub fn outcomes(corpus: &Corpus, settings: &Settings, horizon: Horizon) -> Outcomes {
    Outcomes::of(corpus, settings.labelling(), window(corpus, horizon))
}

/// Those of `rated` whose windows have closed, by year and cohort.
fn cohorts(corpus: &Corpus, outcomes: &Outcomes, rated: &[Rated]) -> Vec<(i32, Cohort)> {
    let mut tested = BTreeMap::<_, Vec<_>>::new();
    for &Rated { row, score, .. } in rated {
        let Some(high) = outcomes.highly_cited(row) else { continue };
        let cohort = (corpus.patent(row).granted.year(), outcomes.cohorts().of(row));
        let citations = outcomes.citations(row).unwrap_or(0);
        tested.entry(cohort).or_default().push(Tested { score, citations, high });
    }
    tested.into_iter().map(|((year, _), patents)| (year, Cohort::new(patents))).collect()
}

fn bands(closed: &[(&Rated, bool)]) -> Vec<Band> {
    let band = |(to_percentile, from_percentile): (f32, f32)| {
        let within = |percentile: f32| {
            percentile >= from_percentile && (percentile < to_percentile || to_percentile == 100.0)
        };
        let members: Vec<_> = closed.iter().filter(|(rated, _)| within(rated.percentile)).collect();
        let forecast: Option<f32> = members.iter().map(|(rated, _)| rated.probability).sum();
        Band {
            from_percentile,
            to_percentile,
            patents: members.len() as u32,
            highly_cited: members.iter().filter(|(_, high)| *high).count() as u32,
            forecast: forecast.filter(|_| !members.is_empty()).map(|sum| sum / members.len() as f32),
        }
    };
    std::iter::once(100.0).chain(BANDS).zip(BANDS).map(band).collect()
}

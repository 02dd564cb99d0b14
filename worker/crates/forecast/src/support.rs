//! What the data can support at each horizon, and the reason in words where it cannot.

use chrono::NaiveDate;
use citecast_corpus::{Corpus, Row};
use citecast_shared::{Horizon, HorizonCard, HorizonStatus, OperatingPoint};

use crate::{
    calibration::{FEWEST_CLOSED, FEWEST_HIGHLY_CITED},
    history::years_between,
    supervision::{Lesson, is_retrospective},
};

/// A longer horizon needs this many patents watched for two thirds of it, which is past the horizon before.
const FEWEST_WATCHED: usize = 100;

pub struct Support {
    horizon: Horizon,
    dated: NaiveDate,
    closed: usize,
    highly_cited: usize,
    unavailable: Option<String>,
}

impl Support {
    pub fn new(
        corpus: &Corpus,
        dated: NaiveDate,
        horizon: Horizon,
        rows: &[Row],
        lessons: &[Lesson],
    ) -> Self {
        let labels = || lessons.iter().filter_map(|lesson| lesson.horizons[horizon.index()].highly_cited);
        let (until, years) = (corpus.before(dated).observed_until(), horizon.years() as f32 * 2.0 / 3.0);
        let watched =
            rows.iter().filter(|&&row| years_between(corpus.patent(row).granted, until) >= years).count();
        let unavailable = match horizon {
            Horizon::Three => None,
            _ if is_retrospective(corpus) => {
                Some("The data has citation totals without dates, which cannot tell one horizon from another.".into())
            }
            _ => (watched < FEWEST_WATCHED).then(|| {
                format!(
                    "It needs {FEWEST_WATCHED} patents with at least {years:.1} years of citations before {dated}, \
                     and the data has {watched}."
                )
            }),
        };
        Self {
            horizon,
            dated,
            closed: labels().count(),
            highly_cited: labels().filter(|&high| high).count(),
            unavailable,
        }
    }

    pub fn is_available(&self) -> bool {
        self.unavailable.is_none()
    }

    /// Only a calibrated horizon has operating points.
    pub fn card(&self, operating_points: Vec<OperatingPoint>) -> HorizonCard {
        let calibrated = !operating_points.is_empty();
        let Self { horizon, dated, closed, highly_cited, .. } = *self;
        let (status, reason) = match &self.unavailable {
            Some(reason) => (HorizonStatus::Unavailable, Some(reason.clone())),
            None if calibrated => (HorizonStatus::Calibrated, None),
            None => {
                let reason = format!(
                    "Scores rank patents but are not probabilities: by {dated}, {closed} {horizon}-year windows had \
                     closed, {highly_cited} of them highly cited. Calibration needs {FEWEST_CLOSED} and \
                     {FEWEST_HIGHLY_CITED} among the fifth that is held out of training."
                );
                (HorizonStatus::Uncalibrated, Some(reason))
            }
        };
        let base_rate = calibrated.then(|| highly_cited as f32 / closed as f32);
        HorizonCard { horizon, status, closed_windows: closed as u32, base_rate, reason, operating_points }
    }
}

//! The rolling back-test: the train and score stages, once for each test year.

use chrono::NaiveDate;
use citecast_corpus::Row;
use citecast_forecast::{
    Prospect,
    backtest::{self, Rated},
    outlook,
};
use citecast_shared::{Horizon, TrackRecord};
use citecast_store::Digest;

use super::Pipeline;
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// Back-tested unless the user names others: the newest whose windows have closed.
const DEFAULT_YEARS: usize = 3;

impl Pipeline {
    /// Oldest first. Empty when no window has closed yet.
    pub fn default_test_years(&self, horizon: Horizon) -> Vec<i32> {
        let mut years = backtest::closed_years(self.corpus(), horizon);
        years.retain(|&year| self.recipe.is_fit_for(backtest::model_date(year)));
        years.split_off(years.len().saturating_sub(DEFAULT_YEARS))
    }

    /// Also records the result, which is then shown beside this recipe's forecasts.
    pub fn backtest(
        &self,
        years: &[i32],
        horizon: Horizon,
        progress: &Progress,
    ) -> Result<(TrackRecord, Vec<Rated>)> {
        self.check_test_years(years, horizon, progress)?;
        let rated = self.rate(years, backtest::model_date, horizon, progress)?;
        let record = backtest::evaluate(self.corpus(), &self.recipe.settings, horizon, &rated);
        self.store.set_pointer(&self.track_record_pointer(horizon), &record)?;
        Ok((record, rated))
    }

    pub(super) fn check_test_years(
        &self,
        years: &[i32],
        horizon: Horizon,
        progress: &Progress,
    ) -> Result<()> {
        let corpus = self.corpus();
        self.admit_to_backtest(progress)?;
        let first = years.iter().copied().min().or_else(|| backtest::closed_years(corpus, horizon).pop());
        first.map(|year| self.recipe.admit_date(backtest::model_date(year))).transpose()?;
        if years.is_empty() {
            return Err(Error::Refused(format!(
                "no grant year can be back-tested: that needs earlier years to train on, and {horizon} years of \
                 citations after it. The data ends on {}",
                corpus.observed_until()
            )));
        }
        Ok(years.iter().try_for_each(|&year| backtest::check(corpus, year, horizon))?)
    }

    /// The grants of `years` in row order, each year's by the model of the date that `dated` gives it.
    pub(super) fn rate(
        &self,
        years: &[i32],
        dated: impl Fn(i32) -> NaiveDate,
        horizon: Horizon,
        progress: &Progress,
    ) -> Result<Vec<Rated>> {
        let mut rated = Vec::new();
        for (year, rows) in self.stored.years().into_iter().filter(|(year, _)| years.contains(year)) {
            let trained = self.model(dated(year), progress)?;
            trained.model.require(horizon)?;
            let scores = self.scores(&trained, &[(year, rows.clone())], progress)?;
            rated.extend(
                rows.zip(&scores).map(|(row, score)| trained.model.rate(Row(row as u32), score, horizon)),
            );
        }
        Ok(rated)
    }

    /// Tests the outlook from `day` on the grants of `years`.
    pub fn backtest_outlook(
        &self,
        years: &[i32],
        day: NaiveDate,
        progress: &Progress,
    ) -> Result<(TrackRecord, Vec<Rated>)> {
        let (corpus, settings) = (self.corpus(), &self.recipe.settings);
        self.admit_to_backtest(progress)?;
        self.recipe.admit_date(day)?;
        years.iter().try_for_each(|&year| backtest::check_outlook(corpus, year, day))?;
        let inputs = self.inputs(progress)?;
        let prospects = progress.stage("Fitting the outlook", |_| Ok(outlook(&inputs, day, settings)?))?;
        let rate = |row: Row| {
            let Prospect { score, percentile, .. } = prospects[row.index()];
            Rated { row, score, percentile, probability: None }
        };
        let rated: Vec<_> = years.iter().flat_map(|&year| backtest::rows(corpus, year)).map(rate).collect();
        Ok((backtest::evaluate_outlook(corpus, settings, day, &rated), rated))
    }

    /// The latest back-test of this corpus and recipe. It says nothing of a model that was trained elsewhere.
    pub fn track_record(&self, horizon: Horizon) -> Result<Option<TrackRecord>> {
        if self.has_imported_model()? {
            return Ok(None);
        }
        Ok(self.store.pointer(&self.track_record_pointer(horizon))?)
    }

    /// Whether the default horizon could have a track record and has none.
    pub fn lacks_track_record(&self) -> Result<bool> {
        let horizon = Horizon::default();
        Ok(!self.corpus().is_invented()
            && !self.has_imported_model()?
            && self.track_record(horizon)?.is_none()
            && !self.default_test_years(horizon).is_empty())
    }

    /// Stands for the corpus, the recipe and the code: equal names give equal scores.
    pub fn name(&self) -> Digest {
        Digest::of(&(self.inputs_on(NaiveDate::MAX), &self.recipe.settings))
    }

    fn admit_to_backtest(&self, progress: &Progress) -> Result<()> {
        if self.corpus().is_invented() {
            let reason = "this corpus is invented, so a back-test would say nothing about real patents";
            return Err(Error::Refused(reason.into()));
        }
        if self.recipe.encoder.to_lowercase().contains("paecter") {
            progress.note("PaECTER was trained on citations up to 2022, so this back-test carries hindsight");
        }
        Ok(())
    }

    fn track_record_pointer(&self, horizon: Horizon) -> String {
        format!("track-record/{}/{horizon}", self.name())
    }
}

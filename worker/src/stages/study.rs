//! The paper's studies: several back-tests that share the corpus, its vectors and its links.

use citecast_forecast::{
    Settings,
    backtest::{
        self, Rated,
        study::{self, Finding, Structure, Study},
    },
};
use citecast_shared::Horizon;
use serde::Serialize;

use super::{Pipeline, Recipe};
use crate::{error::Result, progress::Progress};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Studied {
    Findings(Vec<Finding>),
    Structure([Structure; 2]),
}

impl Pipeline {
    /// `years` are oldest first.
    pub fn study(
        &self,
        study: Study,
        years: &[i32],
        horizon: Horizon,
        progress: &Progress,
    ) -> Result<Studied> {
        self.check_test_years(years, horizon, progress)?;
        Ok(match study {
            Study::Matrix => Studied::Findings(self.matrix(years, progress)?),
            Study::Drift => Studied::Findings(self.ageing(years, horizon, progress)?),
            Study::Structure => {
                Studied::Structure(self.structure(years[years.len() - 1], horizon, progress)?)
            }
            Study::Models | Study::Ablation | Study::Freshness | Study::Sensitivity => {
                Studied::Findings(self.variants(study, years, horizon, progress)?)
            }
        })
    }

    /// Each year under its own model, and under the first year's.
    pub fn ageing(&self, years: &[i32], horizon: Horizon, progress: &Progress) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for &year in years {
            for (variant, dated) in
                [("a new model".to_owned(), year), (format!("the model of {}", years[0]), years[0])]
            {
                let rated = self.rate(&[year], |_| backtest::model_date(dated), horizon, progress)?;
                findings.extend(self.finding((year.to_string(), variant), horizon, &rated));
            }
        }
        Ok(findings)
    }

    fn variants(
        &self,
        study: Study,
        years: &[i32],
        horizon: Horizon,
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for (labels, settings) in study.variants(&self.recipe.settings) {
            progress.note(format!("Back-testing: {} {}", labels.0, labels.1).trim_end());
            let variant = self.with_settings(settings, progress)?;
            let rated = variant.rate(years, backtest::model_date, horizon, progress)?;
            findings.extend(variant.finding(labels, horizon, &rated));
        }
        Ok(findings)
    }

    /// A longer horizon keeps only the years that can be tested at it.
    fn matrix(&self, years: &[i32], progress: &Progress) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for horizon in Horizon::ALL {
            let mut testable = Vec::new();
            for &year in years {
                let usable = match backtest::check(self.corpus(), year, horizon) {
                    Ok(()) => self.model(backtest::model_date(year), progress)?.model.require(horizon),
                    open => open,
                };
                match usable {
                    Ok(()) => testable.push(year),
                    Err(reason) => progress.note(reason),
                }
            }
            let rated = self.rate(&testable, backtest::model_date, horizon, progress)?;
            for (class, rated) in study::domains(self.corpus(), &rated) {
                findings.extend(self.finding((class, format!("{horizon} years")), horizon, &rated));
            }
        }
        Ok(findings)
    }

    fn structure(&self, year: i32, horizon: Horizon, progress: &Progress) -> Result<[Structure; 2]> {
        let (model, inputs) =
            (self.model(backtest::model_date(year), progress)?.model, self.inputs(progress)?);
        model.require(horizon)?;
        let rows = backtest::rows(self.corpus(), year);
        progress.stage(&format!("Explaining grants of {year}"), |_| {
            Ok(study::structure(&model, &inputs, &rows, horizon))
        })
    }

    fn finding(&self, labels: (String, String), horizon: Horizon, rated: &[Rated]) -> Option<Finding> {
        let outcomes = backtest::outcomes(self.corpus(), &self.recipe.settings, horizon);
        Finding::new(labels, self.corpus(), &outcomes, rated)
    }

    fn with_settings(&self, settings: Settings, progress: &Progress) -> Result<Self> {
        // Read first, so that the copy shares them.
        self.inputs(progress)?;
        Ok(Self { recipe: Recipe { settings, ..self.recipe.clone() }, ..self.clone() })
    }
}

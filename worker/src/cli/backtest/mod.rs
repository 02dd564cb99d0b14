//! `backtest` and `drift`.

mod sheets;

use std::path::PathBuf;

use anyhow::Result;
use chrono::NaiveDate;
use citecast_corpus::Years;
use citecast_forecast::{
    Settings,
    backtest::study::{self, Study},
};
use citecast_shared::{Horizon, Sheet};
use clap::Args;

use super::{Session, output};
pub use crate::export::in_words;
use crate::{
    export::Report,
    query::Edition,
    stages::{Pipeline, Studied},
};

#[derive(Args)]
pub struct Backtest {
    /// Grant years, such as 2016..2018 [default: the newest three whose windows have closed]
    #[arg(long, value_name = "YEARS")]
    test_years: Option<Years>,
    /// Years after grant: 3, 5 or 10
    #[arg(long, value_name = "YEARS", default_value_t)]
    horizon: Horizon,
    /// Test the outlook instead: the three years after this day, given all that was known on it
    #[arg(long, value_name = "DATE", requires = "test_years", conflicts_with = "horizon")]
    outlook_from: Option<NaiveDate>,
    /// Write patent_id,score for every patent of the test years
    #[arg(long, value_name = "OUT.csv")]
    scores: Option<PathBuf>,
    /// Where to write the report with its plots [default: backtest.html in the data folder]
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Print a comparison of several back-tests instead
    #[arg(long, value_enum, conflicts_with_all = ["outlook_from", "scores", "report"])]
    study: Option<Study>,
    #[command(flatten)]
    settings: Settings,
}

impl Backtest {
    pub fn run(self, session: &Session) -> Result<()> {
        self.scores.iter().chain(&self.report).try_for_each(|path| output::check_destination(path))?;
        let (store, device, progress) = (session.store()?, session.device()?, &session.progress);
        let edition =
            Edition::next(&store, &session.choices(Some(self.settings.clone())), &device, progress)?;
        let pipeline = edition.pipeline(&store, &device)?;
        let years = match self.test_years {
            Some(years) => years.iter().collect(),
            None => pipeline.default_test_years(self.horizon),
        };
        let Some(study) = self.study else { return self.test(session, &pipeline, &years) };
        let studied = pipeline.study(study, &years, self.horizon, progress)?;
        let (sheet, brief) = match &studied {
            Studied::Findings(findings) => (sheets::findings(findings), &sheets::BRIEF[..]),
            Studied::Structure(groups) => (sheets::structure(groups), &[][..]),
        };
        Ok(session.options.format.print(&studied, &sheet, || output::table(&sheet, brief))?)
    }

    fn test(self, session: &Session, pipeline: &Pipeline, years: &[i32]) -> Result<()> {
        let (corpus, progress) = (pipeline.corpus(), &session.progress);
        let (record, rated) = match self.outlook_from {
            Some(day) => pipeline.backtest_outlook(years, day, progress)?,
            None => pipeline.backtest(years, self.horizon, progress)?,
        };
        if let Some(path) = self.scores {
            let number = |row| &corpus.patent(row).number;
            let scores = Sheet::of(
                &rated,
                &[("patent_id", &|r| number(r.row).into()), ("score", &|r| r.score.into())],
            );
            output::write(&path, scores.to_csv())?;
        }
        let (by_class, ageing) = match self.outlook_from {
            Some(_) => Default::default(),
            None => (
                study::by_class_and_year(corpus, &pipeline.recipe.settings, self.horizon, &rated),
                pipeline.ageing(years, self.horizon, progress)?,
            ),
        };
        let path = self.report.unwrap_or_else(|| session.options.data.join("backtest.html"));
        let encoder = pipeline.recipe.encoder_name();
        let report =
            Report { record: &record, encoder, observed_until: corpus.observed_until(), by_class, ageing };
        output::write(&path, report.to_html())?;

        let sheet = sheets::by_year(&record);
        session.options.format.print(&record, &sheet, || output::table(&sheet, &sheets::BRIEF))?;
        progress.note(in_words(&record));
        progress.note(format!("The report is in {}", path.display()));
        Ok(())
    }
}

pub fn drift(session: &Session) -> Result<()> {
    let release = session.release()?;
    let drift = release.model().drift(&*release.pipeline.inputs(&session.progress)?);
    let sheet = sheets::drift(&drift).marked(release.corpus().is_invented());
    Ok(session.options.format.print(&drift, &sheet, || output::fields(&sheet))?)
}

//! `backtest`.

use std::path::PathBuf;

use anyhow::Result;
use chrono::NaiveDate;
use citecast_corpus::Years;
use citecast_forecast::Settings;
use citecast_shared::{Estimate, Horizon, Metrics, Sheet, TrackRecord};
use clap::Args;

use super::{Session, output};
use crate::query::Edition;

const BRIEF: [&str; 9] = [
    "year",
    "patents",
    "highly_cited",
    "auc",
    "auc_low",
    "auc_high",
    "average_precision",
    "spearman",
    "lift_at_10pct",
];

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
    #[command(flatten)]
    settings: Settings,
}

impl Backtest {
    pub fn run(self, session: &Session) -> Result<()> {
        self.scores.as_deref().map(output::check_destination).transpose()?;
        let (store, device, progress) = (session.store()?, session.device()?, &session.progress);
        let edition = Edition::next(&store, &session.choices(Some(self.settings)), &device, progress)?;
        let pipeline = edition.pipeline(&store, &device)?;
        let years = match self.test_years {
            Some(years) => years.iter().collect(),
            None => pipeline.default_test_years(self.horizon),
        };
        let (record, rated) = match self.outlook_from {
            Some(day) => pipeline.backtest_outlook(&years, day, progress)?,
            None => pipeline.backtest(&years, self.horizon, progress)?,
        };
        if let Some(path) = self.scores {
            let number = |row| &pipeline.corpus().patent(row).number;
            let scores = Sheet::of(
                &rated,
                &[("patent_id", &|r| number(r.row).into()), ("score", &|r| r.score.into())],
            );
            output::write(&path, scores.to_csv())?;
        }
        let sheet = by_year(&record);
        session.options.format.print(&record, &sheet, || output::table(&sheet, &BRIEF))?;
        progress.note(in_words(&record));
        Ok(())
    }
}

pub fn in_words(record: &TrackRecord) -> String {
    let interval = |e: Estimate| format!("{:.2} (95% interval {:.2} to {:.2})", e.value, e.low, e.high);
    let years: Vec<_> = record.years.iter().map(|year| year.year.to_string()).collect();
    format!(
        "{} on the {} grants of {}: AUC {}; the top tenth's lift over the base rate {}.{}",
        if record.retrospective { "Retrospective back-test" } else { "Back-test" },
        record.patents,
        years.join(", "),
        interval(record.metrics.auc),
        interval(record.metrics.lift_at_10pct),
        if record.beats_chance() { "" } else { " That is not clearly better than chance." },
    )
}

fn by_year(record: &TrackRecord) -> Sheet {
    let years = record
        .years
        .iter()
        .map(|year| (year.year.to_string(), year.patents, year.highly_cited, year.metrics));
    let rows: Vec<(String, u32, u32, Metrics)> =
        years.chain([("all".to_owned(), record.patents, record.highly_cited, record.metrics)]).collect();
    Sheet::of(
        &rows,
        &[
            ("year", &|(year, ..)| year.as_str().into()),
            ("patents", &|&(_, patents, ..)| patents.into()),
            ("highly_cited", &|&(_, _, highly_cited, _)| highly_cited.into()),
            ("auc", &|(.., m)| m.auc.value.into()),
            ("auc_low", &|(.., m)| m.auc.low.into()),
            ("auc_high", &|(.., m)| m.auc.high.into()),
            ("average_precision", &|(.., m)| m.average_precision.value.into()),
            ("average_precision_low", &|(.., m)| m.average_precision.low.into()),
            ("average_precision_high", &|(.., m)| m.average_precision.high.into()),
            ("spearman", &|(.., m)| m.spearman.value.into()),
            ("spearman_low", &|(.., m)| m.spearman.low.into()),
            ("spearman_high", &|(.., m)| m.spearman.high.into()),
            ("lift_at_10pct", &|(.., m)| m.lift_at_10pct.value.into()),
            ("lift_at_10pct_low", &|(.., m)| m.lift_at_10pct.low.into()),
            ("lift_at_10pct_high", &|(.., m)| m.lift_at_10pct.high.into()),
        ],
    )
}

//! `shortlist`, and the filters that it shares with `bundle`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use chrono::NaiveDate;
use citecast_shared::{Cell, Horizon, Id, ListSource, NewList, ReviewFilter, Sheet, ShortlistQuery};
use citecast_store::Digest;
use clap::Args;

use super::{Session, backtest, one_of, output};
use crate::{export, query::Release};

const BRIEF: [&str; 9] =
    ["rank", "patent_id", "granted", "score", "probability", "verdict", "class", "owner", "title"];

#[derive(Args)]
pub struct Filters {
    /// The grant year [default: the newest]
    #[arg(long, conflicts_with_all = ["week", "all_years"])]
    year: Option<i32>,
    /// Any day of a grant week, as YYYY-MM-DD
    #[arg(long, value_name = "DATE", conflicts_with = "all_years")]
    week: Option<NaiveDate>,
    /// The first grant date to include
    #[arg(long, value_name = "DATE")]
    since: Option<NaiveDate>,
    /// Every grant year
    #[arg(long)]
    all_years: bool,
    /// A saved shortlist or portfolio, by the id that `citecast lists` prints
    #[arg(long, value_name = "ID")]
    list: Option<Id>,
    /// The start of a CPC symbol, such as A61 or G06N
    #[arg(long)]
    class: Option<String>,
    /// Part of an owner's name
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// Words that must all be in the title, abstract or owner
    #[arg(long, value_name = "WORDS")]
    text: Option<String>,
    /// Only the rows with this decision
    #[arg(long, value_parser = one_of::<ReviewFilter>(&["undecided", "keep", "maybe", "drop", "conflict"]))]
    review: Option<ReviewFilter>,
    /// Years after grant: 3, 5 or 10
    #[arg(long, value_name = "YEARS", default_value_t)]
    horizon: Horizon,
    /// Give near-identical filings one row
    #[arg(long)]
    group: bool,
    /// How many of the best-scoring rows
    #[arg(long, value_name = "N", conflicts_with = "all")]
    top: Option<u32>,
    /// Every row
    #[arg(long)]
    all: bool,
}

impl Filters {
    /// A list, or the rows with one decision, come whole. Anything else is cut to `usual_top`.
    pub fn query(self, list: Option<Id>, usual_top: u32) -> ShortlistQuery {
        let Self { year, week, since, all_years, class, owner, text, review, horizon, group, .. } = self;
        let list = list.or(self.list);
        let top = self.top.or((!self.all && list.is_none() && review.is_none()).then_some(usual_top));
        let rest = ShortlistQuery::default();
        ShortlistQuery {
            list,
            year,
            week,
            since,
            all_years,
            class,
            owner,
            text,
            horizon,
            top,
            group,
            review,
            ..rest
        }
    }
}

#[derive(Args)]
pub struct Shortlist {
    #[command(flatten)]
    filters: Filters,
    /// Also keep these rows as they are now, under a name
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// Write a .csv or .xlsx file instead of printing
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Shortlist {
    pub fn run(self, session: &Session) -> Result<()> {
        let (release, query) = (session.release()?, self.filters.query(None, Release::TOP));
        if let Some(name) = self.save {
            let id = Digest::of(&(&name, &query, release.pipeline.name())).into();
            let new = NewList { id, name, source: ListSource::Shortlist(query.clone()) };
            let list = release.save_list(new, &session.progress)?;
            session.progress.note(format!("Saved {} patents as the list {}", list.patents, list.id));
        }
        let Some(path) = self.out else { return print(session, &release, &query) };
        let sheet = export::shortlist(&release, &query, &session.progress)?;
        let content = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => sheet.to_csv_for_spreadsheets(),
            Some("xlsx") => export::to_xlsx(&sheet)?,
            _ => bail!("{}: the name must end in .csv or .xlsx", path.display()),
        };
        output::write(&path, content)?;
        session.progress.note(format!("Wrote {} rows to {}", sheet.rows.len(), path.display()));
        Ok(())
    }
}

/// The rows, then how far they can be trusted.
pub fn print(session: &Session, release: &Release, query: &ShortlistQuery) -> Result<()> {
    let sheet = export::shortlist(release, query, &session.progress)?;
    session.options.format.rows(&sheet, &BRIEF)?;
    let note = |text: &str| session.progress.note(text);
    let saved = query.list.as_ref().filter(|id| **id != Id::desk()).map(|id| release.list(id)).transpose()?;
    if sheet.rows.is_empty() {
        note("No patent passes these filters. `citecast status` gives the range of grant dates.");
    } else if let Some(list) = saved.filter(|list| list.superseded) {
        note(&format!("These scores are as they were issued on {}.", list.created.date_naive()));
    } else {
        caveats(release, query.horizon, &sheet)?.iter().for_each(|caveat| note(caveat));
    }
    Ok(())
}

fn caveats(release: &Release, horizon: Horizon, sheet: &Sheet) -> Result<Vec<String>> {
    let card = release.model().card();
    let fitted = sheet.columns.iter().position(|&name| name == "in_training");
    let fitted = fitted.is_some_and(|place| sheet.rows.iter().any(|row| row[place] == Cell::Flag(true)));
    let caveats = [
        Some(format!("{horizon}-year forecast by {}, dated {}.", card.name, card.dated)),
        card.horizon(horizon).reason.as_ref().map(|reason| format!("Uncalibrated: {reason}")),
        card.retrospective
            .then(|| "Retrospective: the model learned from undated citation totals.".to_owned()),
        fitted.then(|| {
            "The model learned from some of these patents: their scores are a fit, not a forecast.".to_owned()
        }),
        release.pipeline.track_record(horizon)?.as_ref().map(backtest::in_words),
    ];
    Ok(caveats.into_iter().flatten().collect())
}

//! `shortlist`, and the filters that it shares with `bundle`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use chrono::NaiveDate;
use citecast_shared::{
    Horizon, Id, ListSource, ModelCard, NewList, Overview, ReviewFilter, SavedList, Sheet, ShortlistQuery,
    api::Table,
};
use citecast_store::Digest;
use clap::Args;

use super::{Session, one_of, output, remote::Server};
use crate::{access::random_id, export, query::Release};

const BRIEF: [&str; 9] =
    ["rank", "patent_id", "granted", "score", "probability", "verdict", "class", "owner", "title"];
const BRIEF_WITHOUT_FORECAST: [&str; 7] =
    ["patent_id", "granted", "citations_so_far", "verdict", "class", "owner", "title"];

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
    /// A category of a classifier that has been applied
    #[arg(long, value_name = "NAME")]
    category: Option<String>,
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
    #[arg(long, value_name = "N", group = "length")]
    top: Option<u32>,
    /// The patents in this top percentage of forecasts
    #[arg(long, value_name = "PERCENT", group = "length", value_parser = up_to(100.0))]
    budget: Option<f32>,
    /// As many as found this share of the highly cited, such as 0.8, on patents held out of training
    #[arg(long, value_name = "SHARE", group = "length", value_parser = up_to(1.0))]
    recall: Option<f32>,
    /// As many as best balanced recall and precision there
    #[arg(long, group = "length")]
    best_f1: bool,
    /// Every row
    #[arg(long, group = "length")]
    all: bool,
}

impl Filters {
    /// A list, or the rows with one decision, come whole. Anything else is cut to `usual_top`.
    pub fn query(
        self,
        session: &Session,
        card: &ModelCard,
        list: Option<Id>,
        usual_top: u32,
    ) -> Result<ShortlistQuery> {
        let min_percentile = self.min_percentile(session, card)?;
        let Self { year, week, since, all_years, class, owner, text, review, horizon, group, .. } = self;
        let list = list.or(self.list);
        let whole = self.all || list.is_some() || review.is_some() || min_percentile.is_some();
        let top = self.top.or((!whole).then_some(usual_top));
        let rest = ShortlistQuery { min_percentile, category: self.category, ..ShortlistQuery::default() };
        Ok(ShortlistQuery {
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
        })
    }

    fn min_percentile(&self, session: &Session, card: &ModelCard) -> Result<Option<f32>> {
        let card = card.horizon(self.horizon);
        let point = match self.recall {
            Some(recall) => card.for_recall(recall),
            None if self.best_f1 => card.best_f1(),
            None => return Ok(self.budget.map(|percent| 100.0 - percent)),
        };
        let point = point.with_context(|| {
            let reason = card.reason.as_deref().unwrap_or("No list of held-out patents reached that recall.");
            format!("--recall and --best-f1 need a calibrated horizon; use --budget or --top. {reason}")
        })?;
        session.progress.note(format!(
"From percentile {:.0} up. On patents held out of training, that gave recall {:.2} at precision {:.2}.",
point.percentile, point.recall, point.precision));
        Ok(Some(point.percentile))
    }
}

fn up_to(most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|&number| 0.0 < number && number <= most);
        number.ok_or_else(|| format!("expected a number above 0 and up to {most}"))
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
        if let Some(server) = session.server()? {
            return self.through(session, &server);
        }
        let release = session.release()?;
        let query = self.filters.query(session, release.model().card(), None, Release::TOP)?;
        if let Some(name) = self.save {
            let id = Digest::of(&(&name, &query, release.name())).into();
            let new = NewList { id, name, source: ListSource::Shortlist(query.clone()) };
            note_saved(session, &release.save_list(new, &session.progress)?);
        }
        let Some(path) = self.out else { return print(session, &release, &query) };
        let sheet = export::shortlist(&release, &query, &session.progress)?.with_notice();
        write_sheet(session, &sheet, &path)
    }

    fn through(self, session: &Session, server: &Server) -> Result<()> {
        let Overview { model, .. } = server.get(&["overview"])?;
        let query = self.filters.query(session, &model, None, Release::TOP)?;
        if let Some(name) = self.save {
            let new = NewList { id: random_id(), name, source: ListSource::Shortlist(query.clone()) };
            note_saved(session, &server.post(&["lists"], &new)?);
        }
        let Some(path) = self.out else { return print_from(session, server, &model, &query) };
        let file = if is_workbook(&path)? { "export.xlsx" } else { "export.csv" };
        Ok(output::write(&path, server.download(&[file], &query)?)?)
    }
}

fn note_saved(session: &Session, list: &SavedList) {
    session.progress.note(format!("Saved {} patents as the list {}", list.patents, list.id));
}

/// Otherwise it is CSV.
fn is_workbook(path: &Path) -> Result<bool> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("csv") => Ok(false),
        Some("xlsx") => Ok(true),
        _ => bail!("{}: the name must end in .csv or .xlsx", path.display()),
    }
}

pub fn write_sheet(session: &Session, sheet: &Sheet, path: &Path) -> Result<()> {
    let content = if is_workbook(path)? { export::to_xlsx(sheet)? } else { sheet.to_csv_for_spreadsheets() };
    output::write(path, content)?;
    session.progress.note(format!("Wrote {} rows to {}", sheet.rows.len(), path.display()));
    Ok(())
}

/// The rows, then how far they can be trusted.
pub fn print(session: &Session, release: &Release, query: &ShortlistQuery) -> Result<()> {
    let sheet = export::shortlist(release, query, &session.progress)?;
    print_rows(session, release.model().card(), &sheet, &export::caveats(release, query, &sheet)?)
}

pub fn print_from(
    session: &Session,
    server: &Server,
    card: &ModelCard,
    query: &ShortlistQuery,
) -> Result<()> {
    let Table { columns, rows, caveats } = server.query(&["export.json"], query)?;
    // The command prints this one sheet and ends.
    let columns = columns.into_iter().map(|name| &*name.leak()).collect();
    print_rows(session, card, &Sheet { columns, rows }, &caveats)
}

fn print_rows(session: &Session, card: &ModelCard, sheet: &Sheet, caveats: &[String]) -> Result<()> {
    session.options.format.rows(sheet, if card.forecasts() { &BRIEF } else { &BRIEF_WITHOUT_FORECAST })?;
    caveats.iter().for_each(|caveat| session.progress.note(caveat));
    Ok(())
}

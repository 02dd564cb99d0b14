//! `lists`, `portfolio`, `bundle` and `merge`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use chrono::Utc;
use citecast_shared::{Cell, Decisions, Id, ListSource, NewList, Sheet};
use citecast_store::Digest;
use clap::Args;
use indicatif::DecimalBytes;

use super::{Session, output, shortlist::Filters};
use crate::{
    export,
    query::{self, Release},
};

/// The patents in a bundle, unless a list or --top says otherwise.
const BUNDLE_TOP: u32 = 100;
/// Numbers that `portfolio` and `bundle` name as not scored; the app shows them all.
const MISSING_SHOWN: usize = 20;

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Portfolio {
    /// A text file of patent numbers, in any usual spelling
    numbers: Option<PathBuf>,
    /// Part of an owner's name
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// A saved shortlist or portfolio, by the id that `citecast lists` prints
    #[arg(long, value_name = "ID")]
    list: Option<Id>,
}

#[derive(Args)]
pub struct Bundle {
    /// The HTML file to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// A text file of patent numbers, saved as a portfolio [default: the newest year's top 100]
    #[arg(long, value_name = "NUMBERS.txt", conflicts_with = "list")]
    portfolio: Option<PathBuf>,
    /// Learn at most this many new explanations; other patents get their neighbourhood [default: all]
    #[arg(long, value_name = "N")]
    explain: Option<usize>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Args)]
pub struct Merge {
    /// A copy of a bundle that was saved from the app, or its decisions as JSON
    file: PathBuf,
}

pub fn list(session: &Session) -> Result<()> {
    let release = session.release()?;
    let sheet = Sheet::of(
        &release.lists()?,
        &[
            ("id", &|list| list.id.as_str().into()),
            ("name", &|list| list.name.as_str().into()),
            ("kind", &|list| match list.source {
                ListSource::Shortlist(_) => "shortlist".into(),
                ListSource::Owner(_) | ListSource::Numbers(_) => "portfolio".into(),
            }),
            ("patents", &|list| list.patents.into()),
            ("created", &|list| list.created.date_naive().into()),
            ("model_dated", &|list| list.model_dated.into()),
            ("superseded", &|list| list.superseded.into()),
        ],
    );
    Ok(session.options.format.rows(&sheet.marked(release.corpus().is_invented()), &[])?)
}

impl Portfolio {
    pub fn run(self, session: &Session) -> Result<()> {
        let numbers = self.numbers.as_deref().map(numbers_in).transpose()?;
        let new = numbers.or(self.owner.map(|owner| portfolio(&owner, ListSource::Owner(owner.clone()))));
        let release = session.release()?;
        let id = save(session, &release, new)?.or(self.list).unwrap_or_else(Id::desk);
        let today = Utc::now().date_naive();

        let sheet = Sheet::of(
            &release.portfolio(&id, &session.progress)?.holdings,
            &[
                ("patent_id", &|holding| (&holding.patent_id).into()),
                ("granted", &|holding| holding.granted.into()),
                ("status", &|holding| holding.status.as_deref().into()),
                ("citations_so_far", &|holding| holding.citations_so_far.into()),
                ("citation_percentile", &|holding| holding.citation_percentile.into()),
                ("outlook_percentile", &|holding| holding.outlook_percentile.into()),
                ("forecast_percentile", &|holding| holding.forecast_percentile.into()),
                ("computed_fee_due", &|holding| holding.next_fee(today).map(|fee| fee.due).into()),
                ("title", &|holding| holding.title.as_str().into()),
            ],
        );
        Ok(session.options.format.rows(&sheet.marked(release.corpus().is_invented()), &[])?)
    }
}

impl Bundle {
    pub fn run(self, session: &Session) -> Result<()> {
        output::check_destination(&self.out)?;
        let new = self.portfolio.as_deref().map(numbers_in).transpose()?;
        let release = session.release()?;
        let query = self.filters.query(session, &release, save(session, &release, new)?, BUNDLE_TOP)?;
        let page = export::bundle(&release, &query, self.explain.unwrap_or(usize::MAX), &session.progress)?;
        output::write(&self.out, &page)?;
        session.progress.note(format!("Wrote {} ({})", self.out.display(), DecimalBytes(page.len() as u64)));
        Ok(())
    }
}

impl Merge {
    pub fn run(self, session: &Session) -> Result<()> {
        let (file, name) = (output::read(&self.file)?, self.file.display());
        let json =
            Decisions::json_in(&file).ok_or_else(|| anyhow!("{name}: this is not a citecast bundle"))?;
        let decisions = serde_json::from_str(json)
            .map_err(|cause| anyhow!("{name}: its decisions cannot be read: {cause}"))?;
        let report = query::merge_decisions(&session.store()?, &decisions)
            .map_err(|cause| anyhow!("{name}: {cause}"))?;
        let sheet = Sheet::of(
            &[&report],
            &[
                ("added", &|report| report.added.into()),
                ("already_known", &|report| report.already_known.into()),
                ("conflicts", &|report| Cell::list(&report.conflicts)),
            ],
        );
        Ok(session.options.format.print(&report, &sheet, || output::fields(&sheet))?)
    }
}

/// The id follows from the source, so asking for it again finds the same list and its decisions.
fn portfolio(name: &str, source: ListSource) -> NewList {
    NewList { id: Digest::of(&source).into(), name: name.to_owned(), source }
}

fn numbers_in(path: &Path) -> Result<NewList> {
    Ok(portfolio(
        &path.file_stem().unwrap_or_default().to_string_lossy(),
        ListSource::Numbers(output::read(path)?),
    ))
}

/// Saves the portfolio, if there is one, and says what it leaves out.
fn save(session: &Session, release: &Release, new: Option<NewList>) -> Result<Option<Id>> {
    let Some(new) = new else { return Ok(None) };
    let list = release.save_list(new, &session.progress)?;
    let missing = release.portfolio(&list.id, &session.progress)?.missing;
    let asked = list.patents as usize + missing.len();
    session.progress.note(format!("{} of {asked} scored, saved as the list {}", list.patents, list.id));
    for missing in missing.iter().take(MISSING_SHOWN) {
        session.progress.note(format!("  {:?}: {}", missing.text, missing.reason));
    }
    if missing.len() > MISSING_SHOWN {
        session.progress.note(format!("  and {} more, which the app lists", missing.len() - MISSING_SHOWN));
    }
    Ok(Some(list.id))
}

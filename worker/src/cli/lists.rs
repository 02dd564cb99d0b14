//! `lists`, `bundle` and `merge`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use citecast_shared::{Cell, Decisions, ListSource, SavedList, Sheet};
use clap::Args;
use indicatif::DecimalBytes;

use super::{
    Session, output,
    portfolio::{numbers_in, save},
    shortlist::Filters,
};
use crate::{export, query};

/// The patents in a bundle, unless a list or --top says otherwise.
pub const BUNDLE_TOP: u32 = 100;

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

impl Bundle {
    pub fn run(self, session: &Session) -> Result<()> {
        output::check_destination(&self.out)?;
        let new = self.portfolio.as_deref().map(numbers_in).transpose()?;
        let release = session.release()?;
        let top = if release.model().card().forecasts() { BUNDLE_TOP } else { SavedList::MAX_PATENTS };
        let query = self.filters.query(session, &release, save(session, &release, new)?, top)?;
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

//! `lists`, `bundle` and `merge`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use citecast_shared::{Cell, Decisions, ListSource, ModelCard, Overview, SavedList, Sheet};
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
    let lists: Vec<SavedList> = match session.server()? {
        Some(server) => server.get(&["lists"])?,
        None => session.release()?.lists()?,
    };
    let sheet = Sheet::of(
        &lists,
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
    Ok(session.options.format.rows(&sheet.marked(lists.iter().any(|list| list.invented)), &[])?)
}

impl Bundle {
    pub fn run(self, session: &Session) -> Result<()> {
        output::check_destination(&self.out)?;
        let query = |card: &ModelCard, list| {
            let top = if card.forecasts() { BUNDLE_TOP } else { SavedList::MAX_PATENTS };
            self.filters.query(session, card, list, top)
        };
        let page = if let Some(server) = session.server()? {
            server.download(&["bundle.html"], &query(&server.get::<Overview>(&["overview"])?.model, None)?)?
        } else {
            let new = self.portfolio.as_deref().map(numbers_in).transpose()?;
            let release = session.release()?;
            let query = query(release.model().card(), save(session, &release, new)?)?;
            export::bundle(&release, &query, self.explain.unwrap_or(usize::MAX), &session.progress)?
                .into_bytes()
        };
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
        let decisions: Decisions = serde_json::from_str(json)
            .map_err(|cause| anyhow!("{name}: its decisions cannot be read: {cause}"))?;
        let report = match session.server()? {
            Some(server) => server.post(&["decisions"], &decisions),
            None => query::merge_decisions(&session.store()?, &decisions).map_err(Into::into),
        };
        let report = report.map_err(|cause| anyhow!("{name}: {cause}"))?;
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

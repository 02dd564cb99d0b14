//! `fetch` and `update`: imports whose files come from the USPTO.

use anyhow::Result;
use citecast_corpus::ImportOptions;
use citecast_fetch::{FetchOptions, Fetcher};
use clap::Args;

use super::{Session, run};
use crate::stages::{self, Purpose, Widening};

#[derive(Args)]
pub struct Fetch {
    /// State the download's size, and stop
    #[arg(long)]
    dry_run: bool,
    /// Download the claims too
    #[arg(long)]
    claims: bool,
    #[command(flatten)]
    service: FetchOptions,
    #[command(flatten)]
    options: ImportOptions,
}

#[derive(Args)]
pub struct Update {
    /// Keep this CPC class's new grants too, now and in later updates
    #[arg(long = "class", value_name = "CPC", value_delimiter = ',', env = "CITECAST_IMPORT_CLASS")]
    classes: Vec<String>,
    /// Keep every new grant
    #[arg(long, conflicts_with = "classes")]
    all_classes: bool,
    #[command(flatten)]
    service: FetchOptions,
}

impl Fetch {
    pub fn run(self, session: &Session) -> Result<()> {
        let (options, progress) = (&self.options, &session.progress);
        options.check()?;
        let fetcher = Fetcher::new(&self.service, &session.options.data)?;
        let plan = fetcher.tables(self.claims, options.years)?;
        progress.note(&plan);
        if options.classes.is_empty() && options.portfolio.is_none() && options.years.is_none() {
            progress.note("With no --class, --years or --portfolio, every patent is kept, which takes tens of gigabytes of memory");
        }
        if self.dry_run {
            return Ok(());
        }
        let store = session.create_store()?;
        let files = stages::download(&fetcher, &plan, progress)?;
        stages::import(&store, &files, options, Purpose::Collect, &store, progress)?;
        run::status(session)
    }
}

impl Update {
    pub fn run(self, session: &Session) -> Result<()> {
        let store = session.store()?;
        let widening = if self.all_classes { Widening::Everything } else { Widening::Classes(self.classes) };
        stages::import_weeks(
            &store,
            &Fetcher::new(&self.service, store.folder())?,
            widening,
            &session.progress,
        )?;
        run::follow_up(session, &session.release()?)?;
        run::status(session)
    }
}

//! `fetch` and `update`: imports whose files come from the USPTO.

use std::path::PathBuf;

use anyhow::Result;
use citecast_corpus::ImportOptions;
use citecast_fetch::{FetchOptions, Fetcher, Plan};
use clap::Args;

use super::{Session, run};
use crate::{
    error::Error,
    query::{Edition, Release},
    stages::{self, CorpusVersion, Purpose},
};

#[derive(Args)]
pub struct Fetch {
    /// State the download's size, and stop
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    service: FetchOptions,
    #[command(flatten)]
    options: ImportOptions,
}

#[derive(Args)]
pub struct Update {
    #[command(flatten)]
    service: FetchOptions,
}

impl Fetch {
    pub fn run(self, session: &Session) -> Result<()> {
        let fetcher = Fetcher::new(&self.service, &session.options.data)?;
        let plan = fetcher.tables(self.options.years)?;
        session.progress.note(&plan);
        if self.dry_run {
            return Ok(());
        }
        let store = session.create_store()?;
        stages::import(
            &store,
            &download(session, &fetcher, &plan)?,
            &self.options,
            Purpose::Collect,
            &session.progress,
        )?;
        run::status(session)
    }
}

impl Update {
    pub fn run(self, session: &Session) -> Result<()> {
        let (store, device, progress) = (session.store()?, session.device()?, &session.progress);
        let corpus = CorpusVersion::current(&store)?.ok_or(Error::NoPatents)?;
        let options = corpus.records(&store)?.0.weekly_options()?;
        let fetcher = Fetcher::new(&self.service, store.folder())?;
        let plan = fetcher.weeks_after(corpus.observed_until)?;
        progress.note(&plan);
        if !plan.is_empty() {
            stages::import(
                &store,
                &download(session, &fetcher, &plan)?,
                &options,
                Purpose::Collect,
                progress,
            )?;
        }
        let pinned = Edition::live(&store)?.and_then(|live| live.model_dated());
        let edition = Edition { pinned, ..Edition::next(&store, &session.choices(None), &device, progress)? };
        let release = Release::open(&store, edition, &device, progress)?;
        release.publish()?;
        run::follow_up(session, &release)?;
        run::status(session)
    }
}

fn download(session: &Session, fetcher: &Fetcher, plan: &Plan) -> Result<Vec<PathBuf>> {
    Ok(session.progress.stage("Downloading", |report| Ok(fetcher.download(plan, report)?))?)
}

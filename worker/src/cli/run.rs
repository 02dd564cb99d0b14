//! `run`, `demo`, `import`, `serve` and `status`.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use citecast_corpus::ImportOptions;
use citecast_forecast::Settings;
use citecast_shared::{Horizon, Sheet, ShortlistQuery};
use citecast_store::Store;
use clap::Args;

use super::{Session, backtest, output, portfolio, shortlist};
use crate::{
    http,
    jobs::{self, Jobs},
    query::{Edition, Live, Release, Status},
    stages::{self, CorpusVersion, Purpose},
};

#[derive(Args)]
pub struct Run {
    /// Files or folders of patents and citations; with none, what has been imported
    paths: Vec<PathBuf>,
    /// Then serve the browser app
    #[arg(long)]
    serve: bool,
    /// Train a model on these patents, though one is pinned
    #[arg(long)]
    retrain: bool,
    #[command(flatten)]
    server: Serve,
    #[command(flatten)]
    options: ImportOptions,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Args)]
pub struct Demo {
    /// Stop after the shortlist
    #[arg(long)]
    no_serve: bool,
    #[command(flatten)]
    server: Serve,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Args)]
pub struct Import {
    /// Files or folders of patents and citations
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: ImportOptions,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    listen: http::Listen,
}

impl Run {
    pub fn run(self, session: &Session) -> Result<()> {
        let listener = self.serve.then(|| http::bind(&self.server.listen)).transpose()?;
        let live = open(session)?;
        if !self.paths.is_empty() {
            stages::import(&live.store, &self.paths, &self.options, Purpose::Forecast, &session.progress)?;
        }
        let keeps_pin = !self.retrain
            && Edition::recipe(&live.store)?.is_some_and(|recipe| recipe.satisfies(&self.settings));
        forecast(session, live, (!keeps_pin).then_some(self.settings), listener)
    }
}

impl Demo {
    pub fn run(self, session: &Session) -> Result<()> {
        let listener = (!self.no_serve).then(|| http::bind(&self.server.listen)).transpose()?;
        let live = open(session)?;
        stages::import_invented(&live.store)?;
        forecast(session, live, Some(self.settings), listener)
    }
}

impl Import {
    pub fn run(self, session: &Session) -> Result<()> {
        stages::import(
            &session.create_store()?,
            &self.paths,
            &self.options,
            Purpose::Collect,
            &session.progress,
        )?;
        status(session)
    }
}

impl Serve {
    pub fn run(self, session: &Session) -> Result<()> {
        let listener = http::bind(&self.listen)?;
        let live = open(session)?;
        let corpus = CorpusVersion::current(&live.store)?.filter(|corpus| corpus.patents > 0);
        let release = corpus.map(|_| score(session, &live, None)).transpose()?;
        serve(session, listener, live, release)
    }
}

fn open(session: &Session) -> Result<Live> {
    let device = session.device()?;
    Ok(Live::new(session.create_store()?, device, session.choices(None)))
}

fn score(session: &Session, live: &Live, settings: Option<Settings>) -> Result<Release> {
    let edition = Edition::next(&live.store, &session.choices(settings), &live.device, &session.progress)?;
    if Edition::live(&live.store)?.is_none() {
        // If this first run is interrupted, any command goes on with its encoder and options.
        Edition::prepare(&live.store, &edition.recipe)?;
    }
    let release = Release::open(&live.store, edition, &live.device, &session.progress)?;
    release.publish()?;
    Ok(release)
}

/// The shortlist comes first. Explanations and the track record follow, in the background of a server.
fn forecast(
    session: &Session,
    live: Live,
    settings: Option<Settings>,
    listener: Option<http::Listener>,
) -> Result<()> {
    let release = score(session, &live, settings)?;
    if release.model().card().forecasts() {
        let top = ShortlistQuery { top: Some(Release::TOP), ..ShortlistQuery::default() };
        shortlist::print(session, &release, &top)?;
    } else {
        portfolio::print_all(session, &release, Release::TOP as usize)?;
    }
    if let Some(listener) = listener {
        return serve(session, listener, live, Some(release));
    }
    follow_up(session, &release)
}

pub fn follow_up(session: &Session, release: &Release) -> Result<()> {
    release.explain_top(&session.progress)?;
    let (pipeline, horizon) = (&release.pipeline, Horizon::default());
    if release.model().card().forecasts() && pipeline.lacks_track_record()? {
        let (record, _) =
            pipeline.backtest(&pipeline.default_test_years(horizon), horizon, &session.progress)?;
        session.progress.note(backtest::in_words(&record));
    }
    Ok(())
}

fn serve(session: &Session, listener: http::Listener, live: Live, release: Option<Release>) -> Result<()> {
    let live = Arc::new(live);
    let jobs = Jobs::start(live.clone());
    if let Some(release) = release {
        for task in jobs::follow_ups(&*live.switch_to(release, &session.progress)?)? {
            jobs.submit(task)?;
        }
    }
    Ok(http::serve(listener, live, jobs)?)
}

pub fn status(session: &Session) -> Result<()> {
    let status =
        if Store::exists(&session.options.data) { Status::of(&session.store()?)? } else { Status::default() };
    let sheet = Sheet::of(
        &[&status],
        &[
            ("patents", &|status| status.patents.into()),
            ("applications", &|status| status.applications.into()),
            ("citations", &|status| status.citations.into()),
            ("first_grant", &|status| status.first_grant.into()),
            ("last_grant", &|status| status.last_grant.into()),
            ("observed_until", &|status| status.observed_until.into()),
            ("scored", &|status| status.scored.into()),
            ("encoder", &|status| status.encoder.as_deref().into()),
            ("model", &|status| status.model.as_deref().into()),
            ("cohort", &|status| serde_json::json!(status.cohort).as_str().into()),
        ],
    )
    .marked(status.invented);
    Ok(session.options.format.print(&status, &sheet, || output::fields(&sheet))?)
}

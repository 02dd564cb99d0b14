//! `run`, `demo`, `import`, `serve` and `status`.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use citecast_corpus::ImportOptions;
use citecast_forecast::Settings;
use citecast_shared::{Horizon, NewJob, Overview, Sheet, ShortlistQuery, Task};
use clap::Args;

use super::{
    Session, backtest,
    jobs::{Takeover, drain, follow},
    output, portfolio,
    queue::Queue,
    remote::Server,
    shortlist,
};
use crate::{
    error::Error,
    http,
    jobs::{self, Jobs, Workers},
    query::{Edition, Live, Release, Status},
    stages::{self, Choices, CorpusVersion, Purpose, Recipe},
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
    /// Import here, and leave the rest to the workers
    #[arg(long, conflicts_with = "serve")]
    queue: bool,
    /// Only to workers with a GPU
    #[arg(long, requires = "queue")]
    gpu: bool,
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
    /// Workers inside the server; with 0, jobs wait for `citecast worker`
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(..=16))]
    workers: u8,
    #[command(flatten)]
    takeover: Takeover,
}

impl Run {
    pub fn run(self, session: &Session) -> Result<()> {
        if let Some(server) = session.server()? {
            return self.through(session, server);
        }
        let listener = self.serve.then(|| http::bind(&self.server.listen)).transpose()?;
        let live = open(session)?;
        if !self.paths.is_empty() {
            stages::import(
                &live.store,
                &self.paths,
                &self.options,
                Purpose::Forecast,
                &live.store,
                &session.progress,
            )?;
        }
        let keeps_pin = !self.retrain
            && Edition::recipe(&live.store)?.is_some_and(|recipe| recipe.satisfies(&self.settings));
        let settings = (!keeps_pin).then_some(self.settings);
        let release = if self.queue {
            score_on_workers(session, &live, settings, self.gpu)
        } else {
            score(session, &live, settings)
        }?;
        print_top(session, &release)?;
        match listener {
            Some(listener) => self.server.serve(session, listener, live, Some(release)),
            None if self.queue => Ok(()),
            None => follow_up(session, &release),
        }
    }

    fn through(self, session: &Session, server: Server) -> Result<()> {
        let task = match &self.paths[..] {
            [] => Task::Forecast,
            paths => Task::Import { upload: server.upload(paths, |note| session.progress.note(note))? },
        };
        let queue = Queue::Server(server.clone());
        follow(session, &queue, queue.submit(&NewJob { task, gpu: self.gpu })?)?;
        let top = ShortlistQuery { top: Some(Release::TOP), ..ShortlistQuery::default() };
        shortlist::print_from(session, &server, &server.get::<Overview>(&["overview"])?.model, &top)
    }
}

impl Demo {
    pub fn run(self, session: &Session) -> Result<()> {
        let listener = (!self.no_serve).then(|| http::bind(&self.server.listen)).transpose()?;
        let live = open(session)?;
        stages::import_invented(&live.store)?;
        let release = score(session, &live, Some(self.settings))?;
        print_top(session, &release)?;
        match listener {
            Some(listener) => self.server.serve(session, listener, live, Some(release)),
            None => follow_up(session, &release),
        }
    }
}

impl Import {
    pub fn run(self, session: &Session) -> Result<()> {
        let store = session.create_store()?;
        stages::import(&store, &self.paths, &self.options, Purpose::Collect, &store, &session.progress)?;
        status(session)
    }
}

impl Serve {
    /// Serves what is live at once. Whatever is still to be computed becomes a job.
    pub fn run(self, session: &Session) -> Result<()> {
        let listener = http::bind(&self.listen)?;
        let live = open(session)?;
        let (store, choices, progress) = (&live.store, session.choices(None), &session.progress);
        let served = Edition::live(store)?;
        if CorpusVersion::current(store)?.is_some_and(|corpus| corpus.patents > 0) {
            let next = next_edition(session, &live, None)?;
            if served.as_ref() != Some(&next) {
                Jobs::new(store).catch_up(next.recipe)?;
            }
        } else if choices != Choices::default() {
            // For whichever worker imports the first upload.
            let before = Edition::recipe(store)?;
            Edition::prepare(
                store,
                &Recipe::choose(store, &choices, before.as_ref(), None, live.device.device, progress)?,
            )?;
        }
        let release =
            served.map(|edition| Release::open(store, edition, &live.device, progress)).transpose()?;
        self.serve(session, listener, live, release)
    }

    /// Explanations and the track record follow in the background.
    fn serve(
        &self,
        session: &Session,
        listener: http::Listener,
        live: Live,
        release: Option<Release>,
    ) -> Result<()> {
        let (jobs, live) = (Arc::new(Jobs::new(&live.store)), Arc::new(live));
        jobs::set_version(&live.store)?;
        if let Some(release) = release {
            jobs.follow_up(&*live.switch_to(release, &session.progress)?)?;
        }
        let workers = Workers::start(&live, self.workers.into(), self.takeover.duration())?;
        let served = http::serve(listener, live, jobs);
        drain(workers)?;
        Ok(served?)
    }
}

fn open(session: &Session) -> Result<Live> {
    let device = session.device()?;
    Ok(Live::new(session.create_store()?, device))
}

fn next_edition(session: &Session, live: &Live, settings: Option<Settings>) -> Result<Edition> {
    let edition = Edition::next(&live.store, &session.choices(settings), &live.device, &session.progress)?;
    if Edition::live(&live.store)?.is_none() {
        // If this first run is interrupted, any command goes on with its encoder and options.
        Edition::prepare(&live.store, &edition.recipe)?;
    }
    Ok(edition)
}

fn score(session: &Session, live: &Live, settings: Option<Settings>) -> Result<Release> {
    let release =
        Release::open(&live.store, next_edition(session, live, settings)?, &live.device, &session.progress)?;
    release.publish()?;
    Ok(release)
}

fn score_on_workers(
    session: &Session,
    live: &Live,
    settings: Option<Settings>,
    gpu: bool,
) -> Result<Release> {
    let jobs = Jobs::new(&live.store);
    let job = jobs.forecast(next_edition(session, live, settings)?.recipe, gpu)?;
    follow(session, &Queue::Store(jobs), job)?;
    let edition = Edition::live(&live.store)?.ok_or(Error::NoPatents)?;
    Ok(Release::open(&live.store, edition, &live.device, &session.progress)?)
}

fn print_top(session: &Session, release: &Release) -> Result<()> {
    if release.model().card().forecasts() {
        let top = ShortlistQuery { top: Some(Release::TOP), ..ShortlistQuery::default() };
        shortlist::print(session, release, &top)
    } else {
        portfolio::print_all(session, release, Release::TOP as usize)
    }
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

pub fn status(session: &Session) -> Result<()> {
    let status = match session.server()? {
        Some(server) => server.get(&["status"])?,
        None if session.has_store() => Status::of(&session.store()?)?,
        None => Status::default(),
    };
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

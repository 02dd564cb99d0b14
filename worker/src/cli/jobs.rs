//! `worker` and `jobs`.

use std::{
    io::{Write, stdout},
    path::PathBuf,
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Result, bail};
use citecast_device::DeviceChoice;
use citecast_shared::{Cell, Horizon, Id, Job, JobState, NewJob, Sheet, ShortlistQuery, Task};
use clap::{Args, Subcommand, value_parser};

use super::{Session, lists::BUNDLE_TOP, output, queue::Queue};
use crate::{
    http::stop_signal,
    jobs::{JobFile, Workers},
    query::Live,
};

const POLL: Duration = Duration::from_millis(250);

#[derive(Args)]
pub struct Worker {
    /// Stop with the reason if no GPU works, in place of taking the CPU
    #[arg(long)]
    require_gpu: bool,
    #[command(flatten)]
    takeover: Takeover,
}

#[derive(Args)]
pub struct Takeover {
    /// How long a worker may be silent before its job goes to another; give all workers the same
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u64).range(3..=3600))]
    takeover_after: u64,
}

impl Takeover {
    pub fn duration(&self) -> Duration {
        Duration::from_secs(self.takeover_after)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the newest jobs
    List,
    /// Print each worker's host, device, version and heartbeat
    Workers,
    /// Queue a job
    Submit {
        #[command(subcommand)]
        kind: Kind,
        /// Only a worker with a GPU may take it
        #[arg(long, global = true)]
        gpu: bool,
        /// Show its progress until it ends
        #[arg(long, global = true)]
        wait: bool,
    },
    /// Show a job's progress until it ends; fail if it does
    Wait { id: u32 },
    /// Stop a job. What it has computed is kept for the next
    Cancel { id: u32 },
    /// Print the rows of an upload that its import could not use, as CSV
    Rejected { id: u32 },
}

#[derive(Subcommand)]
pub enum Kind {
    /// Embed, link, train and score what has been imported, and put it live
    Forecast,
    /// Explain the top of the newest shortlist
    Explain,
    /// Back-test the newest three years whose windows have closed
    Backtest {
        /// Years after grant: 3, 5 or 10
        #[arg(long, default_value_t)]
        horizon: Horizon,
    },
    /// Write an offline bundle, and wait for it
    Bundle {
        /// The HTML file to write
        #[arg(long, value_name = "FILE.html")]
        out: PathBuf,
        /// A saved shortlist or portfolio [default: the newest year]
        #[arg(long, value_name = "ID")]
        list: Option<Id>,
        /// Only the best-scoring patents [default: all of a list, or 100]
        #[arg(long, value_name = "N")]
        top: Option<u32>,
    },
}

impl Worker {
    pub fn run(self, session: &Session) -> Result<()> {
        let device = match session.options.device {
            DeviceChoice::Cpu if self.require_gpu => bail!("--require-gpu cannot be met by --device cpu"),
            DeviceChoice::Auto if self.require_gpu => DeviceChoice::Cuda(0).resolve()?,
            _ => session.device()?,
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let signal = runtime.block_on(async { stop_signal() })?;
        let live = Arc::new(Live::new(session.create_store()?, device));
        let workers = Workers::start(&live, 1, self.takeover.duration())?;
        runtime.block_on(async {
            tokio::select! {
                () = signal => tracing::info!("Draining"),
                () = workers.leaving() => {}
            }
        });
        drain(workers)
    }
}

/// Another signal ends the wait. The job in hand then goes to another worker, as after a crash.
pub fn drain(workers: Workers) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let drained = runtime.spawn_blocking(|| workers.drain());
    let ended = runtime.block_on(async {
        tokio::select! {
            drained = drained => Ok(drained??),
            () = stop_signal()? => bail!("stopped before the running jobs were handed back"),
        }
    });
    runtime.shutdown_background();
    ended
}

impl Command {
    pub fn run(self, session: &Session) -> Result<()> {
        let jobs = Queue::of(session)?;
        let job = match self {
            Self::List => return print_jobs(session, &jobs.list()?),
            Self::Workers => return print_workers(session, &jobs.workers()?),
            Self::Rejected { id } => return Ok(stdout().write_all(&jobs.file(id, JobFile::Rejected)?)?),
            Self::Submit { kind: Kind::Bundle { out, list, top }, gpu, .. } => {
                output::check_destination(&out)?;
                let top = top.or(list.is_none().then_some(BUNDLE_TOP));
                let task =
                    Task::Bundle { query: Box::new(ShortlistQuery { list, top, ..Default::default() }) };
                let job = follow(session, &jobs, jobs.submit(&NewJob { task, gpu })?)?;
                output::write(&out, jobs.file(job.id, JobFile::Bundle)?)?;
                job
            }
            Self::Submit { kind, gpu, wait } => {
                let task = match kind {
                    Kind::Backtest { horizon } => Task::Backtest { horizon },
                    Kind::Explain => Task::Explain,
                    _ => Task::Forecast,
                };
                let job = jobs.submit(&NewJob { task, gpu })?;
                if wait { follow(session, &jobs, job)? } else { job }
            }
            Self::Wait { id } => follow(session, &jobs, jobs.find(id)?)?,
            Self::Cancel { id } => jobs.cancel(id)?,
        };
        print_jobs(session, &[job])
    }
}

/// Shows the job's progress until it is done. Leaving does not stop it.
pub fn follow(session: &Session, jobs: &Queue, mut job: Job) -> Result<Job> {
    let (progress, id, mut shown, mut error) = (&session.progress, job.id, 0, None);
    if !job.state.is_finished() {
        progress.note(format!("Waiting for job {id}; `citecast jobs cancel {id}` stops it"));
        if !jobs.workers()?.iter().any(|worker| worker.alive && (worker.gpu || !job.gpu)) {
            let with = if job.gpu { " with a GPU" } else { "" };
            progress.note(format!("No worker{with} is running yet; start one with `citecast worker`"));
        }
    }
    loop {
        progress.mirror(job.stage.as_ref());
        job.log.iter().skip(shown).for_each(|line| progress.note(line));
        shown = shown.max(job.log.len());
        match (job.state, &job.error) {
            (JobState::Done, _) => return Ok(job),
            (JobState::Cancelled, _) => bail!("job {id} was cancelled"),
            (JobState::Failed, cause) => bail!("job {id} failed: {}", cause.as_deref().unwrap_or_default()),
            (_, Some(cause)) if job.error != error => {
                progress.note(format!("Trying again after this: {cause}"))
            }
            _ => {}
        }
        error.clone_from(&job.error);
        thread::sleep(POLL);
        match jobs.find(id) {
            Ok(newer) => job = newer,
            // The job outlasts a restart of the database, and so can the wait.
            Err(error) => match error.downcast_ref() {
                Some(crate::error::Error::Store(cause)) if cause.is_outage() => progress.note(cause),
                _ => return Err(error),
            },
        }
    }
}

pub fn print_jobs(session: &Session, jobs: &[Job]) -> Result<()> {
    let sheet = Sheet::of(
        jobs,
        &[
            ("id", &|job| job.id.into()),
            ("kind", &|job| job.task.kind().into()),
            ("state", &|job| serde_json::json!(job.state).as_str().into()),
            ("gpu", &|job| job.gpu.into()),
            ("created", &|job| job.created.into()),
            ("attempts", &|job| job.attempts.into()),
            ("stage", &|job| job.stage.as_ref().map(|stage| stage.name.as_str()).into()),
            ("percent", &|job| {
                job.stage.as_ref().and_then(|stage| (100 * stage.done).checked_div(stage.total)).into()
            }),
            ("workers", &|job| Cell::list(&job.workers)),
            ("error", &|job| job.error.as_deref().into()),
        ],
    );
    Ok(session.options.format.print(&jobs, &sheet, || output::table(&sheet, &[]))?)
}

pub fn print_workers(session: &Session, workers: &[citecast_shared::Worker]) -> Result<()> {
    let sheet = Sheet::of(
        workers,
        &[
            ("name", &|worker| worker.name.as_str().into()),
            ("host", &|worker| worker.host.as_str().into()),
            ("device", &|worker| worker.device.as_str().into()),
            ("version", &|worker| worker.version.as_str().into()),
            ("heartbeat", &|worker| worker.heartbeat.into()),
            ("alive", &|worker| worker.alive.into()),
        ],
    );
    Ok(session.options.format.print(&workers, &sheet, || output::table(&sheet, &[]))?)
}

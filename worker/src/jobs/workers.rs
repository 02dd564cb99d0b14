//! The workers of this process. Each has a thread for every lane that it serves, and one for its heartbeat.

use std::{
    sync::{Arc, Mutex, PoisonError},
    thread::{self, JoinHandle},
    time::Duration,
};

use chrono::Utc;
use citecast_store::{Lane, Store, Ticket};
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::watch;

use super::turn::Turn;
use crate::{
    error::{Error, Result},
    query::Live,
    stages::CorpusVersion,
};

/// Names the version that every worker must be.
const POINTER: &str = "version";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Between heartbeats, and between tries to reach a database that is away.
const TICK: Duration = Duration::from_secs(1);

/// For a server as it starts. Workers of any other version then leave.
pub fn set_version(store: &Store) -> Result<()> {
    Ok(store.set_pointer(POINTER, &VERSION)?)
}

fn check_version(store: &Store) -> Result<()> {
    match store.pointer::<String>(POINTER)? {
        Some(wanted) if wanted != VERSION => Err(Error::Refused(format!(
            "this worker is citecast {VERSION}, and the installation is {wanted}. Install that version here, or \
             start this version's `citecast serve` first"
        ))),
        _ => Ok(()),
    }
}

pub struct Workers {
    leaving: watch::Sender<bool>,
    threads: Vec<JoinHandle<Result<()>>>,
}

struct Worker {
    listed: citecast_shared::Worker,
    live: Arc<Live>,
    takeover: Duration,
    leaving: watch::Sender<bool>,
    /// Held for any job but a quick one.
    device: Mutex<()>,
}

impl Workers {
    /// Their jobs go to others if they are silent for `takeover`.
    pub fn start(live: &Arc<Live>, count: usize, takeover: Duration) -> Result<Self> {
        let store = &live.store;
        store.move_pointer(POINTER, None, &VERSION.to_owned())?;
        check_version(store)?;
        store.open_queue()?;
        store.check_objects()?;
        CorpusVersion::check_stored(store)?;
        let mut workers = Self { leaving: watch::Sender::new(false), threads: Vec::new() };
        for number in 0..count {
            let worker = Arc::new(Worker::new(live, number, takeover, &workers.leaving));
            worker.beat()?;
            let gpu = worker.listed.gpu.then_some(Lane::Gpu);
            for lane in [Lane::Quick, Lane::General].into_iter().chain(gpu) {
                // Its own threads, so that no request or explanation queues behind a training step.
                let (worker, threads) = (worker.clone(), ThreadPoolBuilder::new().build());
                let threads = Arc::new(threads.map_err(std::io::Error::other)?);
                workers.threads.push(thread::spawn(move || worker.serve(lane, &threads)));
            }
            let listed = &worker.listed;
            tracing::info!(
                worker = listed.name,
                device = listed.device,
                version = VERSION,
                "Waiting for jobs"
            );
            workers.threads.push(thread::spawn(move || worker.keep_beating()));
        }
        Ok(workers)
    }

    /// Completes when the workers leave of their own accord.
    pub fn leaving(&self) -> impl Future<Output = ()> + use<> {
        until_true(&self.leaving)
    }

    /// Takes no more jobs, and lets each running one finish its piece of work or hand it back.
    pub fn drain(self) -> Result<()> {
        self.leaving.send_replace(true);
        let ends: Vec<_> =
            self.threads.into_iter().map(|thread| thread.join().unwrap_or(Err(Error::Bug))).collect();
        ends.into_iter().collect()
    }
}

fn until_true(flag: &watch::Sender<bool>) -> impl Future<Output = ()> + use<> {
    let mut flag = flag.subscribe();
    async move { drop(flag.wait_for(|&set| set).await) }
}

impl Worker {
    fn new(live: &Arc<Live>, number: usize, takeover: Duration, leaving: &watch::Sender<bool>) -> Self {
        let (host, started) = (whoami::hostname().unwrap_or_else(|_| "unknown".to_owned()), Utc::now());
        let suffix = if number == 0 { String::new() } else { format!(".{number}") };
        let listed = citecast_shared::Worker {
            name: format!("{host}:{}{suffix}", std::process::id()),
            host,
            device: live.device.description.clone(),
            gpu: live.device.device.is_gpu(),
            version: VERSION.to_owned(),
            started,
            heartbeat: started,
            alive: true,
        };
        Self { listed, live: live.clone(), takeover, leaving: leaving.clone(), device: Mutex::default() }
    }

    fn is_leaving(&self) -> bool {
        *self.leaving.borrow()
    }

    /// apalis ends a worker at its first database error, so it is started again until the database is back.
    fn serve(self: Arc<Self>, lane: Lane, threads: &Arc<ThreadPool>) -> Result<()> {
        let name = &self.listed.name;
        while !self.is_leaving() {
            let (worker, threads) = (self.clone(), threads.clone());
            let take = move |ticket| worker.take(ticket, lane, &threads).inspect_err(|_| thread::sleep(TICK));
            if let Err(error) =
                self.live.store.consume(lane, name, self.takeover, until_true(&self.leaving), take)
            {
                tracing::warn!(worker = name, lane = lane.name(), "Trying again: {error}");
                thread::sleep(TICK);
            }
        }
        Ok(())
    }

    fn take(&self, ticket: Ticket, lane: Lane, threads: &ThreadPool) -> citecast_store::Result<()> {
        let _device =
            (lane != Lane::Quick).then(|| self.device.lock().unwrap_or_else(PoisonError::into_inner));
        let (store, name) = (&self.live.store, &self.listed.name);
        let Some(claim) = store.claim(ticket, name)? else { return Ok(()) };
        if self.is_leaving() || check_version(store).is_err() {
            return claim.hand_back().inspect(|()| thread::sleep(TICK));
        }
        tracing::info!(job = claim.job, kind = claim.kind, attempt = claim.attempt, worker = name, "Started");
        Turn::new(claim).play(&self.live, threads, || self.is_leaving(), self.takeover)
    }

    fn keep_beating(&self) -> Result<()> {
        let mut refusal = Ok(());
        let mut beats = (0..self.takeover.as_secs().div_ceil(4)).cycle();
        while !self.is_leaving() {
            thread::sleep(TICK);
            // The lanes report a database that is away.
            if beats.next() == Some(0)
                && let Err(refused @ Error::Refused(_)) = self.beat()
            {
                refusal = Err(refused);
                self.leaving.send_replace(true);
            }
        }
        self.live.store.remove_worker(&self.listed.name).ok();
        refusal
    }

    fn beat(&self) -> Result<()> {
        let store = &self.live.store;
        check_version(store)?;
        store.report_worker(
            &citecast_shared::Worker { heartbeat: Utc::now(), ..self.listed.clone() },
            self.takeover,
        )?;
        Ok(store.dispatch()?)
    }
}

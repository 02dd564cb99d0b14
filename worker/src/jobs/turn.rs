//! One turn of one job: computing it, reporting on it meanwhile, and recording how it ended.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use citecast_shared::Task;
use citecast_store::{Claim, Error as StoreError, NewShard};
use rayon::ThreadPool;

use super::tasks::{self, Plan};
use crate::{
    error::{Error, Result},
    progress::Progress,
    query::Live,
    stages::Split,
};

const REPORT_INTERVAL: Duration = Duration::from_millis(500);
/// How long a piece of work gets to finish or save itself when its worker is leaving. Docker and Kubernetes
/// are commonly given 30 s.
const GRACE: Duration = Duration::from_secs(20);

pub(super) struct Turn {
    claim: Claim,
    progress: Progress,
}

impl Turn {
    pub fn new(claim: Claim) -> Arc<Self> {
        Arc::new(Self { progress: Progress::of_job(claim.job, claim.log.clone()), claim })
    }

    /// Computes on `threads`, while this thread reports. `pause` is the wait before a second attempt.
    pub fn play(
        self: Arc<Self>,
        live: &Arc<Live>,
        threads: &ThreadPool,
        is_leaving: impl Fn() -> bool,
        pause: Duration,
    ) -> Result<(), StoreError> {
        let (sender, outcome) = mpsc::channel();
        let (turn, live) = (self.clone(), live.clone());
        threads.spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| tasks::run(&turn.claim, &live, &turn.progress)));
            sender.send(outcome.unwrap_or(Err(Error::Bug))).ok();
        });
        let mut deadline = None;
        let outcome = loop {
            if let Ok(outcome) = outcome.recv_timeout(REPORT_INTERVAL) {
                break outcome;
            }
            // While the database is away the work goes on, since it may be back in time.
            if matches!(self.report(), Err(StoreError::Superseded)) {
                self.progress.cancel();
            }
            if is_leaving() {
                self.progress.cancel();
                let deadline = deadline.get_or_insert_with(|| {
                    tracing::info!(
                        job = self.claim.job,
                        "Stopping within {GRACE:?}, after this piece of work"
                    );
                    Instant::now() + GRACE
                });
                if Instant::now() >= *deadline {
                    break Err(Error::Cancelled);
                }
            }
        };
        match self.report().and_then(|()| self.record(outcome, pause)) {
            Err(lost @ StoreError::Superseded) => {
                tracing::warn!(job = self.claim.job, kind = self.claim.kind, "Stopped: {lost}");
                Ok(())
            }
            recorded => recorded,
        }
    }

    fn report(&self) -> Result<(), StoreError> {
        self.claim.report(self.progress.current().as_ref(), &self.progress.log())
    }

    fn record(&self, outcome: Result<()>, pause: Duration) -> Result<(), StoreError> {
        let Self { claim, progress } = self;
        let (job, kind) = (claim.job, claim.kind.as_str());
        match outcome {
            Ok(()) => {
                tracing::info!(job, kind, "Done");
                self.discard_upload_after(claim.finish())
            }
            Err(Error::Split(split)) => self.split(*split),
            Err(Error::Cancelled) => claim.hand_back().inspect(|()| tracing::info!(job, kind, "Handed back")),
            Err(error) => {
                let message = progress.in_words(&error);
                tracing::warn!(job, kind, attempt = claim.attempt, "Failed: {message}");
                if error.may_pass() {
                    claim.retry(&message, pause * claim.attempt)
                } else {
                    self.discard_upload_after(claim.fail(&message))
                }
            }
        }
    }

    fn split(&self, Split { name, edition, shards }: Split) -> Result<(), StoreError> {
        let shards = shards.into_iter().map(|(shard, weight)| NewShard {
            kind: shard.kind(),
            plan: Plan::Shard { edition: edition.clone(), shard },
            weight,
        });
        let shards: Vec<_> = shards.collect();
        if self.claim.has_done(&shards[0].plan)? {
            let question = "Do all workers have the same --store?";
            return self
                .claim
                .fail(&format!("{name}: a shard was done, and its result is missing. {question}"));
        }
        tracing::info!(job = self.claim.job, shards = shards.len(), "{name}");
        self.claim.split(&name, &shards)
    }

    fn discard_upload_after(&self, ended: Result<(), StoreError>) -> Result<(), StoreError> {
        if let (Ok(()), Task::Import { upload }, false) = (&ended, &self.claim.task, self.claim.is_shard) {
            // At worst the files stay until they are pruned.
            self.claim.store.discard_upload(upload).ok();
        }
        ended
    }
}

//! The server's background work: one job at a time, in the order asked.
//!
//! The queue is in memory. What a job had published before a restart is kept, so asking again resumes it.

mod tasks;
mod uploads;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Condvar, Mutex},
    thread,
};

use chrono::Utc;
use citecast_shared::{Job, JobState, Task};

pub use self::tasks::follow_ups;
use self::uploads::Uploads;
use crate::{
    error::{Error, Result},
    progress::Progress,
    query::Live,
};

const MOST_QUEUED: usize = 20;

pub struct Jobs {
    pub uploads: Uploads,
    live: Arc<Live>,
    /// Oldest first; a job's id is its place, from 1.
    entries: Mutex<Vec<Entry>>,
    submitted: Condvar,
}

struct Entry {
    job: Job,
    progress: Arc<Progress>,
}

impl Jobs {
    pub fn start(live: Arc<Live>) -> Arc<Self> {
        let uploads = Uploads::of(&live.store);
        let jobs = Arc::new(Self { uploads, live, entries: Mutex::default(), submitted: Condvar::new() });
        let worker = jobs.clone();
        thread::spawn(move || {
            loop {
                worker.run_next();
            }
        });
        jobs
    }

    /// A task that is already waiting is not queued again.
    pub fn submit(&self, task: Task) -> Result<Job> {
        let mut entries = self.entries.lock().unwrap();
        let queued: Vec<_> = entries.iter().filter(|entry| entry.job.state == JobState::Queued).collect();
        if let Some(same) = queued.iter().find(|entry| entry.job.task == task) {
            return Ok(self.snapshot(same));
        } else if queued.len() >= MOST_QUEUED {
            return Err(Error::Busy);
        }
        let (id, state) = (entries.len() as u32 + 1, JobState::Queued);
        let job = Job { id, task, state, created: Utc::now(), stage: None, log: Vec::new(), error: None };
        entries.push(Entry { job: job.clone(), progress: Arc::default() });
        self.submitted.notify_one();
        Ok(job)
    }

    /// Newest first.
    pub fn list(&self) -> Vec<Job> {
        self.entries.lock().unwrap().iter().rev().map(|entry| self.snapshot(entry)).collect()
    }

    pub fn cancel(&self, id: u32) -> Result<Job> {
        let mut entries = self.entries.lock().unwrap();
        let entry = entries.iter_mut().find(|entry| entry.job.id == id).ok_or(Error::UnknownJob(id))?;
        entry.progress.cancel();
        match (entry.job.state, &entry.job.task) {
            (JobState::Running, _) => entry.job.state = JobState::Cancelling,
            (JobState::Queued, task) => {
                self.uploads.discard(task);
                entry.job.state = JobState::Cancelled;
            }
            _ => {}
        }
        Ok(self.snapshot(entry))
    }

    fn snapshot(&self, Entry { job, progress }: &Entry) -> Job {
        let log = progress.log().iter().map(|line| self.uploads.without_paths(&job.task, line)).collect();
        Job { stage: progress.current(), log, ..job.clone() }
    }

    fn run_next(&self) {
        let (place, task, progress) = self.take_next();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            tasks::run(&task, &self.live, &progress)?
                .into_iter()
                .try_for_each(|next| self.submit(next).map(drop))
        }));
        self.uploads.discard(&task);
        let job = &mut self.entries.lock().unwrap()[place].job;
        (job.state, job.error) = match outcome {
            Ok(Ok(())) => (JobState::Done, None),
            Ok(Err(Error::Cancelled)) => (JobState::Cancelled, None),
            Ok(Err(error)) => (JobState::Failed, Some(self.uploads.without_paths(&task, error))),
            Err(_) => {
                (JobState::Failed, Some("citecast hit a bug; the server's log has the details".to_owned()))
            }
        };
    }

    fn take_next(&self) -> (usize, Task, Arc<Progress>) {
        let mut entries = self.entries.lock().unwrap();
        loop {
            if let Some(place) = entries.iter().position(|entry| entry.job.state == JobState::Queued) {
                let entry = &mut entries[place];
                entry.job.state = JobState::Running;
                return (place, entry.job.task.clone(), entry.progress.clone());
            }
            entries = self.submitted.wait(entries).unwrap();
        }
    }
}

//! Background work. `Jobs` asks for it, `Workers` take it, and `tasks` says what each job does. The queue
//! itself is in the store.

mod files;
mod tasks;
mod turn;
mod workers;

use citecast_shared::{Horizon, Job, JobState, NewJob, Task, Worker};
use citecast_store::{Lane, Store};

use self::tasks::Plan;
pub use self::{
    files::JobFile,
    workers::{Workers, set_version},
};
use crate::{
    error::{Error, Result},
    query::{Edition, Release},
    stages::Recipe,
};

const MOST_UNFINISHED: usize = 20;

pub struct Jobs {
    store: Store,
}

impl Jobs {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone() }
    }

    /// A task that is already waiting is not queued again.
    pub fn submit(&self, new: &NewJob) -> Result<Job> {
        if self.unfinished()?.len() >= MOST_UNFINISHED {
            return Err(Error::Busy);
        }
        self.add(new, None)
    }

    /// Scores the newest corpus by `recipe`, and makes that live.
    pub fn forecast(&self, recipe: Recipe, gpu: bool) -> Result<Job> {
        let replaces = Edition::live(&self.store)?.map(|live| live.recipe);
        self.add(&NewJob { task: Task::Forecast, gpu }, Some(&Plan::Forecast { recipe, replaces }))
    }

    /// The same, unless a job from before a restart is at it already.
    pub fn catch_up(&self, recipe: Recipe) -> Result<()> {
        let is_scoring =
            self.unfinished()?.iter().any(|task| matches!(task, Task::Import { .. } | Task::Forecast));
        if !is_scoring || Edition::recipe(&self.store)?.as_ref() != Some(&recipe) {
            self.forecast(recipe, false)?;
        }
        Ok(())
    }

    /// Queues what a release still lacks once its shortlist can be shown.
    pub fn follow_up(&self, release: &Release) -> Result<()> {
        if !release.model().card().forecasts() {
            return Ok(());
        }
        self.add(&Task::Explain.into(), None)?;
        let backtest = Task::Backtest { horizon: Horizon::default() };
        // One that is under way turns to whichever edition is live.
        if release.pipeline.lacks_track_record()? && !self.unfinished()?.contains(&backtest) {
            self.add(&backtest.into(), None)?;
        }
        Ok(())
    }

    /// Newest first.
    pub fn list(&self) -> Result<Vec<Job>> {
        Ok(self.store.jobs()?)
    }

    pub fn find(&self, id: u32) -> Result<Job> {
        self.store.job(id)?.ok_or(Error::UnknownJob(id))
    }

    pub fn cancel(&self, id: u32) -> Result<Job> {
        self.store.cancel_job(id)?;
        let job = self.find(id)?;
        if let (JobState::Cancelled, Task::Import { upload }) = (job.state, &job.task) {
            self.store.discard_upload(upload)?;
        }
        Ok(job)
    }

    pub fn workers(&self) -> Result<Vec<Worker>> {
        Ok(self.store.workers()?)
    }

    fn unfinished(&self) -> Result<Vec<Task>> {
        Ok(self.list()?.into_iter().filter(|job| !job.state.is_finished()).map(|job| job.task).collect())
    }

    fn add(&self, NewJob { task, gpu }: &NewJob, plan: Option<&Plan>) -> Result<Job> {
        let lane = match task {
            _ if *gpu => Lane::Gpu,
            Task::Explain | Task::Bundle { .. } => Lane::Quick,
            Task::Import { .. } | Task::Forecast | Task::Backtest { .. } => Lane::General,
        };
        self.find(self.store.submit_job(task, plan, lane)?)
    }
}

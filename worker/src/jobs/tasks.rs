//! What each task does. The command line does the same, in the foreground.

use citecast_corpus::ImportOptions;
use citecast_shared::{Horizon, Task};

use super::Uploads;
use crate::{
    error::Result,
    progress::Progress,
    query::{Edition, Live, Release},
    stages::{self, Purpose},
};

/// Returns the tasks that should follow it.
pub(super) fn run(task: &Task, live: &Live, progress: &Progress) -> Result<Vec<Task>> {
    match task {
        Task::Import { upload } => {
            let files = [Uploads::of(&live.store).folder(upload)];
            stages::import(&live.store, &files, &ImportOptions::default(), Purpose::Forecast, progress)?;
            let edition = Edition::next(&live.store, &live.choices, &live.device, progress)?;
            let release = Release::open(&live.store, edition, &live.device, progress)?;
            release.publish()?;
            return follow_ups(&*live.switch_to(release, progress)?);
        }
        Task::Explain => live.release()?.explain_top(progress)?,
        Task::Backtest { horizon } => {
            let pipeline = &live.release()?.pipeline;
            pipeline.backtest(&pipeline.default_test_years(*horizon), *horizon, progress)?;
        }
    }
    Ok(Vec::new())
}

/// What a new release still lacks once its shortlist can be shown.
pub fn follow_ups(release: &Release) -> Result<Vec<Task>> {
    if !release.model().card().forecasts() {
        return Ok(Vec::new());
    }
    let backtest =
        release.pipeline.lacks_track_record()?.then_some(Task::Backtest { horizon: Horizon::default() });
    Ok([Task::Explain].into_iter().chain(backtest).collect())
}

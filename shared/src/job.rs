//! Long work that the server does in the background.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Horizon, Id};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Task {
    /// Import an upload's files, then embed, link, train and score.
    Import { upload: Id },
    /// Explain the top of the newest shortlist ahead of time.
    Explain,
    /// Back-test the newest three years whose windows have closed.
    Backtest { horizon: Horizon },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Job {
    pub id: u32,
    pub task: Task,
    pub state: JobState,
    pub created: DateTime<Utc>,
    /// Present while it runs.
    pub stage: Option<Stage>,
    /// What it has reported, a sentence each.
    pub log: Vec<String>,
    /// Present when it has failed.
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Queued,
    Running,
    /// It stops at the end of its current piece of work.
    Cancelling,
    Cancelled,
    Failed,
    Done,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Stage {
    /// Such as `Embedding`.
    pub name: String,
    pub done: u64,
    /// Zero while unknown.
    pub total: u64,
    pub seconds_left: Option<u64>,
}

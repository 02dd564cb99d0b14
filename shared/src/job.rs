//! Long work, and the workers that do it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Horizon, Id, ShortlistQuery};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Task {
    /// Import an upload's files, then embed, link, train and score.
    Import { upload: Id },
    /// Embed, link, train and score what has been imported.
    Forecast,
    /// Explain the top of the newest shortlist ahead of time.
    Explain,
    /// Back-test the newest three years whose windows have closed.
    Backtest { horizon: Horizon },
    /// Write an offline bundle in which every patent is explained.
    Bundle { query: Box<ShortlistQuery> },
}

impl Task {
    /// Its tag in JSON.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Import { .. } => "import",
            Self::Forecast => "forecast",
            Self::Explain => "explain",
            Self::Backtest { .. } => "backtest",
            Self::Bundle { .. } => "bundle",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct NewJob {
    #[serde(flatten)]
    pub task: Task,
    /// Only a worker with a GPU may take it.
    #[serde(default)]
    pub gpu: bool,
}

impl From<Task> for NewJob {
    fn from(task: Task) -> Self {
        Self { task, gpu: false }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Job {
    pub id: u32,
    pub task: Task,
    pub gpu: bool,
    pub state: JobState,
    pub created: DateTime<Utc>,
    /// The most times that a piece of its current stage has been started.
    pub attempts: u32,
    /// The names of the workers that are at work on it.
    pub workers: Vec<String>,
    /// Present while it runs.
    pub stage: Option<Stage>,
    /// What it has reported, a sentence each.
    pub log: Vec<String>,
    /// Why it failed, or why it is being tried again.
    pub error: Option<String>,
    /// How many rows of its upload could not be used, and can be downloaded with their reasons.
    pub rejected: u32,
}

impl Job {
    pub const MOST_ATTEMPTS: u32 = 3;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Queued,
    Running,
    Cancelled,
    Failed,
    Done,
}

impl JobState {
    pub fn is_finished(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Worker {
    pub name: String,
    pub host: String,
    /// Such as `cpu (8 threads)`.
    pub device: String,
    pub gpu: bool,
    pub version: String,
    pub started: DateTime<Utc>,
    pub heartbeat: DateTime<Utc>,
    /// False once its heartbeat is so old that its jobs go to others.
    pub alive: bool,
}

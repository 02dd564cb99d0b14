//! Jobs as people and autoscalers see them.

use chrono::DateTime;
use citecast_shared::{Job, JobState, Stage};
use sqlx::{Row, any::AnyRow};

use super::Lane;
use crate::{Result, Store, database::now};

/// How many jobs and shards of one kind are in one state.
#[derive(Debug, PartialEq)]
pub struct Depth {
    pub kind: String,
    pub gpu: bool,
    pub state: JobState,
    pub jobs: u64,
}

fn state(name: &str) -> JobState {
    match name {
        "queued" => JobState::Queued,
        "running" | "split" => JobState::Running,
        "cancelled" => JobState::Cancelled,
        "done" => JobState::Done,
        _ => JobState::Failed,
    }
}

fn stage(row: &AnyRow) -> Result<Option<Stage>> {
    Ok(row.try_get::<Option<&str>, _>("stage")?.map(serde_json::from_str).transpose()?)
}

impl Store {
    /// The newest hundred, and any older one that is unfinished. Newest first.
    pub fn jobs(&self) -> Result<Vec<Job>> {
        let select = sqlx::query(
            "SELECT * FROM jobs WHERE parent IS NULL AND (state IN ('queued', 'running', 'split')
             OR id IN (SELECT id FROM jobs WHERE parent IS NULL ORDER BY id DESC LIMIT 100)) ORDER BY id DESC",
        );
        self.wait(select.fetch_all(&self.database))?.iter().map(|row| self.describe(row)).collect()
    }

    pub fn job(&self, id: u32) -> Result<Option<Job>> {
        let select = sqlx::query("SELECT * FROM jobs WHERE id = $1 AND parent IS NULL").bind(i64::from(id));
        self.wait(select.fetch_optional(&self.database))?.map(|row| self.describe(&row)).transpose()
    }

    /// Of the work that is queued, running or failed. A job that waits for its shards is counted by them.
    pub fn queue_depth(&self) -> Result<Vec<Depth>> {
        let count = sqlx::query_as(
            "SELECT kind, lane, state, COUNT(*) FROM jobs WHERE state IN ('queued', 'running', 'failed')
             GROUP BY kind, lane, state ORDER BY kind, lane, state",
        );
        let depth = |(kind, lane, name, jobs): (String, String, String, i64)| Depth {
            kind,
            gpu: lane == Lane::Gpu.name(),
            state: state(&name),
            jobs: jobs as u64,
        };
        Ok(self.wait(count.fetch_all(&self.database))?.into_iter().map(depth).collect())
    }

    fn describe(&self, row: &AnyRow) -> Result<Job> {
        let name: &str = row.try_get("state")?;
        let mut job = Job {
            id: row.try_get::<i64, _>("id")? as u32,
            task: serde_json::from_str(row.try_get("task")?)?,
            gpu: row.try_get::<&str, _>("lane")? == Lane::Gpu.name(),
            state: state(name),
            created: DateTime::from_timestamp_millis(row.try_get("created")?).unwrap_or_default(),
            attempts: (row.try_get::<i64, _>("attempts")? as u32).min(Job::MOST_ATTEMPTS),
            workers: Vec::new(),
            stage: stage(row)?.filter(|_| !state(name).is_finished()),
            log: serde_json::from_str(row.try_get("log")?)?,
            error: row.try_get("error")?,
            rejected: row.try_get::<i64, _>("rejected")? as u32,
        };
        if name == "running" {
            job.workers.push(row.try_get("worker")?);
        } else if job.stage.is_some() {
            job.state = JobState::Running;
            self.add_shards(&mut job, row.try_get("turn")?)?;
        }
        Ok(job)
    }

    fn add_shards(&self, job: &mut Job, batch: i64) -> Result<()> {
        let select = sqlx::query(
            "SELECT state, weight, stage, worker, attempts, error, created FROM jobs WHERE parent = $1 AND batch = $2",
        );
        let shards = self.wait(select.bind(i64::from(job.id)).bind(batch).fetch_all(&self.database))?;
        let (mut done, mut total, mut elapsed) = (0, 0, 0);
        for shard in &shards {
            let weight = shard.try_get::<i64, _>("weight")? as u64;
            match state(shard.try_get("state")?) {
                JobState::Done => done += weight,
                JobState::Running => {
                    done += stage(shard)?.map_or(0, |stage| weight * stage.done / stage.total.max(1));
                    job.workers.push(shard.try_get("worker")?);
                }
                _ => {}
            }
            total += weight;
            elapsed = (now() - shard.try_get::<i64, _>("created")?).max(0) as u64 / 1000;
            job.attempts = job.attempts.max(shard.try_get::<i64, _>("attempts")? as u32);
            job.error = job.error.take().or(shard.try_get("error")?);
        }
        if let Some(stage) = &mut job.stage {
            (stage.done, stage.total) = (done, total);
            stage.seconds_left = (elapsed * total.saturating_sub(done)).checked_div(done);
        }
        Ok(())
    }
}

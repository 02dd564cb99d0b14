//! Durable jobs. A row of `jobs` says what is true of a job; apalis hands its ticket to one worker, and
//! to another if that one's heartbeat stops.
//!
//! ```text
//!            claim            done, failed
//!   queued ────────► running ─────────────►
//!     ▲  ▲  retry,    │   │
//!     │  └─ drain ────┘   ▼
//!     └──────────────── split ────────────► failed, if a shard has
//!      its shards are done
//! ```
//!
//! A ticket may arrive twice or late, so it proves nothing: only a [`Claim`] on the row does. No step spans
//! the two stores, and [`Store::dispatch`] completes whatever a crash left half done.

mod claim;
mod listing;
mod queue;
#[cfg(test)]
mod tests;
mod workers;

use citecast_shared::Task;
use serde::{Deserialize, Serialize};

pub(crate) use self::{claim::Lease, queue::Queue};
pub use self::{
    claim::{Claim, NewShard},
    listing::Depth,
};
use crate::{Result, Store, database::now};

/// Each has its own queue, so that work in one never waits behind work in another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// Someone is waiting for it.
    Quick,
    General,
    Gpu,
}

impl Lane {
    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::General => "general",
            Self::Gpu => "gpu",
        }
    }
}

/// What apalis carries: one stay of a job in the queue.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Ticket {
    job: i64,
    created: i64,
    number: i64,
}

impl Store {
    /// Returns the job's id. `plan` is what its worker needs to know beyond the task.
    pub fn submit_job(&self, task: &Task, plan: Option<&impl Serialize>, lane: Lane) -> Result<u32> {
        self.check_lease()?;
        let (kind, task) = (task.kind(), serde_json::to_string(task)?);
        let plan = plan.map(serde_json::to_string).transpose()?;
        let same = sqlx::query_scalar(
            "SELECT id FROM jobs WHERE state = 'queued' AND turn = 0 AND parent IS NULL
             AND task = $1 AND COALESCE(plan, '') = COALESCE($2, '') AND lane = $3",
        );
        let same = same.bind(&task).bind(&plan).bind(lane.name()).fetch_optional(&self.database);
        let id: i64 = match self.wait(same)? {
            Some(id) => id,
            None => {
                let insert = sqlx::query_scalar(
                    "INSERT INTO jobs (kind, lane, task, plan, created, changed)
                     VALUES ($1, $2, $3, $4, $5, $5) RETURNING id",
                );
                let insert = insert.bind(kind).bind(lane.name()).bind(&task).bind(&plan).bind(now());
                self.wait(insert.fetch_all(&self.database))?[0]
            }
        };
        self.dispatch()?;
        Ok(id as u32)
    }

    /// From now on nothing of the job can be published. A finished job stays as it is.
    pub fn cancel_job(&self, id: u32) -> Result<()> {
        let cancel = sqlx::query(
            "UPDATE jobs SET state = 'cancelled', error = NULL, changed = $2
             WHERE (id = $1 AND parent IS NULL OR parent = $1) AND state IN ('queued', 'running', 'split')",
        );
        self.execute(cancel.bind(i64::from(id)).bind(now())).map(drop)
    }

    /// Moves on the jobs whose shards have ended, and gives apalis every ticket that it lacks. Any process
    /// may do so at any time.
    pub fn dispatch(&self) -> Result<()> {
        for step in [
            "UPDATE jobs SET state = 'failed', changed = $1,
                 error = (SELECT MIN(error) FROM jobs shard WHERE shard.parent = jobs.id AND shard.state = 'failed')
             WHERE state = 'split'
             AND EXISTS (SELECT 1 FROM jobs shard WHERE shard.parent = jobs.id AND shard.state = 'failed')",
            "UPDATE jobs SET state = 'cancelled', changed = $1 WHERE state IN ('queued', 'running')
             AND EXISTS (SELECT 1 FROM jobs whole WHERE whole.id = jobs.parent AND whole.state IN ('failed', 'cancelled'))",
            "UPDATE jobs SET state = 'queued', ticket = ticket + 1, changed = $1 WHERE state = 'split'
             AND NOT EXISTS (SELECT 1 FROM jobs shard WHERE shard.parent = jobs.id AND shard.state <> 'done')",
        ] {
            self.execute(sqlx::query(step).bind(now()))?;
        }
        let unannounced = sqlx::query_as(
            "SELECT id, created, ticket, lane, due FROM jobs WHERE state = 'queued' AND announced < ticket ORDER BY id",
        );
        let unannounced: Vec<(i64, i64, i64, String, i64)> =
            self.wait(unannounced.fetch_all(&self.database))?;
        for (job, created, number, lane, due) in unannounced {
            self.announce(Ticket { job, created, number }, &lane, due)?;
            let note = sqlx::query("UPDATE jobs SET announced = $2 WHERE id = $1 AND announced < $2");
            self.execute(note.bind(job).bind(number))?;
        }
        Ok(())
    }

    /// Those that ended by `cut_off`. The newest row stays, or SQLite would use its id again.
    pub(crate) fn forget_jobs(&self, cut_off: i64) -> Result<()> {
        let forget = sqlx::query(
            "DELETE FROM jobs WHERE id < (SELECT MAX(id) FROM jobs) AND COALESCE(parent, id) NOT IN (
                 SELECT id FROM jobs WHERE parent IS NULL AND (changed > $1 OR state IN ('queued', 'running', 'split')))",
        );
        self.execute(forget.bind(cut_off))?;
        self.forget_tickets()
    }
}

//! One worker's hold on one job, and the fence that keeps every earlier holder from publishing.

use std::time::Duration;

use citecast_shared::{Job, Stage, Task};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{Any, Row, Transaction};

use super::Ticket;
use crate::{
    Error, Result, Store,
    database::{Query, now},
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Lease {
    job: i64,
    turn: i64,
}

pub struct Claim {
    /// Of the job, also when this is one of its shards.
    pub job: u32,
    pub is_shard: bool,
    pub kind: String,
    pub task: Task,
    /// From 1.
    pub attempt: u32,
    /// What the job has reported on earlier turns.
    pub log: Vec<String>,
    /// Publishes only while this claim holds. Otherwise it fails with [`Error::Superseded`].
    pub store: Store,
    plan: Option<String>,
    lease: Lease,
}

pub struct NewShard<P> {
    pub kind: &'static str,
    pub plan: P,
    /// Its share of the stage, in any unit.
    pub weight: usize,
}

impl Store {
    /// `None` if the ticket is out of date. A job that is running is taken from its worker, since its ticket
    /// comes again only when that worker has gone silent.
    pub fn claim(&self, ticket: Ticket, worker: &str) -> Result<Option<Claim>> {
        let update = sqlx::query(
            "UPDATE jobs SET state = 'running', turn = turn + 1, attempts = attempts + 1, worker = $4, changed = $5
             WHERE id = $1 AND created = $2 AND ticket = $3 AND state IN ('queued', 'running') RETURNING *",
        );
        let update =
            update.bind(ticket.job).bind(ticket.created).bind(ticket.number).bind(worker).bind(now());
        let Some(row) = self.wait(update.fetch_all(&self.database))?.pop() else { return Ok(None) };
        let (lease, parent) = (Lease { job: ticket.job, turn: row.try_get("turn")? }, row.try_get("parent")?);
        let mut claim = Claim {
            job: Option::unwrap_or(parent, ticket.job) as u32,
            is_shard: parent.is_some(),
            kind: row.try_get("kind")?,
            task: serde_json::from_str(row.try_get("task")?)?,
            attempt: row.try_get::<i64, _>("attempts")? as u32,
            log: serde_json::from_str(row.try_get("log")?)?,
            store: Self { lease: Some(lease), ..self.clone() },
            plan: row.try_get("plan")?,
            lease,
        };
        // apalis would hand out a job that kills its workers for ever.
        if claim.attempt > Job::MOST_ATTEMPTS {
            let (kind, most) = (&claim.kind, Job::MOST_ATTEMPTS);
            claim.fail(&format!(
                "the {kind} step was started {most} times, and its last worker was lost. Look for a crash or a \
                 lack of memory in the workers' logs"
            ))?;
            return Ok(None);
        }
        claim.note_last_stage(row.try_get("stage")?)?;
        Ok(Some(claim))
    }

    /// For writes outside the database, which cannot share a transaction with the check.
    pub(crate) fn check_lease(&self) -> Result<()> {
        let Some(Lease { job, turn }) = self.lease else { return Ok(()) };
        let held = sqlx::query("SELECT 1 FROM jobs WHERE id = $1 AND turn = $2 AND state = 'running'");
        self.wait(held.bind(job).bind(turn).fetch_optional(&self.database))?
            .map(drop)
            .ok_or(Error::Superseded)
    }

    /// Returns the number of rows changed.
    pub(crate) fn execute_fenced(&self, query: Query) -> Result<u64> {
        self.wait(async {
            let mut transaction = self.begin_fenced().await?;
            let changed = query.execute(&mut *transaction).await?.rows_affected();
            transaction.commit().await?;
            Ok::<_, Error>(changed)
        })
    }

    /// Locks the job's row, so that no cancel or takeover comes between the check and the commit.
    async fn begin_fenced(&self) -> Result<Transaction<'static, Any>> {
        let mut transaction = self.database.begin().await?;
        if let Some(Lease { job, turn }) = self.lease {
            let hold =
                sqlx::query("UPDATE jobs SET changed = $3 WHERE id = $1 AND turn = $2 AND state = 'running'");
            if hold.bind(job).bind(turn).bind(now()).execute(&mut *transaction).await?.rows_affected() == 0 {
                transaction.rollback().await?;
                return Err(Error::Superseded);
            }
        }
        Ok(transaction)
    }
}

impl Claim {
    pub fn plan<P: DeserializeOwned>(&self) -> Result<Option<P>> {
        Ok(self.plan.as_deref().map(serde_json::from_str).transpose()?)
    }

    /// For later turns.
    pub fn save_plan(&self, plan: &impl Serialize) -> Result<()> {
        self.change(self.update("UPDATE jobs SET plan = $2 WHERE id = $1").bind(serde_json::to_string(plan)?))
    }

    /// Once the rows themselves are published.
    pub fn count_rejected(&self, rows: usize) -> Result<()> {
        self.change(self.update("UPDATE jobs SET rejected = $2 WHERE id = $1").bind(rows as i64))
    }

    /// This is also how a worker learns that its job was cancelled or taken over.
    pub fn report(&self, stage: Option<&Stage>, log: &[String]) -> Result<()> {
        let update = self.update("UPDATE jobs SET stage = $2, log = $3 WHERE id = $1");
        self.change(
            update.bind(stage.map(serde_json::to_string).transpose()?).bind(serde_json::to_string(log)?),
        )
    }

    pub fn finish(&self) -> Result<()> {
        self.end(self.update("UPDATE jobs SET state = 'done', stage = NULL, error = NULL WHERE id = $1"))
    }

    pub fn fail(&self, error: &str) -> Result<()> {
        let update = self.update("UPDATE jobs SET state = 'failed', stage = NULL, error = $2 WHERE id = $1");
        self.end(update.bind(without_nul(error)))
    }

    /// Fails the job instead if this was its last attempt.
    pub fn retry(&self, error: &str, after: Duration) -> Result<()> {
        if self.attempt >= Job::MOST_ATTEMPTS {
            return self.fail(error);
        }
        let update = self.update(
            "UPDATE jobs SET state = 'queued', ticket = ticket + 1, stage = NULL, error = $2, due = $3 WHERE id = $1",
        );
        self.end(update.bind(without_nul(error)).bind(now() + after.as_millis() as i64))
    }

    /// For a worker that is leaving. The attempt does not count.
    pub fn hand_back(&self) -> Result<()> {
        self.end(self.update(
            "UPDATE jobs SET state = 'queued', ticket = ticket + 1, stage = NULL, attempts = attempts - 1 WHERE id = $1",
        ))
    }

    /// Queues the shards of the stage called `name`. The job holds no worker until they are all done.
    pub fn split<P: Serialize>(&self, name: &str, shards: &[NewShard<P>]) -> Result<()> {
        let stage = Stage { name: name.to_owned(), done: 0, total: 0, seconds_left: None };
        self.store.wait(async {
            let mut transaction = self.store.begin_fenced().await?;
            for shard in shards {
                let insert = self.update(
                    "INSERT INTO jobs (parent, batch, kind, lane, task, plan, weight, created, changed)
                     SELECT id, turn, $2, lane, task, $3, $4, changed, changed FROM jobs WHERE id = $1",
                );
                let insert = insert.bind(shard.kind).bind(serde_json::to_string(&shard.plan)?);
                insert.bind(shard.weight as i64).execute(&mut *transaction).await?;
            }
            let wait = self.update(
                "UPDATE jobs SET state = 'split', attempts = 0, stage = $2, error = NULL WHERE id = $1",
            );
            wait.bind(serde_json::to_string(&stage)?).execute(&mut *transaction).await?;
            Ok::<_, Error>(transaction.commit().await?)
        })?;
        self.store.dispatch()
    }

    /// Whether a shard of this job with that plan has been done already.
    pub fn has_done(&self, plan: &impl Serialize) -> Result<bool> {
        let done = self.update("SELECT 1 FROM jobs WHERE parent = $1 AND state = 'done' AND plan = $2");
        let done = done.bind(serde_json::to_string(plan)?).fetch_optional(&self.store.database);
        Ok(self.store.wait(done)?.is_some())
    }

    /// Adds to the log how long the shards took, if the last turn ended in a split.
    fn note_last_stage(&mut self, stage: Option<&str>) -> Result<()> {
        let Some(stage) = stage.filter(|_| !self.is_shard) else { return Ok(()) };
        let span = sqlx::query_as::<_, (Option<i64>, i64)>(
            "SELECT MAX(changed) - MIN(created), COUNT(DISTINCT worker) FROM jobs WHERE parent = $1 AND batch = $2",
        );
        let span = span.bind(self.lease.job).bind(self.lease.turn - 1).fetch_one(&self.store.database);
        if let (Some(milliseconds), workers) = self.store.wait(span)? {
            let (name, seconds) = (serde_json::from_str::<Stage>(stage)?.name, milliseconds as f64 / 1e3);
            let by = if workers > 1 { format!(" by {workers} workers") } else { String::new() };
            self.log.push(format!("{name}: done in {seconds:.1} s{by}"));
        }
        Ok(())
    }

    /// With this job's id as `$1`.
    fn update(&self, sql: &'static str) -> Query<'static> {
        sqlx::query(sql).bind(self.lease.job)
    }

    fn change(&self, update: Query) -> Result<()> {
        self.store.execute_fenced(update).map(drop)
    }

    fn end(&self, update: Query) -> Result<()> {
        self.change(update)?;
        self.store.dispatch()
    }
}

/// An error may quote a user's file, and PostgreSQL's text cannot hold that character.
fn without_nul(text: &str) -> String {
    text.replace('\0', " ")
}

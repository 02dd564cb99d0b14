//! The list of workers.

use std::time::Duration;

use citecast_shared::Worker;

use crate::{Result, Store, database::now};

/// How long a lost worker stays in the list, in milliseconds.
const REMEMBERED: i64 = 24 * 60 * 60 * 1000;

impl Store {
    /// The worker counts as alive for `lifetime` from now.
    pub fn report_worker(&self, worker: &Worker, lifetime: Duration) -> Result<()> {
        let report = sqlx::query(
            "INSERT INTO workers VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET worker = $2, expires = $3",
        );
        let report = report.bind(&worker.name).bind(serde_json::to_string(worker)?);
        self.execute(report.bind(now() + lifetime.as_millis() as i64))?;
        self.execute(sqlx::query("DELETE FROM workers WHERE expires < $1").bind(now() - REMEMBERED)).map(drop)
    }

    pub fn remove_worker(&self, name: &str) -> Result<()> {
        self.execute(sqlx::query("DELETE FROM workers WHERE name = $1").bind(name)).map(drop)
    }

    pub fn workers(&self) -> Result<Vec<Worker>> {
        let select = sqlx::query_as("SELECT worker, expires FROM workers ORDER BY name");
        let rows: Vec<(String, i64)> = self.wait(select.fetch_all(&self.database))?;
        rows.iter()
            .map(|(json, expires)| Ok(Worker { alive: *expires > now(), ..serde_json::from_str(json)? }))
            .collect()
    }
}

//! An installation on PostgreSQL and S3. Each machine is a folder of its own, so they share nothing else.

use std::sync::Arc;

use citecast_shared::{Job, JobState};

use super::{
    gate::{Gate, Rule},
    servers::{BUCKET, Postgres, S3, SECRET},
};
use crate::harness::{Process, Site, eventually, text};

pub struct Cluster {
    pub postgres: Postgres,
    pub s3: Arc<S3>,
}

pub struct Worker {
    pub process: Process,
    pub gate: Gate,
    _machine: Site,
}

impl Cluster {
    pub fn empty() -> Self {
        Self { s3: S3::shared(), postgres: Postgres::new() }
    }

    pub fn scored() -> Self {
        Self::restored(&Site::scored())
    }

    pub fn restored(from: &Site) -> Self {
        let cluster = Self::empty();
        cluster.machine().ok(&["restore", text(&from.path("citecast-data"))]);
        cluster
    }

    /// A new one, with an empty cache.
    pub fn machine(&self) -> Site {
        self.machine_behind(self.s3.port)
    }

    pub fn machine_behind(&self, port: u16) -> Site {
        Site::empty()
            .with_variable("CITECAST_DATABASE", &self.postgres.url())
            .with_variable("CITECAST_STORE", &format!("s3://{BUCKET}/{}", self.postgres.port))
            .with_variable("CITECAST_WORKERS", "0")
            .with_variable("CITECAST_TAKEOVER_AFTER", "3")
            .with_variable("AWS_ENDPOINT_URL", &format!("http://127.0.0.1:{port}"))
            .with_variable("AWS_ACCESS_KEY_ID", "ops")
            .with_variable("AWS_SECRET_ACCESS_KEY", SECRET)
            .with_variable("NO_PROXY", "127.0.0.1")
    }

    pub fn worker(&self, rule: Rule) -> Worker {
        let gate = Gate::new(self.s3.port, rule);
        let machine = self.machine_behind(gate.port);
        let process = machine.start(&["worker"]);
        process.wait_for("Waiting for jobs");
        Worker { process, gate, _machine: machine }
    }

    /// Newest first.
    pub fn jobs(&self) -> Vec<Job> {
        serde_json::from_value(self.machine().json(&["jobs", "list"])).unwrap()
    }

    #[track_caller]
    pub fn wait_until_all_is_done(&self) {
        let jobs = eventually("the jobs to end", || {
            Some(self.jobs()).filter(|jobs| jobs.iter().all(|job| job.state.is_finished()))
        });
        assert!(jobs.iter().all(|job| job.state != JobState::Failed), "{jobs:#?}");
    }
}

//! The job queue as a command reaches it: in the store, or through a server.

use anyhow::Result;
use citecast_shared::{Job, NewJob, Worker};

use super::{Session, remote::Server};
use crate::jobs::{JobFile, Jobs};

pub enum Queue {
    Store(Jobs),
    Server(Server),
}

impl Queue {
    pub fn of(session: &Session) -> Result<Self> {
        Ok(match session.server()? {
            Some(server) => Self::Server(server),
            None => Self::Store(Jobs::new(&session.store()?)),
        })
    }

    pub fn list(&self) -> Result<Vec<Job>> {
        match self {
            Self::Store(jobs) => Ok(jobs.list()?),
            Self::Server(server) => server.get(&["jobs"]),
        }
    }

    pub fn find(&self, id: u32) -> Result<Job> {
        match self {
            Self::Store(jobs) => Ok(jobs.find(id)?),
            Self::Server(server) => server.get(&["jobs", &id.to_string()]),
        }
    }

    pub fn submit(&self, new: &NewJob) -> Result<Job> {
        match self {
            Self::Store(jobs) => Ok(jobs.submit(new)?),
            Self::Server(server) => server.post(&["jobs"], new),
        }
    }

    pub fn cancel(&self, id: u32) -> Result<Job> {
        match self {
            Self::Store(jobs) => Ok(jobs.cancel(id)?),
            Self::Server(server) => server.post(&["jobs", &id.to_string(), "cancel"], &()),
        }
    }

    pub fn file(&self, id: u32, file: JobFile) -> Result<Vec<u8>> {
        match self {
            Self::Store(jobs) => Ok(jobs.file(id, file)?.into()),
            Self::Server(server) => server.download(&["jobs", &id.to_string(), file.name()], &()),
        }
    }

    pub fn workers(&self) -> Result<Vec<Worker>> {
        match self {
            Self::Store(jobs) => Ok(jobs.workers()?),
            Self::Server(server) => server.get(&["workers"]),
        }
    }
}

//! The files that jobs leave for people to download. They are in the store, since any worker may have made them.

use bytes::Bytes;
use citecast_corpus::Rejected;
use citecast_store::{Claim, Key};

use super::Jobs;
use crate::{
    error::{Error, Result},
    stages::{Rejects, rejected_csv},
};

#[derive(Clone, Copy)]
pub enum JobFile {
    Bundle,
    Rejected,
}

impl JobFile {
    /// As its route ends.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bundle => "bundle.html",
            Self::Rejected => "rejected.csv",
        }
    }

    fn stage(self) -> &'static str {
        match self {
            Self::Bundle => "bundles",
            Self::Rejected => "rejected",
        }
    }
}

impl Jobs {
    pub fn file(&self, id: u32, file: JobFile) -> Result<Bytes> {
        let content = self.store.read(&self.key(id, file)?)?.and_then(|(_, mut files)| files.pop());
        content.ok_or(Error::NoJobFile { job: id, name: file.name() })
    }

    pub(super) fn leave(&self, id: u32, file: JobFile, content: impl Into<Bytes>) -> Result<()> {
        Ok(self.store.publish(&self.key(id, file)?, [(file.name().to_owned(), content.into())]).map(drop)?)
    }

    /// With the job's time, because a restored installation counts its jobs from 1 again.
    fn key(&self, id: u32, file: JobFile) -> Result<Key> {
        Ok(Key::new(file.stage(), &(id, self.find(id)?.created)))
    }
}

impl Rejects for Claim {
    fn keep(&self, rows: &[Rejected]) -> Result<String> {
        Jobs::new(&self.store).leave(self.job, JobFile::Rejected, rejected_csv(rows))?;
        self.count_rejected(rows.len())?;
        Ok(format!("The rejected rows are kept with this job: `citecast jobs rejected {}`", self.job))
    }
}

//! The release that a running server answers from. It follows the pointer, whoever moves it.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use citecast_device::Selected;
use citecast_store::Store;

use super::{Edition, Release};
use crate::{
    error::{Error, Result},
    progress::Progress,
    stages::Pipeline,
};

pub struct Live {
    pub store: Store,
    pub device: Selected,
    current: RwLock<Option<Arc<Release>>>,
    loading: Mutex<()>,
    /// The last one read, which the next shard or the next release is likely to want.
    latest: Mutex<Option<Pipeline>>,
}

impl Live {
    pub fn new(store: Store, device: Selected) -> Self {
        Self {
            store,
            device,
            current: RwLock::default(),
            loading: Mutex::default(),
            latest: Mutex::default(),
        }
    }

    /// A server and the workers inside it share one copy of an edition.
    pub fn pipeline(&self, edition: &Edition) -> Result<Pipeline> {
        if let Some(release) =
            self.current.read().unwrap().as_ref().filter(|release| release.edition == *edition)
        {
            return Ok(release.pipeline.clone());
        }
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let same = latest.take().filter(|pipeline| pipeline.edition() == *edition);
        let pipeline = same.map_or_else(|| edition.clone().pipeline(&self.store, &self.device), Ok)?;
        Ok(latest.insert(pipeline).clone())
    }

    /// Reads now what the first requests would wait for, then answers from `release`.
    pub fn switch_to(&self, release: Release, progress: &Progress) -> Result<Arc<Release>> {
        release.prepare(progress)?;
        Ok(self.current.write().unwrap().insert(Arc::new(release)).clone())
    }

    pub fn release(&self) -> Result<Arc<Release>> {
        let edition = Edition::live(&self.store)?.ok_or(Error::NoPatents)?;
        let current = || self.current.read().unwrap().clone();
        // While one request reads a new edition, the others are answered from the old one.
        let _loading = match (current(), self.loading.try_lock()) {
            (Some(release), Err(_)) => return Ok(release),
            (_, Ok(loading)) => loading,
            (None, Err(_)) => self.loading.lock().unwrap(),
        };
        if let Some(release) = current().filter(|release| release.edition == edition) {
            return Ok(release);
        }
        let progress = Progress::on_stderr();
        self.switch_to(Release::of(self.pipeline(&edition)?, &progress)?, &progress)
    }
}

//! The release that a running server answers from. It follows the pointer, whoever moves it.

use std::sync::{Arc, Mutex, RwLock};

use citecast_device::Selected;
use citecast_store::Store;

use super::{Edition, Release};
use crate::{
    error::{Error, Result},
    progress::Progress,
    stages::Choices,
};

pub struct Live {
    pub store: Store,
    pub device: Selected,
    /// For the releases that this server computes.
    pub choices: Choices,
    current: RwLock<Option<Arc<Release>>>,
    loading: Mutex<()>,
}

impl Live {
    pub fn new(store: Store, device: Selected, choices: Choices) -> Self {
        Self { store, device, choices, current: RwLock::default(), loading: Mutex::default() }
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
        self.switch_to(Release::open(&self.store, edition, &self.device, &progress)?, &progress)
    }
}

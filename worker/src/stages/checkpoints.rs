//! Saving a training run as it goes, so that any worker or a later command can take it up.

use std::{
    ops::ControlFlow,
    sync::Mutex,
    time::{Duration, Instant},
};

use citecast_forecast::Checkpoints;
use citecast_store::{Key, Store};

use crate::{error::Result, progress::Progress};

/// The most training that a crash loses.
const INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct StoredCheckpoints<'a> {
    store: &'a Store,
    model: &'a Key,
    progress: &'a Progress,
    found: Option<Vec<u8>>,
    saved: Mutex<Instant>,
}

impl<'a> StoredCheckpoints<'a> {
    pub fn open(store: &'a Store, model: &'a Key, progress: &'a Progress) -> Result<Self> {
        let found =
            store.checkpoint(model)?.inspect(|_| progress.note("Training resumes from its checkpoint"));
        Ok(Self { store, model, progress, found, saved: Mutex::new(Instant::now()) })
    }
}

impl Checkpoints for StoredCheckpoints<'_> {
    fn load(&self) -> Option<Vec<u8>> {
        self.found.clone()
    }

    fn is_due(&self) -> bool {
        self.progress.check().is_err() || self.saved.lock().unwrap().elapsed() >= INTERVAL
    }

    fn save(&self, bytes: Vec<u8>) -> ControlFlow<()> {
        if let Err(cause) = self.store.save_checkpoint(self.model, &bytes) {
            self.progress.note(format!("No checkpoint was saved: {cause}"));
        }
        *self.saved.lock().unwrap() = Instant::now();
        if self.progress.check().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

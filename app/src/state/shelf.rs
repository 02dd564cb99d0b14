//! Review events in the browser's storage. Each has its own key, so two tabs never overwrite each other.

use citecast_shared::ReviewEvent;

use crate::browser;

pub(super) struct Shelf {
    prefix: String,
}

impl Shelf {
    pub fn new(name: &str) -> Self {
        Self { prefix: format!("citecast/{name}/") }
    }

    pub fn events(&self) -> Vec<ReviewEvent> {
        let Some(storage) = browser::storage() else { return Vec::new() };
        let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
        let ours = keys.filter(|key| key.starts_with(&self.prefix));
        ours.filter_map(|key| serde_json::from_slice(storage.get_item(&key).ok()??.as_bytes()).ok()).collect()
    }

    /// Fails when storage is full or turned off.
    pub fn put(&self, event: &ReviewEvent) -> Option<()> {
        browser::storage()?.set_item(&self.key(event), &serde_json::to_string(event).ok()?).ok()
    }

    pub fn remove(&self, event: &ReviewEvent) {
        let _ = browser::storage().map(|storage| storage.remove_item(&self.key(event)));
    }

    fn key(&self, event: &ReviewEvent) -> String {
        format!("{}{}", self.prefix, event.id)
    }
}

//! Answers that are slow to find and never change within a release.

use std::{
    hash::Hash,
    sync::{Arc, Mutex},
};

use hashlink::LruCache;

use crate::error::Result;

/// Keeps the `MOST` that were used last.
pub(super) struct Recent<K, V, const MOST: usize>(Mutex<LruCache<K, Arc<V>>>);

impl<K: Hash + Eq, V, const MOST: usize> Default for Recent<K, V, MOST> {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MOST)))
    }
}

impl<K: Hash + Eq, V, const MOST: usize> Recent<K, V, MOST> {
    /// Other keys are answered while `find` runs.
    pub fn get(&self, key: K, find: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        if let Some(known) = self.0.lock().unwrap().get(&key) {
            return Ok(known.clone());
        }
        let found = Arc::new(find()?);
        self.0.lock().unwrap().insert(key, found.clone());
        Ok(found)
    }
}

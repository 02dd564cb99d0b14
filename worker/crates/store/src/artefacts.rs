//! Immutable outputs of the stages.
//!
//! ```text
//! scores/2021.<digest of the content>.parquet
//! scores/manifests/<digest of the inputs>.json
//! ```
//!
//! An artefact exists once its manifest does, and the manifest is written last. Files are named by
//! their content, so two writers of one key cannot mix their files, and versions share what is equal.

use bytes::Bytes;
use object_store::path::Path;
use serde::{Deserialize, Serialize};

use crate::{Digest, Error, Key, Result, Store};

const VERSION: u32 = 1;
pub(crate) const CHECKPOINTS: &str = "checkpoints";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub key: Key,
    pub files: Vec<StoredFile>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredFile {
    pub name: String,
    pub digest: Digest,
}

impl StoredFile {
    pub(crate) fn location(&self, key: &Key) -> Path {
        let (stem, extension) = self.name.rsplit_once('.').unwrap_or((&self.name, "bin"));
        format!("{}/{stem}.{}.{extension}", key.stage, self.digest).into()
    }
}

fn manifest_location(key: &Key) -> Path {
    format!("{}/manifests/{}.json", key.stage, key.inputs).into()
}

/// The key whose manifest lies there, if it is a manifest.
pub(crate) fn key_at(location: &Path) -> Option<Key> {
    let (stage, inputs) = location.as_ref().strip_suffix(".json")?.split_once("/manifests/")?;
    Some(Key { stage: stage.to_owned(), inputs: Digest(inputs.to_owned()) })
}

fn checkpoint_location(key: &Key) -> Path {
    format!("{CHECKPOINTS}/{}.bin", key.inputs).into()
}

impl Store {
    pub fn publish(&self, key: &Key, files: impl IntoIterator<Item = (String, Bytes)>) -> Result<Manifest> {
        let mut manifest = Manifest { version: VERSION, key: key.clone(), files: Vec::new() };
        for (name, content) in files {
            let file = StoredFile { name, digest: Digest::of_bytes(&content) };
            self.cache(&file, &content);
            self.put_unless_there(&file.location(key), content)?;
            manifest.files.push(file);
        }
        self.put_manifest(&manifest)?;
        Ok(manifest)
    }

    pub fn is_published(&self, key: &Key) -> Result<bool> {
        Ok(self.fetch(&manifest_location(key))?.is_some())
    }

    /// The artefact's manifest and its files' contents in the same order, checked against their digests.
    pub fn read(&self, key: &Key) -> Result<Option<(Manifest, Vec<Bytes>)>> {
        let Some(manifest) = self.manifest(key)? else { return Ok(None) };
        let cached = |file: &StoredFile| self.objects.cache.as_ref()?.get(&file.digest);
        let read = |file| match cached(file) {
            Some(content) => Ok(content),
            None => self.read_file(key, file).inspect(|content| self.cache(file, content)),
        };
        let contents = manifest.files.iter().map(read).collect::<Result<_>>()?;
        Ok(Some((manifest, contents)))
    }

    /// Of all that a stage has published, or all stages for `""`.
    pub fn keys(&self, stage: &str) -> Result<Vec<Key>> {
        Ok(self.objects_under(stage)?.iter().filter_map(|object| key_at(&object.location)).collect())
    }

    /// Keeps the unfinished work towards `key`, in place of what was kept before.
    pub fn save_checkpoint(&self, key: &Key, content: &[u8]) -> Result<()> {
        self.check_lease()?;
        self.put(&checkpoint_location(key), [blake3::hash(content).as_bytes(), content].concat().into())
    }

    /// A damaged one counts as none.
    pub fn checkpoint(&self, key: &Key) -> Result<Option<Vec<u8>>> {
        let stored = self.fetch(&checkpoint_location(key))?.unwrap_or_default();
        let intact =
            stored.split_first_chunk().filter(|(hash, content)| blake3::hash(content).as_bytes() == *hash);
        Ok(intact.map(|(_, content)| content.to_vec()))
    }

    pub fn discard_checkpoint(&self, key: &Key) -> Result<()> {
        self.delete(&checkpoint_location(key))
    }

    pub(crate) fn read_file(&self, key: &Key, file: &StoredFile) -> Result<Bytes> {
        let location = file.location(key);
        match self.fetch(&location)? {
            Some(content) if Digest::of_bytes(&content) == file.digest => Ok(content),
            Some(_) => Err(self.damaged(&location, "its checksum has changed")),
            None => Err(self.damaged(&location, "it is missing")),
        }
    }

    /// A new version of the corpus repeats most files, and comparing costs less than a synced write.
    pub(crate) fn put_unless_there(&self, location: &Path, content: Bytes) -> Result<()> {
        if self.fetch(location)?.is_some_and(|stored| stored == content) {
            return Ok(());
        }
        self.put(location, content)
    }

    /// A worker may freeze between the check and the write. Its manifest must not then replace its successor's,
    /// since two GPUs need not give the same result. Only a repair writes over one.
    pub(crate) fn put_manifest(&self, manifest: &Manifest) -> Result<()> {
        let (location, json) = (manifest_location(&manifest.key), serde_json::to_vec(manifest)?.into());
        let is_new_from_a_job = self.lease.is_some() && !self.is_published(&manifest.key)?;
        self.check_lease()?;
        if is_new_from_a_job { self.put_first(&location, json) } else { self.put(&location, json) }
    }

    pub(crate) fn manifest(&self, key: &Key) -> Result<Option<Manifest>> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        let location = manifest_location(key);
        let Some(json) = self.fetch(&location)? else { return Ok(None) };
        let damaged = |cause| self.damaged(&location, cause);
        if serde_json::from_slice::<Header>(&json).map_err(damaged)?.version > VERSION {
            return Err(Error::Newer(self.place(&location)));
        }
        serde_json::from_slice(&json).map(Some).map_err(damaged)
    }

    fn cache(&self, file: &StoredFile, content: &[u8]) {
        if let Some(cache) = &self.objects.cache {
            cache.put(&file.digest, content);
        }
    }

    fn place(&self, location: &Path) -> String {
        format!("{}/{location}", self.objects.name)
    }

    fn damaged(&self, location: &Path, cause: impl ToString) -> Error {
        Error::Damaged { place: self.place(location), cause: cause.to_string() }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::scratch;

    fn publish(store: &Store) -> Manifest {
        store.publish(&Key::new("scores", &2021), [("2021.parquet".to_owned(), Bytes::from("rows"))]).unwrap()
    }

    #[test]
    fn an_artefact_exists_only_with_its_manifest() {
        let (_folder, store) = scratch();
        let Manifest { key, .. } = publish(&store);
        assert_eq!(store.read(&key).unwrap().unwrap().1, ["rows"]);
        assert!(!store.is_published(&Key::new("scores", &2022)).unwrap());
        fs::remove_file(store.place(&manifest_location(&key))).unwrap();
        assert!(store.read(&key).unwrap().is_none());
    }

    #[test]
    fn damage_is_reported_with_the_path_and_publishing_again_mends_it() {
        let (_folder, store) = scratch();
        let Manifest { key, files, .. } = publish(&store);
        let file = store.place(&files[0].location(&key));
        fs::write(&file, "rots").unwrap();
        assert!(matches!(store.read(&key), Err(Error::Damaged { place, .. }) if place == file));
        publish(&store);
        assert!(store.read(&key).is_ok());
    }

    #[test]
    fn a_newer_manifest_is_refused() {
        let (_folder, store) = scratch();
        let Manifest { key, .. } = publish(&store);
        fs::write(store.place(&manifest_location(&key)), r#"{"version":2,"parts":[]}"#).unwrap();
        assert!(matches!(store.read(&key), Err(Error::Newer(_))));
    }

    #[test]
    fn only_the_last_intact_checkpoint_is_read() {
        let ((_folder, store), key) = (scratch(), Key::new("models", &2021));
        assert_eq!(store.checkpoint(&key).unwrap(), None);
        store.save_checkpoint(&key, b"step 1").unwrap();
        store.save_checkpoint(&key, b"step 2").unwrap();
        assert_eq!(store.checkpoint(&key).unwrap().unwrap(), b"step 2");
        fs::write(store.place(&checkpoint_location(&key)), [0; 40]).unwrap();
        assert_eq!(store.checkpoint(&key).unwrap(), None);
    }
}

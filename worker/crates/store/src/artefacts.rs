//! Immutable outputs of the stages.
//!
//! ```text
//! scores/2021.<digest of the content>.parquet
//! scores/manifests/<digest of the inputs>.json
//! ```
//!
//! An artefact exists once its manifest does, and the manifest is written last. Files are named by
//! their content, so two writers of one key cannot mix their files, and versions share what is equal.

use std::path::PathBuf;

use bytes::Bytes;
use object_store::{ObjectStoreExt, path::Path};
use serde::{Deserialize, Serialize};

use crate::{ARTEFACTS, Digest, Error, Key, Result, Store};

const VERSION: u32 = 1;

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
    fn location(&self, key: &Key) -> Path {
        let (stem, extension) = self.name.rsplit_once('.').unwrap_or((&self.name, "bin"));
        format!("{}/{stem}.{}.{extension}", key.stage, self.digest).into()
    }
}

fn manifest_location(key: &Key) -> Path {
    format!("{}/manifests/{}.json", key.stage, key.inputs).into()
}

impl Store {
    pub fn publish(&self, key: &Key, files: impl IntoIterator<Item = (String, Bytes)>) -> Result<Manifest> {
        let mut manifest = Manifest { version: VERSION, key: key.clone(), files: Vec::new() };
        for (name, content) in files {
            let file = StoredFile { name, digest: Digest::of_bytes(&content) };
            // A new version of the corpus repeats most files, and comparing costs less than a synced write.
            if self.fetch(&file.location(key))?.is_none_or(|stored| stored != content) {
                self.wait(self.objects.put(&file.location(key), content.into()))?;
            }
            manifest.files.push(file);
        }
        self.wait(self.objects.put(&manifest_location(key), serde_json::to_vec(&manifest)?.into()))?;
        Ok(manifest)
    }

    pub fn is_published(&self, key: &Key) -> Result<bool> {
        Ok(self.fetch(&manifest_location(key))?.is_some())
    }

    /// The artefact's manifest and its files' contents in the same order, checked against their digests.
    pub fn read(&self, key: &Key) -> Result<Option<(Manifest, Vec<Bytes>)>> {
        let Some(manifest) = self.manifest(key)? else { return Ok(None) };
        let read = |file: &StoredFile| {
            let location = file.location(key);
            match self.fetch(&location)? {
                Some(content) if Digest::of_bytes(&content) == file.digest => Ok(content),
                Some(_) => Err(self.damaged(&location, "its checksum has changed")),
                None => Err(self.damaged(&location, "it is missing")),
            }
        };
        let contents = manifest.files.iter().map(read).collect::<Result<_>>()?;
        Ok(Some((manifest, contents)))
    }

    fn manifest(&self, key: &Key) -> Result<Option<Manifest>> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        let location = manifest_location(key);
        let Some(json) = self.fetch(&location)? else { return Ok(None) };
        let damaged = |cause| self.damaged(&location, cause);
        if serde_json::from_slice::<Header>(&json).map_err(damaged)?.version > VERSION {
            return Err(Error::Newer(self.path(&location)));
        }
        serde_json::from_slice(&json).map(Some).map_err(damaged)
    }

    fn fetch(&self, location: &Path) -> Result<Option<Bytes>> {
        self.wait(async {
            match self.objects.get(location).await {
                Ok(found) => found.bytes().await.map(Some),
                Err(object_store::Error::NotFound { .. }) => Ok(None),
                Err(other) => Err(other),
            }
        })
    }

    fn path(&self, location: &Path) -> PathBuf {
        self.folder.join(ARTEFACTS).join(location.as_ref())
    }

    fn damaged(&self, location: &Path, cause: impl ToString) -> Error {
        Error::Damaged { path: self.path(location), cause: cause.to_string() }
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
        fs::remove_file(store.path(&manifest_location(&key))).unwrap();
        assert!(store.read(&key).unwrap().is_none());
    }

    #[test]
    fn damage_is_reported_with_the_path_and_publishing_again_mends_it() {
        let (_folder, store) = scratch();
        let Manifest { key, files, .. } = publish(&store);
        let file = store.path(&files[0].location(&key));
        fs::write(&file, "rots").unwrap();
        assert!(matches!(store.read(&key), Err(Error::Damaged { path, .. }) if path == file));
        publish(&store);
        assert!(store.read(&key).is_ok());
    }

    #[test]
    fn a_newer_manifest_is_refused() {
        let (_folder, store) = scratch();
        let Manifest { key, .. } = publish(&store);
        fs::write(store.path(&manifest_location(&key)), r#"{"version":2,"parts":[]}"#).unwrap();
        assert!(matches!(store.read(&key), Err(Error::Newer(_))));
    }
}

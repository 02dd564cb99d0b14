//! The models that this folder has scored with. They are kept, so that any can be pinned again or exported.

use std::collections::HashMap;

use bytes::Bytes;
use chrono::{DateTime, NaiveDate, Utc};
use citecast_store::{Digest, Key, Store};
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

use super::{Recipe, Trained};
use crate::error::{Error, Result};

const POINTER: &str = "models";
/// An exported file is the model's own, with this one more entry in its metadata.
const ORIGIN: &str = "citecast_origin";
const VERSION: u32 = 1;
/// Digits of an id that are shown.
const SHORT_ID: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptModel {
    /// The digest of its file.
    pub id: Digest,
    pub name: String,
    pub dated: NaiveDate,
    pub training_patents: u32,
    /// It was trained on the demo's patents.
    pub invented: bool,
    /// It was trained in another folder.
    pub imported: bool,
    pub added: DateTime<Utc>,
    /// As it was trained, and pinned to it.
    pub recipe: Recipe,
}

#[derive(Serialize, Deserialize)]
struct Origin<M> {
    version: u32,
    model: M,
}

impl KeptModel {
    pub(super) fn new(trained: &Trained, recipe: &Recipe, invented: bool) -> Self {
        let card = trained.model.card();
        Self {
            id: trained.digest.clone(),
            name: card.name.clone(),
            dated: card.dated,
            training_patents: card.training_patents,
            invented,
            imported: false,
            added: Utc::now(),
            recipe: Recipe { pinned: Some(trained.digest.clone()), ..recipe.clone() },
        }
    }

    /// Oldest first.
    pub fn all(store: &Store) -> Result<Vec<Self>> {
        Ok(store.pointer(POINTER)?.unwrap_or_default())
    }

    /// By the start of its id.
    pub fn find(store: &Store, id: &str) -> Result<Self> {
        let mut found = Self::all(store)?.into_iter().filter(|kept| kept.id.to_string().starts_with(id));
        match (found.next(), found.next()) {
            (Some(kept), None) => Ok(kept),
            (None, _) => Err(Error::Refused(format!("there is no model {id}; see `citecast model list`"))),
            _ => Err(Error::Refused(format!("several models' ids start with {id:?}; give more of it"))),
        }
    }

    pub fn short_id(&self) -> String {
        format!("{:.SHORT_ID$}", self.id)
    }

    pub fn admit(&self, corpus_is_invented: bool) -> Result<()> {
        if self.invented && !corpus_is_invented {
            return Err(Error::Refused(format!(
                "the model {} learned from invented patents, so it cannot score real ones. `citecast run \
                 --retrain` trains one that can",
                self.short_id()
            )));
        }
        Ok(())
    }

    pub(super) fn key(&self) -> Key {
        Key::new("kept", &self.id)
    }

    /// A model that is here already stays as it is listed.
    pub fn keep(self, store: &Store, file: Bytes) -> Result<()> {
        if !store.read(&self.key()).is_ok_and(|found| found.is_some()) {
            store.publish(&self.key(), [(format!("{}.safetensors", self.dated), file)])?;
        }
        loop {
            let before: Option<Vec<Self>> = store.pointer(POINTER)?;
            if before.iter().flatten().any(|kept| kept.id == self.id) {
                return Ok(());
            }
            let after: Vec<_> = before.iter().flatten().chain([&self]).cloned().collect();
            if store.move_pointer(POINTER, before.as_ref(), &after)? {
                return Ok(());
            }
        }
    }

    pub(super) fn read(&self, store: &Store) -> Result<Bytes> {
        store.read(&self.key())?.and_then(|(_, mut files)| files.pop()).ok_or_else(|| {
            Error::Artefact(format!(
                "the model {} is missing from {}/kept; restore a backup, or use `citecast run --retrain`",
                self.short_id(),
                store.artefacts()
            ))
        })
    }

    /// One safetensors file that says which encoder the model needs.
    pub fn export(&self, store: &Store) -> Result<Vec<u8>> {
        let origin =
            serde_json::to_string(&Origin { version: VERSION, model: self }).map_err(Error::artefact)?;
        let (file, _) = swap_origin(&self.read(store)?, Some(origin)).map_err(Error::artefact)?;
        Ok(file)
    }

    /// Reads what [`Self::export`] wrote: the entry, and the model's own file. An error is the cause, in words.
    pub fn from_export(exported: &[u8]) -> Result<(Self, Bytes), String> {
        let (file, origin) = swap_origin(exported, None)
            .map_err(|cause| format!("it is cut short, or not a safetensors file ({cause})"))?;
        let origin = origin.ok_or("it was not written by `citecast model export`")?;
        let damaged = |cause| format!("it is damaged: {cause}");
        if serde_json::from_str::<Origin<serde::de::IgnoredAny>>(&origin).map_err(damaged)?.version > VERSION
        {
            return Err("it was written by a newer citecast; upgrade this one".to_owned());
        }
        let kept = serde_json::from_str::<Origin<Self>>(&origin).map_err(damaged)?.model;
        if Digest::of_bytes(&file) != kept.id || kept.recipe.pinned.as_ref() != Some(&kept.id) {
            return Err("it is damaged: its checksum has changed".to_owned());
        }
        Ok((Self { imported: true, added: Utc::now(), ..kept }, file.into()))
    }
}

/// The file with `origin` in its metadata, and the one that it had.
fn swap_origin(
    file: &[u8],
    origin: Option<String>,
) -> Result<(Vec<u8>, Option<String>), safetensors::SafeTensorError> {
    let mut metadata: HashMap<_, _> =
        SafeTensors::read_metadata(file)?.1.metadata().clone().unwrap_or_default();
    let old = metadata.remove(ORIGIN);
    metadata.extend(origin.map(|origin| (ORIGIN.to_owned(), origin)));
    Ok((safetensors::serialize(SafeTensors::deserialize(file)?.tensors(), Some(metadata))?, old))
}

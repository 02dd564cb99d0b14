//! Where an encoder's files come from: a folder, or the model hub through its shared cache.
//!
//! The cache is asked first, so a model that has been used once needs no network and never changes
//! under a corpus that was embedded with it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use hf_hub::{HFClientSync, HFError, HFRepositorySync, RepoTypeModel};

use crate::Error;

pub const CONFIG: &str = "config.json";
pub const WEIGHTS: &str = "model.safetensors";

pub struct Source {
    name: String,
    hub: Option<HFRepositorySync<RepoTypeModel>>,
}

/// Whether the encoder's weights are on this machine already.
pub fn is_local(name_or_folder: &str) -> bool {
    Source::new(name_or_folder).is_ok_and(|source| source.hub.is_none_or(|hub| cached(&hub, WEIGHTS).is_ok()))
}

impl Source {
    pub fn new(name: &str) -> Result<Self, Error> {
        if Path::new(name).is_dir() {
            return Ok(Self { name: name.into(), hub: None });
        }
        if !is_hub_name(name) {
            return Err(Error::NoSuchEncoder(name.into()));
        }
        let client = HFClientSync::new().map_err(|error| download_error(name, CONFIG, &error))?;
        let (owner, model) = hf_hub::split_id(name);
        Ok(Self { name: name.into(), hub: Some(client.model(owner, model)) })
    }

    pub fn require(&self, file: &str) -> Result<PathBuf, Error> {
        self.find(file)?.ok_or_else(|| Error::MissingFile { name: self.name.clone(), file: file.into() })
    }

    pub fn find(&self, file: &str) -> Result<Option<PathBuf>, Error> {
        let Some(hub) = &self.hub else {
            return Ok(Some(Path::new(&self.name).join(file)).filter(|path| path.is_file()));
        };
        let found = match cached(hub, file) {
            Err(HFError::LocalEntryNotFound { .. }) => hub.download_file().filename(file).send(),
            known => known,
        };
        match found {
            Ok(path) => Ok(Some(path)),
            Err(HFError::EntryNotFound { .. }) => {
                remember_absence(hub, file);
                Ok(None)
            }
            Err(error) => Err(download_error(&self.name, file, &error)),
        }
    }
}

fn is_hub_name(name: &str) -> bool {
    let is_word = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    name.split('/').count() <= 2 && name.split('/').all(is_word)
}

fn cached(hub: &HFRepositorySync<RepoTypeModel>, file: &str) -> Result<PathBuf, HFError> {
    hub.download_file().filename(file).local_files_only(true).send()
}

/// Leaves the cache's marker for a file that the model lacks. The client leaves it only when the 404
/// names a commit, which a mirror's may not, and without it every start would need the network.
fn remember_absence(hub: &HFRepositorySync<RepoTypeModel>, file: &str) -> Option<()> {
    let config = cached(hub, CONFIG).ok()?;
    let snapshot = config.parent()?;
    let marker = snapshot.parent()?.with_file_name(".no_exist").join(snapshot.file_name()?).join(file);
    fs::create_dir_all(marker.parent()?).and_then(|()| fs::write(marker, "")).ok()
}

fn download_error(name: &str, file: &str, error: &HFError) -> Error {
    // The innermost cause is the one that says "connection refused" or "invalid peer certificate".
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    let cause = causes.last().map_or_else(|| error.to_string(), |root| format!("{error}: {root}"));
    Error::Download { name: name.into(), file: file.into(), cause }
}

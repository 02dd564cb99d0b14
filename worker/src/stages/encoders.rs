//! Finding an encoder's files. A shared store keeps a copy, so that only one machine needs the hub.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use bytes::Bytes;
use citecast_device::Device;
use citecast_encode::{Encoder, Precision, is_local};
use citecast_store::{Digest, Key, Store};

use super::{Edition, Recipe};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

pub fn open_encoder(
    name: &str,
    precision: Precision,
    device: Device,
    progress: &Progress,
) -> Result<Encoder> {
    if !is_local(name) {
        progress.note(format!("Downloading the encoder {name}"));
    }
    Ok(Encoder::open(name, precision, device)?)
}

/// For a store that was filled from a data folder, which holds no encoder.
pub fn share_encoder(store: &Store, progress: &Progress) -> Result<()> {
    let in_use = Edition::recipe(store)?.filter(|recipe| store.is_shared() && is_local(&recipe.encoder));
    let Some(Recipe { encoder, precision, fingerprint, .. }) = in_use else { return Ok(()) };
    open_shared(store, &encoder, precision, Some(&fingerprint), Device::Cpu, progress).map(drop)
}

/// This machine's copy if it has the `wanted` fingerprint, or else the store's, or else whatever `name` gives.
pub(super) fn open_shared(
    store: &Store,
    name: &str,
    precision: Precision,
    wanted: Option<&str>,
    device: Device,
    progress: &Progress,
) -> Result<Encoder> {
    let here = is_local(name).then(|| Encoder::open(name, precision, device)).transpose()?;
    if let Some(wanted) =
        wanted.filter(|&wanted| here.as_ref().is_none_or(|here| here.fingerprint() != wanted))
        && let Some(stored) = open_stored(store, wanted, precision, device)?
    {
        return Ok(stored);
    }
    let encoder = here.map_or_else(|| open_encoder(name, precision, device, progress), Ok)?;
    // Reading it through finds a damaged copy, which this machine can then mend.
    if store.is_shared() && !store.read(&key(encoder.fingerprint())).is_ok_and(|found| found.is_some()) {
        store.publish(&key(encoder.fingerprint()), pack(encoder.files())?)?;
    }
    Ok(encoder)
}

fn open_stored(
    store: &Store,
    fingerprint: &str,
    precision: Precision,
    device: Device,
) -> Result<Option<Encoder>> {
    let folder = store.folder().join("cache/encoders").join(Digest::of(&fingerprint).to_string());
    let open = || Encoder::open(&folder.to_string_lossy(), precision, device);
    if let Some(Ok(cached)) = folder.is_dir().then(open)
        && cached.fingerprint() == fingerprint
    {
        return Ok(Some(cached));
    }
    Ok(unpack(store, &key(fingerprint), &folder)?.then(open).transpose()?)
}

fn key(fingerprint: &str) -> Key {
    Key::new("encoders", &fingerprint)
}

fn pack(files: &[PathBuf]) -> Result<Vec<(String, Bytes)>> {
    let top = files[0].parent().unwrap_or(Path::new(""));
    let read = |path: &PathBuf| {
        let name = path.strip_prefix(top).map_err(Error::artefact)?.to_string_lossy().replace('\\', "/");
        Ok((name, fs::read(path).map_err(Error::file(path))?.into()))
    };
    files.iter().map(read).collect()
}

/// Says whether the store has it. Each file appears whole, since other workers may share the folder.
fn unpack(store: &Store, key: &Key, folder: &Path) -> Result<bool> {
    let Some((manifest, contents)) = store.read(key)? else { return Ok(false) };
    for (file, content) in manifest.files.iter().zip(contents) {
        if !Path::new(&file.name).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Error::artefact(format!("the encoder's file {} lies outside its folder", file.name)));
        }
        let path = folder.join(&file.name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(Error::file(folder))?;
        let partial = tempfile::NamedTempFile::new_in(folder).map_err(Error::file(folder))?;
        fs::write(&partial, content).map_err(Error::file(&path))?;
        partial.persist(&path).map_err(Error::file(&path))?;
    }
    Ok(true)
}

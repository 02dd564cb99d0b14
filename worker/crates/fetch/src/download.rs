//! The cache. A file gets its own name only once it is whole and checked, so whatever has one can be trusted.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use reqwest::StatusCode;

use crate::{
    FetchError,
    client::{Client, RETRIES, address, url},
    listing::RemoteFile,
};

/// Held while downloading, so that two runs neither write one file nor use one key at once.
pub(crate) fn lock(folder: &Path) -> Result<File, FetchError> {
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(".lock")));
    let file = file.map_err(FetchError::disk(folder))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(FetchError::Busy(folder.to_owned())),
        Err(TryLockError::Error(cause)) => Err(FetchError::disk(folder)(cause)),
    }
}

/// Where the file belongs, and where it grows. A new edition of a table has the old name and another
/// size, so the size keeps it from being appended to the old one's start.
fn paths(file: &RemoteFile, folder: &Path) -> [PathBuf; 2] {
    [file.name.clone(), format!(".{}.{}.part", file.name, file.bytes)]
        .map(|name| folder.join(&file.collection).join(name))
}

fn length(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}

pub(crate) fn missing_bytes(file: &RemoteFile, folder: &Path) -> u64 {
    let [whole, partial] = paths(file, folder);
    if whole.exists() && length(&whole) == file.bytes {
        0
    } else {
        file.bytes.saturating_sub(length(&partial))
    }
}

pub(crate) fn fetch(
    client: &Client,
    file: &RemoteFile,
    folder: &Path,
    progress: &dyn Fn(u64),
) -> Result<PathBuf, FetchError> {
    let [whole, partial] = paths(file, folder);
    if whole.exists() && length(&whole) == file.bytes {
        progress(file.bytes);
        return Ok(whole);
    }
    let disk = FetchError::disk(&partial);
    fs::create_dir_all(folder.join(&file.collection)).map_err(&disk)?;
    let mut output = File::options().create(true).append(true).open(&partial).map_err(&disk)?;
    let mut retries = 0;
    loop {
        let before = length(&partial);
        if before >= file.bytes {
            break;
        }
        match append(client, file, &mut output, &partial, progress) {
            Err(FetchError::Network { .. }) if retries < RETRIES && length(&partial) > before => retries += 1,
            ended => break ended?,
        }
    }
    output.sync_all().map_err(&disk)?;
    drop(output);
    if !is_as_listed(file, &partial).map_err(&disk)? {
        fs::remove_file(&partial).map_err(&disk)?;
        return Err(FetchError::Corrupt(file.name.clone()));
    }
    fs::rename(&partial, &whole).map_err(&disk)?;
    Ok(whole)
}

fn append(
    client: &Client,
    file: &RemoteFile,
    output: &mut File,
    path: &Path,
    progress: &dyn Fn(u64),
) -> Result<(), FetchError> {
    let (url, mut done) = (url(&file.url)?, length(path));
    let address = address(&url);
    let response = client.get(url, done)?;
    if response.status() != StatusCode::PARTIAL_CONTENT {
        output.set_len(0).map_err(FetchError::disk(path))?;
        done = 0;
    }
    // One byte more than listed is enough to show that the file is not the listed one.
    let mut body = response.take((file.bytes - done).saturating_add(1));
    let mut buffer = vec![0; 1 << 18];
    loop {
        let read = body.read(&mut buffer).map_err(|error| FetchError::network(&address, &error))?;
        if read == 0 {
            return Ok(());
        }
        output.write_all(&buffer[..read]).map_err(FetchError::disk(path))?;
        done += read as u64;
        progress(done.min(file.bytes));
    }
}

fn is_as_listed(file: &RemoteFile, path: &Path) -> io::Result<bool> {
    let Some(listed) = file.md5.as_ref().filter(|_| length(path) == file.bytes) else {
        return Ok(length(path) == file.bytes);
    };
    let mut digest = md5::Context::new();
    io::copy(&mut File::open(path)?, &mut digest)?;
    Ok(format!("{:x}", digest.finalize()) == *listed)
}

//! This machine's copies of a remote store's files, named by their digests.
//!
//! A cache that is full, half written or deleted costs only time, so failing to read or fill it is no error.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, SystemTime},
};

use bytes::Bytes;

use crate::Digest;

/// Longer than the week between updates, so that only replaced files go.
const KEPT_UNREAD: Duration = Duration::from_hours(14 * 24);
const BETWEEN_SWEEPS: Duration = Duration::from_hours(1);

#[derive(Clone)]
pub(crate) struct Cache {
    folder: PathBuf,
    next_sweep: Arc<Mutex<SystemTime>>,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, next_sweep: Arc::new(Mutex::new(SystemTime::UNIX_EPOCH)) }
    }

    pub fn get(&self, digest: &Digest) -> Option<Bytes> {
        let path = self.folder.join(&digest.0);
        let content = fs::read(&path).ok().filter(|content| Digest::of_bytes(content) == *digest)?;
        // Many disks are mounted without times of access.
        File::options().append(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        Some(content.into())
    }

    pub fn put(&self, digest: &Digest, content: &[u8]) {
        self.sweep(SystemTime::now()).ok();
        fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.folder.join(&digest.0), content)).ok();
    }

    pub fn empty(&self) -> io::Result<()> {
        if self.folder.exists() { fs::remove_dir_all(&self.folder) } else { Ok(()) }
    }

    fn sweep(&self, now: SystemTime) -> io::Result<()> {
        {
            let mut next = self.next_sweep.lock().unwrap_or_else(PoisonError::into_inner);
            if now < *next {
                return Ok(());
            }
            *next = now + BETWEEN_SWEEPS;
        }
        for file in fs::read_dir(&self.folder)?.flatten() {
            if file.metadata().and_then(|about| about.modified()).is_ok_and(|read| read + KEPT_UNREAD < now) {
                fs::remove_file(file.path()).ok();
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_goes_once_it_has_long_been_unread() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Cache::new(folder.path().to_owned());
        let [read, unread, new] =
            ["read", "unread", "new"].map(|text| (Digest::of_bytes(text.as_bytes()), text));
        for (digest, text) in [&read, &unread] {
            open().put(digest, text.as_bytes());
        }
        for file in fs::read_dir(&folder).unwrap() {
            let file = File::options().append(true).open(file.unwrap().path()).unwrap();
            file.set_modified(SystemTime::now() - 2 * KEPT_UNREAD).unwrap();
        }
        let cache = open();
        assert_eq!(cache.get(&read.0).unwrap(), read.1);
        cache.put(&new.0, new.1.as_bytes());
        assert_eq!([read, unread, new].map(|(digest, _)| cache.get(&digest).is_some()), [true, false, true]);
    }

    #[test]
    fn a_changed_file_counts_as_missing() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, digest) = (Cache::new(folder.path().to_owned()), Digest::of_bytes(b"rows"));
        cache.put(&digest, b"rots");
        assert_eq!(cache.get(&digest), None);
    }
}

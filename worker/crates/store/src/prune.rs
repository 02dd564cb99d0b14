//! Deleting old artefacts: first their manifests, then the files that no manifest names.

use std::{collections::HashSet, time::Duration};

use object_store::ObjectMeta;

use crate::{
    Key, Result, Store,
    artefacts::{CHECKPOINTS, key_at},
    cache::Cache,
    database::now,
    uploads::UPLOADS,
};

pub struct Pruning<'a> {
    /// No other stage is touched.
    pub stages: &'a [&'a str],
    pub in_use: &'a HashSet<Key>,
    /// Anything younger stays, since work in progress may be about to point to it.
    pub older_than: Duration,
    pub dry_run: bool,
}

#[derive(Debug, PartialEq)]
pub struct Pruned {
    pub stage: String,
    pub files: usize,
    pub bytes: u64,
}

impl Store {
    /// Also forgets old finished jobs, and empties this machine's cache.
    pub fn prune(&self, pruning: &Pruning) -> Result<Vec<Pruned>> {
        let cut_off = now() - pruning.older_than.as_millis() as i64;
        let mut pruned = Vec::new();
        for &stage in pruning.stages.iter().chain(&[UPLOADS, CHECKPOINTS]) {
            let unused = self.unused(stage, pruning.in_use, cut_off)?;
            if !pruning.dry_run {
                unused.iter().try_for_each(|object| self.delete(&object.location))?;
            }
            let bytes = unused.iter().map(|object| object.size).sum();
            pruned.push(Pruned { stage: stage.to_owned(), files: unused.len(), bytes });
        }
        if !pruning.dry_run {
            self.forget_jobs(cut_off)?;
            self.objects.cache.iter().try_for_each(Cache::empty)?;
        }
        Ok(pruned)
    }

    /// Manifests come first, so that an interruption leaves none without its files.
    fn unused(&self, stage: &str, in_use: &HashSet<Key>, cut_off: i64) -> Result<Vec<ObjectMeta>> {
        let is_old = |object: &ObjectMeta| object.last_modified.timestamp_millis() <= cut_off;
        let (mut unused, mut files, mut named) = (Vec::new(), Vec::new(), HashSet::new());
        for object in self.objects_under(stage)? {
            match key_at(&object.location) {
                None => files.push(object),
                Some(key) if is_old(&object) && !in_use.contains(&key) => unused.push(object),
                Some(key) => {
                    let files = self.manifest(&key)?.into_iter().flat_map(|manifest| manifest.files);
                    named.extend(files.map(|file| file.location(&key)));
                }
            }
        }
        unused.extend(files.into_iter().filter(|file| is_old(file) && !named.contains(&file.location)));
        Ok(unused)
    }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;

    use super::*;
    use crate::scratch;

    #[test]
    fn a_file_that_a_version_in_use_shares_outlives_the_old_version() {
        let (_folder, store) = scratch();
        let [old, new, other] =
            [("corpus", "old"), ("corpus", "new"), ("kept", "model")].map(|(stage, name)| {
                let files = ["shared", name].map(|name| (format!("{name}.bin"), Bytes::from(name)));
                store.publish(&Key::new(stage, &name), files).unwrap().key
            });
        let in_use = HashSet::from([new.clone()]);
        let prune = |older_than, dry_run| {
            store.prune(&Pruning { stages: &["corpus"], in_use: &in_use, older_than, dry_run }).unwrap()[0]
                .files
        };
        assert_eq!(prune(Duration::from_secs(3600), false), 0);
        assert_eq!([true, false, false].map(|dry_run| prune(Duration::ZERO, dry_run)), [2, 2, 0]);
        assert_eq!([old, new, other].map(|key| store.read(&key).unwrap().is_some()), [false, true, true]);
    }
}

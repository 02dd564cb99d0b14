//! Files to corpus. Nothing changes until the pointer moves, so a failed import loses nothing.

use std::path::PathBuf;

use bytes::Bytes;
use citecast_corpus::{DEMO_SIZE, ImportOptions, Imported, Records};
use citecast_store::{Digest, Key, Store};
use walkdir::WalkDir;

use super::{CorpusVersion, Edition, Rejects, corpus::POINTER};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Any records will do.
    Collect,
    /// Refuse them if they hold no grant, or if they are bulk tables from which no model can be trained: a
    /// table must then be missing or cut too small. An export that cannot train one can still be explored.
    Forecast,
}

/// Merges the files into the corpus. An invented corpus is replaced instead.
pub fn import(
    store: &Store,
    paths: &[PathBuf],
    options: &ImportOptions,
    purpose: Purpose,
    rejects: &dyn Rejects,
    progress: &Progress,
) -> Result<CorpusVersion> {
    let current = CorpusVersion::current(store)?;
    let source = fingerprint(paths.iter().chain(&options.portfolio))
        .map(|files| Digest::of(&(files, options, env!("CARGO_PKG_VERSION"))));
    if let Some(current) = current.clone().filter(|current| source.is_some() && current.source == source) {
        progress.note("These files have been imported already");
        return Ok(current);
    }
    let real = current.as_ref().filter(|current| !current.invented);
    let existing = real.map(|current| current.records(store)).transpose()?.map(|(records, _)| records);
    let imported = read(paths, options, existing, rejects, progress)?;
    let from_bulk_tables = imported.from_bulk_tables;
    let draft = Draft::new(imported.records, source)?;
    if purpose == Purpose::Forecast {
        let is_pinned = Edition::recipe(store)?.is_some_and(|recipe| recipe.pinned.is_some());
        admit(&draft, from_bulk_tables && !is_pinned).map_err(|cause| {
            let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            Error::Refused(format!("{}: {cause}. Nothing was imported", names.join(", ")))
        })?;
    }
    progress.check()?;
    let version = draft.publish(store, current.as_ref())?;
    if current.is_some_and(|replaced| replaced.invented) {
        progress.note("These patents replace the invented corpus");
    }
    Ok(version)
}

/// Merges the files into `existing`, and says what became of their rows.
pub(super) fn read(
    paths: &[PathBuf],
    options: &ImportOptions,
    existing: Option<Records>,
    rejects: &dyn Rejects,
    progress: &Progress,
) -> Result<Imported> {
    let mut imported = progress
        .stage("Importing", |report| Ok(citecast_corpus::import(paths, options, existing, report)?))?;
    progress.note(imported.report.to_string().trim_end());
    if !imported.rejected.is_empty() {
        imported.rejected.iter_mut().for_each(|row| row.file = progress.in_words(&row.file));
        progress.note(rejects.keep(&imported.rejected)?);
    }
    Ok(imported)
}

fn admit(draft: &Draft, must_train: bool) -> Result<()> {
    if draft.version.patents == 0 {
        Err(Error::Refused("there are applications and no grants; `citecast import` stores those".into()))
    } else if must_train {
        super::train::check(&Records::from_files(draft.files.clone())?.into_corpus())
    } else {
        Ok(())
    }
}

pub fn import_invented(store: &Store) -> Result<CorpusVersion> {
    let current = CorpusVersion::current(store)?;
    if current.as_ref().is_some_and(|current| !current.invented) {
        return Err(Error::Refused(format!(
            "{} holds real patents, which are never mixed with invented ones. Serve them with `citecast serve`, \
             or give the demo its own folder with --data",
            store.folder().display()
        )));
    }
    Draft::new(citecast_corpus::invent(DEMO_SIZE, 0).into(), None)?.publish(store, current.as_ref())
}

/// A version of the corpus that is not stored yet.
pub(super) struct Draft {
    version: CorpusVersion,
    files: Vec<(String, Bytes)>,
}

impl Draft {
    pub fn new(records: Records, source: Option<Digest>) -> Result<Self> {
        let census = records.census();
        let files = records.into_files()?;
        let digests: Vec<_> = files.iter().map(|(name, content)| (name, Digest::of_bytes(content))).collect();
        let version = CorpusVersion {
            key: Key::new("corpus", &digests),
            source,
            patents: census.grants,
            applications: census.applications,
            citations: census.citations,
            first_grant: census.first_grant,
            last_grant: census.last_grant,
            observed_until: census.observed_until,
            invented: census.invented,
            vector_length: census.vector_length,
        };
        Ok(Self { version, files })
    }

    pub fn publish(self, store: &Store, replacing: Option<&CorpusVersion>) -> Result<CorpusVersion> {
        store.publish(&self.version.key, self.files)?;
        if !store.move_pointer(POINTER, replacing, &self.version)? {
            return Err(Error::Overtaken);
        }
        Ok(self.version)
    }
}

/// The files' names and contents. There is none for a pipe, which reading would empty, or for a path that
/// cannot be read, which the import explains.
fn fingerprint<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Option<Vec<(String, Digest)>> {
    let entries = paths.flat_map(|path| WalkDir::new(path).follow_links(true).sort_by_file_name());
    let files = entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()));
    files
        .map(|entry| {
            let file = entry.ok().filter(|entry| entry.file_type().is_file())?;
            Some((file.file_name().to_string_lossy().into_owned(), Digest::of_file(file.path()).ok()?))
        })
        .collect()
}

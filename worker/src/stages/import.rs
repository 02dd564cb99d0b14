//! Files to corpus. Nothing changes until the pointer moves, so a failed import loses nothing.

use std::path::PathBuf;

use citecast_corpus::{Corpus, DEMO_SIZE, ImportOptions, Records, Rejected};
use citecast_shared::Sheet;
use citecast_store::{Digest, Key, Store};
use walkdir::WalkDir;

use super::{CorpusVersion, corpus::POINTER};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// In the data folder: the rows that the latest import with any such rows could not use.
const REJECTED: &str = "rejected.csv";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Any records will do.
    Collect,
    /// Refuse them unless a model can then be trained.
    Forecast,
}

/// Merges the files into the corpus. An invented corpus is replaced instead.
pub fn import(
    store: &Store,
    paths: &[PathBuf],
    options: &ImportOptions,
    purpose: Purpose,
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
    let imported = progress
        .stage("Importing", |report| Ok(citecast_corpus::import(paths, options, existing, report)?))?;
    progress.note(imported.report.to_string().trim_end());
    if !imported.rejected.is_empty() {
        let path = store.folder().join(REJECTED);
        std::fs::write(&path, rejected_rows(&imported.rejected).to_csv_for_spreadsheets())
            .map_err(Error::file(&path))?;
        progress.note(format!("The rejected rows are in {}", path.display()));
    }
    let admit = |corpus: &Corpus| match purpose {
        Purpose::Collect => Ok(()),
        Purpose::Forecast => super::train::check(corpus).map_err(|cause| {
            let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            Error::Refused(format!("{}: {cause}. Nothing was imported", names.join(", ")))
        }),
    };
    progress.check()?;
    let version = publish(store, imported.records, source, current.as_ref(), admit)?;
    if current.is_some_and(|replaced| replaced.invented) {
        progress.note("These patents replace the invented corpus");
    }
    Ok(version)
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
    publish(store, citecast_corpus::invent(DEMO_SIZE, 0).into(), None, current.as_ref(), |_| Ok(()))
}

fn publish(
    store: &Store,
    records: Records,
    source: Option<Digest>,
    replacing: Option<&CorpusVersion>,
    admit: impl FnOnce(&Corpus) -> Result<()>,
) -> Result<CorpusVersion> {
    let files = records.to_files()?;
    let corpus = records.into_corpus();
    admit(&corpus)?;
    let digests: Vec<_> = files.iter().map(|(name, content)| (name, Digest::of_bytes(content))).collect();
    let version = CorpusVersion {
        key: Key::new("corpus", &digests),
        source,
        patents: corpus.len(),
        applications: corpus.applications().len(),
        citations: corpus.citation_count(),
        first_grant: corpus.patents().first().map(|patent| patent.granted),
        last_grant: corpus.patents().last().map(|patent| patent.granted),
        observed_until: corpus.observed_until(),
        invented: corpus.is_invented(),
    };
    store.publish(&version.key, files)?;
    if !store.move_pointer(POINTER, replacing, &version)? {
        return Err(Error::Refused("another import finished while this one ran; run this one again".into()));
    }
    Ok(version)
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

fn rejected_rows(rejected: &[Rejected]) -> Sheet {
    Sheet::of(
        rejected,
        &[
            ("file", &|row| row.file.as_str().into()),
            ("line", &|row| row.line.into()),
            ("reason", &|row| row.reason.as_str().into()),
            ("text", &|row| row.text.as_str().into()),
        ],
    )
}

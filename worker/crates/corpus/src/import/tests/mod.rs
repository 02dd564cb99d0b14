//! Whole imports of small invented files.

mod damage;
mod full_text;
mod merging;
mod patentsview;
mod tables;
mod vectors;

use std::{
    fs,
    io::{Cursor, Write},
};

use chrono::NaiveDate;
use flate2::{Compression, write::GzEncoder};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{Corpus, ImportError, ImportOptions, Imported, Patent, Records, import};

/// Imports a folder that holds these files.
fn import_files(
    files: &[(&str, impl AsRef<[u8]>)],
    options: &ImportOptions,
    existing: Option<Records>,
) -> Result<Imported, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        fs::write(folder.path().join(name), content).unwrap();
    }
    import(&[folder.path().to_owned()], options, existing, &|done, total| assert!(done <= total))
}

fn imported(files: &[(&str, impl AsRef<[u8]>)]) -> Imported {
    import_files(files, &ImportOptions::default(), None).unwrap()
}

fn corpus(files: &[(&str, impl AsRef<[u8]>)]) -> Corpus {
    imported(files).records.into_corpus()
}

fn refusal(files: &[(&str, impl AsRef<[u8]>)]) -> String {
    import_files(files, &ImportOptions::default(), None).unwrap_err().to_string()
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

fn patent<'a>(corpus: &'a Corpus, number: &str) -> &'a Patent {
    corpus.patent(corpus.row(&number.parse().unwrap()).unwrap())
}

/// Each citation of a patent as `citing date`, with a star for the examiner's.
fn citers(corpus: &Corpus, number: &str) -> Vec<String> {
    let citations = corpus.citations(corpus.row(&number.parse().unwrap()).unwrap());
    citations
        .iter()
        .map(|c| format!("{} {}{}", c.citing, c.date, if c.by_examiner { "*" } else { "" }))
        .collect()
}

fn numbers(patents: &[Patent]) -> Vec<&str> {
    patents.iter().map(|patent| patent.number.as_str()).collect()
}

fn day(text: &str) -> NaiveDate {
    text.parse().unwrap()
}

fn zipped(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, SimpleFileOptions::DEFAULT).unwrap();
        archive.write_all(content.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn gzipped(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

//! Corpus and vectors to a library that can be searched and classified. Neither needs the forecast's model.

use std::sync::{Arc, Mutex};

use chrono::Datelike;
use citecast_corpus::Patent;
use citecast_search::{Codes, Embedder, Library, Report, WordIndex, classify::Sorting};
use citecast_store::Key;
use rayon::prelude::*;

use super::{
    Pipeline,
    parts::{Part, title},
};
use crate::{error::Result, progress::Progress};

/// A search looks each word up in every part, so there are few. A new week rebuilds only the last.
const DOCUMENTS_PER_INDEX: usize = 65_536;

/// Each is built on first use.
#[derive(Default)]
pub(super) struct Searchable {
    library: Mutex<Option<Arc<Library>>>,
    sorting: Mutex<Option<Arc<Sorting>>>,
}

fn once<T>(slot: &Mutex<Option<Arc<T>>>, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    let mut slot = slot.lock().unwrap();
    let made = slot.clone().map_or_else(|| make().map(Arc::new), Ok)?;
    Ok(slot.insert(made).clone())
}

impl Pipeline {
    pub fn library(&self, progress: &Progress) -> Result<Arc<Library>> {
        once(&self.searchable.library, || {
            let embedder: Box<dyn Embedder> = match self.stored.version.vector_length {
                Some(length) => Box::new(ReadyMade(length)),
                None => self.encoder(progress)?.into_embedder(),
            };
            let (mut codes, applications) = (Codes::new(embedder.dim()), self.corpus().applications());
            let loaded = self.inputs.lock().unwrap().clone();
            match loaded {
                Some(inputs) => codes.extend(inputs.vectors().values()),
                None if self.corpus().is_empty() => {}
                None => codes.extend(self.vectors(progress)?.values()),
            }
            if let Some(length) = self.stored.version.vector_length {
                let blank = vec![0.0; length];
                applications
                    .iter()
                    .for_each(|a| codes.extend(if a.vector.len() == length { &a.vector } else { &blank }));
            } else {
                codes.extend(&self.text_vectors(applications, Patent::text, progress)?);
            }
            Ok(Library::new(self.stored.corpus.clone(), embedder, codes, self.word_indexes(progress)?))
        })
    }

    pub fn sorting(&self, progress: &Progress) -> Result<Arc<Sorting>> {
        once(&self.searchable.sorting, || {
            let inputs = (!self.corpus().is_empty()).then(|| self.inputs(progress)).transpose()?;
            let no_grants = Default::default();
            Ok(Sorting::new(
                self.library(progress)?,
                inputs.as_ref().map_or(&no_grants, |inputs| inputs.nearest()),
            ))
        })
    }

    /// Row-major, and stored like the grants' own.
    pub fn text_vectors<T>(
        &self,
        items: &[T],
        text: fn(&T) -> String,
        progress: &Progress,
    ) -> Result<Vec<f32>> {
        if !items.is_empty() && self.stored.version.vector_length.is_some() {
            return Err(ReadyMade::refusal().into());
        }
        let parts = self.embed([("other".to_owned(), items)], text, progress)?;
        Ok(parts.map(|vectors| vectors.values().to_vec()).unwrap_or_default())
    }

    /// Of the parts that the library is made of, beyond the grants' vectors.
    pub(super) fn search_keys(&self) -> impl Iterator<Item = Key> {
        let applications = self.vector_parts([(String::new(), self.corpus().applications())], Patent::text);
        applications.into_iter().chain(self.word_parts()).map(|part| part.key)
    }

    fn word_parts(&self) -> Vec<Part<&[Patent]>> {
        let runs = [self.corpus().patents(), self.corpus().applications()].into_iter();
        let years = runs.flat_map(|run| run.chunk_by(|a, b| a.granted.year() == b.granted.year()));
        let runs: Vec<_> = years.flat_map(|year| year.chunks(DOCUMENTS_PER_INDEX)).collect();
        let parts = runs.into_par_iter().map(|run| {
            let texts: Vec<Vec<_>> =
                run.iter().map(|document| WordIndex::texts(document).collect()).collect();
            let file = format!("{}.bin", run[0].granted);
            Part { key: Key::new("words", &(WordIndex::VERSION, texts)), file, weight: run.len(), work: run }
        });
        parts.collect()
    }

    fn word_indexes(&self, progress: &Progress) -> Result<Vec<WordIndex>> {
        let contents = self.complete(
            &self.word_parts(),
            progress,
            |documents| title("Indexing the words of", documents),
            |_| Ok(()),
            |(), run, _| Ok(WordIndex::build(run)?),
        )?;
        contents.iter().map(|content| Ok(WordIndex::from_bytes(content)?)).collect()
    }
}

/// Stands where the encoder would be when the vectors came with the patents.
struct ReadyMade(usize);

impl ReadyMade {
    fn refusal() -> citecast_search::Error {
        let reason =
            "these patents came with their vectors, so there is no encoder to compare a new text with them";
        citecast_search::Error::Unusable(reason.into())
    }
}

impl Embedder for ReadyMade {
    fn dim(&self) -> usize {
        self.0
    }

    fn embed(&self, _: &[&str], _: Report) -> citecast_search::Result<Vec<f32>> {
        Err(Self::refusal())
    }
}

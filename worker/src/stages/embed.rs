//! Corpus to vectors. A part is named by its texts, so new citations or owners embed nothing again.

use std::sync::{Arc, PoisonError};

use bytes::Bytes;
use citecast_corpus::Patent;
use citecast_neighbors::Vectors;
use citecast_store::Key;

use super::{
    AnyEncoder, KeptEncoder, Pipeline, Shard,
    encoders::open_shared,
    parts::{Part, title},
};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// The most that an interruption loses, and enough to fill batches with texts of one length.
const PATENTS_PER_PART: usize = 2048;

/// Cuts each run, which comes with the name of its folder, into files.
fn files<'a, T: 'a>(
    runs: impl IntoIterator<Item = (String, &'a [T])>,
) -> impl Iterator<Item = (String, &'a [T])> {
    runs.into_iter().flat_map(|(folder, run)| {
        let chunks = run.chunks(PATENTS_PER_PART).enumerate();
        chunks.map(move |(number, items)| (format!("{folder}/{number}.safetensors"), items))
    })
}

fn name(patents: usize) -> String {
    title("Embedding", patents)
}

impl Pipeline {
    pub(super) fn vectors(&self, progress: &Progress) -> Result<Vectors> {
        if let Some(length) = self.stored.version.vector_length {
            let values = self.corpus().patents().iter().flat_map(|patent| &patent.vector);
            return Ok(Vectors::new(length, values.copied().collect()));
        }
        let parts = self.vector_parts(self.grants(), Patent::text);
        self.hand_out(&parts, name, |part| Shard::Embed { file: part.file.clone() }, || Ok(()))?;
        self.join(&parts, Patent::text, progress)?.ok_or(Error::NoPatents)
    }

    /// Each run comes with the name of its folder. No items give no vectors.
    pub(super) fn embed<'a, T: 'a>(
        &self,
        runs: impl IntoIterator<Item = (String, &'a [T])>,
        text: fn(&T) -> String,
        progress: &Progress,
    ) -> Result<Option<Vectors>> {
        self.join(&self.vector_parts(runs, text), text, progress)
    }

    pub(super) fn embed_shard(&self, file: &str, progress: &Progress) -> Result<()> {
        let wanted = files(self.grants()).filter(|(name, _)| name == file);
        let parts: Vec<_> = wanted.map(|file| self.vector_part(file, Patent::text)).collect();
        self.complete_vectors(&parts, Patent::text, progress).map(drop)
    }

    /// Each period's patents.
    pub(super) fn grants(&self) -> impl Iterator<Item = (String, &[Patent])> {
        let periods = self.stored.periods().into_iter();
        periods.map(|(first_day, rows)| (first_day.to_string(), &self.corpus().patents()[rows]))
    }

    pub(super) fn vector_parts<'a, T: 'a>(
        &self,
        runs: impl IntoIterator<Item = (String, &'a [T])>,
        text: fn(&T) -> String,
    ) -> Vec<Part<&'a [T]>> {
        files(runs).map(|file| self.vector_part(file, text)).collect()
    }

    fn vector_part<'a, T>(&self, (file, items): (String, &'a [T]), text: fn(&T) -> String) -> Part<&'a [T]> {
        let key = Key::new("vectors", &(&self.recipe.fingerprint, Vec::from_iter(items.iter().map(text))));
        Part { key, file, weight: items.len(), work: items }
    }

    fn join<T>(
        &self,
        parts: &[Part<&[T]>],
        text: fn(&T) -> String,
        progress: &Progress,
    ) -> Result<Option<Vectors>> {
        let (mut all, rows) = (None, parts.iter().map(|part| part.weight).sum());
        for content in self.complete_vectors(parts, text, progress)? {
            let part = Vectors::from_bytes(&content)?;
            all.get_or_insert_with(|| Vectors::with_capacity(part.dim(), rows)).append(part)?;
        }
        // Nothing is left to embed, and training wants the device's memory.
        self.embedder.lock().unwrap_or_else(PoisonError::into_inner).take();
        Ok(all)
    }

    fn complete_vectors<T>(
        &self,
        parts: &[Part<&[T]>],
        text: fn(&T) -> String,
        progress: &Progress,
    ) -> Result<Vec<Bytes>> {
        let loaded = |_: &[&Part<&[T]>]| {
            let mut kept = self.embedder.lock().unwrap_or_else(PoisonError::into_inner);
            let encoder = kept.clone().map_or_else(|| self.encoder(progress).map(Arc::new), Ok)?;
            Ok(kept.insert(encoder).clone())
        };
        self.complete(parts, progress, name, loaded, |encoder, items, report| {
            let texts = Vec::from_iter(items.iter().map(text));
            Ok(Vectors::new(encoder.dim(), encoder.encode(&texts, report)?).to_bytes())
        })
    }

    pub(super) fn encoder(&self, progress: &Progress) -> Result<AnyEncoder> {
        let (recipe, name) = (&self.recipe, &self.recipe.encoder);
        if KeptEncoder::is_name(name) {
            return Ok(AnyEncoder::Graph(KeptEncoder::find(&self.store, name)?.open(&self.store)?.into()));
        }
        let known = Some(recipe.fingerprint.as_str());
        let encoder = open_shared(&self.store, name, recipe.precision, known, self.device, progress)?;
        if encoder.fingerprint() != recipe.fingerprint {
            return Err(Error::Refused(format!("the encoder {name} has changed; use `citecast run`")));
        }
        Ok(AnyEncoder::Bert(encoder.into()))
    }
}

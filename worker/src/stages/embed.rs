//! Corpus to vectors. A part is named by its texts, so new citations or owners embed nothing again.

use citecast_corpus::Patent;
use citecast_encode::Encoder;
use citecast_neighbors::Vectors;
use citecast_store::Key;

use super::{
    Pipeline, open_encoder,
    parts::{Part, title},
};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// The most that an interruption loses, and enough to fill batches with texts of one length.
const PATENTS_PER_PART: usize = 2048;

impl Pipeline {
    pub(super) fn vectors(&self, progress: &Progress) -> Result<Vectors> {
        if let Some(length) = self.stored.version.vector_length {
            let values = self.corpus().patents().iter().flat_map(|patent| &patent.vector);
            return Ok(Vectors::new(length, values.copied().collect()));
        }
        let periods = self.stored.periods().into_iter();
        let runs = periods.map(|(first_day, rows)| (first_day.to_string(), &self.corpus().patents()[rows]));
        self.embed(runs, Patent::text, progress)?.ok_or(Error::NoPatents)
    }

    /// Each run comes with the name of its folder. No items give no vectors.
    pub(super) fn embed<'a, T: 'a>(
        &self,
        runs: impl IntoIterator<Item = (String, &'a [T])>,
        text: fn(&T) -> String,
        progress: &Progress,
    ) -> Result<Option<Vectors>> {
        let texts = |items: &[T]| Vec::from_iter(items.iter().map(text));
        let mut parts = Vec::new();
        for (folder, run) in runs {
            for (number, items) in run.chunks(PATENTS_PER_PART).enumerate() {
                parts.push(Part {
                    key: Key::new("vectors", &(&self.recipe.fingerprint, texts(items))),
                    file: format!("{folder}/{number}.safetensors"),
                    weight: items.len(),
                    work: items,
                });
            }
        }
        let contents = self.complete(
            &parts,
            progress,
            |patents| title("Embedding", patents),
            |_| self.encoder(progress),
            |encoder, items, report| {
                Ok(Vectors::new(encoder.dim(), encoder.encode(&texts(items), report)?).to_bytes())
            },
        )?;
        let (mut all, rows) = (None, parts.iter().map(|part| part.weight).sum());
        for content in contents {
            let part = Vectors::from_bytes(&content)?;
            all.get_or_insert_with(|| Vectors::with_capacity(part.dim(), rows)).append(part)?;
        }
        Ok(all)
    }

    pub(super) fn encoder(&self, progress: &Progress) -> Result<Encoder> {
        let recipe = &self.recipe;
        let encoder = open_encoder(&recipe.encoder, recipe.precision, self.device, progress)?;
        if encoder.fingerprint() != recipe.fingerprint {
            let name = &recipe.encoder;
            return Err(Error::Refused(format!("the encoder {name} has changed; use `citecast run`")));
        }
        Ok(encoder)
    }
}

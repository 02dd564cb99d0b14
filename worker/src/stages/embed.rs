//! Corpus to vectors. A part is named by its texts, so new citations or owners embed nothing again.

use citecast_corpus::Patent;
use citecast_neighbors::Vectors;
use citecast_store::Key;
use indicatif::HumanCount;

use super::{Pipeline, open_encoder, parts::Part};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// The most that an interruption loses, and enough to fill batches with texts of one length.
const PATENTS_PER_PART: usize = 2048;

fn texts(patents: &[Patent]) -> Vec<String> {
    patents.iter().map(Patent::text).collect()
}

impl Pipeline {
    pub(super) fn vectors(&self, progress: &Progress) -> Result<Vectors> {
        let recipe = &self.recipe;
        let mut parts = Vec::new();
        for (year, rows) in self.stored.years() {
            for (number, patents) in self.corpus().patents()[rows].chunks(PATENTS_PER_PART).enumerate() {
                parts.push(Part {
                    key: Key::new("vectors", &(&recipe.fingerprint, texts(patents))),
                    file: format!("{year}/{number}.safetensors"),
                    weight: patents.len(),
                    work: patents,
                });
            }
        }
        let contents = self.complete(
            &parts,
            progress,
            |patents| format!("Embedding {} patents", HumanCount(patents as u64)),
            |_| {
                let encoder = open_encoder(&recipe.encoder, recipe.precision, self.device, progress)?;
                if encoder.fingerprint() != recipe.fingerprint {
                    let name = &recipe.encoder;
                    return Err(Error::Refused(format!(
                        "the encoder {name} has changed; use `citecast run`"
                    )));
                }
                Ok(encoder)
            },
            |encoder, patents, report| {
                Ok(Vectors::new(encoder.dim(), encoder.encode(&texts(patents), report)?).to_bytes())
            },
        )?;
        let mut all = None;
        for content in contents {
            let part = Vectors::from_bytes(&content)?;
            all.get_or_insert_with(|| Vectors::with_capacity(part.dim(), self.corpus().len()))
                .append(part)?;
        }
        all.ok_or(Error::NoPatents)
    }
}

//! Neighbours to a model.

use bytes::Bytes;
use chrono::NaiveDate;
use citecast_corpus::{Corpus, Supports};
use citecast_forecast::{Model, check_trainable, model_date};
use citecast_neighbors::SearchSettings;
use citecast_store::{Digest, Key};

use super::{KeptModel, Pipeline, Shard, checkpoints::StoredCheckpoints, parts::Part};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

pub struct Trained {
    pub model: Model,
    /// Of its file.
    pub digest: Digest,
    /// Where that is stored. A model that only explores has none.
    pub(super) key: Option<Key>,
}

/// Whether the corpus has enough to train the model that scores its newest year.
pub(super) fn check(corpus: &Corpus) -> Result<()> {
    Ok(check_trainable(corpus, model_date(corpus))?)
}

/// Why the corpus can only be explored, as a sentence.
fn obstacle(corpus: &Corpus) -> Option<String> {
    match corpus.supports() {
        limited @ Supports::ExploringOnly => Some(format!("These patents support {limited}.")),
        _ => check(corpus).err().map(|cause| format!("There are {cause}.")),
    }
}

impl Pipeline {
    /// The pinned model, or else the one dated for the newest grant year.
    pub fn serving_model(&self, progress: &Progress) -> Result<Trained> {
        let corpus = self.corpus();
        if corpus.is_empty() {
            return Err(Error::NoPatents);
        }
        if let Some(kept) = self.pinned_model()? {
            kept.admit(corpus.is_invented())?;
            return self.open(kept.key(), &kept.read(&self.store)?);
        }
        if let Some(reason) = obstacle(corpus) {
            let model = Model::untrained(&*self.inputs(progress)?, &self.recipe.settings, &reason);
            return Ok(Trained { model, digest: Digest::of(&reason), key: None });
        }
        let (key, file) = self.model_file(model_date(corpus), progress)?;
        let trained = self.open(key, &file)?;
        KeptModel::new(&trained, &self.recipe, corpus.is_invented()).keep(&self.store, file)?;
        Ok(trained)
    }

    pub fn pinned_model(&self) -> Result<Option<KeptModel>> {
        self.recipe.pinned.as_ref().map(|id| KeptModel::find(&self.store, &id.to_string())).transpose()
    }

    pub fn has_imported_model(&self) -> Result<bool> {
        Ok(self.pinned_model()?.is_some_and(|kept| kept.imported))
    }

    pub(super) fn model(&self, dated: NaiveDate, progress: &Progress) -> Result<Trained> {
        let (key, file) = self.model_file(dated, progress)?;
        self.open(key, &file)
    }

    /// Never trains one.
    pub(super) fn stored_model(&self, key: &Key) -> Result<Trained> {
        let file = self.store.read(key)?.and_then(|(_, mut files)| files.pop());
        self.open(key.clone(), &file.ok_or_else(|| Error::artefact("the model is missing"))?)
    }

    fn model_file(&self, dated: NaiveDate, progress: &Progress) -> Result<(Key, Bytes)> {
        self.recipe.admit_date(dated)?;
        let settings = &self.recipe.settings;
        let key = Key::new("models", &(self.inputs_on(dated.pred_opt().unwrap_or(dated)), dated, settings));
        let parts = [Part { key: key.clone(), file: format!("{dated}.safetensors"), weight: 1000, work: () }];
        let name = |_| format!("Training the model dated {dated}");
        self.hand_out(&parts, name, |_| Shard::Train { dated }, || self.inputs(progress).map(drop))?;
        let mut contents = self.complete(
            &parts,
            progress,
            name,
            |_| self.inputs(progress),
            |inputs, (), report| {
                let checkpoints = StoredCheckpoints::open(&self.store, &key, progress)?;
                match Model::train_resumable(inputs, dated, settings, self.device, report, &checkpoints) {
                    Err(citecast_forecast::Error::Stopped) => Err(Error::Cancelled),
                    // At worst the checkpoint stays until it is pruned.
                    trained => Ok(trained.inspect(|_| _ = self.store.discard_checkpoint(&key))?.to_bytes()),
                }
            },
        )?;
        Ok((key, contents.remove(0)))
    }

    fn open(&self, key: Key, file: &[u8]) -> Result<Trained> {
        let model = Model::from_bytes(file, self.device)?;
        Ok(Trained { model, digest: Digest::of_bytes(file), key: Some(key) })
    }

    /// Stands for the records, vectors and neighbours up to the end of `day`, and the code that reads them.
    pub(super) fn inputs_on(&self, day: NaiveDate) -> Digest {
        let code = (citecast_neighbors::VERSION, SearchSettings::default(), citecast_forecast::VERSION);
        Digest::of(&(self.stored.known_on(day), &self.recipe.fingerprint, code))
    }
}

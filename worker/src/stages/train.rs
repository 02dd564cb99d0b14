//! Neighbours to a model.

use chrono::{Datelike, NaiveDate};
use citecast_corpus::Corpus;
use citecast_forecast::{Model, check_trainable, model_date};
use citecast_neighbors::SearchSettings;
use citecast_store::{Digest, Key};

use super::{Pipeline, parts::Part};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

pub struct Trained {
    pub model: Model,
    /// Of its weights.
    pub(super) digest: Digest,
}

/// Whether the corpus can train the model that scores its newest year.
pub(super) fn check(corpus: &Corpus) -> Result<()> {
    if corpus.is_empty() {
        return Err(Error::Refused("there is no granted patent to train on".into()));
    }
    Ok(check_trainable(corpus, model_date(corpus))?)
}

impl Pipeline {
    /// Dated for the newest grant year, unless it is `pinned` to an earlier day.
    pub fn serving_model(&self, pinned: Option<NaiveDate>, progress: &Progress) -> Result<Trained> {
        check(self.corpus())?;
        self.model(pinned.unwrap_or_else(|| model_date(self.corpus())), progress)
    }

    pub(super) fn model(&self, dated: NaiveDate, progress: &Progress) -> Result<Trained> {
        let settings = &self.recipe.settings;
        let eve = dated.pred_opt().unwrap_or(dated);
        let key = Key::new("models", &(self.inputs_by_end_of(eve.year()), dated, settings));
        let contents = self.complete(
            &[Part { key, file: format!("{dated}.safetensors"), weight: 1000, work: () }],
            progress,
            |_| format!("Training the model dated {dated}"),
            |_| self.inputs(progress),
            |inputs, (), report| Ok(Model::train(inputs, dated, settings, self.device, report)?.to_bytes()),
        )?;
        Ok(Trained {
            model: Model::from_bytes(&contents[0], self.device)?,
            digest: Digest::of_bytes(&contents[0]),
        })
    }

    /// Stands for the records, vectors and neighbours up to then, and the code that reads them.
    pub(super) fn inputs_by_end_of(&self, year: i32) -> Digest {
        let code = (citecast_neighbors::VERSION, SearchSettings::default(), citecast_forecast::VERSION);
        Digest::of(&(self.stored.known_by_end_of(year), &self.recipe.fingerprint, code))
    }
}

//! files → corpus → vectors → neighbours → model → scores → explanations
//!
//! A stage is asked for its output. It names each part by everything the part depends on, reads the
//! parts that are in the store, and computes and publishes the others one by one, asking the stages
//! before it only then. Running again, resuming after a crash and adding a week are all this one path.

mod backtest;
mod corpus;
mod edition;
mod embed;
mod explain;
mod import;
mod kept;
mod link;
mod parts;
mod recipe;
mod score;
mod search;
mod study;
mod train;
mod weeks;

use std::sync::{Arc, Mutex};

use citecast_corpus::Corpus;
use citecast_device::{Device, Selected};
use citecast_forecast::Inputs;
use citecast_store::Store;

pub use self::{
    corpus::{CorpusVersion, StoredCorpus},
    edition::Edition,
    import::{Purpose, import, import_invented},
    kept::KeptModel,
    recipe::{Choices, Recipe, open_encoder},
    study::Studied,
    train::Trained,
    weeks::{Widening, download, import_weeks},
};
use crate::{error::Result, progress::Progress};

/// The stages after import, for one version of the corpus and one recipe.
pub struct Pipeline {
    pub store: Store,
    pub stored: StoredCorpus,
    pub recipe: Recipe,
    device: Device,
    /// Said once, and only if something has to be computed.
    device_description: Mutex<Option<String>>,
    inputs: Mutex<Option<Arc<Inputs>>>,
    searchable: search::Searchable,
}

impl Pipeline {
    pub fn new(store: &Store, stored: StoredCorpus, recipe: Recipe, device: &Selected) -> Self {
        Self {
            store: store.clone(),
            stored,
            recipe,
            device: device.device,
            device_description: Mutex::new(Some(device.description.clone())),
            inputs: Mutex::default(),
            searchable: Default::default(),
        }
    }

    pub fn corpus(&self) -> &Corpus {
        &self.stored.corpus
    }

    /// Every patent's vector and nearest earlier grants. They are large, so they are read on first use.
    pub fn inputs(&self, progress: &Progress) -> Result<Arc<Inputs>> {
        let mut loaded = self.inputs.lock().unwrap();
        if let Some(inputs) = &*loaded {
            return Ok(inputs.clone());
        }
        let vectors = self.vectors(progress)?;
        let nearest = self.nearest(&vectors, progress)?;
        Ok(loaded.insert(Arc::new(Inputs::new(self.stored.corpus.clone(), vectors, nearest))).clone())
    }
}

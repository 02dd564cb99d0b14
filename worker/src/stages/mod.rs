//! files → corpus → vectors → neighbours → model → scores → explanations
//!
//! A stage is asked for its output. It names each part by everything the part depends on, reads the
//! parts that are in the store, and computes and publishes the others one by one, asking the stages
//! before it only then. Running again, resuming after a crash and adding a week are all this one path.

mod backtest;
mod checkpoints;
mod corpus;
mod edition;
mod embed;
mod encoders;
mod explain;
mod graph_encoder;
mod import;
mod kept;
mod link;
mod parts;
mod prune;
mod recipe;
mod rejects;
mod score;
mod search;
mod shards;
mod study;
mod train;
mod weeks;

use std::sync::{Arc, Mutex, PoisonError};

use citecast_corpus::Corpus;
use citecast_device::{Device, Selected};
use citecast_forecast::Inputs;
use citecast_store::Store;

pub use self::{
    corpus::{CorpusVersion, StoredCorpus},
    edition::Edition,
    encoders::{open_encoder, share_encoder},
    graph_encoder::{AnyEncoder, KeptEncoder},
    import::{Purpose, import, import_invented},
    kept::KeptModel,
    prune::{IRREPLACEABLE, prune},
    recipe::{Choices, Recipe},
    rejects::{Rejects, rejected_csv},
    shards::{Shard, Split},
    study::Studied,
    train::Trained,
    weeks::{Widening, download, import_weeks},
};
use crate::{error::Result, progress::Progress};

/// The stages after import, for one version of the corpus and one recipe. Clones share what has been read.
#[derive(Clone)]
pub struct Pipeline {
    pub store: Store,
    pub stored: StoredCorpus,
    pub recipe: Recipe,
    device: Device,
    /// Said once, and only if something has to be computed.
    device_description: Arc<Mutex<Option<String>>>,
    inputs: Arc<Mutex<Option<Arc<Inputs>>>>,
    /// Kept from one shard to the next.
    embedder: Arc<Mutex<Option<Arc<AnyEncoder>>>>,
    searchable: Arc<search::Searchable>,
    /// Missing parts become shards, in place of being computed here.
    hands_out: bool,
}

impl Pipeline {
    pub fn new(store: &Store, stored: StoredCorpus, recipe: Recipe, device: &Selected) -> Self {
        Self {
            store: store.clone(),
            stored,
            recipe,
            device: device.device,
            device_description: Arc::new(Mutex::new(Some(device.description.clone()))),
            inputs: Arc::default(),
            embedder: Arc::default(),
            searchable: Arc::default(),
            hands_out: false,
        }
    }

    pub fn edition(&self) -> Edition {
        Edition { corpus: self.stored.version.clone(), recipe: self.recipe.clone() }
    }

    pub fn corpus(&self) -> &Corpus {
        &self.stored.corpus
    }

    /// Every patent's vector and nearest earlier grants. They are large, so they are read on first use.
    pub fn inputs(&self, progress: &Progress) -> Result<Arc<Inputs>> {
        let mut loaded = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(inputs) = &*loaded {
            return Ok(inputs.clone());
        }
        let vectors = self.vectors(progress)?;
        let nearest = self.nearest(&vectors, progress)?;
        Ok(loaded.insert(Arc::new(Inputs::new(self.stored.corpus.clone(), vectors, nearest))).clone())
    }
}

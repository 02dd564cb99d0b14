//! Sharing a stage between workers. A shard says "make this part exist", so doing one twice does no harm.
//!
//! A job runs the same stages as the command line. Where it finds parts missing, it stops with their shards
//! and holds no worker. Once they are done it starts again from the top, and gets one stage further.

use std::{cmp::Reverse, ops::Range, sync::Arc};

use chrono::NaiveDate;
use citecast_store::{Key, Store};
use serde::{Deserialize, Serialize};

use super::{Edition, Pipeline, parts::Part};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// It names a part and not its key: the worker derives that from what it really computes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shard {
    Embed { file: String },
    Index { rows: Range<usize> },
    Link { file: String },
    Train { dated: NaiveDate },
    Score { model: Key, file: String },
}

impl Shard {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Embed { .. } => "embed",
            Self::Index { .. } | Self::Link { .. } => "link",
            Self::Train { .. } => "train",
            Self::Score { .. } => "score",
        }
    }
}

/// What one stage lacks.
#[derive(Debug)]
pub struct Split {
    pub name: String,
    pub edition: Edition,
    /// With their weights. The heaviest come first, so that the workers finish together.
    pub shards: Vec<(Shard, usize)>,
}

impl Pipeline {
    /// Publishes through a job's own `store`.
    pub fn for_job(self, store: &Store) -> Self {
        Self { store: store.clone(), device_description: Arc::default(), ..self }
    }

    /// Stops with [`Error::Split`] where it would embed, link, train or score.
    pub fn handing_out(self) -> Self {
        Self { hands_out: true, ..self }
    }

    pub fn make(&self, shard: &Shard, progress: &Progress) -> Result<()> {
        match shard {
            Shard::Embed { file } => self.embed_shard(file, progress),
            Shard::Index { rows } => {
                self.indexes(&self.vectors(progress)?, vec![rows.clone()], progress).map(drop)
            }
            Shard::Link { file } => self.link_shard(file, progress),
            Shard::Train { dated } => self.model(*dated, progress).map(drop),
            Shard::Score { model, file } => self.score_shard(model, file, progress),
        }
    }

    /// `first` asks for the earlier stages, so that no shard has to compute them. A damaged part is not handed
    /// out: a worker with a good copy in its cache would see nothing to do.
    pub(super) fn hand_out<T>(
        &self,
        parts: &[Part<T>],
        name: impl FnOnce(usize) -> String,
        shard: impl Fn(&Part<T>) -> Shard,
        first: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut shards = Vec::new();
        for part in parts.iter().filter(|_| self.hands_out) {
            if !self.store.is_published(&part.key)? {
                shards.push((shard(part), part.weight));
            }
        }
        if shards.is_empty() {
            return Ok(());
        }
        first()?;
        shards.sort_by_key(|&(_, weight)| Reverse(weight));
        let name = name(shards.iter().map(|(_, weight)| weight).sum());
        Err(Error::Split(Box::new(Split { name, edition: self.edition(), shards })))
    }
}

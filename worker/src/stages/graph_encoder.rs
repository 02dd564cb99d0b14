//! Graph encoders: training one, keeping it beside the models, and using it in place of BERT.
//!
//! It learns from citations, so it is dated, and serves no forecast that is dated earlier.

use chrono::{DateTime, NaiveDate, Utc};
use citecast_encode::Encoder;
use citecast_forecast::model_date;
use citecast_search::{
    Embedder, Report,
    graph::{self, FEWEST_PATENTS, GraphEncoder, GraphSettings, HeldOut, Schooling, train_graph_encoder},
};
use citecast_store::{Digest, Key, Store};
use serde::{Deserialize, Serialize};

use super::{Pipeline, Recipe};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

const POINTER: &str = "graph-encoders";
/// As an encoder's name, this is the newest one kept. A colon and the start of an id name any other.
const NEWEST: &str = "graph";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptEncoder {
    /// The digest of its file.
    id: Digest,
    pub schooling: Schooling,
    /// It was trained in another folder.
    pub imported: bool,
    pub added: DateTime<Utc>,
}

impl KeptEncoder {
    /// Oldest first.
    pub fn all(store: &Store) -> Result<Vec<Self>> {
        Ok(store.pointer(POINTER)?.unwrap_or_default())
    }

    /// Whether `name` is meant for a graph encoder, and not for a BERT model.
    pub fn is_name(name: &str) -> bool {
        name.split(':').next() == Some(NEWEST)
    }

    pub fn find(store: &Store, name: &str) -> Result<Self> {
        let is_named = |kept: &Self| format!("{NEWEST}:{}", kept.id).starts_with(name);
        let mut found = Self::all(store)?.into_iter().rev().filter(is_named);
        match (found.next(), found.next()) {
            (Some(_), Some(_)) if name != NEWEST => Err(Error::Refused(format!(
                "several graph encoders' ids start with {name:?}; give more of it"
            ))),
            (Some(kept), _) => Ok(kept),
            (None, _) => Err(Error::Refused(format!(
                "there is no encoder {name:?} here. `citecast graph train` makes one, and `citecast model import` \
                 brings one from another folder"
            ))),
        }
    }

    /// For `--encoder` and `--id`.
    pub fn name(&self) -> String {
        format!("{NEWEST}:{:.8}", self.id)
    }

    pub(super) fn fingerprint(&self) -> String {
        format!("{NEWEST} {} {}", graph::VERSION, self.id)
    }

    /// It becomes the newest, even if it was here before.
    pub fn keep(store: &Store, encoder: &GraphEncoder, imported: bool) -> Result<Self> {
        let (file, schooling) = (encoder.to_bytes(), encoder.schooling());
        let kept = Self { id: Digest::of_bytes(&file), schooling, imported, added: Utc::now() };
        store.publish(&kept.key(), [(format!("graph-{}.safetensors", schooling.dated), file.into())])?;
        loop {
            let before: Option<Vec<Self>> = store.pointer(POINTER)?;
            let others = before.iter().flatten().filter(|other| other.id != kept.id);
            let after: Vec<_> = others.chain([&kept]).cloned().collect();
            if store.move_pointer(POINTER, before.as_ref(), &after)? {
                return Ok(kept);
            }
        }
    }

    pub fn open(&self, store: &Store) -> Result<GraphEncoder> {
        let file = store.read(&self.key())?.and_then(|(_, mut files)| files.pop());
        let missing = || Error::Artefact(format!("the encoder {} is missing; restore a backup", self.name()));
        Ok(GraphEncoder::from_bytes(&file.ok_or_else(missing)?)?)
    }

    pub(super) fn admit(self, corpus_is_invented: bool) -> Result<Self> {
        if self.schooling.invented && !corpus_is_invented {
            let name = self.name();
            return Err(Error::Refused(format!(
                "the encoder {name} learned from invented patents, so it cannot read real ones; name another with \
                 --encoder"
            )));
        }
        Ok(self)
    }

    fn key(&self) -> Key {
        Key::new("kept", &self.id)
    }
}

/// What a recipe's `encoder` can name.
pub enum AnyEncoder {
    Bert(Box<Encoder>),
    Graph(Box<GraphEncoder>),
}

impl AnyEncoder {
    /// A unit vector for each text, row-major. BERT reads only the start of a long one.
    pub fn encode(&self, texts: &[impl AsRef<str> + Sync], report: Report) -> Result<Vec<f32>> {
        match self {
            Self::Bert(bert) => Ok(bert.encode(texts, report)?),
            Self::Graph(graph) => Ok(graph.embed(&Vec::from_iter(texts.iter().map(AsRef::as_ref)), report)?),
        }
    }

    pub fn dim(&self) -> usize {
        match self {
            Self::Bert(bert) => bert.dim(),
            Self::Graph(graph) => graph.dim(),
        }
    }

    pub(super) fn into_embedder(self) -> Box<dyn Embedder> {
        match self {
            Self::Bert(bert) => bert,
            Self::Graph(graph) => graph,
        }
    }
}

impl Recipe {
    /// Whether its encoder has seen nothing that a forecast made on the morning of `day` could not know.
    pub(super) fn is_fit_for(&self, day: NaiveDate) -> bool {
        self.encoder_dated.is_none_or(|dated| dated <= day)
    }

    pub(super) fn admit_date(&self, day: NaiveDate) -> Result<()> {
        match self.encoder_dated {
            Some(dated) if !self.is_fit_for(day) => Err(Error::Refused(format!(
                "the encoder {} learned from citations up to {dated}, so it cannot serve a forecast dated {day}. \
                 Train one with `citecast graph train --before {day}`, or name another with --encoder",
                self.encoder
            ))),
            _ => Ok(()),
        }
    }
}

impl Pipeline {
    /// The latest date at which an encoder can serve this corpus's forecast. If too few patents are earlier
    /// than that, there is no forecast to serve, and it may learn from them all.
    pub fn graph_encoder_date(&self) -> Result<NaiveDate> {
        let corpus = self.corpus();
        let after_all = corpus.patents().last().and_then(|newest| newest.granted.succ_opt());
        let for_forecast = Some(model_date(corpus)).filter(|&day| corpus.before(day).len() >= FEWEST_PATENTS);
        for_forecast.or(after_all).ok_or(Error::NoPatents)
    }

    /// The recipe's encoder is the teacher.
    pub fn train_graph_encoder(
        &self,
        settings: GraphSettings,
        progress: &Progress,
    ) -> Result<(KeptEncoder, Vec<HeldOut>)> {
        let library = self.library(progress)?;
        let train = |report: Report| Ok(train_graph_encoder(&library, settings, report)?);
        let (encoder, held_out) = progress.stage("Training the graph encoder", train)?;
        Ok((KeptEncoder::keep(&self.store, &encoder, false)?, held_out))
    }
}

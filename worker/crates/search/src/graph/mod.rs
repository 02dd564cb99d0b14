//! Invention graphs, and the encoder that reads them.
//!
//! `lexicon` and `parse` make the graph, `reading` numbers its words, `network` turns it into a vector,
//! `start` gives the network its first weights from a BERT encoder, and `train` improves them.

mod lexicon;
mod network;
mod parse;
mod reading;
mod start;
mod train;

use std::collections::HashMap;

use chrono::NaiveDate;
use citecast_device::{Cpu, job_per_core};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};

use self::{
    network::{DIM, Network, floats, shapes},
    reading::{Reader, Reading, SPARE_ROWS, hash},
};
pub use self::{
    parse::parse,
    train::{FEWEST_PATENTS, GraphSettings, HeldOut, train_graph_encoder},
};
use crate::{Embedder, Error, Report, Result};

/// Raise this when the format changes, or the same file would give different vectors.
pub const VERSION: u32 = 1;
const METADATA: &str = "citecast graph encoder";
/// Graphs in one forward pass.
const BATCH: usize = 64;

pub struct GraphEncoder {
    card: Card,
    network: Network<Cpu>,
}

/// What it learned from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Schooling {
    /// It has seen no patent and no citation from this day on.
    pub dated: NaiveDate,
    pub training_patents: u32,
    /// They were the demo's.
    pub invented: bool,
}

#[derive(Serialize, Deserialize)]
struct Card {
    version: u32,
    schooling: Schooling,
    reader: Reader,
    /// Of the weights.
    checksum: u64,
}

impl GraphEncoder {
    fn new(schooling: Schooling, reader: Reader, network: Network<Cpu>) -> Self {
        Self {
            card: Card { version: VERSION, schooling, reader, checksum: checksum(&network.values()) },
            network,
        }
    }

    pub fn schooling(&self) -> Schooling {
        self.card.schooling
    }

    /// As safetensors.
    pub fn to_bytes(&self) -> Vec<u8> {
        let values = self.network.values();
        let tensors = self.card.shapes().into_iter().zip(&values).map(|((name, shape), values)| {
            let view = TensorView::new(Dtype::F32, shape.into(), bytemuck::cast_slice(values));
            (name, view.expect("the values fill the shape"))
        });
        let card = serde_json::to_string(&self.card).expect("the card is plain data");
        safetensors::serialize(tensors, Some(HashMap::from([(METADATA.into(), card)])))
            .expect("the header is small")
    }

    /// Whether the file says that it is one. It may still be damaged.
    pub fn is_in(file: &[u8]) -> bool {
        card_in(file).is_some()
    }

    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let unusable = |cause: &str| Error::Unusable(cause.into());
        let card = card_in(file).ok_or_else(|| unusable("it is cut short, or not a graph encoder"))?;
        if card["version"].as_u64() > Some(VERSION.into()) {
            return Err(unusable("it was written by a newer citecast; upgrade this one"));
        }
        let read = || {
            let card: Card = serde_json::from_value(card).ok()?;
            let (tensors, shapes) = (SafeTensors::deserialize(file).ok()?, card.shapes());
            let values = shapes.iter().map(|(name, shape)| {
                let tensor =
                    tensors.tensor(name).ok().filter(|t| t.dtype() == Dtype::F32 && t.shape() == shape)?;
                Some(bytemuck::pod_collect_to_vec(tensor.data()))
            });
            let values = values.collect::<Option<Vec<Vec<f32>>>>()?.try_into().ok()?;
            let is_sound = card.checksum == checksum(&values)
                && card.reader.rows.values().all(|&row| (row as usize) < shapes[0].1[0]);
            is_sound.then(|| Self { card, network: Network::new(values) })
        };
        read().ok_or_else(|| unusable("it is damaged"))
    }
}

fn card_in(file: &[u8]) -> Option<serde_json::Value> {
    let (_, header) = SafeTensors::read_metadata(file).ok()?;
    serde_json::from_str(header.metadata().as_ref()?.get(METADATA)?).ok()
}

fn checksum(values: &[Vec<f32>; 7]) -> u64 {
    hash(bytemuck::cast_slice(&values.concat()))
}

impl Card {
    fn shapes(&self) -> [(&'static str, [usize; 2]); 7] {
        shapes(SPARE_ROWS + self.reader.rows.len())
    }
}

impl Embedder for GraphEncoder {
    fn dim(&self) -> usize {
        DIM
    }

    fn embed(&self, texts: &[&str], _: Report) -> Result<Vec<f32>> {
        let batch = |texts: &&[&str]| {
            let graphs: Vec<Reading> = texts.iter().map(|text| self.card.reader.read(text)).collect();
            floats(self.network.forward(&Vec::from_iter(&graphs)))
        };
        Ok(job_per_core(&Vec::from_iter(texts.chunks(BATCH)), batch).concat())
    }
}

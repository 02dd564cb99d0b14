//! Encoders with seeded random weights, for tests and benchmarks that have no network.
//!
//! The word embeddings outweigh everything else, so texts that share words get similar vectors.

use std::{collections::BTreeSet, fmt, fs, io, path::Path, str::FromStr};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use safetensors::{Dtype, tensor::TensorView};
use serde_json::json;

use crate::{
    Error,
    checkpoint::Family,
    source::{CONFIG, WEIGHTS},
    weights::{EMBEDDING_NORM, LayerNames, POSITIONS, SEGMENTS, WORDS},
};

const POSITION_COUNT: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Tiny,
    MiniLm,
    BertBase,
    BertLarge,
}

impl Shape {
    const ALL: [Self; 4] = [Self::Tiny, Self::MiniLm, Self::BertBase, Self::BertLarge];

    /// The length of its vectors.
    pub const fn dim(self) -> usize {
        self.sizes().1
    }

    /// Layers, width and heads.
    const fn sizes(self) -> (usize, usize, usize) {
        match self {
            Self::Tiny => (2, 64, 4),
            Self::MiniLm => (6, 384, 12),
            Self::BertBase => (12, 768, 12),
            Self::BertLarge => (24, 1024, 16),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Tiny => "tiny",
            Self::MiniLm => "minilm",
            Self::BertBase => "bert-base",
            Self::BertLarge => "bert-large",
        })
    }
}

impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL
            .into_iter()
            .find(|shape| shape.to_string() == text)
            .ok_or_else(|| Error::UnknownShape(text.into()))
    }
}

/// Writes a folder that [`crate::Encoder::open`] reads. It knows the words of `texts`, and spells any other.
pub fn write_random_encoder(folder: &Path, shape: Shape, texts: &[impl AsRef<str>]) -> Result<(), Error> {
    let words = texts.iter().flat_map(|text| text.as_ref().split(|letter: char| !letter.is_alphanumeric()));
    let letters = ('a'..='z').chain('0'..='9').flat_map(|letter| [letter.to_string(), format!("##{letter}")]);
    let special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"].map(String::from);
    let pieces: BTreeSet<String> =
        words.filter(|word| !word.is_empty()).map(str::to_lowercase).chain(letters).chain(special).collect();
    write(folder, shape, &Vec::from_iter(pieces)).map_err(|cause| Error::Write { path: folder.into(), cause })
}

fn write(folder: &Path, shape: Shape, pieces: &[String]) -> io::Result<()> {
    let (layers, width, heads) = shape.sizes();
    let config = json!({
        "model_type": "bert",
        "vocab_size": pieces.len(),
        "max_position_embeddings": POSITION_COUNT,
        "hidden_size": width,
        "intermediate_size": 4 * width,
        "num_hidden_layers": layers,
        "num_attention_heads": heads,
        "hidden_act": "gelu",
    });
    fs::create_dir_all(folder)?;
    fs::write(folder.join(CONFIG), format!("{config:#}"))?;
    fs::write(folder.join("vocab.txt"), pieces.join("\n"))?;

    let mut tensors = RandomTensors { rng: ChaCha8Rng::seed_from_u64(0), all: Vec::new() };
    tensors.add(WORDS.into(), &[pieces.len(), width], 0.0, 1.0);
    tensors.add(POSITIONS.into(), &[POSITION_COUNT, width], 0.0, 0.1);
    tensors.add(SEGMENTS.into(), &[2, width], 0.0, 0.01);
    tensors.norm(EMBEDDING_NORM, width);
    for names in (0..layers).map(|layer| LayerNames::new(Family::Bert, layer)) {
        for name in names.query_key_value.iter().chain([&names.attention_output]) {
            tensors.dense(name, width, width);
        }
        tensors.norm(&names.attention_norm, width);
        tensors.dense(&names.expand, width, 4 * width);
        tensors.dense(&names.contract, 4 * width, width);
        tensors.norm(&names.output_norm, width);
    }
    let views = tensors.all.iter().map(|(name, shape, values)| {
        let view = TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(values));
        (name, view.expect("the values fill the shape"))
    });
    safetensors::serialize_to_file(views, None, &folder.join(WEIGHTS)).map_err(io::Error::other)
}

struct RandomTensors {
    rng: ChaCha8Rng,
    all: Vec<(String, Vec<usize>, Vec<f32>)>,
}

impl RandomTensors {
    fn add(&mut self, name: String, shape: &[usize], centre: f32, spread: f32) {
        let len: usize = shape.iter().product();
        let values = (0..len).map(|_| centre + self.rng.random_range(-spread..spread)).collect();
        self.all.push((name, shape.into(), values));
    }

    fn dense(&mut self, name: &str, inputs: usize, outputs: usize) {
        self.add(format!("{name}.weight"), &[outputs, inputs], 0.0, (0.5 / inputs as f32).sqrt());
        self.add(format!("{name}.bias"), &[outputs], 0.0, 0.01);
    }

    fn norm(&mut self, name: &str, width: usize) {
        self.add(format!("{name}.weight"), &[width], 1.0, 0.1);
        self.add(format!("{name}.bias"), &[width], 0.0, 0.01);
    }
}

//! An encoder's files and settings, as transformers and sentence-transformers save them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use citecast_device::kernels::{Activation, Pooling};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    Error,
    source::{CONFIG, Source, WEIGHTS},
};

pub struct Checkpoint {
    pub architecture: Architecture,
    pub reading: Reading,
    pub vocabulary: Vocabulary,
    pub weights: PathBuf,
    /// Every file that decides the vectors, in a fixed order.
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Architecture {
    pub family: Family,
    pub vocabulary: usize,
    pub positions: usize,
    /// RoBERTa numbers its positions from just after the padding token.
    pub first_position: usize,
    pub width: usize,
    pub inner_width: usize,
    pub layers: usize,
    pub heads: usize,
    pub activation: Activation,
    pub epsilon: f32,
    pub pooling: Pooling,
}

/// The same model under different names for its weights.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Family {
    Bert,
    DistilBert,
}

/// What happens to a text before it is tokenized, and after.
#[derive(Clone, Copy)]
pub struct Reading {
    pub lowercase: bool,
    pub max_tokens: usize,
}

pub enum Vocabulary {
    /// `tokenizer.json`
    Tokenizer(PathBuf),
    /// `vocab.txt`, all that older BERT models have.
    WordPieces { path: PathBuf, lowercase: bool },
}

#[derive(Deserialize)]
struct ModelConfig {
    vocab_size: usize,
    max_position_embeddings: usize,
    #[serde(alias = "dim")]
    hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
}

#[derive(Deserialize, Default)]
struct TextConfig {
    /// A float, since "no limit" is written as 1e30.
    #[serde(alias = "max_seq_length")]
    model_max_length: Option<f64>,
    do_lower_case: Option<bool>,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    #[serde(rename = "type")]
    class: String,
}

impl Checkpoint {
    /// Reads the settings before the weights, so that an unusable model is refused before its download.
    pub fn find(name_or_folder: &str) -> Result<Self, Error> {
        let mut files = Files { source: Source::new(name_or_folder)?, used: Vec::new() };
        let mut architecture = architecture(&files.require(CONFIG)?)?;
        architecture.pooling = pooling(&mut files)?;

        let sentence: TextConfig = files.settings("sentence_bert_config.json")?;
        let tokenizer: TextConfig = files.settings("tokenizer_config.json")?;
        let limit = sentence.model_max_length.or(tokenizer.model_max_length).unwrap_or(f64::INFINITY);
        let reading = Reading {
            lowercase: sentence.do_lower_case.unwrap_or(false),
            max_tokens: (limit as usize).min(architecture.positions - architecture.first_position),
        };
        let vocabulary = match files.find("tokenizer.json")? {
            Some(path) => Vocabulary::Tokenizer(path),
            None => Vocabulary::WordPieces {
                path: files.require("vocab.txt")?,
                lowercase: tokenizer.do_lower_case.unwrap_or(true),
            },
        };
        let weights = files.require(WEIGHTS)?;
        Ok(Self { architecture, reading, vocabulary, weights, files: files.used })
    }
}

struct Files {
    source: Source,
    used: Vec<PathBuf>,
}

impl Files {
    fn require(&mut self, file: &str) -> Result<PathBuf, Error> {
        self.source.require(file).inspect(|path| self.used.push(path.clone()))
    }

    fn find(&mut self, file: &str) -> Result<Option<PathBuf>, Error> {
        self.source.find(file).inspect(|path| self.used.extend(path.clone()))
    }

    fn settings<T: DeserializeOwned + Default>(&mut self, file: &str) -> Result<T, Error> {
        self.find(file)?.map_or_else(|| Ok(T::default()), |path| read_json(&path))
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = fs::read(path).map_err(|cause| Error::read(path, cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::damaged(path, cause))
}

fn architecture(path: &Path) -> Result<Architecture, Error> {
    let config: Value = read_json(path)?;
    let (family, after_padding) = match config["model_type"].as_str().unwrap_or("bert") {
        "bert" => (Family::Bert, false),
        "roberta" | "xlm-roberta" | "camembert" => (Family::Bert, true),
        "distilbert" => (Family::DistilBert, false),
        other => {
            return Err(Error::unsupported(
                path,
                format!("a {other} model (not BERT, RoBERTa or DistilBERT)"),
            ));
        }
    };
    let config = ModelConfig::deserialize(config).map_err(|cause| Error::damaged(path, cause))?;
    if let Some(kind) = config.position_embedding_type.filter(|kind| kind != "absolute") {
        return Err(Error::unsupported(path, format!("{kind} positions")));
    }
    let architecture = Architecture {
        family,
        vocabulary: config.vocab_size,
        positions: config.max_position_embeddings,
        first_position: if after_padding { config.pad_token_id.unwrap_or(1) + 1 } else { 0 },
        width: config.hidden_size,
        inner_width: config.intermediate_size,
        layers: config.num_hidden_layers,
        heads: config.num_attention_heads,
        activation: match config.hidden_act.as_str() {
            "gelu" => Activation::Gelu,
            "gelu_new" | "gelu_fast" | "gelu_pytorch_tanh" => Activation::GeluTanh,
            "relu" => Activation::Relu,
            other => return Err(Error::unsupported(path, format!("the activation {other}"))),
        },
        epsilon: config.layer_norm_eps.unwrap_or(1e-12),
        pooling: Pooling::Mean,
    };
    let Architecture { width, inner_width, heads, positions, first_position, .. } = architecture;
    if width == 0 || inner_width == 0 || !width.is_multiple_of(heads) || positions <= first_position {
        return Err(Error::damaged(path, "its sizes do not fit together"));
    }
    Ok(architecture)
}

/// A plain transformers model has no modules, and sentence-transformers then takes the mean.
fn pooling(files: &mut Files) -> Result<Pooling, Error> {
    let mut pooling = Pooling::Mean;
    let Some(list) = files.find("modules.json")? else { return Ok(pooling) };
    for module in read_json::<Vec<Module>>(&list)? {
        match module.class.rsplit('.').next() {
            Some("Transformer" | "Normalize") => {}
            Some("Pooling") if !module.path.contains("..") => {
                pooling = pooling_mode(&files.require(&format!("{}/{CONFIG}", module.path))?)?;
            }
            _ => return Err(Error::unsupported(&list, format!("the module {}", module.class))),
        }
    }
    Ok(pooling)
}

/// Older files set one `pooling_mode_*` flag; newer ones name a `pooling_mode`.
fn pooling_mode(path: &Path) -> Result<Pooling, Error> {
    let config: Map<String, Value> = read_json(path)?;
    let flags =
        config.iter().filter(|(_, on)| **on == true).filter_map(|(key, _)| key.strip_prefix("pooling_mode_"));
    let modes: Vec<&str> = flags.chain(config.get("pooling_mode").and_then(Value::as_str)).collect();
    match modes[..] {
        ["cls" | "cls_token"] => Ok(Pooling::First),
        // Dividing by the root of the length gives the same direction.
        ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Pooling::Mean),
        ["max" | "max_tokens"] => Ok(Pooling::Max),
        _ => Err(Error::unsupported(path, format!("the pooling {modes:?}"))),
    }
}

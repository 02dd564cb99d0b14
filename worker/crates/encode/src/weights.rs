//! A checkpoint's tensors, by the names that transformers gives them.

use std::path::Path;

use burn::tensor::{bf16, f16};
use safetensors::{Dtype, SafeTensors};

use crate::{Error, checkpoint::Family};

pub const WORDS: &str = "embeddings.word_embeddings.weight";
pub const POSITIONS: &str = "embeddings.position_embeddings.weight";
pub const SEGMENTS: &str = "embeddings.token_type_embeddings.weight";
pub const EMBEDDING_NORM: &str = "embeddings.LayerNorm";

/// Each part has a `.weight` and a `.bias`.
pub struct LayerNames {
    pub query_key_value: [String; 3],
    pub attention_output: String,
    pub attention_norm: String,
    pub expand: String,
    pub contract: String,
    pub output_norm: String,
}

impl LayerNames {
    pub fn new(family: Family, layer: usize) -> Self {
        let names = match family {
            Family::Bert => [
                "attention.self.query",
                "attention.self.key",
                "attention.self.value",
                "attention.output.dense",
                "attention.output.LayerNorm",
                "intermediate.dense",
                "output.dense",
                "output.LayerNorm",
            ]
            .map(|part| format!("encoder.layer.{layer}.{part}")),
            Family::DistilBert => [
                "attention.q_lin",
                "attention.k_lin",
                "attention.v_lin",
                "attention.out_lin",
                "sa_layer_norm",
                "ffn.lin1",
                "ffn.lin2",
                "output_layer_norm",
            ]
            .map(|part| format!("transformer.layer.{layer}.{part}")),
        };
        let [query, key, value, attention_output, attention_norm, expand, contract, output_norm] = names;
        Self {
            query_key_value: [query, key, value],
            attention_output,
            attention_norm,
            expand,
            contract,
            output_norm,
        }
    }
}

pub struct Weights<'a> {
    path: &'a Path,
    tensors: SafeTensors<'a>,
    /// A model saved with a task head has its encoder under `bert.` or the like.
    prefix: String,
}

impl<'a> Weights<'a> {
    pub fn new(path: &'a Path, bytes: &'a [u8]) -> Result<Self, Error> {
        let tensors = SafeTensors::deserialize(bytes).map_err(|cause| Error::damaged(path, cause))?;
        let prefix =
            tensors.names().iter().filter_map(|name| name.strip_suffix(WORDS)).min().unwrap_or("").into();
        Ok(Self { path, tensors, prefix })
    }

    /// The tensor's values in f32, provided that it has this shape.
    pub fn values(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        let (found, values) = self.tensor(name)?;
        if found != shape {
            return Err(Error::damaged(
                self.path,
                format!("{name} is {found:?}, but config.json implies {shape:?}"),
            ));
        }
        Ok(values)
    }

    pub fn first_row(&self, name: &str, width: usize) -> Result<Vec<f32>, Error> {
        let rows = self.tensor(name)?.0.first().map_or(1, |&rows| rows.max(1));
        Ok(self.values(name, &[rows, width])?[..width].to_vec())
    }

    fn tensor(&self, name: &str) -> Result<(Vec<usize>, Vec<f32>), Error> {
        let name = format!("{}{name}", self.prefix);
        let original =
            name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
        let tensor = self.tensors.tensor(&name).or_else(|_| self.tensors.tensor(&original));
        let tensor = tensor.map_err(|_| Error::damaged(self.path, format!("it has no tensor {name}")))?;
        let halves = || tensor.data().as_chunks().0.iter().copied();
        let values = match tensor.dtype() {
            Dtype::F32 => bytemuck::pod_collect_to_vec(tensor.data()),
            Dtype::F16 => halves().map(|bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
            Dtype::BF16 => halves().map(|bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
            other => return Err(Error::unsupported(self.path, format!("weights in {other}"))),
        };
        Ok((tensor.shape().to_vec(), values))
    }
}

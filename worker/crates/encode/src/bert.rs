//! The BERT encoder (Devlin et al., 2019), for inference, written once for every device.

use burn::tensor::{Device, Int, Tensor, TensorData};
use citecast_device::kernels::{Activation, Kernels, LayerNorm, Precision, Tokens};

use crate::{
    Error,
    batch::Batch,
    checkpoint::{Architecture, Family},
    weights::{EMBEDDING_NORM, LayerNames, POSITIONS, SEGMENTS, WORDS, Weights},
};

pub struct Bert<K: Kernels> {
    architecture: Architecture,
    device: Device<K::Backend>,
    /// `[vocabulary, width]`
    words: Tensor<K::Backend, 2>,
    /// `[positions, width]`, with the first segment's embedding added in.
    positions: Tensor<K::Backend, 2>,
    norm: LayerNorm<K::Backend>,
    layers: Vec<Layer<K>>,
}

struct Layer<K: Kernels> {
    query_key_value: K::Dense,
    attention_output: K::Dense,
    attention_norm: LayerNorm<K::Backend>,
    expand: K::Dense,
    contract: K::Dense,
    output_norm: LayerNorm<K::Backend>,
}

impl<K: Kernels> Bert<K> {
    /// `[sequences, width]`, row-major and not normalised.
    pub fn forward(&self, batch: &Batch) -> Vec<f32> {
        let look_up = |table: &Tensor<K::Backend, 2>, rows: &[i32]| {
            table.clone().select(0, Tensor::<_, 1, Int>::from_data(rows, &self.device))
        };
        let sequences = K::sequences(&batch.spans, batch.tokens.len(), &self.device);
        let words = look_up(&self.words, &batch.tokens);
        let embedded = K::add_norm(words, look_up(&self.positions, &batch.positions), &self.norm);
        let encoded =
            self.layers.iter().fold(embedded, |x, layer| layer.forward(x, &sequences, &self.architecture));
        K::pool(encoded, &sequences, self.architecture.pooling).into_data().iter().collect()
    }

    pub fn load(
        architecture: Architecture,
        weights: &Weights,
        precision: Precision,
        device: Device<K::Backend>,
    ) -> Result<Self, Error> {
        let Architecture { width, inner_width, .. } = architecture;
        let table = |values: Vec<f32>| {
            let shape = [values.len() / width, width];
            Tensor::from_data(TensorData::new(values, shape), &device)
        };
        let norm = |name: &str| -> Result<_, Error> {
            let vector = |part| weights.values(&format!("{name}.{part}"), &[width]);
            Ok(LayerNorm {
                scale: Tensor::from_data(vector("weight")?.as_slice(), &device),
                shift: Tensor::from_data(vector("bias")?.as_slice(), &device),
                epsilon: architecture.epsilon,
            })
        };
        // Layers that read the same input are stacked into one product.
        let dense = |names: &[String], inputs: usize, outputs: usize| -> Result<_, Error> {
            let (mut weight, mut bias) = (Vec::new(), Vec::new());
            for name in names {
                weight.extend(weights.values(&format!("{name}.weight"), &[outputs, inputs])?);
                bias.extend(weights.values(&format!("{name}.bias"), &[outputs])?);
            }
            Ok(K::dense(weight, bias, precision, &device))
        };
        let layer = |index| -> Result<_, Error> {
            let names = LayerNames::new(architecture.family, index);
            Ok(Layer {
                query_key_value: dense(&names.query_key_value, width, width)?,
                attention_output: dense(&[names.attention_output], width, width)?,
                attention_norm: norm(&names.attention_norm)?,
                expand: dense(&[names.expand], width, inner_width)?,
                contract: dense(&[names.contract], inner_width, width)?,
                output_norm: norm(&names.output_norm)?,
            })
        };

        let mut positions = weights.values(POSITIONS, &[architecture.positions, width])?;
        positions.drain(..architecture.first_position * width);
        if architecture.family == Family::Bert {
            let segment = weights.first_row(SEGMENTS, width)?;
            positions
                .iter_mut()
                .zip(segment.iter().cycle())
                .for_each(|(position, segment)| *position += segment);
        }
        Ok(Self {
            architecture,
            words: table(weights.values(WORDS, &[architecture.vocabulary, width])?),
            positions: table(positions),
            norm: norm(EMBEDDING_NORM)?,
            layers: (0..architecture.layers).map(layer).collect::<Result<_, _>>()?,
            device,
        })
    }
}

impl<K: Kernels> Layer<K> {
    /// `[tokens, width]` to the same.
    fn forward(&self, x: Tokens<K>, sequences: &K::Sequences, architecture: &Architecture) -> Tokens<K> {
        let query_key_value = K::linear(x.clone(), &self.query_key_value, Activation::Identity);
        let attended = K::attend(query_key_value, sequences, architecture.heads);
        let attended = K::linear(attended, &self.attention_output, Activation::Identity);
        let x = K::add_norm(attended, x, &self.attention_norm);

        let expanded = K::linear(x.clone(), &self.expand, architecture.activation);
        K::add_norm(K::linear(expanded, &self.contract, Activation::Identity), x, &self.output_norm)
    }
}

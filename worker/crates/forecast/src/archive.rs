//! A model as one safetensors file: the weights as tensors, and all else as JSON in its metadata.

use std::{collections::HashMap, fmt::Display};

use citecast_device::Device;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};

use crate::{Error, Model, doc2vec, network};

/// Of the file, and of what its numbers mean: a change to the facts or the attributes is a new version.
pub const VERSION: u32 = 1;

/// The only metadata entry, because safetensors writes several in no fixed order.
const HEADER: &str = "citecast";
const NAMED: &str = "named_terms";
const DOC2VEC: &str = "doc2vec";

#[derive(Serialize, Deserialize)]
struct Header<M> {
    version: u32,
    model: M,
}

impl Model {
    pub fn to_bytes(&self) -> Vec<u8> {
        let named =
            self.named.iter().map(|named| (NAMED, vec![named.width(), 4], named.weights.0.as_flattened()));
        let doc2vec =
            self.blueprint.doc2vec.iter().map(|d| (DOC2VEC, vec![d.words(), doc2vec::DIM], &d.outputs[..]));
        let network = self.network.iter().flat_map(|weights| &weights.0);
        let tensors = named
            .chain(doc2vec)
            .chain(network.map(|(name, (shape, values))| (name.as_str(), shape.clone(), &values[..])));
        let views = tensors.map(|(name, shape, values)| {
            (
                name,
                TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(values))
                    .expect("values fill their shape"),
            )
        });
        let header =
            serde_json::to_string(&Header { version: VERSION, model: self }).expect("a model is plain data");
        safetensors::serialize(views, Some(HashMap::from([(HEADER.to_owned(), header)])))
            .expect("the tensors are whole")
    }

    pub fn from_bytes(bytes: &[u8], device: Device) -> Result<Self, Error> {
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(HEADER));
        let header = header.ok_or_else(|| damaged("it is not a citecast model"))?;
        let found = serde_json::from_str::<Header<serde::de::IgnoredAny>>(header).map_err(damaged)?.version;
        if found > VERSION {
            return Err(Error::NewerFormat { found, supported: VERSION });
        }
        let mut model = serde_json::from_str::<Header<Self>>(header).map_err(damaged)?.model;
        model.device = device;

        let mut weights = network::Weights::default();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(damaged)?.tensors() {
            let values = view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
            weights.0.insert(name, (view.shape().to_vec(), values.collect()));
        }
        let mut take = |name, length| {
            let values =
                weights.0.remove(name).map(|(_, values)| values).filter(|values| values.len() == length);
            values.ok_or_else(|| damaged(format!("the tensor {name} is incomplete")))
        };
        if let Some(named) = &mut model.named {
            named.weights.0 = take(NAMED, 4 * named.width())?.as_chunks().0.to_vec();
        }
        if let Some(doc2vec) = &mut model.blueprint.doc2vec {
            doc2vec.outputs = take(DOC2VEC, doc2vec::DIM * doc2vec.words())?;
        }
        if model.blueprint.settings.has_network() {
            let whole = weights.fit(&model.blueprint).then_some(weights);
            model.network = Some(whole.ok_or_else(|| damaged("the network's weights are incomplete"))?);
        }
        Ok(model)
    }
}

fn damaged(cause: impl Display) -> Error {
    Error::Damaged(cause.to_string())
}

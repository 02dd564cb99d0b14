//! The graph network: GraphGPT-Patent's transformer, or a message-passing baseline in its place.
//!
//! Everything here is generic over a burn back end. [`on_device`] is the one place that picks it.

mod batch;
mod checkpoint;
mod flat;
mod gradient;
mod graphgpt;
mod messages;
mod train;
mod walks;
mod weights;

use burn::{
    nn::{Linear, LinearConfig},
    prelude::*,
};
use citecast_corpus::Row;
use citecast_device::{job_per_core, layers::Layers};
use citecast_neighbors::Sampling;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::{
    batch::{Batch, Gates, Paths},
    checkpoint::Checkpoints,
    gradient::Example,
    train::{STEP, train, training_steps},
    weights::Weights,
};
use self::{
    batch::{NODE_ATTRIBUTES, Structure},
    graphgpt::GraphGpt,
    messages::Round,
};
use crate::{Inputs, ModelKind, Settings, case::Case, doc2vec::Doc2Vec};

/// Subgraphs scored at once: few enough for a core's cache, or enough to fill a GPU.
const CPU_BATCH: usize = 32;
const GPU_BATCH: usize = 512;

/// Calls a function that is generic over the back end, with burn's device as its first argument.
macro_rules! on_device {
    ($device:expr, $($function:ident)::+($($argument:expr),*)) => {
        match $device {
            citecast_device::Device::Cpu => $($function)::+::<citecast_device::Cpu>(&Default::default(), $($argument),*),
            #[cfg(feature = "cuda")]
            citecast_device::Device::Cuda(index) => {
                $($function)::+::<citecast_device::Cuda>(&citecast_device::CudaDevice::new(index), $($argument),*)
            }
        }
    };
}
pub(crate) use on_device;

/// All that fixes a model's inputs and the shapes of its weights.
#[derive(Debug, Serialize, Deserialize)]
pub struct Blueprint {
    pub settings: Settings,
    pub sampling: Sampling,
    pub text_dim: usize,
    /// Read in place of the encoder's vectors.
    pub doc2vec: Option<Doc2Vec>,
}

#[derive(Module, Debug)]
pub struct Network<B: Backend> {
    text: Linear<B>,
    attributes: Linear<B>,
    transformer: Option<GraphGpt<B>>,
    rounds: Vec<Round<B>>,
    /// One output for each horizon (equation 18).
    head: Linear<B>,
}

impl<B: Layers> Network<B> {
    /// Its weights are yet to be loaded.
    fn new(blueprint: &Blueprint, device: &B::Device) -> Self {
        let (layers, width, _) = blueprint.settings.size.shape();
        let kind = blueprint.settings.kind;
        let rounds = if kind == ModelKind::Graphgpt { 0 } else { layers };
        Self {
            text: LinearConfig::new(blueprint.text_dim, width).with_bias(false).init(device),
            attributes: LinearConfig::new(NODE_ATTRIBUTES, width).init(device),
            transformer: (kind == ModelKind::Graphgpt).then(|| GraphGpt::new(blueprint, device)),
            rounds: (0..rounds).map(|_| Round::new(kind, width, device)).collect(),
            head: LinearConfig::new(width, 3).init(device),
        }
    }

    /// → `[patents, 3]`
    pub fn forward(&self, batch: &Batch<B>, gates: &Gates<B>) -> Tensor<B, 2> {
        let nodes = self.embed(batch, gates);
        let target = match (&batch.structure, &self.transformer) {
            (Structure::Walks(walks), Some(transformer)) => transformer.forward(nodes, walks, gates),
            (Structure::Edges(edges), None) => messages::forward(&self.rounds, nodes, edges, gates),
            _ => unreachable!("a batch is built for its network"),
        };
        self.head.forward(target)
    }

    /// Pre-training's loss: the squared error in restoring the nodes that `gates` hide.
    fn restoration_loss(&self, batch: &Batch<B>, gates: &Gates<B>) -> Tensor<B, 1> {
        let (Structure::Walks(walks), Some(transformer)) = (&batch.structure, &self.transformer) else {
            unreachable!("only the transformer is pre-trained")
        };
        let nodes = Tensor::cat(vec![batch.nodes.clone(), batch.text.clone()], 1);
        transformer.restoration_loss(self.embed(batch, gates), walks, gates, nodes)
    }

    /// → `[patents × nodes, width]`
    fn embed(&self, batch: &Batch<B>, gates: &Gates<B>) -> Tensor<B, 2> {
        let nodes = B::affine(batch.text.clone(), &self.text, false)
            + B::affine(batch.nodes.clone(), &self.attributes, false);
        nodes * gates.nodes.clone().reshape([-1, 1])
    }

    fn scores(
        &self,
        inputs: &Inputs,
        blueprint: &Blueprint,
        rows: &[Row],
        device: &B::Device,
    ) -> Vec<[f32; 3]> {
        let score = |rows: &&[Row]| {
            let cases: Vec<_> = rows.par_iter().map(|&row| Case::new(inputs, blueprint, row)).collect();
            let batch = Batch::new(&cases.iter().collect::<Vec<_>>(), blueprint, device);
            let gates = Gates::open(rows.len(), &blueprint.sampling, device);
            floats(self.forward(&batch, &gates)).as_chunks().0.to_vec()
        };
        if B::IS_GPU {
            rows.chunks(GPU_BATCH).flat_map(|rows| score(&rows)).collect()
        } else {
            job_per_core(&rows.chunks(CPU_BATCH).collect::<Vec<_>>(), score).concat()
        }
    }
}

/// The network's term for each row and horizon.
pub fn infer<B: Layers>(
    device: &B::Device,
    inputs: &Inputs,
    blueprint: &Blueprint,
    weights: &Weights,
    rows: &[Row],
) -> Vec<[f32; 3]> {
    weights.network::<B>(blueprint, device).scores(inputs, blueprint, rows, device)
}

pub fn floats<B: Backend, const D: usize>(tensor: Tensor<B, D>) -> Vec<f32> {
    tensor.into_data().convert::<f32>().into_vec().expect("the data was converted to f32")
}

pub fn tensor<B: Backend, const D: usize>(
    values: Vec<f32>,
    shape: [usize; D],
    device: &B::Device,
) -> Tensor<B, D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

fn positions<B: Backend>(values: Vec<i32>, device: &B::Device) -> Tensor<B, 1, Int> {
    let shape = [values.len()];
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// `items`, then `filler` up to `length`. Every subgraph is padded to the same size, so a score does not
/// depend on its batch mates and a GPU sees few shapes.
pub fn padded<T: Clone>(
    items: impl IntoIterator<Item = T>,
    filler: T,
    length: usize,
) -> impl Iterator<Item = T> {
    items.into_iter().chain(std::iter::repeat(filler)).take(length)
}

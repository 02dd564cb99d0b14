//! All that training needs in order to go on, as if it had never stopped.

use std::{collections::HashMap, ops::ControlFlow};

use burn::{
    optim::{AdamWState, AdaptiveMomentumState},
    prelude::*,
};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};

use super::{floats, tensor};

const TENSORS: [&str; 4] = ["weights", "best", "first_moment", "second_moment"];
const COUNTERS: &str = "citecast checkpoint 1";

/// Where one model's training keeps its progress. The bytes suit only the same inputs and settings.
pub trait Checkpoints: Sync {
    fn load(&self) -> Option<Vec<u8>>;
    /// Asked after each step.
    fn is_due(&self) -> bool;
    /// `Break` ends the training with [`Error::Stopped`](crate::Error::Stopped).
    fn save(&self, bytes: Vec<u8>) -> ControlFlow<()>;
}

/// The tensors are [flat](super::flat).
pub struct State<B: Backend> {
    pub steps: usize,
    pub weights: Tensor<B, 1>,
    pub momentum: Option<AdamWState<B, 1>>,
    pub best: Tensor<B, 1>,
    best_loss: f32,
}

#[derive(Serialize, Deserialize)]
struct Counters {
    steps: usize,
    momentum_steps: usize,
    best_loss: f32,
}

impl<B: Backend> State<B> {
    pub fn new(weights: Tensor<B, 1>) -> Self {
        Self { steps: 0, best: weights.clone(), weights, momentum: None, best_loss: f32::MAX }
    }

    /// Keeps the weights if none have had a lower held-out loss.
    pub fn offer(&mut self, loss: f32) {
        if loss <= self.best_loss {
            (self.best, self.best_loss) = (self.weights.clone(), loss);
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let momentum = &self.momentum.as_ref().expect("a step has been taken").momentum;
        let values =
            [&self.weights, &self.best, &momentum.moment_1, &momentum.moment_2].map(|t| floats(t.clone()));
        let views = values.iter().map(|values| {
            TensorView::new(Dtype::F32, vec![values.len()], bytemuck::cast_slice(values))
                .expect("it is a vector")
        });
        let counters =
            Counters { steps: self.steps, momentum_steps: momentum.time, best_loss: self.best_loss };
        let counters = serde_json::to_string(&counters).expect("they are numbers");
        safetensors::serialize(
            TENSORS.into_iter().zip(views),
            Some(HashMap::from([(COUNTERS.into(), counters)])),
        )
        .expect("the tensors are whole")
    }

    /// `None` unless `bytes` are a checkpoint of a network of this size.
    pub fn resume(&self, bytes: &[u8]) -> Option<Self> {
        let (_, header) = SafeTensors::read_metadata(bytes).ok()?;
        let Counters { steps, momentum_steps, best_loss } =
            serde_json::from_str(header.metadata().as_ref()?.get(COUNTERS)?).ok()?;
        let (file, shape) = (SafeTensors::deserialize(bytes).ok()?, self.weights.dims());
        let [weights, best, first, second] = TENSORS.map(|name| {
            let view =
                file.tensor(name).ok().filter(|view| view.dtype() == Dtype::F32 && view.shape() == shape)?;
            let values = view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
            Some(tensor(values.collect(), shape, &self.weights.device()))
        });
        let momentum = Some(AdamWState::new(AdaptiveMomentumState::new(momentum_steps, first?, second?)));
        Some(Self { steps, weights: weights?, momentum, best: best?, best_loss })
    }
}

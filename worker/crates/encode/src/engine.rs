//! The model on a device, behind an interface that is not generic.

use std::fs;

use citecast_device::{
    Device, job_per_core,
    kernels::{Kernels, Precision, Tuned},
};

use crate::{
    Error,
    batch::{Batch, Batching},
    bert::Bert,
    checkpoint::Checkpoint,
    weights::Weights,
};

type Forward = dyn Fn(&Batch) -> Vec<f32> + Send + Sync;

pub struct Engine {
    forward: Box<Forward>,
    batching: Batching,
    dim: usize,
}

impl Engine {
    pub fn load(checkpoint: &Checkpoint, precision: Precision, device: Device) -> Result<Self, Error> {
        match device {
            Device::Cpu => Self::with::<Tuned>(
                checkpoint,
                precision,
                Default::default(),
                Batching::Packed { tokens: 256 },
            ),
            #[cfg(feature = "cuda")]
            Device::Cuda(index) => {
                use citecast_device::{Cuda, CudaDevice, kernels::Stock};
                // About 1 GB of activations for BERT-large at its longest.
                let batching = Batching::Padded { tokens: 16_384 };
                Self::with::<Stock<Cuda>>(checkpoint, precision, CudaDevice::new(index), batching)
            }
        }
    }

    pub fn with<K: Kernels>(
        checkpoint: &Checkpoint,
        precision: Precision,
        device: burn::tensor::Device<K::Backend>,
        batching: Batching,
    ) -> Result<Self, Error> {
        let path = &checkpoint.weights;
        let bytes = fs::read(path).map_err(|cause| Error::read(path, cause))?;
        let bert = Bert::<K>::load(checkpoint.architecture, &Weights::new(path, &bytes)?, precision, device)?;
        Ok(Self {
            forward: Box::new(move |batch| bert.forward(batch)),
            batching,
            dim: checkpoint.architecture.width,
        })
    }

    /// A vector for each sequence, in order. `finished` hears which sequences each batch held.
    pub fn run(&self, sequences: &[Vec<u32>], finished: &(dyn Fn(&[usize]) + Sync)) -> Vec<f32> {
        let batches = self.batching.batches(sequences);
        let forward = |batch: &Batch| {
            let vectors = (self.forward)(batch);
            finished(&batch.members);
            vectors
        };
        let results = match self.batching {
            Batching::Packed { .. } => job_per_core(&batches, forward),
            #[cfg(any(feature = "cuda", test))]
            Batching::Padded { .. } => batches.iter().map(forward).collect(),
        };
        let mut vectors = vec![0.0; sequences.len() * self.dim];
        for (batch, result) in batches.iter().zip(results) {
            for (member, vector) in batch.members.iter().zip(result.chunks_exact(self.dim)) {
                vectors[member * self.dim..][..self.dim].copy_from_slice(vector);
            }
        }
        vectors
    }
}

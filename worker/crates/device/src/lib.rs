//! Where tensors are computed: the CPU or a CUDA GPU.
//!
//! Models are written once, generic over a burn back end. Each model crate matches on [`Device`] in
//! one place and hides the result behind a plain interface, so nothing above it is generic.

mod attention;
mod choice;
mod cores;
mod int8;
pub mod kernels;
pub mod layers;
mod matrix;
#[cfg(feature = "cuda")]
mod probe;
mod simd;

use std::fmt;

#[cfg(feature = "cuda")]
pub use burn_cuda::CudaDevice;
pub use choice::{DeviceChoice, Error, Selected};
pub use cores::{job_per_core, job_per_share, on_one_core};
pub use int8::{Int8Columns, Int8Rows, quantize};
pub use simd::{add, dot, normalize, vectorized};

/// The burn back end for [`Device::Cpu`].
pub type Cpu = burn_flex::Flex;

/// The burn back end for `Device::Cuda`.
#[cfg(feature = "cuda")]
pub type Cuda = burn_cuda::Cuda;

/// Get one from [`DeviceChoice::resolve`], which checks that it works.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Device {
    Cpu,
    #[cfg(feature = "cuda")]
    Cuda(usize),
}

impl Device {
    pub fn is_gpu(self) -> bool {
        self != Self::Cpu
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cpu => DeviceChoice::Cpu.fmt(f),
            #[cfg(feature = "cuda")]
            Self::Cuda(index) => DeviceChoice::Cuda(*index).fmt(f),
        }
    }
}

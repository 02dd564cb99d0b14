//! Where tensors are computed: the CPU or a CUDA GPU.
//!
//! Models are written once, generic over a burn back end. Each model crate matches on [`Device`] in
//! one place and hides the result behind a plain interface, so nothing above it is generic.

/// The burn back end for [`Device::Cpu`].
pub type Cpu = burn_flex::Flex;

/// The burn back end for `Device::Cuda`.
#[cfg(feature = "cuda")]
pub type Cuda = burn_cuda::Cuda;
#[cfg(feature = "cuda")]
pub use burn_cuda::CudaDevice;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Device {
    Cpu,
    #[cfg(feature = "cuda")]
    Cuda(usize),
}

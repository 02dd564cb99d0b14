//! Checks a GPU before burn touches it.
//!
//! burn compiles its kernels at run time on a background thread, and panics there if the driver,
//! NVRTC or the headers are missing or do not fit each other. Compiling and loading one small kernel
//! the same way turns each of those into an error.

use std::path::PathBuf;

use cubecl_cuda::install;
use cudarc::{
    driver::{self, CudaContext, DriverError},
    nvrtc::{self, CompileError, CompileOptions},
};

const KERNEL: &str = "#include <cuda_fp16.h>\nextern \"C\" __global__ void probe(__half* x) { x[0] = x[1]; }";

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("no NVIDIA driver was found")]
    NoDriver,
    #[error("the NVIDIA driver reports {0}")]
    Driver(#[from] DriverError),
    #[error(
        "the driver is for CUDA version {0}, older than this build; rebuild with CUDARC_CUDA_VERSION={0}"
    )]
    OldDriver(i32),
    #[error("the number of GPUs here is {0}, and they count from cuda:0")]
    NoSuchGpu(i32),
    #[error("NVRTC was not found; install the CUDA toolkit and put its libraries on LD_LIBRARY_PATH")]
    NoCompiler,
    #[error("the CUDA toolkit's headers were not found; set CUDA_PATH to the folder that holds include/")]
    NoHeaders,
    #[error("NVRTC cannot compile with the headers in {}: {cause}", .headers.display())]
    Compile { headers: PathBuf, cause: Box<CompileError> },
    #[error("the driver cannot load NVRTC's output ({0}); install a toolkit no newer than the driver")]
    Load(DriverError),
}

/// The name of GPU `index`, if burn can run on it.
#[expect(unsafe_code, reason = "cudarc has no safe way to ask for its libraries or the driver's version")]
pub fn gpu_name(index: usize) -> Result<String, Fault> {
    // SAFETY: this opens NVIDIA's own library, as any later call would.
    if !unsafe { driver::sys::is_culib_present() } {
        return Err(Fault::NoDriver);
    }
    let mut version = 0;
    // SAFETY: the call writes one integer through a pointer that outlives it.
    unsafe { driver::sys::cuDriverGetVersion(&raw mut version) }.result()?;
    if i64::from(version) < i64::from(driver::sys::CUDA_VERSION) {
        return Err(Fault::OldDriver(version));
    }
    let count = CudaContext::device_count()?;
    if index >= count as usize {
        return Err(Fault::NoSuchGpu(count));
    }
    // SAFETY: as for the driver's library.
    if !unsafe { nvrtc::sys::is_culib_present() } {
        return Err(Fault::NoCompiler);
    }
    if !install::cuda_path().is_some_and(|toolkit| toolkit.join("include/cuda_fp16.h").exists()) {
        return Err(Fault::NoHeaders);
    }
    let headers = install::include_path();
    let include_paths =
        [&headers, &install::cccl_include_path()].map(|path| path.display().to_string()).into();
    let ptx = nvrtc::compile_ptx_with_opts(KERNEL, CompileOptions { include_paths, ..Default::default() })
        .map_err(|cause| Fault::Compile { headers, cause: Box::new(cause) })?;
    let context = CudaContext::new(index)?;
    context.load_module(ptx).map_err(Fault::Load)?;
    Ok(context.name()?)
}

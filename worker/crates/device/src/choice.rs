//! From what the user asked for to a device that is known to work.

use std::{fmt, str::FromStr};

use crate::Device;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is not a device; use auto, cpu, cuda or cuda:N")]
    UnknownDevice(String),
    #[error("`{0}` is not a precision; use fast or exact")]
    UnknownPrecision(String),
    #[error("cannot use cuda:{index}: {cause}. To go on without a GPU, pass --device cpu")]
    CudaUnavailable { index: usize, cause: String },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// The first GPU if it works, else the CPU.
    #[default]
    Auto,
    Cpu,
    Cuda(usize),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Selected {
    pub device: Device,
    /// Which device it is and, where `auto` passed over CUDA, why.
    pub description: String,
}

impl DeviceChoice {
    pub fn resolve(self) -> Result<Selected, Error> {
        match self {
            Self::Cpu => Ok(cpu("")),
            Self::Cuda(index) => cuda(index).map_err(|cause| Error::CudaUnavailable { index, cause }),
            Self::Auto => Ok(cuda(0).unwrap_or_else(|cause| cpu(&format!("; {cause}")))),
        }
    }
}

fn cpu(remark: &str) -> Selected {
    let description = match rayon::current_num_threads() {
        1 => format!("cpu (1 thread{remark})"),
        threads => format!("cpu ({threads} threads{remark})"),
    };
    Selected { device: Device::Cpu, description }
}

#[cfg(feature = "cuda")]
fn cuda(index: usize) -> Result<Selected, String> {
    let name = crate::probe::gpu_name(index).map_err(|fault| fault.to_string())?;
    Ok(Selected { device: Device::Cuda(index), description: format!("cuda:{index} ({name})") })
}

#[cfg(not(feature = "cuda"))]
fn cuda(_index: usize) -> Result<Selected, String> {
    Err("built without the cuda feature".into())
}

impl FromStr for DeviceChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            other => other
                .strip_prefix("cuda:")
                .and_then(|index| index.parse().ok())
                .map(Self::Cuda)
                .ok_or_else(|| Error::UnknownDevice(text.into())),
        }
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cpu => f.write_str("cpu"),
            Self::Cuda(index) => write!(f, "cuda:{index}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_read_back_as_they_print() {
        for choice in [DeviceChoice::Auto, DeviceChoice::Cpu, DeviceChoice::Cuda(3)] {
            assert_eq!(choice.to_string().parse::<DeviceChoice>().unwrap(), choice);
        }
        assert_eq!("CUDA".parse::<DeviceChoice>().unwrap(), DeviceChoice::Cuda(0));
    }

    #[test]
    fn an_unknown_device_is_named_beside_the_known_ones() {
        for text in ["gpu", "cuda:", "cuda:-1", "cuda:x", ""] {
            let message = text.parse::<DeviceChoice>().unwrap_err().to_string();
            assert_eq!(message, format!("`{text}` is not a device; use auto, cpu, cuda or cuda:N"));
        }
    }

    #[test]
    fn auto_says_which_device_it_took() {
        let selected = DeviceChoice::Auto.resolve().unwrap();
        assert!(selected.description.starts_with(&selected.device.to_string()));
    }

    #[test]
    fn an_absent_gpu_is_an_error_with_a_next_step() {
        let message = DeviceChoice::Cuda(999).resolve().unwrap_err().to_string();
        assert!(message.starts_with("cannot use cuda:999: ") && message.ends_with("--device cpu"));
    }
}

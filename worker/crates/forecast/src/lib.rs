//! The forecast: a score for each patent on the day of its grant, the evidence for it, and its back-test.
//!
//! A score is a sum of [named terms](named), which are linear and work on a thousand patents, and of a
//! [graph network](network)'s term, which is trained on what they leave. Both learn from one [loss].

mod archive;
pub mod backtest;
pub mod bench;
mod calibration;
mod case;
mod doc2vec;
mod drift;
mod error;
mod explain;
mod history;
mod inputs;
mod loss;
mod mask;
mod model;
mod named;
mod network;
mod outlook;
mod seed;
mod settings;
mod supervision;
mod support;
#[cfg(test)]
mod tests;
mod training;
mod untrained;
mod validation;
mod walk;
mod words;

pub use archive::VERSION;
pub use drift::Drift;
pub use error::Error;
pub use inputs::Inputs;
pub use model::{Model, Score};
pub use network::Checkpoints;
pub use outlook::{Prospect, outlook};
pub use settings::{Citations, ModelKind, Pooling, Settings, Size, Text};
pub use training::{check_trainable, model_date};

//! Text to vector, with a BERT-family sentence encoder from the model hub or a folder.
//!
//! `source` finds the files, `checkpoint` reads their settings, `tokenizer` and `batch` prepare the
//! input, `bert` is the model and `engine` runs it on a device. [`Encoder`] is all that callers see.

mod batch;
pub mod bench;
mod bert;
mod checkpoint;
mod encoder;
mod engine;
mod error;
mod random;
mod source;
#[cfg(test)]
mod tests;
mod tokenizer;
mod weights;

pub use citecast_device::kernels::Precision;
pub use encoder::Encoder;
pub use error::Error;
pub use random::{Shape, write_random_encoder};
pub use source::is_local;

/// Usable on a laptop, and trained without patent citations.
pub const DEFAULT_ENCODER: &str = "sentence-transformers/all-MiniLM-L6-v2";

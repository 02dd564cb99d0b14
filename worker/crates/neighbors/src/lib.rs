//! Nearest earlier patents, edge reliability and subgraph sampling.

mod nearest;
mod vectors;

pub use nearest::{Nearest, Neighbor};
pub use vectors::Vectors;

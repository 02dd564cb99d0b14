//! Nearest earlier patents, edge reliability and subgraph sampling.

pub mod bench;
mod error;
mod link;
mod nearest;
mod npy;
mod search;
mod stored;
mod subgraph;
mod timeline;
mod vectors;

pub use error::Error;
pub use link::{Link, Linking};
pub use nearest::{Nearest, Neighbor};
pub use search::{Search, SearchSettings, SliceIndex};
pub use subgraph::{Sampling, Subgraph, SubgraphEdge, SubgraphNode};
pub use timeline::Timeline;
pub use vectors::Vectors;

/// Raise this when the same vectors and settings would give different lists or indexes.
pub const VERSION: u32 = 1;

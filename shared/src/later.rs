//! What came after a patent. None of it was known to the forecast.

use serde::{Deserialize, Serialize};

use crate::Node;

/// Only grants in the corpus. Their `citations` are all those received so far.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Later {
    /// The first to cite it.
    pub citing: Vec<Node>,
    /// Those that have it among their ten closest earlier grants, most similar first.
    pub look_alikes: Vec<Node>,
}

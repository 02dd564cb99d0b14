//! What came after a patent. None of it was known to the forecast.

use serde::{Deserialize, Serialize};

use crate::Node;

/// The nodes' `citations` are all those received so far.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Later {
    /// The first to cite it, those in the corpus before the others. The others have only a number and a date.
    pub citing: Vec<Node>,
    /// All of its citations, whether or not they are in `citing`. Absent if the data does not say.
    pub citations: Option<u32>,
    /// Those that have it among their ten closest earlier grants, most similar first.
    pub look_alikes: Vec<Node>,
}

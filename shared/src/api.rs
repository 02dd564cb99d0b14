//! The HTTP API's root, its small queries and its error body. `docs/api.md` lists the routes.

use serde::{Deserialize, Serialize};

use crate::{Horizon, Id};

pub const ROOT: &str = "/api/v1";

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HorizonQuery {
    pub horizon: Horizon,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListQuery {
    /// [`Id::desk`] unless given.
    pub list: Option<Id>,
}

/// The body of every answer that is not 2xx.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ErrorBody {
    pub error: String,
}

//! The HTTP API's paths and its error body.
//!
//! | `GET` under [`ROOT`] | Query | Answer |
//! |---|---|---|
//! | `/overview` | | [`Overview`](crate::Overview) |
//! | `/shortlist` | [`ShortlistQuery`](crate::ShortlistQuery) | [`Shortlist`](crate::Shortlist) |
//! | `/patents/{number}` | | [`PatentDetail`](crate::PatentDetail) |
//! | `/patents/{number}/neighbourhood` | | [`Neighbourhood`](crate::Neighbourhood) |
//! | `/patents/{number}/explanation` | [`HorizonQuery`] | [`Explanation`](crate::Explanation) |

use serde::{Deserialize, Serialize};

use crate::Horizon;

pub const ROOT: &str = "/api/v1";

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HorizonQuery {
    pub horizon: Horizon,
}

/// The body of every answer that is not 2xx.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ErrorBody {
    pub error: String,
}

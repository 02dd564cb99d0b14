//! Patents laid out so that similar texts lie together.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::PatentNumber;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Map {
    /// The rows of the query. When they are more than [`Self::MAX_POINTS`], the best-scoring are drawn.
    pub total: u32,
    /// Best-scoring first.
    pub points: Vec<MapPoint>,
    /// Largest first.
    pub topics: Vec<Topic>,
}

impl Map {
    pub const MAX_POINTS: u32 = 20_000;
}

/// Only closeness means anything: the axes and long distances do not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct MapPoint {
    pub patent_id: PatentNumber,
    pub title: String,
    pub granted: NaiveDate,
    pub owner: Option<String>,
    /// From 0 to 1, as is `y`.
    pub x: f32,
    pub y: f32,
    /// A position in `topics`.
    pub topic: u8,
    /// As in [`Forecast`](crate::Forecast).
    pub percentile: Option<f32>,
    /// As in [`PatentDetail`](crate::PatentDetail).
    pub in_training: bool,
}

/// A region of the map.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Topic {
    /// The words that set its titles apart.
    pub label: String,
    pub x: f32,
    pub y: f32,
}

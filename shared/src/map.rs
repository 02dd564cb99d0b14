//! Patents laid out so that similar texts lie together.

use serde::{Deserialize, Serialize};

use crate::PatentNumber;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub points: Vec<MapPoint>,
    /// Largest first.
    pub topics: Vec<Topic>,
}

/// Only closeness means anything: the axes and long distances do not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MapPoint {
    pub patent_id: PatentNumber,
    pub title: String,
    /// From 0 to 1, as is `y`.
    pub x: f32,
    pub y: f32,
    /// A position in `topics`.
    pub topic: u8,
    /// As in [`Forecast`](crate::Forecast).
    pub percentile: f32,
}

/// A region of the map.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Topic {
    /// The words that set its titles apart.
    pub label: String,
    pub x: f32,
    pub y: f32,
}

//! Patents laid out so that similar texts lie together.

use serde::{Deserialize, Serialize};

use crate::PatentNumber;

/// Every row of a query. There may be a million, so a point has only what it takes to draw it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Map {
    /// Best-scoring first.
    /// Each is `[patent_id, x, y, topic, year, percentile]`, with `x` and `y` from 0 to 9999.
    #[cfg_attr(feature = "utoipa", schema(value_type = Vec<(PatentNumber, u16, u16, u8, i32, Option<u8>)>))]
    pub points: Vec<MapPoint>,
    /// Largest first.
    pub topics: Vec<Topic>,
    /// The model learned from some of these patents.
    pub in_training: bool,
}

/// Only closeness means anything: the axes and long distances do not. It is written as an array.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct MapPoint {
    pub patent_id: PatentNumber,
    /// From 0 to [`Self::SIDE`], as is `y`.
    pub x: u16,
    pub y: u16,
    /// A position in `topics`.
    pub topic: u8,
    /// Of the grant.
    pub year: i32,
    /// The forecast's, rounded down.
    pub percentile: Option<u8>,
}

impl MapPoint {
    pub const SIDE: f32 = 9999.0;

    /// In the unit square.
    pub fn place(&self) -> [f32; 2] {
        [self.x, self.y].map(|steps| f32::from(steps) / Self::SIDE)
    }
}

type Packed = (PatentNumber, u16, u16, u8, i32, Option<u8>);

impl From<Packed> for MapPoint {
    fn from((patent_id, x, y, topic, year, percentile): Packed) -> Self {
        Self { patent_id, x, y, topic, year, percentile }
    }
}

impl From<MapPoint> for Packed {
    fn from(MapPoint { patent_id, x, y, topic, year, percentile }: MapPoint) -> Self {
        (patent_id, x, y, topic, year, percentile)
    }
}

/// A region of the map.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Topic {
    /// The words that set its titles apart.
    pub label: String,
    /// From 0 to 1, as is `y`.
    pub x: f32,
    pub y: f32,
}

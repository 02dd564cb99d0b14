//! An invention as its features and the relations between them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct InventionGraph {
    /// In order of first mention, so the first is the invention itself.
    pub features: Vec<Feature>,
    pub relations: Vec<Relation>,
}

/// A noun phrase.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Feature {
    pub name: String,
    /// The bytes of the text that introduce it, and then those that refer back to it.
    #[cfg_attr(feature = "utoipa", schema(value_type = Vec<crate::schema::Span>))]
    pub mentions: Vec<Range<usize>>,
}

/// Joins two positions in [`InventionGraph::features`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Relation {
    pub from: usize,
    pub to: usize,
    pub kind: RelationKind,
    /// The words that state it, such as "coupled to".
    pub words: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum RelationKind {
    /// `to` is a part of `from`.
    Part,
    /// `to` is an example of `from`.
    Example,
    /// `from` acts on `to`, or is placed by it.
    Function,
}

impl RelationKind {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Part => "part",
            Self::Example => "example",
            Self::Function => "function",
        }
    }
}

//! The earlier grants behind a score, and which links to them matter.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::{Diagnostics, Horizon, PatentNumber};

/// The sampled subgraph that the model read for one patent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Neighbourhood {
    /// The patent itself, then grants that are all earlier than it.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

impl Neighbourhood {
    /// The edges whose mask reaches `threshold`.
    pub fn kept(&self, threshold: f32) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.mask.is_some_and(|mask| mask >= threshold))
    }

    pub fn diagnostics(&self, threshold: f32) -> Diagnostics {
        Diagnostics::of(self.kept(threshold).map(|edge| (edge.source, edge.target)))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Node {
    pub patent_id: PatentNumber,
    pub title: String,
    pub granted: NaiveDate,
    pub owner: Option<String>,
    /// The primary CPC subclass.
    pub class: Option<String>,
    /// Links from the first node: 0, 1 or 2.
    pub hop: u8,
    /// Citations received before the first node's grant.
    pub citations: u32,
    /// What a patent of its age had received by then, on average.
    pub expected_citations: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Edge {
    /// The later grant, as a position in `nodes`.
    pub source: u32,
    /// The earlier grant, as a position in `nodes`.
    pub target: u32,
    #[serde(flatten)]
    pub factors: EdgeFactors,
    /// From 0 to 1: how much the score needs this edge. Absent until the mask has been learned.
    pub mask: Option<f32>,
}

/// Equations 19–23 of the GraphGPT-Patent paper.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct EdgeFactors {
    /// Cosine of the two texts' vectors.
    pub similarity: f32,
    /// Falls from 1 with the years between the grants.
    pub time_factor: f32,
    /// Below 1 when the CPC classes differ.
    pub class_factor: f32,
    /// The product of the three.
    pub weight: f32,
    /// `weight` over the sum of the weights of all the later grant's links.
    pub share: f32,
}

/// A neighbourhood in which every edge has its mask.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Explanation {
    pub patent_id: PatentNumber,
    pub horizon: Horizon,
    #[serde(flatten)]
    pub neighbourhood: Neighbourhood,
    /// Edges whose mask reaches this are the evidence.
    pub threshold: f32,
    /// Of the evidence.
    pub diagnostics: Diagnostics,
    pub fidelity: Fidelity,
    pub caveats: Vec<Caveat>,
}

/// A reason to give the evidence less weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Caveat {
    OwnNearCopies,
    Boilerplate,
}

impl Caveat {
    pub const fn sentence(self) -> &'static str {
        match self {
            Self::OwnNearCopies => "The evidence is only the owner's own near-identical earlier filings.",
            Self::Boilerplate => "The evidence shares only boilerplate wording with this patent.",
        }
    }
}

/// The served score, recomputed with edges cut, to show that the evidence carries it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Fidelity {
    pub score: f32,
    pub with_evidence_only: f32,
    pub without_evidence: f32,
    pub without_any_edge: f32,
    /// How far the score moves, on average, when as many edges as the evidence has are cut at random.
    pub shift_at_random: f32,
}

//! One patent and the forecast made for it.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::{Horizon, PatentNumber, RelatedFiling};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct PatentDetail {
    pub patent_id: PatentNumber,
    pub title: String,
    #[serde(rename = "abstract")]
    pub abstract_text: String,
    pub granted: NaiveDate,
    pub filed: Option<NaiveDate>,
    /// Each in its commonest spelling in the corpus.
    pub owners: Vec<String>,
    /// Empty unless this patent's source spelled them otherwise.
    #[serde(default)]
    pub owners_as_filed: Vec<String>,
    pub inventors: Vec<String>,
    /// CPC symbols, the primary one first.
    pub classes: Vec<String>,
    pub claims: Vec<String>,
    #[serde(default)]
    pub related: Vec<RelatedFiling>,
    /// How many patents it cites.
    pub references: u32,
    /// Citations received up to the data's cut-off. The forecast does not see them. Absent if the data does
    /// not say.
    pub citations_so_far: Option<u32>,
    /// The model learned from this patent's citations, so its scores are a fit and not a forecast.
    pub in_training: bool,
    /// One for each horizon that the model supports.
    pub forecasts: Vec<Forecast>,
    /// One for each window that has closed.
    pub outcomes: Vec<Outcome>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Forecast {
    pub horizon: Horizon,
    /// The sum of `terms`. Zero is a typical patent; higher means more citations are expected.
    pub score: f32,
    /// The chance of being highly cited, when the horizon is calibrated.
    pub probability: Option<f32>,
    /// From 0 to 100: the share of the model's reference patents that score lower.
    pub percentile: f32,
    pub terms: Vec<Contribution>,
}

/// Patents' forecast percentiles, rounded down, by [`Horizon::index`].
pub type Percentiles = BTreeMap<PatentNumber, [Option<u8>; 3]>;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Contribution {
    pub term: Term,
    pub value: f32,
}

/// A named part of a score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Term {
    Text,
    Neighbours,
    Field,
    Owner,
    References,
    FrontPage,
    Transformer,
}

impl Term {
    pub const ALL: [Self; 7] = [
        Self::Text,
        Self::Neighbours,
        Self::Field,
        Self::Owner,
        Self::References,
        Self::FrontPage,
        Self::Transformer,
    ];

    pub const fn label(self) -> &'static str {
        match self {
            Self::Text => "Subject matter",
            Self::Neighbours => "Similar earlier grants",
            Self::Field => "The wider field",
            Self::Owner => "Owner and inventors",
            Self::References => "Patents it cites",
            Self::FrontPage => "Front-page facts",
            Self::Transformer => "Pattern of links",
        }
    }

    pub const fn description(self) -> &'static str {
        match self {
            Self::Text => "How often patents with a similar title and abstract went on to be cited.",
            Self::Neighbours => "How often the grants in its neighbourhood had been cited, for their age.",
            Self::Field => {
                "How often its class and its 50 closest earlier grants had been cited, and how busy the field was."
            }
            Self::Owner => {
                "How often earlier patents of its owner and inventors had been cited, for their age."
            }
            Self::References => "How many patents it cites, and how often those had been cited.",
            Self::FrontPage => {
                "Time in examination, number of claims, breadth of classes and length of the abstract."
            }
            Self::Transformer => {
                "What the graph model reads from the shape of the neighbourhood, beyond the other terms."
            }
        }
    }
}

/// What happened in a window that has closed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Outcome {
    pub horizon: Horizon,
    pub citations: u32,
    pub highly_cited: bool,
}

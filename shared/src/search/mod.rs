//! Prior-art search: the question, its hits, claim charts, invention graphs and cases.

mod case;
mod chart;
mod graph;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

pub use self::{
    case::{Case, CaseChange, CaseSummary, Mark, NewCase, PastSearch, Relevance},
    chart::{Chart, ChartQuery, ChartRow, Finding, Passage},
    graph::{Feature, InventionGraph, Relation, RelationKind},
};
use crate::{PatentNumber, Sheet};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SearchQuery {
    /// Plain words. No character has a special meaning.
    pub text: String,
    /// Gives the default limit and the family, and its title and abstract stand in for an empty `text`.
    pub like: Option<PatentNumber>,
    /// Instead, this claim of `like` with the claims that it depends on.
    pub claim: Option<u32>,
    /// Documents known to be relevant. The query moves towards them, and they are left out of the hits.
    pub more_like: Vec<PatentNumber>,
    /// Nothing published on or after this day is a hit, unless `filed_before` lets it in.
    pub before: Option<NaiveDate>,
    /// Also search what was filed before the limit and published later.
    pub filed_before: bool,
    /// The start of any of a document's CPC symbols.
    pub class: Option<String>,
    /// Part of an owner's name, in any case.
    pub owner: Option<String>,
    pub ranking: Ranking,
    pub top: Option<u32>,
}

impl SearchQuery {
    pub const DEFAULT_TOP: u32 = 25;
    pub const MAX_TOP: u32 = 1000;
    pub const MAX_TEXT_BYTES: usize = 200_000;
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Ranking {
    #[default]
    Fused,
    Words,
    Vectors,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Results {
    /// The text that was searched for.
    pub text: String,
    pub limit: Option<Limit>,
    /// How many documents passed the limit and the filters.
    pub searched: u32,
    /// How many more `filed_before` would let in.
    pub filed_before_left_out: u32,
    /// The fields that any document of the corpus has.
    pub fields: Vec<Field>,
    pub invented: bool,
    pub hits: Vec<Hit>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Limit {
    pub before: NaiveDate,
    pub basis: LimitBasis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum LimitBasis {
    Given,
    Priority,
    Filing,
    Publication,
}

impl LimitBasis {
    pub const fn wording(self) -> &'static str {
        match self {
            Self::Given => "the date given",
            Self::Priority => "its earliest priority date",
            Self::Filing => "its filing date; no earlier priority is known",
            Self::Publication => "its publication date; no filing date is known",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Hit {
    pub rank: u32,
    #[serde(flatten)]
    pub document: Document,
    /// Standard deviations above the average document searched.
    pub score: f32,
    /// Absent when the search has no limit.
    pub timing: Option<Timing>,
    pub same_family: bool,
}

/// A grant or a published application, as lists show it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Document {
    pub patent_id: PatentNumber,
    pub title: String,
    #[serde(rename = "abstract")]
    pub abstract_text: String,
    pub published: NaiveDate,
    /// The earliest filing or priority date that is known.
    pub filed: Option<NaiveDate>,
    pub owner: Option<String>,
    pub class: Option<String>,
    pub application: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    PublishedBefore,
    FiledBefore,
}

impl Timing {
    pub const fn wording(self) -> &'static str {
        match self {
            Self::PublishedBefore => "published before",
            Self::FiledBefore => "filed before, published later",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Title,
    Abstract,
    Claims,
    Description,
}

impl Field {
    pub const ALL: [Self; 4] = [Self::Title, Self::Abstract, Self::Claims, Self::Description];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Abstract => "abstract",
            Self::Claims => "claims",
            Self::Description => "description",
        }
    }

    /// Such as "title, abstract or claims".
    pub fn listed(fields: &[Self], conjunction: &str) -> String {
        let names: Vec<_> = fields.iter().map(|field| field.name()).collect();
        match names.split_last() {
            Some((last, others @ [_, ..])) => format!("{} {conjunction} {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}

impl Hit {
    pub fn sheet(hits: &[Self]) -> Sheet {
        Sheet::of(
            hits,
            &[
                ("rank", &|hit| hit.rank.into()),
                ("patent_id", &|hit| (&hit.document.patent_id).into()),
                ("score", &|hit| hit.score.into()),
                ("title", &|hit| hit.document.title.as_str().into()),
                ("published", &|hit| hit.document.published.into()),
                ("filed", &|hit| hit.document.filed.into()),
                ("timing", &|hit| hit.timing.map(Timing::wording).into()),
                ("same_family", &|hit| hit.same_family.into()),
                ("application", &|hit| hit.document.application.into()),
                ("owner", &|hit| hit.document.owner.as_deref().into()),
                ("class", &|hit| hit.document.class.as_deref().into()),
            ],
        )
    }
}

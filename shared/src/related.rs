//! The earlier filings that a patent builds on.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::PatentNumber;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct RelatedFiling {
    pub relation: Relation,
    /// Such as `US` or `JP`.
    pub office: String,
    /// The application's serial number, as that office writes it.
    pub number: String,
    pub filed: Option<NaiveDate>,
    /// The patent that it became, if the source says.
    pub patent_id: Option<PatentNumber>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Continuation,
    ContinuationInPart,
    Division,
    Reissue,
    /// A parent of another kind, or of one that the source does not name.
    Parent,
    Provisional,
    /// The international application of which this is the national stage.
    International,
    /// A filing abroad whose priority it claims.
    Priority,
}

impl Relation {
    pub const fn label(self) -> &'static str {
        match self {
            Self::Continuation => "Continuation of",
            Self::ContinuationInPart => "Continuation-in-part of",
            Self::Division => "Division of",
            Self::Reissue => "Reissue of",
            Self::Parent => "Derived from",
            Self::Provisional => "Provisional",
            Self::International => "National stage of",
            Self::Priority => "Priority from",
        }
    }
}

impl std::fmt::Display for RelatedFiling {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} {}", self.relation.label(), self.office, self.number)?;
        self.filed.iter().try_for_each(|day| write!(f, ", filed {day}"))?;
        self.patent_id.iter().try_for_each(|patent| write!(f, ", now patent {patent}"))
    }
}

//! Ranked lists of patents, and the choices that the corpus offers for filtering them.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::{Horizon, Id, ModelCard, Outcome, PatentNumber, TrackRecord, api::spaced};

/// Everything the app needs before it asks for a shortlist.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Overview {
    pub corpus: CorpusSummary,
    pub encoder: String,
    pub model: ModelCard,
    /// The latest back-test for each horizon that has one.
    pub track_records: Vec<TrackRecord>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct CorpusSummary {
    pub patents: u32,
    /// Those that have a date.
    pub citations: u64,
    /// Whether the corpus has any. Without them, what a patent had received by a given day is unknown.
    pub dated_citations: bool,
    pub first_grant: NaiveDate,
    pub last_grant: NaiveDate,
    /// Citations are known up to and including this day.
    pub observed_until: NaiveDate,
    /// Some or all of the patents are made up; every screen and export must say so.
    pub invented: bool,
    /// Oldest first.
    pub years: Vec<YearCount>,
    /// The commonest primary CPC subclasses, commonest first.
    pub classes: Vec<Facet>,
    /// The commonest owners, commonest first.
    pub owners: Vec<Facet>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct YearCount {
    pub year: i32,
    pub patents: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Facet {
    pub name: String,
    pub patents: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[serde(default)]
pub struct ShortlistQuery {
    /// A saved shortlist or portfolio: its patents and its decisions. Without it, the whole corpus and the
    /// decisions of [`Id::desk`].
    pub list: Option<Id>,
    /// The newest grant year when none of this, `week`, `since`, `all_years`, `patents` and `list` is given.
    pub year: Option<i32>,
    /// Any day of a grant week, Monday to Sunday.
    pub week: Option<NaiveDate>,
    /// The first grant date to include.
    pub since: Option<NaiveDate>,
    pub all_years: bool,
    /// The start of any of a patent's CPC symbols, such as `A61` or `G06N`.
    pub class: Option<String>,
    /// Part of an owner's name, in any case.
    pub owner: Option<String>,
    /// Words that must all be in the title, abstract or owner; or a patent number.
    pub text: Option<String>,
    /// Only these patents, with spaces between them.
    #[serde(with = "spaced", skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "utoipa", schema(value_type = String, default = ""), param(value_type = String, required = false))]
    pub patents: Vec<PatentNumber>,
    /// A category of an applied classifier.
    pub category: Option<String>,
    pub horizon: Horizon,
    /// Only the patents whose forecast percentile reaches this.
    pub min_percentile: Option<f32>,
    /// The review budget: keep only this many of the best-scoring matches.
    pub top: Option<u32>,
    /// Give near-identical filings one row, that of the best-scoring one.
    pub group: bool,
    /// Applied after the budget, so deciding on a patent brings no new one in.
    pub review: Option<ReviewFilter>,
    pub sort: SortKey,
    /// Turn the sort key's usual order around.
    pub reverse: bool,
    pub offset: u32,
    /// Rows in this page: [`Self::DEFAULT_LIMIT`] unless given, and at most [`Self::MAX_LIMIT`].
    pub limit: Option<u32>,
}

impl ShortlistQuery {
    pub const DEFAULT_LIMIT: u32 = 100;
    pub const MAX_LIMIT: u32 = 1000;
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SortKey {
    /// Highest first.
    #[default]
    Score,
    /// Newest first.
    Granted,
    /// Most first.
    Citations,
    /// A to Z.
    Title,
    /// A to Z.
    Owner,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ReviewFilter {
    Undecided,
    Keep,
    Maybe,
    Drop,
    Conflict,
}

/// The decisions on the rows within the review budget.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct ReviewProgress {
    pub patents: u32,
    pub keep: u32,
    pub maybe: u32,
    pub drop: u32,
    pub conflicts: u32,
}

/// One page of a shortlist.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Shortlist {
    /// Patents that pass the filters.
    pub matches: u32,
    /// Rows in all pages: `matches`, grouped, cut to the review budget and filtered by decision.
    pub total: u32,
    pub progress: ReviewProgress,
    pub rows: Vec<ShortlistRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct ShortlistRow {
    /// Place by score among the matches, from 1, whatever the sort.
    pub rank: u32,
    pub patent_id: PatentNumber,
    pub title: String,
    pub granted: NaiveDate,
    pub owner: Option<String>,
    /// The primary CPC subclass.
    pub class: Option<String>,
    /// As in [`Forecast`](crate::Forecast). Without forecasts, rows are ranked by their citations so far.
    pub score: Option<f32>,
    pub probability: Option<f32>,
    pub percentile: Option<f32>,
    /// Absent if the data does not say.
    pub citations_so_far: Option<u32>,
    /// As in [`PatentDetail`](crate::PatentDetail).
    pub in_training: bool,
    /// Present once this horizon's window has closed.
    pub outcome: Option<Outcome>,
    /// The other matches in its group, when the query groups.
    pub near_identical: Vec<PatentNumber>,
}

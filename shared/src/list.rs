//! Saved shortlists and portfolios.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use crate::{Id, MaintenanceFee, PatentDetail, PatentNumber, ShortlistQuery};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct NewList {
    pub id: Id,
    pub name: String,
    pub source: ListSource,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ListSource {
    /// Every page of this query. The rows and their forecasts stay as they were on the day.
    Shortlist(ShortlistQuery),
    /// A portfolio of the patents whose owner's name contains this. It follows the data.
    Owner(String),
    /// A portfolio of patent numbers, between line ends, semicolons or tabs, or commas. It follows the data.
    Numbers(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct SavedList {
    pub id: Id,
    pub name: String,
    pub source: ListSource,
    pub created: DateTime<Utc>,
    pub patents: u32,
    /// The name and date of the model behind its scores.
    pub model: String,
    pub model_dated: NaiveDate,
    /// Where the data behind it ends.
    pub observed_until: NaiveDate,
    /// Its scores come from a model or data since replaced. Evidence always comes from the current ones.
    pub superseded: bool,
    pub invented: bool,
}

impl SavedList {
    /// The most patents in a saved shortlist or a bundle.
    pub const MAX_PATENTS: u32 = 5000;

    pub fn is_portfolio(&self) -> bool {
        !matches!(self.source, ListSource::Shortlist(_))
    }
}

/// A patent as a saved shortlist or a bundle holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub detail: PatentDetail,
    /// Near-identical filings have the same number here.
    pub group: u32,
}

/// How a list's patents have done so far, against the other patents of their age.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Portfolio {
    /// Highest `citation_percentile` first.
    pub holdings: Vec<Holding>,
    /// The numbers that were asked for and are not scored.
    pub missing: Vec<Missing>,
    /// Oldest first.
    pub years: Vec<Standing>,
    /// By primary CPC subclass, largest first.
    pub classes: Vec<Standing>,
    /// The other owners most often found among the holdings' closest earlier grants.
    pub competitors: Vec<Competitor>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Holding {
    pub patent_id: PatentNumber,
    pub title: String,
    pub granted: NaiveDate,
    /// The legal status in lower case, if the source gave one.
    pub status: Option<String>,
    /// Absent if the data does not say.
    pub citations_so_far: Option<u32>,
    /// From 0 to 100, among the patents granted within six months of it; ties share their middle rank.
    /// Absent when those are too few or are nearly all uncited.
    pub citation_percentile: Option<f32>,
    /// From 0 to 100 in its cohort: the citations expected in the three years after the data's end, given
    /// all that is known. Absent when the data's citations have no dates.
    pub outlook_percentile: Option<f32>,
    /// The grant-day forecast's percentile, given only while the three-year window is open.
    pub forecast_percentile: Option<f32>,
    /// As in [`PatentDetail`].
    pub in_training: bool,
}

impl Holding {
    /// Whether its status says that it is no longer in force.
    pub fn is_dead(&self) -> bool {
        let endings = [
            "abandoned",
            "ceased",
            "dead",
            "discontinued",
            "expired",
            "inactive",
            "lapsed",
            "not-in-force",
            "revoked",
            "withdrawn",
        ];
        self.status.as_ref().is_some_and(|status| endings.iter().any(|ending| status.contains(ending)))
    }

    pub fn next_fee(&self, today: NaiveDate) -> Option<MaintenanceFee> {
        MaintenanceFee::next(&self.patent_id, self.granted, today).filter(|_| !self.is_dead())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Missing {
    /// As the user wrote it.
    pub text: String,
    pub reason: String,
}

/// The holdings of one grant year or class, against the corpus.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Standing {
    pub name: String,
    pub patents: u32,
    /// Those of them whose citations are known. The figures below are theirs.
    pub counted: u32,
    pub citations: u32,
    /// What as many patents of the same ages, and for a class of that class, had received on average.
    /// Absent where there is no cohort.
    pub expected_citations: Option<f32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Competitor {
    pub owner: String,
    /// Holdings that have one of this owner's patents among their ten closest earlier grants.
    pub holdings: u32,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_patent_not_known_to_be_dead_has_a_fee() {
        let has_fee = |status: Option<&str>| {
            let holding = json!({
                "patent_id": "9000001", "title": "Pump", "granted": "2016-02-09", "status": status,
                "citations_so_far": 0, "in_training": false,
            });
            serde_json::from_value::<Holding>(holding)
                .unwrap()
                .next_fee("2018-01-01".parse().unwrap())
                .is_some()
        };
        let statuses = [None, Some("active"), Some("inactive"), Some("expired - fee related")];
        assert_eq!(statuses.map(has_fee), [true, true, false, false]);
    }
}

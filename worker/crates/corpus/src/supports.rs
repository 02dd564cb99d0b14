//! What kind of question a set of patents can answer.

use std::fmt;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{Corpus, Hindsight, Patent};

/// Below this many grants, citations or totals, a top tenth is a handful.
const FEWEST: usize = 100;
/// An owner with this share of the grants is being compared with itself.
const SOLE_OWNER_SHARE: f64 = 0.9;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Supports {
    /// Citations have dates, so a model can be held to what was known on each day.
    DatedForecast,
    /// There are only undated totals, which were not known when the patents were granted.
    RetrospectiveForecast,
    /// There are too few grants or citations to learn from, or the grants have one owner.
    ExploringOnly,
}

impl Supports {
    pub(crate) fn judge<'a>(
        grants: impl Iterator<Item = (&'a Patent, &'a Hindsight)>,
        citations: usize,
    ) -> Self {
        let (mut count, mut totals, mut undated) = (0, 0, 0);
        let mut owners = HashMap::<_, usize>::default();
        for (patent, hindsight) in grants {
            count += 1;
            totals += usize::from(hindsight.cited_by.is_some());
            undated += hindsight.cited_by.unwrap_or(0) as usize;
            if let Some(owner) = patent.owner() {
                *owners.entry(owner).or_default() += 1;
            }
        }
        let has_sole_owner = owners.values().any(|&owned| owned as f64 >= SOLE_OWNER_SHARE * count as f64);
        if count < FEWEST || has_sole_owner {
            Self::ExploringOnly
        } else if totals >= FEWEST && (citations < FEWEST || (2 * citations < undated && 2 * totals > count))
        {
            // An export's references date only the citations within it, which may be a small part of the totals.
            Self::RetrospectiveForecast
        } else if citations >= FEWEST {
            Self::DatedForecast
        } else {
            Self::ExploringOnly
        }
    }
}

impl Corpus {
    pub fn supports(&self) -> Supports {
        Supports::judge(self.rows().map(|row| (self.patent(row), self.hindsight(row))), self.citation_count())
    }
}

impl fmt::Display for Supports {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DatedForecast => f.write_str("a dated forecast"),
            Self::RetrospectiveForecast => {
                f.write_str("a retrospective forecast only, because its citation totals have no dates")
            }
            Self::ExploringOnly => write!(
                f,
                "exploring only: training needs at least {FEWEST} grants of several owners, with their citations"
            ),
        }
    }
}

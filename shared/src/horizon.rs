//! The windows after grant in which citations are counted.

use std::{fmt, str::FromStr};

use chrono::{Months, NaiveDate};
use serde::{Deserialize, Serialize};

/// Written everywhere as its number of years.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
pub enum Horizon {
    #[default]
    Three,
    Five,
    Ten,
}

#[derive(Debug, thiserror::Error)]
#[error("the horizon must be 3, 5 or 10 years, not {0:?}")]
pub struct InvalidHorizon(String);

impl Horizon {
    pub const ALL: [Self; 3] = [Self::Three, Self::Five, Self::Ten];

    pub const fn years(self) -> u32 {
        match self {
            Self::Three => 3,
            Self::Five => 5,
            Self::Ten => 10,
        }
    }

    /// Position in [`Self::ALL`].
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The last day of the window that opens on `start`.
    pub fn closes(self, start: NaiveDate) -> NaiveDate {
        start.checked_add_months(Months::new(12 * self.years())).unwrap_or(NaiveDate::MAX)
    }
}

impl From<Horizon> for u32 {
    fn from(horizon: Horizon) -> Self {
        horizon.years()
    }
}

impl TryFrom<u32> for Horizon {
    type Error = InvalidHorizon;

    fn try_from(years: u32) -> Result<Self, Self::Error> {
        Self::ALL.into_iter().find(|h| h.years() == years).ok_or_else(|| InvalidHorizon(years.to_string()))
    }
}

impl FromStr for Horizon {
    type Err = InvalidHorizon;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<u32>().map_err(|_| InvalidHorizon(text.to_owned()))?.try_into()
    }
}

impl fmt::Display for Horizon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.years().fmt(f)
    }
}

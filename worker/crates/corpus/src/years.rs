//! A range of years as people type it.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Serialize};

/// Both ends are included: `2016..2018`, or `2016` alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Years {
    pub first: i32,
    pub last: i32,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a year or a range of years, such as 2016 or 2016..2018")]
pub struct InvalidYears(String);

impl Years {
    pub fn iter(self) -> RangeInclusive<i32> {
        self.first..=self.last
    }

    pub fn contains(self, year: i32) -> bool {
        self.iter().contains(&year)
    }
}

impl FromStr for Years {
    type Err = InvalidYears;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let year = |text: &str| text.trim().parse().ok().filter(|year| (1790..=9999).contains(year));
        let ends = ["..=", "..", "-"].iter().find_map(|separator| text.split_once(separator));
        let (first, last) = ends.unwrap_or((text, text));
        match (year(first), year(last)) {
            (Some(first), Some(last)) if first <= last => Ok(Self { first, last }),
            _ => Err(InvalidYears(text.to_owned())),
        }
    }
}

impl fmt::Display for Years {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last { self.first.fmt(f) } else { write!(f, "{}..{}", self.first, self.last) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_include_both_ends() {
        assert_eq!("2016..2018".parse::<Years>().unwrap().iter().collect::<Vec<_>>(), [2016, 2017, 2018]);
        assert_eq!("2016".parse::<Years>().unwrap().to_string(), "2016");
        for text in ["", "2018..2016", "16..18", "2016.."] {
            assert!(text.parse::<Years>().is_err(), "{text}");
        }
    }
}

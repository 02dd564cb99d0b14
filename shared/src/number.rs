//! Patent numbers.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A patent number in PatentsView's spelling: `9254383`, `D712345`, `RE45123`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PatentNumber(Box<str>);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a patent number")]
pub struct InvalidNumber(String);

impl PatentNumber {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for PatentNumber {
    type Err = InvalidNumber;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let valid = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        valid.then(|| Self(text.into())).ok_or_else(|| InvalidNumber(text.to_owned()))
    }
}

impl TryFrom<String> for PatentNumber {
    type Error = InvalidNumber;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<PatentNumber> for String {
    fn from(number: PatentNumber) -> Self {
        number.0.into()
    }
}

impl fmt::Display for PatentNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

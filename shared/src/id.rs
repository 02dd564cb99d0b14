//! Names for lists, review events and uploads.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// Up to 64 ASCII letters, digits, `-` and `_`, so it is safe in a URL and as a file name.
///
/// Whoever creates a thing makes its id, at random. A request can then be repeated without harm, and
/// work done offline needs no server.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema), schema(value_type = String))]
#[serde(into = "String", try_from = "String")]
pub struct Id(Box<str>);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an id: use 1 to 64 letters, digits, '-' or '_'")]
pub struct InvalidId(String);

impl Id {
    /// The list that always exists and holds every patent.
    pub fn desk() -> Self {
        Self("desk".into())
    }

    pub fn from_random(bits: u128) -> Self {
        Self(format!("{bits:032x}").into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Id {
    type Err = InvalidId;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let valid = (1..=64).contains(&text.len()) && text.bytes().all(allowed);
        valid.then(|| Self(text.into())).ok_or_else(|| InvalidId(text.to_owned()))
    }
}

impl TryFrom<String> for Id {
    type Error = InvalidId;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.0.into()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

//! The HTTP API's root, its small queries and its error body. `docs/api.md` lists the routes.

use serde::{Deserialize, Serialize};

use crate::{Cell, Horizon, Id, PatentNumber};

pub const ROOT: &str = "/api/v1";

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::IntoParams))]
#[serde(default)]
pub struct HorizonQuery {
    pub horizon: Horizon,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::IntoParams))]
#[serde(default)]
pub struct ListQuery {
    /// [`Id::desk`] unless given.
    pub list: Option<Id>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::IntoParams))]
pub struct PatentsQuery {
    /// With spaces between them.
    #[serde(with = "spaced")]
    #[cfg_attr(feature = "utoipa", param(value_type = String))]
    pub patents: Vec<PatentNumber>,
}

/// A [`Sheet`](crate::Sheet) with its columns in order, so that a client can print it as the server would.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Table {
    pub columns: Vec<String>,
    #[cfg_attr(feature = "utoipa", schema(value_type = Vec<Vec<Value>>))]
    pub rows: Vec<Vec<Cell>>,
    /// How far the rows can be trusted, a sentence each.
    pub caveats: Vec<String>,
}

/// The body of every answer that is not 2xx.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct ErrorBody {
    pub error: String,
}

/// A query string has no lists, so their items are written with spaces between them.
pub mod spaced {
    use std::{fmt::Display, str::FromStr};

    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<T: Display, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&items.iter().map(T::to_string).collect::<Vec<_>>().join(" "))
    }

    pub fn deserialize<'de, T, D>(deserializer: D) -> Result<Vec<T>, D::Error>
    where
        T: FromStr<Err: Display>,
        D: Deserializer<'de>,
    {
        let text = String::deserialize(deserializer)?;
        text.split_whitespace().map(|item| item.parse().map_err(D::Error::custom)).collect()
    }
}

//! What the offline HTML file holds, and the file in which decisions travel back.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{
    Contrast, Entry, Explanation, Later, Map, Neighbourhood, Overview, PatentNumber, Percentiles, Portfolio,
    ReviewEvent, SavedList,
};

/// The part of a bundle that never changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bundle {
    pub version: Version,
    pub created: DateTime<Utc>,
    /// Its counts, years, classes and owners are those of `entries`.
    pub overview: Overview,
    /// Decisions made in the bundle belong to this list.
    pub list: SavedList,
    pub entries: Vec<Entry>,
    pub explanations: Vec<Explanation>,
    /// For the entries that have no explanation.
    pub neighbourhoods: Vec<Neighbourhood>,
    /// For each entry.
    pub later: BTreeMap<PatentNumber, Later>,
    /// Of every grant that can be drawn.
    pub percentiles: Percentiles,
    /// Of the cohorts that most entries belong to.
    pub contrasts: Vec<Contrast>,
    pub categories: crate::classifier::Categories,
    pub portfolio: Portfolio,
    pub map: Map,
}

impl Bundle {
    /// The id of the script element that holds it, as gzipped JSON in base64.
    pub const ELEMENT: &str = "citecast-bundle";
}

/// Decisions on their way to or from a server: a JSON file, a request, or an element of a bundle.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Decisions {
    pub version: Version,
    pub events: Vec<ReviewEvent>,
}

impl Decisions {
    /// The id of a bundle's script element that holds them, as JSON with `<` escaped.
    pub const ELEMENT: &str = "citecast-decisions";

    /// The JSON in a saved file, which is either a copy of a bundle or that JSON itself.
    pub fn json_in(file: &str) -> Option<&str> {
        let file = file.trim_start_matches('\u{feff}').trim_start();
        if file.starts_with('{') {
            return Some(file);
        }
        let (_, element) = file.split_once(&format!("id=\"{}\"", Self::ELEMENT))?;
        element.split_once('>')?.1.split('<').next()
    }
}

/// The version of both formats. Reading a newer one fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Version(u32);

impl Default for Version {
    fn default() -> Self {
        Self(1)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            found if found <= Self::default().0 => Ok(Self(found)),
            found => Err(D::Error::custom(format!(
                "format {found} comes from a newer citecast; upgrade to read it"
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As format 1 was first written. It must stay readable.
    const SAMPLE: &str = r#"{"version":1,"events":[{"id":"e2","list":"desk","patent_id":"7000001",
        "verdict":"keep","note":"a > b","tags":["t"],"reviewer":"A","at":"2026-01-05T09:00:00Z","replaces":["e1"]}]}"#;

    #[test]
    fn decisions_are_found_in_json_and_in_a_page() {
        let page = format!(
            r#"<!doctype html><script id="citecast-decisions" type="application/json">{SAMPLE}</script>"#
        );
        for file in [SAMPLE, &format!("\u{feff}{SAMPLE}"), &page] {
            let found: Decisions = serde_json::from_str(Decisions::json_in(file).unwrap()).unwrap();
            assert_eq!(found.events[0].decision.note, "a > b");
        }
        assert_eq!(Decisions::json_in("<p>Some other page</p>"), None);
    }

    #[test]
    fn a_newer_format_is_refused() {
        let error = serde_json::from_str::<Decisions>(&SAMPLE.replace(":1,", ":2,")).unwrap_err();
        assert!(error.to_string().contains("newer citecast"));
    }
}

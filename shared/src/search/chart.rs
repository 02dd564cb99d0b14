//! Each element of a query beside the passage of one document that comes closest.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Field;
use crate::{PatentNumber, Sheet};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct ChartQuery {
    pub text: String,
    pub patent_id: PatentNumber,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Chart {
    pub patent_id: PatentNumber,
    /// The fields that this document has. Nothing can be said of the others.
    pub fields: Vec<Field>,
    pub rows: Vec<ChartRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct ChartRow {
    pub element: String,
    pub finding: Finding,
    /// Absent when nothing was found.
    pub passage: Option<Passage>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Close,
    Partial,
    NotFound,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Passage {
    pub field: Field,
    pub claim: Option<u32>,
    pub text: String,
    /// The bytes of `text` that hold the element's words, in order.
    #[cfg_attr(feature = "utoipa", schema(value_type = Vec<crate::schema::Span>))]
    pub shared_words: Vec<Range<usize>>,
}

impl Passage {
    pub fn place(&self) -> String {
        self.claim.map_or(self.field.name().to_owned(), |number| format!("claim {number}"))
    }
}

impl Chart {
    /// An element that is missing from these fields may well be in the rest, so it is never called new.
    pub fn wording(&self, finding: Finding) -> String {
        match finding {
            Finding::Close => "close match".into(),
            Finding::Partial => "partial match".into(),
            Finding::NotFound => format!("not found in the {}", Field::listed(&self.fields, "or")),
        }
    }

    pub fn sheet(&self) -> Sheet {
        Sheet::of(
            &self.rows,
            &[
                ("patent_id", &|_| (&self.patent_id).into()),
                ("element", &|row| row.element.as_str().into()),
                ("finding", &|row| self.wording(row.finding).as_str().into()),
                ("place", &|row| row.passage.as_ref().map(Passage::place).as_deref().into()),
                ("passage", &|row| row.passage.as_ref().map(|passage| passage.text.as_str()).into()),
            ],
        )
    }
}

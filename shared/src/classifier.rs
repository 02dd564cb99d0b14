//! The user's own categories: their labels, the classifier that these train, and what it finds.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Cell, Id, PatentNumber, Sheet, ShortlistRow, search::Document};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct NewClassifier {
    pub id: Id,
    pub name: String,
    /// A patent may be in any number of them. Without any, the name is the only one.
    #[serde(default)]
    pub categories: Vec<String>,
    #[serde(default)]
    pub method: Method,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Logistic regression.
    #[default]
    Logistic,
    /// k nearest neighbours.
    Knn,
}

impl Method {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Logistic => "logistic",
            Self::Knn => "knn",
        }
    }
}

/// Replaces any earlier label of the same patent or text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Label {
    pub patent_id: Option<PatentNumber>,
    /// For a document that is not in the corpus.
    pub text: String,
    pub family: String,
    /// Empty means in none of them. Absent takes the label back.
    pub categories: Option<BTreeSet<String>>,
}

/// The text of a CSV or TSV file of labels.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LabelFile {
    pub content: String,
    pub label_column: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct ClassifierSummary {
    pub id: Id,
    pub name: String,
    pub categories: Vec<String>,
    pub method: Method,
    /// Labels that name a category, and labels that name none.
    pub positives: u32,
    pub negatives: u32,
    /// Its categories filter, colour and mark the shortlists.
    pub applied: bool,
}

/// A classifier, trained on its labels as they are now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Classifier {
    #[serde(flatten)]
    pub summary: ClassifierSummary,
    /// Labels of patents that are not in the corpus and came with no text.
    pub unknown: Vec<PatentNumber>,
    /// The corpus's labelled patents, latest first.
    pub recent: Vec<Classified>,
    /// Absent until something has been labelled as belonging.
    pub fit: Option<Fit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Fit {
    pub threshold: f32,
    /// Cross-validated on the labels; absent while there are too few of both kinds.
    pub quality: Option<Quality>,
    /// Patents drawn at random and taken not to belong, while few have been labelled so.
    pub presumed_negatives: u32,
    /// How many documents of the corpus are in any category.
    pub matches: u32,
    /// What to label next: the unlabelled patents of which it is least sure.
    pub next: Vec<Classified>,
    /// The unlabelled patents that score highest.
    pub best: Vec<Classified>,
}

/// Micro-averaged over the categories.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Quality {
    pub precision: f32,
    pub recall: f32,
    pub f1: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Classified {
    #[serde(flatten)]
    pub document: Document,
    /// From 0 to 1, for the likeliest category.
    pub score: f32,
    /// The label's if there is one, and otherwise those that reach the threshold.
    pub categories: BTreeSet<String>,
    pub labelled: bool,
}

/// The members of each category, as they were when its classifier was last applied.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Categories(pub BTreeMap<String, BTreeSet<PatentNumber>>);

impl Categories {
    pub fn of<'a>(&'a self, patent: &'a PatentNumber) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(|(_, members)| members.contains(patent)).map(|(name, _)| name.as_str())
    }

    /// Adds a column to the sheet that was made from `rows`, once any classifier has been applied.
    pub fn add_to(&self, sheet: &mut Sheet, rows: &[ShortlistRow]) {
        if !self.0.is_empty() {
            sheet.columns.push("categories");
            for (cells, row) in sheet.rows.iter_mut().zip(rows) {
                cells.push(Cell::list(self.of(&row.patent_id)));
            }
        }
    }

    /// Without other patents, and without the categories that are then empty.
    pub fn among(mut self, patents: &BTreeSet<&PatentNumber>) -> Self {
        self.0.retain(|_, members| {
            members.retain(|member| patents.contains(member));
            !members.is_empty()
        });
        self
    }
}

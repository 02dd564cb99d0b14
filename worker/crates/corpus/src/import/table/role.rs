//! What a table is for, told from its header.

use std::{fmt, path::Path};

use super::columns::{Field, Header};

/// In reading order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::import) enum Role {
    /// A row for each patent, with its date.
    Documents,
    /// A row for each patent without its date, so it can only add to one that is known.
    Additions,
    List(List),
    /// The number under which each grant was published as an application.
    Crosswalk,
    Citations,
}

/// A PatentsView table with a row for each item of a patent's list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::import) enum List {
    CurrentClasses,
    /// Read after the current classes so that it replaces them: those are hindsight.
    ClassesAtIssue,
    Owners,
    Inventors,
    Claims,
}

impl Role {
    pub(super) fn of(header: &Header) -> Option<Self> {
        let holds_any = |fields: &[Field]| fields.iter().any(|&field| header.holds(field));
        let has_text = holds_any(&[Field::Title, Field::Abstract]);
        let is_dated = holds_any(&[Field::Granted, Field::Published]);
        Some(match () {
            () if header.holds(Field::Cited) && header.holds(Field::Citing) => Self::Citations,
            () if !header.holds(Field::Number) => return None,
            () if has_text && is_dated => Self::Documents,
            () if header.holds(Field::Cited) => Self::Citations,
            () if header.has("cpcversionindicator") => Self::List(List::ClassesAtIssue),
            () if header.has("cpcsequence") => Self::List(List::CurrentClasses),
            () if header.has("disambigassigneeorganization") => Self::List(List::Owners),
            () if header.has("disambiginventornamelast") => Self::List(List::Inventors),
            () if header.has("claimtext") => Self::List(List::Claims),
            () if header.has("pgpubid") && header.has("patentid") => Self::Crosswalk,
            () if has_text
                || header.has("seriescode")
                || holds_any(&[Field::CitedBy, Field::Description]) =>
            {
                Self::Additions
            }
            () => return None,
        })
    }

    pub fn lists_classes(self) -> bool {
        matches!(self, Self::List(List::CurrentClasses | List::ClassesAtIssue))
    }
}

/// Whether the file is named as one of the PatentsView tables that a forecast rests on.
pub(in crate::import) fn is_needed(file: &str) -> bool {
    let table = Path::new(file).file_name().and_then(|name| name.to_str()?.split('.').next());
    matches!(table, Some("g_patent" | "g_patent_abstract" | "g_us_patent_citation"))
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Documents => "patents",
            Self::Additions => "details",
            Self::List(List::CurrentClasses) => "current classes",
            Self::List(List::ClassesAtIssue) => "classes at issue",
            Self::List(List::Owners) => "assignees",
            Self::List(List::Inventors) => "inventors",
            Self::List(List::Claims) => "claims",
            Self::Crosswalk => "pre-grant publications",
            Self::Citations => "citations",
        })
    }
}

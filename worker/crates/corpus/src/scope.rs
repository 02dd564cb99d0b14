//! Which new grants belong in a corpus. It is remembered so that weekly updates keep to it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{ImportError, ImportOptions, Records};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Scope {
    /// Every `--class` that an import has asked for.
    pub classes: BTreeSet<String>,
    /// Whether a weekly file has been taken whole.
    pub whole_weeks: bool,
    /// Whether `--years` stopped before the cut-off's year, so that newer grants would follow a hole.
    #[serde(default)]
    pub ends_early: bool,
}

impl Records {
    /// How to import newer weekly files. A corpus that was not chosen by class, such as a search's
    /// results, gains citations and no patents: nothing says which of them would belong. Nor
    /// does one with ready-made vectors, which new patents would lack.
    pub fn weekly_options(&self) -> Result<ImportOptions, ImportError> {
        let Scope { classes, whole_weeks, ends_early } = &self.scope;
        if self.invented {
            return Err(ImportError::InventedAndReal);
        }
        if self.coverage.longest().is_none() {
            return Err(ImportError::NoCitationHistory);
        }
        Ok(ImportOptions {
            classes: classes.iter().cloned().collect(),
            citations_only: (classes.is_empty() && !whole_weeks)
                || *ends_early
                || self.census().vector_length.is_some(),
            descriptions: self.records.iter().any(|record| !record.patent.description.is_empty()),
            ..ImportOptions::default()
        })
    }
}

//! What the user can ask of an import.

use std::{path::PathBuf, str::FromStr};

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::Years;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[serde(default)]
pub struct ImportOptions {
    /// Keep only patents in this CPC class, such as A61 or G06N; repeat it for several
    #[cfg_attr(
        feature = "clap",
        arg(long = "class", value_name = "CPC", value_delimiter = ',', env = "CITECAST_IMPORT_CLASS")
    )]
    pub classes: Vec<String>,

    /// Keep only patents granted in these years, such as 2000..2022
    #[cfg_attr(feature = "clap", arg(long, env = "CITECAST_IMPORT_YEARS"))]
    pub years: Option<Years>,

    /// Keep only the patents listed in this file, those that cite them, and a sample of their cohorts
    #[cfg_attr(feature = "clap", arg(long, value_name = "NUMBERS.txt", env = "CITECAST_IMPORT_PORTFOLIO"))]
    pub portfolio: Option<PathBuf>,

    /// Add no patents, only citations of those already imported
    #[cfg_attr(feature = "clap", arg(long, env = "CITECAST_IMPORT_CITATIONS_ONLY"))]
    pub citations_only: bool,

    /// The last day whose citations are complete [default: the newest citing patent's grant date]
    #[cfg_attr(feature = "clap", arg(long, value_name = "DATE", env = "CITECAST_IMPORT_OBSERVED_UNTIL"))]
    pub observed_until: Option<NaiveDate>,

    /// Say which column of a table holds a field, such as title=Name; repeat it for several
    #[cfg_attr(
        feature = "clap",
        arg(long = "column", value_name = "FIELD=NAME", env = "CITECAST_IMPORT_COLUMN")
    )]
    pub columns: Vec<String>,

    /// The text encoding of the files, such as windows-1252 [default: utf-8]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", env = "CITECAST_IMPORT_ENCODING"))]
    pub encoding: Option<String>,

    /// How to read a date such as 01/02/2020: day-first or month-first
    #[cfg_attr(feature = "clap", arg(long, value_name = "ORDER", env = "CITECAST_IMPORT_DATE_ORDER"))]
    pub date_order: Option<DateOrder>,

    /// Keep each patent's full description too, which takes far more space
    #[cfg_attr(feature = "clap", arg(long, env = "CITECAST_IMPORT_DESCRIPTIONS"))]
    pub descriptions: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "day-first" => Ok(Self::DayFirst),
            "month-first" => Ok(Self::MonthFirst),
            _ => Err("expected day-first or month-first"),
        }
    }
}

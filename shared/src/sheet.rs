//! Rows under named columns, from which CSV, JSON, spreadsheets and terminal tables are all written.

use std::{collections::BTreeMap, fmt};

use chrono::{DateTime, NaiveDate, SecondsFormat, Utc};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Holding, Horizon, Issuer, PatentNumber, ReviewEvent, ReviewLog, ShortlistRow};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cell {
    Empty,
    Text(String),
    List(Vec<String>),
    Integer(i64),
    Number(f32),
    Flag(bool),
    Date(NaiveDate),
}

/// Serialises as an array of objects.
#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    pub columns: Vec<&'static str>,
    pub rows: Vec<Vec<Cell>>,
}

/// A column's name, and how to fill it from an item.
pub type Column<'a, T> = (&'static str, &'a dyn Fn(&T) -> Cell);

impl Sheet {
    pub const NOTICE: &str =
        "Citations measure neither value nor validity. A low score is no reason to abandon a patent.";

    pub fn of<T>(items: &[T], columns: &[Column<'_, T>]) -> Self {
        Self {
            columns: columns.iter().map(|(name, _)| *name).collect(),
            rows: items.iter().map(|item| columns.iter().map(|(_, cell)| cell(item)).collect()).collect(),
        }
    }

    /// The rows with their decisions. `conflicts` holds the other sides of a disagreement.
    pub fn shortlist(rows: &[ShortlistRow], horizon: Horizon, issuer: Issuer<'_>, log: &ReviewLog) -> Self {
        let verdict = issuer.verdict();
        let band =
            |row: &ShortlistRow| issuer.track_record?.band(row.percentile?).filter(|band| band.patents > 0);
        let current = |row: &ShortlistRow| log.review(&row.patent_id).map(|review| review.current);
        let rivals =
            |row: &ShortlistRow| log.review(&row.patent_id).into_iter().flat_map(|review| review.rivals);
        Self::of(
            rows,
            &[
                ("rank", &|row| row.rank.into()),
                ("patent_id", &|row| (&row.patent_id).into()),
                ("title", &|row| row.title.as_str().into()),
                ("granted", &|row| row.granted.into()),
                ("owner", &|row| row.owner.as_deref().into()),
                ("class", &|row| row.class.as_deref().into()),
                ("horizon", &|_| horizon.years().into()),
                ("score", &|row| row.score.into()),
                ("percentile", &|row| row.percentile.into()),
                ("probability", &|row| row.probability.into()),
                ("in_training", &|row| row.in_training.into()),
                ("citations_so_far", &|row| row.citations_so_far.into()),
                ("citations_in_window", &|row| row.outcome.map(|outcome| outcome.citations).into()),
                ("highly_cited", &|row| row.outcome.map(|outcome| outcome.highly_cited).into()),
                ("near_identical", &|row| Cell::list(&row.near_identical)),
                ("verdict", &|row| {
                    current(row).and_then(|event| Some(event.decision.verdict?.as_str())).into()
                }),
                ("note", &|row| current(row).map(|event| event.decision.note.as_str()).into()),
                ("tags", &|row| Cell::list(current(row).iter().flat_map(|event| &event.decision.tags))),
                ("reviewer", &|row| current(row).map(ReviewEvent::author).as_deref().into()),
                ("decided_at", &|row| current(row).map(|event| event.at).into()),
                ("conflicts", &|row| Cell::list(rivals(row).map(describe))),
                ("model", &|row| row.score.map(|_| issuer.model).into()),
                ("model_dated", &|row| row.score.map(|_| issuer.dated).into()),
                ("back_test", &|row| row.score.map(|_| verdict.as_str()).into()),
                ("back_test_hit_rate", &|row| band(row).map(|band| band.rate().value).into()),
                ("back_test_base_rate", &|_| issuer.track_record.map(|record| record.base_rate()).into()),
            ],
        )
    }

    /// Adds what a portfolio knows about each of the `rows` that this sheet was made from.
    pub fn with_holdings(mut self, rows: &[ShortlistRow], holdings: &[Holding], today: NaiveDate) -> Self {
        let columns: [Column<'_, Holding>; 5] = [
            ("status", &|holding| holding.status.as_deref().into()),
            ("citation_percentile", &|holding| holding.citation_percentile.into()),
            ("outlook_percentile", &|holding| holding.outlook_percentile.into()),
            ("computed_fee_due", &|holding| holding.next_fee(today).map(|fee| fee.due).into()),
            ("computed_grace_ends", &|holding| holding.next_fee(today).map(|fee| fee.grace_ends).into()),
        ];
        let holdings: BTreeMap<_, _> = holdings.iter().map(|holding| (&holding.patent_id, holding)).collect();
        self.columns.extend(columns.map(|(name, _)| name));
        for (cells, row) in self.rows.iter_mut().zip(rows) {
            let holding = holdings.get(&row.patent_id);
            cells.extend(columns.map(|(_, cell)| holding.map_or(Cell::Empty, |holding| cell(holding))));
        }
        self
    }

    /// Adds a column that says so on every row, if the patents are invented.
    pub fn marked(self, invented: bool) -> Self {
        if invented { self.with_column("invented", true.into()) } else { self }
    }

    /// For files that people pass on. Rows get sorted and filtered, so each one carries the notice.
    pub fn with_notice(self) -> Self {
        self.with_column("notice", Self::NOTICE.into())
    }

    fn with_column(mut self, name: &'static str, cell: Cell) -> Self {
        self.columns.push(name);
        self.rows.iter_mut().for_each(|row| row.push(cell.clone()));
        self
    }

    /// Text that a spreadsheet would run as a formula gets an apostrophe in front.
    pub fn to_csv(&self) -> Vec<u8> {
        let field = |cell: &Cell| match (cell, cell.to_string()) {
            (Cell::Text(_) | Cell::List(_), text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
                format!("'{text}")
            }
            (_, text) => text,
        };
        let write = || -> csv::Result<_> {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(&self.columns)?;
            self.rows.iter().try_for_each(|row| writer.write_record(row.iter().map(field)))?;
            Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
        };
        write().expect("rows are as long as the header, and memory takes every write")
    }

    /// With a byte-order mark, without which Excel misreads UTF-8.
    pub fn to_csv_for_spreadsheets(&self) -> Vec<u8> {
        ["\u{feff}".as_bytes(), &self.to_csv()].concat()
    }
}

fn describe(event: &ReviewEvent) -> String {
    let verdict = event.decision.verdict.map_or("undecided", |verdict| verdict.as_str());
    let tags = event.decision.tags.iter().map(|tag| format!(" #{tag}")).collect::<String>();
    format!("{}: {verdict}{tags} {}", event.author(), event.decision.note).trim_end().to_owned()
}

impl Serialize for Sheet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Object<'a>(&'a [&'static str], &'a [Cell]);

        impl Serialize for Object<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().zip(self.1))
            }
        }

        serializer.collect_seq(self.rows.iter().map(|row| Object(&self.columns, row)))
    }
}

impl Cell {
    pub fn list(items: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::List(items.into_iter().map(|item| item.to_string()).collect())
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => f.write_str(text),
            Self::List(items) => f.write_str(&items.join("; ")),
            Self::Integer(number) => number.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
            Self::Date(date) => date.fmt(f),
        }
    }
}

macro_rules! cell_from {
    ($($source:ty => $convert:expr),+ $(,)?) => {$(
        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                $convert(value)
            }
        }
    )+};
}

cell_from! {
    &str => |text: &str| Self::Text(text.to_owned()),
    &PatentNumber => |number: &PatentNumber| Self::Text(number.to_string()),
    u32 => |number: u32| Self::Integer(number.into()),
    u64 => |number: u64| Self::Integer(number as i64),
    usize => |number: usize| Self::Integer(number as i64),
    f32 => Self::Number,
    bool => Self::Flag,
    NaiveDate => Self::Date,
    DateTime<Utc> => |time: DateTime<Utc>| Self::Text(time.to_rfc3339_opts(SecondsFormat::Secs, true)),
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sheet() -> Sheet {
        let items = [("=1+1", -0.5), ("\t@SUM(A1)", 0.1), ("a, \"b\"", 2.0)];
        Sheet::of(&items, &[("title", &|item| item.0.into()), ("score", &|item| Cell::Number(item.1))])
    }

    #[test]
    fn csv_keeps_formulas_as_text_and_negative_numbers_as_numbers() {
        let csv = String::from_utf8(sheet().to_csv()).unwrap();
        assert_eq!(csv, "title,score\n'=1+1,-0.5\n'\t@SUM(A1),0.1\n\"a, \"\"b\"\"\",2\n");
    }

    #[test]
    fn json_is_unchanged_text_in_column_order() {
        let json = serde_json::to_string(&sheet().marked(true)).unwrap();
        assert!(json.starts_with(r#"[{"title":"=1+1","score":-0.5,"invented":true},"#), "{json}");
    }
}

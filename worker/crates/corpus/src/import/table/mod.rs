//! One reader for every table, whatever its file format and whoever exported it.
//!
//! A [`Layout`] turns a file into rows of text. The names in the header then say what the rows are
//! for ([`Role`]) and which cell holds which field.

mod cells;
mod citations;
mod columns;
mod dates;
mod delimited;
mod details;
mod documents;
mod json;
mod parquet;
mod role;
mod workbook;

use std::{fmt, ops::ControlFlow};

use csv::StringRecord;

use self::columns::{Field, Header};
pub(super) use self::{
    citations::UNDATED,
    columns::Columns,
    details::NOT_IN_CORPUS,
    role::{Role, is_needed},
};
use super::{ImportError, input::Input, intake::Intake, report::Tally, text::Reading};

/// Exports put a title, a query and blank rows above the header.
const ROWS_SEARCHED_FOR_HEADER: usize = 50;
/// Ends each item of a list that JSON or Parquet gave as a list, so that it is never split by guesswork.
const ITEM_END: char = '\u{1f}';

/// Given a row's line and its cells, or the text of a row that has no cells.
type Visit<'a> = &'a mut dyn FnMut(u64, Result<&StringRecord, &str>) -> ControlFlow<()>;

#[derive(Clone)]
enum Layout {
    Delimited { separator: u8 },
    Json { keys: Vec<String> },
    Workbook { sheet: String },
    Parquet,
}

impl Layout {
    fn candidates(input: &Input, head: &str, reading: Reading) -> Result<Vec<Self>, ImportError> {
        let refuse = |cause| Err(ImportError::unrecognised(&input.name, cause));
        Ok(match (input.head(4)?.as_slice(), head.trim_start().chars().next()) {
            (b"PAR1", _) => vec![Self::Parquet],
            ([b'P', b'K', 3, 4], _) => {
                workbook::sheets(input)?.map(|sheet| Self::Workbook { sheet }).collect()
            }
            ([0xd0, 0xcf, ..], _) => {
                return refuse("it is in Excel's old format, or has a password; save it as XLSX");
            }
            (_, None) => return refuse("it is empty"),
            (_, Some('<')) => return refuse("it is a web page, or XML other than the USPTO's full text"),
            _ if head.matches('\0').count() * 100 > head.len() => {
                return refuse("it is not text; if it is UTF-16, pass --encoding utf-16le");
            }
            _ if json::starts(head) => vec![Self::Json { keys: json::keys(input, reading)? }],
            _ => b"\t,;|".map(|separator| Self::Delimited { separator }).into(),
        })
    }

    /// Visits each row, the header included. Returns how many characters could not be decoded.
    fn rows(&self, input: &Input, reading: Reading, visit: Visit) -> Result<u64, ImportError> {
        match self {
            Self::Delimited { separator } => delimited::rows(input, *separator, reading, visit),
            Self::Json { keys } => json::rows(input, keys, reading, visit),
            Self::Workbook { sheet } => workbook::rows(input, sheet, reading.meter, visit).map(|()| 0),
            Self::Parquet => parquet::rows(input, reading.meter, visit).map(|()| 0),
        }
    }
}

pub(super) struct Table {
    pub input: Input,
    layout: Layout,
    header: Header,
    /// The header and whatever stands above it.
    leading_rows: usize,
    pub role: Role,
}

impl Table {
    /// At least one table: a workbook may have one on each sheet.
    pub fn recognise(
        input: &Input,
        head: &str,
        columns: &Columns,
        reading: Reading,
    ) -> Result<Vec<Self>, ImportError> {
        let mut tables = Vec::new();
        let mut nearest: Option<Header> = None;
        for layout in Layout::candidates(input, head, reading)? {
            let (mut leading_rows, mut found) = (0, None);
            let searched = layout.rows(input, reading, &mut |_, cells| {
                leading_rows += 1;
                if let Ok(cells) = cells {
                    let header = Header::new(cells, columns);
                    if let Some(role) = Role::of(&header) {
                        found = Some((header, role));
                    } else if nearest.as_ref().is_none_or(|nearest| header.likeness() > nearest.likeness()) {
                        nearest = Some(header);
                    }
                }
                let is_over = found.is_some() || leading_rows == ROWS_SEARCHED_FOR_HEADER;
                if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            match (found, searched) {
                (Some((header, role)), _) => {
                    let is_sheet = matches!(layout, Layout::Workbook { .. });
                    tables.push(Self { input: input.clone(), layout, header, leading_rows, role });
                    if !is_sheet {
                        break;
                    }
                }
                // Under the wrong separator, quotation marks need not pair up.
                (None, Err(ImportError::UnclosedQuote { .. }) | Ok(_)) => {}
                (None, Err(error)) => return Err(error),
            }
        }
        if !tables.is_empty() {
            return Ok(tables);
        }
        let cause = nearest.map_or_else(|| "it has no rows".to_owned(), |header| header.lack());
        Err(ImportError::unrecognised(&input.name, cause))
    }

    /// Returns how many characters could not be decoded.
    pub fn read(&self, reading: Reading, intake: &mut Intake) -> Result<u64, ImportError> {
        match self.role {
            Role::Documents | Role::Additions => documents::read(self, reading, intake),
            Role::List(list) => details::read_list(self, list, reading, intake),
            Role::Crosswalk => details::read_crosswalk(self, reading, intake),
            Role::Citations => citations::read(self, reading, intake),
        }
    }

    pub fn is_patentsview(&self) -> bool {
        ["patenttype", "patentabstract", "seriescode", "citationsequence"]
            .iter()
            .any(|name| self.header.has(name))
            || matches!(self.role, Role::List(_) | Role::Crosswalk)
    }

    pub fn has_descriptions(&self) -> bool {
        self.header.holds(Field::Description)
    }

    pub fn lists_references(&self) -> bool {
        self.role == Role::Citations || self.header.holds(Field::References)
    }

    /// The error for a table that adds to patents when there are none.
    pub fn lacks_patents(&self) -> ImportError {
        let file = &self.input.name;
        match self.role {
            _ if self.is_patentsview() => ImportError::MissingPatents { file: file.clone() },
            Role::Citations => ImportError::Empty {
                files: file.clone(),
                cause: "it lists only citations; import it together with the patents".to_owned(),
            },
            _ => ImportError::unrecognised(file, self.header.lack()),
        }
    }

    /// Visits each row below the header that is not blank. Returns how many characters could not be decoded.
    fn each_row(
        &self,
        reading: Reading,
        mut visit: impl FnMut(Result<Row, Fault>) -> Result<(), ImportError>,
    ) -> Result<u64, ImportError> {
        let (mut seen, mut outcome) = (0, Ok(()));
        let undecodable = self.layout.rows(&self.input, reading, &mut |line, cells| {
            seen += 1;
            let row = match cells {
                _ if seen <= self.leading_rows => return ControlFlow::Continue(()),
                Ok(cells) if cells.as_slice().trim().is_empty() || self.header.is(cells) => {
                    return ControlFlow::Continue(());
                }
                Ok(cells) => {
                    let row = Row { header: &self.header, cells, line };
                    let overflows = cells.len() > self.header.width()
                        && cells.iter().skip(self.header.width()).any(|cell| !cell.trim().is_empty());
                    if overflows { Err(row.fault("more cells than the header has")) } else { Ok(row) }
                }
                Err(text) => Err(Fault { line, reason: "not a JSON object", text: text.to_owned() }),
            };
            outcome = visit(row);
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        outcome.map(|()| undecodable)
    }

    /// As [`Self::each_row`], without the faulty rows. They are reported when the table is read in earnest.
    fn preview(
        &self,
        reading: Reading,
        mut visit: impl FnMut(Row) -> Result<(), Refusal>,
    ) -> Result<(), ImportError> {
        self.each_row(reading, |row| match row.map(&mut visit) {
            Ok(Err(Refusal::File(error))) => Err(*error),
            _ => Ok(()),
        })
        .map(drop)
    }

    /// As [`Self::each_row`], with faulty rows rejected and the reading carried on.
    fn take_rows(
        &self,
        reading: Reading,
        intake: &mut Intake,
        mut take: impl FnMut(Row, &mut Intake) -> Result<(), Refusal>,
    ) -> Result<u64, ImportError> {
        self.each_row(reading, |row| {
            match row.map_err(Refusal::Row).and_then(|row| take(row, intake)) {
                Ok(()) => {}
                Err(Refusal::Row(fault)) => fault.record(intake.tally()),
                Err(Refusal::File(error)) => return Err(*error),
            }
            Ok(())
        })
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let maker = [
            ("lensid", "Lens"),
            ("prioritynumbers", "Lens"),
            ("resultlink", "Google Patents"),
            ("earliestpublication", "Espacenet"),
        ]
        .into_iter()
        .find_map(|(name, maker)| self.header.has(name).then_some(maker));
        match maker {
            _ if self.is_patentsview() => write!(f, "PatentsView {}", self.role)?,
            Some(maker) => write!(f, "{maker} export")?,
            None => write!(f, "table of {}", self.role)?,
        }
        match &self.layout {
            Layout::Workbook { sheet } => write!(f, " (sheet {sheet:?})"),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
struct Row<'a> {
    header: &'a Header,
    cells: &'a StringRecord,
    line: u64,
}

impl<'a> Row<'a> {
    /// Empty if the table has no such column, or the cell holds only a word for "missing".
    fn get(self, field: Field) -> &'a str {
        let mut cells = self.header.positions(field).iter().map(|&position| self.at(Some(position)));
        cells.find(|cell| !cell.is_empty()).unwrap_or_default()
    }

    fn at(self, position: Option<usize>) -> &'a str {
        position.and_then(|position| self.cells.get(position)).map_or("", cells::value)
    }

    fn number(self, field: Field) -> Result<citecast_shared::PatentNumber, Fault> {
        let text = self.get(field);
        let reason = if text.is_empty() { "no patent number" } else { "unreadable patent number" };
        cells::number(text).ok_or_else(|| self.fault(reason))
    }

    fn fault(self, reason: &'static str) -> Fault {
        Fault { line: self.line, reason, text: self.cells.iter().collect::<Vec<_>>().join(" | ") }
    }
}

/// Why one row cannot be used.
struct Fault {
    line: u64,
    reason: &'static str,
    text: String,
}

impl Fault {
    fn record(self, tally: &mut Tally) {
        tally.reject(self.line, self.reason, &self.text);
    }
}

enum Refusal {
    Row(Fault),
    File(Box<ImportError>),
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Row(fault)
    }
}

impl From<ImportError> for Refusal {
    fn from(error: ImportError) -> Self {
        Self::File(Box::new(error))
    }
}

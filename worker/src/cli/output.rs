//! Printing results as a table, CSV or JSON.

use std::{
    io::{self, Write},
    path::Path,
};

use citecast_shared::{Cell, Sheet};
use clap::ValueEnum;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Row, Table, presets};
use serde::Serialize;

use crate::error::{Error, Result};

const INVENTED: &str = "Invented data: these patents, owners and citations are made up.";
/// Columns of text that are shorter than this are never cut.
const SHORT: u16 = 18;
/// Of a table that does not go to a terminal.
const WIDTH: u16 = 140;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Csv,
    Json,
}

impl Format {
    /// A table has room for only the columns in `brief`, or for all when that is empty.
    pub fn rows(self, sheet: &Sheet, brief: &[&str]) -> io::Result<()> {
        self.print(sheet, sheet, || table(sheet, brief))
    }

    /// One result in its three forms. `sheet` says whether it is invented.
    pub fn print(
        self,
        json: &impl Serialize,
        sheet: &Sheet,
        text: impl FnOnce() -> String,
    ) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        match self {
            Self::Table if sheet.columns.contains(&"invented") => writeln!(out, "{INVENTED}\n{}", text())?,
            Self::Table => writeln!(out, "{}", text())?,
            Self::Csv => out.write_all(&sheet.to_csv())?,
            Self::Json => writeln!(out, "{}", serde_json::to_string_pretty(json)?)?,
        }
        out.flush()
    }
}

/// A line for each row, without the columns that are empty.
pub fn table(sheet: &Sheet, brief: &[&str]) -> String {
    let names = if brief.is_empty() { &sheet.columns } else { brief };
    let places = names.iter().filter_map(|name| sheet.columns.iter().position(|column| column == name));
    let filled =
        |&place: &usize| sheet.rows.is_empty() || sheet.rows.iter().any(|row| !shown(&row[place]).is_empty());
    let places: Vec<_> = places.filter(filled).collect();
    let mut table = plain();
    table.set_header(places.iter().map(|&place| sheet.columns[place]));
    for cells in &sheet.rows {
        let mut row = Row::from(places.iter().map(|&place| shown(&cells[place])));
        row.max_height(1);
        table.add_row(row);
    }
    let widths = table.column_max_content_widths();
    for ((column, place), width) in table.column_iter_mut().zip(places).zip(widths) {
        if sheet.rows.iter().any(|row| matches!(row[place], Cell::Integer(_) | Cell::Number(_))) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        if width < SHORT {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    table.trim_fmt()
}

/// The first row, a line for each column that has a value.
pub fn fields(sheet: &Sheet) -> String {
    let mut table = plain();
    let values = sheet.rows.iter().take(1).flatten().map(shown);
    for (name, value) in sheet.columns.iter().zip(values).filter(|(_, value)| !value.is_empty()) {
        table.add_row([name.replace('_', " "), value]);
    }
    table.set_constraints([ColumnConstraint::ContentWidth]).trim_fmt()
}

fn plain() -> Table {
    let mut table = Table::new();
    let width = table.width().filter(|&width| width > 0).unwrap_or(WIDTH);
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_width(width).set_truncation_indicator("…");
    table
}

fn shown(cell: &Cell) -> String {
    match cell {
        Cell::Number(number) if number.abs() >= 10.0 => format!("{number:.1}"),
        Cell::Number(number) => format!("{number:.3}"),
        Cell::Flag(flag) => if *flag { "yes" } else { "no" }.to_owned(),
        // Imported text must not steer the terminal.
        other => other.to_string().replace(char::is_control, " "),
    }
}

/// Fails now for a path that could not be written after the work is done.
pub fn check_destination(path: &Path) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    folder.map_or(Ok(()), |folder| folder.read_dir().map(drop).map_err(Error::file(folder)))
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(path, content).map_err(Error::file(path))
}

pub fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).map_err(Error::file(path))
}

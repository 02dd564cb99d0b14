//! A sheet of an XLSX workbook as a table.

use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, DataRef, Reader, Xlsx};
use csv::StringRecord;

use super::Visit;
use crate::{
    ImportError,
    import::{
        input::{Input, Meter},
        limits::{COLUMNS, Limit},
    },
};

fn open(input: &Input, meter: Meter) -> Result<Xlsx<Cursor<Bytes>>, ImportError> {
    Xlsx::new(Cursor::new(input.bytes(meter)?)).map_err(|cause| {
        ImportError::unrecognised(&input.name, format!("it is not an XLSX workbook ({cause})"))
    })
}

pub(super) fn sheets(input: &Input) -> Result<impl Iterator<Item = String>, ImportError> {
    let workbook = open(input, &|_| ())?;
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet);
    Ok(sheets.map(|sheet| sheet.name.clone()).collect::<Vec<_>>().into_iter())
}

pub(super) fn rows(input: &Input, sheet: &str, meter: Meter, visit: Visit) -> Result<(), ImportError> {
    let damaged = |cause| ImportError::damaged(&input.name, cause);
    let mut workbook = open(input, meter)?;
    // Cell by cell, because a whole range takes memory for every cell up to the farthest one.
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut cells, mut line) = (StringRecord::new(), 0);
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let (row, column) = cell.get_position();
        if u64::from(row) + 1 != line {
            if !cells.is_empty() && visit(line, Ok(&cells)).is_break() {
                return Ok(());
            }
            cells.clear();
            line = u64::from(row) + 1;
        }
        if column as usize >= COLUMNS {
            return Err(Limit::Columns.in_file(&input.name));
        }
        cells.extend((cells.len()..column as usize).map(|_| ""));
        cells.push_field(&text(cell.get_value()));
    }
    let _ = visit(line, Ok(&cells));
    Ok(())
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(moment) => {
            let (year, month, day, ..) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        DataRef::Error(_) => String::new(),
        other => Data::from(other.clone()).to_string(),
    }
}

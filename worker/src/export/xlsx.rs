//! A sheet as an Excel workbook. Cells are typed, so text is never taken for a formula.

use chrono::Datelike;
use citecast_shared::{Cell, Sheet};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::error::{Error, Result};

/// Excel's limits, less the header row.
const MAX_ROWS: usize = 1_048_575;
const MAX_CHARACTERS: usize = 32_767;

pub fn to_xlsx(sheet: &Sheet) -> Result<Vec<u8>> {
    if sheet.rows.len() > MAX_ROWS {
        return Err(Error::TooLarge(format!("a workbook holds at most {MAX_ROWS} rows; export CSV instead")));
    }
    let mut workbook = Workbook::new();
    let page = workbook.add_worksheet();
    let (date, decimal) = (Format::new().set_num_format("yyyy-mm-dd"), Format::new().set_num_format("0.000"));
    page.write_row_with_format(0, 0, sheet.columns.iter().copied(), &Format::new().set_bold())?;
    for (row, cells) in (1..).zip(&sheet.rows) {
        for (column, cell) in (0..).zip(cells) {
            match cell {
                Cell::Integer(number) => page.write_number(row, column, *number as f64)?,
                Cell::Number(number) => page.write_number_with_format(row, column, *number, &decimal)?,
                Cell::Flag(flag) => page.write_boolean(row, column, *flag)?,
                // Excel has no dates before 1900.
                Cell::Date(day) if day.year() >= 1900 => {
                    let day = ExcelDateTime::from_ymd(day.year() as u16, day.month() as u8, day.day() as u8)?;
                    page.write_datetime_with_format(row, column, day, &date)?
                }
                text => page.write_string(
                    row,
                    column,
                    text.to_string().chars().take(MAX_CHARACTERS).collect::<String>(),
                )?,
            };
        }
    }
    page.set_freeze_panes(1, 0)?.autofilter(0, 0, sheet.rows.len() as u32, sheet.columns.len() as u16 - 1)?;
    page.set_autofit_max_width(420).autofit();
    Ok(workbook.save_to_buffer()?)
}

//! A Parquet file as a table.

use chrono::{DateTime, NaiveDate};
use csv::StringRecord;
use parquet::{
    file::reader::{FileReader, SerializedFileReader},
    record::Field,
};

use super::{ITEM_END, Visit};
use crate::{
    ImportError,
    import::input::{Input, Meter},
};

pub(super) fn rows(input: &Input, meter: Meter, visit: Visit) -> Result<(), ImportError> {
    let damaged = |cause| ImportError::damaged(&input.name, cause);
    let reader = SerializedFileReader::new(input.bytes(meter)?).map_err(damaged)?;
    let columns = reader.metadata().file_metadata().schema().get_fields();
    if visit(0, Ok(&columns.iter().map(|column| column.name()).collect())).is_break() {
        return Ok(());
    }
    for (row, line) in reader.get_row_iter(None).map_err(damaged)?.zip(1..) {
        let cells: StringRecord =
            row.map_err(damaged)?.get_column_iter().map(|(_, value)| text(value)).collect();
        if visit(line, Ok(&cells)).is_break() {
            break;
        }
    }
    Ok(())
}

fn text(value: &Field) -> String {
    let day = |day: Option<NaiveDate>| day.map(|day| day.to_string()).unwrap_or_default();
    match value {
        Field::Null => String::new(),
        Field::Str(text) => text.clone(),
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into_owned(),
        Field::Double(number) => number.to_string(),
        Field::Float(number) => number.to_string(),
        Field::Date(days) => day(NaiveDate::from_epoch_days(*days)),
        Field::TimestampMillis(time) => {
            day(DateTime::from_timestamp_millis(*time).map(|time| time.date_naive()))
        }
        Field::TimestampMicros(time) => {
            day(DateTime::from_timestamp_micros(*time).map(|time| time.date_naive()))
        }
        Field::ListInternal(list) => {
            list.elements().iter().map(|item| format!("{}{ITEM_END}", text(item))).collect()
        }
        other => other.to_string(),
    }
}

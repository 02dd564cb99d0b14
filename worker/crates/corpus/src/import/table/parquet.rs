//! A Parquet file as a table.

use arrow_array::{
    Array, RecordBatchReader,
    cast::AsArray,
    downcast_integer_array, downcast_temporal_array,
    types::{Float32Type, Float64Type},
};
use arrow_schema::DataType;
use csv::StringRecord;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};

use super::{ITEM_END, Visit};
use crate::{
    ImportError,
    import::input::{Input, Meter},
};

pub(super) fn rows(input: &Input, meter: Meter, visit: Visit) -> Result<(), ImportError> {
    // Without the writer's own schema, dictionaries and large strings all arrive as plain strings.
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let reader = ParquetRecordBatchReaderBuilder::try_new_with_options(input.bytes(meter)?, options)
        .and_then(ParquetRecordBatchReaderBuilder::build)
        .map_err(|cause| ImportError::damaged(&input.name, cause))?;
    if visit(0, Ok(&reader.schema().fields().iter().map(|field| field.name()).collect())).is_break() {
        return Ok(());
    }
    let mut line = 0;
    for batch in reader {
        let batch = batch.map_err(|cause| ImportError::damaged(&input.name, cause))?;
        for row in 0..batch.num_rows() {
            line += 1;
            let cells: StringRecord = batch.columns().iter().map(|column| text(column, row)).collect();
            if visit(line, Ok(&cells)).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn text(column: &dyn Array, row: usize) -> String {
    match column.data_type() {
        _ if column.is_null(row) => String::new(),
        DataType::Utf8 => column.as_string::<i32>().value(row).to_owned(),
        DataType::Binary => String::from_utf8_lossy(column.as_binary::<i32>().value(row)).into_owned(),
        DataType::Boolean => column.as_boolean().value(row).to_string(),
        DataType::Float32 => column.as_primitive::<Float32Type>().value(row).to_string(),
        DataType::Float64 => column.as_primitive::<Float64Type>().value(row).to_string(),
        DataType::List(_) => {
            let items = column.as_list::<i32>().value(row);
            (0..items.len()).map(|item| format!("{}{ITEM_END}", text(&items, item))).collect()
        }
        kind if kind.is_integer() => {
            downcast_integer_array!(column => column.value(row).to_string(), _ => String::new())
        }
        _ => downcast_temporal_array!(
            column => column.value_as_date(row).map(|day| day.to_string()).unwrap_or_default(),
            _ => String::new()
        ),
    }
}

//! The columns of the two kinds of stored table.

use arrow_array::{ArrayRef, RecordBatch};
use bytes::Bytes;
use parquet::{
    arrow::{ArrowWriter, arrow_reader::ParquetRecordBatchReader},
    basic::Compression,
    errors::{ParquetError, Result},
    file::properties::{EnabledStatistics, WriterProperties},
};

use super::columns::{Column, read};
use crate::{Citation, Patent, record::Record};

/// Few enough that a batch of full descriptions stays under Arrow's 2 GiB for a column.
const BATCH_ROWS: usize = 2_048;

/// Lists each column once, for both directions. A table leaves out an optional column that none of its rows fills.
macro_rules! record_columns {
    ($($name:literal => $part:ident.$field:ident,)* optional: $($rare_name:literal => $rare:ident,)*) => {
        pub(super) fn write_records(records: &[Record]) -> Result<Bytes> {
            $(let $rare = records.iter().any(|record| !record.patent.$rare.is_empty());)*
            write(records, |rows| {
                let mut columns = vec![
                    ("patent_id", Column::write(rows.iter().map(|row| &row.patent.number))),
                    ("date", Column::write(rows.iter().map(|row| &row.patent.granted))),
                    $(($name, Column::write(rows.iter().map(|row| &row.$part.$field)))),*
                ];
                $(if $rare {
                    columns.push(($rare_name, Column::write(rows.iter().map(|row| &row.patent.$rare))));
                })*
                columns
            })
        }

        pub(super) fn read_records(bytes: Bytes, is_grant: bool) -> Result<Vec<Record>> {
            let mut records = Vec::new();
            for batch in ParquetRecordBatchReader::try_new(bytes, BATCH_ROWS)? {
                let (batch, start) = (batch?, records.len());
                let keys = read(&batch, "patent_id")?.into_iter().zip(read(&batch, "date")?);
                records.extend(keys.map(|(number, date)| Record::new(Patent::new(number, date), is_grant)));
                $(for (record, value) in records[start..].iter_mut().zip(read(&batch, $name)?) {
                    record.$part.$field = value;
                })*
                $(if batch.column_by_name($rare_name).is_some() {
                    for (record, value) in records[start..].iter_mut().zip(read(&batch, $rare_name)?) {
                        record.patent.$rare = value;
                    }
                })*
            }
            Ok(records)
        }
    };
}

record_columns! {
    "filed" => patent.filed,
    "priority" => patent.priority,
    "title" => patent.title,
    "abstract" => patent.abstract_text,
    "classes" => patent.classes,
    "owners" => patent.owners,
    "inventors" => patent.inventors,
    "claims" => patent.claims,
    "claim_count" => patent.claim_count,
    "description" => patent.description,
    "references" => patent.references,
    "examiner_references" => patent.examiner_references,
    "earlier_publications" => patent.earlier_publications,
    "cited_by" => hindsight.cited_by,
    "family" => hindsight.family,
    "status" => hindsight.status,
    optional:
    "related" => related,
    "vector" => vector,
}

pub(super) fn write_citations(citations: &[Citation]) -> Result<Bytes> {
    write(citations, |rows| {
        vec![
            ("citing", Column::write(rows.iter().map(|row| &row.citing))),
            ("cited", Column::write(rows.iter().map(|row| &row.cited))),
            ("citing_date", Column::write(rows.iter().map(|row| &row.date))),
            ("by_examiner", Column::write(rows.iter().map(|row| &row.by_examiner))),
        ]
    })
}

pub(super) fn read_citations(bytes: Bytes) -> Result<Vec<Citation>> {
    let mut citations = Vec::new();
    for batch in ParquetRecordBatchReader::try_new(bytes, BATCH_ROWS)? {
        let batch = batch?;
        let pairs = read(&batch, "citing")?.into_iter().zip(read(&batch, "cited")?);
        let facts = read(&batch, "citing_date")?.into_iter().zip(read(&batch, "by_examiner")?);
        for ((citing, cited), (date, by_examiner)) in pairs.zip(facts) {
            citations.push(Citation { cited, citing, date, by_examiner });
        }
    }
    Ok(citations)
}

fn write<T>(rows: &[T], columns: impl Fn(&[T]) -> Vec<(&'static str, ArrayRef)>) -> Result<Bytes> {
    let batch = |rows| {
        let columns = columns(rows).into_iter().map(|(name, array)| (name, array, true));
        RecordBatch::try_from_iter_with_nullable(columns).map_err(ParquetError::from)
    };
    // The default names the library's version, which would change every hash on an upgrade.
    let properties = WriterProperties::builder()
        .set_created_by("citecast".to_owned())
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::None)
        .build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch(&[])?.schema(), Some(properties))?;
    for rows in rows.chunks(BATCH_ROWS) {
        writer.write(&batch(rows)?)?;
    }
    let mut file = writer.into_inner()?;
    file.shrink_to_fit();
    Ok(file.into())
}

//! A model to scores: a Parquet table for each period, with a column for each horizon and term.

use std::{ops::Range, sync::Arc};

use arrow_array::{ArrayRef, Float32Array, RecordBatch, StringArray, cast::AsArray, types::Float32Type};
use bytes::Bytes;
use citecast_corpus::{Patent, Row};
use citecast_forecast::Score;
use citecast_shared::{Horizon, Term};
use citecast_store::Key;
use parquet::arrow::{ArrowWriter, arrow_reader::ParquetRecordBatchReader};

use super::{
    Pipeline, Shard, Trained,
    parts::{Part, title},
};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// Rows between progress reports and chances to cancel.
const BATCH: usize = 2048;

impl Pipeline {
    /// For the rows of `years`, in order.
    pub fn scores(
        &self,
        trained: &Trained,
        years: &[(i32, Range<usize>)],
        progress: &Progress,
    ) -> Result<Vec<Score>> {
        let Some(model) = trained.key.as_ref().filter(|_| trained.model.card().forecasts()) else {
            return Ok(vec![Score::default(); years.iter().map(|(_, rows)| rows.len()).sum()]);
        };
        let mut parts = self.score_parts(trained);
        parts.retain(|part| years.iter().any(|(_, rows)| rows.contains(&part.work.start)));
        let shard = |part: &Part<_>| Shard::Score { model: model.clone(), file: part.file.clone() };
        self.hand_out(&parts, name, shard, || self.inputs(progress).map(drop))?;
        let mut scores = Vec::new();
        for content in self.complete_scores(trained, &parts, progress)? {
            read_parquet(content, &mut scores)?;
        }
        Ok(scores)
    }

    pub(super) fn score_shard(&self, model: &Key, file: &str, progress: &Progress) -> Result<()> {
        let trained = self.stored_model(model)?;
        let mut parts = self.score_parts(&trained);
        parts.retain(|part| part.file == file);
        self.complete_scores(&trained, &parts, progress).map(drop)
    }

    pub(super) fn score_parts(&self, trained: &Trained) -> Vec<Part<Range<usize>>> {
        let periods = self.stored.periods().into_iter();
        let parts = periods.map(|(first_day, rows)| {
            let last_grant = self.corpus().patents()[rows.end - 1].granted;
            Part {
                key: Key::new("scores", &(&trained.digest, self.inputs_on(last_grant), first_day)),
                file: format!("{first_day}.parquet"),
                weight: rows.len(),
                work: rows,
            }
        });
        parts.collect()
    }

    fn complete_scores(
        &self,
        trained: &Trained,
        parts: &[Part<Range<usize>>],
        progress: &Progress,
    ) -> Result<Vec<Bytes>> {
        self.complete(
            parts,
            progress,
            name,
            |_| self.inputs(progress),
            |inputs, range, report| {
                let rows: Vec<_> = range.clone().map(|row| Row(row as u32)).collect();
                let mut scores = Vec::with_capacity(rows.len());
                for batch in rows.chunks(BATCH) {
                    progress.check()?;
                    scores.extend(trained.model.score(inputs, batch));
                    report(scores.len() as u64, rows.len() as u64);
                }
                to_parquet(&self.corpus().patents()[range.clone()], &scores).map_err(Error::artefact)
            },
        )
    }
}

fn name(patents: usize) -> String {
    title("Scoring", patents)
}

/// Each column's name, such as `front_page_3y`, with its place in [`Score::terms`].
fn columns() -> impl Iterator<Item = (String, usize, usize)> {
    Horizon::ALL.into_iter().flat_map(|horizon| {
        Term::ALL.into_iter().enumerate().map(move |(place, term)| {
            let name = serde_json::json!(term);
            (format!("{}_{horizon}y", name.as_str().unwrap_or_default()), horizon.index(), place)
        })
    })
}

fn to_parquet(patents: &[Patent], scores: &[Score]) -> parquet::errors::Result<Vec<u8>> {
    let numbers: ArrayRef =
        Arc::new(StringArray::from_iter_values(patents.iter().map(|p| p.number.as_str())));
    let terms = columns().map(|(name, horizon, term)| {
        let values = Float32Array::from_iter_values(scores.iter().map(|score| score.terms[horizon][term]));
        (name, Arc::new(values) as ArrayRef)
    });
    let batch = RecordBatch::try_from_iter([("patent_id".to_owned(), numbers)].into_iter().chain(terms))?;
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None)?;
    writer.write(&batch)?;
    writer.into_inner()
}

fn read_parquet(content: Bytes, scores: &mut Vec<Score>) -> Result<()> {
    for batch in ParquetRecordBatchReader::try_new(content, BATCH).map_err(Error::artefact)? {
        let (batch, start) = (batch.map_err(Error::artefact)?, scores.len());
        scores.resize_with(start + batch.num_rows(), || Score { terms: Default::default() });
        for (name, horizon, term) in columns() {
            let column =
                batch.column_by_name(&name).and_then(|column| column.as_primitive_opt::<Float32Type>());
            let column =
                column.ok_or_else(|| Error::Artefact(format!("the scores have no column {name}")))?;
            for (score, &value) in scores[start..].iter_mut().zip(column.values()) {
                score.terms[horizon][term] = value;
            }
        }
    }
    Ok(())
}

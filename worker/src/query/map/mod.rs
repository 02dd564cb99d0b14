//! A map of a shortlist or a portfolio. It is for looking at, and no forecast reads it.

mod layout;
mod topics;

use citecast_neighbors::Vectors;
use citecast_shared::{Map, MapPoint, SavedList, ShortlistQuery, SortKey};

use super::Release;
use crate::{error::Result, progress::Progress};

type Point = [f32; 2];

fn squared_distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}

impl Release {
    /// Of the query's best-scoring rows, up to the size of a saved list.
    pub fn map(&self, query: &ShortlistQuery, progress: &Progress) -> Result<Map> {
        let limit = Some(SavedList::MAX_PATENTS);
        let best = ShortlistQuery { sort: SortKey::Score, reverse: false, offset: 0, limit, ..query.clone() };
        let mut rows = self.shortlist(&best, progress)?.0.rows;
        rows.retain(|row| self.corpus().row(&row.patent_id).is_some());
        let inputs = self.pipeline.inputs(progress)?;
        let places = rows.iter().filter_map(|row| self.corpus().row(&row.patent_id));
        let values = places.flat_map(|row| inputs.vectors().row(row)).copied().collect();
        let points = layout::lay_out(&Vectors::new(inputs.vectors().dim(), values));
        let titles: Vec<_> = rows.iter().map(|row| row.title.as_str()).collect();
        let (topics, memberships) = topics::find(&points, &titles);
        let points = rows.into_iter().zip(points).zip(memberships).map(|((row, [x, y]), topic)| MapPoint {
            patent_id: row.patent_id,
            title: row.title,
            x,
            y,
            topic,
            percentile: row.percentile,
        });
        Ok(Map { points: points.collect(), topics })
    }
}

//! A map of a shortlist or a portfolio. It is for looking at, and no forecast reads it.

mod layout;
mod topics;

use std::sync::{Arc, Mutex};

use citecast_corpus::Row;
use citecast_neighbors::Vectors;
use citecast_shared::{Map, MapPoint, Shortlist, ShortlistQuery, SortKey};

use super::Release;
use crate::{error::Result, progress::Progress};

/// Maps that a release remembers, so that coming back to one costs nothing.
const REMEMBERED: usize = 8;

type Point = [f32; 2];

fn squared_distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}

/// The places of the rows that were mapped most recently, oldest first.
#[derive(Default)]
pub(super) struct Layouts(Mutex<Vec<Arc<Layout>>>);

struct Layout {
    rows: Vec<Row>,
    points: Vec<Point>,
}

impl Layouts {
    fn of(&self, rows: Vec<Row>, vectors: &Vectors) -> Arc<Layout> {
        if let Some(known) = self.0.lock().unwrap().iter().find(|known| known.rows == rows) {
            return known.clone();
        }
        let points = layout::lay_out(&rows.iter().map(|&row| vectors.row(row)).collect::<Vec<_>>());
        let (layout, mut known) = (Arc::new(Layout { rows, points }), self.0.lock().unwrap());
        if known.len() == REMEMBERED {
            known.remove(0);
        }
        known.push(layout.clone());
        layout
    }
}

impl Release {
    /// Of the query's best-scoring rows, up to [`Map::MAX_POINTS`].
    pub fn map(&self, query: &ShortlistQuery, progress: &Progress) -> Result<Map> {
        let limit = Some(Map::MAX_POINTS);
        let best = ShortlistQuery { sort: SortKey::Score, reverse: false, offset: 0, limit, ..query.clone() };
        self.map_of(self.shortlist(&best, progress)?.0, progress)
    }

    pub fn map_of(&self, shortlist: Shortlist, progress: &Progress) -> Result<Map> {
        let found =
            shortlist.rows.into_iter().filter_map(|row| Some((self.corpus().row(&row.patent_id)?, row)));
        let (places, rows): (Vec<_>, Vec<_>) = found.unzip();
        let layout = self.layouts.of(places, self.pipeline.inputs(progress)?.vectors());
        let titles: Vec<_> = rows.iter().map(|row| row.title.as_str()).collect();
        let (topics, memberships) = topics::find(&layout.points, &titles);
        let points =
            rows.into_iter().zip(&layout.points).zip(memberships).map(|((row, &[x, y]), topic)| MapPoint {
                patent_id: row.patent_id,
                title: row.title,
                granted: row.granted,
                owner: row.owner,
                x,
                y,
                topic,
                percentile: row.percentile,
                in_training: row.in_training,
            });
        Ok(Map { total: shortlist.total, points: points.collect(), topics })
    }
}

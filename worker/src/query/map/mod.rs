//! A map of a shortlist or a portfolio. It is for looking at, and no forecast reads it.

mod layout;
mod topics;

use chrono::Datelike;
use citecast_corpus::Row;
use citecast_shared::{Map, MapPoint, ShortlistQuery, Topic};

use super::Release;
use crate::{error::Result, progress::Progress};

type Point = [f32; 2];

fn squared_distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}

/// For some rows in grant order: their places, and their positions among the topics.
pub(super) struct Layout {
    points: Vec<Point>,
    memberships: Vec<u8>,
    topics: Vec<Topic>,
}

impl Release {
    pub fn map(&self, query: &ShortlistQuery, progress: &Progress) -> Result<Map> {
        self.map_of(&self.ranked(query, progress)?, progress)
    }

    /// Each row comes with its forecast percentile.
    pub fn map_of(&self, ranked: &[(Row, Option<f32>)], progress: &Progress) -> Result<Map> {
        let (corpus, inputs) = (self.corpus(), self.pipeline.inputs(progress)?);
        let mut rows: Vec<_> = ranked.iter().map(|&(row, _)| row).collect();
        rows.sort_unstable();
        let layout = self.maps.get(rows.clone(), || {
            let places = layout::lay_out(&Vec::from_iter(rows.iter().map(|&row| inputs.vectors().row(row))));
            let titles: Vec<_> = rows.iter().map(|&row| corpus.patent(row).title.as_str()).collect();
            // A patent shares its landmark's topic, so that borders follow the subjects and not straight lines.
            let (points, landmarks): (Vec<_>, Vec<_>) =
                places.into_iter().map(|[own, landmark]| (own, landmark)).unzip();
            let (topics, memberships) = topics::find(&landmarks, &titles);
            Ok(Layout { points, memberships, topics })
        })?;
        let point = |&(row, percentile): &(Row, Option<f32>)| {
            let (patent, at) = (corpus.patent(row), rows.partition_point(|&earlier| earlier < row));
            let [x, y] = layout.points[at].map(|share| (share * MapPoint::SIDE).round() as u16);
            let (topic, percentile) = (layout.memberships[at], percentile.map(|percentile| percentile as u8));
            MapPoint {
                patent_id: patent.number.clone(),
                x,
                y,
                topic,
                year: patent.granted.year(),
                percentile,
            }
        };
        let is_fitted = |&row: &Row| self.model().trained_on(corpus.patent(row));
        Ok(Map {
            points: ranked.iter().map(point).collect(),
            topics: layout.topics.clone(),
            in_training: self.model().card().forecasts() && rows.iter().any(is_fitted),
        })
    }
}

//! The patents and decisions inside an offline bundle.

use citecast_shared::{
    Bundle, Collection, Contrast, ContrastQuery, Decisions, Entries, Explanation, Horizon, Later, Map,
    MapPoint, Neighbourhood, PatentDetail, PatentNumber, Percentiles, ReviewLog, Shortlist, ShortlistQuery,
    SortKey,
};
use leptos::prelude::document;
use wasm_bindgen::prelude::*;

use super::{Error, Result};
use crate::wording;

pub struct Offline {
    /// Without its entries.
    pub bundle: Bundle,
    entries: Entries,
    /// Those written into this file.
    pub(super) decisions: Decisions,
}

impl Offline {
    pub(super) fn open(bundle: &str) -> serde_json::Result<Self> {
        let decisions =
            document().get_element_by_id(Decisions::ELEMENT).and_then(|script| script.text_content());
        let mut bundle: Bundle = serde_json::from_slice(bundle.as_bytes())?;
        Ok(Self {
            entries: Entries::new(std::mem::take(&mut bundle.entries)),
            bundle,
            decisions: serde_json::from_slice(decisions.unwrap_or_default().as_bytes())?,
        })
    }

    /// This page's file again, with `decisions` written into it.
    pub fn copy_with(&self, decisions: &Decisions) -> String {
        let page = document().document_element().unwrap_throw().clone_node_with_deep(true).unwrap_throw();
        let page: web_sys::Element = page.unchecked_into();
        let part = |id: &str| page.query_selector(&format!("#{id}")).unwrap_throw().unwrap_throw();
        part("app").remove();
        let json = serde_json::to_string(decisions).unwrap_throw().replace('<', "\\u003c");
        part(Decisions::ELEMENT).set_text_content(Some(&json));
        format!("<!doctype html>{}", page.outer_html())
    }

    pub fn shortlist(&self, query: &ShortlistQuery, log: &ReviewLog) -> Shortlist {
        query.select(&self.entries, &self.bundle.categories, log).page()
    }

    pub(super) fn patent(&self, patent: &PatentNumber) -> Result<&PatentDetail> {
        self.entries.get(patent).map(|entry| &entry.detail).ok_or_else(|| not_included(patent))
    }

    /// Without masks, as a server gives it: they belong to one horizon.
    pub(super) fn neighbourhood(&self, patent: &PatentNumber) -> Result<Neighbourhood> {
        let explained = self.bundle.explanations.iter().map(|explanation| &explanation.neighbourhood);
        let mut graphs = explained.chain(&self.bundle.neighbourhoods);
        let found = graphs.find(|graph| graph.nodes.first().is_some_and(|node| node.patent_id == *patent));
        let mut graph = found.ok_or_else(|| not_included(patent))?.clone();
        graph.edges.iter_mut().for_each(|edge| edge.mask = None);
        Ok(graph)
    }

    pub(super) fn explanation(&self, patent: &PatentNumber, horizon: Horizon) -> Result<Explanation> {
        let mut explanations = self.bundle.explanations.iter();
        let found = explanations.find(|found| found.patent_id == *patent && found.horizon == horizon);
        let absent =
            || format!("This file holds no {horizon}-year evidence for this patent. The server can find it.");
        found.cloned().ok_or_else(|| Error::Missing(absent()))
    }

    pub(super) fn later(&self, patent: &PatentNumber) -> Result<Later> {
        self.bundle.later.get(patent).cloned().ok_or_else(|| not_included(patent))
    }

    pub(super) fn percentiles(&self, patents: Vec<PatentNumber>) -> Percentiles {
        let held = |patent| self.bundle.percentiles.get(&patent).map(|&percentiles| (patent, percentiles));
        patents.into_iter().filter_map(held).collect()
    }

    /// The nearest of the cohorts in this file.
    pub(super) fn contrast(&self, query: &ContrastQuery) -> Option<Contrast> {
        let held = self.bundle.contrasts.iter().filter(|held| held.horizon == query.horizon);
        held.min_by_key(|held| query.distance(held.year, held.class.as_deref())).cloned()
    }

    /// The query's rows, where the whole file's map has them.
    pub(super) fn map(&self, query: &ShortlistQuery, log: &ReviewLog) -> Map {
        let Map { points, topics, .. } = &self.bundle.map;
        let mut by_entry = vec![None; self.entries.size()];
        for point in points {
            self.entries.position(&point.patent_id).into_iter().for_each(|at| by_entry[at] = Some(point));
        }
        let selection = query.select(&self.entries, &self.bundle.categories, log);
        let point = |at: usize| {
            let percentile = self.entries.forecast(at, query.horizon).map(|(_, percentile)| percentile as u8);
            Some(MapPoint { percentile, ..by_entry[at]?.clone() })
        };
        Map {
            points: selection.by(SortKey::Score).filter_map(point).collect(),
            topics: topics.clone(),
            in_training: selection.by(SortKey::Score).any(|at| self.entries.all()[at].detail.in_training),
        }
    }
}

fn not_included(patent: &PatentNumber) -> Error {
    Error::Missing(format!("{} is not in this file.", wording::number(patent)))
}

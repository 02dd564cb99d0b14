//! The patents and decisions inside an offline bundle.

use std::{borrow::Cow, collections::BTreeMap};

use citecast_shared::{
    Bundle, Decisions, Entry, Explanation, Horizon, Later, Map, MapPoint, Neighbourhood, PatentDetail,
    PatentNumber, Percentiles, ReviewLog, ShortlistQuery, SortKey,
};
use leptos::prelude::document;
use wasm_bindgen::prelude::*;

use super::{Error, Result};
use crate::wording;

pub struct Offline {
    pub bundle: Bundle,
    /// Those written into this file.
    pub(super) decisions: Decisions,
}

impl Offline {
    pub(super) fn open(bundle: &str) -> serde_json::Result<Self> {
        let decisions =
            document().get_element_by_id(Decisions::ELEMENT).and_then(|script| script.text_content());
        Ok(Self {
            bundle: serde_json::from_str(bundle)?,
            decisions: serde_json::from_str(&decisions.unwrap_or_default())?,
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

    pub fn entries(&self, category: Option<&str>) -> Cow<'_, [Entry]> {
        let Bundle { entries, categories, .. } = &self.bundle;
        let members = entries.iter().filter(|entry| categories.admit(category, &entry.detail.patent_id));
        if category.is_some() { members.cloned().collect() } else { entries.into() }
    }

    pub(super) fn patent(&self, patent: &PatentNumber) -> Result<&PatentDetail> {
        let mut details = self.bundle.entries.iter().map(|entry| &entry.detail);
        details.find(|detail| detail.patent_id == *patent).ok_or_else(|| not_included(patent))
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

    /// The query's rows, where the whole file's map has them.
    pub(super) fn map(&self, query: &ShortlistQuery, log: &ReviewLog) -> Map {
        let best =
            ShortlistQuery { sort: SortKey::Score, reverse: false, offset: 0, limit: None, ..query.clone() };
        let shortlist = best.select_entries(&self.entries(query.category.as_deref()), log);
        let whole: BTreeMap<_, _> =
            self.bundle.map.points.iter().map(|point| (&point.patent_id, point)).collect();
        let points = shortlist.rows.iter().filter_map(|row| {
            Some(MapPoint { percentile: row.percentile, ..(*whole.get(&row.patent_id)?).clone() })
        });
        Map { total: shortlist.total, points: points.collect(), topics: self.bundle.map.topics.clone() }
    }
}

fn not_included(patent: &PatentNumber) -> Error {
    Error::Missing(format!("{} is not in this file.", wording::number(patent)))
}

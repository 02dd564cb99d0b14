//! How a list's patents have done so far, and what is expected of them.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use chrono::Datelike;
use citecast_corpus::Row;
use citecast_forecast::{Prospect, outlook};
use citecast_shared::{Competitor, Holding, Horizon, Id, Missing, Portfolio, Standing};

use super::{Release, lists::Members, overview::commonest, peers::Peers};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// The earlier grants that a patent counts as resembling.
pub(super) const CLOSEST: usize = 10;
const COMPETITORS: usize = 10;

impl Release {
    pub fn portfolio(&self, list: &Id, progress: &Progress) -> Result<Portfolio> {
        let (rows, missing) = match &*self.members(list)? {
            // A corpus that cannot be forecast is usually one owner's export.
            Members::Corpus if !self.model().card().forecasts() => {
                (self.corpus().rows().collect(), Vec::new())
            }
            Members::Corpus => {
                return Err(Error::Refused("the whole corpus is not a portfolio; save a list".into()));
            }
            Members::Portfolio { rows, missing } => (rows.clone(), missing.clone()),
            Members::Frozen(entries) => (
                entries.all().iter().filter_map(|entry| self.corpus().row(&entry.detail.patent_id)).collect(),
                Vec::new(),
            ),
        };
        self.portfolio_of(&rows, missing, progress)
    }

    pub fn portfolio_of(
        &self,
        rows: &[Row],
        missing: Vec<Missing>,
        progress: &Progress,
    ) -> Result<Portfolio> {
        let (corpus, has_cohort) = (self.corpus(), self.model().card().forecasts());
        let mut peers = HashMap::new();
        for patent in rows.iter().map(|&row| corpus.patent(row)) {
            for subclass in [None, patent.subclass()] {
                peers
                    .entry((patent.granted, subclass))
                    .or_insert_with(|| self.peers().around(patent.granted, subclass));
            }
        }
        let standings = |by_class: bool| {
            let mut standings = BTreeMap::new();
            for &row in rows {
                let patent = corpus.patent(row);
                let subclass = patent.subclass().filter(|_| by_class);
                let name = match subclass {
                    Some(subclass) => subclass.to_owned(),
                    None if by_class => continue,
                    None => patent.granted.year().to_string(),
                };
                let empty = Standing {
                    name: name.clone(),
                    patents: 0,
                    counted: 0,
                    citations: 0,
                    expected_citations: has_cohort.then_some(0.0),
                };
                let standing = standings.entry(name).or_insert(empty);
                standing.patents += 1;
                let Some(citations) = corpus.citations_so_far(row) else { continue };
                standing.counted += 1;
                standing.citations += citations;
                standing.expected_citations =
                    standing.expected_citations.map(|sum| sum + peers[&(patent.granted, subclass)].mean());
            }
            standings.into_values().collect::<Vec<_>>()
        };
        let mut classes = standings(true);
        classes.sort_by_key(|class| Reverse(class.patents));
        let outlook = if has_cohort { self.outlook(progress)? } else { &[] };
        let mut holdings: Vec<_> = rows
            .iter()
            .map(|&row| self.holding(row, &peers[&(corpus.patent(row).granted, None)], outlook))
            .collect();
        let percentile = |holding: &Holding| holding.citation_percentile.unwrap_or(-1.0);
        holdings.sort_by(|a, b| {
            percentile(b).total_cmp(&percentile(a)).then(b.citations_so_far.cmp(&a.citations_so_far))
        });
        Ok(Portfolio {
            holdings,
            missing,
            years: standings(false),
            classes,
            competitors: self.competitors(rows, progress)?,
        })
    }

    /// By row. Empty when the citations are undated or too few for one.
    fn outlook(&self, progress: &Progress) -> Result<&[Prospect]> {
        let (inputs, settings) = (self.pipeline.inputs(progress)?, &self.pipeline.recipe.settings);
        Ok(self
            .outlook
            .get_or_init(|| outlook(&inputs, self.corpus().observed_until(), settings).unwrap_or_default()))
    }

    fn holding(&self, row: Row, peers: &Peers, outlook: &[Prospect]) -> Holding {
        let patent = self.corpus().patent(row);
        let citations = self.corpus().citations_so_far(row);
        let young = Horizon::Three.closes(patent.granted) > self.corpus().observed_until();
        let forecast = self.model().forecast(&self.scores[row.index()], Horizon::Three);
        Holding {
            patent_id: patent.number.clone(),
            title: patent.title.clone(),
            granted: patent.granted,
            status: Some(self.corpus().hindsight(row).status.to_string()).filter(|status| !status.is_empty()),
            citations_so_far: citations,
            citation_percentile: citations
                .and_then(|citations| peers.percentile(citations))
                .filter(|_| self.model().card().forecasts()),
            outlook_percentile: outlook.get(row.index()).map(|prospect| prospect.percentile),
            forecast_percentile: forecast.filter(|_| young).map(|forecast| forecast.percentile),
            in_training: self.model().trained_on(patent),
        }
    }

    fn competitors(&self, rows: &[Row], progress: &Progress) -> Result<Vec<Competitor>> {
        let inputs = self.pipeline.inputs(progress)?;
        let owner = |row| self.corpus().patent(row).owner();
        let rivals = rows.iter().flat_map(|&row| {
            let closest =
                inputs.nearest().of(row).iter().take(CLOSEST).filter_map(|neighbor| owner(neighbor.row));
            closest.filter(|&name| Some(name) != owner(row)).collect::<BTreeSet<_>>()
        });
        let found = commonest(rivals, COMPETITORS).into_iter();
        Ok(found.map(|facet| Competitor { owner: facet.name, holdings: facet.patents }).collect())
    }
}

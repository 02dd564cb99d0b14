//! Where the data comes from: a server, or the offline bundle that holds this page.

mod offline;
mod server;

use citecast_shared::{
    Contrast, ContrastQuery, Explanation, Horizon, Id, Later, Map, Neighbourhood, Overview, PatentDetail,
    PatentNumber, Percentiles, Portfolio, ReviewEvent, ReviewLog, SavedList, Shortlist, ShortlistQuery,
    classifier::Categories,
};

pub use offline::Offline;
pub use server::Server;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// Worth trying again.
    #[error("The server cannot be reached.")]
    Unreachable,
    #[error("{0}")]
    Missing(String),
    #[error("{0}")]
    Refused(String),
}

pub type Result<T> = std::result::Result<T, Error>;

pub enum Source {
    Server(Server),
    Offline(Box<Offline>),
}

impl Source {
    pub fn new(bundle: Option<&str>) -> serde_json::Result<Self> {
        Ok(match bundle {
            Some(json) => Self::Offline(Box::new(Offline::open(json)?)),
            None => Self::Server(Server),
        })
    }

    /// For what only a server can do.
    pub fn server(&self) -> Option<&Server> {
        if let Self::Server(server) = self { Some(server) } else { None }
    }

    pub fn offline(&self) -> Option<&Offline> {
        if let Self::Offline(offline) = self { Some(offline) } else { None }
    }

    /// Whether an earlier grant can be opened or expanded.
    pub fn holds(&self, patent: &PatentNumber) -> bool {
        self.offline().is_none_or(|offline| offline.patent(patent).is_ok())
    }

    /// Absent until a server has been given patents.
    pub async fn overview(&self) -> Result<Option<Overview>> {
        match self {
            Self::Server(server) => server.overview().await,
            Self::Offline(offline) => Ok(Some(offline.bundle.overview.clone())),
        }
    }

    /// A server filters and counts by its own decisions; a bundle by those of `log`.
    pub async fn shortlist(&self, query: ShortlistQuery, log: ReviewLog) -> Result<Shortlist> {
        match self {
            Self::Server(server) => server.shortlist(&query).await,
            Self::Offline(offline) => {
                let limit = query.limit.or(Some(ShortlistQuery::DEFAULT_LIMIT));
                Ok(offline.shortlist(&ShortlistQuery { limit, ..query }, &log))
            }
        }
    }

    pub async fn patent(&self, patent: PatentNumber, list: Option<Id>) -> Result<PatentDetail> {
        match self {
            Self::Server(server) => server.patent(&patent, list).await,
            Self::Offline(offline) => offline.patent(&patent).cloned(),
        }
    }

    pub async fn neighbourhood(&self, patent: PatentNumber) -> Result<Neighbourhood> {
        match self {
            Self::Server(server) => server.neighbourhood(&patent).await,
            Self::Offline(offline) => offline.neighbourhood(&patent),
        }
    }

    pub async fn explanation(&self, patent: PatentNumber, horizon: Horizon) -> Result<Explanation> {
        match self {
            Self::Server(server) => server.explanation(&patent, horizon).await,
            Self::Offline(offline) => offline.explanation(&patent, horizon),
        }
    }

    pub async fn later(&self, patent: PatentNumber) -> Result<Later> {
        match self {
            Self::Server(server) => server.later(&patent).await,
            Self::Offline(offline) => offline.later(&patent),
        }
    }

    pub async fn percentiles(&self, patents: Vec<PatentNumber>) -> Result<Percentiles> {
        match self {
            Self::Server(server) => server.percentiles(patents).await,
            Self::Offline(offline) => Ok(offline.percentiles(patents)),
        }
    }

    pub async fn contrast(&self, query: ContrastQuery) -> Result<Option<Contrast>> {
        match self {
            Self::Server(server) => server.contrast(&query).await,
            Self::Offline(offline) => Ok(offline.contrast(&query)),
        }
    }

    pub async fn map(&self, query: ShortlistQuery, log: ReviewLog) -> Result<Map> {
        match self {
            Self::Server(server) => server.map(&query).await,
            Self::Offline(offline) => Ok(offline.map(&query, &log)),
        }
    }

    pub async fn categories(&self) -> Result<Categories> {
        match self {
            Self::Server(server) => server.categories().await,
            Self::Offline(offline) => Ok(offline.bundle.categories.clone()),
        }
    }

    pub async fn lists(&self) -> Result<Vec<SavedList>> {
        match self {
            Self::Server(server) => server.lists().await,
            Self::Offline(offline) => Ok(vec![offline.bundle.list.clone()]),
        }
    }

    pub async fn portfolio(&self, list: Id) -> Result<Portfolio> {
        match self {
            Self::Server(server) => server.portfolio(&list).await,
            Self::Offline(offline) => Ok(offline.bundle.portfolio.clone()),
        }
    }

    pub async fn decisions(&self, list: Id) -> Result<Vec<ReviewEvent>> {
        match self {
            Self::Server(server) => server.decisions(list).await,
            Self::Offline(offline) => Ok(offline.decisions.events.clone()),
        }
    }
}

//! Every view as a URL. Routes live in the fragment, so they also work in a file opened from disk.

use std::{fmt, str::FromStr};

use citecast_shared::{Horizon, Id, ListSource, PatentNumber, SavedList, ShortlistQuery, api::spaced};
use serde::{Deserialize, Serialize};

use crate::{explored::Colouring, mapped::Shading};

#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    pub page: Page,
    pub query: ShortlistQuery,
    pub view: View,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Page {
    Desk,
    Sheet,
    Map,
    Search,
    Classifiers,
    Lists,
    Portfolio,
    Model,
    Data,
}

/// What the page shows of the query's answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// The first row when absent.
    pub patent: Option<PatentNumber>,
    pub picture: Picture,
    pub colour: Colouring,
    /// The grants whose own neighbourhoods are drawn too, in the order they were expanded.
    #[serde(with = "spaced")]
    pub expand: Vec<PatentNumber>,
    /// The later grants that cite the patent are drawn too.
    pub citing: bool,
    pub look_alikes: bool,
    pub shading: Shading,
    /// The part of the map that is listed: a topic, or what lies within a lasso's corners.
    pub topic: Option<u8>,
    #[serde(with = "spaced")]
    pub lasso: Vec<i32>,
    /// Only the holdings with a maintenance fee due within a year.
    pub due: bool,
    pub order: Order,
    /// A case or a classifier.
    pub open: Option<Id>,
}

/// Of a portfolio's holdings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    Standing,
    Citations,
    Outlook,
    Fee,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Picture {
    #[default]
    Graph,
    Timeline,
    Table,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum InvalidRoute {
    #[error("There is no page named {0:?}.")]
    Page(String),
    #[error("A setting in the address cannot be read: {0}.")]
    Setting(#[from] serde_urlencoded::de::Error),
}

impl Page {
    const ALL: [Self; 9] = [
        Self::Desk,
        Self::Sheet,
        Self::Map,
        Self::Search,
        Self::Classifiers,
        Self::Lists,
        Self::Portfolio,
        Self::Model,
        Self::Data,
    ];

    const fn path(self) -> &'static str {
        match self {
            Self::Desk => "desk",
            Self::Sheet => "sheet",
            Self::Map => "map",
            Self::Search => "search",
            Self::Classifiers => "classifiers",
            Self::Lists => "lists",
            Self::Portfolio => "portfolio",
            Self::Model => "model",
            Self::Data => "data",
        }
    }
}

impl Route {
    pub fn to(page: Page) -> Self {
        Self {
            page,
            query: ShortlistQuery { group: true, ..ShortlistQuery::default() },
            view: View::default(),
        }
    }

    /// A saved list with every patent on its own row, at the horizon it was saved with.
    pub fn of_list(page: Page, list: &SavedList) -> Self {
        let horizon =
            if let ListSource::Shortlist(query) = &list.source { query.horizon } else { Horizon::default() };
        let query = ShortlistQuery { list: Some(list.id.clone()), horizon, ..ShortlistQuery::default() };
        Self { page, query, view: View::default() }
    }

    pub fn select(&mut self, patent: Option<PatentNumber>) {
        self.view.patent = patent;
        (self.view.expand, self.view.topic, self.view.lasso) = Default::default();
    }

    /// Changes the query, and goes back to the first row of the first page.
    pub fn filter(&mut self, change: impl FnOnce(&mut ShortlistQuery)) {
        self.query.offset = 0;
        change(&mut self.query);
        self.select(None);
    }

    fn settings(&self) -> Result<Vec<String>, fmt::Error> {
        let parts = [serde_urlencoded::to_string(&self.query), serde_urlencoded::to_string(&self.view)];
        let parts: Vec<String> = parts.into_iter().collect::<Result<_, _>>().map_err(|_| fmt::Error)?;
        Ok(parts.iter().flat_map(|part| part.split('&')).map(str::to_owned).collect())
    }
}

/// Names only the settings that differ from their defaults.
impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#/{}", self.page.path())?;
        let defaults = Self::to(self.page).settings()?;
        for (index, setting) in
            self.settings()?.iter().filter(|setting| !defaults.contains(setting)).enumerate()
        {
            write!(f, "{}{setting}", if index == 0 { '?' } else { '&' })?;
        }
        Ok(())
    }
}

impl FromStr for Route {
    type Err = InvalidRoute;

    fn from_str(fragment: &str) -> Result<Self, Self::Err> {
        let fragment = fragment.trim_start_matches(['#', '/']);
        let (path, settings) = fragment.split_once('?').unwrap_or((fragment, ""));
        let page = Page::ALL.into_iter().find(|page| path.is_empty() || page.path() == path);
        let mut query: ShortlistQuery = serde_urlencoded::from_str(settings)?;
        query.group |= !settings.split('&').any(|setting| setting.starts_with("group="));
        let page = page.ok_or_else(|| InvalidRoute::Page(path.to_owned()))?;
        Ok(Self { page, query, view: serde_urlencoded::from_str(settings)? })
    }
}

#[cfg(test)]
mod tests {
    use citecast_shared::ReviewFilter;

    use super::*;

    #[test]
    fn defaults_stay_out_of_the_address() {
        assert_eq!("".parse(), Ok(Route::to(Page::Desk)));
        for page in Page::ALL {
            assert_eq!(Route::to(page).to_string(), format!("#/{}", page.path()));
            assert_eq!(Route::to(page).to_string().parse(), Ok(Route::to(page)));
        }
    }

    #[test]
    fn a_view_survives_its_address() {
        let mut route = Route::to(Page::Desk);
        route.filter(|query| {
            query.list = Some(Id::from_random(7));
            query.text = Some("a&group=b #1? 100% é+".into());
            query.week = "2020-03-03".parse().ok();
            (query.horizon, query.review) = (Horizon::Five, Some(ReviewFilter::Undecided));
            (query.group, query.offset) = (false, 200);
        });
        route.view = View {
            patent: "7000001".parse().ok(),
            picture: Picture::Timeline,
            colour: Colouring::Owner,
            open: Some(Id::from_random(8)),
            expand: vec!["6000001".parse().unwrap(), "D500001".parse().unwrap()],
            lasso: vec![-5, 20, 300, 20, 300, 900],
            topic: Some(3),
            citing: true,
            due: true,
            ..View::default()
        };
        assert_eq!(route.to_string().parse(), Ok(route));
    }

    #[test]
    fn a_broken_address_says_what_is_wrong() {
        let problem = |fragment: &str| fragment.parse::<Route>().unwrap_err().to_string();
        assert!(problem("#/dusk").contains("dusk"));
        assert!(problem("#/desk?horizon=4").contains("3, 5 or 10"));
    }
}

//! `portfolio`, which is also what `run` prints when there is nothing to forecast.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use chrono::{Datelike, Utc};
use citecast_shared::{Holding, Horizon, Id, ListSource, NewList, Sheet};
use citecast_store::Digest;
use clap::Args;

use super::{Session, output};
use crate::{export, query::Release};

/// Numbers that `portfolio` and `bundle` name as not scored; the app shows them all.
const MISSING_SHOWN: usize = 20;

#[derive(Args)]
#[group(multiple = false)]
pub struct Portfolio {
    /// A text file of patent numbers, in any usual spelling [default: all, if they can only be explored]
    numbers: Option<PathBuf>,
    /// Part of an owner's name
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// A saved shortlist or portfolio, by the id that `citecast lists` prints
    #[arg(long, value_name = "ID")]
    list: Option<Id>,
}

impl Portfolio {
    pub fn run(self, session: &Session) -> Result<()> {
        let numbers = self.numbers.as_deref().map(numbers_in).transpose()?;
        let new = numbers.or(self.owner.map(|owner| portfolio(&owner, ListSource::Owner(owner.clone()))));
        let release = session.release()?;
        let Some(id) = save(session, &release, new)?.or(self.list) else {
            ensure!(!release.model().card().forecasts(), "name a file of patent numbers, --owner or --list");
            return print_all(session, &release, usize::MAX);
        };
        print(session, &release, &release.portfolio(&id, &session.progress)?.holdings, usize::MAX)
    }
}

/// The `most` cited grants of a corpus that can only be explored, the totals of all, and why there is no forecast.
pub fn print_all(session: &Session, release: &Release, most: usize) -> Result<()> {
    let holdings = release.portfolio(&Id::desk(), &session.progress)?.holdings;
    print(session, release, &holdings, most)?;
    let note = |text: &str| session.progress.note(text);
    if holdings.len() > most {
        note(&format!("These are {most} of {}; `citecast portfolio` prints all.", holdings.len()));
    }
    export::unknown_citations(release).into_iter().for_each(note);
    let reason = release.model().card().horizon(Horizon::Three).reason.as_deref().unwrap_or_default();
    note(&format!("No forecast, and no comparison with a cohort. {reason}"));
    note(
        "`citecast serve` and `citecast bundle` show their map; `citecast model import` can bring a model that scores them.",
    );
    Ok(())
}

fn print(session: &Session, release: &Release, holdings: &[Holding], most: usize) -> Result<()> {
    let today = Utc::now().date_naive();
    let sheet = Sheet::of(
        &holdings[..most.min(holdings.len())],
        &[
            ("patent_id", &|holding| (&holding.patent_id).into()),
            ("granted", &|holding| holding.granted.into()),
            ("status", &|holding| holding.status.as_deref().into()),
            ("citations_so_far", &|holding| holding.citations_so_far.into()),
            ("citation_percentile", &|holding| holding.citation_percentile.into()),
            ("outlook_percentile", &|holding| holding.outlook_percentile.into()),
            ("forecast_percentile", &|holding| holding.forecast_percentile.into()),
            ("computed_fee_due", &|holding| holding.next_fee(today).map(|fee| fee.due).into()),
            ("title", &|holding| holding.title.as_str().into()),
        ],
    )
    .marked(release.corpus().is_invented());
    let text = || {
        let by_age = totals(holdings, "granted", |holding| Some(holding.granted.year().to_string()));
        let by_status = totals(holdings, "status", |holding| holding.status.clone());
        let tables = [&sheet, &by_age, &by_status].into_iter().filter(|table| !table.rows.is_empty());
        tables.map(|table| output::table(table, &[])).collect::<Vec<_>>().join("\n\n")
    };
    Ok(session.options.format.print(&sheet, &sheet, text)?)
}

fn totals(holdings: &[Holding], column: &'static str, name: fn(&Holding) -> Option<String>) -> Sheet {
    let mut groups = BTreeMap::<String, (u32, Option<u32>)>::new();
    for (name, holding) in holdings.iter().filter_map(|holding| Some((name(holding)?, holding))) {
        let (patents, citations) = groups.entry(name).or_default();
        *patents += 1;
        *citations = holding.citations_so_far.map(|own| own + citations.unwrap_or(0)).or(*citations);
    }
    Sheet::of(
        &Vec::from_iter(groups),
        &[
            (column, &|(name, _)| name.as_str().into()),
            ("patents", &|&(_, (patents, _))| patents.into()),
            ("citations_so_far", &|&(_, (_, citations))| citations.into()),
        ],
    )
}

/// The id follows from the source, so asking for it again finds the same list and its decisions.
fn portfolio(name: &str, source: ListSource) -> NewList {
    NewList { id: Digest::of(&source).into(), name: name.to_owned(), source }
}

pub fn numbers_in(path: &Path) -> Result<NewList> {
    Ok(portfolio(
        &path.file_stem().unwrap_or_default().to_string_lossy(),
        ListSource::Numbers(output::read(path)?),
    ))
}

/// Saves the portfolio, if there is one, and says what it leaves out.
pub fn save(session: &Session, release: &Release, new: Option<NewList>) -> Result<Option<Id>> {
    let Some(new) = new else { return Ok(None) };
    let list = release.save_list(new, &session.progress)?;
    let missing = release.portfolio(&list.id, &session.progress)?.missing;
    let asked = list.patents as usize + missing.len();
    session.progress.note(format!("{} of {asked} scored, saved as the list {}", list.patents, list.id));
    for missing in missing.iter().take(MISSING_SHOWN) {
        session.progress.note(format!("  {:?}: {}", missing.text, missing.reason));
    }
    if missing.len() > MISSING_SHOWN {
        session.progress.note(format!("  and {} more, which the app lists", missing.len() - MISSING_SHOWN));
    }
    Ok(Some(list.id))
}

//! Files that people take away.

mod bundle;
mod caveats;
mod report;
mod xlsx;

use chrono::Utc;
use citecast_shared::{Sheet, ShortlistQuery};

pub use self::{
    bundle::bundle,
    caveats::{caveats, unknown_citations},
    report::{Report, in_words},
    xlsx::to_xlsx,
};
use crate::{error::Result, progress::Progress, query::Release};

/// Every page of a shortlist, with its decisions, and for a portfolio its standing and fees.
pub fn shortlist(release: &Release, query: &ShortlistQuery, progress: &Progress) -> Result<Sheet> {
    let all_pages = ShortlistQuery { offset: 0, limit: None, ..query.clone() };
    let (shortlist, log) = release.shortlist(&all_pages, progress)?;
    let (overview, list) = (release.overview()?, release.list_behind(query)?);
    let mut sheet =
        Sheet::shortlist(&shortlist.rows, query.horizon, overview.issuer(list.as_ref(), query.horizon), &log);
    crate::query::search::classifiers::categories(release.store())?.add_to(&mut sheet, &shortlist.rows);
    if let Some(list) = list.filter(|list| list.is_portfolio()) {
        let holdings = release.portfolio(&list.id, progress)?.holdings;
        sheet = sheet.with_holdings(&shortlist.rows, &holdings, Utc::now().date_naive());
    }
    Ok(sheet.marked(overview.corpus.invented))
}

//! Files that people take away.

mod bundle;
mod report;
mod xlsx;

use citecast_shared::{Sheet, ShortlistQuery};

pub use self::{
    bundle::bundle,
    report::{Report, in_words},
    xlsx::to_xlsx,
};
use crate::{error::Result, progress::Progress, query::Release};

/// Every page of a shortlist, with its decisions.
pub fn shortlist(release: &Release, query: &ShortlistQuery, progress: &Progress) -> Result<Sheet> {
    let all_pages = ShortlistQuery { offset: 0, limit: None, ..query.clone() };
    let (shortlist, log) = release.shortlist(&all_pages, progress)?;
    Ok(Sheet::shortlist(&shortlist.rows, query.horizon, &log).marked(release.corpus().is_invented()))
}

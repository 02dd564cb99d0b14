//! Downloads the USPTO's bulk tables and weekly grants.
//!
//! A [`Fetcher`] first makes a [`Plan`] from a service's own listing, so that the size can be stated,
//! and then downloads whatever the cache lacks. Everything here blocks.

mod client;
mod download;
mod error;
mod listing;
mod options;
mod plan;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use citecast_corpus::Years;

use self::{client::Client, listing::RemoteFile};
pub use self::{error::FetchError, options::FetchOptions, plan::Plan};

const TABLES_PRODUCT: &str = "PVGPATDIS";
const CLAIMS_PRODUCT: &str = "PVGPATTXT";
const WEEKS_PRODUCT: &str = "PTGRXML";

pub struct Fetcher {
    client: Client,
    options: FetchOptions,
    folder: PathBuf,
}

impl Fetcher {
    /// Downloads are kept in `data/downloads`, unless the options name another folder.
    pub fn new(options: &FetchOptions, data: &Path) -> Result<Self, FetchError> {
        let folder = options.downloads.clone().unwrap_or_else(|| data.join("downloads"));
        Ok(Self { client: Client::new(options)?, options: options.clone(), folder })
    }

    /// The PatentsView tables: the portal's with a key, and otherwise Zenodo's, which end with 2024.
    /// `years` limits only the claims, which come in a file for each year.
    pub fn tables(&self, claims: bool, years: Option<Years>) -> Result<Plan, FetchError> {
        let FetchOptions { zenodo_url, portal_url, .. } = &self.options;
        let (service, listed) = if self.client.has_key() {
            let mut listed = listing::portal(&self.client, portal_url, TABLES_PRODUCT, None)?;
            if claims {
                listed.extend(listing::portal(&self.client, portal_url, CLAIMS_PRODUCT, None)?);
            }
            (listing::PORTAL, listed)
        } else {
            (listing::ZENODO, listing::zenodo(&self.client, zenodo_url)?)
        };
        let mut files = plan::choose_tables(service, &listed)?;
        if claims {
            files.extend(plan::choose_claims(service, &listed, years)?);
        }
        Ok(self.plan(service, files))
    }

    /// The weekly files of the grants after `day`, oldest first.
    pub fn weeks_after(&self, day: NaiveDate) -> Result<Plan, FetchError> {
        if !self.client.has_key() {
            return Err(FetchError::NoKey);
        }
        let listed = listing::portal(&self.client, &self.options.portal_url, WEEKS_PRODUCT, Some(day))?;
        Ok(self.plan(listing::PORTAL, plan::choose_weeks(listed, day)))
    }

    fn plan(&self, service: &'static str, files: Vec<RemoteFile>) -> Plan {
        let missing_bytes = files.iter().map(|file| download::missing_bytes(file, &self.folder)).sum();
        Plan { service, files, missing_bytes, folder: self.folder.clone() }
    }

    /// Returns the path of each file in the plan. `progress` is told the bytes on disk and the total.
    pub fn download(
        &self,
        plan: &Plan,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Result<Vec<PathBuf>, FetchError> {
        let _lock = download::lock(&self.folder)?;
        let (mut before, total) = (0, plan.total_bytes());
        let mut paths = Vec::new();
        for file in &plan.files {
            paths.push(download::fetch(&self.client, file, &self.folder, &|bytes| {
                progress(before + bytes, total)
            })?);
            before += file.bytes;
        }
        Ok(paths)
    }
}

//! Which of the listed files are needed. Only names of a known form are chosen, so a listing cannot
//! steer a download out of its folder.

use std::{collections::BTreeMap, fmt, path::PathBuf};

use chrono::NaiveDate;
use citecast_corpus::Years;

use crate::{FetchError, listing::RemoteFile};

const REQUIRED: [&str; 3] = ["g_patent", "g_patent_abstract", "g_us_patent_citation"];
/// Each group is taken only if all of it is listed.
const OPTIONAL: [&[&str]; 6] = [
    &["g_application"],
    &["g_cpc_at_issue"],
    &["g_cpc_current"],
    &["g_assignee_disambiguated"],
    &["g_inventor_disambiguated"],
    &["g_us_application_citation", "pg_granted_pgpubs_crosswalk"],
];

/// Files to download. Displays as a sentence that states their size.
#[derive(Debug)]
pub struct Plan {
    pub(crate) service: &'static str,
    pub(crate) files: Vec<RemoteFile>,
    pub(crate) missing_bytes: u64,
    pub(crate) folder: PathBuf,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(crate) fn total_bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (service, folder) = (self.service, self.folder.display());
        match self.files.len() {
            0 => return write!(f, "Nothing newer is listed by {service}."),
            1 => write!(f, "1 file")?,
            count => write!(f, "{count} files")?,
        }
        write!(f, " from {service}, {} in all: ", size(self.total_bytes()))?;
        match self.missing_bytes {
            0 => write!(f, "already in {folder}."),
            missing => write!(f, "{} to download into {folder}.", size(missing)),
        }
    }
}

fn size(bytes: u64) -> String {
    let units = [("GB", 1e9), ("MB", 1e6)];
    let (unit, scale) = units.into_iter().find(|&(_, scale)| bytes as f64 >= scale).unwrap_or(("kB", 1e3));
    format!("{:.1} {unit}", bytes as f64 / scale)
}

pub(crate) fn choose_tables(
    service: &'static str,
    listed: &[RemoteFile],
) -> Result<Vec<RemoteFile>, FetchError> {
    let find = |table: &&str| {
        let what = format!("{table}.tsv.zip");
        listed.iter().find(|file| file.name == what).cloned().ok_or(FetchError::Unlisted { service, what })
    };
    let all = |group: &[&str]| group.iter().map(find).collect::<Result<Vec<_>, _>>();
    Ok(all(&REQUIRED)?.into_iter().chain(OPTIONAL.into_iter().flat_map(all).flatten()).collect())
}

pub(crate) fn choose_claims(
    service: &'static str,
    listed: &[RemoteFile],
    years: Option<Years>,
) -> Result<Vec<RemoteFile>, FetchError> {
    let year = |name: &str| name.strip_prefix("g_claims_")?.strip_suffix(".tsv.zip")?.parse::<i32>().ok();
    let is_wanted = |file: &&RemoteFile| {
        year(&file.name).is_some_and(|year| years.is_none_or(|years| years.contains(year)))
    };
    let by_name: BTreeMap<_, _> = listed.iter().filter(is_wanted).map(|file| (&file.name, file)).collect();
    let files: Vec<_> = by_name.into_values().cloned().collect();
    let what = "the claims of those years; leave out --claims".to_owned();
    if files.is_empty() { Err(FetchError::Unlisted { service, what }) } else { Ok(files) }
}

/// One file for each week after `day`: `ipgYYMMDD.zip`, or its newest revision `ipgYYMMDD_rN.zip`.
pub(crate) fn choose_weeks(listed: Vec<RemoteFile>, day: NaiveDate) -> Vec<RemoteFile> {
    let edition = |name: &str| {
        let stem = name.strip_prefix("ipg")?.strip_suffix(".zip")?;
        let (week, revision) = stem.split_once("_r").unwrap_or((stem, "0"));
        Some((NaiveDate::parse_from_str(week, "%y%m%d").ok()?, revision.parse::<u32>().ok()?))
    };
    let editions: BTreeMap<_, _> =
        listed.into_iter().filter_map(|file| Some((edition(&file.name)?, file))).collect();
    let newest: BTreeMap<_, _> = editions.into_iter().map(|((week, _), file)| (week, file)).collect();
    newest.into_iter().filter(|&(week, _)| week > day).map(|(_, file)| file).collect()
}

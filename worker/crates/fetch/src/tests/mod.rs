//! Downloads from stand-ins that behave as the services are documented to.

mod server;

use std::fs;

use citecast_corpus::{ImportOptions, import, invent, write_patentsview};
use tempfile::TempDir;

use self::server::{Files, KEY, Reply, Server, portal, read, zenodo};
use super::*;

const TABLES: [&str; 3] = ["g_patent.tsv.zip", "g_patent_abstract.tsv.zip", "g_us_patent_citation.tsv.zip"];

fn named(names: &[&str]) -> Files {
    names.iter().map(|&name| (name.to_owned(), name.repeat(20).into_bytes())).collect()
}

fn options(server: &Server, key: Option<&str>) -> FetchOptions {
    let (zenodo_url, portal_url) = (server.url.clone(), server.url.clone());
    FetchOptions { uspto_key: key.map(str::to_owned), zenodo_url, portal_url, ..FetchOptions::default() }
}

fn fetcher(server: &Server, key: Option<&str>) -> (Fetcher, TempDir) {
    let folder = TempDir::new().unwrap();
    (Fetcher::new(&options(server, key), folder.path()).unwrap(), folder)
}

fn download_tables(fetcher: &Fetcher) -> Result<Vec<PathBuf>, FetchError> {
    fetcher.download(&fetcher.tables(false, None)?, &|done, total| assert!(done <= total))
}

#[test]
fn tables_arrive_without_a_key_import_and_are_not_fetched_twice() {
    let (corpus, written) = (invent(120, 1), TempDir::new().unwrap());
    write_patentsview(&corpus, written.path()).unwrap();
    let paths: Vec<_> = fs::read_dir(&written).unwrap().map(|entry| entry.unwrap().path()).collect();
    let server =
        zenodo([read(&paths), named(&["g_figures.tsv.zip", "../g_claims_1.tsv.zip"])].concat(), |_| ());
    let (fetcher, _folder) = fetcher(&server, None);
    assert!(fetcher.tables(false, None).unwrap().to_string().starts_with("7 files from Zenodo"));
    let paths = download_tables(&fetcher).unwrap();
    let report = import(&paths, &ImportOptions::default(), None, &|_, _| ()).unwrap().report;
    assert_eq!((report.patents, report.citations), (corpus.len(), corpus.citation_count()));

    let requests = server.requests().len();
    assert_eq!(download_tables(&fetcher).unwrap(), paths);
    assert_eq!(server.requests().len(), requests + 1, "only the listing");
    assert!(fetcher.tables(false, None).unwrap().to_string().contains("already in"));
}

#[test]
fn a_dropped_connection_resumes_within_a_run_and_in_the_next() {
    let mut drops = 6;
    let server = zenodo(named(&TABLES), move |reply| {
        if drops > 0 {
            (drops, reply.cut) = (drops - 1, 10);
        }
    });
    let (fetcher, _folder) = fetcher(&server, None);
    assert!(matches!(download_tables(&fetcher), Err(FetchError::Network { .. })));
    assert_eq!(read(&download_tables(&fetcher).unwrap()), named(&TABLES));
    let ranges: Vec<_> =
        server.requests().iter().filter_map(|request| request.headers.get("range").cloned()).collect();
    assert_eq!(ranges, [10, 20, 30, 40, 50, 60].map(|start| format!("bytes={start}-")));
}

#[test]
fn a_server_that_cannot_resume_starts_the_file_again() {
    let (mut cut, whole) = (10, named(&TABLES).remove(0).1);
    let server = zenodo(named(&TABLES), move |reply| {
        reply.cut = std::mem::replace(&mut cut, usize::MAX);
        if reply.status == 206 {
            *reply = Reply::new(200, whole.clone());
        }
    });
    let (fetcher, _folder) = fetcher(&server, None);
    assert_eq!(read(&download_tables(&fetcher).unwrap()), named(&TABLES));
}

#[test]
fn a_wrong_checksum_leaves_nothing_behind() {
    let mut damage = 1;
    let server = zenodo(named(&TABLES), move |reply| reply.body[0] ^= std::mem::take(&mut damage));
    let (fetcher, _folder) = fetcher(&server, None);
    assert!(matches!(download_tables(&fetcher), Err(FetchError::Corrupt(name)) if name == TABLES[0]));
    assert_eq!(read(&download_tables(&fetcher).unwrap()), named(&TABLES));
}

#[test]
fn a_short_wait_is_sat_out_and_a_long_one_is_a_quota() {
    let mut waits = vec![86_400, 0, 0];
    let server = zenodo(named(&TABLES), move |reply| {
        if let Some(seconds) = waits.pop() {
            *reply = Reply::with_header(429, format!("Retry-After: {seconds}"));
        }
    });
    let (fetcher, _folder) = fetcher(&server, None);
    assert!(matches!(download_tables(&fetcher), Err(FetchError::Quota(_))));
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_missing_table_is_named_before_anything_is_downloaded() {
    let server = zenodo(named(&TABLES[..2]), |_| ());
    let error = download_tables(&fetcher(&server, None).0).unwrap_err();
    assert_eq!(error.to_string(), "Zenodo does not list g_us_patent_citation.tsv.zip");
}

#[test]
fn claims_come_only_for_the_years_asked() {
    let (portal, _storage) =
        portal([named(&TABLES), named(&["g_claims_2019.tsv.zip", "g_claims_2020.tsv.zip"])].concat());
    let plan = fetcher(&portal, Some(KEY)).0.tables(true, "2020".parse().ok()).unwrap();
    assert!(plan.files[TABLES.len()..].iter().map(|file| &file.name).eq(["g_claims_2020.tsv.zip"]));
}

#[test]
fn weeks_come_in_order_and_the_key_stays_with_the_portal() {
    let listed = ["ipg250121.zip", "grant.dtd", "ipg250114_r1.zip", "ipg250114.zip", "ipg250107.zip"];
    let (portal, storage) = portal(named(&listed));
    let (fetcher, _folder) = fetcher(&portal, Some(KEY));
    let plan = fetcher.weeks_after("2025-01-07".parse().unwrap()).unwrap();
    assert_eq!(
        read(&fetcher.download(&plan, &|_, _| ()).unwrap()),
        named(&["ipg250114_r1.zip", "ipg250121.zip"])
    );
    let sent = storage.requests();
    assert!(sent.len() == 2 && sent.iter().all(|request| !request.headers.contains_key("x-api-key")));
    assert!(fetcher.weeks_after("2025-01-21".parse().unwrap()).unwrap().is_empty());
}

#[test]
fn weeks_need_a_good_key() {
    let (portal, _storage) = portal(Vec::new());
    let weeks = |key| fetcher(&portal, key).0.weeks_after(NaiveDate::default());
    assert!(matches!(weeks(None), Err(FetchError::NoKey)));
    assert!(matches!(weeks(Some("another")), Err(FetchError::BadKey)));
    assert!(weeks(Some(KEY)).unwrap().is_empty());
}

#[test]
fn two_downloads_never_share_a_folder() {
    let server = zenodo(named(&TABLES), |_| ());
    let (fetcher, _folder) = fetcher(&server, None);
    let _held = download::lock(&fetcher.folder).unwrap();
    assert!(matches!(download_tables(&fetcher), Err(FetchError::Busy(_))));
}

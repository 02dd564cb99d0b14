//! Bad input gets one message that names the cause, and earlier data stays whole.

use std::fs;

use citecast_corpus::write_patentsview;

use crate::{
    fixture,
    harness::{Site, copy_folder, tables},
};

#[test]
fn a_failed_import_names_the_file_and_changes_nothing() {
    let site = Site::scored();
    let before = (site.json(&["status"]), site.ok(&["shortlist"]));

    copy_folder(&tables(), &site.path("cut"));
    let zip = site.path("cut/g_us_patent_citation.tsv.zip");
    let whole = fs::read(&zip).unwrap();
    fs::write(&zip, &whole[..whole.len() / 2]).unwrap();
    assert!(site.error(&["run", "cut"]).contains("g_us_patent_citation.tsv.zip"));
    assert!(site.error(&["run", "nowhere"]).contains("nowhere"));
    fs::write(site.path("empty.csv"), "").unwrap();
    assert!(site.error(&["import", "empty.csv"]).contains("empty.csv"));

    assert_eq!((site.json(&["status"]), site.ok(&["shortlist"])), before);
}

#[test]
fn a_missing_table_is_named() {
    let site = Site::empty();
    copy_folder(&tables(), &site.path("tables"));
    fs::remove_file(site.path("tables/g_patent.tsv.zip")).unwrap();
    assert!(site.error(&["run", "tables"]).contains("g_patent"));
    assert_eq!(site.json(&["status"])["patents"], 0);
}

#[test]
fn too_few_patents_are_refused_before_anything_is_embedded() {
    let site = Site::empty();
    write_patentsview(&fixture::until("2006-02-01".parse().unwrap()), &site.path("few")).unwrap();
    let message = site.error(&["run", "few"]);
    assert!(message.starts_with("few: too few"), "{message}");
    assert_eq!(site.json(&["status"])["patents"], 0);
}

#[test]
fn questions_that_cannot_be_answered_say_why() {
    assert!(Site::empty().error(&["shortlist"]).contains("citecast run"));
    let site = Site::scored();
    assert!(site.error(&["show", "1234567"]).contains("1234567 is not among"));
    assert!(site.error(&["backtest", "--test-years", "2023"]).contains("2023 cannot be back-tested"));
    assert!(site.error(&["backtest", "--scores", "nowhere/s.csv"]).contains("nowhere"));
    assert!(site.error(&["shortlist", "--list", "other"]).contains("no list"));
}

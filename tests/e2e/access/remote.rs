//! `--server`: commands in a folder that has no data.

use std::fs;

use citecast_shared::{Decisions, Id, Verdict};

use super::{SIGN_IN, token};
use crate::{
    fixture::PATENTS,
    harness::{MARKUP_PATENT, Site, tables, text},
    review::event,
};

fn through<'a>(url: &'a str, token: &'a str, command: &[&'a str]) -> Vec<&'a str> {
    [command, &["--server", url, "--token", token]].concat()
}

#[test]
fn a_command_prints_the_same_through_a_server() {
    let (site, laptop) = (Site::scored(), Site::empty());
    let server = site.serve_with(SIGN_IN);
    let ann = token(&site, "Ann", "reviewer");
    let remote = |command: &[&'static str]| through(&server.url, &ann, command);

    let events = vec![event("a", &Id::desk(), &MARKUP_PATENT.parse().unwrap(), Verdict::Keep, "=1+1")];
    let decisions = serde_json::to_string(&Decisions { events, ..Decisions::default() }).unwrap();
    fs::write(laptop.path("decisions.json"), decisions).unwrap();
    assert_eq!(laptop.json(&remote(&["merge", "decisions.json"]))["added"], 1);
    laptop.ok(&remote(&["shortlist", "--year", "2020", "--save", "First pass", "--out", "list.xlsx"]));
    laptop.ok(&remote(&["bundle", "--top", "2", "--out", "bundle.html"]));
    assert!(fs::read(laptop.path("list.xlsx")).unwrap().starts_with(b"PK"));
    assert!(fs::read_to_string(laptop.path("bundle.html")).unwrap().contains("citecast-bundle"));

    for command in [
        &["status"][..],
        &["lists"],
        &["show", MARKUP_PATENT],
        &["explain", MARKUP_PATENT],
        &["shortlist", "--all"],
        &["shortlist", "--all", "--format", "csv"],
        &["shortlist", "--all", "--format", "json"],
        &["search", "valve", "--ranking", "words"],
    ] {
        assert_eq!(laptop.ok(&remote(command)), site.ok(command), "{command:?}");
    }

    fs::write(laptop.path("claims.txt"), "1. A valve.").unwrap();
    laptop.ok(&remote(&["case", "new", "17/123,456", "claims.txt"]));
    laptop.ok(&remote(&["search", "--case", "17/123,456"]));
    assert_eq!(laptop.json(&remote(&["case", "list"]))[0]["searches"], 1);
    assert!(laptop.error(&remote(&["token", "list"])).contains("needs the admin role"));
    assert!(!laptop.path("citecast-data").exists());
}

#[test]
fn an_admin_imports_and_manages_tokens_from_elsewhere() {
    let (site, laptop, tables) = (Site::empty(), Site::empty(), tables());
    let server = site.serve_with(SIGN_IN);
    let admin = token(&site, "Root", "admin");
    let printed = laptop.json(&through(&server.url, &admin, &["run", text(&tables)]));
    assert_eq!(
        (printed.as_array().unwrap().len(), &site.json(&["status"])["patents"]),
        (25, &PATENTS.into())
    );

    let ann = laptop.ok(&through(&server.url, &admin, &["token", "create", "Ann"]));
    let jobs = laptop.ok(&through(&server.url, &ann, &["jobs", "list"]));
    assert!(jobs.contains("import"), "{jobs}");
    laptop.ok(&through(&server.url, &admin, &["token", "revoke", "Ann"]));
    assert!(laptop.error(&through(&server.url, &ann, &["status"])).contains("CITECAST_TOKEN"));
}

#[test]
fn what_cannot_go_through_a_server_is_refused_before_anything_is_sent() {
    let (site, laptop) = (Site::empty(), Site::empty());
    let server = site.serve_with(SIGN_IN);
    for command in [
        &["backtest"][..],
        &["model", "list"],
        &["import", "a.csv"],
        &["run", "--class", "A61"],
        &["shortlist", "--cohort", "corpus"],
        &["serve", "--listen", "127.0.0.1:0"],
    ] {
        let error = laptop.error(&through(&server.url, "secret", command));
        assert!(error.contains("cannot go through --server"), "{command:?}: {error}");
    }
    assert!(!server.log().contains("/api/") && !laptop.path("citecast-data").exists());
}

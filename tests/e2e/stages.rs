//! What is computed, and what is not computed again.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::Stdio,
    time::SystemTime,
};

use citecast_corpus::write_patentsview;
use serde_json::Value;
use walkdir::WalkDir;

use crate::{
    fixture,
    harness::{Site, tables, text},
};

fn artefacts(site: &Site, stage: &str) -> BTreeMap<PathBuf, SystemTime> {
    let entries =
        WalkDir::new(site.path("citecast-data/artefacts").join(stage)).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().to_owned(), file.metadata().unwrap().modified().unwrap())).collect()
}

fn scores(site: &Site) -> BTreeMap<String, Value> {
    let rows = site.json(&["shortlist", "--all-years", "--all"]);
    rows.as_array().unwrap().iter().map(|row| (row["patent_id"].to_string(), row["score"].clone())).collect()
}

#[test]
fn a_second_run_prints_the_same_and_redoes_nothing() {
    let site = Site::scored();
    let before = artefacts(&site, "");
    let again = site.run(&["run", text(&tables())]);
    assert_eq!(again.stdout, site.ok(&["shortlist"]));
    assert!(!again.stderr.contains("done in"), "{}", again.stderr);
    assert_eq!(artefacts(&site, ""), before);
}

#[test]
fn a_killed_run_resumes_to_the_same_scores() {
    let site = Site::empty();
    let mut run =
        site.command(&["run", text(&tables())]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.starts_with("Embedding") && line.contains("done")));
    run.kill().unwrap();
    run.wait().unwrap();

    let embedded = artefacts(&site, "vectors");
    assert_eq!(scores(&site), scores(&Site::scored()));
    assert_eq!(artefacts(&site, "vectors"), embedded);
}

#[test]
fn a_damaged_result_is_named_and_computed_again() {
    let site = Site::scored();
    let before = scores(&site);
    let is_2024 = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("2024.");
    for path in artefacts(&site, "scores").into_keys().filter(is_2024) {
        fs::write(path, "not Parquet").unwrap();
    }
    let stderr = site.run(&["shortlist"]).stderr;
    assert!(stderr.contains("scores/2024.") && stderr.contains("is damaged"), "{stderr}");
    assert_eq!(scores(&site), before);
}

#[test]
fn later_grants_keep_the_model_and_every_earlier_score() {
    let site = Site::empty();
    write_patentsview(&fixture::until("2024-06-30".parse().unwrap()), &site.path("june")).unwrap();
    site.ok(&["import", "june"]);
    let (in_june, models) = (scores(&site), artefacts(&site, "models"));

    site.ok(&["import", text(&tables())]);
    let mut in_december = scores(&site);
    assert_eq!(artefacts(&site, "models"), models);
    assert_eq!(in_december, scores(&Site::scored()));
    assert!(in_december.len() > in_june.len());
    in_december.retain(|patent, _| in_june.contains_key(patent));
    assert_eq!(in_december, in_june);
}

#[test]
fn choices_are_remembered_from_run_alone() {
    let site = Site::scored();
    site.ok(&["shortlist", "--cohort", "corpus"]);
    assert_eq!(site.json(&["status"])["cohort"], "class");
    let embedded = artefacts(&site, "vectors");
    let printed = site.ok(&["run", "--cohort", "corpus", "--model", "named"]);
    assert_eq!(site.json(&["status"])["cohort"], "corpus");
    assert_eq!(site.ok(&["shortlist"]), printed);
    assert_eq!(artefacts(&site, "vectors"), embedded);
}

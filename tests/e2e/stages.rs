//! What is computed, and what is not computed again.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::Stdio,
};

use citecast_corpus::write_patentsview;

use crate::{
    fixture,
    harness::{Site, assert_close, tables, text},
};

#[test]
fn a_second_run_prints_the_same_and_redoes_nothing() {
    let site = Site::scored();
    let before = site.artefacts("");
    let again = site.run(&["run", text(&tables())]);
    assert_eq!(again.stdout, site.ok(&["shortlist"]));
    assert!(!again.stderr.contains("done in"), "{}", again.stderr);
    assert_eq!(site.artefacts(""), before);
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

    let embedded = site.artefacts("vectors");
    assert_eq!(site.scores(), Site::scored().scores());
    assert_eq!(site.artefacts("vectors"), embedded);
}

#[test]
fn a_damaged_result_is_named_and_computed_again() {
    let site = Site::scored();
    let before = site.scores();
    let is_2024 = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("2024-");
    for path in site.artefacts("scores").into_keys().filter(is_2024) {
        fs::write(path, "not Parquet").unwrap();
    }
    let stderr = site.run(&["shortlist"]).stderr;
    assert!(stderr.contains("scores/2024-") && stderr.contains("is damaged"), "{stderr}");
    assert_eq!(site.scores(), before);
}

#[test]
fn later_grants_keep_the_model_and_every_earlier_score() {
    let site = Site::empty();
    write_patentsview(&fixture::until("2024-06-30".parse().unwrap()), &site.path("june")).unwrap();
    site.ok(&["run", "june"]);
    let (in_june, models) = (site.scores(), site.json(&["model", "list"]));

    site.ok(&["import", text(&tables())]);
    let mut in_december = site.scores();
    assert_eq!(site.json(&["model", "list"]), models);
    assert_close(&in_december, &Site::scored().scores());
    assert!(in_december.len() > in_june.len());
    in_december.retain(|patent, _| in_june.contains_key(patent));
    assert_eq!(in_december, in_june);
}

#[test]
fn choices_are_remembered_from_run_alone() {
    let site = Site::scored();
    site.ok(&["shortlist", "--cohort", "corpus"]);
    assert_eq!(site.json(&["status"])["cohort"], "class");
    let embedded = site.artefacts("vectors");
    let printed = site.ok(&["run", "--cohort", "corpus", "--model", "named"]);
    assert_eq!(site.json(&["status"])["cohort"], "corpus");
    assert_eq!(site.ok(&["shortlist"]), printed);
    assert_eq!(site.artefacts("vectors"), embedded);
}

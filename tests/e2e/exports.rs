//! A user's own files: an export that cannot train a model, and a table with ready-made vectors.

use std::{fs, iter};

use citecast_neighbors::Vectors;
use citecast_shared::{Cell, Sheet};

use crate::{
    fixture::{CORPUS, PATENTS},
    harness::Site,
};

/// Every fifteenth patent, as one owner's Lens export.
pub fn write_lens_export(site: &Site) -> usize {
    let rows: Vec<_> = CORPUS.rows().step_by(15).collect();
    let patent = |row: &_| CORPUS.patent(*row);
    let sheet = Sheet::of(
        &rows,
        &[
            ("Display Key", &|row| Cell::Text(format!("US {} B2", patent(row).number))),
            ("Publication Date", &|row| patent(row).granted.into()),
            ("Title", &|row| patent(row).title.as_str().into()),
            ("Abstract", &|row| patent(row).abstract_text.as_str().into()),
            ("Applicants", &|_| "EREWHON PUMPS".into()),
            ("Cited by Patent Count", &|&row| CORPUS.citations(row).len().into()),
            ("Legal Status", &|row| if row.0 < 300 { "EXPIRED" } else { "ACTIVE" }.into()),
        ],
    );
    fs::write(site.path("lens.csv"), sheet.to_csv_for_spreadsheets()).unwrap();
    rows.len()
}

#[test]
fn one_owners_export_gives_a_portfolio_and_no_cohort_claim() {
    let site = Site::empty();
    let patents = write_lens_export(&site);
    let run = site.run(&["run", "lens.csv"]);
    assert!(run.stderr.contains("No forecast") && !run.stderr.contains("Training"), "{}", run.stderr);
    let has_total =
        |start: [&str; 2]| run.stdout.lines().any(|line| line.split_whitespace().take(2).eq(start));
    assert!(has_total(["expired", "20"]) && has_total(["active", "40"]), "{}", run.stdout);
    assert!(!run.stdout.contains("percentile"), "{}", run.stdout);

    let holdings = site.json(&["portfolio"]);
    let holdings = holdings.as_array().unwrap();
    assert_eq!(holdings.len(), patents);
    assert!(holdings.is_sorted_by(|a, b| a["citations_so_far"].as_u64() >= b["citations_so_far"].as_u64()));
    let rows = site.json(&["shortlist", "--all"]);
    assert!(rows.as_array().unwrap().iter().map(|row| &row["score"]).all(|score| score.is_null()));
    assert_eq!(rows.as_array().unwrap().len(), patents);
    assert!(site.error(&["explain", holdings[0]["patent_id"].as_str().unwrap()]).contains("several owners"));
    assert_eq!(site.json(&["status"])["scored"], false);
    assert!(site.error(&["model", "export", "model.safetensors"]).contains("no model"));
}

#[test]
fn an_export_without_citations_does_not_call_its_patents_uncited() {
    let site = Site::empty();
    fs::write(
        site.path("own.csv"),
        "Number,Granted,Title\n7000001,2010-01-05,Pump\n7000002,2011-01-04,Fan\n",
    )
    .unwrap();
    assert!(site.run(&["run", "own.csv"]).stderr.contains("unknown, not zero"));
    for rows in ["portfolio", "shortlist"].map(|command| site.json(&[command])) {
        assert_eq!(rows[0].get("citations_so_far"), Some(&serde_json::Value::Null));
    }
    assert!(site.json(&["show", "7000001"])["citations_so_far"].is_null());
}

#[test]
fn ready_made_vectors_stand_in_for_the_encoder() {
    let site = Site::empty();
    // Newest first, so that the table's order is not the corpus's.
    let patents: Vec<_> = CORPUS.patents().iter().rev().collect();
    let table = Sheet::of(
        &patents,
        &[
            ("number", &|patent| (&patent.number).into()),
            ("granted", &|patent| patent.granted.into()),
            ("title", &|patent| patent.title.as_str().into()),
        ],
    );
    let citations = Sheet::of(
        &CORPUS.rows().flat_map(|row| CORPUS.citations(row)).collect::<Vec<_>>(),
        &[
            ("citing", &|citation| (&citation.citing).into()),
            ("cited", &|citation| (&citation.cited).into()),
            ("citing_date", &|citation| citation.date.into()),
        ],
    );
    fs::write(site.path("patents.csv"), table.to_csv()).unwrap();
    fs::write(site.path("citations.csv"), citations.to_csv()).unwrap();
    // Rows seven apart are alike, whatever their titles say.
    let one_hot = |row| iter::repeat_n(0.0, row % 7).chain([1.0]).chain(iter::repeat_n(0.0, 6 - row % 7));
    let vectors = Vectors::new(7, (0..PATENTS).flat_map(one_hot).collect());
    vectors.write_npy(fs::File::create(site.path("vectors.npy")).unwrap()).unwrap();

    let log = site.run(&["run", "patents.csv", "citations.csv", "vectors.npy"]).stderr;
    assert!(!log.contains("Embedding"), "{log}");
    assert_eq!(site.json(&["status"])["encoder"], "ready-made vectors");
    let explanation = site.json(&["explain", patents[0].number.as_str()]);
    let nodes = explanation["nodes"].as_array().unwrap();
    let row = |node: &serde_json::Value| patents.iter().position(|p| node["patent_id"] == p.number.as_str());
    assert!(nodes.len() > 5 && nodes.iter().all(|node| row(node).unwrap() % 7 == 0));
}

#[test]
fn undated_totals_give_no_outcome_within_a_window() {
    let site = Site::empty();
    let patent = |row: &_| CORPUS.patent(*row);
    let table = Sheet::of(
        &Vec::from_iter(CORPUS.rows()),
        &[
            ("number", &|row| (&patent(row).number).into()),
            ("granted", &|row| patent(row).granted.into()),
            ("title", &|row| patent(row).title.as_str().into()),
            ("cited by", &|&row| CORPUS.citations(row).len().into()),
        ],
    );
    fs::write(site.path("totals.csv"), table.to_csv()).unwrap();
    site.ok(&["run", "totals.csv"]);
    let rows = site.json(&["shortlist", "--year", "2015"]);
    let rows = rows.as_array().unwrap();
    assert!(rows.iter().all(|row| row["score"].is_number() && row["highly_cited"].is_null()));
    assert!(rows.iter().any(|row| row["citations_so_far"].as_u64() > Some(0)));
}

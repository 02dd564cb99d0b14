//! What each command prints and writes.

use std::fs;

use chrono::Datelike;
use citecast_neighbors::Vectors;
use citecast_shared::{Explanation, Id, PatentDetail, TrackRecord};
use serde_json::from_value;

use crate::{
    fixture::{CORPUS, PATENTS},
    harness::{MARKUP_PATENT, MARKUP_TITLE, Site, tables, text},
};

#[test]
fn import_counts_and_shows_patents_without_computing() {
    let site = Site::empty();
    assert_eq!(site.json(&["status"])["patents"], 0);
    assert!(!site.path("citecast-data").exists());
    let status = site.json(&["import", text(&tables())]);
    assert_eq!(status["patents"], PATENTS);
    assert_eq!(status["citations"], CORPUS.citation_count());
    assert_eq!(site.json(&["show", "US 9,999,999 B2"])["title"], MARKUP_TITLE);
    assert_eq!(site.json(&["status"])["scored"], false);
}

#[test]
fn the_shortlist_is_the_newest_year_by_falling_score() {
    let rows = Site::scored().json(&["shortlist", "--all"]);
    let rows = rows.as_array().unwrap();
    assert_eq!(rows.len(), CORPUS.patents().iter().filter(|patent| patent.granted.year() == 2024).count());
    assert!(rows.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));
    assert!(rows.iter().zip(1..).all(|(row, rank)| row["rank"] == rank && row["in_training"] == false));
}

#[test]
fn variables_stand_in_for_options() {
    let site = Site::scored();
    let output =
        site.command(&["shortlist"]).envs([("CITECAST_FORMAT", "csv"), ("CITECAST_TOP", "2")]).output();
    assert_eq!(output.unwrap().stdout, site.ok(&["shortlist", "--format", "csv", "--top", "2"]).as_bytes());
}

#[test]
fn a_title_like_a_formula_stays_text() {
    let site = Site::scored();
    let csv = site.ok(&["shortlist", "--text", MARKUP_PATENT, "--format", "csv"]);
    assert!(csv.contains(",\"'=1+1 </script>"), "{csv}");

    site.ok(&["shortlist", "--text", MARKUP_PATENT, "--out", "list.xlsx"]);
    let mut workbook = zip::ZipArchive::new(fs::File::open(site.path("list.xlsx")).unwrap()).unwrap();
    let mut part = |name| std::io::read_to_string(workbook.by_name(name).unwrap()).unwrap();
    assert!(part("xl/sharedStrings.xml").contains("<t>=1+1 &lt;/script&gt;"));
    assert!(!part("xl/worksheets/sheet1.xml").contains("<f>"));
}

#[test]
fn an_explanation_masks_every_edge_of_the_served_score() {
    let site = Site::scored();
    let explanation: Explanation = from_value(site.json(&["explain", MARKUP_PATENT])).unwrap();
    let detail: PatentDetail = from_value(site.json(&["show", MARKUP_PATENT])).unwrap();
    let graph = &explanation.neighbourhood;
    assert!(!graph.edges.is_empty() && graph.edges.iter().all(|edge| edge.mask.is_some()));
    assert!(graph.nodes[1..].iter().all(|node| node.granted < detail.granted));
    assert!((explanation.fidelity.score - detail.forecasts[0].score).abs() < 1e-3);
    assert!(site.ok(&["explain", MARKUP_PATENT]).contains("are the evidence"));
}

#[test]
fn a_backtest_scores_every_patent_of_its_years() {
    let site = Site::scored();
    let expected: Vec<_> =
        CORPUS.patents().iter().filter(|p| (2019..=2020).contains(&p.granted.year())).collect();
    for outlook in [&[][..], &["--outlook-from", "2021-06-01"]] {
        let arguments = [&["backtest", "--test-years", "2019..2020", "--scores", "s.csv"], outlook].concat();
        let record: TrackRecord = from_value(site.json(&arguments)).unwrap();
        assert_eq!(record.years.iter().map(|year| year.year).collect::<Vec<_>>(), [2019, 2020]);
        let scores = fs::read_to_string(site.path("s.csv")).unwrap();
        let rows: Vec<_> = scores.lines().map(|line| line.split_once(',').unwrap()).collect();
        assert_eq!(rows[0], ("patent_id", "score"));
        assert!(rows[1..].iter().map(|row| row.0).eq(expected.iter().map(|patent| patent.number.as_str())));
    }
}

#[test]
fn the_demo_is_marked_in_every_format_and_gives_no_quality_figure() {
    let site = Site::demo();
    let patent = site.json(&["shortlist"])[0]["patent_id"].as_str().unwrap().to_owned();
    site.ok(&["shortlist", "--save", "Top"]);
    let list: Id = from_value(site.json(&["lists"])[0]["id"].clone()).unwrap();
    let portfolio = ["portfolio", "--list", list.as_str()];
    for command in [&["status"][..], &["shortlist"], &["show", &patent], &["explain", &patent], &portfolio] {
        for format in ["table", "csv", "json"] {
            let printed = site.ok(&[command, &["--format", format]].concat());
            assert!(printed.to_lowercase().contains("invented"), "{command:?} as {format}");
        }
    }
    assert!(site.error(&["backtest"]).contains("invented"));
    assert_eq!(site.serve().get::<citecast_shared::Overview>("/overview").track_records, []);
}

#[test]
fn real_patents_replace_the_demo_and_the_demo_never_replaces_them() {
    let site = Site::demo();
    let status = site.json(&["import", text(&tables())]);
    assert_eq!((&status["patents"], &status["invented"]), (&PATENTS.into(), &false.into()));
    assert!(site.error(&["demo", "--no-serve"]).contains("--data"));
    assert_eq!(site.json(&["status"]), status);
}

#[test]
fn embed_then_neighbors_finds_the_earlier_copy() {
    let site = Site::empty();
    let [a, b] = [0, PATENTS / 2].map(|row| CORPUS.patents()[row].text());
    fs::write(site.path("texts.txt"), format!("{a}\r\n{b}\r\n{a}\r\n")).unwrap();
    site.ok(&["embed", "texts.txt", "--out", "vectors.npy"]);
    assert_eq!(Vectors::read_npy(&site.path("vectors.npy")).unwrap().len(), 3);

    site.ok(&["neighbors", "vectors.npy", "--out", "ids.npy", "--k", "2"]);
    let file = fs::read(site.path("ids.npy")).unwrap();
    let expected: Vec<u8> = [-1i32, -1, 0, -1, 0, 1].into_iter().flat_map(i32::to_le_bytes).collect();
    assert!(file.ends_with(&expected), "{file:?}");
}

//! The graph encoder in place of BERT: in search, in the forecast and in another folder.

use std::fs;

use citecast_shared::search::Results;
use serde_json::json;

use crate::{
    fixture::CORPUS,
    harness::{Site, assert_close, tables, text},
};

const TRAIN: [&str; 4] = ["graph", "train", "--steps", "3"];
const BY_GRAPH: [&str; 4] = ["--encoder", "graph", "--model", "named"];

#[test]
fn it_serves_no_forecast_dated_before_it() {
    let site = Site::scored();
    let train = |before| [&TRAIN[..], &["--before", before]].concat();
    let by_graph = |command: &[&'static str]| [command, &BY_GRAPH].concat();
    assert!(site.error(&by_graph(&["run"])).contains("`citecast graph train` makes one"));
    assert!(site.error(&train("2005-02-01")).contains("needs 100 patents"));

    let before = site.scores();
    site.ok(&train("2024-01-02"));
    assert!(site.error(&by_graph(&["run"])).contains("cannot serve a forecast dated 2024-01-01"));
    assert!(site.error(&by_graph(&["backtest"])).contains("learned from citations up to 2024-01-02"));
    assert_eq!(site.scores(), before);
    let patent = &CORPUS.patents()[800];
    let hits = site.json(&["search", &patent.text(), "--ranking", "vectors", "--encoder", "graph"]);
    assert_eq!(hits[0]["title"], json!(patent.title));

    site.ok(&train("2020-01-01"));
    for too_early in
        [&["--test-years", "2019..2020"][..], &["--test-years", "2016", "--outlook-from", "2019-12-31"]]
    {
        let message = site.error(&by_graph(&[&["backtest"], too_early].concat()));
        assert!(message.contains("learned from citations up to 2020-01-01"), "{message}");
    }
    site.ok(&by_graph(&["backtest", "--scores", "scores.csv"]));
    let tested = fs::read_to_string(site.path("scores.csv")).unwrap();
    let first = CORPUS.row(&tested.lines().nth(1).unwrap().split(',').next().unwrap().parse().unwrap());
    assert_eq!(CORPUS.patent(first.unwrap()).granted.format("%Y").to_string(), "2020");
}

#[test]
fn it_moves_to_another_folder_with_the_model_that_learned_from_it() {
    let (trainer, site) = (Site::scored(), Site::empty());
    assert!(trainer.run(&TRAIN).stderr.contains("dated 2024-01-01"));
    trainer.ok(&[&["run"][..], &BY_GRAPH].concat());
    let listed = trainer.json(&["model", "list"]);
    let [.., model, encoder] = &listed.as_array().unwrap()[..] else { panic!("{listed}") };
    assert_eq!((&model["encoder"], &encoder["in_use"]), (&encoder["id"], &json!(true)));
    let id = encoder["id"].as_str().unwrap();
    trainer.ok(&["model", "export", text(&site.path("encoder.safetensors")), "--id", id]);
    trainer.ok(&["model", "export", text(&site.path("model.safetensors"))]);

    let import = ["model", "import", "model.safetensors", "--encoder", id];
    assert!(site.error(&import).contains("`citecast model import` brings one"));
    assert_eq!(site.json(&["model", "import", "encoder.safetensors"])[0]["id"], id);
    site.ok(&import);
    let log = site.run(&["run", text(&tables()), "--encoder", id, "--model", "named"]).stderr;
    assert!(log.contains("trained elsewhere") && !log.contains("Training"), "{log}");
    let scores = |site: &Site| site.scores_with(&["--encoder", id]);
    assert_close(&scores(&site), &scores(&trainer));

    let server = site.serve_with(&["--encoder", id]);
    let patent = &CORPUS.patents()[800];
    let results: Results = server.post("/search", &json!({"text": patent.text(), "ranking": "vectors"}));
    assert_eq!(results.hits[0].document.title, patent.title);
}

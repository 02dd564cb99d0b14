//! Prior-art search, cases and invention graphs.

use std::fs;

use citecast_shared::search::{Case, Chart, Finding, Results, Timing};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    fixture::CORPUS,
    harness::{Site, refused, succeeded, tables, text},
};

pub const APPLICATION: &str = r#"<?xml version="1.0"?>
<us-patent-application><us-bibliographic-data-application>
<publication-reference><document-id><country>US</country><doc-number>20150000001</doc-number><kind>A1</kind>
<date>20150101</date></document-id></publication-reference>
<application-reference><document-id><date>20130701</date></document-id></application-reference>
<invention-title>Zeppelin mooring mast</invention-title></us-bibliographic-data-application>
<abstract><p>A mast moors a zeppelin.</p></abstract>
<claims><claim num="1"><claim-text>1. A zeppelin mast comprising: a swivel cone; and a winch.</claim-text></claim>
<claim num="2"><claim-text>2. The mast of claim 1, wherein the winch is steam-driven.</claim-text></claim></claims>
</us-patent-application>"#;

fn rows(answer: Value) -> Vec<Value> {
    serde_json::from_value(answer).unwrap()
}

#[test]
fn an_import_is_searched_with_no_model_and_applications_are_art() {
    let site = Site::empty();
    fs::write(site.path("application.xml"), APPLICATION).unwrap();
    site.ok(&["import", text(&tables()), "application.xml"]);
    let first = |arguments: &[&str]| {
        rows(site.json(&[&["search", "--ranking", "words"], arguments].concat())).into_iter().next()
    };
    let hit = first(&["-title:\"zeppelins\" AND (swivel~2"]).unwrap();
    assert_eq!((&hit["patent_id"], &hit["application"]), (&json!("20150000001"), &json!(true)));
    assert_eq!(first(&["zeppelin", "--before", "2015-01-01"]), None);
    let filed = first(&["zeppelin", "--before", "2015-01-01", "--filed-before"]).unwrap();
    assert_eq!(filed["timing"], "filed before, published later");
    assert!(!site.path("citecast-data/artefacts/models").exists());

    let patent = &CORPUS.patents()[500];
    fs::write(site.path("queries.txt"), format!("US {} B2\n\n5000001\n", patent.number)).unwrap();
    let batch = rows(site.json(&["search", "--queries", "queries.txt", "--top", "40"]));
    let alone = rows(site.json(&["search", "--like", patent.number.as_str(), "--top", "40"]));
    let limit = patent.filed.unwrap_or(patent.granted).to_string();
    assert_eq!((batch.len(), &batch[0]["query"]), (40, &json!(patent.number)));
    for (one, other) in batch.iter().zip(&alone) {
        assert!(
            one["patent_id"] == other["patent_id"] && one["published"].as_str().unwrap() < limit.as_str()
        );
    }
    assert!(site.error(&["search", " "]).contains("nothing to search for"));
    assert!(site.error(&["search", "--like", "5000001"]).contains("not among the imported"));
}

#[test]
fn a_case_records_its_searches_and_stays_out_of_the_corpus() {
    let site = Site::scored();
    let server = site.serve();
    let new = json!({"id": "one", "name": "=Mast", "document": APPLICATION});
    let case: Case = server.post("/cases", &new);
    assert_eq!((case.priority, case.claims.len()), ("2013-07-01".parse().ok(), 2));
    assert_eq!(server.post::<Case>("/cases", &new), case);

    server.post::<Case>("/cases/one", &json!({"claim": 2}));
    let results: Results = server.post("/cases/one/searches", &json!({"top": 3}));
    assert!(results.text.starts_with("A zeppelin mast") && results.text.ends_with("steam-driven."));
    assert!(results.hits.iter().all(|hit| hit.timing == Some(Timing::PublishedBefore)));
    let hit = &results.hits[1].document;
    site.ok(&["case", "mark", "=Mast", hit.patent_id.as_str(), "relevant", "--note", "See the winch"]);
    let record = rows(site.json(&["case", "record", "=Mast"]));
    assert_eq!(
        record.iter().map(|row| row["mark"].as_str()).collect::<Vec<_>>(),
        [None, Some("relevant"), None]
    );
    assert_eq!(record[0]["before"], "2013-07-01");
    let csv = server.fetch("/cases/one/record.csv").text().unwrap();
    assert!(csv.contains("\n'=Mast,1,") && csv.contains("See the winch"), "{csv}");

    let chart: Chart = server.post("/search/chart", &json!({"text": hit.title, "patent_id": hit.patent_id}));
    assert_eq!(chart.rows[0].finding, Finding::Close);
    assert!(
        server.post::<Results>("/search", &json!({"text": "zeppelin", "ranking": "words"})).hits.is_empty()
    );

    let status = |path, body: Value| refused(server.request(Method::POST, path).json(&body)).0;
    assert_eq!(status("/search", json!({})), 422);
    assert_eq!(status("/search", json!({"text": "US 5,000,001"})), 404);
    assert_eq!(status("/cases/one", json!({"claim": 9})), 422);
    assert_eq!(status("/cases", json!({"id": "two", "name": "Two", "document": "<html>"})), 422);
    succeeded(server.request(Method::DELETE, "/cases/one"));
    assert_eq!(status("/cases/one/searches", json!({})), 404);
}

#[test]
fn a_dependent_claim_is_parsed_with_its_parent() {
    let graph = Site::empty().json(&[
        "graph",
        "show",
        "1. A mast having a cone.\n2. The mast of claim 1, with a winch.",
        "--claim",
        "2",
    ]);
    assert_eq!(graph["features"][0]["mentions"].as_array().unwrap().len(), 2);
}

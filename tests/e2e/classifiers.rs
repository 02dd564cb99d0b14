//! The user's own categories, from a file of labels to the shortlist.

use std::fs;

use citecast_corpus::Patent;
use citecast_shared::{
    Shortlist,
    classifier::{Classifier, ClassifierSummary},
};
use reqwest::Method;
use serde_json::json;

use crate::{
    fixture::CORPUS,
    harness::{Site, refused},
};

fn belongs(patent: &Patent) -> bool {
    patent.classes[0].starts_with('A')
}

fn write_labels(site: &Site, name: &str, header: &str, patents: &[Patent], row: impl Fn(&Patent) -> String) {
    let rows: Vec<_> =
        patents.iter().map(|patent| format!("{}\t{}", row(patent), u8::from(belongs(patent)))).collect();
    fs::write(site.path(name), format!("{header}\n{}\n", rows.join("\n"))).unwrap();
}

#[test]
fn a_labelled_file_is_evaluated_with_no_data_folder() {
    let site = Site::empty();
    write_labels(&site, "labels.tsv", "text\tmedical", &CORPUS.patents()[..200], Patent::text);
    let study = site.json(&["classify", "evaluate", "labels.tsv", "--label-column", "Medical"]);
    assert!(study["f1"].as_f64().unwrap() > 0.9, "{study}");
    assert_eq!((study["results"].as_array().unwrap().len(), &study["results"][0]["f1"]), (7, &study["f1"]));
    assert!(site.error(&["classify", "evaluate", "labels.tsv"]).contains("--label-column"));
    write_labels(&site, "few.tsv", "text\tlabel", &CORPUS.patents()[..8], Patent::text);
    assert!(site.error(&["classify", "evaluate", "few.tsv"]).contains("needs 5 families"));
    assert!(!site.path("citecast-data").exists());
}

#[test]
fn an_applied_classifier_is_a_filter_and_a_column() {
    let site = Site::scored();
    write_labels(&site, "medical.tsv", "patent_id\tlabel", &CORPUS.patents()[..150], |p| {
        p.number.to_string()
    });
    write_labels(&site, "texts.tsv", "abstract\tlabel", &CORPUS.patents()[150..250], Patent::text);
    site.ok(&["classify", "train", "medical.tsv"]);
    let trained = site.json(&["classify", "train", "texts.tsv", "--name", "medical"]);
    assert!(trained["fit"]["quality"]["f1"].as_f64().unwrap() > 0.8, "{trained}");
    assert!(site.error(&["shortlist", "--category", "medical"]).contains("no applied category"));

    let members = site.json(&["classify", "apply", "medical"]);
    let listed = site.json(&["shortlist", "--category", "medical", "--all-years", "--all"]);
    let listed = listed.as_array().unwrap();
    let patent = |row: &serde_json::Value| {
        CORPUS.patent(CORPUS.row(&row["patent_id"].as_str().unwrap().parse().unwrap()).unwrap())
    };
    let (right, real) = (
        listed.iter().filter(|row| belongs(patent(row))).count(),
        CORPUS.patents().iter().filter(|p| belongs(p)).count(),
    );
    assert!(10 * right > 8 * real.max(listed.len()), "{right} of {} listed and {real} real", listed.len());
    assert_eq!(
        (listed.len(), &listed[0]["categories"]),
        (members.as_array().unwrap().len(), &json!(["medical"]))
    );

    site.ok(&["classify", "delete", "medical"]);
    assert_eq!(site.json(&["shortlist"])[0].get("categories"), None);
}

#[test]
fn each_label_retrains_and_a_label_overrules_the_model() {
    let site = Site::scored();
    let server = site.serve();
    server.post::<ClassifierSummary>(
        "/classifiers",
        &json!({"id": "c", "name": "Mine", "categories": ["a", "b"]}),
    );
    let label = |patent: &Patent, categories: &[&str]| {
        server.post::<ClassifierSummary>(
            "/classifiers/c/labels",
            &json!([{"patent_id": patent.number, "categories": categories}]),
        );
        server.get::<Classifier>("/classifiers/c").fit
    };
    assert_eq!(label(&CORPUS.patents()[0], &[]), None);
    assert_eq!(refused(server.request(Method::POST, "/classifiers/c/apply")).0, 422);
    let asked = label(&CORPUS.patents()[1], &["a"]).unwrap().next.remove(0).document.patent_id;
    let fit = label(CORPUS.patent(CORPUS.row(&asked).unwrap()), &["b"]).unwrap();
    assert!(fit.next.iter().all(|row| row.document.patent_id != asked));

    server.post::<serde_json::Value>("/classifiers/c/apply", &json!({}));
    let members = |name: &str| {
        server.get::<Shortlist>(&format!("/shortlist?all_years=true&limit=1000&category={name}")).rows
    };
    assert_eq!(["a", "b"].map(|name| members(name).iter().any(|row| row.patent_id == asked)), [false, true]);
}

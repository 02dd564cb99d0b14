//! An examiner's case and a manager's classifier, from start to finish.

use std::fs;

use citecast_shared::search::Results;
use serde_json::json;

use super::tab::{Tab, WEBGL2};
use crate::{
    fixture::CORPUS,
    harness::{MARKUP_PATENT, Site},
    search::APPLICATION,
};

#[test]
fn a_patent_is_searched_and_a_case_is_worked_and_exported() {
    let site = Site::scored();
    let server = site.serve();
    let tab = Tab::open(&format!("{}/#/desk?patent={MARKUP_PATENT}", server.url), WEBGL2);
    tab.click(".heading a", "Prior art");
    let results: Results =
        server.post("/search", &json!({"like": MARKUP_PATENT, "filed_before": true, "top": 50}));
    tab.lists(&Vec::from_iter(results.hits.iter().map(|hit| hit.document.patent_id.to_string())));
    tab.sees(".claim-chart", "</script>");

    tab.click("button", "New case");
    tab.click("dialog [name=name]", "");
    tab.write("Mast");
    fs::write(site.path("application.xml"), APPLICATION).unwrap();
    tab.upload("dialog .file input", &[site.path("application.xml")]);
    tab.until("$('dialog textarea').value");
    tab.click("button", "Open the case");
    tab.choose("Claim", "Claim 2");
    tab.until(
        "$('[name=query]').value.endsWith('steam-driven.') && $('[name=before]').value == '2013-07-01'",
    );
    tab.click(".query button", "Search");
    tab.sees(".claim-chart", "a swivel cone");
    tab.press(&["j", "1"]);
    tab.sees("tr[aria-current] .chip", "relevant");
    tab.click("button", "More like the relevant");
    tab.until("$$('.history .link').length == 2");
    tab.click("button", "Invention graph");
    tab.until("$('.invention .graph')?.dataset.backend");
    tab.click(".features mark", "winch");
    tab.until("$$('mark.lit').length == 2");

    tab.reload();
    tab.sees(".history", "relevant");
    tab.click(".case button", "CSV");
    let record = String::from_utf8(tab.downloaded("csv")).unwrap();
    assert_eq!((record.matches("steam-driven").count(), record.matches(",relevant,").count()), (100, 1));
}

/// From the Classifiers page to a new one's first examples.
pub fn start_classifier(tab: &Tab) {
    tab.click("[name=name]", "");
    tab.write("<b>Mine");
    tab.click("button", "Make the classifier");
    tab.click("[name=words]", "");
    tab.write(&CORPUS.patents()[100].title);
    tab.click(".seek button", "Search");
}

#[test]
fn a_classifier_is_taught_by_clicks_and_goes_into_a_bundle() {
    let site = Site::scored();
    let server = site.serve();
    let tab = Tab::open(&format!("{}/#/classifiers", server.url), WEBGL2);
    start_classifier(&tab);
    tab.click(".examples button", "Belongs");
    tab.sees(".tiles", "1 in, 0 out");
    tab.click("button", "Label next");
    tab.sees(".examples", "Score");
    tab.press(&["n"]);
    tab.sees(".tiles", "1 in, 1 out");
    tab.click("button", "Apply to the corpus");
    tab.click("a.chip", "Review <b>Mine");
    tab.sees(".shortlist .chip", "<b>Mine");
    let members: Vec<String> = tab.eval("$$('[data-patent]').map(row => row.dataset.patent)");

    let bundle = site.path("offline.html");
    site.ok(&["bundle", "--all-years", "--all", "--explain", "0", "--out", "offline.html"]);
    tab.load(&format!("file://{}#/desk", bundle.display()));
    tab.choose("Category", "<b>Mine");
    tab.lists(&members);
    tab.go("#/map?shading=category");
    tab.sees(".legend", "<b>Mine");
}

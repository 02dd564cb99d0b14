//! `fetch` and `update`, against local stand-ins for Zenodo and the Open Data Portal.

#[path = "../../worker/crates/fetch/src/tests/server.rs"]
mod services;

use std::{collections::BTreeMap, fs, io::Write};

use chrono::NaiveDate;
use citecast_corpus::{Patent, write_patentsview};
use citecast_shared::{Id, Verdict};
use zip::{ZipWriter, write::SimpleFileOptions};

use self::services::{Files, KEY, portal, read, zenodo};
use crate::{
    fixture::{self, CORPUS},
    harness::{Printed, Site, assert_close, tables, text},
    review::{batch, event},
};

const EVERY_SECTION: &str = "A,B,C,D,E,F,G,H";

fn tag(name: &str, text: impl ToString) -> String {
    format!("<{name}>{}</{name}>", text.to_string().replace('&', "&amp;").replace('<', "&lt;"))
}

fn xml(patent: &Patent) -> String {
    let date = |day: NaiveDate| tag("date", day.format("%Y%m%d"));
    let each = |items: &[String], element: &dyn Fn(&str) -> String| -> String {
        items.iter().map(|item| element(item)).collect()
    };
    let citations = patent.references.iter().map(|cited| {
        let by = if patent.examiner_references.contains(cited) { "examiner" } else { "applicant" };
        let (cited, by) = (tag("doc-number", cited), tag("category", by));
        format!("<us-citation><patcit><country>US</country>{cited}</patcit>{by}</us-citation>")
    });
    let classes = each(&patent.classes, &|symbol| {
        let (group, subgroup) = symbol[4..].split_once('/').unwrap();
        let names = ["section", "class", "subclass", "main-group", "subgroup"];
        let parts = [&symbol[..1], &symbol[1..3], &symbol[3..4], group, subgroup];
        let parts: String = names.into_iter().zip(parts).map(|(name, part)| tag(name, part)).collect();
        format!("<classification-cpc>{parts}</classification-cpc>")
    });
    [
        "<?xml version=\"1.0\"?>\n<us-patent-grant><us-bibliographic-data-grant>".to_owned(),
        format!(
            "<publication-reference>{}{}</publication-reference>",
            tag("doc-number", &patent.number),
            date(patent.granted)
        ),
        format!(
            "<application-reference>{}</application-reference>",
            patent.filed.map(date).unwrap_or_default()
        ),
        format!("<classifications-cpc>{classes}</classifications-cpc>"),
        tag("invention-title", &patent.title),
        citations.collect(),
        patent.claim_count.map(|count| tag("number-of-claims", count)).unwrap_or_default(),
        each(&patent.inventors, &|name| format!("<inventor>{}</inventor>", tag("last-name", name))),
        each(&patent.owners, &|name| format!("<assignee>{}</assignee>", tag("orgname", name))),
        "</us-bibliographic-data-grant>".to_owned(),
        tag("abstract", &patent.abstract_text),
        each(&patent.claims, &|claim| tag("claim", claim)),
        "</us-patent-grant>\n".to_owned(),
    ]
    .concat()
}

/// The USPTO's file for each week after `day`: the fixture's grants, and the grants of no class that cite them.
fn weeks_after(day: NaiveDate) -> Files {
    let mut grants: BTreeMap<_, _> = CORPUS.patents().iter().map(|p| (p.number.clone(), p.clone())).collect();
    let citations = CORPUS.rows().flat_map(|row| CORPUS.citations(row));
    for citation in citations.filter(|citation| CORPUS.row(&citation.citing).is_none()) {
        let outsider = || Patent::new(citation.citing.clone(), citation.date);
        let citer = grants.entry(citation.citing.clone()).or_insert_with(outsider);
        citer.references.push(citation.cited.clone());
        citer.examiner_references.extend(citation.by_examiner.then(|| citation.cited.clone()));
    }
    let mut weeks = BTreeMap::<_, String>::new();
    for patent in grants.values().filter(|patent| patent.granted > day) {
        weeks.entry(patent.granted.format("ipg%y%m%d").to_string()).or_default().push_str(&xml(patent));
    }
    let zipped = |(name, week): (String, String)| {
        let mut archive = ZipWriter::new(std::io::Cursor::new(Vec::new()));
        archive.start_file(format!("{name}.xml"), SimpleFileOptions::DEFAULT).unwrap();
        archive.write_all(week.as_bytes()).unwrap();
        (format!("{name}.zip"), archive.finish().unwrap().into_inner())
    };
    weeks.into_iter().map(zipped).collect()
}

fn update(site: &Site, weeks: &[(String, Vec<u8>)]) -> Printed {
    let (portal, _storage) = portal(weeks.to_vec());
    site.run(&["update", "--portal-url", &portal.url, "--uspto-key", KEY])
}

/// Scored up to a Tuesday shortly before the newest year.
fn scored_until_december() -> (Site, Files) {
    let (site, day) = (Site::empty(), "2023-12-05".parse().unwrap());
    write_patentsview(&fixture::until(day), &site.path("tables")).unwrap();
    site.ok(&["run", "tables", "--class", EVERY_SECTION]);
    (site, weeks_after(day))
}

#[test]
fn fetch_states_the_size_and_then_imports_one_class() {
    let files: Vec<_> = fs::read_dir(tables()).unwrap().map(|entry| entry.unwrap().path()).collect();
    let (site, zenodo) = (Site::empty(), zenodo(read(&files), |_| ()));
    let fetch = ["fetch", "--zenodo-url", &zenodo.url, "--portal-url", &zenodo.url, "--class"];
    assert!(site.error(&[&fetch[..], &["medicine"]].concat()).contains("not a CPC symbol"));
    assert!(zenodo.requests().is_empty());

    let class = CORPUS.patents()[0].class().unwrap();
    let stated = site.run(&[&fetch[..], &[class, "--dry-run"]].concat()).stderr;
    assert!(stated.contains("files from Zenodo") && stated.contains("B to download"), "{stated}");
    assert!(!site.path("citecast-data").exists());

    let status = site.json(&[&fetch[..], &[class]].concat());
    let rows: Vec<_> = CORPUS.rows().filter(|&row| CORPUS.patent(row).class() == Some(class)).collect();
    assert_eq!(status["patents"], rows.len());
    assert_eq!(status["citations"], rows.iter().map(|&row| CORPUS.citations(row).len()).sum::<usize>());
}

#[test]
fn updates_compute_only_the_new_patents_and_agree_with_one_import_under_the_same_model() {
    let (site, weeks) = scored_until_december();
    site.ok(&["model", "export", "model.safetensors"]);
    let decided = event("kept", &Id::desk(), &CORPUS.patents()[0].number, Verdict::Keep, "Before the update");
    fs::write(site.path("decisions.json"), serde_json::to_vec(&batch([decided])).unwrap()).unwrap();
    site.ok(&["merge", "decisions.json"]);

    let mut before = site.scores();
    for listed in [&weeks[..weeks.len() - 8], &weeks] {
        let log = update(&site, listed).stderr;
        let after = site.scores();
        for stage in ["Embedding", "Linking", "Scoring"] {
            assert!(log.contains(&format!("{stage} {} patents: done", after.len() - before.len())), "{log}");
        }
        assert!(before.iter().all(|(patent, score)| after[patent] == *score));
        before = after;
    }
    let status = site.json(&["status"]);
    assert_eq!(status["citations"], CORPUS.citation_count());
    assert_eq!(status["observed_until"], CORPUS.observed_until().to_string());
    assert_eq!(site.json(&["model", "list"]).as_array().unwrap().len(), 1);
    assert_eq!(site.json(&["shortlist", "--all-years", "--review", "keep"])[0]["note"], "Before the update");

    let at_once = Site::empty();
    at_once.ok(&["import", text(&tables())]);
    at_once.ok(&["model", "import", text(&site.path("model.safetensors"))]);
    assert_close(&before, &at_once.scores());
    assert!(!at_once.run(&["run"]).stderr.contains("Back-test"), "no local record for an imported model");

    let artefacts = site.artefacts("");
    assert!(update(&site, &weeks).stderr.contains("Nothing newer"));
    assert_eq!(site.artefacts(""), artefacts);
}

#[test]
fn an_update_that_fails_changes_nothing() {
    let (site, mut weeks) = scored_until_december();
    let before = (site.json(&["status"]), site.json(&["model", "list"]));
    weeks[1].1.truncate(200);
    let (portal, _storage) = portal(weeks[..2].to_vec());
    let update = ["update", "--portal-url", &portal.url];
    assert!(site.error(&update).contains("needs a key"));
    assert!(site.error(&[&update[..], &["--uspto-key", KEY]].concat()).contains(&weeks[1].0));
    assert_eq!((site.json(&["status"]), site.json(&["model", "list"])), before);
}

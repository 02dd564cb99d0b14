//! Keeping, pinning and moving models.

use std::fs;

use citecast_corpus::{Corpus, write_patentsview};
use citecast_encode::{Shape, write_random_encoder};

use crate::{
    fixture::{CORPUS, PATENTS},
    harness::{Site, text},
};

/// Each model's name, with a star for the one in use and a `!` if it is pinned.
fn models(site: &Site) -> Vec<String> {
    let rows = site.json(&["model", "list"]);
    let mark = |flag: &serde_json::Value, mark| if *flag == true { mark } else { "" };
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| {
        [row["model"].as_str().unwrap(), mark(&row["in_use"], "*"), mark(&row["pinned"], "!")].concat()
    })
    .collect()
}

#[test]
fn rolling_back_serves_the_earlier_scores_until_a_retraining() {
    let site = Site::scored();
    let first = site.scores();
    assert!(site.error(&["model", "rollback"]).contains("no earlier model"));
    site.ok(&["run", "--model", "named"]);
    assert_eq!(models(&site), ["GraphGPT-Patent", "Named terms*"]);
    assert_ne!(site.scores(), first);

    site.ok(&["model", "rollback"]);
    assert!(site.run(&["run"]).stderr.contains("is pinned"));
    assert_eq!(models(&site), ["GraphGPT-Patent*!", "Named terms"]);
    assert_eq!(site.scores(), first);
    site.ok(&["run", "--retrain"]);
    assert_eq!(models(&site), ["GraphGPT-Patent*", "Named terms"]);
}

#[test]
fn patents_without_citations_are_scored_by_a_model_from_elsewhere() {
    let (trainer, site) = (Site::scored(), Site::empty());
    trainer.ok(&["model", "export", text(&site.path("model.safetensors"))]);
    let mut patents = CORPUS.patents().to_vec();
    patents.iter_mut().for_each(|patent| patent.references.clear());
    write_patentsview(&Corpus::new(patents, Vec::new(), CORPUS.observed_until()), &site.path("uncited"))
        .unwrap();
    assert!(site.error(&["run", "uncited"]).contains("too few citations"));

    site.ok(&["model", "import", "model.safetensors"]);
    let log = site.run(&["run", "uncited"]).stderr;
    assert!(log.contains("trained elsewhere") && !log.contains("Training"), "{log}");
    let scores = site.scores();
    assert_eq!(scores.len(), PATENTS);
    assert!(scores.values().any(|&score| score > 0.0) && scores.values().any(|&score| score < 0.0));
}

#[test]
fn a_model_is_refused_with_another_encoder_or_a_changed_byte() {
    let site = Site::scored();
    let before = site.json(&["model", "list"]);
    site.ok(&["model", "export", "model.safetensors"]);
    write_random_encoder(&site.path("other"), Shape::Tiny, &["other words"]).unwrap();
    let message = site.error(&["model", "import", "model.safetensors", "--encoder", "other"]);
    assert!(message.contains("gives other vectors"), "{message}");

    let mut file = fs::read(site.path("model.safetensors")).unwrap();
    *file.last_mut().unwrap() ^= 1;
    fs::write(site.path("changed.safetensors"), &file).unwrap();
    fs::write(site.path("cut.safetensors"), &file[..file.len() / 2]).unwrap();
    for (name, cause) in [
        ("changed.safetensors", "checksum"),
        ("cut.safetensors", "cut short"),
        ("other/model.safetensors", "not written by"),
    ] {
        let message = site.error(&["model", "import", name]);
        assert!(message.starts_with(name) && message.contains(cause), "{message}");
    }
    assert_eq!(site.json(&["model", "list"]), before);
}

#[test]
fn the_demos_model_never_scores_real_patents() {
    let site = Site::scored();
    Site::demo().ok(&["model", "export", text(&site.path("demo.safetensors"))]);
    assert!(site.error(&["model", "import", "demo.safetensors"]).contains("invented"));
}

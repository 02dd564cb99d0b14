//! What a bundle holds, and how its decisions come back.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use citecast_shared::{Bundle, Decisions, Entries, Id, MergeReport, Shortlist, ShortlistQuery, Verdict};
use flate2::read::GzDecoder;
use serde_json::json;

use crate::{
    fixture::CORPUS,
    harness::{MARKUP_PATENT, MARKUP_TITLE, Site},
    review::{batch, event},
};

fn open(page: &str) -> (Bundle, Decisions) {
    let (_, rest) = page.split_once(&format!("id=\"{}\">", Bundle::ELEMENT)).unwrap();
    let packed = BASE64_STANDARD.decode(rest.split_once('<').unwrap().0).unwrap();
    let json = std::io::read_to_string(GzDecoder::new(packed.as_slice())).unwrap();
    (serde_json::from_str(&json).unwrap(), serde_json::from_str(Decisions::json_in(page).unwrap()).unwrap())
}

#[test]
fn a_bundle_holds_what_was_chosen_and_nothing_else() {
    let site = Site::scored();
    let server = site.serve();
    let chosen = event("in", &Id::desk(), &MARKUP_PATENT.parse().unwrap(), Verdict::Keep, MARKUP_TITLE);
    let other = event("out", &Id::desk(), &CORPUS.patents()[0].number, Verdict::Drop, "confidential");
    server.post::<MergeReport>("/decisions", &batch([chosen.clone(), other]));

    let page = server.fetch(&format!("/bundle.html?text={MARKUP_PATENT}")).text().unwrap();
    let (bundle, decisions) = open(&page);
    assert_eq!(decisions.events, [chosen]);
    assert_eq!(bundle.entries.iter().map(|entry| &entry.detail.title).collect::<Vec<_>>(), [MARKUP_TITLE]);
    assert_eq!((bundle.explanations.len(), bundle.overview.corpus.owners.len()), (1, 1));
    assert!(!page.contains("<img src=x"));
}

#[test]
fn a_bundle_ranks_as_the_server_does() {
    let site = Site::scored();
    site.ok(&["bundle", "--out", "top.html", "--year", "2020", "--top", "12", "--explain", "2"]);
    let (bundle, decisions) = open(&fs::read_to_string(site.path("top.html")).unwrap());
    assert_eq!((bundle.explanations.len(), bundle.neighbourhoods.len()), (2, 10));
    let offline = ShortlistQuery::default()
        .select(
            &Entries::new(bundle.entries.clone()),
            &bundle.categories,
            &decisions.events.into_iter().collect(),
        )
        .page();
    assert_eq!(offline.rows, site.serve().get::<Shortlist>("/shortlist?year=2020&top=12").rows);
}

#[test]
fn merging_twice_is_merging_once_and_a_conflict_keeps_both_sides() {
    let site = Site::scored();
    fs::write(site.path("numbers.txt"), MARKUP_PATENT).unwrap();
    site.ok(&["bundle", "--out", "away.html", "--portfolio", "numbers.txt"]);
    let page = fs::read_to_string(site.path("away.html")).unwrap();
    let (list, patent) = (open(&page).0.list.id, MARKUP_PATENT.parse().unwrap());
    let decided =
        |id, verdict| serde_json::to_string(&batch([event(id, &list, &patent, verdict, "")])).unwrap();
    let saved = page.replacen(Decisions::json_in(&page).unwrap(), &decided("away", Verdict::Keep), 1);
    fs::write(site.path("away.html"), saved).unwrap();
    fs::write(site.path("office.json"), decided("office", Verdict::Drop)).unwrap();

    let report = |added, conflicts: &[&str]| json!({"added": added, "already_known": 1 - added, "conflicts": conflicts});
    assert_eq!(site.json(&["merge", "office.json"]), report(1, &[]));
    assert_eq!(site.json(&["merge", "away.html"]), report(1, &[MARKUP_PATENT]));
    assert_eq!(site.json(&["merge", "away.html"]), report(0, &[MARKUP_PATENT]));
    let row = &site.json(&["shortlist", "--list", list.as_str()])[0];
    assert_eq!((&row["verdict"], &row["conflicts"]), (&json!("drop"), &json!(["Reviewer away: keep"])));

    fs::write(site.path("newer.json"), r#"{"version": 2, "events": []}"#).unwrap();
    assert!(site.error(&["merge", "newer.json"]).contains("newer citecast"));
    assert!(site.error(&["merge", "numbers.txt"]).contains("not a citecast bundle"));
}

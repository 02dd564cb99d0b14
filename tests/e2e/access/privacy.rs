//! Whose name a decision carries, who can read a case, and what reaches the log.

use citecast_shared::{
    Decisions, Id, MergeReport, ReviewEvent, Verdict,
    search::{Case, CaseSummary, Results},
};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Person, SIGN_IN};
use crate::{
    fixture::CORPUS,
    harness::{Site, refused, succeeded},
    review::event,
};

#[test]
fn a_decision_carries_whoever_was_signed_in_and_a_copy_merges_once_whoever_sends_it() {
    let site = Site::scored();
    let server = site.serve_with(SIGN_IN);
    let [ann, bob] = ["Ann", "Bob"].map(|name| Person::new(&site, &server, name, "reviewer"));
    let written = |(place, name): (usize, &str)| ReviewEvent {
        reviewer: name.to_owned(),
        ..event(&place.to_string(), &Id::desk(), &CORPUS.patents()[place].number, Verdict::Keep, "")
    };
    let events = ["Ann", "", "Bob"].into_iter().enumerate().map(written).collect();
    let mut copy = Decisions { events, ..Decisions::default() };
    assert_eq!(ann.post::<MergeReport>("/decisions", &copy).added, 3);

    let stored: Decisions = bob.get("/decisions");
    let signed = stored.events.iter().map(|event| (event.reviewer.as_str(), event.on_behalf_of.as_deref()));
    assert_eq!(signed.collect::<Vec<_>>(), [("Ann", None), ("Ann", None), ("Ann", Some("Bob"))]);
    let export =
        succeeded(bob.request(Method::GET, "/export.csv?all_years=true&review=keep")).text().unwrap();
    assert!(export.contains("Ann for Bob"), "{export}");

    copy.events.remove(1);
    for again in [&copy, &stored] {
        assert_eq!(bob.post::<MergeReport>("/decisions", again).added, 0);
    }
    assert_eq!(bob.get::<Decisions>("/decisions"), stored);
}

#[test]
fn a_case_is_its_owners_alone_and_no_query_or_secret_is_logged() {
    let site = Site::scored();
    let mut server = site.serve_with(&["--require-sign-in", "--log-format", "json", "--log-level", "trace"]);
    let [ann, ann_again, admin] = [("Ann", "reviewer"), ("Ann", "viewer"), ("Root", "admin")]
        .map(|(name, role)| Person::new(&site, &server, name, role));
    let new = |document| json!({"id": "zeppelin", "name": "Zeppelin", "document": document});
    ann.post::<Case>("/cases", &new("A zeppelin mast with a valve."));
    ann.post::<Results>("/cases/zeppelin/searches", &json!({}));

    assert_eq!(admin.get::<Vec<CaseSummary>>("/cases"), []);
    for (method, path, body) in [
        (Method::GET, "", Value::Null),
        (Method::GET, "/record.csv", Value::Null),
        (Method::GET, "/record.xlsx", Value::Null),
        (Method::POST, "", json!({"note": "Seen"})),
        (Method::POST, "/searches", json!({})),
        (Method::DELETE, "", Value::Null),
    ] {
        assert_eq!(
            refused(admin.request(method, &format!("/cases/zeppelin{path}")).json(&body)).0,
            404,
            "{path}"
        );
    }
    // Not even a clash of names or ids gives it away.
    admin.post::<Case>("/cases", &new("Another zeppelin."));
    let own: Case = ann_again.get("/cases/zeppelin");
    assert_eq!((own.claims[&1].as_str(), own.searches.len()), ("A zeppelin mast with a valve.", 1));

    ann.post::<Results>("/search", &json!({"text": "zeppelin"}));
    assert_eq!(refused(ann.request(Method::POST, "/search").json(&json!({"zeppelin": 1}))).0, 422);
    let asked = ["/shortlist?text=zeppelin", "/patents/zeppelin", "/zeppelin"].map(|path| ann.status(path));
    assert_eq!(asked, [200, 400, 404]);
    let secrets = [ann.token, admin.token];
    server.terminate();
    let log = server.finish();
    assert!(
        !log.to_lowercase().contains("zeppelin") && secrets.iter().all(|secret| !log.contains(secret)),
        "{log}"
    );
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    let attempt = lines.iter().find(|line| line["method"] == "DELETE").unwrap();
    assert_eq!(
        json!([attempt["user"], attempt["route"], attempt["status"]]),
        json!(["Root", "/api/v1/cases/{id}", 404])
    );
}

//! Probes, metrics, stopping, and what the binary says about itself.

use std::{thread, time::Duration};

use citecast_shared::{Decisions, Id, Job, Verdict};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Person, SIGN_IN};
use crate::{
    harness::{MARKUP_PATENT, Site, succeeded},
    review::event,
};

#[test]
fn the_metrics_count_requests_and_waiting_jobs() {
    let site = Site::empty();
    let server = site.serve_with(&["--require-sign-in", "--workers", "0"]);
    let admin = Person::new(&site, &server, "Root", "admin");
    let get = |path| server.client.get(format!("{}{path}", server.url));
    let shows = |line: &str| {
        let page = succeeded(get("/metrics").bearer_auth(&admin.token)).text().unwrap();
        assert!(page.lines().any(|shown| shown == line), "no {line} in\n{page}");
    };
    assert_eq!(succeeded(get("/readyz")).text().unwrap(), "ok\n");
    shows(r#"citecast_http_requests_total{method="GET",route="/readyz",status="200"} 1"#);
    shows(r#"citecast_workers{gpu="false"} 0"#);
    shows(r#"citecast_queue_depth{gpu="true"} 0"#);
    admin.post::<Job>("/jobs", &json!({"kind": "explain", "gpu": true}));
    shows(r#"citecast_queue_depth{gpu="true"} 1"#);
    shows(r#"citecast_jobs{kind="explain",state="queued"} 1"#);
}

#[test]
fn a_request_under_way_is_answered_after_sigterm() {
    let site = Site::scored();
    let mut server = site.serve_with(SIGN_IN);
    let events = vec![event("a", &Id::desk(), &MARKUP_PATENT.parse().unwrap(), Verdict::Keep, "")];
    let body = serde_json::to_string(&Decisions { events, ..Decisions::default() }).unwrap();
    let mut request =
        Person::new(&site, &server, "Ann", "reviewer").begin(Method::POST, "/decisions", body.len() as u64);
    assert_eq!(request.status(), 100);
    server.terminate();
    while !server.log().contains("stopping") {
        thread::sleep(Duration::from_millis(20));
    }
    request.send(&body);
    assert_eq!(request.status(), 200);
    server.finish();
    assert_eq!(site.json(&["shortlist", "--review", "keep"])[0]["patent_id"], MARKUP_PATENT);
}

#[test]
fn the_openapi_document_is_whole() {
    let site = Site::empty();
    let text = site.serve().fetch("/openapi.json").text().unwrap();
    let document: Value = serde_json::from_str(&text).unwrap();
    for rest in text.split(r##""$ref": "#"##).skip(1) {
        let reference = rest.split_once('"').unwrap().0;
        assert!(document.pointer(reference).is_some(), "{reference} is missing");
    }
    // utoipa puts a query's parameters in the path if they are not those that the handler takes.
    for (path, operations) in document["paths"].as_object().unwrap() {
        for operation in operations.as_object().unwrap().values() {
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            assert_eq!(
                parameters.filter(|one| one["in"] == "path").count(),
                path.matches('{').count(),
                "{path}"
            );
        }
    }
    let neighbourhood = &document["paths"]["/api/v1/patents/{number}/neighbourhood"]["get"];
    assert_eq!(neighbourhood["responses"]["200"]["description"], "Success");
    let answer = &neighbourhood["responses"]["200"]["content"]["application/json"]["schema"];
    assert_eq!(answer["$ref"], "#/components/schemas/Neighbourhood");
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "fish", "zsh"] {
        let script = Site::empty().ok(&["completions", shell]);
        assert!(script.contains("shortlist") && script.contains("require-sign-in"), "{shell}");
    }
}

//! Making, using and revoking tokens.

use std::fs;

use citecast_shared::access::Session;
use reqwest::Method;
use serde_json::json;
use walkdir::WalkDir;

use super::{Person, SIGN_IN};
use crate::harness::{Site, refused, succeeded};

/// Signs a browser in, and returns what it is told to keep.
fn set_cookie(person: &Person, origin: &str) -> String {
    let answer = succeeded(person.request(Method::POST, "/session").header("origin", origin));
    answer.headers()["set-cookie"].to_str().unwrap().to_owned()
}

#[test]
fn an_address_open_to_other_machines_admits_nobody_until_a_token_is_made() {
    let site = Site::empty();
    let mut server = site.serve_with(&["--listen", "0.0.0.0:0"]);
    server.url = server.url.replace("0.0.0.0", "127.0.0.1");
    assert!(server.log().contains("citecast token create"));
    assert_eq!(server.get::<Session>("/session"), Session::SignedOut);
    let answer = server.request(Method::GET, "/jobs").send().unwrap();
    assert_eq!(
        (answer.status().as_u16(), answer.headers()["www-authenticate"].as_bytes()),
        (401, &b"Bearer"[..])
    );

    let ann = Person::new(&site, &server, "Ann", "viewer");
    let by_name = || ann.request(Method::GET, "/jobs").header("host", "citecast.example");
    succeeded(by_name().header("origin", "https://citecast.example"));
    assert_eq!(refused(by_name().header("origin", "https://pages.example")).0, 403);
}

#[test]
fn a_secret_is_stored_nowhere_and_revoking_it_signs_its_browsers_out() {
    let site = Site::empty();
    let server = site.serve_with(SIGN_IN);
    let [ann, bob] = ["Ann", "Bob"].map(|name| Person::new(&site, &server, name, "reviewer"));
    let set =
        [server.url.clone(), server.url.replace("http:", "https:")].map(|origin| set_cookie(&ann, &origin));
    assert!(set.iter().all(|set| set.contains("HttpOnly; SameSite=Strict") && !set.contains(&ann.token)));
    assert_eq!(set.each_ref().map(|set| set.contains("Secure")), [false, true]);
    let [laptop, desktop] = set.each_ref().map(|set| set.split_once(';').unwrap().0);
    let browser =
        |method, path, cookie| server.request(method, path).header("cookie", format!("other=1; {cookie}"));

    let files = WalkDir::new(site.path("citecast-data")).into_iter().map(Result::unwrap);
    let stored: Vec<u8> = files.flat_map(|file| fs::read(file.path()).unwrap_or_default()).collect();
    let stored = site.ok(&["token", "list", "--format", "csv"]) + &String::from_utf8_lossy(&stored);
    assert!(stored.contains(r#""name":"Ann""#));
    assert!([&ann.token, laptop].iter().all(|secret| !stored.contains(&secret[secret.len() - 32..])));

    succeeded(browser(Method::DELETE, "/session", laptop));
    assert_eq!(refused(browser(Method::GET, "/jobs", laptop)).0, 401);
    succeeded(browser(Method::GET, "/jobs", desktop));
    assert_eq!(site.json(&["token", "revoke", "Ann"])[0]["valid"], false);
    assert_eq!(refused(browser(Method::GET, "/jobs", desktop)).0, 401);
    assert_eq!([ann.status("/jobs"), bob.status("/jobs")], [401, 200]);
}

#[test]
fn a_server_without_sign_in_refuses_a_proxy_and_makes_no_tokens() {
    let site = Site::empty();
    let server = site.serve();
    assert_eq!(server.get::<Session>("/session"), Session::Open);
    let (status, advice) =
        refused(server.request(Method::GET, "/jobs").header("x-forwarded-for", "192.0.2.1"));
    assert!(status == 403 && advice.contains("--require-sign-in"), "{status} {advice}");
    assert_eq!(
        refused(server.request(Method::POST, "/tokens").json(&json!({"name": "A", "role": "admin"}))).0,
        422
    );
}

#[test]
fn a_token_needs_a_name_and_is_a_viewers_unless_told() {
    let site = Site::empty();
    for name in [" ", "two\nlines", &"x".repeat(101)] {
        assert!(site.error(&["token", "create", name]).contains("needs a name"));
    }
    let made = site.json(&["token", "create", "Ann", "--days", "30"]);
    assert!(made["role"] == "viewer" && made["expires"].as_str() > made["created"].as_str(), "{made}");
    assert!(site.error(&["token", "revoke", "Bob"]).contains("no token"));
}

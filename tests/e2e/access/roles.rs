//! Each route with each role. The routes come from the server's own OpenAPI document, so a new one is tried too.

use citecast_shared::access::Role;
use reqwest::Method;
use serde_json::{Value, json};

use super::{SIGN_IN, token};
use crate::harness::Site;

/// The rule as `docs/access.md` states it, kept apart from the server's table so that one checks the other.
fn least_role(method: &Method, path: &str) -> Option<Role> {
    let subject = path.trim_start_matches("/api/v1").split('/').nth(1).unwrap();
    match (method.as_str(), subject) {
        (_, "healthz" | "readyz" | "session") => None,
        (_, "tokens" | "uploads") | ("POST", "jobs") => Some(Role::Admin),
        _ if path.ends_with("/rejected.csv") => Some(Role::Admin),
        ("GET", _) | (_, "search") => Some(Role::Viewer),
        _ => Some(Role::Reviewer),
    }
}

#[test]
fn each_route_admits_its_role_and_those_above() {
    let site = Site::empty();
    let server = site.serve_with(SIGN_IN);
    let mut callers = vec![(None, None), (None, Some("citecast_made_up".to_owned()))];
    callers.extend(
        [Role::Viewer, Role::Reviewer, Role::Admin]
            .map(|role| (Some(role), Some(token(&site, "A", role.as_str())))),
    );
    let document: Value = server.get("/openapi.json");
    let mut tried = 0;
    for (path, operations) in document["paths"].as_object().unwrap() {
        let filled: Vec<_> =
            path.split('/').map(|part| if part.starts_with('{') { "7000001" } else { part }).collect();
        for (method, operation) in operations.as_object().unwrap() {
            let method: Method = method.to_uppercase().parse().unwrap();
            let least = least_role(&method, path);
            assert_eq!(operation["security"][0]["token"][0], json!(least), "{method} {path}");
            for (role, secret) in &callers {
                let request = server.client.request(method.clone(), server.url.clone() + &filled.join("/"));
                let request = secret.iter().fold(request, |request, secret| request.bearer_auth(secret));
                let status = request.send().unwrap().status().as_u16();
                let signs_in = method == Method::POST && path.ends_with("/session");
                let as_it_should = match role {
                    None if least.is_some() || signs_in => status == 401,
                    _ if *role < least => status == 403,
                    _ => !matches!(status, 401 | 403 | 405 | 500..),
                };
                assert!(as_it_should, "{method} {path} as {role:?}: {status}");
            }
            tried += 1;
        }
    }
    assert!(tried >= 50, "only {tried} routes are described");
}

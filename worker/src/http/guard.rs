//! Keeps other sites' pages out, and other machines too while there is no sign-in.

use std::net::IpAddr;

use axum::{
    extract::{Request, State},
    http::{
        HeaderMap, HeaderValue, StatusCode,
        header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS},
        uri::Authority,
    },
    middleware::Next,
    response::{IntoResponse, Response},
};
use citecast_shared::api;

const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
                      img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'";

/// Headers by which a proxy says that it is passing on someone else's request.
const FORWARDED: [&str; 3] = ["forwarded", "x-forwarded-for", "x-real-ip"];

pub async fn own_pages_only(State(sign_in): State<bool>, request: Request, next: Next) -> Response {
    match refusal(request.headers(), request.uri().path(), sign_in) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    }
}

fn refusal(headers: &HeaderMap, path: &str, sign_in: bool) -> Option<&'static str> {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header("host").unwrap_or_default();
    // A site can point its own name at this machine. It cannot make the browser send one of ours, or our cookie.
    let from_elsewhere = !is_loopback(host) || FORWARDED.into_iter().any(|name| header(name).is_some());
    if from_elsewhere && !sign_in {
        return Some(
            "this server answers only to localhost; behind a proxy, start it with --require-sign-in",
        );
    }
    let foreign_origin = header("origin")
        .is_some_and(|origin| origin.split_once("://").is_none_or(|(_, named)| named != host));
    // An image or a link on another site sends no Origin. It could read nothing, but could start slow work.
    let foreign_site =
        path.starts_with(api::ROOT) && matches!(header("sec-fetch-site"), Some("cross-site" | "same-site"));
    (foreign_origin || foreign_site).then_some("this server answers only to its own pages")
}

/// Any port will do, because a tunnel may change it.
fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    })
}

pub async fn protect(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machines_names_are_loopback() {
        for host in ["localhost:8080", "LOCALHOST", "127.0.0.1:9000", "[::1]:8080"] {
            assert!(is_loopback(host), "{host}");
        }
        for host in ["", "example.com", "localhost.example.com:8080", "127.0.0.1.example.com", "192.0.2.1"] {
            assert!(!is_loopback(host), "{host}");
        }
    }
}

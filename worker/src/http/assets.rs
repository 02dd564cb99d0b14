//! The app's files. Their names never change, so browsers ask each time whether the content has.

use axum::{
    http::{
        HeaderMap, StatusCode, Uri,
        header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY},
    },
    response::{Html, IntoResponse, Response},
};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::app::App;

pub async fn file(uri: Uri, request: HeaderMap) -> Response {
    let name = uri.path().trim_start_matches('/');
    let file = match App::get(if name.is_empty() { "index.html" } else { name }) {
        Some(file) => file,
        None if name.is_empty() => return Html(include_str!("no_app.html")).into_response(),
        None => return StatusCode::NOT_FOUND.into_response(),
    };
    // Weak, because the bytes that are sent depend on the compression.
    let tag = format!("W/\"{}\"", BASE64_STANDARD.encode(file.metadata.sha256_hash()));
    let headers =
        [(ETAG, tag.as_str()), (CACHE_CONTROL, "no-cache"), (CONTENT_TYPE, file.metadata.mimetype())];
    if request.get(IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let encodings = request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if name == App::WASM
        && encodings.split(',').any(|encoding| encoding.trim() == "gzip")
        && let Ok(packed) = App::gzipped_wasm()
    {
        return (headers, [(CONTENT_ENCODING, "gzip"), (VARY, "accept-encoding")], packed).into_response();
    }
    (headers, file.data).into_response()
}

//! The app's files. Their names never change, so browsers ask each time whether the content has.

use axum::{
    http::{
        HeaderMap, StatusCode, Uri,
        header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH},
    },
    response::{IntoResponse, Response},
};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::{app::App, error::Result};

pub async fn file(uri: Uri, request: HeaderMap) -> Result<Response> {
    let file = match uri.path().trim_start_matches('/') {
        "" => Some(App::file("index.html")?),
        name => App::get(name),
    };
    let Some(file) = file else { return Ok(StatusCode::NOT_FOUND.into_response()) };
    // Weak, because the bytes that are sent depend on the compression.
    let tag = format!("W/\"{}\"", BASE64_STANDARD.encode(file.metadata.sha256_hash()));
    let headers =
        [(ETAG, tag.as_str()), (CACHE_CONTROL, "no-cache"), (CONTENT_TYPE, file.metadata.mimetype())];
    if request.get(IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        return Ok((StatusCode::NOT_MODIFIED, headers).into_response());
    }
    Ok((headers, file.data).into_response())
}

//! One request, through the browser's own `fetch`. An HTTP library would add its URL parser and Unicode tables
//! to the download, and could not stream a file from disk.

use std::time::Duration;

use citecast_shared::api::{self, ErrorBody};
use leptos::prelude::{set_timeout, window};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, Headers, RequestInit, Response};

use crate::source::{Error, Result};

/// Dropping it cancels it, so the server computes nothing that is no longer wanted.
pub(super) struct Request {
    url: String,
    options: RequestInit,
    headers: Headers,
    abort: AbortController,
}

impl Request {
    /// The API is found relative to the page, so a proxy may serve both under a prefix.
    pub fn new(method: &str, path: &[&str]) -> Self {
        let mut url = format!(".{}", api::ROOT);
        for segment in path {
            url = format!("{url}/{}", String::from(js_sys::encode_uri_component(segment)));
        }
        let (options, abort) = (RequestInit::new(), AbortController::new().unwrap_throw());
        options.set_method(method);
        options.set_signal(Some(&abort.signal()));
        Self { url, options, headers: Headers::new().unwrap_throw(), abort }
    }

    pub fn query(mut self, query: &impl Serialize) -> Self {
        self.url = format!("{}?{}", self.url, serde_urlencoded::to_string(query).unwrap_throw());
        self
    }

    /// A value that no header can hold is left out.
    pub fn header(self, name: &str, value: &str) -> Self {
        let _ = self.headers.set(name, value);
        self
    }

    pub fn body(self, body: &JsValue) -> Self {
        self.options.set_body(body);
        self
    }

    pub fn json(self, body: &(impl Serialize + ?Sized)) -> Self {
        self.header("Content-Type", "application/json")
            .body(&serde_json::to_string(body).unwrap_throw().into())
    }

    pub fn timeout(self, limit: Duration) -> Self {
        let abort = self.abort.clone();
        set_timeout(move || abort.abort(), limit);
        self
    }

    pub async fn send(self) -> Result<Vec<u8>> {
        let (status, body) = self.exchange().await.map_err(|_| Error::Unreachable)?;
        if (200..300).contains(&status) {
            return Ok(body);
        }
        Err(match (status, serde_json::from_slice(&body)) {
            (404, Ok(ErrorBody { error })) => Error::Missing(error),
            // The server is starting or stopping, or a proxy answered in its place.
            (503, _) | (500.., Err(_)) => Error::Unreachable,
            (_, Ok(ErrorBody { error })) => Error::Refused(error),
            (_, Err(_)) => Error::Refused(format!("The server answered {status}.")),
        })
    }

    async fn exchange(&self) -> std::result::Result<(u16, Vec<u8>), JsValue> {
        self.options.set_headers(&self.headers);
        let request = web_sys::Request::new_with_str_and_init(&self.url, &self.options)?;
        let response: Response =
            JsFuture::from(window().fetch_with_request(&request)).await?.unchecked_into();
        let body = JsFuture::from(response.array_buffer()?).await?;
        Ok((response.status(), js_sys::Uint8Array::new(&body).to_vec()))
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.abort.abort();
    }
}

//! One request at a time, patient with 429, and with the key sent to the portal alone.

use std::{net::IpAddr, thread, time::Duration};

use reqwest::{
    StatusCode, Url,
    blocking::Response,
    header::{HeaderValue, LOCATION, RANGE, RETRY_AFTER},
    redirect::Policy,
};

use crate::{FetchError, FetchOptions};

const REQUESTS: u32 = 10;
/// The portal allows about twenty downloads of a file in a year, so few are spent on retrying.
pub(crate) const RETRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_secs(5);
/// A service that asks for more has a used-up quota rather than a busy moment.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub(crate) struct Client {
    http: reqwest::blocking::Client,
    portal: Url,
    key: Option<HeaderValue>,
}

impl Client {
    pub fn new(options: &FetchOptions) -> Result<Self, FetchError> {
        let portal = url(&options.portal_url)?;
        let is_local =
            portal.host_str().and_then(|host| host.parse::<IpAddr>().ok()).is_some_and(|ip| ip.is_loopback());
        let key = options.uspto_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        if key.is_some() && portal.scheme() != "https" && !is_local {
            return Err(FetchError::Option(
                "--portal-url must use https, or the key would travel unencrypted".to_owned(),
            ));
        }
        let mut key = key.map(HeaderValue::from_str).transpose().map_err(|_| FetchError::BadKey)?;
        key.iter_mut().for_each(|key| key.set_sensitive(true));
        // Redirects are followed by hand, because reqwest would pass the key's header on to the next host.
        let builder = reqwest::blocking::Client::builder()
            .user_agent(concat!("citecast/", env!("CARGO_PKG_VERSION")))
            .redirect(Policy::none())
            .timeout(LONGEST_WAIT);
        let http = if is_local { builder.no_proxy() } else { builder }.build();
        Ok(Self { http: http.map_err(|error| FetchError::network(portal.as_str(), &error))?, portal, key })
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    /// A successful response, from byte `start` if the server can do that.
    pub fn get(&self, mut url: Url, start: u64) -> Result<Response, FetchError> {
        let asked = address(&url);
        let mut retries = 0;
        for _ in 0..REQUESTS {
            let is_portal = url.origin() == self.portal.origin();
            let mut request = self.http.get(url.clone());
            if let Some(key) = self.key.clone().filter(|_| is_portal) {
                request = request.header("X-API-KEY", key);
            }
            if start > 0 {
                request = request.header(RANGE, format!("bytes={start}-"));
            }
            let response =
                request.send().map_err(|error| FetchError::network(&asked, &error.without_url()))?;
            let status = response.status();
            let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
            let wait = header(RETRY_AFTER).and_then(|seconds| seconds.parse().ok());
            let wait = wait.map_or(FIRST_WAIT * 2_u32.pow(retries), Duration::from_secs);
            let may_pass = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
            let next =
                header(LOCATION).filter(|_| status.is_redirection()).and_then(|next| url.join(next).ok());
            match (status, next) {
                _ if status.is_success() => return Ok(response),
                (_, Some(next)) => url = next,
                _ if may_pass && retries < RETRIES && wait <= LONGEST_WAIT => {
                    retries += 1;
                    thread::sleep(wait);
                }
                (StatusCode::TOO_MANY_REQUESTS, _) => return Err(FetchError::Quota(asked)),
                (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) if is_portal && self.has_key() => {
                    return Err(FetchError::BadKey);
                }
                (StatusCode::NOT_FOUND, _) => return Err(FetchError::NotFound(asked)),
                _ => return Err(FetchError::Status { address: asked, status: status.to_string() }),
            }
        }
        Err(FetchError::Status { address: asked, status: "with one redirect after another".to_owned() })
    }
}

pub(crate) fn url(text: &str) -> Result<Url, FetchError> {
    Url::parse(text).map_err(|cause| FetchError::Option(format!("{text:?} is not a URL: {cause}")))
}

/// The URL as errors show it, without its query or any password.
pub(crate) fn address(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

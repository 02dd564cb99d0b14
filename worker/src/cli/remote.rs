//! `--server`: the client through which a command acts on a running server.

use std::{net::IpAddr, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use citecast_shared::api::{self, ErrorBody};
use clap::Args;
use reqwest::{
    Method, StatusCode, Url,
    blocking::{Client, RequestBuilder},
    redirect::Policy,
};
use serde::{Serialize, de::DeserializeOwned};

use crate::error::Error;

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Remote {
    /// Act on the running server at this address, in place of a data folder
    #[arg(long, global = true, value_name = "URL")]
    server: Option<Url>,
    /// For --server. Other users can see a command's options, so prefer CITECAST_TOKEN
    #[arg(long, global = true, value_name = "SECRET")]
    token: Option<String>,
    /// Send the token to another machine without TLS
    #[arg(long, global = true)]
    allow_http: bool,
}

pub struct Server {
    client: Client,
    address: Url,
    token: Option<String>,
}

impl Remote {
    /// Fails if there is a server, for a command that needs the data itself.
    pub fn refuse(&self) -> Result<(), Error> {
        let advice = "this command works on the data itself, and cannot go through --server. Leave that out, or \
                      unset CITECAST_SERVER";
        if self.server.is_some() { Err(Error::Refused(advice.into())) } else { Ok(()) }
    }

    pub fn connect(&self) -> Result<Option<Server>> {
        let Some(address) = self.server.clone() else { return Ok(None) };
        let is_plain =
            address.username().is_empty() && address.password().is_none() && address.query().is_none();
        ensure!(
            matches!(address.scheme(), "http" | "https") && is_plain,
            "--server takes the address of the app's home page, such as https://citecast.example"
        );
        let host = address.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
        let token = self.token.as_deref().map(str::trim).filter(|token| !token.is_empty()).map(str::to_owned);
        ensure!(
            token.is_none() || is_local || address.scheme() == "https" || self.allow_http,
            "the token would travel to {host} unencrypted. Use https, or --allow-http on a network that you trust"
        );
        // No limit on the answer, because a bundle or an upload takes as long as it is large.
        let builder =
            Client::builder().redirect(Policy::none()).connect_timeout(Duration::from_secs(10)).timeout(None);
        let client = if is_local { builder.no_proxy() } else { builder }.build()?;
        Ok(Some(Server { client, address, token }))
    }
}

impl Server {
    /// Each part of `path` is one segment under the API's root, whatever characters it holds.
    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.address.clone();
        let segments = api::ROOT.split('/').skip(1).chain(path.iter().copied());
        url.path_segments_mut().expect("an http address has a path").pop_if_empty().extend(segments);
        let request = self.client.request(method, url);
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.query(path, &())
    }

    pub fn query<T: DeserializeOwned>(&self, path: &[&str], query: &impl Serialize) -> Result<T> {
        self.json(self.request(Method::GET, path).query(query))
    }

    pub fn post<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> Result<T> {
        self.json(self.request(Method::POST, path).json(body))
    }

    pub fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        serde_json::from_slice(&self.send(request)?).with_context(|| self.unreadable())
    }

    /// The body of a successful answer.
    pub fn send(&self, request: RequestBuilder) -> Result<Vec<u8>> {
        let answer = request.send().and_then(|response| Ok((response.status(), response.bytes()?)));
        let (status, body) = answer.map_err(|error| {
            anyhow!("no answer from {}: {}", self.address, anyhow::Error::from(error).root_cause())
        })?;
        if status.is_success() {
            return Ok(body.into());
        }
        match serde_json::from_slice(&body) {
            Ok(ErrorBody { error }) if status == StatusCode::UNAUTHORIZED => {
                bail!("{error}. Put it in CITECAST_TOKEN")
            }
            Ok(ErrorBody { error }) => bail!(error),
            Err(_) => bail!("{} answered {status}", self.address),
        }
    }

    fn unreadable(&self) -> String {
        format!("the answer from {} cannot be read; is it a citecast server of this version?", self.address)
    }
}

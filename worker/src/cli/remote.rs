//! `--server`: the client through which a command acts on a running server.

use std::{collections::BTreeMap, fs::File, net::IpAddr, path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use citecast_shared::{
    Id,
    api::{self, ErrorBody},
};
use clap::{ArgMatches, Args, Command, parser::ValueSource};
use reqwest::{
    Method, StatusCode, Url,
    blocking::{Client, RequestBuilder},
    redirect::Policy,
};
use serde::{Serialize, de::DeserializeOwned};
use walkdir::{DirEntry, WalkDir};

use crate::{access::random_id, error::Error};

/// A server cannot be told any of these. To pass them over in silence would give other results than were asked for.
const NOT_SENT: [&str; 6] = ["cohort", "encoder", "precision", "queries", "portfolio", "explain"];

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
    /// An option that was typed, and that a server cannot be told.
    #[arg(skip)]
    in_vain: Option<String>,
}

#[derive(Clone)]
pub struct Server {
    client: Client,
    address: Url,
    token: Option<String>,
}

impl Remote {
    /// Besides those that no command can send, that is each option of `run` that says how to import or train.
    pub fn note_options(&mut self, commands: &Command, matches: &ArgMatches) {
        let Some((name, matches)) = matches.subcommand() else { return };
        let own = commands.find_subcommand(name).into_iter().flat_map(Command::get_arguments);
        let own = own.filter(|option| !option.is_global_set());
        let options = commands
            .get_arguments()
            .map(|option| (option, false))
            .chain(own.map(|option| (option, name == "run")));
        self.in_vain = options
            .filter_map(|(option, of_run)| Some((option.get_long()?, option.get_id().as_str(), of_run)))
            .filter(|(long, _, of_run)| {
                NOT_SENT.contains(long) || *of_run && !["queue", "gpu"].contains(long)
            })
            .find(|(_, id, _)| matches.value_source(id) == Some(ValueSource::CommandLine))
            .map(|(long, ..)| long.to_owned());
    }

    /// Fails if there is a server, for a command that needs the data itself.
    pub fn refuse(&self) -> Result<(), Error> {
        let advice = "this command works on the data itself, and cannot go through --server. Leave that out, or \
                      unset CITECAST_SERVER";
        if self.server.is_some() { Err(Error::Refused(advice.into())) } else { Ok(()) }
    }

    pub fn connect(&self) -> Result<Option<Server>> {
        let Some(address) = self.server.clone() else { return Ok(None) };
        if let Some(option) = &self.in_vain {
            bail!("--{option} needs the data itself, and cannot go through --server");
        }
        let is_plain =
            address.username().is_empty() && address.password().is_none() && address.query().is_none();
        ensure!(
            matches!(address.scheme(), "http" | "https") && is_plain,
            "--server takes the address of the app's home page, such as https://citecast.example"
        );
        let host = address.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
        let token = self.token.as_deref().map(str::trim).filter(|token| !token.is_empty()).map(str::to_owned);
        ensure!(token.iter().all(|token| !token.contains(char::is_control)), "the token must be one line");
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

    /// Sends the files, and those in the folders, as one upload. A server knows each by its name alone.
    pub fn upload(&self, paths: &[PathBuf], note: impl Fn(String)) -> Result<Id> {
        let (upload, mut files) = (random_id(), BTreeMap::new());
        let is_shown =
            |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in paths
            .iter()
            .flat_map(|path| WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_shown))
        {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type().is_dir() && files.insert(name.clone(), entry.into_path()).is_some() {
                bail!("two of the files are named {name}; send them in separate runs");
            }
        }
        ensure!(!files.is_empty(), "there is no file to send");
        for (name, path) in files {
            note(format!("Sending {}", path.display()));
            let file = File::open(&path).map_err(Error::file(&path))?;
            self.send(self.request(Method::PUT, &["uploads", upload.as_str(), &name]).body(file))?;
        }
        Ok(upload)
    }

    pub fn download(&self, path: &[&str], query: &impl Serialize) -> Result<Vec<u8>> {
        self.send(self.request(Method::GET, path).query(query))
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

//! A server with sign-in: who may do what, what stays private, and how it is operated.

mod limits;
mod operation;
mod privacy;
mod remote;
mod roles;
mod tokens;

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpStream,
};

use citecast_shared::api;
use reqwest::{Method, blocking::RequestBuilder};
use serde::{Serialize, de::DeserializeOwned};

use crate::harness::{Server, Site, succeeded};

pub const SIGN_IN: &[&str] = &["--require-sign-in"];

/// Its secret.
pub fn token(site: &Site, name: &str, role: &str) -> String {
    site.ok(&["token", "create", name, "--role", role]).trim_end().to_owned()
}

/// Someone with a token, at a server.
struct Person<'a> {
    server: &'a Server,
    token: String,
}

impl<'a> Person<'a> {
    fn new(site: &Site, server: &'a Server, name: &str, role: &str) -> Self {
        Self { server, token: token(site, name, role) }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.server.request(method, path).bearer_auth(&self.token)
    }

    fn status(&self, path: &str) -> u16 {
        self.request(Method::GET, path).send().unwrap().status().as_u16()
    }

    fn get<T: DeserializeOwned>(&self, path: &str) -> T {
        succeeded(self.request(Method::GET, path)).json().unwrap()
    }

    fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> T {
        succeeded(self.request(Method::POST, path).json(body)).json().unwrap()
    }

    /// Sends a request's head alone. The server answers 100 once it is waiting for the body.
    fn begin(&self, method: Method, path: &str, length: u64) -> Unfinished {
        let mut request = Unfinished::to(self.server);
        request.send(&format!(
            "{method} {}{path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\n\
             content-type: application/json\r\ncontent-length: {length}\r\nexpect: 100-continue\r\n\r\n",
            api::ROOT,
            self.token
        ));
        request
    }
}

struct Unfinished(BufReader<TcpStream>);

impl Unfinished {
    fn to(server: &Server) -> Self {
        Self(BufReader::new(TcpStream::connect(server.url.strip_prefix("http://").unwrap()).unwrap()))
    }

    fn send(&mut self, text: &str) {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
    }

    fn status(&mut self) -> u16 {
        let mut lines = (&mut self.0).lines().map(Result::unwrap);
        lines.find_map(|line| line.strip_prefix("HTTP/1.1 ")?[..3].parse().ok()).unwrap()
    }
}

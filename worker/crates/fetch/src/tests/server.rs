//! Stand-ins for Zenodo and the Open Data Portal, on loopback ports. The end-to-end tests use them too.

use std::{
    collections::HashMap,
    fs,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    sync::{Arc, Mutex},
    thread,
};

use reqwest::Url;
use serde_json::json;

pub const KEY: &str = "made-up-key";

/// Names and contents.
pub type Files = Vec<(String, Vec<u8>)>;

pub fn read(paths: &[PathBuf]) -> Files {
    let name = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().into_owned();
    paths.iter().map(|path| (name(path), fs::read(path).unwrap())).collect()
}

fn content<'a>(files: &'a Files, request: &Request) -> Option<&'a [u8]> {
    files
        .iter()
        .find(|(name, _)| request.url.path() == format!("/files/{name}"))
        .map(|(_, content)| &content[..])
}

/// `alter` may change the reply to each download.
pub fn zenodo(files: Files, mut alter: impl FnMut(&mut Reply) + Send + 'static) -> Server {
    Server::start(move |request| match content(&files, request) {
        Some(content) => {
            let mut reply = Reply::file(request, content);
            alter(&mut reply);
            reply
        }
        None => {
            let listed = files.iter().map(|(name, content)| {
                let (checksum, link) = (format!("md5:{:x}", md5::compute(content)), request.url.join(&format!("/files/{name}")));
                json!({"key": name, "size": content.len(), "checksum": checksum, "links": {"self": link.unwrap().as_str()}})
            });
            Reply::new(200, json!({"files": Vec::from_iter(listed)}).to_string())
        }
    })
}

/// The portal, which lists two files a page, and the other host to which it sends downloads.
pub fn portal(files: Files) -> (Server, Server) {
    let stored = files.clone();
    let storage = Server::start(move |request| Reply::file(request, content(&stored, request).unwrap()));
    let storage_url = storage.url.clone();
    let portal = Server::start(move |request| {
        let offset =
            request.url.query_pairs().find(|(name, _)| name == "offset").map(|(_, n)| n.parse().unwrap());
        match (request.headers.get("x-api-key").map(String::as_str), offset) {
            (None, _) => Reply::new(401, ""),
            (Some(key), _) if key != KEY => Reply::new(403, ""),
            (_, None) => Reply::with_header(302, format!("Location: {storage_url}{}", request.url.path())),
            (_, Some(offset)) if offset >= files.len() => Reply::new(404, ""),
            (_, Some(offset)) => {
                let page = files.iter().skip(offset).take(2).map(|(name, content)| {
                    let link = request.url.join(&format!("/files/{name}")).unwrap();
                    json!({"fileName": name, "fileSize": content.len(), "fileDownloadURI": link.as_str()})
                });
                let products = json!([{"productFileBag": {"fileDataBag": Vec::from_iter(page)}}]);
                Reply::new(200, json!({"bulkDataProductBag": products}).to_string())
            }
        }
    });
    (portal, storage)
}

#[derive(Clone)]
pub struct Request {
    pub url: Url,
    /// Names in lower case.
    pub headers: HashMap<String, String>,
}

pub struct Reply {
    pub status: u16,
    pub header: Option<String>,
    pub body: Vec<u8>,
    /// The connection drops after this many bytes of the body.
    pub cut: usize,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, header: None, body: body.into(), cut: usize::MAX }
    }

    pub fn with_header(status: u16, header: String) -> Self {
        Self { header: Some(header), ..Self::new(status, "") }
    }

    /// The part of `content` that the request asks for.
    pub fn file(request: &Request, content: &[u8]) -> Self {
        let start =
            request.headers.get("range").and_then(|range| range[6..range.len() - 1].parse::<usize>().ok());
        start.map_or_else(|| Self::new(200, content), |start| Self::new(206, &content[start..]))
    }
}

/// One host. It answers each request on a connection of its own.
pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(mut answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (url, requests) = (server.url.clone(), server.requests.clone());
        thread::spawn(move || {
            for mut connection in listener.incoming().flatten() {
                let request = read_request(&connection, &url);
                requests.lock().unwrap().push(request.clone());
                let Reply { status, header, body, cut } = answer(&request);
                let header = header.map_or(String::new(), |header| header + "\r\n");
                let length = body.len();
                let head = format!(
                    "HTTP/1.1 {status} -\r\n{header}Content-Length: {length}\r\nConnection: close\r\n\r\n"
                );
                connection.write_all(&[head.as_bytes(), &body[..cut.min(length)]].concat()).unwrap();
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read_request(connection: &TcpStream, base: &str) -> Request {
    let mut lines =
        BufReader::new(connection).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let url = format!("{base}{}", lines.next().unwrap().split(' ').nth(1).unwrap()).parse().unwrap();
    let headers = lines.filter_map(|line| {
        line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
    });
    Request { url, headers: headers.collect() }
}

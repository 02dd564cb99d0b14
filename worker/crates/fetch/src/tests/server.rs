//! A stand-in for one host, on a loopback port. It answers each request on a connection of its own.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use reqwest::Url;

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

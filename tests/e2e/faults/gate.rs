//! A proxy between one process and the S3 server. Holding a request stops the process at an exact point of its
//! work, so no test depends on timing.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{Arc, Condvar, Mutex},
    thread,
};

use crate::harness::eventually;

const REFUSAL: &str =
    "HTTP/1.1 403 Forbidden\r\ncontent-length: 14\r\nconnection: close\r\n\r\nquota exceeded";

/// Each names the requests with a method, for the files of a stage.
#[derive(Default)]
pub enum Rule {
    #[default]
    Open,
    Hold(&'static str, &'static str),
    Refuse(&'static str, &'static str),
}

#[derive(Default)]
struct State {
    rule: Rule,
    held: bool,
    writes: Vec<String>,
}

pub struct Gate {
    pub port: u16,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl Gate {
    pub fn new(server: u16, rule: Rule) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new((Mutex::new(State { rule, ..State::default() }), Condvar::new()));
        let gate = Self { port: listener.local_addr().unwrap().port(), shared: shared.clone() };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || relay(client, server, &shared));
            }
        });
        gate
    }

    pub fn set(&self, rule: Rule) {
        let mut state = self.shared.0.lock().unwrap();
        (state.rule, state.held) = (rule, false);
        self.shared.1.notify_all();
    }

    pub fn wait_until_it_holds(&self) {
        eventually("a request to hold", || self.shared.0.lock().unwrap().held.then_some(()));
    }

    /// The paths that have been written since the last call.
    pub fn take_writes(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.0.lock().unwrap().writes)
    }
}

/// The client sends a request only after the last one's answer, so each starts a read.
fn relay(mut client: TcpStream, server: u16, (state, changed): &(Mutex<State>, Condvar)) -> io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", server))?;
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let (mut answers, mut back) = (server.try_clone()?, client.try_clone()?);
    thread::spawn(move || io::copy(&mut answers, &mut back).and(back.shutdown(Shutdown::Write)));
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = client.read(&mut buffer) {
        let line = String::from_utf8_lossy(&buffer[..length.min(300)]);
        let is = |method: &str, stage: &str| line.starts_with(method) && line.contains(&format!("/{stage}/"));
        let mut state = state.lock().unwrap();
        while matches!(state.rule, Rule::Hold(method, stage) if is(method, stage)) {
            state.held = true;
            state = changed.wait(state).unwrap();
        }
        if matches!(state.rule, Rule::Refuse(method, stage) if is(method, stage)) {
            drop(state);
            client.write_all(REFUSAL.as_bytes())?;
            // Closing with the body unread would reset the connection, and lose the answer.
            return io::copy(&mut client, &mut io::sink()).map(drop);
        }
        state
            .writes
            .extend(line.strip_prefix("PUT ").and_then(|rest| rest.split(' ').next()).map(str::to_owned));
        drop(state);
        server.write_all(&buffer[..length])?;
    }
    server.shutdown(Shutdown::Both)
}

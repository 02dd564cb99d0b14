//! A real PostgreSQL and a real S3 server on loopback. `scripts/test` installs them.

use std::{
    env,
    fs::{self, File},
    net::TcpListener,
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        Arc, Mutex, PoisonError, Weak,
        atomic::{AtomicU32, Ordering},
    },
};

use reqwest::blocking::Client;
use tempfile::TempDir;

use crate::harness::{eventually, succeeded, text};

/// Of both servers. No message may hold it.
pub const SECRET: &str = "correct-horse-battery";
pub const BUCKET: &str = "patents";
const NOBODY: u32 = 65534;

/// The last two places are where `scripts/toolchain.sh` puts them, for root and for anyone else.
fn program(name: &str) -> PathBuf {
    let cache =
        env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let installed = [Path::new("/var/cache"), &cache].map(|cache| cache.join("citecast/servers/bin"));
    let mut places =
        env::split_paths(&env::var_os("PATH").unwrap()).collect::<Vec<_>>().into_iter().chain(installed);
    let folder = places.find(|folder| folder.join(name).is_file());
    folder.unwrap_or_else(|| panic!("{name} is missing; scripts/test installs it")).join(name)
}

/// From below the range that the system hands out, so that no other test is given it before it is used.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || 20_000 + ((std::process::id() % 120) * 100 + TAKEN.fetch_add(1, Ordering::Relaxed)) as u16;
    std::iter::repeat_with(next).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

/// A server's folder. Under root, its programs run as nobody: PostgreSQL insists.
struct Home {
    folder: TempDir,
    user: Option<u32>,
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let user = (folder.path().metadata().unwrap().uid() == 0).then_some(NOBODY);
        chown(&folder, user, user).unwrap();
        Self { folder, user }
    }

    fn write(&self, name: &str, content: &str) {
        let path = self.folder.path().join(name);
        fs::write(&path, content).and_then(|()| chown(&path, self.user, self.user)).unwrap();
    }

    fn command(&self, program: &Path) -> Command {
        let log = File::options().append(true).create(true).open(self.folder.path().join("log")).unwrap();
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env_clear()
            .env("HOME", self.folder.path())
            .env("PATH", "/usr/bin:/bin");
        command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log);
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }
}

pub struct Postgres {
    home: Home,
    pub port: u16,
}

impl Postgres {
    pub fn new() -> Self {
        let postgres = Self { home: Home::new(), port: free_port() };
        postgres.home.write("password", SECRET);
        postgres.run(
            "initdb",
            &["-D", "data", "-U", "ops", "--pwfile", "password", "-A", "password", "-E", "UTF8", "-N"],
        );
        postgres.start();
        postgres
    }

    pub fn url(&self) -> String {
        format!("postgres://ops:{SECRET}@127.0.0.1:{}/postgres", self.port)
    }

    pub fn start(&self) {
        let options = format!("-h 127.0.0.1 -p {} -k ''", self.port);
        self.run("pg_ctl", &["-D", "data", "-o", &options, "--wait", "start"]);
    }

    /// With no checkpoint, so that it has to recover from its log.
    pub fn crash(&self) {
        self.run("pg_ctl", &["-D", "data", "--mode", "immediate", "stop"]);
    }

    pub fn execute(&self, sql: &str) {
        self.run("psql", &[&self.url(), "-c", sql]);
    }

    fn command(&self, name: &str) -> Command {
        self.home.command(&program("initdb").canonicalize().unwrap().with_file_name(name))
    }

    fn run(&self, name: &str, arguments: &[&str]) {
        assert!(
            self.command(name).args(arguments).status().unwrap().success(),
            "{name}: {}",
            self.home.log()
        );
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.command("pg_ctl").args(["-D", "data", "--mode", "immediate", "stop"]).status().ok();
    }
}

/// SeaweedFS.
pub struct S3 {
    process: Child,
    pub port: u16,
    /// The bucket as a folder of its file server.
    files: String,
    client: Client,
    home: Home,
}

impl S3 {
    /// It takes many seconds to start, so the tests that run together share one. The last to end stops it.
    pub fn shared() -> Arc<Self> {
        static RUNNING: Mutex<Weak<S3>> = Mutex::new(Weak::new());
        let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
        running.upgrade().unwrap_or_else(|| {
            let mut s3 = Self::start();
            s3.wait();
            let s3 = Arc::new(s3);
            *running = Arc::downgrade(&s3);
            s3
        })
    }

    fn start() -> Self {
        let home = Home::new();
        let user = serde_json::json!({
            "name": "ops", "credentials": [{"accessKey": "ops", "secretKey": SECRET}], "actions": ["Read", "Write", "List"],
        });
        home.write("users.json", &serde_json::json!({ "identities": [user] }).to_string());
        let mut command = home.command(&program("weed"));
        command.args(["server", "-dir", text(home.folder.path()), "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]);
        command.args(["-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64"]);
        command.args([
            "-volume.max=32",
            "-volume.minFreeSpace=0",
            "-s3",
            "-s3.config=users.json",
            "-s3.port.iceberg=0",
        ]);
        let [_, _, filer, port] = ["master", "volume", "filer", "s3"].map(|part| {
            let port = free_port();
            command.args([format!("-{part}.port={port}"), format!("-{part}.port.grpc={}", free_port())]);
            port
        });
        let (files, client) =
            (format!("http://127.0.0.1:{filer}/buckets"), Client::builder().no_proxy().build().unwrap());
        Self { process: command.spawn().unwrap(), port, files, client, home }
    }

    fn wait(&mut self) {
        eventually("the S3 server to start", || {
            assert!(self.process.try_wait().unwrap().is_none(), "{}", self.home.log());
            self.client.get(format!("http://127.0.0.1:{}/status", self.port)).send().ok()
        });
        succeeded(self.client.post(format!("{}/{BUCKET}/", self.files)));
        eventually("its first write", || self.put(&format!("/{BUCKET}/ready"), "yes").then_some(()));
    }

    /// `path` starts with the bucket.
    pub fn corrupt(&self, path: &str) {
        assert!(self.put(path, "rot"));
    }

    pub fn get(&self, path: &str) -> String {
        succeeded(self.client.get(format!("{}{path}", self.files))).text().unwrap()
    }

    pub fn put(&self, path: &str, content: &str) -> bool {
        let put = self.client.put(format!("{}{path}", self.files)).body(content.to_owned());
        put.send().unwrap().status().is_success()
    }
}

impl Drop for S3 {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

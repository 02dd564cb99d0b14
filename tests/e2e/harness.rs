//! Runs the binary as a user would: each test has its own folder, and its own server on a free port.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::LazyLock,
    thread,
    time::{Duration, SystemTime},
};

use citecast_shared::{Job, JobState, api};
use reqwest::{
    Method,
    blocking::{Client, RequestBuilder, Response},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;

use crate::fixture;
pub use crate::fixture::{MARKUP_PATENT, MARKUP_TITLE};

/// The folder of PatentsView tables behind [`Site::scored`].
pub fn tables() -> PathBuf {
    fixture::folder().join("tables")
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub fn copy_folder(from: &Path, to: &Path) {
    for entry in WalkDir::new(from).into_iter().map(Result::unwrap) {
        let copy = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)
        } else {
            fs::copy(entry.path(), copy).map(drop)
        }
        .unwrap();
    }
}

pub type Scores = BTreeMap<String, f64>;

/// Patents that were scored in other batches may differ by rounding.
#[track_caller]
pub fn assert_close(scores: &Scores, others: &Scores) {
    assert!(scores.keys().eq(others.keys()), "{} patents against {}", scores.len(), others.len());
    for (patent, score) in scores {
        assert!((score - others[patent]).abs() < 1e-4, "{patent}: {score} against {}", others[patent]);
    }
}

/// A working folder. Commands run in it, so their data is in its `citecast-data`.
pub struct Site(TempDir);

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Site {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// After `citecast run` on [`tables`].
    pub fn scored() -> Self {
        static DATA: LazyLock<PathBuf> = LazyLock::new(|| Site::prepare("scored", &["run", text(&tables())]));
        Self::with(&DATA)
    }

    /// After `citecast demo`.
    pub fn demo() -> Self {
        static DATA: LazyLock<PathBuf> = LazyLock::new(|| Site::prepare("demo", &["demo", "--no-serve"]));
        Self::with(&DATA)
    }

    fn prepare(name: &str, arguments: &[&str]) -> PathBuf {
        let data = fixture::folder().join(name);
        Self::empty().ok(&[arguments, &["--data", text(&data)]].concat());
        data
    }

    fn with(data: &Path) -> Self {
        let site = Self::empty();
        copy_folder(data, &site.path("citecast-data"));
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// With a tiny encoder and little training, and none of the developer's own settings.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_citecast"));
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CITECAST_"))
        {
            command.env_remove(name);
        }
        command.env("CITECAST_ENCODER", fixture::folder().join("encoder"));
        command.envs([("CITECAST_SAMPLES", "256"), ("CITECAST_DEVICE", "cpu")]);
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    fn exit_with(&self, code: i32, arguments: &[&str]) -> Printed {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "citecast {arguments:?}\n{stderr}");
        Printed { stdout, stderr }
    }

    pub fn run(&self, arguments: &[&str]) -> Printed {
        self.exit_with(0, arguments)
    }

    /// Returns stdout.
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).stdout
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--format", "json"]].concat())).unwrap()
    }

    /// Expects a failure with no result and one error message, and returns that.
    pub fn error(&self, arguments: &[&str]) -> String {
        let Printed { stdout, stderr } = self.exit_with(1, arguments);
        assert_eq!((stdout.as_str(), stderr.matches("error: ").count()), ("", 1), "{stderr}");
        stderr.split_once("error: ").unwrap().1.to_owned()
    }

    /// Every patent's score.
    pub fn scores(&self) -> Scores {
        self.scores_with(&[])
    }

    pub fn scores_with(&self, options: &[&str]) -> Scores {
        let rows = self.json(&[&["shortlist", "--all-years", "--all"], options].concat());
        let score = |row: &Value| (row["patent_id"].to_string(), row["score"].as_f64().unwrap());
        rows.as_array().unwrap().iter().map(score).collect()
    }

    /// The files of a stage, or of all for `""`, and when each was written.
    pub fn artefacts(&self, stage: &str) -> BTreeMap<PathBuf, SystemTime> {
        let entries = WalkDir::new(self.path("citecast-data/artefacts").join(stage)).into_iter();
        let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
        files.map(|file| (file.path().to_owned(), file.metadata().unwrap().modified().unwrap())).collect()
    }

    pub fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, options: &[&str]) -> Server {
        let (mut command, log) =
            (self.command(&[&["serve"], options].concat()), NamedTempFile::new().unwrap());
        let process =
            command.env("CITECAST_LISTEN", "127.0.0.1:0").stderr(log.reopen().unwrap()).spawn().unwrap();
        let client = Client::builder().no_proxy().timeout(Duration::from_secs(120)).build().unwrap();
        let mut server = Server { url: String::new(), client, process, log };
        let address =
            |log: &str| Some(log.split_once("Serving on ")?.1.split_once(['\n', '"'])?.0.to_owned());
        while address(&server.log()).is_none() {
            assert_eq!(server.process.try_wait().unwrap(), None, "the server ended before it listened");
            thread::sleep(Duration::from_millis(20));
        }
        server.url = address(&server.log()).unwrap();
        server
    }
}

/// Killed without warning when dropped.
pub struct Server {
    /// With no slash at the end.
    pub url: String,
    pub client: Client,
    process: Child,
    log: NamedTempFile,
}

impl Server {
    /// `path` is under the API's root.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{}{path}", self.url, api::ROOT))
    }

    pub fn fetch(&self, path: &str) -> Response {
        succeeded(self.request(Method::GET, path))
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> T {
        self.fetch(path).json().unwrap()
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> T {
        succeeded(self.request(Method::POST, path).json(body)).json().unwrap()
    }

    /// All that it has written to stderr.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    pub fn terminate(&self) {
        assert!(Command::new("kill").arg(self.process.id().to_string()).status().unwrap().success());
    }

    /// Waits until it has ended well, and returns its log.
    pub fn finish(&mut self) -> String {
        assert!(self.process.wait().unwrap().success());
        self.log()
    }

    /// Waits until no job is waiting or running. Newest first.
    pub fn finished_jobs(&self) -> Vec<Job> {
        for _ in 0..3000 {
            let jobs: Vec<Job> = self.get("/jobs");
            if jobs
                .iter()
                .all(|job| matches!(job.state, JobState::Done | JobState::Failed | JobState::Cancelled))
            {
                return jobs;
            }
            thread::sleep(Duration::from_millis(100));
        }
        panic!("the jobs never finished");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
        eprint!("{}", self.log());
    }
}

pub fn succeeded(request: RequestBuilder) -> Response {
    let response = request.send().unwrap();
    assert!(response.status().is_success(), "{}: {}", response.status(), response.text().unwrap());
    response
}

/// The status and message of a request that is expected to fail.
pub fn refused(request: RequestBuilder) -> (u16, String) {
    let response = request.send().unwrap();
    (response.status().as_u16(), response.json::<api::ErrorBody>().unwrap().error)
}

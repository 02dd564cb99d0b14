//! Runs the binary as a user would: each test has its own folder, and its own server on a free port.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use citecast_shared::{Job, api};
use reqwest::{
    Method,
    blocking::{Client, RequestBuilder, Response},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::fixture;
pub use crate::{
    fixture::{MARKUP_PATENT, MARKUP_TITLE},
    process::{Process, eventually},
};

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
pub struct Site {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Site {
    pub fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() }
    }

    /// For all its commands.
    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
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
        self.folder.path().join(name)
    }

    /// With a tiny encoder and little training, and none of the developer's own settings.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_citecast"));
        for (name, _) in std::env::vars_os().filter(|(name, _)| {
            ["CITECAST_", "AWS_"].iter().any(|own| name.to_string_lossy().starts_with(own))
        }) {
            command.env_remove(name);
        }
        command.env("CITECAST_ENCODER", fixture::folder().join("encoder"));
        command.envs([("CITECAST_SAMPLES", "256"), ("CITECAST_DEVICE", "cpu")]);
        command.envs(self.variables.iter().cloned());
        command.args(arguments).current_dir(&self.folder).stdin(Stdio::null());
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

    /// Does not wait for it.
    pub fn start(&self, arguments: &[&str]) -> Process {
        Process::start(&mut self.command(arguments))
    }

    pub fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, options: &[&str]) -> Server {
        let process = Process::start(
            self.command(&[&["serve"], options].concat()).env("CITECAST_LISTEN", "127.0.0.1:0"),
        );
        let client = Client::builder().no_proxy().timeout(Duration::from_secs(120)).build().unwrap();
        // In a JSON log, a quote ends the address.
        let url = process.wait_for("Serving on ").split('"').next().unwrap().to_owned();
        Server { url, client, process }
    }
}

/// Killed without warning when dropped.
pub struct Server {
    /// With no slash at the end.
    pub url: String,
    pub client: Client,
    process: Process,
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

    pub fn log(&self) -> String {
        self.process.log()
    }

    pub fn terminate(&self) {
        self.process.signal("TERM");
    }

    /// Waits until it has ended well, and returns its log.
    pub fn finish(&mut self) -> String {
        assert!(self.process.succeeds());
        self.log()
    }

    /// Waits until no job is waiting or running. Newest first.
    pub fn finished_jobs(&self) -> Vec<Job> {
        eventually("the jobs to end", || {
            Some(self.get::<Vec<Job>>("/jobs")).filter(|jobs| jobs.iter().all(|job| job.state.is_finished()))
        })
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

//! A `citecast` that runs beside the test, and waiting for what it does.

use std::{
    fs,
    process::{Child, Command, ExitStatus, Stdio},
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use tempfile::NamedTempFile;

/// Far longer than anything takes, even on a loaded machine. It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

/// Asks, less and less often, until there is an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep((started.elapsed() / 4).clamp(Duration::from_millis(10), Duration::from_millis(250)));
    }
}

/// Killed without warning when dropped.
pub struct Process {
    child: Mutex<Child>,
    log: NamedTempFile,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let child = command.stdout(Stdio::null()).stderr(log.reopen().unwrap()).spawn().unwrap();
        Self { child: Mutex::new(child), log }
    }

    /// All that it has written to stderr.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    /// Returns the rest of the first line that holds `words`.
    #[track_caller]
    pub fn wait_for(&self, words: &str) -> String {
        eventually(words, || {
            let has_ended = self.status().is_some();
            let rest =
                self.log().split_once(words).and_then(|(_, rest)| Some(rest.split_once('\n')?.0.to_owned()));
            assert!(rest.is_some() || !has_ended, "it ended before it said {words:?}");
            rest
        })
    }

    /// `name` is such as `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.lock().unwrap().id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits until it has ended.
    #[track_caller]
    pub fn succeeds(&self) -> bool {
        eventually("it to end", || self.status()).success()
    }

    fn status(&self) -> Option<ExitStatus> {
        self.child.lock().unwrap().try_wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(child) = self.child.get_mut() {
            child.kill().and_then(|()| child.wait()).ok();
        }
        eprintln!("{}", self.log());
    }
}

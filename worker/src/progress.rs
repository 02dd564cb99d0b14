//! What long work says while it runs, and how it is told to stop.

use std::{
    io::{IsTerminal, Write, stderr},
    path::{MAIN_SEPARATOR, Path},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use citecast_shared::Stage;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::error::{Error, Result};

/// Between progress lines, when stderr is a log and cannot show a bar.
const LINE_INTERVAL: Duration = Duration::from_secs(15);

/// The default only records, for someone else to look at.
#[derive(Default)]
pub struct Progress {
    on_stderr: bool,
    /// Its notes also go to the worker's log.
    job: Option<u32>,
    /// A temporary folder that means nothing to the reader.
    concealed: Mutex<Option<String>>,
    running: Mutex<Option<Running>>,
    log: Mutex<Vec<String>>,
    cancelled: AtomicBool,
}

struct Running {
    name: String,
    done: u64,
    total: u64,
    started: Instant,
    last_line: Instant,
    bar: Option<ProgressBar>,
}

impl Running {
    fn time_left(&self) -> Option<Duration> {
        let left = self.total.checked_sub(self.done).filter(|_| self.done > 0)?;
        Some(self.started.elapsed().mul_f64(left as f64 / self.done as f64))
    }

    fn status(&self) -> String {
        match self.time_left() {
            Some(left) => format!("{}%, {} left", 100 * self.done / self.total, HumanDuration(left)),
            None => "starting".to_owned(),
        }
    }
}

impl Progress {
    pub fn on_stderr() -> Self {
        Self { on_stderr: true, ..Self::default() }
    }

    /// `log` is what the job has reported before.
    pub fn of_job(job: u32, log: Vec<String>) -> Self {
        Self { job: Some(job), log: Mutex::new(log), ..Self::default() }
    }

    pub fn note(&self, text: impl ToString) {
        let text = self.in_words(text);
        self.print(&text);
        self.log.lock().unwrap().push(text);
    }

    /// The user knows an upload's files by their names, not by where a worker put them.
    pub fn conceal(&self, upload: &Path) {
        *self.concealed.lock().unwrap() = Some(upload.display().to_string());
    }

    /// The message without the concealed folder.
    pub fn in_words(&self, message: impl ToString) -> String {
        let message = message.to_string();
        let Some(folder) = &*self.concealed.lock().unwrap() else { return message };
        message.replace(&format!("{folder}{MAIN_SEPARATOR}"), "").replace(folder, "the upload")
    }

    /// Runs `work` as the stage called `name`. It reports how much it has done of how much.
    pub fn stage<T>(
        &self,
        name: &str,
        work: impl FnOnce(&(dyn Fn(u64, u64) + Sync)) -> Result<T>,
    ) -> Result<T> {
        self.check()?;
        let started = Instant::now();
        self.show(Some(name));
        let result = work(&|done, total| self.advance(done, total));
        self.show(None);
        if result.is_ok() {
            self.note(format!("{name}: done in {:.1} s", started.elapsed().as_secs_f32()));
        }
        result
    }

    /// Shows a stage that runs in another process.
    pub fn mirror(&self, stage: Option<&Stage>) {
        let name = stage.map(|stage| stage.name.as_str());
        if self.current().map(|shown| shown.name).as_deref() != name {
            self.show(name);
        }
        if let Some(stage) = stage {
            self.advance(stage.done, stage.total);
        }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once the work has been cancelled. Called between the pieces that are published.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn current(&self) -> Option<Stage> {
        self.running.lock().unwrap().as_ref().map(|running| Stage {
            name: running.name.clone(),
            done: running.done,
            total: running.total,
            seconds_left: running.time_left().map(|left| left.as_secs()),
        })
    }

    pub fn log(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }

    fn show(&self, stage: Option<&str>) {
        let mut running = self.running.lock().unwrap();
        if let Some(Running { bar: Some(bar), .. }) = running.take() {
            bar.finish_and_clear();
        }
        let started = Instant::now();
        *running = stage.map(|name| {
            let bar = (self.on_stderr && stderr().is_terminal()).then(|| bar(name));
            Running { name: name.to_owned(), done: 0, total: 0, started, last_line: started, bar }
        });
    }

    fn advance(&self, done: u64, total: u64) {
        let Some(running) = &mut *self.running.lock().unwrap() else { return };
        (running.done, running.total) = (done, total);
        if let Some(bar) = &running.bar {
            bar.set_length(total);
            bar.set_position(done);
            bar.set_message(running.status());
        } else if running.last_line.elapsed() >= LINE_INTERVAL {
            running.last_line = Instant::now();
            self.print(&format!("{}: {}", running.name, running.status()));
        }
    }

    fn print(&self, line: &str) {
        if let Some(job) = self.job {
            tracing::info!(job, "{line}");
        } else if self.on_stderr && crate::logging::is_json() {
            tracing::info!("{line}");
        } else if self.on_stderr {
            // A closed stderr is no reason to lose the work.
            writeln!(stderr(), "{line}").ok();
        }
    }
}

fn bar(name: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {prefix} {bar:30} {msg}").expect("a valid template");
    let bar = ProgressBar::new(1).with_style(style).with_prefix(name.to_owned());
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_is_visible_while_it_runs_and_none_starts_after_a_cancel() {
        let progress = Progress::default();
        let seen = progress.stage("Embedding", |report| {
            report(1, 4);
            progress.cancel();
            Ok(progress.current().unwrap())
        });
        let seen = seen.unwrap();
        assert_eq!((seen.name.as_str(), seen.done, seen.total), ("Embedding", 1, 4));
        assert!(seen.seconds_left.is_some() && progress.current().is_none());
        assert!(matches!(progress.stage("Linking", |_| Ok(())), Err(Error::Cancelled)));
    }
}

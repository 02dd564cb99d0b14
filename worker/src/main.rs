//! The `citecast` binary. `stages` computes, `query` answers, and `cli`, `http` and `jobs` call both.

mod access;
mod app;
mod cli;
mod error;
mod export;
mod http;
mod jobs;
mod logging;
mod progress;
mod query;
mod stages;

use std::{io, process::ExitCode};

/// Tensors are allocated and freed all the time, and the system allocator gives their pages back each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match cli::run() {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all it wants.
        Err(error)
            if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            if logging::is_json() {
                tracing::error!("{error}");
            } else {
                eprintln!("error: {error}");
            }
            ExitCode::FAILURE
        }
    }
}

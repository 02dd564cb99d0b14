//! What servers and workers record on stderr, as lines of text or of JSON.
//!
//! Only citecast's own events are kept: a library's could hold a statement, an address or a header.

use std::{io::stderr, sync::OnceLock};

use clap::{Args, ValueEnum};
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

static FORMAT: OnceLock<Format> = OnceLock::new();

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Logging {
    /// How stderr is written; json makes each line one object
    #[arg(long, global = true, value_name = "FORMAT", value_enum, default_value_t)]
    log_format: Format,
    /// error, warn, info, or debug, which records every request
    #[arg(long, global = true, value_name = "LEVEL", default_value = "info")]
    log_level: Level,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Logging {
    pub fn start(self) {
        // A closed stderr is no reason to lose the work.
        let lines =
            fmt::layer().with_writer(stderr).with_ansi(false).with_target(false).log_internal_errors(false);
        let lines = match FORMAT.get_or_init(|| self.log_format) {
            Format::Text => lines.boxed(),
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        let own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), self.log_level);
        // Not a filter on the layer: that drops the next event after sqlx has asked whether to log a query.
        tracing_subscriber::registry().with(lines).with(own).init();
    }
}

/// If so, nothing may be written to stderr but through `tracing`.
pub fn is_json() -> bool {
    FORMAT.get() == Some(&Format::Json)
}

//! The browser app's files, embedded in the binary.

use rust_embed::{Embed, EmbeddedFile};

use crate::error::{Error, Result};

// `struct App`, which embeds the folder that the build script chose.
include!(concat!(env!("OUT_DIR"), "/app.rs"));

impl App {
    /// For a file that every build of the app has.
    pub fn file(name: &str) -> Result<EmbeddedFile> {
        Self::get(name).ok_or(Error::NoApp)
    }
}

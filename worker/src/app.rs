//! The browser app's files, built by Trunk into `dist/` and embedded in the binary.

use rust_embed::{Embed, EmbeddedFile};

use crate::error::{Error, Result};

#[derive(Embed)]
#[folder = "../dist"]
#[allow_missing = true]
pub struct App;

impl App {
    /// For a file that every build of the app has.
    pub fn file(name: &str) -> Result<EmbeddedFile> {
        Self::get(name).ok_or(Error::NoApp)
    }
}

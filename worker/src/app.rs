//! The browser app's files, embedded in the binary.

use std::{io::Write, sync::LazyLock};

use flate2::{Compression, write::GzEncoder};
use rust_embed::{Embed, EmbeddedFile};

use crate::error::{Error, Result};

// `struct App`, which embeds the folder that the build script chose.
include!(concat!(env!("OUT_DIR"), "/app.rs"));

impl App {
    pub const WASM: &str = "citecast-app_bg.wasm";

    /// It is most of the download, so it is packed tightly, and only once.
    pub fn gzipped_wasm() -> Result<&'static [u8]> {
        static PACKED: LazyLock<Option<Vec<u8>>> =
            LazyLock::new(|| Some(gzip(&App::get(App::WASM)?.data, Compression::best())));
        PACKED.as_deref().ok_or(Error::NoApp)
    }

    /// For a file that every build of the app has.
    pub fn file(name: &str) -> Result<EmbeddedFile> {
        Self::get(name).ok_or(Error::NoApp)
    }
}

pub fn gzip(content: &[u8], level: Compression) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), level);
    gzip.write_all(content).and_then(|()| gzip.finish()).expect("memory takes every write")
}

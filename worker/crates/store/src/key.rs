//! Names that follow from content.

use std::{fmt, fs::File, io, path::Path};

use citecast_shared::Id;
use serde::{Deserialize, Serialize};

/// The first 128 bits of a BLAKE3 hash, in hexadecimal.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(pub(crate) String);

impl Digest {
    /// Of the value's JSON.
    ///
    /// # Panics
    /// If the value has no JSON form.
    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&serde_json::to_vec(value).expect("keys are made of plain data"))
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::shorten(blake3::hash(bytes))
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self::shorten(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize()))
    }

    fn shorten(hash: blake3::Hash) -> Self {
        Self(hash.to_hex()[..32].to_owned())
    }
}

impl From<Digest> for Id {
    fn from(digest: Digest) -> Self {
        digest.0.parse().expect("hexadecimal digits make an id")
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names an artefact by the stage that makes it and everything that it depends on.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    pub(crate) stage: String,
    pub(crate) inputs: Digest,
}

impl Key {
    pub fn new(stage: &str, inputs: &impl Serialize) -> Self {
        Self { stage: stage.to_owned(), inputs: Digest::of(inputs) }
    }
}

//! Bounds far above any real file, past which input is refused before it can exhaust memory.

use std::io;

use super::ImportError;

pub(super) const RECORD_BYTES: usize = 256 << 20;
pub(super) const IN_MEMORY_BYTES: u64 = 2 << 30;
pub(super) const ARCHIVE_DEPTH: usize = 2;
pub(super) const ELEMENT_DEPTH: usize = 256;
pub(super) const COLUMNS: usize = 16_384;
const UNPACKED_RATIO: u64 = 200;
/// Small files may pack as well as they like.
const FREELY_UNPACKED_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, thiserror::Error)]
pub(super) enum Limit {
    #[error("one row or document is larger than {} MiB; look for a quotation mark that is never closed", RECORD_BYTES >> 20)]
    Record,
    #[error("it must be read whole and is larger than {} GiB; unpack it, or save it as CSV", IN_MEMORY_BYTES >> 30)]
    InMemory,
    #[error("it has archives nested more than {ARCHIVE_DEPTH} deep; unpack it first")]
    ArchiveDepth,
    #[error("it has more than {COLUMNS} columns")]
    Columns,
    #[error("it unpacks to more than {UNPACKED_RATIO} times its size; if that is right, unpack it first")]
    Ratio,
}

impl Limit {
    pub fn in_file(self, file: &str) -> ImportError {
        ImportError::PastLimit { file: file.to_owned(), limit: self.to_string() }
    }
}

impl From<Limit> for io::Error {
    fn from(limit: Limit) -> Self {
        Self::other(limit)
    }
}

pub(super) fn most_unpacked(packed_bytes: u64) -> u64 {
    packed_bytes.saturating_mul(UNPACKED_RATIO).max(FREELY_UNPACKED_BYTES)
}

//! Finds the files behind the paths that were given, looking inside folders, zip and gzip.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::{
    ImportError,
    limits::{self, Limit},
};

const ZIP: &[u8] = b"PK\x03\x04";
const GZIP: &[u8] = b"\x1f\x8b";

/// Told how many more bytes have been read from disk.
pub(super) type Meter<'a> = &'a (dyn Fn(u64) + Sync);

/// One file's content, which can be read any number of times.
#[derive(Clone)]
pub(super) struct Input {
    pub name: String,
    /// Given by name, and not merely found in a folder or beside others in an archive.
    pub named: bool,
    pub packed_bytes: u64,
    container: Container,
    member: Option<usize>,
    gzipped: bool,
}

#[derive(Clone)]
enum Container {
    File(PathBuf),
    /// An archive within an archive.
    Memory(Bytes),
}

pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<Input>, ImportError> {
    let mut inputs = Vec::new();
    for path in paths {
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name().as_ref())) {
            let (metadata, entry) =
                entry.and_then(|entry| Ok((entry.metadata()?, entry))).map_err(|error| {
                    let cause = error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
                    ImportError::unreadable(&error.path().unwrap_or(path).display().to_string(), cause)
                })?;
            let (name, named) = (entry.path().display().to_string(), entry.depth() == 0);
            if metadata.is_file() {
                let container = Container::File(entry.into_path());
                let packed_bytes = metadata.len();
                Input { name, named, packed_bytes, container, member: None, gzipped: false }
                    .unpack(0, &mut inputs)?;
            } else if named && !metadata.is_dir() {
                return Err(ImportError::unreadable(
                    &name,
                    "it is a pipe or a device; save it to a file first",
                ));
            }
        }
    }
    Ok(inputs)
}

/// Dot files, macOS's resource forks and Excel's lock files.
fn is_hidden(path: &Path) -> bool {
    let hidden =
        |name: &str| name.starts_with("~$") || name == "__MACOSX" || name.starts_with('.') && name != ".";
    path.iter().any(|name| hidden(&name.to_string_lossy()))
}

impl Input {
    fn unpack(mut self, depth: usize, found: &mut Vec<Self>) -> Result<(), ImportError> {
        self.gzipped = self.head(GZIP.len())? == GZIP;
        if self.head(ZIP.len())? != ZIP {
            if self.member.is_none() && self.name.ends_with(".zip") && self.head(1)?.is_empty() {
                return Err(ImportError::damaged(&self.name, "it is empty"));
            }
            found.push(self);
            return Ok(());
        }
        let is_packed = self.member.is_some() || self.gzipped;
        let container =
            if is_packed { Container::Memory(self.bytes(&|_| ())?) } else { self.container.clone() };
        let damaged = |cause| ImportError::damaged(&self.name, cause);
        let opened = container.open().map_err(|cause| ImportError::unreadable(&self.name, cause))?;
        let mut archive = ZipArchive::new(BufReader::new(opened)).map_err(|_| {
            ImportError::damaged(&self.name, "the zip's list of contents, at its end, is missing")
        })?;
        if archive.decompressed_size() > Some(limits::most_unpacked(self.packed_bytes).into()) {
            return Err(Limit::Ratio.in_file(&self.name));
        }
        if archive.index_for_name("[Content_Types].xml").is_some() {
            found.push(self);
            return Ok(());
        }
        if depth == limits::ARCHIVE_DEPTH {
            return Err(Limit::ArchiveDepth.in_file(&self.name));
        }
        let is_alone = archive.len() == 1;
        for index in 0..archive.len() {
            let member = archive.by_index_raw(index).map_err(damaged)?;
            let member_name = String::from_utf8_lossy(member.name_raw());
            if member.encrypted() {
                return Err(ImportError::unreadable(&self.name, "it has a password; unpack it first"));
            }
            if member.is_file() && !is_hidden(Path::new(&*member_name)) {
                let input = Self {
                    name: if is_alone { self.name.clone() } else { format!("{}/{member_name}", self.name) },
                    named: self.named && is_alone,
                    packed_bytes: member.compressed_size(),
                    container: container.clone(),
                    member: Some(index),
                    gzipped: false,
                };
                input.unpack(depth + 1, found)?;
            }
        }
        Ok(())
    }

    /// Up to `length` bytes from the start of the content.
    pub fn head(&self, length: usize) -> Result<Vec<u8>, ImportError> {
        self.take(length as u64, &|_| ())
    }

    /// The whole content, for formats that cannot be streamed.
    pub fn bytes(&self, meter: Meter) -> Result<Bytes, ImportError> {
        let bytes = self.take(limits::IN_MEMORY_BYTES + 1, meter)?;
        if bytes.len() as u64 > limits::IN_MEMORY_BYTES {
            return Err(Limit::InMemory.in_file(&self.name));
        }
        Ok(bytes.into())
    }

    fn take(&self, length: u64, meter: Meter) -> Result<Vec<u8>, ImportError> {
        let mut bytes = Vec::new();
        self.stream(meter, |content| content.take(length).read_to_end(&mut bytes))?;
        Ok(bytes)
    }

    /// Hands the unpacked content to `read`.
    pub fn stream<T>(
        &self,
        meter: Meter,
        read: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<T, ImportError> {
        let opened = self.container.open().map_err(|cause| ImportError::unreadable(&self.name, cause))?;
        let mut packed = BufReader::with_capacity(1 << 16, Metered { inner: opened, meter });
        let unpack = |content: &mut dyn Read| {
            let left = limits::most_unpacked(self.packed_bytes);
            if self.gzipped {
                read(&mut Bounded { inner: MultiGzDecoder::new(content), left })
            } else {
                read(&mut Bounded { inner: content, left })
            }
        };
        let result = match self.member {
            None => unpack(&mut packed),
            Some(index) => ZipArchive::new(packed)
                .and_then(|mut archive| Ok(unpack(&mut archive.by_index(index)?)))
                .map_err(|cause| ImportError::unreadable(&self.name, cause))?,
        };
        result.map_err(|error| ImportError::streaming(&self.name, &error))
    }
}

trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

impl Container {
    fn open(&self) -> io::Result<Box<dyn Seekable>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }
}

struct Metered<'a> {
    inner: Box<dyn Seekable>,
    meter: Meter<'a>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&read| (self.meter)(read as u64))
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.inner.seek(position)
    }
}

/// An archive's own account of its size need not be true.
struct Bounded<R> {
    inner: R,
    left: u64,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.left = self.left.checked_sub(read as u64).ok_or(Limit::Ratio)?;
        Ok(read)
    }
}

//! An input as a stream of UTF-8 whose lines end in a line feed. One thread unpacks and decodes while the caller parses.

use std::{
    io::{self, BufRead, Read},
    sync::mpsc::{self, Receiver},
    thread,
};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use foldhash::HashSet;
use icu_normalizer::ComposingNormalizerBorrowed;
use memchr::{memchr, memmem};

use super::{
    ImportError,
    input::{Input, Meter},
    limits::{Limit, RECORD_BYTES},
};

const CHUNK_BYTES: usize = 1 << 18;
/// Bytes of a long text that are copied at once if they need no tidying.
const PLAIN_STRETCH: usize = 33;
const REPLACEMENT: &str = "\u{fffd}";

/// How to read text, and whom to tell of the progress.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub encoding: &'static Encoding,
    pub meter: Meter<'a>,
}

impl Reading<'_> {
    /// For a look at a file that is not its main reading.
    pub fn unmetered(self) -> Self {
        Self { meter: &|_| (), ..self }
    }

    /// Runs `parse` on the text. Returns how many characters could not be decoded.
    pub fn stream(
        self,
        input: &Input,
        parse: impl FnOnce(&mut Text) -> Result<(), ImportError>,
    ) -> Result<u64, ImportError> {
        thread::scope(|scope| {
            let (sender, chunks) = mpsc::sync_channel(2);
            let decoder = scope.spawn(move || {
                input.stream(self.meter, |content| {
                    let mut decoded = DecodeReaderBytesBuilder::new()
                        .encoding(Some(self.encoding))
                        .bom_override(true)
                        .build(content);
                    let (mut undecodable, mut previous) = (0, 0);
                    loop {
                        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
                        decoded.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
                        undecodable += memmem::find_iter(&chunk, REPLACEMENT).count() as u64;
                        unify_line_ends(&mut chunk, &mut previous);
                        if chunk.is_empty() || sender.send(chunk).is_err() {
                            return Ok(undecodable);
                        }
                    }
                })
            });
            let parsed = parse(&mut Text { chunks, chunk: Vec::new(), at: 0, in_record: 0 });
            // Damage ends the text early, so it comes before whatever the parser made of that.
            let undecodable = decoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            parsed.map(|()| undecodable)
        })
    }

    /// The first few thousand characters.
    pub fn head(self, input: &Input) -> Result<String, ImportError> {
        Ok(self.encoding.decode(&input.head(1 << 13)?).0.replace("\r\n", "\n").replace('\r', "\n"))
    }
}

/// `previous` is the byte before the chunk, and becomes its last.
fn unify_line_ends(chunk: &mut Vec<u8>, previous: &mut u8) {
    if *previous == b'\r' || memchr(b'\r', chunk).is_some() {
        chunk.retain_mut(|byte| {
            let ends_pair = (std::mem::replace(previous, *byte), *byte) == (b'\r', b'\n');
            *byte = if *byte == b'\r' { b'\n' } else { *byte };
            !ends_pair
        });
    }
}

pub(super) struct Text {
    chunks: Receiver<Vec<u8>>,
    chunk: Vec<u8>,
    at: usize,
    in_record: usize,
}

impl Text {
    /// Parsers call this after each row or document. Reading fails when one grows past the limit.
    pub fn end_record(&mut self) {
        self.in_record = 0;
    }
}

impl BufRead for Text {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.chunk.len() {
            if self.in_record > RECORD_BYTES {
                return Err(Limit::Record.into());
            }
            (self.chunk, self.at) = (self.chunks.recv().unwrap_or_default(), 0);
        }
        Ok(&self.chunk[self.at..])
    }

    fn consume(&mut self, amount: usize) {
        self.at += amount;
        self.in_record += amount;
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}

/// Text on one line, with single spaces between its words and accents composed.
pub(super) fn tidy(text: &str) -> String {
    let text = text.trim();
    // Nearly all text is tidy already, and finding that out is far cheaper than reading its characters.
    if is_plain(text.as_bytes()) {
        return text.to_owned();
    }
    let text =
        if text.is_ascii() { text.into() } else { ComposingNormalizerBorrowed::new_nfc().normalize(text) };
    let (mut tidied, mut rest) = (String::with_capacity(text.len()), &*text);
    while !rest.is_empty() {
        let (stretch, after) = rest.split_at(rest.ceil_char_boundary(PLAIN_STRETCH));
        if is_plain(stretch.as_bytes()) && !(stretch.starts_with(' ') && is_between_words(&tidied)) {
            tidied.push_str(stretch);
        } else {
            for character in stretch.chars() {
                if !(character.is_whitespace() || character.is_control()) {
                    tidied.push(character);
                } else if !is_between_words(&tidied) {
                    tidied.push(' ');
                }
            }
        }
        rest = after;
    }
    tidied.truncate(tidied.trim_end().len());
    tidied
}

fn is_between_words(tidied: &str) -> bool {
    tidied.as_bytes().last().is_none_or(|&last| last == b' ')
}

/// Printable ASCII with no two spaces in a row.
fn is_plain(text: &[u8]) -> bool {
    let pairs = text.iter().zip(text.get(1..).unwrap_or_default());
    text.iter().fold(true, |plain, byte| plain & (b' '..=b'~').contains(byte))
        && !pairs.fold(false, |found, (&a, &b)| found | ((a == b' ') & (b == b' ')))
}

/// Each text that is not empty, once, in the order first met.
pub(crate) fn distinct(items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut items: Vec<_> = items.into_iter().filter(|item| !item.is_empty()).collect();
    if items.len() > 1 {
        let mut seen = HashSet::default();
        let mut is_first = items.iter().map(|item| seen.insert(item)).collect::<Vec<_>>().into_iter();
        items.retain(|_| is_first.next() == Some(true));
    }
    items.shrink_to_fit();
    items
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn tidy_text_is_its_words_with_one_space_between(text in "([a-z]{1,20} ?|é|[ \n\u{0}\u{a0}]){0,30}") {
            let words: Vec<_> = text.split([' ', '\n', '\0', '\u{a0}']).filter(|word| !word.is_empty()).collect();
            prop_assert_eq!(tidy(&text), words.join(" "));
        }
    }
}

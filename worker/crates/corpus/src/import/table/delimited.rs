//! CSV and its relatives.

use std::io::Read;

use csv::{ErrorKind, ReaderBuilder, StringRecord};
use memchr::memchr_iter;

use super::Visit;
use crate::{
    ImportError,
    import::{input::Input, text::Reading},
};

/// Put after the text as a row of its own. The parser takes an unclosed quote to run to the end of the
/// file without complaint; then this mark ends up inside a cell, which shows it.
const END_MARK: &str = "\u{1a}";

pub(super) fn rows(input: &Input, separator: u8, reading: Reading, visit: Visit) -> Result<u64, ImportError> {
    reading.stream(input, |text| {
        let ending = format!("\n{END_MARK}");
        let mut reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_reader(text.chain(ending.as_bytes()));
        let failure = |error: csv::Error| match error.kind() {
            ErrorKind::Io(cause) => ImportError::streaming(&input.name, cause),
            _ => ImportError::damaged(&input.name, error),
        };
        let mut cells = StringRecord::new();
        while reader.read_record(&mut cells).map_err(failure)? {
            reader.get_mut().get_mut().0.end_record();
            // The position of a record's start would not count the blank lines before it.
            let text = cells.as_slice();
            let is_last = text.ends_with(END_MARK);
            let line = reader.position().line()
                - memchr_iter(b'\n', text.as_bytes()).count() as u64
                - u64::from(!is_last);
            if is_last && text.ends_with(&ending) {
                return Err(ImportError::UnclosedQuote { file: input.name.clone(), line });
            }
            if text != END_MARK && visit(line, Ok(&cells)).is_break() {
                break;
            }
        }
        Ok(())
    })
}

//! Recognises an input by its content, and hands it to the reader for its format.

use super::{
    ImportError,
    input::Input,
    intake::Intake,
    report::Tally,
    table::{Columns, Role, Table},
    text::Reading,
    uspto::FullText,
};

pub(super) struct Source {
    pub input: Input,
    pub format: Format,
}

pub(super) enum Format {
    FullText(FullText),
    Table(Table),
}

impl Source {
    pub fn recognise(input: Input, columns: &Columns, reading: Reading) -> Result<Self, ImportError> {
        let head = reading.head(&input)?;
        let format = match FullText::recognise(&head) {
            Some(format) => Format::FullText(format),
            None => Format::Table(Table::recognise(&input, &head, columns, reading.unmetered())?),
        };
        Ok(Self { input, format })
    }

    pub fn role(&self) -> Role {
        match &self.format {
            Format::FullText(_) => Role::Documents,
            Format::Table(table) => table.role,
        }
    }

    pub fn table(&self) -> Option<&Table> {
        match &self.format {
            Format::FullText(_) => None,
            Format::Table(table) => Some(table),
        }
    }

    pub fn read(&self, reading: Reading, intake: &mut Intake) -> Result<(), ImportError> {
        let format = match &self.format {
            Format::FullText(format) => format.to_string(),
            Format::Table(table) => table.to_string(),
        };
        intake.tallies.push(Tally::new(&self.input.name, format));
        intake.tally().report.undecodable = match &self.format {
            Format::FullText(format) => format.read(&self.input, reading, intake)?,
            Format::Table(table) => table.read(reading, intake)?,
        };
        intake.end_source();
        Ok(())
    }
}

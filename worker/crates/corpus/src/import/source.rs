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

pub(super) enum Source {
    FullText(Input, FullText),
    Table(Table),
}

impl Source {
    pub fn recognise(input: Input, columns: &Columns, reading: Reading) -> Result<Vec<Self>, ImportError> {
        let head = reading.head(&input)?;
        Ok(match FullText::recognise(&head) {
            Some(format) => vec![Self::FullText(input, format)],
            None => Table::recognise(&input, &head, columns, reading)?.into_iter().map(Self::Table).collect(),
        })
    }

    pub fn input(&self) -> &Input {
        match self {
            Self::FullText(input, _) => input,
            Self::Table(table) => &table.input,
        }
    }

    pub fn table(&self) -> Option<&Table> {
        match self {
            Self::FullText(..) => None,
            Self::Table(table) => Some(table),
        }
    }

    pub fn role(&self) -> Role {
        self.table().map_or(Role::Documents, |table| table.role)
    }

    pub fn read(&self, reading: Reading, intake: &mut Intake) -> Result<(), ImportError> {
        let undecodable = match self {
            Self::FullText(input, format) => {
                intake.tallies.push(Tally::new(&input.name, format));
                intake.scope.whole_weeks |= intake.selection.is_open();
                format.read(input, reading, intake)?
            }
            Self::Table(table) => {
                intake.tallies.push(Tally::new(&table.input.name, table));
                table.read(reading, intake)?
            }
        };
        intake.tally().report.undecodable = undecodable;
        intake.end_source();
        Ok(())
    }
}

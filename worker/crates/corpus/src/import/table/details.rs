//! PatentsView tables with several rows for a patent: classes, parties, claims and earlier publications.

use citecast_shared::PatentNumber;
use foldhash::HashMap;

use super::{Row, Table, cells, columns::Field, role::List};
use crate::{
    ImportError,
    import::{
        classes::symbol,
        intake::Intake,
        text::{Reading, distinct, tidy},
    },
    record::update,
};

pub(in crate::import) const NOT_IN_CORPUS: &str = "about a patent that is not in the corpus";

/// Where a table keeps an item and its place in the list.
struct Items {
    list: List,
    sequence: Option<usize>,
    text: Option<usize>,
    first_name: Option<usize>,
    last_name: Option<usize>,
}

impl Items {
    fn new(table: &Table, list: List) -> Self {
        let [sequence, text, first_name, last_name] = match list {
            List::CurrentClasses | List::ClassesAtIssue => ["cpcsequence", "cpcgroup", "", ""],
            List::Owners => [
                "assigneesequence",
                "disambigassigneeorganization",
                "disambigassigneeindividualnamefirst",
                "disambigassigneeindividualnamelast",
            ],
            List::Inventors => {
                ["inventorsequence", "", "disambiginventornamefirst", "disambiginventornamelast"]
            }
            List::Claims => ["claimsequence", "claimtext", "", ""],
        }
        .map(|name| table.header.position(name).filter(|_| !name.is_empty()));
        Self { list, sequence, text, first_name, last_name }
    }

    /// Lists start at 0 in some tables and at 1 in others, so only the order means anything.
    fn sequence(&self, row: Row) -> u32 {
        cells::count(row.at(self.sequence)).unwrap_or(u32::MAX)
    }

    fn item(&self, row: Row) -> String {
        match (self.list, row.at(self.text)) {
            (List::CurrentClasses | List::ClassesAtIssue, text) => {
                symbol(text).or_else(|| symbol(row.get(Field::Classes))).unwrap_or_default()
            }
            (_, "") => tidy(&format!("{} {}", row.at(self.first_name), row.at(self.last_name))),
            (_, text) => tidy(text),
        }
    }
}

impl Table {
    /// Visits each class that comes before all those met so far for its patent, so the last is the primary one.
    pub fn each_new_primary(
        &self,
        reading: Reading,
        mut visit: impl FnMut(PatentNumber, &str),
    ) -> Result<(), ImportError> {
        let items = Items::new(self, List::CurrentClasses);
        let mut lowest = HashMap::<PatentNumber, u32>::default();
        self.preview(reading, |row| {
            let (number, sequence) = (row.number(Field::Number)?, items.sequence(row));
            if lowest.get(&number).is_none_or(|&lowest| sequence < lowest) {
                lowest.insert(number.clone(), sequence);
                visit(number, &items.item(row));
            }
            Ok(())
        })
    }
}

pub(super) fn read_list(
    table: &Table,
    list: List,
    reading: Reading,
    intake: &mut Intake,
) -> Result<u64, ImportError> {
    let items = Items::new(table, list);
    let mut lists = HashMap::<usize, Vec<(u32, String)>>::default();
    let undecodable = table.take_rows(reading, intake, |row, intake| {
        if let Some(place) = place(row, intake)? {
            lists.entry(place).or_default().push((items.sequence(row), items.item(row)));
        }
        Ok(())
    })?;
    for (place, mut items) in lists {
        items.sort_by_key(|&(sequence, _)| sequence);
        let patent = &mut intake.records[place].patent;
        let kept = match list {
            List::CurrentClasses | List::ClassesAtIssue => &mut patent.classes,
            List::Owners => &mut patent.owners,
            List::Inventors => &mut patent.inventors,
            List::Claims => &mut patent.claims,
        };
        update(kept, distinct(items.into_iter().map(|(_, item)| item)));
    }
    Ok(undecodable)
}

pub(super) fn read_crosswalk(
    table: &Table,
    reading: Reading,
    intake: &mut Intake,
) -> Result<u64, ImportError> {
    let publication = table.header.position("pgpubid");
    table.take_rows(reading, intake, |row, intake| {
        if row.get(Field::Number).is_empty() {
            intake.tally().skip("an application that has not been granted");
        } else if let Some(place) = place(row, intake)? {
            intake.records[place].patent.earlier_publications.extend(cells::number(row.at(publication)));
        }
        Ok(())
    })
}

/// The record that the row is about. Counts the row either way.
fn place(row: Row, intake: &mut Intake) -> Result<Option<usize>, super::Fault> {
    let place = intake.place(&row.number(Field::Number)?);
    match place {
        Some(_) => intake.tally().report.merged += 1,
        None => intake.tally().skip(NOT_IN_CORPUS),
    }
    Ok(place)
}

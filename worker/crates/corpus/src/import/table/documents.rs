//! Tables with a row for each patent.

use chrono::{Datelike, NaiveDate};
use citecast_shared::PatentNumber;

use super::{
    Fault, Refusal, Row, Table, cells, columns::Field, dates::Dates, details::NOT_IN_CORPUS, role::Role,
};
use crate::{
    DateOrder, Hindsight, ImportError, Patent,
    import::{
        classes::symbol,
        intake::Intake,
        report::Tally,
        text::{Reading, distinct, tidy},
    },
    record::Record,
};

impl Table {
    /// Visits every row, with its patent's number if it has one.
    pub fn each_number(
        &self,
        reading: Reading,
        mut visit: impl FnMut(Option<PatentNumber>),
    ) -> Result<u64, ImportError> {
        self.each_row(reading, |row| {
            visit(row.and_then(numbers).ok().map(|mut numbers| numbers.remove(standing_for(&numbers))));
            Ok(())
        })
    }

    /// Visits each grant's number and date.
    pub fn each_grant(
        &self,
        reading: Reading,
        order: Option<DateOrder>,
        mut visit: impl FnMut(PatentNumber, NaiveDate),
    ) -> Result<(), ImportError> {
        let mut dates = Dates::new(self, reading, order);
        self.preview(reading, |row| {
            let number = row.number(Field::Number)?;
            if is_grant(&number, row)
                && let Some(granted) = date(row, 0, true, &mut dates)?
            {
                visit(number, granted);
            }
            Ok(())
        })
    }
}

pub(super) fn read(table: &Table, reading: Reading, intake: &mut Intake) -> Result<u64, ImportError> {
    let mut dates = Dates::new(table, reading, intake.options.date_order);
    let has_comma_lists = table.header.has("inventorauthor");
    table.take_rows(reading, intake, |row, intake| {
        let mut numbers = numbers(row)?;
        let chosen = standing_for(&numbers);
        let number = numbers.remove(chosen);
        if cells::is_true(row.get(Field::Withdrawn)) {
            intake.withdraw(number);
            return Ok(());
        }
        let known = intake.place(&number).map(|place| &intake.records[place]);
        let is_grant = known.is_some_and(|known| known.is_grant) || is_grant(&number, row);
        let known_date = known.map(|known| known.patent.granted);
        let Some(date) = date(row, chosen, is_grant, &mut dates)?.or(known_date) else {
            if table.role == Role::Documents {
                return Err(row.fault("no grant or publication date").into());
            }
            intake.tally().skip(NOT_IN_CORPUS);
            return Ok(());
        };
        let mut record = Record::new(Patent::new(number, date), is_grant);
        numbers.truncate(chosen);
        record.patent.earlier_publications = numbers;
        fill(&mut record, row, has_comma_lists, intake.tally());
        for (field, name, kept) in [
            (Field::Filed, "unreadable filing date", &mut record.patent.filed),
            (Field::Priority, "unreadable priority date", &mut record.patent.priority),
        ] {
            for text in cells::items(row.get(field)) {
                match dates.read(row, text, Some(date.year()))?.filter(|&day| day <= date) {
                    Some(day) => *kept = Some(kept.map_or(day, |kept| kept.min(day))),
                    None => intake.tally().unread_cell(name),
                }
            }
        }
        // An export's classes come in no stated order, so any of them may be the primary one.
        intake.add(record, usize::MAX);
        Ok(())
    })
}

/// At least one.
fn numbers(row: Row) -> Result<Vec<PatentNumber>, Fault> {
    let (text, office, kind) = (row.get(Field::Number), row.get(Field::Office), row.get(Field::Kind));
    let numbers: Option<Vec<_>> = if office.is_empty() || text.starts_with(office) {
        cells::items(text).map(cells::number).collect()
    } else {
        cells::number(&format!("{office} {text} {kind}")).map(|number| vec![number])
    };
    match numbers {
        Some(numbers) if !numbers.is_empty() => Ok(numbers),
        _ => row.number(Field::Number).map(|number| vec![number]),
    }
}

/// Espacenet gives all of an application's publications in one row. The grant stands for them.
fn standing_for(numbers: &[PatentNumber]) -> usize {
    numbers.iter().position(|number| number.is_grant() == Some(true)).unwrap_or(0)
}

fn is_grant(number: &PatentNumber, row: Row) -> bool {
    if matches!(number.office(), None | Some("US" | "WO")) {
        return number.is_grant() == Some(true);
    }
    // Kind codes differ by office and by decade, so the source's own word comes first.
    let stated = row.get(Field::DocumentType).to_lowercase();
    if ["grant", "limited", "design"].iter().any(|word| stated.contains(word)) {
        true
    } else if stated.contains("application") {
        false
    } else {
        let has_grant_date = !row.get(Field::Granted).is_empty();
        let is_granted_later = has_grant_date
            && row.header.holds(Field::Published)
            && row.get(Field::Granted) != row.get(Field::Published);
        match number.is_grant() {
            Some(true) => true,
            Some(false) => has_grant_date && !is_granted_later && row.header.holds(Field::Published),
            None => has_grant_date || !row.header.holds(Field::Granted),
        }
    }
}

/// The day on which the row's `chosen`th number was granted or published, if the row gives one.
fn date(row: Row, chosen: usize, is_grant: bool, dates: &mut Dates) -> Result<Option<NaiveDate>, Refusal> {
    let fields =
        if is_grant { [Field::Granted, Field::Published] } else { [Field::Published, Field::Granted] };
    let Some(text) = fields.iter().find_map(|&field| cells::items(row.get(field)).take(chosen + 1).last())
    else {
        return Ok(None);
    };
    let year = cells::count(row.get(Field::Year))
        .filter(|year| (1_000..3_000).contains(year))
        .map(|year| year as i32);
    let date =
        dates.read(row, text, year.map(|year| year + 1))?.ok_or_else(|| row.fault("unreadable date"))?;
    // Older Lens exports print the last days of December with the next year. Their year column is right.
    let is_late = year == Some(date.year() - 1) && date.month() == 12;
    Ok(if is_late { date.with_year(date.year() - 1) } else { Some(date) })
}

fn fill(record: &mut Record, row: Row, has_comma_lists: bool, tally: &mut Tally) {
    let mut count = |field, name| {
        let text = row.get(field);
        let count = cells::count(text);
        if count.is_none() && !text.is_empty() {
            tally.unread_cell(name);
        }
        count
    };
    let names = |field| distinct(cells::items(row.get(field)).map(cells::name));
    let patent = &mut record.patent;
    patent.title = tidy(row.get(Field::Title));
    patent.abstract_text = cells::abstract_text(row.get(Field::Abstract));
    patent.description = tidy(row.get(Field::Description));
    patent.claim_count = count(Field::ClaimCount, "unreadable number of claims");
    match cells::count(row.get(Field::Claims)) {
        Some(count) => patent.claim_count = Some(count),
        None => patent.claims = cells::claims(row.get(Field::Claims)),
    }
    patent.owners = names(Field::Owners);
    patent.inventors = if has_comma_lists {
        cells::names_between_commas(row.get(Field::Inventors))
    } else {
        names(Field::Inventors)
    };
    record.hindsight = Hindsight {
        cited_by: count(Field::CitedBy, "unreadable citation total"),
        // Lens names no family but lists its members, so the least of them names it.
        family: cells::items(row.get(Field::Family)).min().map(cells::identifier).unwrap_or_default(),
        status: tidy(row.get(Field::Status)).to_lowercase(),
    };
    // Espacenet's "(EP,US)" has commas of its own, so a bare comma separates only where there is no bracket.
    let listed = cells::codes(row.get(Field::Classes))
        .flat_map(|item| item.split('(').take(1))
        .flat_map(|item| item.split(','));
    patent.classes = distinct(listed.filter_map(symbol));
    if patent.classes.is_empty() && !row.get(Field::Classes).is_empty() {
        tally.unread_cell("no CPC or IPC symbol among the classes");
    }
    // A bare count in this column is not a list of one very old patent.
    if cells::count(row.get(Field::References)).is_none_or(|count| count > 9_999) {
        patent.references = cells::codes(row.get(Field::References)).filter_map(cells::number).collect();
    }
}

//! Dates as exports and spreadsheets spell them. `01/02/2020` is settled by the rest of its table, never guessed.

use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{Datelike, Days, Month, NaiveDate, Weekday};

use super::{Row, Table, cells, columns::Field};
use crate::{DateOrder, ImportError, import::text::Reading};

const DATE_FIELDS: [Field; 5] =
    [Field::Granted, Field::Published, Field::Filed, Field::Priority, Field::CitingDate];
/// The first US patent. Earlier years, and years far ahead, are typing mistakes.
const YEARS: std::ops::RangeInclusive<i32> = 1790..=2200;

/// A year below 100 still lacks its century.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Spelled {
    Settled {
        year: i32,
        month: u32,
        day: u32,
    },
    /// Day and month, in either order. Dots between them are a day-first custom.
    Unordered {
        first: u32,
        second: u32,
        year: i32,
        dotted: bool,
    },
}

fn spelled(text: &str) -> Option<Spelled> {
    // A time of day starts with the digits before the first colon.
    let text = text.split_once(':').map_or(text, |(start, _)| {
        start.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches(['T', 't', ' '])
    });
    let text = text.strip_suffix(".0").unwrap_or(text);
    let (mut numbers, mut count, mut named_month) = ([""; 3], 0, None);
    for word in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
            *numbers.get_mut(count)? = ordinal.unwrap_or(word);
            count += 1;
        } else if word.parse::<Weekday>().is_err() {
            let month =
                if word.eq_ignore_ascii_case("sept") { Month::September } else { word.parse().ok()? };
            named_month = Some(month.number_from_month());
        }
    }
    let settled = |year: &str, month, day: &str| {
        Some(Spelled::Settled { year: year.parse().ok()?, month, day: day.parse().ok()? })
    };
    match (named_month, &numbers[..count]) {
        (Some(month), [year, day]) if year.len() == 4 => settled(year, month, day),
        (Some(month), [day, year]) => settled(year, month, day),
        (None, [year, month, day]) if year.len() == 4 => settled(year, month.parse().ok()?, day),
        (None, [first, second, year]) => Some(Spelled::Unordered {
            first: first.parse().ok()?,
            second: second.parse().ok()?,
            year: year.parse().ok()?,
            dotted: text.contains('.'),
        }),
        (None, [packed]) if packed.len() == 8 => {
            settled(&packed[..4], packed[4..6].parse().ok()?, &packed[6..])
        }
        // A spreadsheet's count of days, from a cell that lost its format.
        (None, [serial]) if serial.len() == 5 => {
            let day = NaiveDate::from_ymd_opt(1899, 12, 30)? + Days::new(serial.parse().ok()?);
            Some(Spelled::Settled { year: day.year(), month: day.month(), day: day.day() })
        }
        _ => None,
    }
}

/// Reads one table's dates.
pub(super) struct Dates<'a> {
    table: &'a Table,
    reading: Reading<'a>,
    order: Option<DateOrder>,
    this_year: i32,
}

impl<'a> Dates<'a> {
    pub fn new(table: &'a Table, reading: Reading<'a>, order: Option<DateOrder>) -> Self {
        let days = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / 86_400;
        let this_year = NaiveDate::from_epoch_days(days as i32).unwrap_or_default().year();
        Self { table, reading: reading.unmetered(), order, this_year }
    }

    /// A two-digit year is taken as the last such year up to `latest`, or else up to this one.
    pub fn read(
        &mut self,
        row: Row,
        text: &str,
        latest: Option<i32>,
    ) -> Result<Option<NaiveDate>, ImportError> {
        let (year, month, day) = match spelled(text) {
            None => return Ok(None),
            Some(Spelled::Settled { year, month, day }) => (year, month, day),
            Some(Spelled::Unordered { first, second, year, .. }) if first == second => (year, first, second),
            Some(Spelled::Unordered { first, second, year, .. }) => match self.order(row, text)? {
                DateOrder::DayFirst => (year, second, first),
                DateOrder::MonthFirst => (year, first, second),
            },
        };
        let latest = latest.unwrap_or(self.this_year);
        let year = if year < 100 { latest - (latest - year).rem_euclid(100) } else { year };
        Ok(NaiveDate::from_ymd_opt(year, month, day).filter(|_| YEARS.contains(&year)))
    }

    /// The first time it matters, reads the whole table for dates that can go only one way.
    fn order(&mut self, row: Row, text: &str) -> Result<DateOrder, ImportError> {
        if let Some(order) = self.order {
            return Ok(order);
        }
        let (mut day_first, mut month_first, mut all_dotted) = (false, false, true);
        self.table.preview(self.reading, |row| {
            let texts = DATE_FIELDS.into_iter().flat_map(|field| cells::items(row.get(field)));
            for date in texts.filter_map(spelled) {
                if let Spelled::Unordered { first, second, dotted, .. } = date {
                    day_first |= (13..=31).contains(&first) && second <= 12;
                    month_first |= (13..=31).contains(&second) && first <= 12;
                    all_dotted &= dotted;
                }
            }
            Ok(())
        })?;
        let ambiguous = |others| ImportError::AmbiguousDate {
            file: self.table.input.name.clone(),
            line: row.line,
            value: text.to_owned(),
            others,
        };
        let order = match (day_first, month_first) {
            (true, true) => return Err(ambiguous("the file has dates of both kinds")),
            (false, false) if !all_dotted => return Err(ambiguous("no other date in the file settles it")),
            (false, true) => DateOrder::MonthFirst,
            _ => DateOrder::DayFirst,
        };
        Ok(*self.order.insert(order))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_day_agree() {
        for text in [
            "2017-12-05",
            "2017/12/5",
            "20171205",
            "2017-12-05T00:00:00Z",
            "2017-12-05 00:00:00",
            "5 Dec 2017",
            "05-DEC-2017",
            "Tuesday, December 5th, 2017",
            "2017年12月5日",
            "43074",
        ] {
            assert_eq!(spelled(text), Some(Spelled::Settled { year: 2017, month: 12, day: 5 }), "{text}");
        }
        for text in ["", "2017", "Dec 2017", "soon", "1-2-3-4"] {
            assert_eq!(spelled(text), None, "{text}");
        }
    }
}

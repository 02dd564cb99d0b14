//! Tables of citing and cited numbers.
//!
//! A citation is dated by the citing patent's grant. PatentsView's `citation_date` is never read: it
//! dates the cited patent.

use chrono::NaiveDate;
use citecast_shared::PatentNumber;

use super::{Refusal, Row, Table, cells, columns::Field, dates::Dates};
use crate::{
    ImportError,
    import::{
        intake::{Intake, OutsideCitation},
        text::Reading,
    },
};

pub(in crate::import) const UNDATED: &str = "the citing patent's grant date is not in these files";

/// Rows come grouped by citing patent, so it is looked up once for each group.
struct Citer {
    spelling: String,
    number: PatentNumber,
    place: Option<usize>,
    /// Or why its citations do not count.
    granted: Result<NaiveDate, &'static str>,
    /// Each number that it cites, and whether the examiner did, if it has a `place`.
    references: Vec<(PatentNumber, bool)>,
}

impl Citer {
    /// All at once, so that the record's lists take no more room than they need.
    fn hand_in(self, intake: &mut Intake) {
        let Some(record) = self.place.map(|place| &mut intake.records[place]) else { return };
        let by_examiner = self.references.iter().filter(|(_, by_examiner)| *by_examiner).count();
        record.patent.references.reserve(self.references.len());
        record.patent.examiner_references.reserve(by_examiner);
        self.references.into_iter().for_each(|(cited, by_examiner)| record.cite(cited, by_examiner));
    }
}

impl Table {
    /// Visits each citing and cited number.
    pub fn each_citation(
        &self,
        reading: Reading,
        mut visit: impl FnMut(PatentNumber, PatentNumber),
    ) -> Result<(), ImportError> {
        self.preview(reading, |row| {
            visit(row.number(self.citing())?, row.number(Field::Cited)?);
            Ok(())
        })
    }

    fn citing(&self) -> Field {
        if self.header.holds(Field::Citing) { Field::Citing } else { Field::Number }
    }
}

pub(super) fn read(table: &Table, reading: Reading, intake: &mut Intake) -> Result<u64, ImportError> {
    let citing = table.citing();
    let mut dates = Dates::new(table, reading, intake.options.date_order);
    let targets = intake.targets();
    let mut last: Option<Citer> = None;
    let undecodable = table.take_rows(reading, intake, |row, intake| {
        let citer = match &mut last {
            Some(citer) if citer.spelling == row.get(citing) => citer,
            last => {
                last.take().into_iter().for_each(|citer| citer.hand_in(intake));
                last.insert(citer(row, citing, &mut dates, intake)?)
            }
        };
        let cited = row.number(Field::Cited)?;
        let by_examiner = || is_by_examiner(row.get(Field::Category));
        if citer.place.is_some() {
            citer.references.push((cited.clone(), by_examiner()));
        }
        match (targets.get(&cited), citer.granted) {
            (None, _) => intake.tally().skip("cites a patent that is not in the corpus"),
            (_, Err(reason)) => intake.tally().skip(reason),
            (Some(target), Ok(date)) if date <= target.granted => {
                intake.tally().skip("the citing patent is not later than the cited one");
            }
            (Some(target), Ok(date)) => {
                intake.tally().report.taken += 1;
                if citer.place.is_none() {
                    if intake.outside_citers.last().is_none_or(|(last, _)| *last != citer.number) {
                        intake.outside_citers.push((citer.number.clone(), date));
                    }
                    let citer = intake.outside_citers.len() as u32 - 1;
                    intake.outside_citations.push(OutsideCitation {
                        citer,
                        cited: target.place,
                        by_examiner: by_examiner(),
                    });
                }
            }
        }
        Ok(())
    })?;
    last.into_iter().for_each(|citer| citer.hand_in(intake));
    Ok(undecodable)
}

fn citer(row: Row, field: Field, dates: &mut Dates, intake: &mut Intake) -> Result<Citer, Refusal> {
    let number = row.number(field)?;
    let granted = match intake.grant_date(&number) {
        Some(date) => Ok(date),
        None if intake.is_withdrawn(&number) => Err("the citing patent was withdrawn"),
        None if number.is_grant() == Some(false) => Err("the citing document is an application"),
        None => dates.read(row, row.get(Field::CitingDate), None)?.ok_or(UNDATED),
    };
    if let Ok(date) = granted {
        intake.cover(date);
    }
    let (spelling, place) = (row.get(field).to_owned(), intake.place(&number));
    Ok(Citer { spelling, place, number, granted, references: Vec::new() })
}

fn is_by_examiner(category: &str) -> bool {
    let ending = category.get(category.len().saturating_sub("examiner".len())..);
    ending.is_some_and(|ending| ending.eq_ignore_ascii_case("examiner")) || cells::is_true(category)
}

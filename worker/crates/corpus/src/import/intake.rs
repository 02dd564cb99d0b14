//! Where every reader puts what it finds. Filters and merging are applied here, the same for all formats.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate};
use citecast_shared::PatentNumber;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{ImportError, ImportOptions, report::Tally, selection::Selection};
use crate::{Citation, Records, coverage::Coverage, record::Record, scope::Scope};

pub(super) const NO_TEXT: &str = "no title or abstract";
/// Citations are gathered in batches, because growing one list of millions would hold it twice.
const CITATIONS_IN_BATCH: usize = 1 << 16;

/// A table's citation by a patent that has no record, in under a third of a [`Citation`]'s room.
pub(super) struct OutsideCitation {
    /// A position in [`Intake::outside_citers`].
    pub citer: u32,
    /// A position in [`Intake::records`].
    pub cited: u32,
    pub by_examiner: bool,
}

pub(super) struct Intake<'a> {
    pub options: &'a ImportOptions,
    pub selection: Selection<'a>,
    pub scope: Scope,
    /// The source being read comes last.
    pub tallies: Vec<Tally>,
    pub records: Vec<Record>,
    /// For each record, the source that added it; none for those stored earlier.
    origins: Vec<Option<usize>>,
    places: HashMap<PatentNumber, u32>,
    /// Citations by patents that have no record. The rest follow from the records' references.
    citations: Vec<Vec<Citation>>,
    /// Those that tables of citations list, which are read once the records have their final places.
    pub outside_citations: Vec<OutsideCitation>,
    pub outside_citers: Vec<(PatentNumber, NaiveDate)>,
    /// Grants that have no record but may cite one: filtered out, or listed without text.
    outsiders: HashMap<PatentNumber, NaiveDate>,
    withdrawn: HashSet<PatentNumber>,
    coverage: Coverage,
    /// The first and last citing dates in the source being read.
    citing_days: Option<(NaiveDate, NaiveDate)>,
    /// Dropped once this import brings citations of its own.
    earlier_cutoff: Option<NaiveDate>,
    was_invented: bool,
    breaks: BTreeSet<NaiveDate>,
    /// The newest grant or citation stored earlier.
    stored_until: Option<NaiveDate>,
}

impl<'a> Intake<'a> {
    pub fn new(options: &'a ImportOptions, existing: Option<Records>) -> Result<Self, ImportError> {
        let earlier_cutoff = existing
            .as_ref()
            .filter(|old| !old.citations.is_empty() || old.grants().any(|r| r.hindsight.cited_by.is_some()))
            .map(|old| old.observed_until);
        let stored_until = existing.as_ref().and_then(|old| old.days().max());
        let (records, citations, coverage, mut scope, breaks, was_invented) = existing
            .map(|old| (old.records, old.citations, old.coverage, old.scope, old.breaks, old.invented))
            .unwrap_or_default();
        let selection = Selection::new(options)?;
        scope.classes.extend(selection.classes.iter().cloned());
        Ok(Self {
            options,
            selection,
            scope,
            tallies: Vec::new(),
            origins: vec![None; records.len()],
            places: places(&records),
            records,
            citations: vec![citations],
            outside_citations: Vec::new(),
            outside_citers: Vec::new(),
            outsiders: HashMap::default(),
            withdrawn: HashSet::default(),
            coverage,
            citing_days: None,
            earlier_cutoff,
            was_invented,
            breaks,
            stored_until,
        })
    }

    pub fn tally(&mut self) -> &mut Tally {
        self.tallies.last_mut().expect("a source is being read")
    }

    pub fn end_source(&mut self) {
        if let Some((first, last)) = self.citing_days.take() {
            self.coverage.add(first, last);
            self.earlier_cutoff = None;
        }
    }

    pub fn place(&self, number: &PatentNumber) -> Option<usize> {
        self.places.get(number).map(|&place| place as usize)
    }

    pub fn grant_date(&self, number: &PatentNumber) -> Option<NaiveDate> {
        self.outsiders.get(number).copied().or_else(|| {
            let record = &self.records[self.place(number)?];
            record.is_grant.then_some(record.patent.granted)
        })
    }

    pub fn is_withdrawn(&self, number: &PatentNumber) -> bool {
        self.withdrawn.contains(number)
    }

    pub fn withdraw(&mut self, number: PatentNumber) {
        self.withdrawn.insert(number);
        self.tally().skip("withdrawn");
    }

    /// Notes that the source lists what a patent granted on `day` cites.
    pub fn cover(&mut self, day: NaiveDate) {
        let (first, last) = self.citing_days.unwrap_or((day, day));
        self.citing_days = Some((first.min(day), last.max(day)));
    }

    fn cite_from_outside(&mut self, citation: Citation) {
        match self.citations.last_mut().filter(|batch| batch.len() < CITATIONS_IN_BATCH) {
            Some(batch) => batch.push(citation),
            None => self.citations.push(vec![citation]),
        }
    }

    /// Takes one document. `--class` is matched against the first `ranked_classes` of its classes.
    pub fn add(&mut self, mut record: Record, ranked_classes: usize) {
        if !self.options.descriptions {
            record.patent.description = String::new();
        }
        if record.is_grant && !record.patent.references.is_empty() {
            self.cover(record.patent.granted);
        }
        if let Some(place) = self.place(&record.patent.number) {
            self.records[place].merge(record);
            self.tally().report.merged += 1;
            return;
        }
        let patent = &record.patent;
        let classes = &patent.classes[..ranked_classes.min(patent.classes.len())];
        if let Some(reason) = self.selection.exclusion(patent, classes) {
            self.tally().skip(reason);
            self.leave_outside(record);
        } else {
            self.places.insert(patent.number.clone(), self.records.len() as u32);
            self.records.push(record);
            self.origins.push(Some(self.tallies.len() - 1));
            self.tally().report.taken += 1;
        }
    }

    /// A grant that is not kept still cites those that are.
    fn leave_outside(&mut self, mut record: Record) {
        if record.is_grant {
            record.settle();
            citations_by(&record).for_each(|citation| self.cite_from_outside(citation));
            self.outsiders.insert(record.patent.number, record.patent.granted);
        }
    }

    /// Drops withdrawn patents and those without text, once every source of text has been read.
    pub fn prune(&mut self) {
        let is_kept = |record: &Record| record.has_text() && !self.withdrawn.contains(&record.patent.number);
        let mut kept = self.records.iter().map(is_kept);
        let origins: Vec<_> = self.origins.extract_if(.., |_| kept.next() == Some(false)).collect();
        let dropped: Vec<_> = self.records.extract_if(.., |record| !is_kept(record)).collect();
        for (record, origin) in dropped.into_iter().zip(origins) {
            let is_withdrawn = self.is_withdrawn(&record.patent.number);
            if let Some(source) = origin {
                self.tallies[source].report.taken -= 1;
                self.tallies[source].skip(if is_withdrawn { "withdrawn" } else { NO_TEXT });
            }
            if !is_withdrawn {
                self.leave_outside(record);
            }
        }
        self.places = places(&self.records);
    }

    /// The grant that each number stands for, by its place in `records`.
    pub fn targets(&self) -> HashMap<PatentNumber, Target> {
        let grants = self.records.iter().zip(0..).filter(|(record, _)| record.is_grant);
        let grants =
            grants.map(|(record, place)| (&record.patent, Target { place, granted: record.patent.granted }));
        let other_names = grants.clone().flat_map(|(patent, target)| {
            let names = patent.earlier_publications.iter().cloned().chain(patent.number.without_kind());
            names.map(move |name| (name, target))
        });
        other_names.chain(grants.map(|(patent, target)| (patent.number.clone(), target))).collect()
    }

    pub fn finish(mut self) -> Result<Records, ImportError> {
        self.records.par_iter_mut().for_each(Record::settle);
        let targets = self.targets();
        let mut batches = std::mem::take(&mut self.citations);
        let resolve = |citation: &mut Citation| {
            targets.get(&citation.cited).is_some_and(|target| {
                citation.cited.clone_from(&self.records[target.place as usize].patent.number);
                target.granted < citation.date
            })
        };
        batches.par_iter_mut().for_each(|batch| {
            batch.retain_mut(|citation| {
                citation.date = self.grant_date(&citation.citing).unwrap_or(citation.date);
                resolve(citation) && !self.is_withdrawn(&citation.citing)
            });
        });
        (self.outsiders, self.places) = Default::default();
        let grants = self.records.iter().filter(|record| record.is_grant);
        // Room that stays unused is never touched, so it costs no memory.
        let most = grants.clone().map(|record| record.patent.references.len()).sum::<usize>()
            + batches.iter().map(Vec::len).sum::<usize>()
            + self.outside_citations.len();
        let mut citations = Vec::with_capacity(most);
        batches.into_iter().for_each(|batch| citations.extend(batch));
        let citers = std::mem::take(&mut self.outside_citers);
        citations.extend(std::mem::take(&mut self.outside_citations).into_iter().map(|outside| {
            let (citing, date) = citers[outside.citer as usize].clone();
            let cited = self.records[outside.cited as usize].patent.number.clone();
            Citation { cited, citing, date, by_examiner: outside.by_examiner }
        }));
        drop(citers);
        citations.extend(grants.flat_map(citations_by).filter_map(|mut c| resolve(&mut c).then_some(c)));

        let invented = self.records.iter().filter(|record| record.patent.number.is_invented()).count();
        let adds_real = self
            .records
            .iter()
            .zip(&self.origins)
            .any(|(record, origin)| origin.is_some() && !record.patent.number.is_invented());
        if (self.was_invented && adds_real) || (0 < invented && invented < self.records.len()) {
            return Err(ImportError::InventedAndReal);
        }
        let newest = self.records.iter().map(|record| record.patent.granted).max().unwrap_or_default();
        let covered = self.coverage.longest().filter(|_| !citations.is_empty()).map(|(_, last)| last);
        // Undated totals were counted no earlier than the newest document beside them.
        let earlier_cutoff =
            self.earlier_cutoff.map(|day| if covered.is_some() { day } else { day.max(newest) });
        let observed_until = self.options.observed_until.or(earlier_cutoff).or(covered).unwrap_or(newest);
        let invented = self.was_invented || invented > 0;
        if let Some(years) = self.options.years {
            self.scope.ends_early = years.last < observed_until.year();
        }
        let Self { records, coverage, scope, breaks, stored_until, .. } = self;
        let mut records = Records { records, citations, coverage, scope, breaks, observed_until, invented };
        let first_new = stored_until
            .and_then(|until| records.days().filter(|&day| day > until && day.year() == until.year()).min());
        records.breaks.extend(first_new);
        Ok(records.sorted())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub place: u32,
    pub granted: NaiveDate,
}

fn places(records: &[Record]) -> HashMap<PatentNumber, u32> {
    records.iter().map(|record| record.patent.number.clone()).zip(0..).collect()
}

/// The record must be settled.
fn citations_by(record: &Record) -> impl Iterator<Item = Citation> {
    let patent = &record.patent;
    patent.references.iter().map(|cited| Citation {
        cited: cited.clone(),
        citing: patent.number.clone(),
        date: patent.granted,
        by_examiner: patent.examiner_references.binary_search(cited).is_ok(),
    })
}

//! Ways in which imported data can mislead, above all by making unknown citations look like none.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Datelike;
use foldhash::HashSet;

use super::{
    intake::Intake,
    listed,
    report::{SourceReport, counted},
    source::Source,
    table::{Table, UNDATED},
};
use crate::{ImportOptions, Records};

/// A year with under this share of the previous year's citations has probably lost most of its own.
const THIN_SHARE: f64 = 0.2;
/// Smaller counts swing that much by chance.
const FEWEST_TO_COMPARE: f64 = 50.0;
/// The last weeks before a cut-off may happen to cite nothing.
const GRACE_DAYS: i64 = 45;

pub(super) fn about_source(source: &SourceReport) -> impl Iterator<Item = String> {
    let file = &source.file;
    let undecodable = (source.undecodable > 0).then(|| {
        format!(
            "{file}: {} could not be decoded. If the file has another encoding, import it again with \
             --encoding, such as --encoding windows-1252.",
            counted(source.undecodable, "character")
        )
    });
    let undated = source.skipped.get(UNDATED).map(|&count| {
        format!(
            "{file}: {} could not be dated, so some patents will look less cited than they are. Import the \
             citing patents with it, or add a column citing_date.",
            counted(count, "citation")
        )
    });
    undecodable.into_iter().chain(undated)
}

pub(super) fn about_portfolio(intake: &Intake) -> Option<String> {
    let missing = intake.selection.portfolio.iter().filter(|number| intake.place(number).is_none());
    let missing: BTreeSet<_> = missing.map(ToString::to_string).collect();
    (!missing.is_empty())
        .then(|| format!("Listed in --portfolio and not found: {}.", listed(missing.into_iter())))
}

pub(super) fn about_descriptions(sources: &[Source], options: &ImportOptions) -> Option<String> {
    let has_some = sources.iter().any(|source| source.table().is_none_or(Table::has_descriptions));
    (has_some && !options.descriptions).then(|| {
        "Descriptions were not stored. No forecast reads them; --descriptions keeps them for search."
            .to_owned()
    })
}

pub(super) fn about_missing_citations(
    sources: &[Source],
    reports: &[SourceReport],
    records: &Records,
) -> Option<String> {
    if sources.iter().any(|source| source.table().is_none_or(Table::lists_references)) {
        return None;
    }
    let added: u64 = reports.iter().map(|report| report.taken).sum();
    if records.citations.is_empty() {
        let is_patentsview = sources.iter().filter_map(Source::table).any(Table::is_patentsview);
        is_patentsview.then(|| {
            "The table g_us_patent_citation.tsv.zip is missing. A forecast learns from it.".to_owned()
        })
    } else {
        (added > 0).then(|| format!("No citation table came with the {} added, so only citations by patents already here are counted. \
             Import a citation table that covers them.", counted(added, "patent")))
    }
}

pub(super) fn about_corpus(records: &Records) -> Vec<String> {
    let mut warnings = Vec::from_iter(missing_abstracts(records));
    if !records.citations.is_empty() {
        let checks = [beyond_cutoff, cutoff_beyond_data, thin_years, late_start, inside_only];
        warnings.extend(checks.iter().filter_map(|check| check(records)));
    }
    warnings
}

fn missing_abstracts(records: &Records) -> Option<String> {
    let missing = records.grants().filter(|record| record.patent.abstract_text.is_empty()).count();
    (missing * 2 > records.grants().count() && records.census().vector_length.is_none()).then(|| {
        format!("No abstract for {}: similarity rests on the title alone.", counted(missing as u64, "grant"))
    })
}

fn beyond_cutoff(records: &Records) -> Option<String> {
    let cutoff = records.observed_until;
    let (_, covered) = records.coverage.longest()?;
    if let Some(resumes) = records.coverage.resumes_after(covered).filter(|_| cutoff == covered) {
        return Some(format!(
            "No citing patents were read between {cutoff} and {resumes}, so the cut-off stays at {cutoff}. \
             Import the missing weeks, or set --observed-until if nothing is missing."
        ));
    }
    let later =
        records.grants().filter(|record| (record.patent.granted - cutoff).num_days() > GRACE_DAYS).count();
    (later > 0).then(|| {
        format!("Citations are unknown, not zero, for {} after the cut-off.", counted(later as u64, "grant"))
    })
}

fn cutoff_beyond_data(records: &Records) -> Option<String> {
    let (cutoff, (_, covered)) = (records.observed_until, records.coverage.longest()?);
    ((cutoff - covered).num_days() > GRACE_DAYS).then(|| {
        format!(
            "The cut-off is {cutoff}, but citing patents were read without a gap only up to {covered}. \
             Any citations missing since then count as none."
        )
    })
}

fn thin_years(records: &Records) -> Option<String> {
    let mut counts = BTreeMap::<_, f64>::new();
    for citation in records.observed() {
        *counts.entry(citation.date.year()).or_default() += 1.0;
    }
    let cutoff = records.observed_until;
    let (mut thin, mut usual) = (Vec::new(), 0.0);
    for year in *counts.keys().next()?..=cutoff.year() {
        let count = counts.get(&year).copied().unwrap_or_default();
        let elapsed = if year == cutoff.year() { f64::from(cutoff.ordinal()) / 365.0 } else { 1.0 };
        if usual * elapsed >= FEWEST_TO_COMPARE && count < THIN_SHARE * usual * elapsed {
            thin.push(year.to_string());
        } else {
            usual = count;
        }
    }
    (!thin.is_empty()).then(|| {
        format!(
            "Far fewer citations are dated {} than earlier. If the citation table is partial, patents will \
             look less cited than they are; set --observed-until to its last complete day.",
            thin.join(", ")
        )
    })
}

fn late_start(records: &Records) -> Option<String> {
    let (first, _) = records.coverage.longest()?;
    let earlier = records.grants().filter(|record| record.patent.granted.year() + 2 < first.year()).count();
    (earlier * 20 > records.grants().count()).then(|| {
        format!(
            "Citations are known only from {first}, so {} from years before will look less cited than is true.",
            counted(earlier as u64, "grant")
        )
    })
}

fn inside_only(records: &Records) -> Option<String> {
    let grants: HashSet<_> = records.grants().map(|record| &record.patent.number).collect();
    (!records.invented && records.citations.iter().all(|citation| grants.contains(&citation.citing))).then(
        || {
            "Every citation comes from a patent in this corpus. Citations by other patents are not counted."
                .to_owned()
        },
    )
}

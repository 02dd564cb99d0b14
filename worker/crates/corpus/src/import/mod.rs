//! From the user's files to [`Records`].
//!
//! ```text
//! paths -> input (folders, zip, gzip) -> source (recognised by content) -> table | uspto -> intake
//! ```
//!
//! Every source is recognised before any is read, and then they are read by [`Role`]: patents first,
//! then what attaches to them, and citations last, when every citing patent's date is known.

mod classes;
mod error;
mod input;
mod intake;
mod limits;
mod options;
mod report;
mod selection;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod uspto;
mod vectors;
mod warnings;

use std::{
    path::PathBuf,
    sync::atomic::{AtomicU64, Ordering},
};

use encoding_rs::{Encoding, UTF_8};

pub(crate) use self::text::distinct;
pub use self::{
    error::ImportError,
    options::{DateOrder, ImportOptions},
    report::{ImportReport, Rejected, SourceReport},
};
use self::{
    input::Input,
    intake::{Intake, NO_TEXT},
    report::{Tally, counted},
    selection::{OUTSIDE_CLASS, Selection},
    source::Source,
    table::{Columns, Role, Table},
    text::Reading,
};
use crate::{Census, Records};

/// Files named in one warning or error.
const MOST_NAMED: usize = 5;

#[derive(Debug)]
pub struct Imported {
    pub records: Records,
    pub report: ImportReport,
    pub rejected: Vec<Rejected>,
    /// Whether any of the files is one of PatentsView's bulk tables.
    pub from_bulk_tables: bool,
}

/// Reads files and folders, and merges them into `existing`. Writes nothing.
///
/// `progress` is told the bytes read so far and the total.
pub fn import(
    paths: &[PathBuf],
    options: &ImportOptions,
    existing: Option<Records>,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Result<Imported, ImportError> {
    let is_first = existing.is_none();
    let mut intake = Intake::new(options, existing)?;
    let encoding = encoding(options)?;
    let mut inputs = input::find(paths)?;
    let matrix = vectors::set_aside(&mut inputs)?;
    let (sources, mut warnings) = recognise(paths, inputs, options, Reading { encoding, meter: &|_| () })?;

    let tables = sources.iter().filter_map(Source::table);
    let previewed: Vec<_> = tables.filter(|table| intake.selection.previews(table.role)).collect();
    let inputs = sources.iter().map(Source::input).chain(previewed.iter().map(|table| &table.input));
    let total = inputs.chain(&matrix).map(|input| input.packed_bytes).sum();
    let done = AtomicU64::new(0);
    let meter = |bytes| progress((done.fetch_add(bytes, Ordering::Relaxed) + bytes).min(total), total);
    let reading = Reading { encoding, meter: &meter };

    let (with_text, attached) = sources.split_at(sources.partition_point(|s| s.role() <= Role::Additions));
    if intake.records.is_empty() && sources[0].role() != Role::Documents {
        return Err(sources[0].table().expect("only tables have other roles").lacks_patents());
    }
    intake.selection.prepare(&previewed, reading)?;
    with_text.iter().try_for_each(|source| source.read(reading, &mut intake))?;
    intake.prune();
    require_patents(&intake)?;
    attached.iter().try_for_each(|source| source.read(reading, &mut intake))?;
    matrix.iter().try_for_each(|matrix| vectors::read(matrix, &sources, reading, &mut intake))?;
    progress(total, total);

    let (reports, rejected): (Vec<_>, Vec<_>) = intake.tallies.drain(..).map(Tally::close).unzip();
    warnings.extend(warnings::about_portfolio(&intake));
    warnings.extend(warnings::about_descriptions(&sources, options).filter(|_| is_first));
    let records = intake.finish()?;
    vectors::require_alike(&records)?;
    warnings.extend(reports.iter().flat_map(warnings::about_source));
    warnings.extend(warnings::about_corpus(&records));
    warnings.extend(warnings::about_missing_citations(&sources, &reports, &records));
    let Census { grants, applications, citations, observed_until, .. } = records.census();
    let report = ImportReport {
        sources: reports,
        patents: grants,
        applications,
        citations,
        observed_until,
        supports: records.supports(),
        warnings,
    };
    let from_bulk_tables = sources.iter().filter_map(Source::table).any(Table::is_patentsview);
    Ok(Imported { records, report, rejected: rejected.concat(), from_bulk_tables })
}

impl ImportOptions {
    /// Finds the mistakes that show without any file, so that none comes to light after a long download.
    pub fn check(&self) -> Result<(), ImportError> {
        Selection::new(self)?;
        Columns::new(&self.columns)?;
        encoding(self).map(drop)
    }
}

fn encoding(options: &ImportOptions) -> Result<&'static Encoding, ImportError> {
    options.encoding.as_ref().map_or(Ok(UTF_8), |name| {
        Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
            ImportError::Option(format!(
                "--encoding {name:?} is not an encoding, such as windows-1252 or shift_jis"
            ))
        })
    })
}

/// At least one source, in reading order, and a warning for each file that was passed over.
fn recognise(
    paths: &[PathBuf],
    inputs: Vec<Input>,
    options: &ImportOptions,
    reading: Reading,
) -> Result<(Vec<Source>, Vec<String>), ImportError> {
    let columns = Columns::new(&options.columns)?;
    let (mut sources, mut passed_over) = (Vec::new(), Vec::new());
    for input in inputs {
        // A folder may hold anything, but a PatentsView table that citecast needs must not go missing quietly.
        let is_required = input.named || table::is_needed(&input.name);
        match Source::recognise(input, &columns, reading) {
            Ok(found) => sources.extend(found),
            Err(error @ ImportError::Unrecognised { .. }) if !is_required => passed_over.push(error),
            Err(error) => return Err(error),
        }
    }
    if sources.is_empty() {
        return Err(passed_over.into_iter().next().unwrap_or_else(|| ImportError::Empty {
            files: listed(paths.iter().map(|path| path.display().to_string())),
            cause: "there are no files there".to_owned(),
        }));
    }
    columns.require_used(sources.iter().filter_map(Source::table))?;
    sources.sort_by_key(Source::role);
    let names = passed_over.iter().filter_map(|error| match error {
        ImportError::Unrecognised { file, .. } => Some(file.clone()),
        _ => None,
    });
    let warning = format!("Not recognised, and so not read: {}. Import one alone to see why.", listed(names));
    Ok((sources, Vec::from_iter((!passed_over.is_empty()).then_some(warning))))
}

/// Fails if the files of patents gave nothing, and names the commonest reason.
fn require_patents(intake: &Intake) -> Result<(), ImportError> {
    let tallies = &intake.tallies;
    // A week may hold nothing for a narrow corpus, and still cite it.
    let is_any_used = tallies.iter().any(|tally| {
        tally.report.taken + tally.report.merged > 0
            || tally.skipped.iter().any(|&(reason, _)| reason != NO_TEXT)
    });
    if !intake.records.is_empty() && (is_any_used || tallies.is_empty()) {
        return Ok(());
    }
    let cause = match tallies.iter().flat_map(Tally::unused).max_by_key(|&(_, count)| count) {
        None => "there are no rows".to_owned(),
        Some((NO_TEXT, count)) => {
            format!("{} with no title and no abstract, and a forecast needs text", counted(count, "row"))
        }
        Some((reason, count)) => {
            let first = tallies.iter().flat_map(|tally| &tally.rejected).find(|row| row.reason == reason);
            let detail = match first {
                Some(row) => format!("; the first is line {}: {:.80}", row.line, row.text),
                None if reason == OUTSIDE_CLASS && !intake.selection.has_met_classes => {
                    "; these files have no CPC classes, which PatentsView keeps in g_cpc_at_issue.tsv.zip"
                        .to_owned()
                }
                None => String::new(),
            };
            format!("{} left out ({reason}){detail}", counted(count, "row"))
        }
    };
    Err(ImportError::Empty { files: listed(tallies.iter().map(|tally| tally.report.file.clone())), cause })
}

/// The first few, and how many more there are.
fn listed(names: impl Iterator<Item = String>) -> String {
    let mut names: Vec<_> = names.collect();
    if names.len() > MOST_NAMED {
        let rest = names.drain(MOST_NAMED..).count();
        names.push(format!("and {rest} more"));
    }
    names.join(", ")
}

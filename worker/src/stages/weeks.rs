//! The USPTO's files to corpus.

use std::path::PathBuf;

use citecast_corpus::ImportOptions;
use citecast_fetch::{Fetcher, Plan};
use citecast_store::Store;

use super::{
    CorpusVersion, Edition, Recipe,
    import::{Draft, read},
};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// Which of the new grants to keep, beyond those that the corpus was chosen by.
pub enum Widening {
    Classes(Vec<String>),
    Everything,
}

pub fn download(fetcher: &Fetcher, plan: &Plan, progress: &Progress) -> Result<Vec<PathBuf>> {
    progress.stage("Downloading", |report| Ok(fetcher.download(plan, report)?))
}

/// Imports every week after the cut-off, and pins the model so that no earlier score changes.
pub fn import_weeks(store: &Store, fetcher: &Fetcher, widening: Widening, progress: &Progress) -> Result<()> {
    let current = CorpusVersion::current(store)?.ok_or(Error::NoPatents)?;
    let (records, _) = current.records(store)?;
    let options = match (records.weekly_options()?, widening) {
        (usual, Widening::Classes(more)) if more.is_empty() => usual,
        (usual, Widening::Classes(more)) => {
            ImportOptions { classes: [usual.classes, more].concat(), citations_only: false, ..usual }
        }
        (usual, Widening::Everything) => {
            ImportOptions { classes: Vec::new(), citations_only: false, ..usual }
        }
    };
    options.check()?;
    let plan = fetcher.weeks_after(current.observed_until)?;
    progress.note(&plan);
    if plan.is_empty() {
        return Ok(());
    }
    if options.citations_only {
        progress
            .note("This corpus gains citations only. To add new grants too, pass --class or --all-classes");
    }
    let imported = read(&download(fetcher, &plan, progress)?, &options, Some(records), store, progress)?;
    // Before the corpus moves, so that a crash in between cannot lead the next command to train.
    if let Some((recipe, model)) = Edition::recipe(store)?.zip(Edition::model(store)?) {
        Edition::prepare(store, &Recipe { pinned: Some(model.id), ..recipe })?;
    }
    Draft::new(imported.records, None)?.publish(store, Some(&current)).map(drop)
}

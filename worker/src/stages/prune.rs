//! Which artefacts are still in use. A saved shortlist needs none: the database holds its own copy.

use std::{collections::HashSet, time::Duration};

use citecast_corpus::Patent;
use citecast_device::Selected;
use citecast_shared::Horizon;
use citecast_store::{Key, Pruned, Pruning, Store};

use super::{CorpusVersion, Edition, Pipeline};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// The stages that cannot be computed again.
pub const IRREPLACEABLE: [&str; 2] = ["corpus", "kept"];

/// Not the kept models or their encoders, so that any can be rolled back to.
const PRUNED: [&str; 10] = [
    "corpus",
    "vectors",
    "neighbours",
    "indexes",
    "words",
    "models",
    "scores",
    "explanations",
    "bundles",
    "rejected",
];

pub fn prune(
    store: &Store,
    older_than: Duration,
    dry_run: bool,
    device: &Selected,
    progress: &Progress,
) -> Result<Vec<Pruned>> {
    if let Some(job) = store.jobs()?.iter().find(|job| !job.state.is_finished() && !dry_run) {
        return Err(Error::Refused(format!(
            "job {} is unfinished, and may need what would be deleted. Wait for it, or cancel it",
            job.id
        )));
    }
    let live = Edition::live(store)?.map(|live| live.pipeline(store, device)).transpose()?;
    let mut in_use = live.map(|live| live.keys(progress)).transpose()?.unwrap_or_default();
    in_use.extend(CorpusVersion::current(store)?.map(|newest| newest.key));
    Ok(store.prune(&Pruning { stages: &PRUNED, in_use: &in_use, older_than, dry_run })?)
}

impl Pipeline {
    /// Of all that serving this edition reads.
    fn keys(&self, progress: &Progress) -> Result<HashSet<Key>> {
        let trained = self.serving_model(progress)?;
        let mut keys = HashSet::from([self.stored.version.key.clone()]);
        keys.extend(self.vector_parts(self.grants(), Patent::text).into_iter().map(|part| part.key));
        keys.extend(self.link_keys(&self.vectors(progress)?));
        keys.extend(self.search_keys());
        keys.extend(trained.key.clone());
        keys.extend(self.score_parts(&trained).into_iter().map(|part| part.key));
        // Few patents have one, so the possible keys are sifted and not kept.
        let stored: HashSet<_> = self.store.keys("explanations")?.into_iter().collect();
        let possible = |row| Horizon::ALL.map(|horizon| self.explanation_key(&trained, row, horizon));
        keys.extend(self.corpus().rows().flat_map(possible).filter(|key| stored.contains(key)));
        Ok(keys)
    }
}

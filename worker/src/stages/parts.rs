//! Reading the parts of a stage's output that exist, and computing the rest.

use bytes::Bytes;
use citecast_store::Key;
use indicatif::HumanCount;

use super::Pipeline;
use crate::{error::Result, progress::Progress};

/// One artefact, and what the stage needs to know to compute it.
pub(super) struct Part<T> {
    pub key: Key,
    pub file: String,
    /// Its share of the stage's work, in any unit.
    pub weight: usize,
    pub work: T,
}

/// Such as "Linking 1,200 patents".
pub(super) fn title(verb: &str, patents: usize) -> String {
    format!("{verb} {} patent{}", HumanCount(patents as u64), if patents == 1 { "" } else { "s" })
}

impl Pipeline {
    /// The content of each part. `prepare` is called with the missing parts, if there are any; its result
    /// goes to `compute` for each of them, under a progress display that `name` titles from their weight.
    pub(super) fn complete<T, P>(
        &self,
        parts: &[Part<T>],
        progress: &Progress,
        name: impl FnOnce(usize) -> String,
        prepare: impl FnOnce(&[&Part<T>]) -> Result<P>,
        compute: impl Fn(&P, &T, &(dyn Fn(u64, u64) + Sync)) -> Result<Vec<u8>>,
    ) -> Result<Vec<Bytes>> {
        let mut contents =
            parts.iter().map(|part| self.recall(&part.key, progress)).collect::<Result<Vec<_>>>()?;
        let (missing, gaps): (Vec<_>, Vec<_>) =
            parts.iter().zip(&mut contents).filter(|(_, c)| c.is_none()).unzip();
        if !missing.is_empty() {
            if let Some(description) = self.device_description.lock().unwrap().take() {
                progress.note(format!("Device: {description}"));
            }
            let prepared = prepare(&missing)?;
            let total: usize = missing.iter().map(|part| part.weight).sum();
            progress.stage(&name(total), |report| {
                let mut before = 0;
                for (part, gap) in missing.iter().zip(gaps) {
                    progress.check()?;
                    let weight = part.weight as u64;
                    let report = |done, of: u64| report(before + weight * done / of.max(1), total as u64);
                    let content = compute(&prepared, &part.work, &report)?;
                    *gap = Some(self.keep(&part.key, &part.file, content)?);
                    before += weight;
                }
                Ok(())
            })?;
        }
        Ok(contents.into_iter().flatten().collect())
    }

    /// A damaged artefact counts as missing, since it can be computed again.
    pub(super) fn recall(&self, key: &Key, progress: &Progress) -> Result<Option<Bytes>> {
        match self.store.read(key) {
            Ok(found) => Ok(found.and_then(|(_, mut contents)| contents.pop())),
            Err(damage @ citecast_store::Error::Damaged { .. }) => {
                progress.note(format!("{damage}. Computing it again"));
                Ok(None)
            }
            Err(other) => Err(other.into()),
        }
    }

    pub(super) fn keep(&self, key: &Key, file: &str, content: Vec<u8>) -> Result<Bytes> {
        let content = Bytes::from(content);
        self.store.publish(key, [(file.to_owned(), content.clone())])?;
        Ok(content)
    }
}

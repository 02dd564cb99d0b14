//! Scores to explanations, one artefact for each patent and horizon.

use citecast_corpus::Row;
use citecast_shared::{Explanation, Horizon};
use citecast_store::Key;

use super::{Pipeline, Trained};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// Patents whose masks are learned together.
const BATCH: usize = 8;

impl Pipeline {
    pub fn stored_explanation(
        &self,
        trained: &Trained,
        row: Row,
        horizon: Horizon,
    ) -> Result<Option<Explanation>> {
        let content = self.recall(&self.explanation_key(trained, row, horizon), &Progress::default())?;
        content.map(|json| serde_json::from_slice(&json).map_err(Error::artefact)).transpose()
    }

    /// In the order of `rows`.
    pub fn explanations(
        &self,
        trained: &Trained,
        rows: &[Row],
        horizon: Horizon,
        progress: &Progress,
    ) -> Result<Vec<Explanation>> {
        trained.model.require(horizon)?;
        let stored = rows.iter().map(|&row| self.stored_explanation(trained, row, horizon));
        let mut found = stored.collect::<Result<Vec<_>>>()?;
        let missing: Vec<_> = (0..rows.len()).filter(|&place| found[place].is_none()).collect();
        if !missing.is_empty() {
            let inputs = self.inputs(progress)?;
            progress.stage("Explaining", |report| {
                for (done, places) in (0..).step_by(BATCH).zip(missing.chunks(BATCH)) {
                    report(done, missing.len() as u64);
                    progress.check()?;
                    let batch: Vec<_> = places.iter().map(|&place| rows[place]).collect();
                    for (&place, explanation) in
                        places.iter().zip(trained.model.explain(&inputs, &batch, horizon))
                    {
                        let file = format!("{}-{horizon}y.json", explanation.patent_id);
                        let json = serde_json::to_vec(&explanation).map_err(Error::artefact)?;
                        self.keep(&self.explanation_key(trained, rows[place], horizon), &file, json)?;
                        found[place] = Some(explanation);
                    }
                }
                Ok(())
            })?;
        }
        Ok(found.into_iter().flatten().collect())
    }

    pub(super) fn explanation_key(&self, trained: &Trained, row: Row, horizon: Horizon) -> Key {
        let patent = self.corpus().patent(row);
        let inputs = self.inputs_on(patent.granted);
        Key::new("explanations", &(&trained.digest, inputs, &patent.number, horizon))
    }
}

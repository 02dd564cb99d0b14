//! The choices that decide what the stages compute from a corpus.

use chrono::NaiveDate;
use citecast_device::Device;
use citecast_encode::{DEFAULT_ENCODER, Precision, is_local};
use citecast_forecast::Settings;
use citecast_shared::CohortRule;
use citecast_store::{Digest, Store};
use serde::{Deserialize, Serialize};

use super::{CorpusVersion, KeptEncoder, encoders::open_shared};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// In place of an encoder's name.
const READY_MADE: &str = "ready-made vectors";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// A hub name, a folder's absolute path, or a kept graph encoder's name.
    pub encoder: String,
    pub precision: Precision,
    /// Of the encoder's files, so that reading results needs no encoder.
    pub(super) fingerprint: String,
    /// Of an encoder that learned from citations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) encoder_dated: Option<NaiveDate>,
    pub settings: Settings,
    /// A kept model that scores in place of one trained on this corpus.
    #[serde(default)]
    pub pinned: Option<Digest>,
}

/// What the user asked for this time. The rest stays as it was, or takes its default.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Choices {
    pub encoder: Option<String>,
    pub precision: Option<Precision>,
    pub cohort: Option<CohortRule>,
    /// Any at all ask for a model trained here, and so end a pin.
    pub settings: Option<Settings>,
}

impl Recipe {
    /// Opens the encoder, to learn its fingerprint. A pinned model must get the vectors that it learned from.
    pub fn choose(
        store: &Store,
        choices: &Choices,
        before: Option<&Self>,
        corpus: Option<&CorpusVersion>,
        device: Device,
        progress: &Progress,
    ) -> Result<Self> {
        let precision = choices.precision.or(before.map(|b| b.precision)).unwrap_or_default();
        let earlier = before.map(|b| b.encoder.as_str()).filter(|&name| name != READY_MADE);
        let name = choices.encoder.as_deref().or(earlier).unwrap_or(DEFAULT_ENCODER);
        let (encoder, fingerprint, encoder_dated) = if let Some(length) =
            corpus.and_then(|corpus| corpus.vector_length)
        {
            (READY_MADE.to_owned(), format!("{READY_MADE} of {length}"), None)
        } else if KeptEncoder::is_name(name) {
            let kept = KeptEncoder::find(store, name)?.admit(corpus.is_none_or(|corpus| corpus.invented))?;
            (kept.name(), kept.fingerprint(), Some(kept.schooling.dated))
        } else {
            let same = before.filter(|b| b.encoder == name && b.precision == precision);
            // Naming an encoder that is on this machine asks for its files as they are now.
            let known =
                same.filter(|_| choices.encoder.is_none() || !is_local(name)).map(|b| b.fingerprint.as_str());
            let fingerprint =
                open_shared(store, name, precision, known, device, progress)?.fingerprint().to_owned();
            (
                std::fs::canonicalize(name).map_or(name.to_owned(), |path| path.display().to_string()),
                fingerprint,
                None,
            )
        };
        let earlier = before.map(|b| b.settings.clone()).unwrap_or_default();
        let cohort = choices.cohort.unwrap_or(earlier.cohort);
        let pin =
            before.filter(|b| b.pinned.is_some() && choices.settings.is_none() && cohort == earlier.cohort);
        if let Some(needed) = pin.filter(|pin| pin.fingerprint != fingerprint) {
            return Err(Error::Refused(format!(
                "the model learned from the vectors of {} at {} precision, and {encoder} at {precision} precision \
                 gives other vectors. Name the model's encoder with --encoder, or train a new model with `citecast \
                 run --retrain`",
                needed.encoder, needed.precision
            )));
        }
        let settings = Settings { cohort, ..choices.settings.clone().unwrap_or(earlier) };
        Ok(Self {
            encoder,
            precision,
            fingerprint,
            encoder_dated,
            settings,
            pinned: pin.and_then(|pin| pin.pinned.clone()),
        })
    }

    /// Whether a pinned model will do for someone who gave these options: none, or the model's own.
    pub fn satisfies(&self, asked: &Settings) -> bool {
        let same = |settings: &Settings| Settings { cohort: asked.cohort, ..settings.clone() } == *asked;
        self.pinned.is_some() && (same(&self.settings) || same(&Settings::default()))
    }

    /// The encoder as it is shown to others, without the folders above it.
    pub fn encoder_name(&self) -> &str {
        self.encoder.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

//! The choices that decide what the stages compute from a corpus.

use citecast_device::Device;
use citecast_encode::{DEFAULT_ENCODER, Encoder, Precision};
use citecast_forecast::Settings;
use citecast_shared::CohortRule;
use serde::{Deserialize, Serialize};

use crate::{error::Result, progress::Progress};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// A hub name, or a folder's absolute path.
    pub encoder: String,
    pub precision: Precision,
    /// Of the encoder's files, so that reading results needs no encoder.
    pub(super) fingerprint: String,
    pub settings: Settings,
}

/// What the user asked for this time. The rest stays as it was, or takes its default.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Choices {
    pub encoder: Option<String>,
    pub precision: Option<Precision>,
    pub cohort: Option<CohortRule>,
    pub settings: Option<Settings>,
}

impl Recipe {
    /// Opens the encoder, to learn its fingerprint.
    pub fn choose(
        choices: &Choices,
        before: Option<&Self>,
        device: Device,
        progress: &Progress,
    ) -> Result<Self> {
        let name =
            choices.encoder.as_deref().or(before.map(|b| b.encoder.as_str())).unwrap_or(DEFAULT_ENCODER);
        let precision = choices.precision.or(before.map(|b| b.precision)).unwrap_or_default();
        let earlier = before.map(|b| b.settings.clone()).unwrap_or_default();
        let cohort = choices.cohort.unwrap_or(earlier.cohort);
        Ok(Self {
            fingerprint: open_encoder(name, precision, device, progress)?.fingerprint().to_owned(),
            encoder: std::fs::canonicalize(name)
                .map_or(name.to_owned(), |folder| folder.display().to_string()),
            precision,
            settings: Settings { cohort, ..choices.settings.clone().unwrap_or(earlier) },
        })
    }

    /// The encoder as it is shown to others, without the folders above it.
    pub fn encoder_name(&self) -> &str {
        self.encoder.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

pub fn open_encoder(
    name: &str,
    precision: Precision,
    device: Device,
    progress: &Progress,
) -> Result<Encoder> {
    if !citecast_encode::is_local(name) {
        progress.note(format!("Downloading the encoder {name}"));
    }
    Ok(Encoder::open(name, precision, device)?)
}

//! The model of a corpus that cannot train one. It links patents as any other does, and forecasts nothing.

use chrono::NaiveDate;
use citecast_device::Device;
use citecast_shared::{Horizon, HorizonCard, HorizonStatus, ModelCard};

use crate::{Inputs, Model, ModelKind, Settings, Text, training::blueprint};

impl Model {
    /// Every horizon is unavailable for `reason`, a sentence for the user.
    pub fn untrained(inputs: &Inputs, settings: &Settings, reason: &str) -> Self {
        let settings = Settings { kind: ModelKind::Named, text: Text::Bert, ..settings.clone() };
        let blueprint = blueprint(inputs, NaiveDate::MAX, &[], &settings);
        let unavailable = |horizon| HorizonCard {
            horizon,
            status: HorizonStatus::Unavailable,
            closed_windows: 0,
            base_rate: None,
            reason: Some(reason.to_owned()),
            operating_points: Vec::new(),
        };
        Self {
            card: ModelCard {
                name: "No model".to_owned(),
                dated: inputs.corpus().observed_until(),
                training_patents: 0,
                retrospective: false,
                cohort: settings.cohort,
                similarity_threshold: blueprint.sampling.linking.threshold,
                horizons: Horizon::ALL.map(unavailable).into(),
            },
            blueprint,
            training_grants: (NaiveDate::MAX, NaiveDate::MIN),
            named: None,
            network: None,
            typical: Default::default(),
            references: Default::default(),
            calibrations: [None; 3],
            common_words: Default::default(),
            baseline: Default::default(),
            device: Device::Cpu,
        }
    }
}

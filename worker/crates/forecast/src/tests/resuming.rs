//! Training that was stopped and goes on.

use std::{ops::ControlFlow, sync::Mutex};

use citecast_corpus::invent;
use citecast_device::Device;

use super::{brief, inputs, train};
use crate::{Checkpoints, Error, Model, Settings, model_date};

/// Saves after every step.
struct Recorder {
    start: Option<Vec<u8>>,
    answer: ControlFlow<()>,
    saved: Mutex<Vec<Vec<u8>>>,
}

impl Checkpoints for Recorder {
    fn load(&self) -> Option<Vec<u8>> {
        self.start.clone()
    }

    fn is_due(&self) -> bool {
        true
    }

    fn save(&self, bytes: Vec<u8>) -> ControlFlow<()> {
        self.saved.lock().unwrap().push(bytes);
        self.answer
    }
}

#[test]
fn any_checkpoint_leads_to_the_same_model_and_a_damaged_one_is_passed_over() {
    let inputs = inputs(invent(400, 0));
    let (dated, settings) = (model_date(inputs.corpus()), Settings { pretraining: 128, ..brief() });
    let undisturbed = train(&inputs, dated, &settings).to_bytes();
    let go_on_from = |start| {
        let recorder = Recorder { start, answer: ControlFlow::Continue(()), saved: Mutex::default() };
        let model = Model::train_resumable(&inputs, dated, &settings, Device::Cpu, &|_, _| (), &recorder);
        assert!(model.unwrap().to_bytes() == undisturbed);
        recorder.saved.into_inner().unwrap()
    };
    let saved = go_on_from(None);
    assert_eq!(saved.len(), 6);
    // Within pre-training, at its end, within training and at its end.
    for taken in [1, 2, 4, 6] {
        assert!(go_on_from(Some(saved[taken - 1].clone())) == saved[taken..]);
    }
    assert!(go_on_from(Some(saved[3][..1000].to_vec())) == saved);

    let stopping = Recorder { start: None, answer: ControlFlow::Break(()), saved: Mutex::default() };
    let model = Model::train_resumable(&inputs, dated, &settings, Device::Cpu, &|_, _| (), &stopping);
    assert!(matches!(model, Err(Error::Stopped)) && stopping.saved.into_inner().unwrap() == saved[..1]);
}

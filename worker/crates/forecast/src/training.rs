//! Training a model dated T from what was known before T.
//!
//! 1. The named terms are fitted on four fifths of the patents.
//! 2. The network learns what they leave, and stops where the other fifth says.
//! 3. Their sum is calibrated on that fifth.
//! 4. The named terms are fitted again on all.

use std::cell::Cell;

use chrono::{Datelike, NaiveDate};
use citecast_corpus::{Corpus, Row};
use citecast_device::Device;
use citecast_neighbors::{Linking, Sampling};
use citecast_shared::{Horizon, ModelCard};
use rand::{RngExt, seq::SliceRandom};
use rayon::prelude::*;

use crate::{
    Error, Inputs, Model, ModelKind, Score, Settings, Text, backtest,
    calibration::{Calibration, Reference},
    case::Case,
    doc2vec::{self, Doc2Vec},
    drift::Baseline,
    named::{NamedTerms, linear::Features},
    network::{self, Blueprint, Checkpoints, Example, on_device, training_steps},
    seed::stream,
    supervision::{Lesson, is_retrospective, lessons, training_rows, window},
    support::Support,
    validation,
    words::CommonWords,
};

const FEWEST_PATENTS: usize = 100;
const FEWEST_CITED: usize = 10;
const ONE_HELD_OUT_IN: usize = 5;
/// Held-out patents that decide when the network stops, and that calibrate.
const MOST_CHECKED: usize = 1_000;
const MOST_CALIBRATING: usize = 8_000;
/// The newest grants before the model's date give it its percentiles.
const REFERENCE_PATENTS: usize = 2_000;
/// Of the links that the cap allows, those that the fitted threshold keeps.
const LINKS_KEPT: f32 = 0.8;
/// For the progress: fitting the named terms on this many patents takes about one of the network's steps.
const PATENTS_PER_STEP: usize = 250;

/// 1 January of the newest grant year, so that all of that year's scores are forecasts.
pub fn model_date(corpus: &Corpus) -> NaiveDate {
    backtest::model_date(
        corpus.patents().last().map_or(corpus.observed_until(), |patent| patent.granted).year(),
    )
}

pub fn check_trainable(corpus: &Corpus, dated: NaiveDate) -> Result<(), Error> {
    let (past, retrospective) = (corpus.before(dated), is_retrospective(corpus));
    let is_cited = |&&row: &&Row| {
        !past.citations(row).is_empty()
            || retrospective && corpus.hindsight(row).cited_by.is_some_and(|n| n > 0)
    };
    let rows = training_rows(corpus, dated, None);
    check_counts(dated, rows.len(), rows.iter().filter(is_cited).count())
}

fn check_counts(dated: NaiveDate, patents: usize, cited: usize) -> Result<(), Error> {
    if patents < FEWEST_PATENTS {
        Err(Error::TooFewPatents { found: patents, needed: FEWEST_PATENTS, dated })
    } else if cited < FEWEST_CITED {
        Err(Error::TooFewCitations { found: cited, needed: FEWEST_CITED, dated })
    } else {
        Ok(())
    }
}

impl Model {
    /// `progress` gets the work done and the work in all.
    pub fn train(
        inputs: &Inputs,
        dated: NaiveDate,
        settings: &Settings,
        device: Device,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Result<Self, Error> {
        Self::fit(inputs, dated, settings, device, progress, None)
    }

    /// As [`Self::train`], but the network goes on from its last checkpoint. The model is the same.
    pub fn train_resumable(
        inputs: &Inputs,
        dated: NaiveDate,
        settings: &Settings,
        device: Device,
        progress: &(dyn Fn(u64, u64) + Sync),
        checkpoints: &dyn Checkpoints,
    ) -> Result<Self, Error> {
        Self::fit(inputs, dated, settings, device, progress, Some(checkpoints))
    }

    fn fit(
        inputs: &Inputs,
        dated: NaiveDate,
        settings: &Settings,
        device: Device,
        progress: &(dyn Fn(u64, u64) + Sync),
        checkpoints: Option<&dyn Checkpoints>,
    ) -> Result<Self, Error> {
        let corpus = inputs.corpus();
        let mut rows = training_rows(corpus, dated, settings.training_years);
        let lessons = lessons(corpus, dated, Horizon::ALL.map(|h| window(corpus, h)), &rows, settings);
        check_counts(
            dated,
            rows.len(),
            lessons.iter().filter(|lesson| lesson.horizons[2].count > 0.0).count(),
        )?;
        let training_grants = (corpus.patent(rows[0]).granted, corpus.patent(rows[rows.len() - 1]).granted);
        let supports = Horizon::ALL.map(|horizon| Support::new(corpus, dated, horizon, &rows, &lessons));
        let (lessons, learning) = split(corpus, &mut rows, lessons, settings.seed);
        let blueprint = blueprint(inputs, dated, &rows, settings);

        let steps = if settings.has_network() { training_steps(settings, learning) as u64 } else { 0 };
        let (done, steps_per_fit) = (Cell::new(0), (10 + rows.len() / PATENTS_PER_STEP) as u64);
        let advance = |work| {
            done.set(done.get() + work);
            progress(done.get(), steps + 3 * steps_per_fit);
        };
        let mut named =
            settings.has_named_terms().then(|| NamedFit::new(inputs, &blueprint, &rows, &lessons));
        named.iter_mut().for_each(|named| named.fit(learning));
        advance(steps_per_fit);

        let example = |n| Example {
            row: rows[n],
            lesson: lessons[n],
            offset: named.as_ref().map_or([0.0; 3], |named| named.scores(n)),
        };
        let examples: Vec<_> = (0..rows.len()).into_par_iter().map(example).collect();
        let (examples, held_out) = examples.split_at(learning);
        let checked = &held_out[..held_out.len().min(MOST_CHECKED)];
        let network = settings.has_network().then(|| {
            on_device!(
                device,
                network::train(inputs, &blueprint, (examples, checked), checkpoints, &|| advance(1))
            )
        });
        let network = network.transpose()?;

        named.iter_mut().for_each(|named| named.fit(rows.len()));
        advance(steps_per_fit);
        let mut model = Self {
            card: ModelCard {
                name: settings.model_name(),
                dated,
                training_patents: rows.len() as u32,
                retrospective: is_retrospective(corpus),
                cohort: settings.cohort,
                similarity_threshold: blueprint.sampling.linking.threshold,
                horizons: Vec::new(),
            },
            named: named.map(|named| named.terms),
            blueprint,
            training_grants,
            network,
            typical: Default::default(),
            references: Default::default(),
            calibrations: [None; 3],
            common_words: CommonWords::default(),
            baseline: Baseline::default(),
            device,
        };
        model.set_reference(inputs);
        model.calibrate(inputs, held_out, &supports);
        advance(steps_per_fit);
        Ok(model)
    }

    fn set_reference(&mut self, inputs: &Inputs) {
        let past = inputs.corpus().before(self.card.dated);
        let newest: Vec<_> = past.rows().skip(past.len().saturating_sub(REFERENCE_PATENTS)).collect();
        self.common_words = CommonWords::fit(&past.patents()[past.len() - newest.len()..]);
        self.baseline = Baseline::new(inputs, &newest);
        let scores = self.score(inputs, &newest);
        for score in &scores {
            for (mean, term) in self.typical.as_flattened_mut().iter_mut().zip(score.terms.as_flattened()) {
                *mean += term / scores.len() as f32;
            }
        }
        let centred: Vec<Score> = scores.iter().map(|score| score.minus(&self.typical)).collect();
        self.references =
            Horizon::ALL.map(|h| Reference::new(centred.iter().map(|score| score.total(h)).collect()));
    }

    /// The offsets of `held_out` are from before the named terms were fitted on them.
    fn calibrate(&mut self, inputs: &Inputs, held_out: &[Example], supports: &[Support; 3]) {
        let held_out = &held_out[..held_out.len().min(MOST_CALIBRATING)];
        let terms =
            self.network_terms(inputs, &held_out.iter().map(|example| example.row).collect::<Vec<_>>());
        for (h, support) in supports.iter().enumerate() {
            let typical: f32 = self.typical[h].iter().sum();
            let seen = || {
                held_out
                    .iter()
                    .zip(&terms)
                    .map(|(e, terms)| (e.offset[h] + terms[h] - typical, e.lesson.horizons[h]))
            };
            let closed: Vec<_> =
                seen().filter_map(|(score, seen)| Some((score, seen.highly_cited?))).collect();
            let ranked: Vec<_> =
                seen().map(|(score, seen)| (self.references[h].percentile(score), seen)).collect();
            self.calibrations[h] = Calibration::fit(&closed).filter(|_| support.is_available());
            let points = self.calibrations[h].map(|_| validation::operating_points(&ranked));
            self.card.horizons.push(support.card(points.unwrap_or_default()));
            if h == Horizon::Three.index() {
                self.baseline.hit_rate = validation::hit_rate(&ranked);
            }
        }
    }
}

pub(crate) fn blueprint(inputs: &Inputs, dated: NaiveDate, rows: &[Row], settings: &Settings) -> Blueprint {
    let fitted = || {
        Linking::fit_threshold(inputs.corpus().before(dated), inputs.nearest(), settings.links, LINKS_KEPT)
    };
    let threshold = settings.threshold.unwrap_or_else(fitted);
    let sampling = Sampling {
        linking: Linking { threshold, cap: settings.links, tau: settings.tau, kappa: settings.kappa },
        second_hop: if settings.hops > 1 { settings.links } else { 0 },
        closing_edges: settings.links + 2,
        mutual: settings.mutual,
    };
    let patents: Vec<_> = rows.iter().map(|&row| inputs.corpus().patent(row)).collect();
    let (text_dim, doc2vec) = match settings.text {
        Text::Bert => (inputs.vectors().dim(), None),
        Text::Doc2vec => (doc2vec::DIM, Some(Doc2Vec::fit(&patents, settings.seed))),
    };
    Blueprint { settings: settings.clone(), sampling, text_dim, doc2vec }
}

/// Shuffles `rows` with their lessons and puts the held-out ones last. Also gives the number of the others.
///
/// An owner's grants of one quarter stay on one side. They are often siblings that are cited together, and
/// a model that had learned from one would seem to foresee the other.
fn split(corpus: &Corpus, rows: &mut Vec<Row>, lessons: Vec<Lesson>, seed: u64) -> (Vec<Lesson>, usize) {
    let lot = |&(row, _): &(Row, Lesson)| {
        let patent = corpus.patent(row);
        let owner = patent.lasting_owner_name().unwrap_or(patent.number.as_str());
        let siblings = format!("{owner} {} {}", patent.granted.year(), patent.granted.quarter());
        stream(seed, "held out", &siblings).random::<u64>()
    };
    let mut all: Vec<_> = rows.drain(..).zip(lessons).collect();
    all.sort_by_cached_key(lot);
    let learning = all.len() - all.len() / ONE_HELD_OUT_IN;
    let (learned, held_out) = all.split_at_mut(learning);
    [learned, held_out].into_iter().for_each(|side| side.shuffle(&mut stream(seed, "split", "")));
    rows.extend(all.iter().map(|&(row, _)| row));
    (all.iter().map(|&(_, lesson)| lesson).collect(), learning)
}

/// The named terms with the features of the training patents.
struct NamedFit<'a> {
    terms: NamedTerms,
    features: Vec<Features>,
    lessons: &'a [Lesson],
    /// `None` leaves the prior untrained.
    lambda: Option<f32>,
}

impl<'a> NamedFit<'a> {
    fn new(inputs: &Inputs, blueprint: &Blueprint, rows: &[Row], lessons: &'a [Lesson]) -> Self {
        let unscaled = rows.par_iter().map(|&row| NamedTerms::unscaled(&Case::new(inputs, blueprint, row)));
        let patents: Vec<_> = rows.iter().map(|&row| inputs.corpus().patent(row)).collect();
        let (terms, features) =
            NamedTerms::new(unscaled.collect(), &patents, !is_retrospective(inputs.corpus()));
        let lambda = (blueprint.settings.kind != ModelKind::Prior).then_some(blueprint.settings.lambda);
        Self { terms, features, lessons, lambda }
    }

    /// On the first `patents`.
    fn fit(&mut self, patents: usize) {
        if let Some(lambda) = self.lambda {
            let examples: Vec<_> =
                self.features.iter().zip(self.lessons.iter().copied()).take(patents).collect();
            self.terms.fit(&examples, lambda);
        }
    }

    fn scores(&self, position: usize) -> [f32; 3] {
        self.terms.weights.scores(&self.features[position])
    }
}

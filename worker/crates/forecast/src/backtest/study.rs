//! The paper's studies. Each is a table of back-tests that differ in one thing.

use std::collections::BTreeMap;

use chrono::Datelike;
use citecast_corpus::{Corpus, Outcomes, Row};
use citecast_shared::{Horizon, Metrics};
use clap::ValueEnum;
use serde::Serialize;

use super::{Cohort, Rated, cohorts, measure, outcomes};
use crate::{Inputs, Model, ModelKind, Pooling, Settings, Text};

/// The most classes in a table, and the fewest tested patents in one.
const DOMAINS: usize = 8;
const SMALLEST_DOMAIN: usize = 100;
/// Explained from each end of the citation counts.
const EXPLAINED: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Study {
    /// Every model, with and without the named terms, on each text vector
    Models,
    /// The commonest CPC classes by horizon
    Matrix,
    /// Without time reliability, class reliability or the ranking loss
    Ablation,
    /// Training on only the last few years
    Freshness,
    /// The first test year's model on each later year, beside a new one
    Drift,
    /// One setting changed at a time
    Sensitivity,
    /// The evidence subgraphs of the most and the least cited
    Structure,
}

/// One back-test in a table.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub case: String,
    pub variant: String,
    pub patents: u32,
    pub metrics: Metrics,
}

impl Finding {
    pub fn new(
        labels: (String, String),
        corpus: &Corpus,
        outcomes: &Outcomes,
        rated: &[Rated],
    ) -> Option<Self> {
        let cohorts = cohorts(corpus, outcomes, rated);
        let cohorts = || cohorts.iter().map(|(_, cohort)| cohort);
        cohorts().any(|cohort| cohort.highly_cited() > 0).then(|| Self {
            case: labels.0,
            variant: labels.1,
            patents: cohorts().map(Cohort::patents).sum(),
            metrics: measure(cohorts()).0,
        })
    }
}

impl Study {
    /// The settings that it compares, with their case and variant. Empty if it keeps the settings.
    pub fn variants(self, base: &Settings) -> Vec<((String, String), Settings)> {
        let mut variants = Vec::new();
        let mut vary = |case: &str, variant: &str, change: &dyn Fn(&mut Settings)| {
            let mut settings = base.clone();
            change(&mut settings);
            variants.push(((case.to_owned(), variant.to_owned()), settings));
        };
        match self {
            Self::Models => {
                for &kind in ModelKind::value_variants() {
                    let case = kind.to_string();
                    vary(&case, "with named terms", &|s| (s.kind, s.named_terms) = (kind, true));
                    for (text, variant) in [(Text::Bert, "alone, BERT"), (Text::Doc2vec, "alone, Doc2Vec")] {
                        if kind.has_network() {
                            vary(&case, variant, &|s| (s.kind, s.named_terms, s.text) = (kind, false, text));
                        }
                    }
                }
            }
            Self::Ablation => {
                vary("whole model", "", &|_| ());
                vary("no time reliability", "", &|s| s.tau = 1e6);
                vary("no class reliability", "", &|s| s.kappa = 1e6);
                vary("no ranking loss", "", &|s| s.lambda = 0.0);
                vary("none of the three", "", &|s| (s.tau, s.kappa, s.lambda) = (1e6, 1e6, 0.0));
            }
            Self::Freshness => {
                vary("every earlier year", "", &|s| s.training_years = None);
                for years in [10, 5, 3, 2] {
                    vary(&format!("last {years} years"), "", &|s| s.training_years = Some(years));
                }
            }
            Self::Sensitivity => {
                vary("as set", "", &|_| ());
                vary("--hops 1", "", &|s| s.hops = 1);
                vary("--links 5", "", &|s| s.links = 5);
                vary("--links 20", "", &|s| s.links = 20);
                vary("--threshold 0.62", "", &|s| s.threshold = Some(0.62));
                vary("--threshold 0.8", "", &|s| s.threshold = Some(0.8));
                vary("--mutual", "", &|s| s.mutual = true);
                vary("--top-percent 5", "", &|s| s.top_percent = 5);
                vary("--top-percent 15", "", &|s| s.top_percent = 15);
                vary("--tau 3", "", &|s| s.tau = 3.0);
                vary("--kappa 0.5", "", &|s| s.kappa = 0.5);
                vary("--lambda 2", "", &|s| s.lambda = 2.0);
                vary("--pooling attention", "", &|s| s.pooling = Pooling::Attention);
                vary("--pretraining 16000", "", &|s| s.pretraining = 16_000);
            }
            Self::Matrix | Self::Drift | Self::Structure => {}
        }
        variants
    }
}

/// All the patents, and then those of each of the commonest CPC classes.
pub fn domains(corpus: &Corpus, rated: &[Rated]) -> Vec<(String, Vec<Rated>)> {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for patent in rated {
        if let Some(class) = corpus.patent(patent.row).class() {
            classes.entry(class.to_owned()).or_default().push(*patent);
        }
    }
    let mut classes: Vec<_> =
        classes.into_iter().filter(|(_, rated)| rated.len() >= SMALLEST_DOMAIN).collect();
    classes.sort_by_key(|(_, rated)| std::cmp::Reverse(rated.len()));
    std::iter::once(("all".to_owned(), rated.to_vec())).chain(classes.into_iter().take(DOMAINS)).collect()
}

/// One back-test's results by class and year. `rated` is in row order.
pub fn by_class_and_year(
    corpus: &Corpus,
    settings: &Settings,
    horizon: Horizon,
    rated: &[Rated],
) -> Vec<Finding> {
    let year = |patent: &Rated| corpus.patent(patent.row).granted.year();
    let (outcomes, mut findings) = (outcomes(corpus, settings, horizon), Vec::new());
    for (class, rated) in domains(corpus, rated) {
        let finding = |rated: &[Rated]| {
            Finding::new((class.clone(), year(&rated[0]).to_string()), corpus, &outcomes, rated)
        };
        findings.extend(rated.chunk_by(|a, b| year(a) == year(b)).filter_map(finding));
    }
    findings
}

/// The mean evidence of a group of patents, and how much of the score it carries.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Structure {
    pub group: &'static str,
    pub patents: u32,
    pub edges: f32,
    pub density: f32,
    pub average_degree: f32,
    pub clustering: f32,
    /// How far the score moves when the evidence is cut, and when as many edges are cut at random.
    pub shift_without_evidence: f32,
    pub shift_at_random: f32,
}

/// For the patents among `rows` that became highly cited, and for the least cited.
pub fn structure(model: &Model, inputs: &Inputs, rows: &[Row], horizon: Horizon) -> [Structure; 2] {
    let corpus = inputs.corpus();
    let outcomes = outcomes(corpus, &model.blueprint.settings, horizon);
    let describe = |group, belongs: &dyn Fn(Row) -> Option<bool>| {
        let members: Vec<_> = rows.iter().copied().filter(|&row| belongs(row) == Some(true)).collect();
        let sample: Vec<_> =
            members.iter().copied().step_by(members.len().div_ceil(EXPLAINED).max(1)).collect();
        let explanations = model.explain(inputs, &sample, horizon);
        let mean = |value: fn(&citecast_shared::Explanation) -> f32| {
            explanations.iter().map(value).sum::<f32>() / sample.len().max(1) as f32
        };
        Structure {
            group,
            patents: sample.len() as u32,
            edges: mean(|e| e.diagnostics.edges as f32),
            density: mean(|e| e.diagnostics.density),
            average_degree: mean(|e| e.diagnostics.average_degree),
            clustering: mean(|e| e.diagnostics.clustering),
            shift_without_evidence: mean(|e| (e.fidelity.without_evidence - e.fidelity.score).abs()),
            shift_at_random: mean(|e| e.fidelity.shift_at_random),
        }
    };
    [
        describe("highly cited", &|row| outcomes.highly_cited(row)),
        describe("least cited", &|row| outcomes.least_cited(row)),
    ]
}

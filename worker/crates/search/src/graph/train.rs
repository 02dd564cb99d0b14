//! Training the graph encoder on what was known before a date.
//!
//! Every step distils the teacher's vectors of some patents, and applies a triplet loss to some pairs: a
//! claim and its patent's abstract at first, then also a patent and one that it cites.

use burn::{
    backend::Autodiff,
    module::AutodiffModule,
    optim::{AdamConfig, GradientsParams, Optimizer},
    prelude::*,
    tensor::activation::relu,
};
use chrono::NaiveDate;
use citecast_corpus::{Past, Patent, Row};
use citecast_device::{Cpu, dot};
use rand::{Rng, RngExt, seq::IndexedRandom};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    BATCH, GraphEncoder, Schooling,
    network::{DIM, Network, floats, matrix},
    reading::{Reader, Reading},
    start::Start,
};
use crate::{Error, Library, Report, Result, claims, embedder::centre, seeded};

pub const FEWEST_PATENTS: usize = 100;
/// The newest are taken.
const MOST_PATENTS: usize = 50_000;
const CLAIMS_PER_PATENT: usize = 6;
const LEARNING_RATE: f64 = 2e-3;
const MARGIN: f32 = 0.2;
/// A hard negative is the teacher's nearest among this many patents drawn at random.
const NEGATIVE_DRAWS: usize = 64;
/// The pairs of one patent in this many are kept for measuring, up to a limit.
const HELD_OUT_ONE_IN: usize = 5;
const MOST_HELD_OUT: usize = 2000;

#[derive(Debug, Clone, Copy)]
pub struct GraphSettings {
    pub dated: NaiveDate,
    pub steps: usize,
    pub shuffle_edges: bool,
}

/// How often a query that training never used finds its partner.
#[derive(Debug, Clone, Serialize)]
pub struct HeldOut {
    pub task: &'static str,
    pub trained_pairs: usize,
    pub held_out_pairs: usize,
    /// Within the top ten, before and after training.
    pub recall_at_start: f32,
    pub recall: f32,
}

/// `positive` should be near `anchor`, which is `source`'s own text or, if given, one of its claims.
struct Pair {
    source: usize,
    claim: Option<Reading>,
    positive: usize,
}

struct Lessons<'a> {
    library: &'a Library,
    /// The row of the first patent.
    first: usize,
    patents: &'a [Patent],
    graphs: Vec<Reading>,
    /// `[patents, DIM]`
    targets: Vec<f32>,
}

/// The library's encoder is the teacher.
pub fn train_graph_encoder(
    library: &Library,
    settings: GraphSettings,
    report: Report,
) -> Result<(GraphEncoder, Vec<HeldOut>)> {
    let past = library.corpus().before(settings.dated);
    if past.len() < FEWEST_PATENTS {
        return Err(Error::Unusable(format!(
            "a graph encoder needs {FEWEST_PATENTS} patents granted before {}, and there are {}",
            settings.dated,
            past.len()
        )));
    }
    let first = past.len().saturating_sub(MOST_PATENTS);
    let patents = &past.patents()[first..];
    let whole = |patent: &Patent| [patent.text(), patent.claims.join(" ")].join(" ");
    let start = Start::new(&Vec::from_iter(patents.iter().map(whole)), library.embedder(), &|_, _| ())?;
    let mut teacher: Vec<_> = (first..past.len()).flat_map(|row| library.vectors.vector(row)).collect();
    centre(&mut teacher, library.embedder().dim());
    let targets = teacher.chunks_exact(library.embedder().dim()).flat_map(|v| start.project(v)).collect();
    let reader = Reader { rows: start.rows, shuffles_edges: settings.shuffle_edges };
    let graphs = patents.par_iter().map(|patent| reader.read(&patent.text())).collect();
    let lessons = Lessons { library, first, patents, graphs, targets };

    let tasks =
        [("claim to abstract", lessons.claim_pairs(&reader)), ("citation", lessons.citation_pairs(past))];
    let [claims, citations] =
        tasks.each_ref().map(|(_, pairs)| Vec::from_iter(pairs.iter().filter(|p| !p.is_held_out())));
    let untrained = Network::<Cpu>::new(start.values.clone());
    let network = lessons.fit(Network::new(start.values), &claims, &citations, settings.steps, report);

    let measure = |((task, pairs), trained_pairs): (&(&'static str, Vec<Pair>), usize)| {
        let held_out: Vec<_> = pairs.iter().filter(|pair| pair.is_held_out()).take(MOST_HELD_OUT).collect();
        (!held_out.is_empty()).then(|| HeldOut {
            task,
            trained_pairs,
            held_out_pairs: held_out.len(),
            recall_at_start: lessons.recall(&untrained, &held_out),
            recall: lessons.recall(&network, &held_out),
        })
    };
    let measured = tasks.iter().zip([claims.len(), citations.len()]).filter_map(measure).collect();
    let (training_patents, invented) = (patents.len() as u32, library.corpus().is_invented());
    let schooling = Schooling { dated: settings.dated, training_patents, invented };
    Ok((GraphEncoder::new(schooling, reader, network), measured))
}

impl Pair {
    fn is_held_out(&self) -> bool {
        self.source.is_multiple_of(HELD_OUT_ONE_IN)
    }
}

impl Lessons<'_> {
    fn claim_pairs(&self, reader: &Reader) -> Vec<Pair> {
        let of_patent = |(source, patent): (usize, &Patent)| {
            let claims = claims::with_parents(&patent.claims);
            let spread = claims.len().div_ceil(CLAIMS_PER_PATENT).max(1);
            let pair = move |text: String| Pair { source, claim: Some(reader.read(&text)), positive: source };
            claims.into_values().step_by(spread).map(pair)
        };
        self.patents.par_iter().enumerate().flat_map_iter(of_patent).collect()
    }

    /// The examiners' alone, where a patent says which they are.
    fn citation_pairs(&self, past: Past) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for (source, patent) in self.patents.iter().enumerate() {
            let flagged = !patent.examiner_references.is_empty();
            let cited = if flagged { &patent.examiner_references } else { &patent.references };
            let cited =
                cited.iter().filter_map(|number| past.row(number).map(Row::index)?.checked_sub(self.first));
            pairs.extend(cited.filter(|&cited| cited < source).map(|positive| Pair {
                source,
                claim: None,
                positive,
            }));
        }
        pairs
    }

    fn fit(
        &self,
        mut network: Network<Autodiff<Cpu>>,
        claims: &[&Pair],
        citations: &[&Pair],
        steps: usize,
        report: Report,
    ) -> Network<Cpu> {
        let (mut rng, mut optimiser) = (seeded(0), AdamConfig::new().init());
        for step in 0..steps {
            let done = (step as f64 + 0.5) / steps as f64;
            let cites = done > 1.0 / 3.0 && !citations.is_empty() && (step % 2 == 0 || claims.is_empty());
            let pairs: Vec<_> =
                if cites { citations } else { claims }.sample(&mut rng, BATCH).copied().collect();
            let gradients =
                GradientsParams::from_grads(self.loss(&network, &pairs, &mut rng).backward(), &network);
            network = optimiser.step(LEARNING_RATE * f64::min(10.0 * done, 1.0 - done), network, gradients);
            report(step as u64 + 1, steps as u64);
        }
        network.valid()
    }

    fn loss<B: Backend>(&self, network: &Network<B>, pairs: &[&Pair], rng: &mut impl Rng) -> Tensor<B, 1> {
        let mut patents: Vec<_> = pairs.iter().map(|pair| pair.positive).collect();
        patents.extend(pairs.iter().map(|pair| self.hard_negative(pair.source, rng)));
        patents.resize_with(2 * BATCH, || rng.random_range(0..self.patents.len()));
        let graphs =
            patents.iter().map(|&patent| &self.graphs[patent]).chain(pairs.iter().map(|p| self.anchor(p)));
        let vectors = network.forward(&Vec::from_iter(graphs));
        let documents = vectors.clone().narrow(0, 0, patents.len());
        let targets =
            matrix::<B>(patents.iter().flat_map(|&patent| self.target(patent)).copied().collect(), DIM);
        let distillation = -(documents.clone() * targets).sum_dim(1).mean();
        if pairs.is_empty() {
            return distillation;
        }
        let anchors = vectors.narrow(0, patents.len(), pairs.len());
        let near = (anchors.clone() * documents.clone().narrow(0, 0, pairs.len())).sum_dim(1);
        let is_negative =
            |pair: &&Pair| Vec::from_iter(patents.iter().map(|&p| f32::from(!self.related(pair.source, p))));
        let negatives = matrix::<B>(pairs.iter().flat_map(is_negative).collect(), patents.len());
        let violations = relu(anchors.matmul(documents.transpose()) - near + MARGIN) * negatives;
        // Between the worst negative's violation and the sum of all, so that no anchor drowns the others.
        distillation + ((violations.clone() * violations).sum_dim(1) + 1e-6).sqrt().mean()
    }

    fn hard_negative(&self, source: usize, rng: &mut impl Rng) -> usize {
        let drawn = (0..NEGATIVE_DRAWS).map(|_| rng.random_range(0..self.patents.len()));
        let scored = drawn
            .filter(|&other| !self.related(source, other))
            .map(|o| (o, dot(self.target(source), self.target(o))));
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(source, |(other, _)| other)
    }

    fn related(&self, one: usize, other: usize) -> bool {
        let cites = |a: usize, b: usize| self.patents[a].references.contains(&self.patents[b].number);
        one == other
            || cites(one, other)
            || cites(other, one)
            || self.library.same_family(self.first + one, self.first + other)
    }

    fn anchor<'a>(&'a self, pair: &'a Pair) -> &'a Reading {
        pair.claim.as_ref().unwrap_or(&self.graphs[pair.source])
    }

    fn target(&self, patent: usize) -> &[f32] {
        &self.targets[patent * DIM..][..DIM]
    }

    /// A claim is searched for among all the patents, and a citation among the earlier ones.
    fn recall(&self, network: &Network<Cpu>, pairs: &[&Pair]) -> f32 {
        let encode = |graphs: Vec<&Reading>| {
            Vec::from_iter(graphs.chunks(BATCH).flat_map(|b| floats(network.forward(b))))
        };
        let documents = encode(self.graphs.iter().collect());
        let queries = encode(pairs.iter().map(|pair| self.anchor(pair)).collect());
        let is_found = |(pair, query): &(&&Pair, &[f32])| {
            let candidates = if pair.claim.is_some() { self.patents.len() } else { pair.source };
            let wanted = dot(query, &documents[pair.positive * DIM..][..DIM]);
            documents.chunks_exact(DIM).take(candidates).filter(|other| dot(query, other) > wanted).count()
                < 10
        };
        pairs.par_iter().zip(queries.par_chunks_exact(DIM)).filter(is_found).count() as f32
            / pairs.len() as f32
    }
}

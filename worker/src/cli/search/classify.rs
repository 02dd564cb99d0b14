//! `classify`.

use std::{
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use citecast_encode::DEFAULT_ENCODER;
use citecast_search::{
    Embedder,
    classify::{CurvePoint, Evaluation, Glove, LabelledTexts, Pool, read_labels},
    graph::GraphEncoder,
};
use citecast_shared::{
    Cell, Sheet,
    classifier::{Classified, Classifier, LabelFile, Method, NewClassifier, Quality},
};
use citecast_store::Digest;
use clap::{Args, Subcommand};
use serde::Serialize;

use super::{Session, in_file, one_of, output, pipeline};
use crate::{
    error::Error,
    query::search::classifiers,
    stages::{KeptEncoder, open_encoder},
};

#[derive(Subcommand)]
pub enum Classify {
    /// Measure F1, training time and the learning curve on a labelled file that has its own text
    Evaluate(Evaluate),
    /// Add a file's labels to a classifier, and print how good it is and what to label next
    Train(Train),
    /// Print a classifier's patents, and make its categories a filter, a colour and a column
    Apply {
        name: String,
        /// Print every patent with its score, whether it belongs or not
        #[arg(long)]
        all: bool,
    },
    /// Print the classifiers
    List,
    /// Remove a classifier and its labels for good
    Delete { name: String },
}

#[derive(Args)]
pub struct Labels {
    /// CSV or TSV, with a column of labels and one of patent numbers or of text
    labels: PathBuf,
    /// Its values are yes and no, or categories separated by ; [default: label, category or class]
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
}

#[derive(Args)]
pub struct Evaluate {
    #[command(flatten)]
    file: Labels,
    /// Measure citecast's own classifier alone, without the comparisons
    #[arg(long, conflicts_with_all = ["glove", "graph_encoder"])]
    quick: bool,
    /// GloVe vectors as text, a word a line [default: trained on the file's texts]
    #[arg(long, value_name = "FILE")]
    glove: Option<PathBuf>,
    /// Also compare this graph encoder: `graph` for the data folder's newest, its id, or an exported file
    #[arg(long, value_name = "NAME")]
    graph_encoder: Option<String>,
}

#[derive(Args)]
pub struct Train {
    #[command(flatten)]
    file: Labels,
    /// The classifier, which is made if it is new [default: the file's name]
    #[arg(long)]
    name: Option<String>,
    /// For a new classifier [default: logistic]
    #[arg(long, value_parser = one_of::<Method>(&["logistic", "knn"]))]
    method: Option<Method>,
}

impl Classify {
    pub fn run(self, session: &Session) -> Result<()> {
        let sheet = match self {
            Self::Evaluate(command) => return command.run(session),
            Self::Train(command) => return command.run(session),
            Self::Delete { name } => return Ok(classifiers::delete(&session.store()?, &name)?),
            Self::Apply { name, all } => {
                let pipeline = pipeline(session)?;
                rows(&classifiers::apply(&pipeline, &name, all, &session.progress)?)
                    .marked(pipeline.corpus().is_invented())
            }
            Self::List => Sheet::of(
                &classifiers::list(&session.store()?)?,
                &[
                    ("name", &|one| one.name.as_str().into()),
                    ("categories", &|one| Cell::list(&one.categories)),
                    ("method", &|one| one.method.name().into()),
                    ("positives", &|one| one.positives.into()),
                    ("negatives", &|one| one.negatives.into()),
                    ("applied", &|one| one.applied.into()),
                    ("id", &|one| one.id.as_str().into()),
                ],
            ),
        };
        Ok(session.options.format.rows(&sheet, &[])?)
    }
}

impl Labels {
    fn read(&self) -> Result<LabelFile> {
        let bytes = std::fs::read(&self.labels).map_err(Error::file(&self.labels))?;
        Ok(LabelFile {
            content: String::from_utf8_lossy(&bytes).into_owned(),
            label_column: self.label_column.clone(),
        })
    }

    fn stem(&self) -> String {
        self.labels.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Train {
    fn run(self, session: &Session) -> Result<()> {
        let (file, name) = (self.file.read()?, self.name.unwrap_or_else(|| self.file.stem()));
        let labels = read_labels(&file, &name).map_err(in_file(&self.file.labels))?;
        let pipeline = pipeline(session)?;
        let store = &pipeline.store;
        match classifiers::list(store)?.into_iter().find(|known| known.name == name) {
            Some(known) => ensure!(
                self.method.is_none_or(|method| method == known.method),
                "{name:?} uses {}; give another --name for another method",
                known.method.name()
            ),
            None => {
                let has_positive =
                    labels.iter().any(|label| label.categories.iter().any(|own| !own.is_empty()));
                ensure!(
                    has_positive,
                    "{}: there is one class only; label a few patents that belong",
                    self.file.labels.display()
                );
                let (id, method) = (Digest::of(&name).into(), self.method.unwrap_or_default());
                classifiers::open(
                    store,
                    NewClassifier { id, name: name.clone(), categories: Vec::new(), method },
                )?;
            }
        }
        classifiers::label_from_file(store, &name, &file)?;
        let classifier = classifiers::get(&pipeline, &name, &session.progress)?;
        if let [first, ..] = &classifier.unknown[..] {
            let count = classifier.unknown.len();
            session.progress.note(format!(
                "{count} labels, such as {first}, name no imported patent. They count once it is imported."
            ));
        }
        let fit = classifier.fit.as_ref().ok_or_else(|| classifiers::no_positives(&classifier.summary))?;
        let next = rows(&fit.next).marked(pipeline.corpus().is_invented());
        let in_full = || {
            let next = output::table(&next, &["patent_id", "score", "categories", "title"]);
            format!("{}\n\nLabel these next:\n{next}", output::fields(&card(&classifier)))
        };
        Ok(session.options.format.print(&classifier, &next, in_full)?)
    }
}

fn card(Classifier { summary, fit, .. }: &Classifier) -> Sheet {
    Sheet::of(
        fit.as_slice(),
        &[
            ("name", &|_| summary.name.as_str().into()),
            ("categories", &|_| Cell::list(&summary.categories)),
            ("positives", &|_| summary.positives.into()),
            ("negatives", &|_| summary.negatives.into()),
            ("presumed_negatives", &|fit| fit.presumed_negatives.into()),
            ("threshold", &|fit| fit.threshold.into()),
            ("estimated_precision", &|fit| fit.quality.map(|quality| quality.precision).into()),
            ("estimated_recall", &|fit| fit.quality.map(|quality| quality.recall).into()),
            ("matches", &|fit| fit.matches.into()),
        ],
    )
}

fn rows(rows: &[Classified]) -> Sheet {
    Sheet::of(
        rows,
        &[
            ("patent_id", &|row| (&row.document.patent_id).into()),
            ("score", &|row| row.score.into()),
            ("categories", &|row| Cell::list(&row.categories)),
            ("labelled", &|row| row.labelled.into()),
            ("published", &|row| row.document.published.into()),
            ("owner", &|row| row.document.owner.as_deref().into()),
            ("title", &|row| row.document.title.as_str().into()),
        ],
    )
}

#[derive(Serialize)]
struct Study<'a> {
    labels: usize,
    categories: &'a [String],
    /// Those of citecast's own classifier, which is the first of the results.
    #[serde(flatten)]
    quality: Quality,
    f1_30_labels: Option<f32>,
    results: &'a [Evaluation],
}

impl Evaluate {
    fn run(self, session: &Session) -> Result<()> {
        let labels = read_labels(&self.file.read()?, &self.file.stem());
        let labelled = labels.and_then(LabelledTexts::new).map_err(in_file(&self.file.labels))?;
        let (texts, options, progress) = (labelled.texts(), &session.options, &session.progress);
        let graph =
            self.graph_encoder.as_deref().map(|name| open_graph_encoder(session, name)).transpose()?;
        let glove = self.glove.as_deref().map(|path| read_glove(path, &texts)).transpose()?;
        let name = options.encoder.as_deref().unwrap_or(DEFAULT_ENCODER);
        ensure!(
            !KeptEncoder::is_name(name),
            "--encoder names the BERT model here; use --graph-encoder {name}"
        );
        let bert =
            open_encoder(name, options.precision.unwrap_or_default(), session.device()?.device, progress)?;
        let vectors = progress.stage("Embedding", |report| Ok(bert.embed(&texts, report)?))?;

        let mut pools = Vec::new();
        if !self.quick {
            let pool = |embedder: &dyn Embedder| {
                embedder.embed(&texts, &|_, _| ()).map(|v| Pool::of_vectors(embedder.dim(), &v))
            };
            pools.extend(graph.map(|graph| pool(&graph)).transpose()?.map(|pool| ("graph", pool)));
            pools.extend([
                ("bert", Pool::of_vectors(bert.dim(), &vectors)),
                ("tf-idf", Pool::of_words(&texts)),
            ]);
            pools.push(("glove", pool(&glove.unwrap_or_else(|| Glove::train(&texts)))?));
        }
        let own = Pool::whole(&texts, bert.dim(), vectors);
        let compared = pools
            .iter()
            .flat_map(|(name, pool)| [Method::Logistic, Method::Knn].map(|method| (*name, pool, method)));
        let runs: Vec<_> = [("citecast", &own, Method::Logistic)].into_iter().chain(compared).collect();
        let results = progress.stage("Cross-validating", |report| {
            let evaluate = |(&(name, pool, method), done)| {
                report(done, runs.len() as u64);
                labelled.evaluate(name, pool, method)
            };
            Ok(Vec::from_iter(runs.iter().zip(0..).map(evaluate)))
        })?;

        let Evaluation { quality, f1_30_labels, .. } = results[0];
        let study = Study {
            labels: texts.len(),
            categories: &labelled.categories,
            quality,
            f1_30_labels,
            results: &results,
        };
        let sheet = comparison(&results);
        let in_full = || {
            format!(
                "{}\n\nF1 by number of labels:\n{}",
                output::table(&sheet, &[]),
                output::table(&curves(&results), &[])
            )
        };
        Ok(options.format.print(&study, &sheet, in_full)?)
    }
}

fn open_graph_encoder(session: &Session, name: &str) -> Result<GraphEncoder> {
    if KeptEncoder::is_name(name) {
        let store = session.store()?;
        return Ok(KeptEncoder::find(&store, name)?.open(&store)?);
    }
    let path = Path::new(name);
    GraphEncoder::from_bytes(&std::fs::read(path).map_err(Error::file(path))?).map_err(in_file(path))
}

fn read_glove(path: &Path, texts: &[&str]) -> Result<Glove> {
    Glove::read(BufReader::new(File::open(path).map_err(Error::file(path))?), texts).map_err(in_file(path))
}

fn comparison(results: &[Evaluation]) -> Sheet {
    Sheet::of(
        results,
        &[
            ("embedding", &|result| result.embedding.into()),
            ("method", &|result| result.method.name().into()),
            ("f1", &|result| result.quality.f1.into()),
            ("precision", &|result| result.quality.precision.into()),
            ("recall", &|result| result.quality.recall.into()),
            ("f1_30_labels", &|result| result.f1_30_labels.into()),
            ("training_seconds", &|result| result.training_seconds.into()),
        ],
    )
}

/// A column for each embedding, with logistic regression.
fn curves(results: &[Evaluation]) -> Sheet {
    let shown: Vec<_> = results.iter().filter(|result| result.method == Method::Logistic).collect();
    let row = |(at, point): (usize, &CurvePoint)| {
        Vec::from_iter(
            [Cell::from(point.labels)]
                .into_iter()
                .chain(shown.iter().map(|result| Cell::from(result.curve[at].f1))),
        )
    };
    Sheet {
        columns: ["labels"].into_iter().chain(shown.iter().map(|result| result.embedding)).collect(),
        rows: results[0].curve.iter().enumerate().map(row).collect(),
    }
}

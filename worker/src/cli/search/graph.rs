//! `graph`.

use anyhow::{Context, Result, ensure};
use chrono::NaiveDate;
use citecast_encode::DEFAULT_ENCODER;
use citecast_search::{
    check_text, claims,
    graph::{GraphSettings, parse},
};
use citecast_shared::Sheet;
use clap::{Args, Subcommand, value_parser};

use super::{Session, output, pipeline_with};
use crate::stages::{Edition, KeptEncoder};

#[derive(Subcommand)]
pub enum Graph {
    /// Print the features and relations of a claim or any text
    Show {
        /// With --claim, a set of numbered claims
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Only this claim, with the claims that it depends on
        #[arg(long, value_name = "N")]
        claim: Option<u32>,
    },
    /// Train and keep a graph encoder for `--encoder graph`, and measure it on pairs held out of training
    Train(Train),
}

#[derive(Args)]
pub struct Train {
    /// Learn only from the patents granted before this day [default: 1 January of the newest grant year]
    #[arg(long, value_name = "DATE")]
    before: Option<NaiveDate>,
    /// Batches of 64 pairs
    #[arg(long, value_name = "N", default_value_t = 400, value_parser = value_parser!(u32).range(1..))]
    steps: u32,
    /// Join the features at random, to measure what the real edges add
    #[arg(long)]
    shuffle_edges: bool,
}

impl Graph {
    pub fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::Train(command) => command.run(session),
            Self::Show { text, claim: None } => show(session, &text),
            Self::Show { text, claim: Some(claim) } => {
                let chosen = claims::with_parents(&claims::split(&text)).remove(&claim);
                show(session, &chosen.with_context(|| format!("the text has no claim {claim}"))?)
            }
        }
    }
}

fn show(session: &Session, text: &str) -> Result<()> {
    check_text(text)?;
    let graph = parse(text);
    let sheet = Sheet::of(
        &graph.relations,
        &[
            ("from", &|relation| graph.features[relation.from].name.as_str().into()),
            ("relation", &|relation| relation.kind.name().into()),
            ("words", &|relation| relation.words.as_str().into()),
            ("to", &|relation| graph.features[relation.to].name.as_str().into()),
        ],
    );
    Ok(session.options.format.print(&graph, &sheet, || output::table(&sheet, &[]))?)
}

impl Train {
    fn run(self, session: &Session) -> Result<()> {
        // A graph encoder as the teacher could pass on citations later than its pupil's date.
        let named = session.options.encoder.clone();
        ensure!(
            !named.as_deref().is_some_and(KeptEncoder::is_name),
            "--encoder names the teacher here, a BERT model"
        );
        let uses_graph =
            Edition::recipe(&session.store()?)?.is_some_and(|recipe| KeptEncoder::is_name(&recipe.encoder));
        let pipeline = pipeline_with(session, named.or(uses_graph.then(|| DEFAULT_ENCODER.to_owned())))?;

        let dated = self.before.map_or_else(|| pipeline.graph_encoder_date(), Ok)?;
        let settings = GraphSettings { dated, steps: self.steps as usize, shuffle_edges: self.shuffle_edges };
        let (kept, held_out) = pipeline.train_graph_encoder(settings, &session.progress)?;
        session.progress.note(format!("Kept {}, dated {dated}. Use it with --encoder graph", kept.name()));
        let sheet = Sheet::of(
            &held_out,
            &[
                ("task", &|row| row.task.into()),
                ("trained_pairs", &|row| row.trained_pairs.into()),
                ("held_out_pairs", &|row| row.held_out_pairs.into()),
                ("recall_at_10_untrained", &|row| row.recall_at_start.into()),
                ("recall_at_10", &|row| row.recall.into()),
            ],
        );
        Ok(session.options.format.rows(&sheet.marked(pipeline.corpus().is_invented()), &[])?)
    }
}

//! `graph`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use chrono::NaiveDate;
use citecast_search::{
    Report, check_text, claims,
    graph::{GraphSettings, parse, train_graph_encoder},
};
use citecast_shared::Sheet;
use clap::{Args, Subcommand, value_parser};

use super::{Session, output, pipeline};
use crate::error::Error;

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
    /// Train a graph encoder on the corpus, and measure it on pairs held out of training
    Train(Train),
}

#[derive(Args)]
pub struct Train {
    /// For `--graph-encoder` of `search` and `classify evaluate`
    #[arg(long, value_name = "FILE.safetensors")]
    out: PathBuf,
    /// Learn only from the patents granted before this day [default: all of them]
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
        output::check_destination(&self.out)?;
        let library = pipeline(session)?.library(&session.progress)?;
        let after_all = library.corpus().patents().last().and_then(|newest| newest.granted.succ_opt());
        let dated = self.before.or(after_all).ok_or(Error::NoPatents)?;
        let settings = GraphSettings { dated, steps: self.steps as usize, shuffle_edges: self.shuffle_edges };
        let train = |report: Report| Ok(train_graph_encoder(&library, settings, report)?);
        let (encoder, held_out) = session.progress.stage("Training the graph encoder", train)?;
        output::write(&self.out, encoder.to_bytes())?;
        session.progress.note(format!("Wrote {}, dated {}", self.out.display(), encoder.schooling().dated));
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
        Ok(session.options.format.rows(&sheet.marked(library.corpus().is_invented()), &[])?)
    }
}

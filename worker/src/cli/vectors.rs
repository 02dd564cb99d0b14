//! `embed`, `neighbors` and `bench`: stages alone, with no data folder.

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Result, ensure};
use citecast_encode::{DEFAULT_ENCODER, Shape};
use citecast_forecast::{Size, bench::Timing};
use citecast_neighbors::{Search, SearchSettings, Timeline, Vectors};
use citecast_shared::{Cell, Sheet};
use clap::{Args, value_parser};

use super::{Session, output};
use crate::stages::{AnyEncoder, KeptEncoder, open_encoder};

#[derive(Args)]
pub struct Embed {
    /// UTF-8, one text a line
    #[arg(value_name = "TEXTS.txt")]
    texts: PathBuf,
    /// float32, a row of unit length for each line
    #[arg(long, value_name = "VECTORS.npy")]
    out: PathBuf,
}

#[derive(Args)]
pub struct Neighbors {
    /// Rows in grant order
    #[arg(value_name = "VECTORS.npy")]
    vectors: PathBuf,
    /// Each row's neighbours by cosine, nearest first; -1 pads
    #[arg(long, value_name = "IDS.npy")]
    out: PathBuf,
    /// Neighbours for each row, up to 10000
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=10_000))]
    k: u32,
    /// Rows granted on one day, which are not each other's neighbours
    #[arg(long, value_name = "ROWS", default_value = "1")]
    block: NonZeroUsize,
    /// Compare with every earlier row, however many there are
    #[arg(long)]
    exact: bool,
}

#[derive(Args)]
pub struct Bench {
    /// The encoder's size, filled with random weights: tiny, minilm, bert-base or bert-large
    #[arg(long, default_value_t = Shape::MiniLm)]
    shape: Shape,
    /// Texts to embed
    #[arg(long, value_name = "N", default_value = "256")]
    documents: NonZeroUsize,
    /// Vectors to link
    #[arg(long, value_name = "N", default_value = "20000")]
    rows: NonZeroUsize,
    /// The forecast's transformer
    #[arg(long, value_enum, default_value_t = Size::Tiny)]
    size: Size,
}

impl Embed {
    pub fn run(self, session: &Session) -> Result<()> {
        output::check_destination(&self.out)?;
        let file = output::read(&self.texts)?;
        let texts: Vec<_> = file.lines().collect();
        ensure!(!texts.is_empty(), "{}: there is no text in it", self.texts.display());
        let (options, progress) = (&session.options, &session.progress);
        let name = options.encoder.as_deref().unwrap_or(DEFAULT_ENCODER);
        let encoder = if KeptEncoder::is_name(name) {
            let store = session.store()?;
            AnyEncoder::Graph(KeptEncoder::find(&store, name)?.open(&store)?.into())
        } else {
            let precision = options.precision.unwrap_or_default();
            AnyEncoder::Bert(open_encoder(name, precision, device(session)?, progress)?.into())
        };
        let values = progress.stage("Embedding", |report| encoder.encode(&texts, report))?;
        let mut npy = Vec::new();
        Vectors::new(encoder.dim(), values).write_npy(&mut npy)?;
        Ok(output::write(&self.out, npy)?)
    }
}

impl Neighbors {
    pub fn run(self, session: &Session) -> Result<()> {
        output::check_destination(&self.out)?;
        let vectors = Vectors::read_npy(&self.vectors)?;
        let timeline = Timeline::in_blocks(vectors.len(), self.block);
        let settings = SearchSettings { k: self.k as usize, exact: self.exact, ..SearchSettings::default() };
        let search = Search::new(&vectors, &timeline, settings, device(session)?);
        let nearest =
            session.progress.stage("Linking", |report| Ok(search.nearest(0..vectors.len(), &[], report)))?;
        let mut npy = Vec::new();
        nearest.write_npy(&mut npy, settings.k)?;
        Ok(output::write(&self.out, npy)?)
    }
}

impl Bench {
    pub fn run(self, session: &Session) -> Result<()> {
        let (device, precision) = (device(session)?, session.options.precision.unwrap_or_default());
        let embed = citecast_encode::bench::run(self.shape, precision, device, self.documents.get())?;
        let link = citecast_neighbors::bench::run(self.rows.get(), self.shape.dim(), device);
        let row = |stage: &str, items: usize, seconds: f32, agreement: f32, passed: bool| -> Vec<Cell> {
            let per_second = items as f32 / seconds;
            vec![
                stage.into(),
                items.into(),
                seconds.into(),
                per_second.into(),
                agreement.into(),
                passed.into(),
            ]
        };
        let forecast = citecast_forecast::bench::run(self.size, self.shape.dim(), device)?;
        let timed = |stage, t: Timing| row(stage, t.subgraphs, t.seconds as f32, t.agreement, t.passed);
        let sheet = Sheet {
            columns: vec!["stage", "items", "seconds", "per_second", "agreement", "passed"],
            rows: vec![
                row("embed", embed.documents, embed.seconds as f32, embed.agreement, embed.passed),
                row("link", link.rows, link.seconds as f32, link.recall, link.passed),
                timed("train", forecast.training),
                timed("score", forecast.scoring),
            ],
        };
        session.options.format.rows(&sheet, &[])?;
        let passed = embed.passed && link.passed && forecast.training.passed && forecast.scoring.passed;
        ensure!(passed, "the results on {device} differ from the CPU's exact ones");
        Ok(())
    }
}

fn device(session: &Session) -> Result<citecast_device::Device> {
    let selected = session.device()?;
    session.progress.note(format!("Device: {}", selected.description));
    Ok(selected.device)
}

//! `model`: the models that a folder keeps, and moving one between folders.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use chrono::NaiveDate;
use citecast_search::graph::GraphEncoder;
use citecast_shared::Sheet;
use citecast_store::Store;
use clap::Subcommand;

use super::{Session, output};
use crate::{
    error::Error,
    query::Release,
    stages::{Choices, CorpusVersion, Edition, KeptEncoder, KeptModel, Recipe},
};

#[derive(Subcommand)]
pub enum Model {
    /// Print the models that have scored this folder's patents, oldest first, and then its graph encoders
    List,
    /// Write a model or a graph encoder into one file, for another folder or machine
    Export {
        #[arg(value_name = "FILE.safetensors")]
        file: PathBuf,
        /// The start of an id that `citecast model list` prints [default: the model in use]
        #[arg(long, env = "CITECAST_MODEL_ID")]
        id: Option<String>,
    },
    /// Pin an exported model, after checking that the encoder is the one it learned from; or keep a graph encoder
    Import {
        #[arg(value_name = "FILE.safetensors")]
        file: PathBuf,
    },
    /// Pin an earlier model, and serve its scores again
    #[command(alias = "roll-back")]
    Rollback {
        /// The start of an id that `citecast model list` prints [default: the one before the model in use]
        id: Option<String>,
    },
}

impl Model {
    pub fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::List => list(session),
            Self::Export { file, id: Some(name) } if KeptEncoder::is_name(&name) => {
                let store = session.store()?;
                let kept = KeptEncoder::find(&store, &name)?;
                output::write(&file, kept.open(&store)?.to_bytes())?;
                session.progress.note(format!("Wrote the encoder {} to {}", kept.name(), file.display()));
                Ok(())
            }
            Self::Export { file, id } => {
                let store = session.store()?;
                let kept = match id {
                    Some(id) => KeptModel::find(&store, &id)?,
                    None => Edition::model(&store)?
                        .context("there is no model here; `citecast run` trains one")?,
                };
                output::write(&file, kept.export(&store)?)?;
                session.progress.note(format!("Wrote the model {} to {}", kept.short_id(), file.display()));
                Ok(())
            }
            Self::Import { file } => {
                let exported = std::fs::read(&file).map_err(Error::file(&file))?;
                let name = file.display();
                if GraphEncoder::is_in(&exported) {
                    let encoder =
                        GraphEncoder::from_bytes(&exported).map_err(|cause| anyhow!("{name}: {cause}"))?;
                    KeptEncoder::keep(&session.create_store()?, &encoder, true)?;
                    return list(session);
                }
                let (kept, weights) =
                    KeptModel::from_export(&exported).map_err(|cause| anyhow!("{name}: {cause}"))?;
                pin(session, &session.create_store()?, kept, Some(weights))
                    .map_err(|cause| anyhow!("{name}: {cause}"))?;
                list(session)
            }
            Self::Rollback { id } => {
                let store = session.store()?;
                let kept = match id {
                    Some(id) => KeptModel::find(&store, &id)?,
                    None => previous(&store)?.context("no earlier model is kept here")?,
                };
                pin(session, &store, kept, None)?;
                list(session)
            }
        }
    }
}

fn previous(store: &Store) -> Result<Option<KeptModel>> {
    let in_use = Edition::model(store)?;
    let earlier = KeptModel::all(store)?.into_iter().take_while(|kept| Some(kept) != in_use.as_ref());
    Ok(earlier.filter(|kept| in_use.as_ref().is_none_or(|in_use| in_use.invented == kept.invented)).last())
}

/// Scores the patents with `kept`, or leaves it waiting for the first ones. `weights` come with a new model.
fn pin(session: &Session, store: &Store, kept: KeptModel, weights: Option<Bytes>) -> Result<()> {
    let (device, progress) = (session.device()?, &session.progress);
    let corpus = CorpusVersion::current(store)?;
    corpus.iter().try_for_each(|corpus| kept.admit(corpus.invented))?;
    let choices = Choices { cohort: None, ..session.choices(None) };
    let recipe =
        Recipe::choose(store, &choices, Some(&kept.recipe), corpus.as_ref(), device.device, progress)?;
    if let Some(weights) = weights {
        citecast_forecast::Model::from_bytes(&weights, device.device)?;
        KeptModel { recipe: recipe.clone(), ..kept }.keep(store, weights)?;
    }
    match corpus.filter(|corpus| corpus.patents > 0) {
        Some(corpus) => Release::open(store, Edition { corpus, recipe }, &device, progress)?.publish()?,
        None => Edition::prepare(store, &recipe)?,
    }
    Ok(())
}

/// A row of the list.
struct Listed {
    id: String,
    name: String,
    dated: NaiveDate,
    training_patents: u32,
    encoder: Option<String>,
    origin: &'static str,
    added: NaiveDate,
    in_use: bool,
    pinned: bool,
}

fn list(session: &Session) -> Result<()> {
    let store = session.store()?;
    let (in_use, recipe) = (Edition::model(&store)?.map(|kept| kept.id), Edition::recipe(&store)?);
    let origin = |invented, imported| match (invented, imported) {
        (true, _) => "invented patents",
        (_, true) => "imported",
        _ => "trained here",
    };
    let models = KeptModel::all(&store)?.into_iter().map(|kept| Listed {
        id: kept.short_id(),
        dated: kept.dated,
        training_patents: kept.training_patents,
        encoder: Some(kept.recipe.encoder_name().to_owned()),
        origin: origin(kept.invented, kept.imported),
        added: kept.added.date_naive(),
        in_use: in_use.as_ref() == Some(&kept.id),
        pinned: recipe.as_ref().is_some_and(|recipe| recipe.pinned.as_ref() == Some(&kept.id)),
        name: kept.name,
    });
    let encoders = KeptEncoder::all(&store)?.into_iter().map(|kept| Listed {
        id: kept.name(),
        name: "Graph encoder".to_owned(),
        dated: kept.schooling.dated,
        training_patents: kept.schooling.training_patents,
        encoder: None,
        origin: origin(kept.schooling.invented, kept.imported),
        added: kept.added.date_naive(),
        in_use: recipe.as_ref().is_some_and(|recipe| recipe.encoder == kept.name()),
        pinned: false,
    });
    let sheet = Sheet::of(
        &Vec::from_iter(models.chain(encoders)),
        &[
            ("id", &|row| row.id.as_str().into()),
            ("model", &|row| row.name.as_str().into()),
            ("dated", &|row| row.dated.into()),
            ("training_patents", &|row| row.training_patents.into()),
            ("encoder", &|row| row.encoder.as_deref().into()),
            ("origin", &|row| row.origin.into()),
            ("added", &|row| row.added.into()),
            ("in_use", &|row| row.in_use.into()),
            ("pinned", &|row| row.pinned.into()),
        ],
    );
    Ok(session.options.format.rows(&sheet, &[])?)
}

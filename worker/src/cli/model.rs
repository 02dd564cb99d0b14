//! `model`: the models that a folder keeps, and moving one between folders.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use citecast_shared::Sheet;
use citecast_store::Store;
use clap::Subcommand;

use super::{Session, output};
use crate::{
    error::Error,
    query::Release,
    stages::{Choices, CorpusVersion, Edition, KeptModel, Recipe},
};

#[derive(Subcommand)]
pub enum Model {
    /// Print the models that have scored this folder's patents, oldest first
    List,
    /// Write a model into one file, for another folder or machine
    Export {
        #[arg(value_name = "FILE.safetensors")]
        file: PathBuf,
        /// The start of an id that `citecast model list` prints [default: the model in use]
        #[arg(long, env = "CITECAST_MODEL_ID")]
        id: Option<String>,
    },
    /// Pin an exported model, after checking that the encoder is the one it learned from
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

fn list(session: &Session) -> Result<()> {
    let store = session.store()?;
    let in_use = Edition::model(&store)?.map(|kept| kept.id);
    let pinned = Edition::recipe(&store)?.and_then(|recipe| recipe.pinned);
    let sheet = Sheet::of(
        &KeptModel::all(&store)?,
        &[
            ("id", &|kept| kept.short_id().as_str().into()),
            ("model", &|kept| kept.name.as_str().into()),
            ("dated", &|kept| kept.dated.into()),
            ("training_patents", &|kept| kept.training_patents.into()),
            ("encoder", &|kept| kept.recipe.encoder_name().into()),
            ("origin", &|kept| match kept {
                KeptModel { invented: true, .. } => "invented patents".into(),
                KeptModel { imported: true, .. } => "imported".into(),
                _ => "trained here".into(),
            }),
            ("added", &|kept| kept.added.date_naive().into()),
            ("in_use", &|kept| (in_use.as_ref() == Some(&kept.id)).into()),
            ("pinned", &|kept| (pinned.as_ref() == Some(&kept.id)).into()),
        ],
    );
    Ok(session.options.format.rows(&sheet, &[])?)
}

//! The global options, and what the commands open with them.

use std::path::PathBuf;

use citecast_device::{DeviceChoice, Selected};
use citecast_encode::Precision;
use citecast_forecast::Settings;
use citecast_shared::CohortRule;
use citecast_store::{Location, Store};
use clap::Args;

use super::{
    one_of,
    output::Format,
    remote::{Remote, Server},
};
use crate::{
    error::{Error, Result},
    progress::Progress,
    query::{Edition, Release},
    stages::Choices,
};

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Options {
    /// The folder that holds the patents, results and decisions
    #[arg(long, global = true, value_name = "DIR", default_value = "citecast-data")]
    pub data: PathBuf,
    /// A PostgreSQL URL, to share the data between machines [default: SQLite in the data folder]
    #[arg(long, global = true, value_name = "URL")]
    pub database: Option<String>,
    /// s3://bucket/prefix, or a folder that all machines mount [default: artefacts in the data folder]
    #[arg(long, global = true, value_name = "URL")]
    pub store: Option<String>,
    /// How results are printed
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, global = true, default_value_t)]
    pub device: DeviceChoice,
    /// Compare a patent with its class and year, or with all of its year [default: as last run, or class]
    #[arg(long, global = true, value_parser = one_of::<CohortRule>(&["class", "corpus"]))]
    pub cohort: Option<CohortRule>,
    /// A BERT-family model's hub name or folder, or `graph` [default: as last run, or all-MiniLM-L6-v2]
    #[arg(long, global = true, value_name = "NAME")]
    pub encoder: Option<String>,
    /// fast (int8 on a CPU, f16 on a GPU) or exact (f32) [default: as last run, or fast]
    #[arg(long, global = true)]
    pub precision: Option<Precision>,
    #[command(flatten)]
    pub remote: Remote,
}

pub struct Session {
    pub options: Options,
    pub progress: Progress,
}

impl Session {
    pub fn new(options: Options) -> Self {
        Self { options, progress: Progress::on_stderr() }
    }

    /// The one that `--server` names. A command that does not ask for it is refused when it opens the store.
    pub fn server(&self) -> anyhow::Result<Option<Server>> {
        self.options.remote.connect()
    }

    pub fn create_store(&self) -> Result<Store> {
        self.options.remote.refuse()?;
        let Options { data, database, store, .. } = &self.options;
        Ok(Store::connect(&Location {
            folder: data.clone(),
            database: database.clone(),
            objects: store.clone(),
        })?)
    }

    pub fn has_store(&self) -> bool {
        self.options.database.is_some() || Store::exists(&self.options.data)
    }

    /// For the commands that only make sense with patents, so that a mistyped folder is not created.
    pub fn store(&self) -> Result<Store> {
        self.options.remote.refuse()?;
        if self.has_store() { self.create_store() } else { Err(Error::NoPatents) }
    }

    pub fn device(&self) -> Result<Selected> {
        Ok(self.options.device.resolve()?)
    }

    pub fn choices(&self, settings: Option<Settings>) -> Choices {
        let Options { encoder, precision, cohort, .. } = &self.options;
        Choices { encoder: encoder.clone(), precision: *precision, cohort: *cohort, settings }
    }

    /// The newest corpus, scored. Choices that differ from the live ones hold for this command alone.
    pub fn release(&self) -> Result<Release> {
        let (store, device) = (self.store()?, self.device()?);
        let (choices, before) = (self.choices(None), Edition::live(&store)?);
        let edition = Edition::next(&store, &choices, &device, &self.progress)?;
        let keeps_recipe = choices == Choices::default()
            || Edition::recipe(&store)?.is_none_or(|recipe| recipe == edition.recipe);
        let release = Release::open(&store, edition, &device, &self.progress)?;
        if keeps_recipe {
            // A model that went live meanwhile stays so.
            release.publish_over(before.as_ref())?;
        }
        Ok(release)
    }
}

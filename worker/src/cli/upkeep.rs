//! `backup`, `restore` and `prune`.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use citecast_shared::Sheet;
use citecast_store::Store;
use clap::Args;
use indicatif::DecimalBytes;

use super::{Session, run};
use crate::stages::{self, CorpusVersion, IRREPLACEABLE};

#[derive(Args)]
pub struct Backup {
    /// A new folder. It becomes a data folder, which --data can open
    folder: PathBuf,
}

#[derive(Args)]
pub struct Restore {
    /// A backup, or any data folder
    folder: PathBuf,
}

#[derive(Args)]
pub struct Prune {
    /// Leave whatever is younger than this
    #[arg(long, value_name = "DAYS", default_value_t = 7)]
    older_than: u16,
    /// Say what would be deleted, and stop
    #[arg(long)]
    dry_run: bool,
}

impl Backup {
    pub fn run(self, session: &Session) -> Result<()> {
        let source = session.store()?;
        let is_unused = self.folder.read_dir().map_or(true, |mut entries| entries.next().is_none());
        ensure!(
            is_unused || Store::exists(&self.folder),
            "{} holds other files; name a new folder",
            self.folder.display()
        );
        copy(session, "Backing up", &source, &Store::open(&self.folder)?)
    }
}

impl Restore {
    pub fn run(self, session: &Session) -> Result<()> {
        let (backup, store) = (open_backup(&self.folder)?, session.create_store()?);
        copy(session, "Restoring", &backup, &store)?;
        stages::share_encoder(&store, &session.progress)?;
        run::status(session)
    }
}

fn open_backup(folder: &Path) -> Result<Store> {
    ensure!(Store::exists(folder), "{} is not a backup or a data folder", folder.display());
    let backup = Store::open(folder)?;
    ensure!(!backup.is_empty()?, "{} holds nothing; its backup may have been interrupted", folder.display());
    Ok(backup)
}

fn copy(session: &Session, name: &str, source: &Store, target: &Store) -> Result<()> {
    let progress = &session.progress;
    CorpusVersion::check_stored(source)?;
    let copied = progress.stage(name, |report| Ok(source.copy_to(target, &IRREPLACEABLE, report)?))?;
    for damage in &copied.damaged {
        progress.note(format!("Left out, since it can be computed again: {damage}"));
    }
    progress.note(format!(
        "Copied {} records and {} files ({})",
        copied.rows,
        copied.files,
        DecimalBytes(copied.bytes)
    ));
    Ok(())
}

impl Prune {
    pub fn run(self, session: &Session) -> Result<()> {
        let (store, age) = (session.store()?, Duration::from_hours(24 * u64::from(self.older_than)));
        let mut pruned = stages::prune(&store, age, self.dry_run, &session.device()?, &session.progress)?;
        pruned.retain(|stage| stage.files > 0);
        let sheet = Sheet::of(
            &pruned,
            &[
                ("stage", &|pruned| pruned.stage.as_str().into()),
                ("files", &|pruned| pruned.files.into()),
                ("bytes", &|pruned| pruned.bytes.into()),
            ],
        );
        session.options.format.rows(&sheet, &[])?;
        let verb = if self.dry_run { "Would free" } else { "Freed" };
        session
            .progress
            .note(format!("{verb} {}", DecimalBytes(pruned.iter().map(|stage| stage.bytes).sum())));
        Ok(())
    }
}

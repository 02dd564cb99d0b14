//! What each job does. The command line does the same, in the foreground. Any of it may be run again.

use std::fs;

use citecast_corpus::ImportOptions;
use citecast_shared::{Id, Task};
use citecast_store::{Claim, Store};
use serde::{Deserialize, Serialize};

use super::{JobFile, Jobs};
use crate::{
    error::{Error, Result},
    export,
    progress::Progress,
    query::{Edition, Live, Release},
    stages::{self, Choices, CorpusVersion, Purpose, Recipe, Shard},
};

/// What a worker needs to know beyond the task.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Plan {
    /// `replaces` was live when `recipe` was chosen.
    Forecast {
        recipe: Recipe,
        replaces: Option<Recipe>,
    },
    Shard {
        edition: Edition,
        shard: Shard,
    },
}

pub(super) fn run(claim: &Claim, live: &Live, progress: &Progress) -> Result<()> {
    let store = &claim.store;
    let served =
        || Ok::<_, Error>(live.pipeline(&Edition::live(store)?.ok_or(Error::NoPatents)?)?.for_job(store));
    match (claim.plan()?, &claim.task) {
        (Some(Plan::Shard { edition, shard }), _) => {
            live.pipeline(&edition)?.for_job(store).make(&shard, progress)
        }
        (Some(Plan::Forecast { recipe, replaces }), _) => {
            forecast(store, live, &recipe, replaces.as_ref(), progress)
        }
        (None, Task::Import { upload }) => {
            import(claim, upload, progress)?;
            choose_and_forecast(claim, live, progress)
        }
        (None, Task::Forecast) => choose_and_forecast(claim, live, progress),
        (None, Task::Explain) => Release::of(served()?, progress)?.explain_top(progress),
        (None, &Task::Backtest { horizon }) => {
            let pipeline = served()?.handing_out();
            pipeline.backtest(&pipeline.default_test_years(horizon), horizon, progress).map(drop)
        }
        (None, Task::Bundle { query }) => {
            let page = export::bundle(&Release::of(served()?, progress)?, query, usize::MAX, progress)?;
            Jobs::new(store).leave(claim.job, JobFile::Bundle, page)
        }
    }
}

fn import(claim: &Claim, upload: &Id, progress: &Progress) -> Result<()> {
    let store = &claim.store;
    let cache = store.folder().join("cache");
    let folder =
        fs::create_dir_all(&cache).and_then(|()| tempfile::TempDir::with_prefix_in("upload-", &cache));
    let folder = folder.map_err(Error::file(&cache))?;
    progress.conceal(folder.path());
    if store.fetch_upload(upload, folder.path())? == 0 {
        return Err(Error::Unknown { kind: "upload", name: upload.to_string() });
    }
    let paths = [folder.path().to_owned()];
    stages::import(store, &paths, &ImportOptions::default(), Purpose::Forecast, claim, progress).map(drop)
}

/// Saves the choice, so that later turns neither import nor choose again.
fn choose_and_forecast(claim: &Claim, live: &Live, progress: &Progress) -> Result<()> {
    let replaces = Edition::live(&claim.store)?.map(|live| live.recipe);
    let recipe = Edition::next(&claim.store, &Choices::default(), &live.device, progress)?.recipe;
    claim.save_plan(&Plan::Forecast { recipe: recipe.clone(), replaces: replaces.clone() })?;
    forecast(&claim.store, live, &recipe, replaces.as_ref(), progress)
}

/// Always of the newest corpus, so that of two jobs the slower cannot bring back older data.
fn forecast(
    store: &Store,
    live: &Live,
    recipe: &Recipe,
    replaces: Option<&Recipe>,
    progress: &Progress,
) -> Result<()> {
    loop {
        let before = Edition::live(store)?;
        if before.as_ref().is_some_and(|before| before.recipe != *recipe && Some(&before.recipe) != replaces)
        {
            return Err(Error::Refused(
                "another model was put live while this job ran, and has been left so. `citecast jobs submit \
                 forecast` scores the newest patents with it"
                    .into(),
            ));
        }
        let corpus = CorpusVersion::current(store)?.ok_or(Error::NoPatents)?;
        let pipeline = live.pipeline(&Edition { corpus, recipe: recipe.clone() })?;
        let release = Release::of(pipeline.for_job(store).handing_out(), progress)?;
        // Or the server would compute them, if only the scores had outlived a change of encoder.
        release.pipeline.inputs(progress)?;
        if release.publish_over(before.as_ref())? {
            return Jobs::new(store).follow_up(&release);
        }
    }
}

//! Which corpus is served, and by which recipe.

use citecast_device::Selected;
use citecast_store::{Digest, Store};
use serde::{Deserialize, Serialize};

use super::{Choices, CorpusVersion, KeptModel, Pipeline, Recipe, Trained};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// Moves only once every patent has its score.
const LIVE: &str = "live";
/// A recipe that has been chosen and is not live yet. It outlasts a run that is killed before then.
const PENDING: &str = "pending-recipe";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edition {
    pub corpus: CorpusVersion,
    pub recipe: Recipe,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Published {
    #[serde(flatten)]
    edition: Edition,
    /// `None` if the corpus can only be explored.
    model: Option<Digest>,
}

impl Edition {
    pub fn live(store: &Store) -> Result<Option<Self>> {
        Ok(store.pointer(LIVE)?)
    }

    /// What the next edition starts from.
    pub fn recipe(store: &Store) -> Result<Option<Recipe>> {
        let pending: Option<Recipe> = store.pointer(PENDING)?.flatten();
        Ok(pending.or(Self::live(store)?.map(|live| live.recipe)))
    }

    /// The pinned model, or else the one that gave the live scores.
    pub fn model(store: &Store) -> Result<Option<KeptModel>> {
        let live = store.pointer::<Published>(LIVE)?.and_then(|live| live.model);
        let id = Self::recipe(store)?.and_then(|recipe| recipe.pinned).or(live);
        id.map(|id| KeptModel::find(store, &id.to_string())).transpose()
    }

    /// Makes every later edition start from `recipe`.
    pub fn prepare(store: &Store, recipe: &Recipe) -> Result<()> {
        Ok(store.set_pointer(PENDING, recipe)?)
    }

    /// The newest corpus, with the recipe so far except where `choices` differ.
    pub fn next(store: &Store, choices: &Choices, device: &Selected, progress: &Progress) -> Result<Self> {
        let corpus = CorpusVersion::current(store)?.ok_or(Error::NoPatents)?;
        let before = Self::recipe(store)?;
        let is_current = |live: &Self| live.corpus.key == corpus.key && Some(&live.recipe) == before.as_ref();
        if let Some(live) =
            Self::live(store)?.filter(|live| is_current(live) && *choices == Choices::default())
        {
            return Ok(live);
        }
        let recipe = Recipe::choose(store, choices, before.as_ref(), Some(&corpus), device.device, progress)?;
        Ok(Self { corpus, recipe })
    }

    pub fn pipeline(self, store: &Store, device: &Selected) -> Result<Pipeline> {
        Ok(Pipeline::new(store, self.corpus.load(store)?, self.recipe, device))
    }

    /// Makes this the edition that later commands and running servers use.
    pub fn publish(&self, store: &Store, trained: &Trained) -> Result<()> {
        while !self.publish_over(Self::live(store)?.as_ref(), store, trained)? {}
        Ok(())
    }

    /// The same, but only if `before` is still live. Says whether it was.
    pub fn publish_over(&self, before: Option<&Self>, store: &Store, trained: &Trained) -> Result<bool> {
        let model = trained.model.card().forecasts().then(|| trained.digest.clone());
        let (old, new) = (store.pointer::<Published>(LIVE)?, Published { edition: self.clone(), model });
        if old.as_ref().map(|old| &old.edition) != before
            || old.as_ref() != Some(&new) && !store.move_pointer(LIVE, old.as_ref(), &new)?
        {
            return Ok(false);
        }
        if store.pointer::<Option<Recipe>>(PENDING)?.flatten().is_some() {
            store.set_pointer(PENDING, &None::<Recipe>)?;
        }
        Ok(true)
    }
}

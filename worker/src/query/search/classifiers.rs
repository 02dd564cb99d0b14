//! Classifiers. Only the labels are kept: training is quick and repeats exactly, so it is done when asked.

use citecast_search::classify::{Lessons, Trained, read_labels};
use citecast_shared::{
    Id,
    classifier::{Categories, Classified, Classifier, ClassifierSummary, Label, LabelFile, NewClassifier},
};
use citecast_store::{Journalled, Store};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{Named, check_name, find};
use crate::{
    error::{Error, Result},
    progress::Progress,
    stages::Pipeline,
};

const RECENT_LABELS: usize = 50;

#[derive(Serialize, Deserialize)]
struct Opened(NewClassifier);

impl Journalled for Opened {
    const KIND: &str = "classifier";
    type Entry = Label;
}

impl Named for Opened {
    fn id(&self) -> &Id {
        &self.0.id
    }

    fn name(&self) -> &str {
        &self.0.name
    }
}

impl Opened {
    /// Holds its [`Categories`] as last applied, or null.
    fn pointer(&self) -> String {
        format!("categories/{}", self.id())
    }

    /// The labels that stand once `more` are added, and the categories.
    fn standing(&self, store: &Store, more: &[Label]) -> Result<(Vec<Label>, Vec<String>)> {
        let history = [&store.journal_entries::<Self>(self.id())?, more].concat();
        let (labels, categories) = Lessons::standing(history, &self.0.categories)?;
        Ok((labels, if categories.is_empty() { vec![self.0.name.clone()] } else { categories }))
    }

    fn summary(&self, store: &Store, labels: &[Label], categories: &[String]) -> Result<ClassifierSummary> {
        let positives =
            labels.iter().filter(|label| label.categories.iter().any(|own| !own.is_empty())).count();
        Ok(ClassifierSummary {
            id: self.0.id.clone(),
            name: self.0.name.clone(),
            categories: categories.to_vec(),
            method: self.0.method,
            positives: positives as u32,
            negatives: (labels.len() - positives) as u32,
            applied: store.pointer::<Option<IgnoredAny>>(&self.pointer())?.flatten().is_some(),
        })
    }

    fn current(&self, store: &Store) -> Result<ClassifierSummary> {
        let (labels, categories) = self.standing(store, &[])?;
        self.summary(store, &labels, &categories)
    }
}

/// By name.
pub fn list(store: &Store) -> Result<Vec<ClassifierSummary>> {
    let mut all =
        store.journals::<Opened>()?.iter().map(|opened| opened.current(store)).collect::<Result<Vec<_>>>()?;
    all.sort_by_key(|summary| summary.name.to_lowercase());
    Ok(all)
}

pub fn open(store: &Store, mut new: NewClassifier) -> Result<ClassifierSummary> {
    new.categories.iter().try_for_each(|name| check_name("category", name))?;
    new.categories.sort();
    new.categories.dedup();
    let opened = Opened(new);
    opened.standing(store, &[])?;
    super::open(store, &opened)?;
    find::<Opened>(store, opened.id().as_str())?.current(store)
}

/// All of the labels are recorded, or none.
pub fn label(store: &Store, classifier: &str, labels: &[Label]) -> Result<ClassifierSummary> {
    let opened: Opened = find(store, classifier)?;
    if labels.iter().any(|label| label.patent_id.is_none() && label.text.trim().is_empty()) {
        return Err(Error::Refused("a label needs a patent number or a text".into()));
    }
    labels
        .iter()
        .flat_map(|label| label.categories.iter().flatten())
        .try_for_each(|n| check_name("category", n))?;
    let (standing, categories) = opened.standing(store, labels)?;
    store.add_to_journal::<Opened>(opened.id(), labels)?;
    opened.summary(store, &standing, &categories)
}

pub fn label_from_file(store: &Store, classifier: &str, file: &LabelFile) -> Result<ClassifierSummary> {
    let ClassifierSummary { name, categories, .. } = find::<Opened>(store, classifier)?.current(store)?;
    label(store, classifier, &read_labels(file, if let [only] = &categories[..] { only } else { &name })?)
}

pub fn get(pipeline: &Pipeline, classifier: &str, progress: &Progress) -> Result<Classifier> {
    let library = pipeline.library(progress)?;
    train(pipeline, &find(&pipeline.store, classifier)?, progress, |summary, lessons, trained| {
        Ok(Classifier {
            summary,
            unknown: lessons.unknown.clone(),
            recent: lessons.recent(&library, trained, RECENT_LABELS),
            fit: trained.map(Trained::fit),
        })
    })
}

/// Makes its categories, as they are now, a filter, a colour and a column. Gives their members, or `all`
/// the documents, highest score first.
pub fn apply(
    pipeline: &Pipeline,
    classifier: &str,
    all: bool,
    progress: &Progress,
) -> Result<Vec<Classified>> {
    let opened: Opened = find(&pipeline.store, classifier)?;
    train(pipeline, &opened, progress, |summary, _, trained| {
        let trained = trained.ok_or_else(|| no_positives(&summary))?;
        let mut categories =
            Categories(summary.categories.into_iter().map(|name| (name, [].into())).collect());
        for (name, patent) in trained.members() {
            categories.0.entry(name.clone()).or_default().insert(patent.clone());
        }
        pipeline.store.set_pointer(&opened.pointer(), &categories)?;
        Ok(trained.ranked(all))
    })
}

pub fn no_positives(summary: &ClassifierSummary) -> Error {
    Error::Refused(format!(
        "there is one class only: no label of {:?} puts a known patent or a text in a category. A few that do \
         are enough to start",
        summary.name
    ))
}

pub fn delete(store: &Store, classifier: &str) -> Result<()> {
    let opened: Opened = find(store, classifier)?;
    store.set_pointer(&opened.pointer(), &None::<Categories>)?;
    Ok(store.erase_journal::<Opened>(opened.id())?)
}

/// Of every applied classifier. Two that share a category's name both add to it.
pub fn categories(store: &Store) -> Result<Categories> {
    let mut all = Categories::default();
    for opened in store.journals::<Opened>()? {
        let applied = store.pointer::<Option<Categories>>(&opened.pointer())?.flatten();
        for (name, members) in applied.unwrap_or_default().0 {
            all.0.entry(name).or_default().extend(members);
        }
    }
    Ok(all)
}

/// What a shortlist's `category` filter needs: nothing, unless it is set.
pub fn categories_to_filter(store: &Store, category: Option<&str>) -> Result<Categories> {
    let Some(name) = category else { return Ok(Categories::default()) };
    let found = Some(categories(store)?).filter(|all| all.0.contains_key(name));
    found.ok_or_else(|| Error::Unknown { kind: "applied category", name: name.to_owned() })
}

fn train<T>(
    pipeline: &Pipeline,
    opened: &Opened,
    progress: &Progress,
    then: impl FnOnce(ClassifierSummary, &Lessons, Option<&Trained>) -> Result<T>,
) -> Result<T> {
    let (labels, categories) = opened.standing(&pipeline.store, &[])?;
    let summary = opened.summary(&pipeline.store, &labels, &categories)?;
    let sorting = pipeline.sorting(progress)?;
    let lessons = sorting.lessons(labels, categories);
    let vectors = pipeline.text_vectors(&lessons.outside_texts(), |text| (*text).to_owned(), progress)?;
    then(summary, &lessons, sorting.train(&lessons, vectors, opened.0.method).as_ref())
}

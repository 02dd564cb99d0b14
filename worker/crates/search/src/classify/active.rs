//! Training on the labels so far, scoring the corpus, and choosing what to ask next.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use citecast_neighbors::Nearest;
use citecast_shared::{
    PatentNumber,
    classifier::{Classified, Fit, Label, Method, Quality},
};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{
    logistic::sigmoid,
    model::{Example, FOLDS, Model, Scorer, features, quality},
    pool::Pool,
    study::{belongs, check_count},
};
use crate::{Library, Result, rank::best, seeded, terms::Vocabulary};

/// Until this many documents are labelled as not belonging, random ones make up the number. Most of a corpus
/// is outside any one category, so few of them are wrong, and a few positives are enough to start.
const NEGATIVES: usize = 100;
const PROPOSALS: usize = 10;

/// A library, ready to be classified.
pub struct Sorting {
    library: Arc<Library>,
    vocabulary: Vocabulary,
    pool: Pool,
}

/// The labels that stand, latest first.
pub struct Lessons {
    categories: Vec<String>,
    /// With their positions in the library.
    inside: Vec<(usize, Label)>,
    outside: Vec<Label>,
    pub unknown: Vec<PatentNumber>,
}

pub struct Trained<'a> {
    library: &'a Library,
    lessons: &'a Lessons,
    /// `[categories][documents]`, in log odds.
    scores: Vec<Vec<f32>>,
    threshold: f32,
    quality: Option<Quality>,
    presumed_negatives: usize,
    /// By position.
    labels: Vec<Option<&'a BTreeSet<String>>>,
}

pub(super) fn categories_of(labels: &[Label]) -> Vec<String> {
    Vec::from_iter(BTreeSet::from_iter(
        labels.iter().flat_map(|label| label.categories.iter().flatten().cloned()),
    ))
}

impl Lessons {
    /// The labels that have been neither replaced nor taken back, latest first, from a `history` that is oldest
    /// first; and every category that was `declared` or is named by them.
    pub fn standing(history: Vec<Label>, declared: &[String]) -> Result<(Vec<Label>, Vec<String>)> {
        let mut seen = HashSet::new();
        let subject =
            |label: &Label| label.patent_id.clone().ok_or_else(|| (label.text.clone(), label.family.clone()));
        let labels: Vec<_> =
            history.into_iter().rev().filter(|l| seen.insert(subject(l)) && l.categories.is_some()).collect();
        let mut categories = declared.to_vec();
        categories.extend(categories_of(&labels).into_iter().filter(|name| !declared.contains(name)));
        check_count(categories.len())?;
        Ok((labels, categories))
    }

    /// The texts that are not in the library, whose vectors training needs.
    pub fn outside_texts(&self) -> Vec<&str> {
        self.outside.iter().map(|label| label.text.as_str()).collect()
    }

    /// The latest labels of the library's documents, each with its score if there is a model.
    pub fn recent(&self, library: &Library, trained: Option<&Trained>, count: usize) -> Vec<Classified> {
        let row = |(position, label): &(usize, Label)| Classified {
            document: library.document(*position),
            score: trained.map_or(0.0, |trained| sigmoid(trained.highest(*position))),
            categories: label.categories.clone().unwrap_or_default(),
            labelled: true,
        };
        self.inside.iter().take(count).map(row).collect()
    }
}

impl Sorting {
    /// `nearest` has each grant's nearest earlier grants.
    pub fn new(library: Arc<Library>, nearest: &Nearest) -> Self {
        let texts: Vec<_> = (0..library.len()).map(|position| library.patent(position).text()).collect();
        let (pool, vocabulary) = Pool::of_corpus(&texts, library.vectors.clone(), nearest);
        Self { library, vocabulary, pool }
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    /// Takes what [`Lessons::standing`] gives.
    pub fn lessons(&self, labels: Vec<Label>, categories: Vec<String>) -> Lessons {
        let mut lessons =
            Lessons { categories, inside: Vec::new(), outside: Vec::new(), unknown: Vec::new() };
        for label in labels {
            match label.patent_id.as_ref().and_then(|number| self.library.position(number).ok()) {
                Some(position) => lessons.inside.push((position, label)),
                None if label.text.is_empty() => lessons.unknown.extend(label.patent_id),
                None => lessons.outside.push(label),
            }
        }
        lessons
    }

    /// `vectors` are those of [`Lessons::outside_texts`]. There is no model until something belongs to a category.
    pub fn train<'a>(
        &'a self,
        lessons: &'a Lessons,
        vectors: Vec<f32>,
        method: Method,
    ) -> Option<Trained<'a>> {
        let (library, categories) = (&*self.library, lessons.categories.len());
        let outside =
            Pool::with_vocabulary(&lessons.outside_texts(), library.vectors.dim(), vectors, &self.vocabulary);
        let example = |pool, row, label: Option<&Label>, family| Example {
            features: features(method, pool, row),
            belongs: belongs(&lessons.categories, label.and_then(|label| label.categories.as_ref())),
            family,
        };
        let family =
            |label: &Label, otherwise| if label.family.is_empty() { otherwise } else { label.family.clone() };
        let inside = lessons
            .inside
            .par_iter()
            .map(|(at, l)| example(&self.pool, *at, Some(l), family(l, self.family(*at))));
        let others = lessons
            .outside
            .par_iter()
            .enumerate()
            .map(|(at, l)| example(&outside, at, Some(l), family(l, l.text.clone())));
        let mut examples: Vec<_> = inside.chain(others).collect();
        let labelled = examples.len();
        let members = |category: usize| examples.iter().filter(|example| example.belongs[category]).count();
        let (fewest, most) =
            ((0..categories).map(members).min()?, (0..categories).map(members).max().filter(|&n| n > 0)?);
        let is_measurable = most >= FOLDS && labelled - fewest >= FOLDS;

        let mut labels = vec![None; library.len()];
        lessons.inside.iter().for_each(|(position, label)| labels[*position] = label.categories.as_ref());
        let mut drawn: Vec<_> = (0..library.len()).collect();
        // The draw does not depend on the labels, so one more label changes little else.
        drawn.shuffle(&mut seeded(0));
        let negatives = examples.iter().filter(|example| !example.belongs.contains(&true)).count();
        let wanted = NEGATIVES.saturating_sub(negatives).min(library.len().div_ceil(4));
        let presumed = drawn.into_iter().filter(|&position| labels[position].is_none()).take(wanted);
        examples.extend(presumed.map(|position| example(&self.pool, position, None, self.family(position))));

        let examples = Vec::from_iter(&examples);
        let model = Model::fit(method, categories, &examples);
        let calls: Vec<_> = model.held_out[..labelled].iter().map(|scores| model.decide(scores)).collect();
        Some(Trained {
            library,
            lessons,
            scores: self.scores(&model.scorer, categories),
            threshold: model.threshold,
            quality: is_measurable.then(|| quality(&examples[..labelled], &calls)),
            presumed_negatives: examples.len() - labelled,
            labels,
        })
    }

    fn scores(&self, scorer: &Scorer, categories: usize) -> Vec<Vec<f32>> {
        if let Scorer::Logistic(models) = scorer {
            return models.iter().map(|model| self.pool.scores(model)).collect();
        }
        let rows: Vec<_> =
            (0..self.library.len()).into_par_iter().map(|at| scorer.scores(&self.pool.own(at))).collect();
        (0..categories).map(|category| rows.iter().map(|scores| scores[category]).collect()).collect()
    }

    /// The source's family, or else the text that continuations share.
    fn family(&self, position: usize) -> String {
        match self.library.family(position) {
            "" => self.library.patent(position).text(),
            family => family.to_owned(),
        }
    }
}

impl Trained<'_> {
    pub fn fit(&self) -> Fit {
        let doubt =
            |at: usize| self.scores.iter().map(|s| -(s[at] - self.threshold).abs()).fold(f32::MIN, f32::max);
        Fit {
            threshold: sigmoid(self.threshold),
            quality: self.quality,
            presumed_negatives: self.presumed_negatives as u32,
            matches: (0..self.library.len()).filter(|&at| self.categories(at).next().is_some()).count()
                as u32,
            next: self.propose(doubt),
            best: self.propose(|at| self.highest(at)),
        }
    }

    /// The members of each category. A label overrules the model.
    pub fn members(&self) -> impl Iterator<Item = (&String, &PatentNumber)> {
        let of = move |at| self.categories(at).map(move |name| (name, &self.library.patent(at).number));
        (0..self.library.len()).flat_map(of)
    }

    /// Highest score first: all the documents, or those in a category.
    pub fn ranked(&self, all: bool) -> Vec<Classified> {
        let ranked = best((0..self.library.len()).map(|at| self.highest(at)), self.library.len());
        let wanted = ranked.into_iter().filter(|&(at, _)| all || self.categories(at).next().is_some());
        wanted.map(|(at, _)| self.classified(at)).collect()
    }

    /// Unlabelled documents by `merit`, with one of each family or text, and none of a labelled one.
    fn propose(&self, merit: impl Fn(usize) -> f32) -> Vec<Classified> {
        let merits = (0..self.library.len())
            .map(|at| if self.labels[at].is_some() { f32::NEG_INFINITY } else { merit(at) });
        let mut shown: Vec<_> = self.lessons.inside.iter().map(|&(position, _)| position).collect();
        let is_new = |&(at, _): &(usize, f32)| {
            let words = |at| (&self.library.patent(at).title, &self.library.patent(at).abstract_text);
            let is_new =
                !shown.iter().any(|&other| self.library.same_family(at, other) || words(at) == words(other));
            shown.push(at);
            is_new
        };
        best(merits, 20 * PROPOSALS)
            .into_iter()
            .filter(is_new)
            .take(PROPOSALS)
            .map(|(at, _)| self.classified(at))
            .collect()
    }

    fn classified(&self, position: usize) -> Classified {
        Classified {
            document: self.library.document(position),
            score: sigmoid(self.highest(position)),
            categories: self.categories(position).cloned().collect(),
            labelled: self.labels[position].is_some(),
        }
    }

    fn categories(&self, position: usize) -> impl Iterator<Item = &String> {
        let holds = move |(name, scores): &(&String, &Vec<f32>)| match self.labels[position] {
            Some(labelled) => labelled.contains(*name),
            None => scores[position] >= self.threshold,
        };
        self.lessons.categories.iter().zip(&self.scores).filter(holds).map(|(name, _)| name)
    }

    fn highest(&self, position: usize) -> f32 {
        self.scores.iter().map(|scores| scores[position]).fold(f32::MIN, f32::max)
    }
}

//! Everything that can be found: the grants in their rows, and then the published applications.

use std::{collections::HashMap, slice, sync::Arc};

use chrono::NaiveDate;
use citecast_corpus::{Corpus, Patent, Row};
use citecast_shared::{
    PatentNumber,
    search::{Document, Field},
};

use crate::{Codes, Embedder, Error, Result, WordIndex};

/// A shorter abstract, such as "Not available", says nothing of kinship.
const TELLING_ABSTRACT_BYTES: usize = 100;

pub struct Library {
    corpus: Arc<Corpus>,
    pub(crate) embedder: Box<dyn Embedder>,
    pub(crate) vectors: Arc<Codes>,
    /// Each with the position of its first document.
    pub(crate) indexes: Vec<(usize, WordIndex)>,
    /// Apart from the documents, because every search reads them all.
    pub(crate) entries: Vec<Entry>,
    pub(crate) fields: Vec<Field>,
    applications: HashMap<PatentNumber, usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub published: NaiveDate,
    /// The first of its priority, filing and publication dates.
    pub earliest: NaiveDate,
    /// In terms.
    pub length: f32,
}

impl Library {
    /// # Panics
    /// Unless `vectors` and `indexes` each cover the grants and then the applications.
    pub fn new(
        corpus: Arc<Corpus>,
        embedder: Box<dyn Embedder>,
        vectors: Codes,
        indexes: Vec<WordIndex>,
    ) -> Self {
        let documents = || corpus.patents().iter().chain(corpus.applications());
        let lengths: Vec<f32> = indexes.iter().flat_map(|index| &index.lengths).copied().collect();
        assert_eq!([vectors.len(), lengths.len()], [documents().count(); 2]);
        let entry = |(document, length): (&Patent, _)| Entry {
            published: document.granted,
            earliest: first_filing(document).map_or(document.granted, |filed| filed.min(document.granted)),
            length,
        };
        let starts =
            indexes.iter().scan(0, |next, index| Some(std::mem::replace(next, *next + index.lengths.len())));
        Self {
            entries: documents().zip(lengths).map(entry).collect(),
            fields: Field::ALL.into_iter().filter(|&field| documents().any(|d| has(d, field))).collect(),
            applications: corpus
                .applications()
                .iter()
                .map(|a| a.number.clone())
                .zip(corpus.len()..)
                .collect(),
            indexes: starts.collect::<Vec<_>>().into_iter().zip(indexes).collect(),
            corpus,
            embedder,
            vectors: Arc::new(vectors),
        }
    }

    pub fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    pub fn embedder(&self) -> &dyn Embedder {
        &*self.embedder
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn position(&self, number: &PatentNumber) -> Result<usize> {
        let found =
            self.corpus.row(number).map(Row::index).or_else(|| self.applications.get(number).copied());
        found.ok_or_else(|| Error::UnknownDocument(number.clone()))
    }

    pub(crate) fn patent(&self, position: usize) -> &Patent {
        let grants = self.corpus.patents();
        grants.get(position).unwrap_or_else(|| &self.corpus.applications()[position - grants.len()])
    }

    pub(crate) fn document(&self, position: usize) -> Document {
        let patent = self.patent(position);
        Document {
            patent_id: patent.number.clone(),
            title: patent.title.clone(),
            abstract_text: patent.abstract_text.clone(),
            published: patent.granted,
            filed: first_filing(patent),
            owner: patent.owner().map(str::to_owned),
            class: patent.classes.first().cloned(),
            application: position >= self.corpus.len(),
        }
    }

    /// The source's identifier, or nothing.
    pub(crate) fn family(&self, position: usize) -> &str {
        if position < self.corpus.len() { &self.corpus.hindsight(Row(position as u32)).family } else { "" }
    }

    /// Most sources name no families, so continuations are also known by what they copy from their parent.
    pub(crate) fn same_family(&self, one: usize, other: usize) -> bool {
        let (a, b) = (self.patent(one), self.patent(other));
        (!self.family(one).is_empty() && self.family(one) == self.family(other))
            || a.earlier_publications.contains(&b.number)
            || b.earlier_publications.contains(&a.number)
            || [(a, b), (b, a)].iter().any(|(child, parent)| {
                child.related.iter().any(|filing| filing.patent_id.as_ref() == Some(&parent.number))
            })
            || (a.abstract_text.len() >= TELLING_ABSTRACT_BYTES && a.abstract_text == b.abstract_text)
            || (first_filing(a).is_some()
                && first_filing(a) == first_filing(b)
                && a.inventors.iter().any(|name| b.inventors.contains(name)))
    }
}

pub fn first_filing(patent: &Patent) -> Option<NaiveDate> {
    patent.priority.into_iter().chain(patent.filed).min()
}

pub(crate) fn text_of(patent: &Patent, field: Field) -> &[String] {
    match field {
        Field::Title => slice::from_ref(&patent.title),
        Field::Abstract => slice::from_ref(&patent.abstract_text),
        Field::Claims => &patent.claims,
        Field::Description => slice::from_ref(&patent.description),
    }
}

pub(crate) fn has(patent: &Patent, field: Field) -> bool {
    text_of(patent, field).iter().any(|text| !text.is_empty())
}

//! Ranking by words and by vectors together.
//!
//! Each of the two scores is standardised over the documents searched, and they are added. `rerank` then
//! looks at the best ones together. Every statistic (word rarity, average length, the mean vector) comes from
//! the documents searched alone, so importing later ones changes no search.

mod rerank;
mod scores;
mod words;

use std::{panic::resume_unwind, thread};

use chrono::NaiveDate;
use citecast_corpus::Patent;
use citecast_shared::search::{Hit, Limit, LimitBasis, Ranking, Results, SearchQuery, Timing};

use self::scores::Scale;
pub(crate) use self::scores::best;
use crate::{Error, Library, Result, claims, embedder::add_scaled};

const WORDS_SHARE: f32 = 0.4;
/// Whatever number is asked for, so that a longer list starts with the shorter one.
const FINALISTS: usize = SearchQuery::MAX_TOP as usize;
/// How much the marked documents count together, where the query counts 1.
const MARKED: f32 = 0.75;

/// A position in the library, and its score.
type Scored = (usize, f32);

/// What the documents are compared with.
struct Subject<'a> {
    text: &'a str,
    /// The document whose text it is, and whose vector is therefore at hand.
    stored: Option<usize>,
    marked: &'a [usize],
}

pub fn check_text(text: &str) -> Result<()> {
    match text {
        _ if text.len() > SearchQuery::MAX_TEXT_BYTES => Err(Error::LongQuery),
        _ if !text.contains(char::is_alphanumeric) => Err(Error::EmptyQuery),
        _ => Ok(()),
    }
}

impl Library {
    pub fn search(&self, query: &SearchQuery) -> Result<Results> {
        let like = query.like.as_ref().map(|number| self.position(number)).transpose()?;
        let marked =
            query.more_like.iter().map(|number| self.position(number)).collect::<Result<Vec<_>>>()?;
        let given_text = given_text(query, like.map(|like| self.patent(like)))?;
        let stored = like.filter(|_| given_text.is_none());
        let text = given_text.or(stored.map(|like| self.patent(like).text())).unwrap_or_default();
        if marked.is_empty() || !text.is_empty() {
            check_text(&text)?;
        }
        let given = query.before.map(|before| Limit { before, basis: LimitBasis::Given });
        let limit = given.or(like.map(|like| own_limit(self.patent(like))));
        let excluded: Vec<_> = like.into_iter().chain(marked.iter().copied()).collect();
        let (rows, filed_before_left_out) = self.admit(query, limit.map(|limit| limit.before), &excluded);

        let subject = Subject { text: &text, stored, marked: &marked };
        let mut ranked = match query.ranking {
            Ranking::Words => self.by_words(&subject, &rows)?,
            Ranking::Vectors => self.by_both(&subject, &rows, 0.0)?,
            Ranking::Fused => self.follow_citations(self.by_both(&subject, &rows, WORDS_SHARE)?),
        };
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let top = query.top.unwrap_or(SearchQuery::DEFAULT_TOP).min(SearchQuery::MAX_TOP);
        let hit = |((position, score), rank)| Hit {
            rank,
            document: self.document(position),
            score,
            timing: limit.map(|limit| match self.entries[position].published < limit.before {
                true => Timing::PublishedBefore,
                false => Timing::FiledBefore,
            }),
            same_family: like.is_some_and(|like| self.same_family(like, position)),
        };
        Ok(Results {
            hits: ranked.into_iter().zip(1..=top).map(hit).collect(),
            text,
            limit,
            searched: rows.len() as u32,
            filed_before_left_out,
            fields: self.fields.clone(),
            invented: self.corpus().is_invented(),
        })
    }

    /// The documents to search, and how many more were filed in time.
    fn admit(&self, query: &SearchQuery, before: Option<NaiveDate>, excluded: &[usize]) -> (Vec<u32>, u32) {
        let before = before.unwrap_or(NaiveDate::MAX);
        let class = query.class.as_deref().unwrap_or_default().replace(' ', "").to_uppercase();
        let owner = query.owner.as_deref().unwrap_or_default().trim().to_lowercase();
        let passes = |position| {
            let Patent { classes, owners, .. } = self.patent(position);
            (class.is_empty() || classes.iter().any(|symbol| symbol.starts_with(&class)))
                && (owner.is_empty() || owners.iter().any(|name| name.to_lowercase().contains(&owner)))
        };
        let is_unfiltered = class.is_empty() && owner.is_empty();
        let (mut rows, mut left_out) = (Vec::with_capacity(self.len()), 0);
        for (position, entry) in self.entries.iter().enumerate() {
            if entry.earliest < before && (is_unfiltered || passes(position)) && !excluded.contains(&position)
            {
                if query.filed_before || entry.published < before {
                    rows.push(position as u32);
                } else {
                    left_out += 1;
                }
            }
        }
        (rows, left_out)
    }

    /// The best of those `rows` that share a word with the subject.
    fn by_words(&self, subject: &Subject, rows: &[u32]) -> Result<Vec<Scored>> {
        let raw = self.word_scores(&self.stems(subject.text, subject.marked), rows)?;
        let (scale, matching) = (Scale::of(&raw), raw.iter().filter(|&&score| score > 0.0).count());
        Ok(finalists(raw.iter().map(|&score| scale.standard(score)), rows, matching))
    }

    /// The best of `rows`, in the order of their own scores. Words have `share` of a score, and vectors the rest.
    fn by_both(&self, subject: &Subject, rows: &[u32], share: f32) -> Result<Vec<Scored>> {
        let read_words = || {
            let stems = if share > 0.0 { self.stems(subject.text, subject.marked) } else { Vec::new() };
            let words = self.word_scores(&stems, rows)?;
            Ok::<_, Error>((Scale::of(&words), words, self.vectors.centre(rows)))
        };
        // Encoding one text keeps only one core busy.
        let (words, vector) = thread::scope(|scope| {
            let (words, vector) = (scope.spawn(read_words), self.vector(subject));
            (words.join().unwrap_or_else(|panic| resume_unwind(panic)), vector)
        });
        let ((word_scale, words, centre), vector) = (words?, vector?);

        // What every document has in common says nothing, so the query is measured from their mean.
        let marked =
            subject.marked.iter().map(|&at| (MARKED / subject.marked.len() as f32, self.vectors.vector(at)));
        let mut query = vec![0.0; centre.len()];
        for (weight, vector) in vector.map(|vector| (1.0, vector)).into_iter().chain(marked) {
            add_scaled(&mut query, weight, &vector);
            add_scaled(&mut query, -weight, &centre);
        }
        let products = self.vectors.products(&query, rows);
        let scale = Scale::of(&products);
        let fuse =
            |(&words, &product)| share * word_scale.standard(words) + (1.0 - share) * scale.standard(product);
        Ok(self.smooth(&finalists(words.iter().zip(&products).map(fuse), rows, rows.len()), &centre))
    }

    fn vector(&self, subject: &Subject) -> Result<Option<Vec<f32>>> {
        match (subject.stored, subject.text) {
            (Some(position), _) => Ok(Some(self.vectors.vector(position))),
            (None, "") => Ok(None),
            (None, text) => self.embedder.embed(&[text], &|_, _| ()).map(Some),
        }
    }
}

/// `scores` are those of `rows`. Best first, and no more than `most`.
fn finalists(scores: impl Iterator<Item = f32>, rows: &[u32], most: usize) -> Vec<Scored> {
    best(scores, most.min(FINALISTS)).into_iter().map(|(at, score)| (rows[at] as usize, score)).collect()
}

/// The pasted text or the chosen claim, if there is either.
fn given_text(query: &SearchQuery, like: Option<&Patent>) -> Result<Option<String>> {
    match (query.text.trim(), query.claim, like) {
        ("", Some(claim), Some(patent)) => match claims::with_parents(&patent.claims).remove(&claim) {
            None => Err(Error::UnknownClaim { patent: patent.number.clone(), claim }),
            text => Ok(text),
        },
        ("", ..) => Ok(None),
        (text, ..) => Ok(Some(text.to_owned())),
    }
}

fn own_limit(patent: &Patent) -> Limit {
    let dates = [(patent.priority, LimitBasis::Priority), (patent.filed, LimitBasis::Filing)];
    let known = dates.into_iter().filter_map(|(date, basis)| Some(Limit { before: date?, basis }));
    let published = Limit { before: patent.granted, basis: LimitBasis::Publication };
    known.min_by_key(|limit| limit.before).unwrap_or(published)
}

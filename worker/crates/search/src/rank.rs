//! Ranking by words and by vectors together.
//!
//! Each of the two scores is standardised over the documents searched, and they are added. Every statistic
//! (word rarity, average length, the mean vector) comes from those documents alone, so importing later ones
//! changes no search.

use chrono::NaiveDate;
use citecast_corpus::Patent;
use citecast_shared::search::{Hit, Limit, LimitBasis, Ranking, Results, SearchQuery, Timing};

use crate::{
    Error, Library, Result, claims,
    embedder::add_scaled,
    terms::{counted_stems, rarity},
};

/// BM25's usual constants.
const K1: f32 = 1.2;
const B: f32 = 0.75;
const WORDS_SHARE: f32 = 0.4;
/// A long query keeps its commonest stems.
const MOST_STEMS: usize = 300;
/// The mean vector is taken over about this many documents.
const MEAN_SAMPLE: usize = 2048;
/// The query's vector moves towards this many of the best hits, by this much, and the best are ranked again.
const FEEDBACK_HITS: usize = 3;
const FEEDBACK: f32 = 0.5;
const RANKED_AGAIN: usize = 2 * SearchQuery::MAX_TOP as usize;
/// How much the marked documents count together, where the query counts 1.
const MARKED: f32 = 0.75;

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
        // The text, if it is a document's own, has its vector already.
        let stored = like.filter(|_| given_text.is_none());
        let text = given_text.or(stored.map(|like| self.patent(like).text())).unwrap_or_default();
        if marked.is_empty() || !text.is_empty() {
            check_text(&text)?;
        }
        let given = query.before.map(|before| Limit { before, basis: LimitBasis::Given });
        let limit = given.or(like.map(|like| own_limit(self.patent(like))));
        let excluded: Vec<_> = like.into_iter().chain(marked.iter().copied()).collect();
        let (rows, filed_before_left_out) = self.admit(query, limit.map(|limit| limit.before), &excluded);

        let ranked = self.rank(query.ranking, &text, stored, &marked, &rows)?;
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
        let (mut rows, mut left_out) = (Vec::with_capacity(self.len()), 0);
        for (position, entry) in self.entries.iter().enumerate() {
            if entry.earliest < before && passes(position) && !excluded.contains(&position) {
                if query.filed_before || entry.published < before {
                    rows.push(position as u32);
                } else {
                    left_out += 1;
                }
            }
        }
        (rows, left_out)
    }

    /// The best of `rows`, best first.
    fn rank(
        &self,
        ranking: Ranking,
        text: &str,
        stored: Option<usize>,
        marked: &[usize],
        rows: &[u32],
    ) -> Result<Vec<(usize, f32)>> {
        let by_words = || self.word_scores(&self.stems(text, marked), rows);
        if ranking == Ranking::Words {
            let raw = by_words()?;
            let (scale, matching) = (Scale::of(&raw), raw.iter().filter(|&&score| score > 0.0).count());
            let best = best(raw.iter().map(|&score| scale.standard(score)), matching.min(RANKED_AGAIN));
            return Ok(best.into_iter().map(|(at, score)| (rows[at] as usize, score)).collect());
        }
        let share = if ranking == Ranking::Fused { WORDS_SHARE } else { 0.0 };
        let (words, vector) =
            (if share > 0.0 { by_words()? } else { vec![0.0; rows.len()] }, self.vector(text, stored)?);
        // What every document has in common says nothing, so the query is measured from their mean.
        let mean =
            self.mean_vector(rows.iter().step_by(rows.len() / MEAN_SAMPLE + 1).map(|&row| row as usize));
        let pull = |toward: &mut Vec<f32>, weight: f32, vector: &[f32]| {
            add_scaled(toward, weight, vector);
            add_scaled(toward, -weight, &mean);
        };
        let mut query = vec![0.0; mean.len()];
        vector.iter().for_each(|vector| pull(&mut query, 1.0, vector));
        if !marked.is_empty() {
            pull(&mut query, MARKED, &self.mean_vector(marked.iter().copied()));
        }
        let word_scale = Scale::of(&words);
        let fuse = |words: f32, product: f32, scale: &Scale| {
            share * word_scale.standard(words) + (1.0 - share) * scale.standard(product)
        };
        let products = self.vectors.products(&query, rows);
        let scale = Scale::of(&products);
        let first = best(words.iter().zip(&products).map(|(&w, &p)| fuse(w, p, &scale)), RANKED_AGAIN);

        let leaders = first.iter().take(FEEDBACK_HITS).map(|&(at, _)| rows[at] as usize);
        pull(&mut query, FEEDBACK, &self.mean_vector(leaders));
        let sample: Vec<_> = rows.iter().step_by(rows.len() / (8 * MEAN_SAMPLE) + 1).copied().collect();
        let scale = Scale::of(&self.vectors.products(&query, &sample));
        let finalists: Vec<_> = first.iter().map(|&(at, _)| rows[at]).collect();
        let products = self.vectors.products(&query, &finalists);
        let second = first.iter().zip(products).map(|(&(at, _), product)| fuse(words[at], product, &scale));
        Ok(best(second, RANKED_AGAIN)
            .into_iter()
            .map(|(at, score)| (finalists[at] as usize, score))
            .collect())
    }

    fn vector(&self, text: &str, stored: Option<usize>) -> Result<Option<Vec<f32>>> {
        match stored {
            Some(position) => Ok(Some(self.vectors.vector(position))),
            None => (!text.is_empty()).then(|| self.embedder.embed(&[text], &|_, _| ())).transpose(),
        }
    }

    fn mean_vector(&self, positions: impl ExactSizeIterator<Item = usize>) -> Vec<f32> {
        let (mut mean, weight) = (vec![0.0; self.vectors.dim()], 1.0 / positions.len() as f32);
        positions.for_each(|position| add_scaled(&mut mean, weight, &self.vectors.vector(position)));
        mean
    }

    /// Each stem with its weight in the query.
    fn stems(&self, text: &str, marked: &[usize]) -> Vec<(String, f32)> {
        let mut weights = std::collections::BTreeMap::<String, f32>::new();
        let marked = marked.iter().map(|&at| (self.patent(at).text(), MARKED / marked.len() as f32));
        for (text, share) in marked.chain([(text.to_owned(), 1.0)]) {
            for (stem, count) in counted_stems(&text) {
                *weights.entry(stem).or_default() += share * (1.0 + (count as f32).ln());
            }
        }
        let mut weights = Vec::from_iter(weights);
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights.truncate(MOST_STEMS);
        weights
    }

    /// The square root of BM25 for each of `rows`. The root keeps a few near-copies from setting the scale.
    fn word_scores(&self, stems: &[(String, f32)], rows: &[u32]) -> Result<Vec<f32>> {
        let length = |&row: &u32| self.entries[row as usize].length;
        let average =
            (rows.iter().map(|row| f64::from(length(row))).sum::<f64>() / rows.len() as f64).max(1.0) as f32;
        // Zero for the documents that are not searched.
        let mut damping = vec![0.0; self.len()];
        rows.iter().for_each(|row| damping[*row as usize] = K1 * (1.0 - B + B * length(row) / average));
        let (mut scores, mut holders) = (vec![0.0_f32; self.len()], Vec::new());
        for (stem, weight) in stems {
            for (start, index) in &self.indexes {
                index.postings(stem, |document, count| {
                    if damping[start + document] > 0.0 {
                        holders.push((start + document, count as f32));
                    }
                })?;
            }
            let weight = weight * rarity(holders.len(), rows.len()) * (K1 + 1.0);
            holders.drain(..).for_each(|(at, count)| scores[at] += weight * count / (count + damping[at]));
        }
        Ok(rows.iter().map(|&row| scores[row as usize].sqrt()).collect())
    }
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

/// The places and values of the `count` highest, best first. Of equals, the earlier place wins.
pub(crate) fn best(scores: impl Iterator<Item = f32>, count: usize) -> Vec<(usize, f32)> {
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    let (mut kept, mut floor) = (Vec::new(), f32::NEG_INFINITY);
    for (place, score) in scores.enumerate() {
        if score > floor {
            kept.push((place, score));
        }
        if kept.len() > 4 * count {
            floor = kept.select_nth_unstable_by(count, order).1.1;
            kept.truncate(count);
        }
    }
    kept.sort_unstable_by(order);
    kept.truncate(count);
    kept
}

struct Scale {
    mean: f32,
    /// Zero if the scores are all alike.
    per_deviation: f32,
}

impl Scale {
    fn of(scores: &[f32]) -> Self {
        let add = |(sum, squares), &score: &f32| (sum + f64::from(score), squares + f64::from(score).powi(2));
        let ((sum, squares), count) = (scores.iter().fold((0.0, 0.0), add), scores.len() as f64);
        let variance: f64 = squares / count - (sum / count).powi(2);
        Self {
            mean: (sum / count) as f32,
            per_deviation: if variance > 1e-10 { variance.powf(-0.5) as f32 } else { 0.0 },
        }
    }

    fn standard(&self, score: f32) -> f32 {
        (score - self.mean) * self.per_deviation
    }
}

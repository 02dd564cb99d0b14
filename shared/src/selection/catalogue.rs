//! The orders and word lists of a collection, so that a query reads a few compact arrays and no patent.
//!
//! Each is made when a query first needs it. They hold positions in the collection.

use std::{cmp::Reverse, collections::HashMap, sync::OnceLock};

use chrono::NaiveDate;

use super::Collection;
use crate::{Horizon, SortKey};

#[derive(Debug, Default)]
pub struct Catalogue {
    granted: OnceLock<Vec<NaiveDate>>,
    words: OnceLock<Postings>,
    owners: OnceLock<Postings>,
    classes: OnceLock<Postings>,
    /// By horizon, then by sort key.
    orders: [[OnceLock<Vec<u32>>; 5]; 3],
}

/// Each distinct text, with the patents that have it.
#[derive(Debug)]
pub(super) struct Postings(Vec<(String, Vec<u32>)>);

impl Postings {
    /// `texts` hands a patent's texts to the function that it is given.
    fn new(size: usize, texts: impl Fn(usize, &mut dyn FnMut(&str))) -> Self {
        let mut lists = HashMap::<String, Vec<u32>>::new();
        for position in 0..size as u32 {
            texts(position as usize, &mut |text| match lists.get_mut(text) {
                Some(list) => list.extend((list.last() != Some(&position)).then_some(position)),
                None => _ = lists.insert(text.to_owned(), vec![position]),
            });
        }
        // Copied, so that texts which are read in turn lie together in memory.
        Self(lists.into_iter().map(|(text, list)| (text.as_str().to_owned(), list)).collect())
    }

    /// Clears the mark of each patent that has no text which passes `test`.
    pub fn narrow(&self, marks: &mut [bool], test: impl Fn(&str) -> bool) {
        let found = self.0.iter().filter(|(text, _)| test(text)).flat_map(|(_, list)| list);
        super::keep_only(marks, found.map(|&position| position as usize));
    }
}

impl Catalogue {
    /// Makes now what the first queries would wait for.
    pub fn prepare(of: &impl Collection) {
        Self::granted(of);
        Self::words(of);
        Self::owners(of);
        Self::classes(of);
        for sort in [SortKey::Granted, SortKey::Citations, SortKey::Title, SortKey::Owner] {
            Self::order(of, Horizon::default(), sort);
        }
    }

    pub(super) fn granted(of: &impl Collection) -> &[NaiveDate] {
        of.catalogue().granted.get_or_init(|| (0..of.size()).map(|at| of.candidate(at).granted).collect())
    }

    /// Of titles, abstracts and owners, in lower case. A word is whatever stands between spaces.
    pub(super) fn words(of: &impl Collection) -> &Postings {
        of.catalogue().words.get_or_init(|| {
            Postings::new(of.size(), |at, add| {
                let patent = of.candidate(at);
                let owners = patent.owners.iter().chain(patent.owners_as_filed).map(String::as_str);
                for text in owners.chain([patent.title, patent.abstract_text]) {
                    text.to_lowercase().split_whitespace().for_each(&mut *add);
                }
            })
        })
    }

    /// In lower case.
    pub(super) fn owners(of: &impl Collection) -> &Postings {
        of.catalogue().owners.get_or_init(|| {
            Postings::new(of.size(), |at, add| {
                let patent = of.candidate(at);
                patent.owners.iter().chain(patent.owners_as_filed).for_each(|name| add(&name.to_lowercase()))
            })
        })
    }

    pub(super) fn classes(of: &impl Collection) -> &Postings {
        of.catalogue().classes.get_or_init(|| {
            Postings::new(of.size(), |at, add| of.candidate(at).classes.iter().for_each(|symbol| add(symbol)))
        })
    }

    /// Ties are in the order of their scores, and then of their numbers.
    pub(super) fn order(of: &impl Collection, horizon: Horizon, sort: SortKey) -> &[u32] {
        of.catalogue().orders[horizon.index()][sort as usize].get_or_init(|| {
            let patent = |at: u32| of.candidate(at as usize);
            let by_score = || Self::order(of, horizon, SortKey::Score).iter().copied();
            match sort {
                SortKey::Score => {
                    let merit = |at| match of.forecast(at as usize, horizon) {
                        Some((score, _)) => score,
                        None => patent(at).citations.map_or(-1.0, |citations| citations as f32),
                    };
                    let mut order: Vec<_> = (0..of.size() as u32).map(|at| (merit(at), at)).collect();
                    order.sort_unstable_by(|a, b| {
                        b.0.total_cmp(&a.0).then_with(|| patent(a.1).patent_id.cmp(patent(b.1).patent_id))
                    });
                    order.into_iter().map(|(_, at)| at).collect()
                }
                SortKey::Granted => {
                    sorted(by_score(), |at| Reverse(Some(i64::from(patent(at).granted.to_epoch_days()))))
                }
                SortKey::Citations => sorted(by_score(), |at| Reverse(patent(at).citations.map(i64::from))),
                SortKey::Title => sorted(by_score(), |at| (false, patent(at).title.to_lowercase())),
                SortKey::Owner => sorted(by_score(), |at| {
                    patent(at)
                        .owners
                        .first()
                        .map_or((true, String::new()), |name| (false, name.to_lowercase()))
                }),
            }
        })
    }
}

fn sorted<K: Ord>(positions: impl Iterator<Item = u32>, key: impl Fn(u32) -> K) -> Vec<u32> {
    let mut positions: Vec<_> = positions.collect();
    positions.sort_by_cached_key(|&at| key(at));
    positions
}

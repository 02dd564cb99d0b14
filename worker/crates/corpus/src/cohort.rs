//! Which patents are compared with each other.

use std::collections::HashMap;

use chrono::Datelike;
use citecast_shared::CohortRule;

use crate::{Patent, Row};

/// A class with fewer grants than this in a period is pooled with the other small ones.
const SMALLEST_CLASS: usize = 50;

/// How close in age the members of a cohort are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Period {
    Year,
    /// For undated totals, in which a few months of age make a difference.
    Quarter,
}

#[derive(Debug, Clone)]
pub struct Cohorts {
    of_row: Vec<u32>,
    members: Vec<Vec<Row>>,
}

impl Cohorts {
    /// `patents` are the first rows of a corpus.
    pub fn new(patents: &[Patent], rule: CohortRule, period: Period) -> Self {
        let keys = || {
            patents.iter().map(|patent| {
                let quarter = (period == Period::Quarter).then(|| patent.granted.quarter());
                let class = patent.class().filter(|_| rule == CohortRule::Class);
                ((patent.granted.year(), quarter), class)
            })
        };
        let mut sizes = HashMap::new();
        for key in keys() {
            *sizes.entry(key).or_insert(0) += 1;
        }
        let mut cohorts = Self { of_row: Vec::with_capacity(patents.len()), members: Vec::new() };
        let mut positions = HashMap::new();
        for (key, row) in keys().zip(0..) {
            let pooled = if sizes[&key] < SMALLEST_CLASS { (key.0, None) } else { key };
            let position = *positions.entry(pooled).or_insert_with(|| {
                cohorts.members.push(Vec::new());
                cohorts.members.len() - 1
            });
            cohorts.members[position].push(Row(row));
            cohorts.of_row.push(position as u32);
        }
        cohorts
    }

    /// The position of the row's cohort in [`Self::members`].
    pub fn of(&self, row: Row) -> u32 {
        self.of_row[row.index()]
    }

    pub fn members(&self) -> &[Vec<Row>] {
        &self.members
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grants(count: usize, day: &str, class: &str) -> Vec<Patent> {
        let patent = Patent::new("1234567".parse().unwrap(), day.parse().unwrap());
        vec![Patent { classes: vec![class.into()], ..patent }; count]
    }

    #[test]
    fn small_classes_are_pooled_within_their_period() {
        let patents = [
            grants(50, "2020-01-07", "G06N3/08"),
            grants(49, "2020-02-04", "A61B5/00"),
            grants(2, "2020-07-07", "H04L9/32"),
            grants(3, "2021-01-05", "G06N3/08"),
        ]
        .concat();
        let sizes = |rule, period| -> Vec<_> {
            Cohorts::new(&patents, rule, period).members().iter().map(Vec::len).collect()
        };
        assert_eq!(sizes(CohortRule::Class, Period::Year), [50, 51, 3]);
        assert_eq!(sizes(CohortRule::Corpus, Period::Year), [101, 3]);
        assert_eq!(sizes(CohortRule::Corpus, Period::Quarter), [99, 2, 3]);
    }
}

//! Which patents an import keeps: `--years`, `--class`, `--portfolio` and `--citations-only`.
//!
//! PatentsView keeps classes and citations in tables of their own. Those are read once beforehand, so
//! that the patents left out never take up memory.

use std::{fs, path::Path};

use chrono::Datelike;
use citecast_shared::PatentNumber;
use foldhash::{HashMap, HashSet};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{
    ImportError, ImportOptions,
    classes::{includes, symbol},
    table::{Role, Table},
    text::Reading,
};
use crate::Patent;

pub(super) const OUTSIDE_CLASS: &str = "outside --class";
/// Enough of a cohort to place its top tenth.
const COHORT_SAMPLE: usize = 200;

/// A primary CPC class, such as `G06`; zeros for a patent that has none.
type Class = [u8; 3];

pub(super) struct Selection<'a> {
    options: &'a ImportOptions,
    /// Empty to keep every class.
    pub classes: Vec<String>,
    /// Patents that a table of classes puts in a wanted one.
    in_class: HashSet<PatentNumber>,
    /// Whether any source has given a class at all.
    pub has_met_classes: bool,
    /// Empty without `--portfolio`.
    pub portfolio: HashSet<PatentNumber>,
    /// The portfolio's citers and the sample of its cohorts.
    around_portfolio: HashSet<PatentNumber>,
}

impl<'a> Selection<'a> {
    pub fn new(options: &'a ImportOptions) -> Result<Self, ImportError> {
        let classes = options.classes.iter().map(|class| {
            symbol(class).ok_or_else(|| {
                ImportError::Option(format!(
                    "--class {class:?} is not a CPC symbol, such as A61, G06N or G06N3/08"
                ))
            })
        });
        Ok(Self {
            options,
            classes: classes.collect::<Result<_, _>>()?,
            in_class: HashSet::default(),
            has_met_classes: false,
            portfolio: options.portfolio.as_deref().map(read_portfolio).transpose()?.unwrap_or_default(),
            around_portfolio: HashSet::default(),
        })
    }

    /// Whether patents of any class and any owner are kept.
    pub fn is_open(&self) -> bool {
        self.classes.is_empty() && self.portfolio.is_empty() && !self.options.citations_only
    }

    /// Whether [`Self::prepare`] reads tables of this role.
    pub fn previews(&self, role: Role) -> bool {
        let for_portfolio = role.lists_classes() || matches!(role, Role::Documents | Role::Citations);
        (role.lists_classes() && !self.classes.is_empty()) || (for_portfolio && !self.portfolio.is_empty())
    }

    /// The tables are in reading order, so classes at issue replace current ones.
    pub fn prepare(&mut self, tables: &[&Table], reading: Reading) -> Result<(), ImportError> {
        let mut primaries = HashMap::<PatentNumber, (Class, bool)>::default();
        let mut years = HashMap::default();
        for table in tables {
            match table.role {
                Role::Documents => {
                    table.each_grant(reading, self.options.date_order, |number, granted| {
                        years.insert(number, granted.year());
                    })?
                }
                Role::Citations => table.each_citation(reading, |citing, cited| {
                    if self.portfolio.contains(&cited) {
                        self.around_portfolio.insert(citing);
                    }
                })?,
                _ => table.each_new_primary(reading, |number, symbol| {
                    let class = symbol.as_bytes().first_chunk().copied().unwrap_or_default();
                    primaries.insert(number, (class, self.wants(symbol)));
                })?,
            }
        }
        let cohort = |number: &PatentNumber| {
            Some((primaries.get(number).map(|&(class, _)| class).unwrap_or_default(), *years.get(number)?))
        };
        let mut cohorts: HashMap<_, _> =
            self.portfolio.iter().filter_map(cohort).map(|key| (key, Vec::new())).collect();
        for number in years.keys() {
            if let Some(members) = cohort(number).and_then(|key| cohorts.get_mut(&key)) {
                members.push(number);
            }
        }
        for mut members in cohorts.into_values() {
            members.sort_by_cached_key(|&number| (lot(number), number));
            self.around_portfolio.extend(members.into_iter().take(COHORT_SAMPLE).cloned());
        }
        self.has_met_classes = !primaries.is_empty();
        self.in_class =
            primaries.into_iter().filter_map(|(number, (_, wanted))| wanted.then_some(number)).collect();
        Ok(())
    }

    fn wants(&self, symbol: &str) -> bool {
        self.classes.iter().any(|class| includes(class, symbol))
    }

    /// Why a patent is left out, if it is. `--class` is matched against `classes`.
    pub fn exclusion(&mut self, patent: &Patent, classes: &[String]) -> Option<&'static str> {
        self.has_met_classes |= !classes.is_empty();
        let is_in_class =
            || self.in_class.contains(&patent.number) || classes.iter().any(|class| self.wants(class));
        let is_near_portfolio = || {
            self.around_portfolio.contains(&patent.number)
                || patent
                    .references
                    .iter()
                    .chain([&patent.number])
                    .any(|number| self.portfolio.contains(number))
        };
        if self.options.citations_only {
            Some("read only for its citations")
        } else if self.options.years.is_some_and(|years| !years.contains(patent.granted.year())) {
            Some("outside --years")
        } else if !self.classes.is_empty() && !is_in_class() {
            Some(OUTSIDE_CLASS)
        } else if !self.portfolio.is_empty() && !is_near_portfolio() {
            Some("outside --portfolio")
        } else {
            None
        }
    }
}

/// A patent's place in a random order that is the same in every run, so that a sample repeats.
fn lot(number: &PatentNumber) -> u64 {
    let mut seed = [0; 32];
    seed.iter_mut().zip(number.as_str().bytes()).for_each(|(slot, byte)| *slot = byte);
    ChaCha8Rng::from_seed(seed).next_u64()
}

/// One number a line. A heading may come first.
fn read_portfolio(path: &Path) -> Result<HashSet<PatentNumber>, ImportError> {
    let file = path.display().to_string();
    let bytes = fs::read(path).map_err(|cause| ImportError::unreadable(&file, cause))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
    let mut numbers = HashSet::default();
    for (entry, line) in text.split(['\n', '\r']).map(|entry| entry.trim().trim_matches('"')).zip(1..) {
        match entry.parse() {
            Ok(number) => numbers.extend([number]),
            Err(_) if entry.is_empty() || (numbers.is_empty() && !entry.contains(char::is_numeric)) => {}
            Err(cause) => return Err(ImportError::unreadable(&file, format!("on line {line}, {cause}"))),
        }
    }
    if numbers.is_empty() {
        Err(ImportError::unreadable(&file, "it lists no patent numbers"))
    } else {
        Ok(numbers)
    }
}

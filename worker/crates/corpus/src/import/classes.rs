//! CPC symbols, and the filter that `--class` asks for.

use citecast_shared::PatentNumber;
use foldhash::HashSet;

use super::ImportError;

/// `G06N 3/08 (EP,US)` and `G06N0003/08` as `G06N3/08`. A section, class or subclass alone is a symbol too.
pub(super) fn symbol(text: &str) -> Option<String> {
    let text = text.split('(').next()?;
    let mut symbol: String = text.split_whitespace().collect();
    symbol.make_ascii_uppercase();
    let group = match symbol.as_bytes() {
        [b'A'..=b'H' | b'Y'] | [b'A'..=b'H' | b'Y', b'0'..=b'9', b'0'..=b'9'] => return Some(symbol),
        [b'A'..=b'H' | b'Y', b'0'..=b'9', b'0'..=b'9', b'A'..=b'Z', group @ ..] => group,
        _ => return None,
    };
    let padding = group.iter().take_while(|&&byte| byte == b'0').count();
    group.iter().all(|byte| byte.is_ascii_digit() || *byte == b'/').then_some(())?;
    symbol.drain(4..4 + padding);
    Some(symbol)
}

/// Each once, in the order first met.
pub(crate) fn distinct(items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    let mut seen = HashSet::default();
    for item in items {
        if !item.is_empty() && seen.insert(item.clone()) {
            kept.push(item);
        }
    }
    kept
}

pub(super) struct ClassFilter {
    /// Empty to keep everything.
    wanted: Vec<String>,
    /// Patents that a table of classes puts in a wanted one.
    pub members: HashSet<PatentNumber>,
    /// Whether any source has given a class at all.
    pub has_met_any: bool,
}

impl ClassFilter {
    pub fn new(classes: &[String]) -> Result<Self, ImportError> {
        let wanted = classes.iter().map(|class| {
            symbol(class).ok_or_else(|| {
                ImportError::Option(format!(
                    "--class {class:?} is not a CPC symbol, such as A61, G06N or G06N3/08"
                ))
            })
        });
        Ok(Self {
            wanted: wanted.collect::<Result<_, _>>()?,
            members: HashSet::default(),
            has_met_any: false,
        })
    }

    pub fn keeps_all(&self) -> bool {
        self.wanted.is_empty()
    }

    pub fn wants(&self, symbol: &str) -> bool {
        self.wanted.iter().any(|wanted| {
            // G06N3 takes G06N3/08 and not G06N30/00.
            let is_main_group = wanted.len() > 4 && !wanted.contains('/');
            symbol
                .strip_prefix(wanted)
                .is_some_and(|rest| !is_main_group || rest.is_empty() || rest.starts_with('/'))
        })
    }

    pub fn keeps(&mut self, number: &PatentNumber, symbols: &[String]) -> bool {
        self.has_met_any |= !symbols.is_empty();
        self.keeps_all() || self.members.contains(number) || symbols.iter().any(|symbol| self.wants(symbol))
    }
}

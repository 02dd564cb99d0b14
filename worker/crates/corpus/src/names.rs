//! One spelling for each owner and inventor, so that a new grant joins their earlier ones.
//!
//! Sources disagree: `VMware, Inc.` in a weekly file is `VMWARE LLC` in PatentsView. Each name joins the
//! first earlier one that it matches, which nothing later can change, so the time rules hold. People are shown
//! the commonest spelling, because the earliest may be a typing mistake.

use foldhash::HashMap;
use icu_normalizer::DecomposingNormalizerBorrowed;

use crate::{Patent, import::distinct};

/// Without their dots. They are dropped only from a name's end, since `AG` or `SAS` may begin one.
const LEGAL_FORMS: &str = "ab ag aktiebolag aktiengesellschaft aps as bv co company corp corporation gmbh inc \
    incorporated kabushiki kaisha kg kgaa kk limited llc llp lp ltd na nv oy oyj plc pte pty publ sa sarl sas se spa srl";
const OPENINGS: [&str; 3] = ["the", "kabushiki", "kaisha"];
/// A letter more or less in a word this long is a slip. In a shorter one it is not: Shanxi and Shaanxi.
const LONG_WORD: usize = 9;

pub(crate) struct Names {
    owners: Spellings,
    inventors: Spellings,
}

impl Names {
    /// `patents` are in grant order.
    pub fn of<'a>(patents: impl Iterator<Item = &'a Patent>) -> Self {
        let mut names = Self { owners: Spellings::default(), inventors: Spellings::default() };
        for patent in patents {
            patent.owners.iter().for_each(|name| names.owners.meet(name, organisation));
            patent.inventors.iter().for_each(|name| names.inventors.meet(name, person));
        }
        names
    }

    /// For a patent that has been met. Returns its owners as the source gave them, if they have changed.
    pub fn unify(&self, patent: &mut Patent) -> Option<Vec<String>> {
        if let Some(party) = patent.owner().map(|name| self.owners.party(name)) {
            patent.earliest_owner_name =
                (party.earliest != party.commonest).then(|| party.earliest.as_str().into());
        }
        self.inventors.respell(&mut patent.inventors);
        self.owners.respell(&mut patent.owners)
    }
}

/// What is left of a name once the ways of writing it are set aside.
struct Key {
    whole: String,
    /// The same, less one letter of a long word.
    shortened: Vec<String>,
}

/// One owner or inventor.
struct Party {
    earliest: String,
    commonest: String,
    uses_of_commonest: u32,
}

/// The maps lead to positions in `parties`.
#[derive(Default)]
struct Spellings {
    parties: Vec<Party>,
    /// With how often it was written so.
    as_written: HashMap<String, (usize, u32)>,
    whole: HashMap<String, usize>,
    shortened: HashMap<String, usize>,
}

impl Spellings {
    fn meet(&mut self, name: &str, key: fn(&str) -> Key) {
        if !self.as_written.contains_key(name) {
            let place = self.place(name, key(name));
            self.as_written.insert(name.to_owned(), (place, 0));
        }
        let (place, uses) = self.as_written.get_mut(name).expect("it has just been added");
        *uses += 1;
        let party = &mut self.parties[*place];
        if *uses > party.uses_of_commonest {
            party.uses_of_commonest = *uses;
            name.clone_into(&mut party.commonest);
        }
    }

    fn place(&mut self, name: &str, Key { whole, shortened }: Key) -> usize {
        let known = (self.whole.get(&whole))
            .or_else(|| self.shortened.get(&whole))
            .or_else(|| shortened.iter().find_map(|key| self.whole.get(key)));
        known.copied().unwrap_or_else(|| {
            let place = self.parties.len();
            self.parties.push(Party {
                earliest: name.to_owned(),
                commonest: String::new(),
                uses_of_commonest: 0,
            });
            self.whole.insert(whole, place);
            shortened.into_iter().for_each(|key| _ = self.shortened.entry(key).or_insert(place));
            place
        })
    }

    fn party(&self, name: &str) -> &Party {
        &self.parties[self.as_written[name].0]
    }

    fn respell(&self, names: &mut Vec<String>) -> Option<Vec<String>> {
        let unified: Vec<_> = names.iter().map(|name| &self.party(name).commonest).collect();
        unified
            .iter()
            .copied()
            .ne(names.iter())
            .then(|| std::mem::replace(names, distinct(unified.into_iter().cloned())))
    }
}

/// People's names are short and shared, so every letter and initial counts.
fn person(name: &str) -> Key {
    Key { whole: words(name).concat(), shortened: Vec::new() }
}

fn organisation(name: &str) -> Key {
    let mut all = words(name);
    all.retain(|word| word != "and");
    let mut words = all.as_slice();
    while let [first, rest @ ..] = words
        && !rest.is_empty()
        && OPENINGS.contains(&first.as_str())
    {
        words = rest;
    }
    while let [rest @ .., last] = words
        && !rest.is_empty()
        && LEGAL_FORMS.split(' ').any(|form| form == last)
    {
        words = rest;
    }
    let (whole, mut shortened, mut start) = (words.concat(), Vec::new(), 0);
    for word in words {
        if words.len() > 1 && word.len() >= LONG_WORD && word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            shortened.extend((start..start + word.len()).map(|at| [&whole[..at], &whole[at + 1..]].concat()));
        }
        start += word.len();
    }
    Key { whole: if whole.is_empty() { name.to_owned() } else { whole }, shortened }
}

/// In lower case, without accents or dots.
fn words(name: &str) -> Vec<String> {
    let mut plain = DecomposingNormalizerBorrowed::new_nfkd().normalize(name).to_lowercase();
    plain.retain(|c| c != '.' && !('\u{300}'..='\u{36f}').contains(&c));
    plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_one(key: fn(&str) -> Key, a: &str, b: &str) -> bool {
        let [forwards, backwards] = [[a, b], [b, a]].map(|[first, second]| {
            let mut spellings = Spellings::default();
            [first, second].iter().for_each(|name| spellings.meet(name, key));
            spellings.parties.len() == 1
        });
        assert_eq!(forwards, backwards, "{a} and {b}");
        forwards
    }

    #[test]
    fn ways_of_writing_one_owner_agree() {
        for (a, b) in [
            ("Erewhon Pumps, Inc.", "EREWHON PUMPS LLC"),
            ("The Zenda & Laputa Company", "Zenda and Laputa Co."),
            ("Kabushiki Kaisha Lilliput", "Lilliput K.K."),
            ("Société Lyonesse S.A.", "SOCIETE LYONESSE"),
            ("Barsoom-Werke GmbH & Co. KG", "Barsoom Werke"),
            ("Ruritania Instruments N.V.", "RURITANIA INSTRUMMENTS NV"),
        ] {
            assert!(are_one(organisation, a, b), "{a} and {b}");
        }
    }

    #[test]
    fn other_owners_stay_apart() {
        for (a, b) in [
            ("AG Pumps", "SE Pumps"),
            ("Zenda Normal University", "Zeenda Normal University"),
            ("Brobdingnag Holdings I", "Brobdingnag Holdings II"),
            ("Brobdingnag", "Brobdingnags"),
            ("Erewhon Pumps", "Erewhon Pumps Europe"),
            ("Limited", "Inc."),
        ] {
            assert!(!are_one(organisation, a, b), "{a} and {b}");
        }
    }

    #[test]
    fn an_initial_tells_inventors_apart() {
        assert!(are_one(person, "Inès-Mei J. Notional", "INES MEI J NOTIONAL"));
        assert!(!are_one(person, "Ada J. Notional", "Ada K. Notional"));
    }
}

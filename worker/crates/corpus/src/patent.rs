//! A patent's own record, as printed on the day of grant.

use chrono::NaiveDate;
use citecast_shared::{PatentNumber, RelatedFiling};

/// Missing facts are empty or `None`.
#[derive(Debug, Clone, PartialEq)]
pub struct Patent {
    pub number: PatentNumber,
    pub granted: NaiveDate,
    pub filed: Option<NaiveDate>,
    /// The earliest filing whose priority it claims.
    pub priority: Option<NaiveDate>,
    pub title: String,
    pub abstract_text: String,
    /// CPC symbols without spaces, such as `G06N3/08`; the primary one first.
    pub classes: Vec<String>,
    /// In a corpus, owners and inventors have their commonest spelling, which later grants may change.
    pub owners: Vec<String>,
    /// Set by a corpus, where it differs from the first owner's name. It is not stored.
    pub earliest_owner_name: Option<Box<str>>,
    pub inventors: Vec<String>,
    pub claims: Vec<String>,
    pub claim_count: Option<u32>,
    /// Empty unless the import asked for descriptions.
    pub description: String,
    /// The patents it cites, whether or not they are in the corpus.
    pub references: Vec<PatentNumber>,
    /// Those of `references` that the examiner added.
    pub examiner_references: Vec<PatentNumber>,
    /// The numbers under which it was published before grant. Citing one of them cites this patent.
    pub earlier_publications: Vec<PatentNumber>,
    /// Its parents, provisionals and priority filings.
    pub related: Vec<RelatedFiling>,
    /// Of unit length. Empty unless the import brought ready-made vectors, which stand in for the encoder's.
    pub vector: Vec<f32>,
}

impl Patent {
    /// A record with nothing but its number and date.
    pub fn new(number: PatentNumber, granted: NaiveDate) -> Self {
        Self {
            number,
            granted,
            filed: None,
            priority: None,
            title: String::new(),
            abstract_text: String::new(),
            classes: Vec::new(),
            owners: Vec::new(),
            earliest_owner_name: None,
            inventors: Vec::new(),
            claims: Vec::new(),
            claim_count: None,
            description: String::new(),
            references: Vec::new(),
            examiner_references: Vec::new(),
            earlier_publications: Vec::new(),
            related: Vec::new(),
            vector: Vec::new(),
        }
    }

    /// What the encoder reads.
    pub fn text(&self) -> String {
        let parts = [self.title.as_str(), self.abstract_text.as_str()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(". ")
    }

    /// The primary CPC class, such as `G06`.
    pub fn class(&self) -> Option<&str> {
        self.classes.first()?.get(..3)
    }

    /// The primary CPC subclass, such as `G06N`.
    pub fn subclass(&self) -> Option<&str> {
        self.classes.first()?.get(..4)
    }

    pub fn owner(&self) -> Option<&str> {
        self.owners.first().map(String::as_str)
    }

    /// The first owner as its earliest grant spelled it. A model that reads the name's letters reads these.
    pub fn lasting_owner_name(&self) -> Option<&str> {
        self.earliest_owner_name.as_deref().or(self.owner())
    }
}

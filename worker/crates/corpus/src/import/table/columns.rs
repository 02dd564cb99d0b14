//! The header names under which sources list each field.

use csv::StringRecord;

use super::Table;
use crate::ImportError;

macro_rules! fields {
    ($($field:ident $option:literal: $names:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Field { $($field),* }

        /// Each field, its name in `--column`, and its header names as [`key`]s, the most telling first.
        const FIELDS: &[(Field, &str, &str)] = &[$((Field::$field, $option, $names)),*];
    };
}

fields! {
    Number "number": "patentid patentnumber patentno displaykey publicationnumber publicationno pubno pubnumber \
        documentnumber docnumber grantnumber pgpubid patent publication pn number id";
    Office "office": "jurisdiction countrycode authority";
    Kind "kind": "kind kindcode";
    DocumentType "type": "documenttype publicationtype type";
    Granted "granted": "patentdate grantdate granted dategranted dateofgrant granteddate issuedate issued dateissued";
    Published "date": "publicationdate datepublished publisheddate published pubdate date";
    Year "year": "publicationyear grantyear";
    Filed "filed": "filingdate filed applicationdate filingcreationdate datefiled fileddate appdate \
        biblioapplicationreferencedate";
    Priority "priority": "earliestprioritydate earliestpriority prioritydate priority \
        bibliopriorityclaimsearliestclaimdate";
    Title "title": "patenttitle title inventiontitle applicationtitle titleenglish englishtitle \
        biblioinventiontitletext";
    Abstract "abstract": "patentabstract abstract abstracttext applicationabstract abstractenglish englishabstract";
    Claims "claims": "claims claimstext claimsclaimsclaimtext";
    ClaimCount "claim-count": "numclaims claimcount claimscount numberofclaims";
    Description "description": "description descriptiontext";
    Classes "classes": "cpcclassifications cpc cpcs cpccodes cpcclasses cpcclass cpcsubclassids cpcsubclass classes \
        biblioclassificationscpcclassificationssymbol ipcrclassifications ipc ipcr ipccodes \
        biblioclassificationsipcrclassificationssymbol class";
    Owners "owners": "assignee assignees originalassignee assigneename applicants applicant \
        bibliopartiesapplicantsextractednamevalue owners owner";
    Inventors "inventors": "inventors inventor inventorauthor inventorname inventornames \
        bibliopartiesinventorsextractednamevalue";
    References "references": "references citedpatents backwardcitations \
        biblioreferencescitedcitationspatcitdocumentid";
    CitedBy "cited-by": "citedbypatentcount patentnumtimescitedbyuspatents citedbycount citedcount timescited \
        forwardcitationcount forwardcitations citationcount citedby citations bibliocitedbypatentcount";
    Family "family": "familynumber familyid docdbfamilyid simplefamilyid family simplefamilymembers \
        familiessimplefamilymemberslensid";
    Status "status": "legalstatus status legalstatuspatentstatus";
    Withdrawn "withdrawn": "withdrawn";
    Citing "citing": "citing citingpatent citingpatentid citingpatentnumber citingnumber citingid";
    Cited "cited": "citationpatentid citationdocumentnumber cited citedpatent citedpatentid citedpatentnumber \
        citednumber citedid";
    CitingDate "citing-date": "citingdate citinggrantdate citingpatentdate";
    Category "category": "citationcategory byexaminer examiner category";
}

/// Columns shown in an error.
const MOST_SHOWN: usize = 12;

/// A name without its case, spaces and punctuation, so that `Patent ID` is `patent_id`.
fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The user's own `--column` choices.
pub(in crate::import) struct Columns(Vec<(Field, String)>);

impl Columns {
    pub fn new(choices: &[String]) -> Result<Self, ImportError> {
        let choices = choices.iter().map(|choice| {
            let parsed = choice.split_once('=').and_then(|(option, name)| {
                let (field, ..) = FIELDS.iter().find(|(_, known, _)| key(known) == key(option))?;
                Some((*field, name.to_owned()))
            });
            parsed.ok_or_else(|| {
                let fields = FIELDS.iter().map(|(_, option, _)| *option).collect::<Vec<_>>().join(", ");
                ImportError::Option(format!("--column {choice:?} is not FIELD=NAME; the fields are {fields}"))
            })
        });
        choices.collect::<Result<_, _>>().map(Self)
    }

    /// A choice that matches no table is a typing mistake, and the field would silently stay empty.
    pub fn require_used<'a>(
        &self,
        tables: impl Iterator<Item = &'a Table> + Clone,
    ) -> Result<(), ImportError> {
        let Some((_, name)) =
            self.0.iter().find(|(_, name)| !tables.clone().any(|t| t.header.has(&key(name))))
        else {
            return Ok(());
        };
        let shown =
            tables.take(1).map(|table| format!("; {} has {}", table.input.name, table.header.shown()));
        Err(ImportError::Option(format!(
            "--column names {name:?}, which no table has{}",
            String::from_iter(shown)
        )))
    }
}

pub(super) struct Header {
    names: StringRecord,
    keys: Vec<String>,
    /// For each field, the columns that may hold it, the best first.
    positions: Vec<Vec<usize>>,
}

impl Header {
    pub fn new(names: &StringRecord, chosen: &Columns) -> Self {
        let keys: Vec<_> = names.iter().map(key).collect();
        let position = |name: &str| keys.iter().position(|key| key == name);
        let chosen: Vec<_> =
            chosen.0.iter().filter_map(|(field, name)| Some((*field, position(&key(name))?))).collect();
        let positions = FIELDS.iter().map(|&(field, _, known)| {
            if let Some(&(_, position)) = chosen.iter().find(|(choice, _)| *choice == field) {
                return vec![position];
            }
            let found = known.split_whitespace().filter_map(position);
            // Where the first column is empty, IPC stands in for CPC and the owner for the applicant.
            let most = if matches!(field, Field::Classes | Field::Owners) { usize::MAX } else { 1 };
            found.filter(|position| chosen.iter().all(|(_, taken)| taken != position)).take(most).collect()
        });
        Self { names: names.clone(), positions: positions.collect(), keys }
    }

    pub fn positions(&self, field: Field) -> &[usize] {
        &self.positions[field as usize]
    }

    pub fn holds(&self, field: Field) -> bool {
        !self.positions(field).is_empty()
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.keys.iter().position(|known| known == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    pub fn width(&self) -> usize {
        self.keys.len()
    }

    /// Whether a row repeats the header, as happens when exports are joined end to end.
    pub fn is(&self, cells: &StringRecord) -> bool {
        cells.as_slice().trim_start_matches('\u{feff}') == self.names.as_slice()
    }

    /// Higher for a row that looks more like a header.
    pub fn likeness(&self) -> (usize, usize) {
        let known = self.positions.iter().filter(|positions| !positions.is_empty()).count();
        (known, self.keys.iter().filter(|key| key.starts_with(char::is_alphabetic) && key.len() < 40).count())
    }

    /// What keeps this from being a table of patents, and how to mend it.
    pub fn lack(&self) -> String {
        let needed = [
            (self.holds(Field::Number), "number"),
            (self.holds(Field::Granted) || self.holds(Field::Published), "date"),
            (self.holds(Field::Title) || self.holds(Field::Abstract), "title"),
        ];
        let missing: Vec<_> =
            needed.into_iter().filter(|(held, _)| !held).map(|(_, option)| option).collect();
        let options: Vec<_> = missing.iter().map(|option| format!("--column {option}=NAME")).collect();
        format!(
            "it has no column for the patent's {}. It has {}; name the right one with {}",
            missing.join(" or "),
            self.shown(),
            options.join(" ")
        )
    }

    fn shown(&self) -> String {
        let names = self.names.iter().take(MOST_SHOWN).map(|name| format!("{:?}", format!("{name:.40}")));
        let more = (self.width() > MOST_SHOWN).then(|| format!("and {} more", self.width() - MOST_SHOWN));
        names.chain(more).collect::<Vec<_>>().join(", ")
    }
}

//! Grants in the Automated Patent System's text: a section's name alone on a line, then its fields,
//! each a key in the first four columns and a value that may run on over indented lines.

use citecast_shared::{RelatedFiling, Relation};

use super::{Fault, day, early_ipc, filing, new_record, party, relate};
use crate::{
    import::text::{distinct, tidy},
    record::Record,
};

struct Field<'a> {
    section: &'a str,
    /// Tells one section from the next of the same name.
    section_line: usize,
    key: &'a str,
    value: String,
}

pub(super) fn record(source: &str, descriptions: bool) -> Result<Record, Fault> {
    let fields = fields(source, descriptions);
    let within = |sections: &'static [&str]| fields.iter().filter(|field| sections.contains(&field.section));
    let all = |sections, key| {
        within(sections).filter(move |field| field.key == key).map(|field| field.value.as_str())
    };
    let front = |key| all(&["PATN"], key).next().unwrap_or_default();
    let prose =
        |sections| tidy(&within(sections).map(|field| field.value.as_str()).collect::<Vec<_>>().join(" "));
    let names = |sections| {
        distinct(all(sections, "NAM").map(|name| match name.split_once(';') {
            Some((last, first)) => party("", first, last),
            None => tidy(name),
        }))
    };
    // The ninth character is a check digit.
    let mut record = new_record(front("WKU").get(..8).unwrap_or_default(), front("ISD"))?;
    let patent = &mut record.patent;
    patent.filed = day(front("APD"));
    relate(patent, fields.chunk_by(|a, b| a.section_line == b.section_line).filter_map(related_filing));
    patent.title = tidy(front("TTL"));
    patent.abstract_text = prose(&["ABST"]);
    patent.description = prose(&DESCRIPTION);
    patent.claim_count = front("NCL").parse().ok();
    patent.classes = distinct(all(&["CLAS"], "ICL").filter_map(early_ipc));
    patent.owners = names(&["ASSG"]);
    patent.inventors = names(&["INVT"]);
    patent.references = all(&["UREF"], "PNO").filter_map(|number| number.parse().ok()).collect();
    for field in within(&["CLMS", "DCLM"]).filter(|field| field.key != "STM") {
        match patent.claims.last_mut() {
            _ if field.key == "NUM" => patent.claims.push(String::new()),
            Some(claim) => *claim = tidy(&format!("{claim} {}", field.value)),
            None => patent.claims.push(tidy(&field.value)),
        }
    }
    patent.claims.retain(|claim| !claim.is_empty());
    Ok(record)
}

fn related_filing(section: &[Field]) -> Option<RelatedFiling> {
    let relation = match section[0].section {
        "PRIR" => Relation::Priority,
        "RLAP" => Relation::Parent,
        "REIS" => Relation::Reissue,
        _ => return None,
    };
    let value = |key| section.iter().find(|field| field.key == key).map_or("", |field| field.value.as_str());
    // A country's code may be padded with an X.
    let office = value("CNT").get(..2).unwrap_or_default();
    Some(filing(relation, office, value("APN"), value("APD"), value("PNO")))
}

const DESCRIPTION: [&str; 5] = ["PARN", "GOVT", "BSUM", "DRWD", "DETD"];

fn fields(source: &str, descriptions: bool) -> Vec<Field<'_>> {
    let (mut fields, mut section, mut section_line) = (Vec::<Field>::new(), "", 0);
    for (place, line) in source.lines().enumerate() {
        let (key, value) = line.split_at_checked(4).unwrap_or((line, ""));
        let (key, value) = (key.trim(), value.trim());
        if key.len() == 4 && value.is_empty() {
            (section, section_line) = (key, place);
        } else if !descriptions && DESCRIPTION.contains(&section) {
            continue;
        } else if !key.is_empty() {
            fields.push(Field { section, section_line, key, value: value.to_owned() });
        } else if let Some(field) = fields.last_mut().filter(|_| !value.is_empty()) {
            field.value.push(' ');
            field.value.push_str(value);
        }
    }
    fields
}

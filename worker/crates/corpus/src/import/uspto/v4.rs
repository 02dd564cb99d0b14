//! Grants and applications in XML 4.0 to 4.7. Several elements gained a `us-` prefix in 2013.

use citecast_shared::{RelatedFiling, Relation};

use super::{Fault, day, early_ipc, element::Element, filing, new_record, party, relate};
use crate::{
    import::{
        classes::symbol,
        text::{distinct, tidy},
    },
    record::Record,
};

pub(super) fn record(root: Element) -> Result<Record, Fault> {
    let front = root.all(&["us-bibliographic-data-grant", "us-bibliographic-data-application"]).next();
    let front = front.ok_or("no front page")?;
    let published = |name| front.text(&["publication-reference", name]);
    let mut record = new_record(published("doc-number"), published("date"))?;
    for citation in front.all(&["us-citation", "citation"]) {
        if citation.text(&["patcit", "country"]).trim() == "US"
            && let Ok(cited) = citation.text(&["patcit", "doc-number"]).parse()
        {
            record.cite(cited, citation.text(&["category"]).contains("examiner"));
        }
    }
    let patent = &mut record.patent;
    patent.filed = day(front.text(&["application-reference", "date"]));
    relate(patent, related_filings(front));
    patent.title = tidy(front.text(&["invention-title"]));
    patent.abstract_text = tidy(root.text(&["abstract"]));
    patent.description = tidy(root.text(&["description"]));
    patent.claims = root.all(&["claim"]).map(|claim| tidy(claim.text(&[]))).collect();
    patent.claim_count = front.text(&["number-of-claims"]).trim().parse().ok();
    patent.classes = classes(front);
    patent.owners = parties(front, &["assignee"]);
    // Until 2012 the applicants were the inventors; since then they may be the company.
    patent.inventors = parties(front, &["inventor", "applicant"]);
    if patent.owners.is_empty() {
        patent.owners =
            distinct(front.all(&["us-applicant"]).map(|applicant| tidy(applicant.text(&["orgname"]))));
    }
    let publications = front.all(&["related-publication"]);
    patent.earlier_publications = publications.filter_map(|p| p.text(&["doc-number"]).parse().ok()).collect();
    Ok(record)
}

const RELATIONS: [(&str, Relation); 12] = [
    ("continuation", Relation::Continuation),
    ("continuation-in-part", Relation::ContinuationInPart),
    ("division", Relation::Division),
    ("reissue", Relation::Reissue),
    ("us-divisional-reissue", Relation::Reissue),
    ("continuing-reissue", Relation::Reissue),
    ("substitution", Relation::Parent),
    ("addition", Relation::Parent),
    ("reexamination", Relation::Parent),
    ("us-provisional-application", Relation::Provisional),
    ("pct-or-regional-filing-data", Relation::International),
    ("priority-claim", Relation::Priority),
];

/// In each element the earlier filing comes first. A chain of parents has an element for each step.
fn related_filings(front: Element) -> impl Iterator<Item = RelatedFiling> {
    front.all_among(&RELATIONS).map(|(element, relation)| {
        let earlier = element.find(&["document-id"]).unwrap_or(element);
        let [office, number, date] = ["country", "doc-number", "date"].map(|part| earlier.text(&[part]));
        filing(relation, office, number, date, element.text(&["parent-grant-document", "doc-number"]))
    })
}

fn parties(front: Element, names: &[&str]) -> Vec<String> {
    distinct(
        front
            .all(names)
            .map(|p| party(p.text(&["orgname"]), p.text(&["first-name"]), p.text(&["last-name"]))),
    )
}

/// CPC where there is any, which is from 2013, and otherwise IPC, which shares its subclasses.
fn classes(front: Element) -> Vec<String> {
    let in_parts = |list, item| {
        let symbols = front
            .find(&[list])?
            .all(&[item])
            .filter_map(|class| {
                let [section, class, subclass, group, subgroup] =
                    ["section", "class", "subclass", "main-group", "subgroup"]
                        .map(|part| class.text(&[part]));
                symbol(&format!("{section}{class}{subclass}{group}/{subgroup}"))
            })
            .collect::<Vec<_>>();
        Some(distinct(symbols))
    };
    in_parts("classifications-cpc", "classification-cpc")
        .or_else(|| in_parts("classifications-ipcr", "classification-ipcr"))
        .unwrap_or_else(|| {
            // A cited patent's classes use the same element, further down.
            let own = front.children("classification-ipc");
            let symbols = own.flat_map(|list| list.all(&["main-classification", "further-classification"]));
            distinct(symbols.filter_map(|class| early_ipc(class.text(&[]))))
        })
}

//! Grants and applications in XML 4.0 to 4.7. Several elements gained a `us-` prefix in 2013.

use super::{Fault, day, earliest, early_ipc, element::Element, new_record, party};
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
    let earlier_filings = front.all(&["priority-claim", "parent-doc", "us-provisional-application"]);
    patent.priority = earliest(earlier_filings.map(|filing| filing.text(&["date"])));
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

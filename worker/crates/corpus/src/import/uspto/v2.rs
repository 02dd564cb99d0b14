//! Grants in XML 2.5, whose elements are named by WIPO's numbers for the parts of a front page.

use citecast_shared::{RelatedFiling, Relation};

use super::{Fault, day, early_ipc, element::Element, filing, new_record, party, relate};
use crate::{
    import::text::{distinct, tidy},
    record::Record,
};

pub(super) fn record(root: Element) -> Result<Record, Fault> {
    let front = root.find(&["SDOBI"]).ok_or("no front page")?;
    let mut record = new_record(front.text(&["B110"]), front.text(&["B140"]))?;
    for citation in front.all(&["B561"]) {
        if matches!(citation.text(&["DOC", "CTRY"]).trim(), "" | "US")
            && let Ok(cited) = citation.text(&["DOC", "DNUM"]).parse()
        {
            record.cite(cited, citation.find(&["CITED-BY-EXAMINER"]).is_some());
        }
    }
    let parties = |name| {
        distinct(front.all(&[name]).map(|p| party(p.text(&["ONM"]), p.text(&["FNM"]), p.text(&["SNM"]))))
    };
    let patent = &mut record.patent;
    patent.filed = day(front.text(&["B220"]));
    relate(patent, related_filings(front));
    patent.title = tidy(front.text(&["B540"]));
    patent.abstract_text = tidy(root.text(&["SDOAB"]));
    patent.description = tidy(root.text(&["SDODE"]));
    patent.claims = root.all(&["CLM"]).map(|claim| tidy(claim.text(&[]))).collect();
    patent.claim_count = front.text(&["B577"]).trim().parse().ok();
    patent.classes = distinct(front.all(&["B511", "B512"]).filter_map(|class| early_ipc(class.text(&[]))));
    patent.owners = parties("B731");
    patent.inventors = parties("B721");
    Ok(record)
}

const RELATIONS: [(&str, Relation); 10] = [
    ("B300", Relation::Priority),
    ("B610", Relation::Parent),
    ("B620", Relation::Division),
    ("B631", Relation::Continuation),
    ("B632", Relation::ContinuationInPart),
    ("B633", Relation::Reissue),
    ("B640", Relation::Reissue),
    ("B660", Relation::Parent),
    ("B680US", Relation::Provisional),
    ("B861", Relation::International),
];

fn related_filings(front: Element) -> impl Iterator<Item = RelatedFiling> {
    front.all_among(&RELATIONS).map(|(element, relation)| {
        let earlier = element.find(&["PDOC"]).unwrap_or(element);
        let [office, number, date] = ["CTRY", "DNUM", "DATE"].map(|part| earlier.text(&[part]));
        filing(relation, office, number, date, element.text(&["PPUB", "DNUM"]))
    })
}

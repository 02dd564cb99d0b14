//! Grants in XML 2.5, whose elements are named by WIPO's numbers for the parts of a front page.

use super::{Fault, day, earliest, early_ipc, element::Element, new_record, party};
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
    patent.priority = earliest(front.all(&["B320", "PDOC", "B680US"]).map(|filing| filing.text(&["DATE"])));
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

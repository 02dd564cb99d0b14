//! Remembers how far the data reached when this browser last made a decision.

use chrono::NaiveDate;

use crate::browser;

const LATEST: &str = "reviewed-until";
/// Kept so that "new" still means the same after the first decision on the new grants.
const PREVIOUS: &str = "reviewed-until-before";

fn remembered(name: &str) -> Option<NaiveDate> {
    browser::preference(name)?.parse().ok()
}

pub(super) fn note(last_grant: NaiveDate) {
    if let Some(latest) = remembered(LATEST).filter(|&latest| latest < last_grant) {
        browser::set_preference(PREVIOUS, &latest.to_string());
    }
    browser::set_preference(LATEST, &last_grant.to_string());
}

/// The first grant date that the last review could not have covered.
pub fn new_since(last_grant: NaiveDate) -> Option<NaiveDate> {
    [LATEST, PREVIOUS].into_iter().filter_map(remembered).find(|&seen| seen < last_grant)?.succ_opt()
}

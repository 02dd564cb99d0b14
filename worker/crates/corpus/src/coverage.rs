//! The stretches of time whose citing patents have been read.
//!
//! The cut-off is the end of the longest stretch, not the newest citation: one recent weekly file
//! added to older tables must not make the years between them look like years without citations.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

/// Grants come out weekly, so anything longer is a missing week.
const LONGEST_PAUSE_DAYS: i64 = 10;

/// First and last days, oldest first, with a gap between each and the next.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Coverage(Vec<(NaiveDate, NaiveDate)>);

impl Coverage {
    pub fn add(&mut self, first: NaiveDate, last: NaiveDate) {
        self.0.push((first, last));
        self.0.sort_unstable();
        self.0.dedup_by(|later, earlier| {
            let joins = (later.0 - earlier.1).num_days() <= LONGEST_PAUSE_DAYS;
            if joins {
                earlier.1 = earlier.1.max(later.1);
            }
            joins
        });
    }

    pub fn longest(&self) -> Option<(NaiveDate, NaiveDate)> {
        self.0.iter().copied().max_by_key(|(first, last)| *last - *first)
    }

    /// The first day covered after the gap that follows `day`.
    pub fn resumes_after(&self, day: NaiveDate) -> Option<NaiveDate> {
        self.0.iter().map(|&(first, _)| first).find(|&first| first > day)
    }
}

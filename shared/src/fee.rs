//! US maintenance fees, computed from the grant date alone (35 U.S.C. 41(b)).

use chrono::{Months, NaiveDate};

use crate::PatentNumber;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MaintenanceFee {
    /// 3.5, 7.5 or 11.5 years after grant.
    pub due: NaiveDate,
    /// The last day of the six months in which it can still be paid, with a surcharge.
    pub grace_ends: NaiveDate,
}

impl MaintenanceFee {
    /// The first fee that can still be paid on `today`. Only utility patents have one here: designs and
    /// plants pay none, and a reissue follows its original's date.
    pub fn next(number: &PatentNumber, granted: NaiveDate, today: NaiveDate) -> Option<Self> {
        if !number.as_str().bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let after = |months| granted.checked_add_months(Months::new(months));
        [42, 90, 138]
            .into_iter()
            .filter_map(|months| Some(Self { due: after(months)?, grace_ends: after(months + 6)? }))
            .find(|fee| today <= fee.grace_ends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(number: &str, today: &str) -> Option<String> {
        let fee = MaintenanceFee::next(
            &number.parse().unwrap(),
            "2016-02-09".parse().unwrap(),
            today.parse().unwrap(),
        )?;
        Some(format!("{} {}", fee.due, fee.grace_ends))
    }

    #[test]
    fn a_fee_stays_next_until_its_grace_ends() {
        assert_eq!(next("9000001", "2020-02-09").unwrap(), "2019-08-09 2020-02-09");
        assert_eq!(next("9000001", "2020-02-10").unwrap(), "2023-08-09 2024-02-09");
        assert_eq!(next("9000001", "2028-02-10"), None);
    }

    #[test]
    fn designs_pay_none() {
        assert_eq!(next("D700001", "2017-01-01"), None);
    }
}

//! Patent numbers: one value for every usual spelling, so that sources merge by it.

use std::{fmt, str::FromStr};

use ecow::{EcoString, eco_format};
use serde::{Deserialize, Serialize};

/// The number of a grant or of a published application.
///
/// | Document | Read from | Kept as |
/// |---|---|---|
/// | US grant | `US 9,254,383 B2`, `US-9254383-B2`, `09254383` | `9254383` |
/// | Design, reissue, plant | `USD712345S1`, `RE045123`, `PP12,345` | `D712345`, `RE45123`, `PP12345` |
/// | US application | `US 2015/0112182 A1`, `US-2015112182-A1` | `20150112182` |
/// | Another office | `EP 22032 B1`, `WO 2012/154208 A2` | `EP0022032B1`, `WO2012154208A2` |
///
/// US numbers are spelled as in PatentsView. Other offices keep the kind code, because they give
/// an application and its grant the same number.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema), schema(value_type = String))]
#[serde(into = "String", try_from = "String")]
pub struct PatentNumber(EcoString);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a patent number, such as 9254383, US 9,254,383 B2 or EP0022032B1")]
pub struct InvalidNumber(String);

/// No office's numbers start this way.
const INVENTED: &str = "DEMO";
const US_SERIES: [&str; 8] = ["", "D", "RE", "PP", "H", "T", "X", "RX"];
const GRANT_DIGITS: usize = 8;
const APPLICATION_DIGITS: usize = 11;
const LONGEST: usize = 24;

impl PatentNumber {
    /// The number of a made-up patent, such as `DEMO100234`.
    pub fn invented(serial: u32) -> Self {
        Self(eco_format!("{INVENTED}{serial}"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_invented(&self) -> bool {
        self.0.starts_with(INVENTED)
    }

    /// The issuing office, such as `US` or `EP`. Invented patents have none.
    pub fn office(&self) -> Option<&str> {
        let (prefix, _) = split_letters(&self.0);
        (!self.is_invented()).then(|| if US_SERIES.contains(&prefix) { "US" } else { &prefix[..2] })
    }

    /// Whether the number itself shows a grant. Outside the US that takes a kind code.
    pub fn is_grant(&self) -> Option<bool> {
        match self.office() {
            None => Some(true),
            Some("US") => Some(self.0.len() != APPLICATION_DIGITS),
            Some("WO") => Some(false),
            Some(_) => split_kind(&self.0).1.chars().next().map(|kind| matches!(kind, 'B' | 'C' | 'Y')),
        }
    }

    /// The number without its kind code, if it has one.
    pub fn without_kind(&self) -> Option<Self> {
        let (stem, kind) = split_kind(&self.0);
        (!kind.is_empty()).then(|| Self(stem.into()))
    }
}

impl FromStr for PatentNumber {
    type Err = InvalidNumber;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // Bulk tables hold hundreds of millions of numbers that need no work.
        if matches!(text.as_bytes(), [b'1'..=b'9', ..]) && text.len() <= GRANT_DIGITS && is_digits(text) {
            return Ok(Self(text.into()));
        }
        normalise(text).map(Self).ok_or_else(|| InvalidNumber(text.to_owned()))
    }
}

fn normalise(text: &str) -> Option<EcoString> {
    let text = text.trim();
    // A spreadsheet may have held the number as a float.
    let text = text.strip_suffix(".0").or_else(|| text.strip_suffix(".00")).unwrap_or(text);
    let mut compact = EcoString::new();
    for character in text.chars() {
        if character.is_ascii_alphanumeric() && compact.len() < LONGEST {
            compact.push(character.to_ascii_uppercase());
        } else if !(character.is_whitespace() || ",./-_'’–‑()#".contains(character)) {
            return None;
        }
    }
    let (prefix, body) = split_letters(&compact);
    if body.is_empty() {
        return None;
    }
    if prefix == INVENTED {
        return is_digits(body).then(|| compact.clone());
    }
    let series =
        ["US", "PATENT", "PAT", "PUB"].iter().fold(prefix, |rest, word| rest.trim_start_matches(word));
    let series = if series.len() < prefix.len() { series.trim_start_matches("NO") } else { series };
    let series = if series == "DES" { "D" } else { series };
    if US_SERIES.contains(&series) {
        // 14/813,924 is a filing's serial number; without its slash it would name some other patent.
        let is_serial =
            text.split_once('/').is_some_and(|(left, _)| left.matches(char::is_numeric).count() < 4);
        return if is_serial { None } else { united_states(series, body) };
    }
    (series == prefix && (2..=4).contains(&prefix.len())).then(|| other_office(prefix, body))
}

fn united_states(series: &str, body: &str) -> Option<EcoString> {
    let (digits, kind) = split_kind(body);
    if !is_digits(digits) {
        return None;
    }
    let digits = digits.trim_start_matches('0');
    match (series, digits.len()) {
        (_, 1..=GRANT_DIGITS) => {
            let series = match (series, kind) {
                ("", "S" | "S1") => "D",
                ("", "E" | "E1") => "RE",
                ("", "P" | "P2" | "P3") => "PP",
                _ => series,
            };
            Some(eco_format!("{series}{digits}"))
        }
        // The EPO and Google drop a zero after the year.
        ("", 10 | APPLICATION_DIGITS) if digits.starts_with("20") => {
            Some(eco_format!("{}{:0>7}", &digits[..4], &digits[4..]))
        }
        _ => None,
    }
}

fn other_office(prefix: &str, body: &str) -> EcoString {
    let (serial, kind) = split_kind(body);
    // Leading zeros mean something where a number starts with a two-digit year, so most offices keep them.
    match prefix {
        "EP" => eco_format!("EP{:0>7}{kind}", serial.trim_start_matches('0')),
        _ => eco_format!("{prefix}{serial}{kind}"),
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn split_letters(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| byte.is_ascii_digit()).unwrap_or(text.len()))
}

/// A kind code is a letter, perhaps with one digit, that follows the serial number.
fn split_kind(text: &str) -> (&str, &str) {
    let kind = match text.as_bytes() {
        [.., b'A'..=b'Z'] => 1,
        [.., b'A'..=b'Z', b'0'..=b'9'] => 2,
        _ => 0,
    };
    let (stem, kind) = text.split_at(text.len() - kind);
    if stem.bytes().any(|byte| byte.is_ascii_digit()) { (stem, kind) } else { (text, "") }
}

impl TryFrom<String> for PatentNumber {
    type Error = InvalidNumber;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<PatentNumber> for String {
    fn from(number: PatentNumber) -> Self {
        number.as_str().to_owned()
    }
}

impl fmt::Display for PatentNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn number(text: &str) -> PatentNumber {
        text.parse().unwrap()
    }

    #[test]
    fn usual_spellings_agree() {
        let cases: [(&str, &[&str]); 10] = [
            ("9254383", &["US 9,254,383 B2", "US-9254383-B2", "09254383", "us9254383b2", "9254383.0"]),
            ("9254383", &["U.S. Pat. No. 9,254,383", "US Patent 9.254.383", " 9 254 383 ", "US009254383B2"]),
            ("D712345", &["D0712345", "USD712345S1", "US D712,345 S", "Des. 712,345", "US712345S"]),
            ("RE45123", &["RE045123", "USRE45123E1", "Re. 45,123"]),
            ("PP12345", &["PP012345", "US PP12,345 P2"]),
            ("20150112182", &["US 2015/0112182 A1", "US-2015112182-A1", "US20150112182A1", "2015/0112182"]),
            ("EP0022032B1", &["EP 22032 B1", "EP 0 022 032 B1", "ep-0022032-b1"]),
            ("WO2012154208A2", &["WO 2012/154208 A2"]),
            ("JPH06289930A", &["JP H06289930 A", "JP-H06289930-A"]),
            ("DEMO100234", &["demo-100234"]),
        ];
        for (kept, spellings) in cases {
            for spelling in spellings {
                assert_eq!(number(spelling).as_str(), kept, "{spelling}");
            }
        }
    }

    #[test]
    fn other_things_are_refused() {
        for text in
            ["", "US", "0", "14/813,924", "US 201715458258 A", "9.25438E+06", "pump", "Total 12", "=1+1"]
        {
            assert!(text.parse::<PatentNumber>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_number_shows_its_office_and_stage() {
        for (text, office, is_grant) in [
            ("9254383", Some("US"), Some(true)),
            ("RE45123", Some("US"), Some(true)),
            ("20150112182", Some("US"), Some(false)),
            ("EP2031600A1", Some("EP"), Some(false)),
            ("EP2031600B1", Some("EP"), Some(true)),
            ("EP2031600", Some("EP"), None),
            ("DEMO7", None, Some(true)),
        ] {
            assert_eq!((number(text).office(), number(text).is_grant()), (office, is_grant), "{text}");
        }
        assert_eq!(number("EP2031600B1").without_kind(), Some(number("EP2031600")));
        assert_eq!(number("D1").without_kind(), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4_000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_is_kept_reads_back_the_same(text in "(US|EP|D|RE|JPH|DEMO|[A-Z]{0,3})[0-9 ,/]{0,13}[A-Zé]{0,2}[0-9]?") {
            if let Ok(kept) = text.parse::<PatentNumber>() {
                prop_assert_eq!(number(kept.as_str()).is_grant(), kept.is_grant());
                prop_assert_eq!(number(kept.as_str()), kept);
            }
        }
    }
}

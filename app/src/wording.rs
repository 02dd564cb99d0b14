//! Figures and forecasts, in the words of people who work with patents.

use chrono::NaiveDate;
use citecast_shared::{Contribution, Fidelity, Forecast, Issuer, PatentNumber, RelatedFiling, TrackRecord};

/// With commas between thousands.
pub fn count(number: impl Into<u64>) -> String {
    let number = number.into();
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", count(thousands), number % 1000),
    }
}

/// A count that the data may not give.
pub fn known(number: Option<u32>) -> String {
    number.map_or("–".into(), count)
}

pub const UNKNOWN_CITATIONS: &str = "The data does not say how often it has been cited.";

pub fn counted(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub fn day(date: NaiveDate) -> String {
    date.format("%-d %b %Y").to_string()
}

/// Rounding never turns a possibility into 0% or 100%.
pub fn percent(share: f32) -> String {
    match share * 100.0 {
        low if low > 0.0 && low < 0.5 => "<1%".into(),
        high if (99.5..100.0).contains(&high) => ">99%".into(),
        percent => format!("{percent:.0}%"),
    }
}

pub fn signed(value: f32) -> String {
    let sign = if value >= 0.005 {
        "+"
    } else if value <= -0.005 {
        "−"
    } else {
        ""
    };
    format!("{sign}{:.2}", value.abs())
}

/// A percentile as `Top 3%` or `Bottom 20%`.
pub fn standing(percentile: f32) -> String {
    let (end, share) = if percentile >= 50.0 { ("Top", 100.0 - percentile) } else { ("Bottom", percentile) };
    format!("{end} {}%", share.ceil().max(1.0))
}

pub fn duration(seconds: u64) -> String {
    match seconds {
        0..90 => format!("{seconds} s"),
        90..5400 => format!("{} min", seconds.div_ceil(60)),
        _ => format!("{:.1} h", seconds as f32 / 3600.0),
    }
}

/// As printed on a front page.
pub fn number(patent: &PatentNumber) -> String {
    patent
        .as_str()
        .parse::<u64>()
        .map_or_else(|_| patent.to_string(), |digits| format!("US {}", count(digits)))
}

pub fn document_url(patent: &PatentNumber) -> String {
    let series = patent.as_str().trim_end_matches(|c: char| c.is_ascii_digit());
    let country = if ["", "D", "H", "PP", "RE", "T"].contains(&series) { "US" } else { "" };
    format!("https://patents.google.com/patent/{country}{patent}")
}

pub fn related(filing: &RelatedFiling) -> String {
    let filed = filing.filed.map(|filed| format!(", filed {}", day(filed))).unwrap_or_default();
    let granted =
        filing.patent_id.as_ref().map(|patent| format!(", now {}", number(patent))).unwrap_or_default();
    format!("{} {} {}{filed}{granted}", filing.relation.label(), filing.office, filing.number)
}

/// A title without an opening such as "Systems and methods for", which would fill a short label.
pub fn gist(title: &str) -> String {
    const FILLER: &str = "a an and and/or apparatus apparatuses computer computer-implemented computer-readable device \
        devices media medium method methods process processes product products program system systems techniques";
    let words: Vec<&str> = title.split_whitespace().collect();
    let among =
        |list: &str, word: &str| list.split(' ').any(|one| one.eq_ignore_ascii_case(word.trim_matches(',')));
    let filler = words.iter().take_while(|word| among(FILLER, word)).count();
    match &words[filler..] {
        [joint, rest @ ..] if filler > 0 && !rest.is_empty() && among("for of to", joint) => {
            let rest = rest.join(" ");
            let mut letters = rest.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
        }
        _ => title.to_owned(),
    }
}

/// The terms that move a score most, up and down.
pub fn reasons(forecast: &Forecast) -> String {
    const NOTICEABLE: f32 = 0.05;
    let strongest = |sign: f32| {
        let mut terms: Vec<&Contribution> =
            forecast.terms.iter().filter(|part| sign * part.value >= NOTICEABLE).collect();
        terms.sort_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
        let labels: Vec<String> = terms.iter().take(2).map(|part| part.term.label().to_lowercase()).collect();
        labels.join(", then ")
    };
    match (strongest(1.0).as_str(), strongest(-1.0).as_str()) {
        ("", "") => "Nothing sets it apart from a typical patent.".into(),
        (up, "") => format!("Raised most by {up}."),
        ("", down) => format!("Lowered most by {down}."),
        (up, down) => format!("Raised most by {up}. Lowered by {down}."),
    }
}

pub fn issuer(issuer: Issuer<'_>) -> String {
    format!("{}, dated {}", issuer.model, day(issuer.dated))
}

/// The test years, as `2016–2018`.
pub fn test_years(record: &TrackRecord) -> String {
    match record.years.as_slice() {
        [first, .., last] => format!("{}–{}", first.year, last.year),
        years => years.iter().map(|only| only.year.to_string()).collect(),
    }
}

/// What became of past patents that were rated like one at `percentile`.
pub fn track_record(record: &TrackRecord, percentile: f32) -> String {
    let years = test_years(record);
    let Some(band) = record.band(percentile).filter(|band| band.patents > 0) else {
        return format!("No grant of {years} was rated like this one, so the back-test cannot vouch for it.");
    };
    format!(
        "Of 100 patents rated like this, {:.0} became highly cited; the base rate is {:.0}. That is from {} of {}.",
        100.0 * band.rate().value,
        100.0 * record.base_rate(),
        counted(band.patents, "such grant"),
        years,
    )
}

pub const CHANCE: &str = "In its back-test, this ranking could not be told apart from chance.";
pub const RETROSPECTIVE: &str =
    "This model learned from undated citation totals, which were not known on its date.";
pub const FITTED: &str =
    "The model learned from this patent’s citations, so its score is a fit, not a forecast.";

/// The reasons to distrust a back-test.
pub fn cautions(record: &TrackRecord) -> Vec<&'static str> {
    let cautions = [
        (!record.beats_chance(), CHANCE),
        (record.retrospective, "The model learned from undated citation totals, which flatters this record."),
    ];
    cautions.into_iter().filter_map(|(applies, caution)| applies.then_some(caution)).collect()
}

/// For a chance above anything that the back-test of its band allows.
pub fn overconfidence(record: &TrackRecord, forecast: &Forecast) -> Option<&'static str> {
    let band = record.band(forecast.percentile).filter(|band| band.patents > 0)?;
    (forecast.probability? > band.rate().high).then_some("The back-test does not bear out so high a chance.")
}

pub fn fidelity(fidelity: &Fidelity) -> String {
    if (fidelity.without_any_edge - fidelity.score)
        .abs()
        .max((fidelity.without_evidence - fidelity.score).abs())
        < 0.01
    {
        return "These links barely move this score. It rests on the other terms.".into();
    }
    format!(
        "Without the model’s evidence the score goes from {} to {}. Cutting as many links at random moves it by {:.2}.",
        signed(fidelity.score),
        signed(fidelity.without_evidence),
        fidelity.shift_at_random,
    )
}

#[cfg(test)]
mod tests {
    use citecast_shared::{Horizon, Term};

    use super::*;

    #[test]
    fn figures() {
        assert_eq!(
            [counted(1_u32, "patent"), counted(1_002_030_u32, "patent")],
            ["1 patent", "1,002,030 patents"]
        );
        assert_eq!([0.0, 0.002, 0.347, 0.998, 1.0].map(percent), ["0%", "<1%", "35%", ">99%", "100%"]);
        assert_eq!([100.0, 97.4, 12.2, 0.0].map(standing), ["Top 1%", "Top 3%", "Bottom 13%", "Bottom 1%"]);
        assert_eq!([0.5, -0.001, -1.234].map(signed), ["+0.50", "0.00", "−1.23"]);
    }

    #[test]
    fn numbers_of_other_offices_get_no_us_prefix() {
        let [utility, design, european] =
            ["7000001", "D500001", "EP1000001"].map(|text| text.parse().unwrap());
        assert_eq!(number(&utility), "US 7,000,001");
        assert!(document_url(&design).ends_with("/USD500001"));
        assert!(document_url(&european).ends_with("/EP1000001"));
    }

    #[test]
    fn a_gist_drops_only_an_empty_opening() {
        assert_eq!(gist("Systems, methods, and apparatus for dosing insulin"), "Dosing insulin");
        for title in ["Device housing for a pump", "Method for", "For sale", ""] {
            assert_eq!(gist(title), title);
        }
    }

    #[test]
    fn reasons_name_the_largest_terms_first() {
        let reasons = |values: [f32; 4]| {
            let terms =
                Term::ALL.into_iter().zip(values).map(|(term, value)| Contribution { term, value }).collect();
            reasons(&Forecast {
                horizon: Horizon::Three,
                score: 0.0,
                probability: None,
                percentile: 0.0,
                terms,
            })
        };
        let expected = "Raised most by owner and inventors, then subject matter. Lowered by the wider field.";
        assert_eq!(reasons([0.2, 0.1, -0.3, 0.6]), expected);
        assert_eq!(reasons([0.01, 0.0, -0.02, 0.0]), "Nothing sets it apart from a typical patent.");
    }
}

//! Values as exports and spreadsheets spell them.

use citecast_shared::PatentNumber;

use super::ITEM_END;
use crate::import::text::tidy;

const MISSING: [&str; 9] = ["null", "n/a", "#n/a", "na", "nan", "none", "-", "\\n", "<na>"];
const SPREADSHEET_ERRORS: [&str; 6] = ["#VALUE!", "#REF!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"];

/// The cell without its padding; empty if it only says that the value is missing.
pub(super) fn value(cell: &str) -> &str {
    let cell = cell.trim();
    let is_missing = cell.len() <= 4 && MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word));
    if is_missing || (cell.starts_with('#') && SPREADSHEET_ERRORS.contains(&cell)) { "" } else { cell }
}

pub(super) fn number(text: &str) -> Option<PatentNumber> {
    // Spreadsheets write ="0123" to keep a number as text.
    let text = text.strip_prefix("=\"").and_then(|text| text.strip_suffix('"')).unwrap_or(text);
    // Lens tells a reprint from the original by a date after the kind code.
    let reprint = text
        .split_at_checked(text.len().wrapping_sub(8))
        .and_then(|(rest, day)| Some((rest.strip_suffix(' ')?, day)));
    let reprint = reprint
        .filter(|(rest, day)| rest.split(' ').count() == 3 && day.bytes().all(|byte| byte.is_ascii_digit()));
    reprint.map_or(text, |(number, _)| number).parse().ok()
}

/// A whole number, with or without thousands separators or a zero fraction.
pub(super) fn count(text: &str) -> Option<u32> {
    if text.contains(['e', 'E']) {
        return text.parse::<f64>().ok()?.to_string().parse().ok();
    }
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zero| text.strip_suffix(zero)).unwrap_or(text);
    let mut groups = whole.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']);
    let first = groups.next()?.parse::<u32>().ok()?;
    groups.try_fold(first, |sum, group| {
        sum.checked_mul(1_000)?.checked_add(group.parse().ok().filter(|_| group.len() == 3)?)
    })
}

/// An identifier as it was before a spreadsheet took it for a number.
pub(super) fn identifier(text: &str) -> String {
    count(text).map_or_else(|| tidy(text), |number| number.to_string())
}

pub(super) fn is_true(text: &str) -> bool {
    count(text) == Some(1) || ["true", "t", "yes", "y"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// The items of a cell, split at the first of `separators` that it holds.
fn split<'a>(cell: &'a str, separators: &[&'a str]) -> impl Iterator<Item = &'a str> + use<'a> {
    // Most cells hold one item, and setting up a search costs more than this look.
    let may_be_list = cell.bytes().any(|byte| matches!(byte, 0x1f | b';' | b'\n' | b'|' | b','));
    let separator = separators.iter().find(|&separator| may_be_list && cell.contains(separator));
    let parts = separator.map(|separator| cell.split(*separator)).into_iter().flatten();
    parts.chain(separator.is_none().then_some(cell)).map(value).filter(|item| !item.is_empty())
}

/// Strongest first. A comma comes last, because names hold commas.
const SEPARATORS: [&str; 6] = ["\u{1f}", ";;", "\n", "|", ";", ", "];
const WITHOUT_COMMA: &[&str] = SEPARATORS.split_at(5).0;

pub(super) fn items(cell: &str) -> impl Iterator<Item = &str> {
    split(cell, WITHOUT_COMMA)
}

/// Items that hold no comma followed by a space: numbers and class symbols.
pub(super) fn codes(cell: &str) -> impl Iterator<Item = &str> {
    split(cell, &SEPARATORS)
}

/// The name without the place or date that Espacenet, Lens and others put after it.
pub(super) fn name(item: &str) -> String {
    let bare = match item.rsplit_once(['[', '(']) {
        Some((name, note)) if is_place_or_date(note) => name,
        _ => item,
    };
    tidy(bare)
}

fn is_place_or_date(note: &str) -> bool {
    let is_country = |code: &str| code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_uppercase());
    match (note.strip_suffix(']'), note.strip_suffix(')')) {
        (Some(code), _) => is_country(code),
        (_, Some(note)) => {
            note.rsplit_once(", ").is_some_and(|(_, code)| is_country(code))
                || note.parse::<chrono::NaiveDate>().is_ok()
        }
        _ => false,
    }
}

/// Google Patents' inventors: `Ann Lee, Bo Ray, Jr., Cy Day`.
pub(super) fn names_between_commas(cell: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for part in codes(cell) {
        let is_suffix = ["jr", "sr", "ii", "iii", "iv"]
            .iter()
            .any(|s| part.trim_end_matches('.').eq_ignore_ascii_case(s));
        match names.last_mut() {
            Some(name) if is_suffix => *name = format!("{name}, {part}"),
            _ => names.push(tidy(part)),
        }
    }
    names
}

/// The abstract without a notice that there is none. A family member's abstract may follow the notice.
pub(super) fn abstract_text(cell: &str) -> String {
    let starts_with =
        |notice: &str| cell.get(..notice.len()).is_some_and(|start| start.eq_ignore_ascii_case(notice));
    if !starts_with("abstract not available") && !starts_with("no abstract available") {
        return tidy(cell);
    }
    let borrowed = cell.split_once("corresponding document:").map_or("", |(_, rest)| rest.trim_start());
    tidy(
        borrowed
            .trim_start_matches(|c: char| c.is_ascii_uppercase())
            .trim_start_matches(|c: char| c.is_ascii_digit()),
    )
}

/// A list of claims, or running text in which each claim starts a line with its number.
pub(super) fn claims(cell: &str) -> Vec<String> {
    if cell.contains(ITEM_END) {
        return items(cell).map(tidy).collect();
    }
    let mut claims: Vec<String> = Vec::new();
    for line in cell.lines().map(tidy).filter(|line| !line.is_empty()) {
        let starts_next = line.starts_with(&format!("{}.", claims.len() + 1));
        match claims.last_mut() {
            Some(claim) if !starts_next => *claim = format!("{claim} {line}"),
            _ => claims.push(line),
        }
    }
    claims
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_in_any_locale() {
        for text in ["1234", "1,234", "1.234", "1 234", "1234.0", "1.234,00", "1'234", "1.234E+03"] {
            assert_eq!(count(text), Some(1_234), "{text}");
        }
        for text in ["", "1.5", "-3", "many", "12,34"] {
            assert_eq!(count(text), None, "{text}");
        }
    }

    #[test]
    fn a_spreadsheet_changes_no_identifier_and_its_errors_are_no_values() {
        assert_eq!(["044645112", "44,645,112", "44645112.0"].map(identifier), ["44645112"; 3]);
        assert_eq!(identifier("004-833-779"), "004-833-779");
        assert_eq!(["#VALUE!", "#N/A", "#2"].map(value), ["", "", "#2"]);
    }

    #[test]
    fn names_lose_their_place_and_keep_their_commas() {
        let names = |cell| items(cell).map(name).collect::<Vec<_>>();
        assert_eq!(names("ACME SA [FR] \r\nBOLT, INC. [US]"), ["ACME SA", "BOLT, INC."]);
        assert_eq!(
            names("ACME (2017-01-05);;Bolt (UK) Ltd;;Cog (Lyon, FR)"),
            ["ACME", "Bolt (UK) Ltd", "Cog"]
        );
        assert_eq!(
            names_between_commas("Ann Lee, Bo Ray, Jr., Cy Day"),
            ["Ann Lee", "Bo Ray, Jr.", "Cy Day"]
        );
    }

    #[test]
    fn a_notice_is_not_an_abstract() {
        assert_eq!(abstract_text("Abstract not available for EP0000001"), "");
        let borrowed =
            "Abstract not available for EP0000001Abstract of corresponding document: US4000001A pump.";
        assert_eq!(abstract_text(borrowed), "A pump.");
    }

    #[test]
    fn claims_split_at_their_numbers() {
        assert_eq!(
            claims("1. A pump with:\na vane;\n2. The pump, dry."),
            ["1. A pump with: a vane;", "2. The pump, dry."]
        );
    }
}

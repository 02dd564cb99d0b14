use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;
use crate::{Entry, review::tests::decide};

/// Patent 700000N scores N. The three best are near-identical.
fn entries() -> Vec<Entry> {
    let entry = |n: u32| {
        let forecast = json!({"horizon": 3, "score": n, "percentile": 10 * n, "terms": []});
        let detail = json!({
            "patent_id": format!("700000{n}"), "title": (["Ölpumpe", "Valve"][n as usize % 2]), "abstract": "For engines.",
            "granted": format!("2021-03-0{n}"), "owners": [], "inventors": [], "classes": [], "claims": [],
            "references": 0, "citations_so_far": 0, "in_training": false, "forecasts": [forecast], "outcomes": [],
        });
        Entry { detail: serde_json::from_value(detail).unwrap(), group: n.min(7) }
    };
    (1..=9).map(entry).collect()
}

/// Each row as its number's last digit, followed by those of its group.
fn select(query: serde_json::Value, log: &ReviewLog) -> Vec<String> {
    let query: ShortlistQuery = serde_json::from_value(query).unwrap();
    let digits = |row: ShortlistRow| {
        [row.patent_id].iter().chain(&row.near_identical).map(|n| &n.as_str()[6..]).collect()
    };
    query
        .select(&Entries::new(entries()), &Categories::default(), log)
        .page()
        .rows
        .into_iter()
        .map(digits)
        .collect()
}

#[test]
fn a_group_takes_one_place_in_the_budget() {
    assert_eq!(select(json!({"top": 2}), &ReviewLog::default()), ["9", "8"]);
    assert_eq!(select(json!({"top": 2, "group": true}), &ReviewLog::default()), ["987", "6"]);
}

#[test]
fn the_least_percentile_is_included() {
    assert_eq!(select(json!({"min_percentile": 80}), &ReviewLog::default()), ["9", "8"]);
}

#[test]
fn a_week_runs_from_monday_to_sunday() {
    assert_eq!(
        select(json!({"week": "2021-03-07", "reverse": true}), &ReviewLog::default()).concat(),
        "1234567"
    );
}

#[test]
fn words_match_in_any_case_and_any_field() {
    assert_eq!(select(json!({"text": "ENGINE ölpumpe"}), &ReviewLog::default()).concat(), "8642");
}

#[test]
fn deciding_brings_no_new_row_into_the_budget() {
    let log = [decide(&ReviewLog::default(), "7000008", Verdict::Drop, 1)].into_iter().collect();
    assert_eq!(select(json!({"top": 3, "review": "undecided"}), &log), ["9", "7"]);
}

#[test]
fn patents_with_no_forecast_are_ranked_by_their_citations() {
    let mut entries = entries();
    entries.iter_mut().for_each(|entry| entry.detail.forecasts.clear());
    entries[4].detail.citations_so_far = Some(2);
    let rows = ShortlistQuery::default()
        .select(&Entries::new(entries), &Categories::default(), &ReviewLog::default())
        .page()
        .rows;
    assert_eq!((rows.len(), rows[0].patent_id.as_str(), rows[0].score), (9, "7000005", None));
}

#[test]
fn named_patents_come_alone() {
    assert_eq!(select(json!({"patents": "7000002 US7000005B2 1"}), &ReviewLog::default()), ["5", "2"]);
    assert_eq!(select(json!({"text": "US 7,000,003", "year": 1999}), &ReviewLog::default()), ["3"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_catalogue_finds_what_reading_every_patent_would(
        texts in prop::collection::vec(("[abÉ ,]{0,8}", "[abÉ ]{0,4}", "[AB]{1,3}"), 9),
        (text, owner, class) in ("[Abé ,]{0,4}", "[Abé]{0,2}", "[aB]{0,2}"),
    ) {
        let mut entries = entries();
        for (Entry { detail, .. }, (title, owner, class)) in entries.iter_mut().zip(texts) {
            (detail.title, detail.owners, detail.classes) = (title, vec![owner], vec![class]);
            detail.abstract_text.clear();
        }
        let has = |whole: &str, part: &str| whole.to_lowercase().contains(&part.to_lowercase());
        let mut expected: Vec<_> = entries.iter().rev().map(|entry| &entry.detail).collect();
        expected.retain(|patent| {
            text.split_whitespace().all(|word| has(&patent.title, word) || has(&patent.owners[0], word))
                && has(&patent.owners[0], &owner)
                && patent.classes[0].starts_with(&class.to_uppercase())
        });
        expected.sort_by_key(|patent| patent.title.to_lowercase());
        let query: ShortlistQuery =
            serde_json::from_value(json!({"text": text, "owner": owner, "class": class, "sort": "title"})).unwrap();
        let rows = query.select(&Entries::new(entries.clone()), &Categories::default(), &ReviewLog::default()).page().rows;
        prop_assert!(rows.iter().map(|row| &row.patent_id).eq(expected.iter().map(|patent| &patent.patent_id)));
    }
}

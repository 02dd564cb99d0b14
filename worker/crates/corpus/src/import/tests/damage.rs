use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use super::{
    full_text::{APS, EARLY_XML, grant},
    patentsview::{CITATIONS, PATENTS},
    tables::{CLEAN, JSON_LINES, parquet, workbook},
    vectors::npy,
    *,
};

#[test]
fn each_fault_names_the_file_and_the_cause() {
    let archive = zipped(&[("g_patent.tsv", PATENTS)]);
    let mut flipped = archive.clone();
    flipped[70] ^= 0x10;
    let packed = gzipped(PATENTS);
    let cases: [(&str, &[u8], &str); 9] = [
        ("g_us_patent_citation.tsv", CITATIONS.as_bytes(), "g_patent.tsv.zip"),
        ("g_patent.tsv.zip", &archive[..archive.len() / 2], "cut short"),
        ("g_patent.tsv.zip", &flipped, "damaged"),
        ("g_patent.tsv.gz", &packed[..packed.len() - 20], "cut short"),
        (
            "g_patent.tsv",
            b"patent_id\tpatent_date\tpatent_title\n1\t2016-02-09\t\n",
            "no title and no abstract",
        ),
        ("a.csv", b"number,date,title\n", "no rows"),
        (
            "a.csv",
            b"number,date,title\n1,2016-02-09,\"Pump\n2,2016-02-09,Valve\n",
            "line 2: a quotation mark",
        ),
        ("a.csv", b"", "empty"),
        ("a.html", b"<html>Sign in</html>", "web page"),
    ];
    for (name, content, cause) in cases {
        assert_says(&refusal(&[(name, content)]), &[name, cause]);
    }
    let missing = import(&["no-such-folder".into()], &ImportOptions::default(), None, &|_, _| ());
    assert_says(&missing.unwrap_err().to_string(), &["cannot read no-such-folder"]);
}

#[test]
fn a_needed_table_is_never_passed_over() {
    let files = [("g_patent.tsv", PATENTS), ("g_us_patent_citation.tsv.zip", "<html>Sign in</html>")];
    assert_says(&refusal(&files), &["g_us_patent_citation.tsv.zip", "web page"]);
}

#[test]
fn a_class_that_cannot_match_says_why() {
    let with = |class: &str| {
        let options = ImportOptions { classes: vec![class.to_owned()], ..Default::default() };
        import_files(&[("g_patent.tsv", PATENTS)], &options, None).unwrap_err().to_string()
    };
    assert_says(&with("A61"), &["outside --class", "no CPC classes"]);
    assert_says(&with("medicine"), &["not a CPC symbol"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let padded = [PATENTS.as_bytes(), &vec![b' '; 65 << 20]].concat();
    assert_says(&refusal(&[("a.zip", zipped(&[("a.tsv", &padded)]))]), &["a.zip", "times its size"]);
    assert_says(&refusal(&[("a.gz", gzipped(&padded))]), &["a.gz", "times its size"]);
    let nested = (0..3).fold(PATENTS.as_bytes().to_vec(), |inner, _| zipped(&[("a", inner)]));
    assert_says(&refusal(&[("a.zip", nested)]), &["nested"]);
}

fn samples() -> Vec<Vec<u8>> {
    let texts = [PATENTS, CITATIONS, CLEAN, JSON_LINES, APS, EARLY_XML, &grant("7000001", "20100105", "1")];
    let binaries = [workbook(), parquet(), zipped(&[("a", PATENTS)]), gzipped(CLEAN), npy(&[[0.6, 0.8]; 2])];
    texts.map(|text| text.as_bytes().to_vec()).into_iter().chain(binaries).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn damaged_input_gives_an_error_or_a_sound_corpus(
        sample in proptest::sample::select(samples()),
        changes in proptest::collection::vec((any::<Index>(), any::<u8>()), 0..4),
        cut in proptest::option::of(any::<Index>()),
    ) {
        let mut bytes = sample;
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        let files = [("a", bytes.as_slice()), ("b", PATENTS.as_bytes())];
        if let Ok(Imported { records, report, .. }) = import_files(&files, &ImportOptions::default(), None) {
            prop_assert_eq!(&Records::from_files(records.clone().into_files().unwrap()).unwrap(), &records);
            let corpus = records.into_corpus();
            prop_assert_eq!((report.patents, report.citations), (corpus.len(), corpus.citation_count()));
        }
    }
}

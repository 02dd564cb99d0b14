use super::*;
use crate::{invent, write_patentsview};

pub(super) const PATENTS: &str = "\
patent_id\tpatent_type\tpatent_date\tpatent_title\tnum_claims\twithdrawn
\"7000001\"\tutility\t2010-01-05\t\"A \"\"quiet\"\" pump, #2\"\t3\t0
\"D600002\"\tdesign\t2011-02-01\t\"Pump housing\"\t1\t0
\"8000003\"\tutility\t2012-03-06\t\"\"\t\t0
\"8000004\"\tutility\t2013-04-02\t\"Withdrawn valve\"\t5\t1
\"9000005\"\tutility\t2015-05-05\t\"\"\t\t0
\"9000006\"\tutility\t2016-06-07\t\"Radio\"\t9\t0
";
const ABSTRACTS: &str = "patent_id\tpatent_abstract\n8000003\t\"# of vanes:\ttwo\nor more\"\n";
pub(super) const CITATIONS: &str = "\
patent_id\tcitation_sequence\tcitation_patent_id\tcitation_date\tcitation_category
8000003\t0\t07000001\t2010-01-00\tcited by examiner
8000003\t1\t7000001\t2010-01-00\tcited by applicant
8000004\t0\t7000001\t2010-01-00\t
9000005\t0\t7000001\t2010-01-00\tcited by applicant
9000005\t1\tD0600002\t2011-02-00\tcited by other
9000005\t2\t9000006\t2016-06-00\t
9000006\t0\t7000001\t2010-01-00\t
9000006\t1\t4000000\t1976-12-00\t
";
const CURRENT_CLASSES: &str = "\
patent_id\tcpc_sequence\tcpc_subclass\tcpc_group
7000001\t1\tH04L\tH04L9/00
7000001\t0\tF04B\tF04B1/00
9000006\t0\tG06N\tG06N3/08
";
const CLASSES_AT_ISSUE: &str = "\
patent_id\tcpc_sequence\tcpc_version_indicator\tcpc_group
9000006\t2\t2013-01-01\tF04B1/00
9000006\t1\t2013-01-01\tH04B1/16
";
const TABLES: [(&str, &str); 5] = [
    ("g_patent.tsv", PATENTS),
    ("g_patent_abstract.tsv", ABSTRACTS),
    ("g_us_patent_citation.tsv", CITATIONS),
    ("g_cpc_current.tsv", CURRENT_CLASSES),
    ("g_cpc_at_issue.tsv", CLASSES_AT_ISSUE),
];
const CITERS: [&str; 3] = ["8000003 2012-03-06*", "9000005 2015-05-05", "9000006 2016-06-07"];

#[test]
fn a_patent_needs_text_and_must_not_be_withdrawn() {
    let corpus = corpus(&TABLES);
    assert_eq!(numbers(corpus.patents()), ["7000001", "D600002", "8000003", "9000006"]);
    assert_eq!(patent(&corpus, "7000001").title, "A \"quiet\" pump, #2");
    assert_eq!(patent(&corpus, "8000003").text(), "# of vanes: two or more");
}

#[test]
fn a_citation_is_dated_by_the_citing_patent_and_counted_once() {
    let Imported { records, report, .. } = imported(&TABLES);
    let corpus = records.into_corpus();
    assert_eq!(citers(&corpus, "7000001"), CITERS);
    assert_eq!(citers(&corpus, "D600002"), ["9000005 2015-05-05"]);
    assert_eq!(citers(&corpus, "9000006"), [""; 0]);
    assert_eq!(patent(&corpus, "9000006").references.len(), 2);
    assert_eq!((report.citations, report.observed_until), (corpus.citation_count(), day("2016-06-07")));
    assert_eq!(report.sources.last().unwrap().rows(), 8);
}

#[test]
fn the_primary_class_has_the_lowest_sequence_and_is_taken_at_issue() {
    let corpus = corpus(&TABLES);
    assert_eq!(patent(&corpus, "7000001").classes, ["F04B1/00", "H04L9/00"]);
    assert_eq!(patent(&corpus, "9000006").classes, ["H04B1/16", "F04B1/00"]);
    assert_eq!(patent(&corpus, "D600002").class(), None);
}

#[test]
fn patents_outside_a_filter_still_cite() {
    let by_class = ImportOptions { classes: vec!["f04".to_owned()], ..Default::default() };
    let by_years = ImportOptions { years: "2009..2010".parse().ok(), ..Default::default() };
    for options in [by_class, by_years] {
        let corpus = import_files(&TABLES, &options, None).unwrap().records.into_corpus();
        assert_eq!(numbers(corpus.patents()), ["7000001"]);
        assert_eq!(citers(&corpus, "7000001"), CITERS);
    }
}

#[test]
fn an_earlier_cutoff_hides_citations_and_loses_none() {
    let options = ImportOptions { observed_until: Some(day("2014-12-31")), ..Default::default() };
    let cut = import_files(&TABLES, &options, None).unwrap().records;
    assert_eq!(citers(&cut.clone().into_corpus(), "7000001"), CITERS[..1]);
    let options = ImportOptions { observed_until: Some(day("2016-06-07")), ..Default::default() };
    let moved = import_files(&TABLES[..1], &options, Some(cut)).unwrap().records;
    assert_eq!(citers(&moved.into_corpus(), "7000001"), CITERS);
}

#[test]
fn citing_the_published_application_cites_the_patent() {
    let crosswalk = "pgpub_id\tpatent_id\tapplication_id\n20080000001\t7000001\t1\n20080000002\t\t2\n";
    let citations = "patent_id\tcitation_sequence\tcitation_document_number\n9000005\t0\t2008/0000001\n";
    let corpus = corpus(&[("a.tsv", citations), ("b.tsv", crosswalk), ("c.tsv", PATENTS)]);
    assert_eq!(citers(&corpus, "7000001"), ["9000005 2015-05-05"]);
}

#[test]
fn claims_and_parties_keep_their_order() {
    let claims = "patent_id\tclaim_sequence\tclaim_text\tdependent\tclaim_number\n\
        7000001\t10\t2-3. (canceled)\t1\t00002-00003\n7000001\t9\t1. A pump.\t\t00001\n";
    let owners = "patent_id\tassignee_sequence\tdisambig_assignee_individual_name_first\t\
        disambig_assignee_individual_name_last\tdisambig_assignee_organization\n\
        7000001\t1\tAda\tNotional\t\n7000001\t0\t\t\tErewhon Pumps\n";
    let corpus =
        corpus(&[("g_claims_2010.tsv", claims), ("g_assignee.tsv", owners), ("g_patent.tsv", PATENTS)]);
    assert_eq!(patent(&corpus, "7000001").claims, ["1. A pump.", "2-3. (canceled)"]);
    assert_eq!(patent(&corpus, "7000001").owners, ["Erewhon Pumps", "Ada Notional"]);
}

#[test]
fn a_table_about_something_else_changes_nothing() {
    let priorities = "patent_id\tpriority_claim_sequence\tfiling_date\n7000001\t0\t2001-01-01\n";
    let Imported { records, report, .. } =
        imported(&[("g_foreign_priority.tsv", priorities), ("p.tsv", PATENTS)]);
    assert_eq!(patent(&records.into_corpus(), "7000001").filed, None);
    assert_says(&report.to_string(), &["g_foreign_priority.tsv", "g_us_patent_citation.tsv.zip is missing"]);
}

#[test]
fn archives_of_any_shape_read_as_their_files() {
    let plain = imported(&TABLES).records;
    let each_zipped = TABLES.map(|(name, content)| (name, zipped(&[(name, content)])));
    assert_eq!(imported(&each_zipped).records, plain);
    assert_eq!(imported(&TABLES.map(|(name, content)| (name, gzipped(content)))).records, plain);
    assert_eq!(imported(&[("folder.zip", zipped(&each_zipped))]).records, plain);
}

#[test]
fn a_written_corpus_reads_back_whole() {
    let (corpus, folder) = (invent(300, 1), tempfile::tempdir().unwrap());
    write_patentsview(&corpus, folder.path()).unwrap();
    let options = ImportOptions { observed_until: Some(corpus.observed_until()), ..Default::default() };
    let Imported { records, rejected, .. } =
        import(&[folder.path().to_owned()], &options, None, &|_, _| ()).unwrap();
    assert_eq!(rejected, []);
    assert!(records.into_corpus() == corpus);
}

#[test]
fn a_portfolio_brings_its_citers_and_a_sample_of_its_cohort() {
    let (mut patents, mut classes) =
        ("patent_id,patent_date,patent_title\n".to_owned(), "patent_id,cpc_sequence,cpc_group\n".to_owned());
    for number in 1..=900 {
        patents += &format!("{number},{}-01-05,Pump\n", if number <= 600 { 2010 } else { 2012 });
        classes += &format!("{number},0,{}\n", if number <= 300 { "F04B1/00" } else { "H04B1/00" });
    }
    let list = tempfile::NamedTempFile::new().unwrap();
    fs::write(&list, "Patent\r\nUS 7 A\r\n\r\n5000\r\n").unwrap();
    let options = ImportOptions { portfolio: Some(list.path().to_owned()), ..Default::default() };
    let files = [("a", patents.as_str()), ("b", &classes), ("c", "citing,cited\n700,7\n701,400\n")];
    let Imported { records, report, .. } = import_files(&files, &options, None).unwrap();
    assert_eq!(records, import_files(&files, &options, None).unwrap().records);
    assert_says(&report.to_string(), &["not found: 5000."]);
    let corpus = records.into_corpus();
    assert_eq!(citers(&corpus, "7"), ["700 2012-01-05"]);
    let (cohort, others): (Vec<_>, Vec<_>) =
        corpus.patents().iter().cloned().partition(|p| p.class() == Some("F04"));
    assert!((200..=201).contains(&cohort.len()));
    assert_eq!(numbers(&others), ["700"]);
}

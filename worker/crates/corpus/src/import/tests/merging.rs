use super::{
    full_text::grant,
    patentsview::{CITATIONS, PATENTS},
    *,
};
use crate::{Partition, invent};

const TABLES: [(&str, &str); 2] = [("g_patent.tsv", PATENTS), ("g_us_patent_citation.tsv", CITATIONS)];
const CLASSED: [(&str, &str); 3] =
    [TABLES[0], TABLES[1], ("cpc.tsv", "patent_id\tcpc_sequence\tcpc_group\n7000001\t0\tA61B5/00\n")];

fn merged(existing: Records, files: &[(&str, impl AsRef<[u8]>)]) -> Imported {
    import_files(files, &ImportOptions::default(), Some(existing)).unwrap()
}

#[test]
fn importing_twice_changes_no_byte() {
    let once = imported(&TABLES).records;
    let stored = Records::from_files(once.clone().into_files().unwrap()).unwrap();
    assert_eq!(merged(stored, &TABLES).records.into_files().unwrap(), once.into_files().unwrap());
}

#[test]
fn an_empty_field_never_erases_a_full_one() {
    let export = "Number,Date,Title,Abstract\n\"US 7,000,001 B2\",2010-01-05,,It pumps.\n";
    let corpus = merged(imported(&TABLES).records, &[("a.csv", export)]).records.into_corpus();
    let pump = patent(&corpus, "7000001");
    assert_eq!((pump.text().as_str(), pump.claim_count), ("A \"quiet\" pump, #2. It pumps.", Some(3)));
    assert_eq!(corpus.observed_until(), day("2016-06-07"));
}

#[test]
fn an_older_patent_added_later_gets_its_citations() {
    let older = "number,date,title\n4000000,1976-12-28,Crystal set\n";
    let corpus = merged(imported(&TABLES).records, &[("a.csv", older)]).records.into_corpus();
    assert_eq!(citers(&corpus, "4000000"), ["9000006 2016-06-07"]);
}

#[test]
fn the_cutoff_waits_for_a_missing_week() {
    let week = |number, date| [("week.xml", grant(number, date, "7000001"))];
    let early = merged(imported(&TABLES).records, &week("9000008", "20160621"));
    assert_eq!(early.report.observed_until, day("2016-06-07"));
    assert_says(&early.report.to_string(), &["between 2016-06-07 and 2016-06-21"]);
    let filled = merged(early.records, &week("9000007", "20160614"));
    assert_eq!(filled.report.observed_until, day("2016-06-21"));
}

#[test]
fn a_new_week_adds_tables_and_changes_none() {
    let before = imported(&TABLES).records;
    let stored = before.clone().into_files().unwrap();
    let after = merged(before, &[("week.xml", grant("9000007", "20160614", "7000001"))]).records;
    let new = after.into_files().unwrap().into_iter().filter(|file| !stored.contains(file));
    let names: Vec<_> = new.map(|(name, _)| name).collect();
    assert_eq!(names, ["citations/2016-06-14.parquet", "patents/2016-06-14.parquet", "records.json"]);
    assert_eq!(Partition::of(&names[1]), Some(Partition::Grants(day("2016-06-14"))));
    assert_eq!(Partition::of("citations/2016.parquet"), Some(Partition::Citations(day("2016-01-01"))));
}

#[test]
fn new_weeks_add_no_patents_after_years_that_were_left_out() {
    let adds_patents = |years: &str| {
        let options = ImportOptions {
            classes: vec!["A61".to_owned()],
            years: years.parse().ok(),
            ..Default::default()
        };
        !import_files(&CLASSED, &options, None).unwrap().records.weekly_options().unwrap().citations_only
    };
    assert_eq!(["2010..2015", "2010..2016"].map(adds_patents), [false, true]);
}

#[test]
fn a_thin_citation_table_is_pointed_out() {
    let mut citations = "citing,cited,citing date\n9999999,7000001,\n".to_owned();
    for (year, count) in [(2017, 80), (2018, 3), (2019, 90)] {
        citations.extend((0..count).map(|n| format!("{},7000001,{year}-12-24\n", year * 1_000 + n)));
    }
    let report = imported(&[("a", PATENTS), ("b", &citations)]).report.to_string();
    assert_says(&report, &["Far fewer citations are dated 2018", "1 citation could not be dated"]);
}

#[test]
fn invented_and_real_patents_do_not_mix() {
    let error = import_files(&TABLES, &ImportOptions::default(), Some(invent(5, 1).into())).unwrap_err();
    assert!(matches!(error, ImportError::InventedAndReal));
}

#[test]
fn patents_added_without_their_citations_are_pointed_out() {
    let report =
        merged(imported(&TABLES).records, &[("a.csv", "number,date,title\n7500000,2011-01-04,Fan\n")]).report;
    assert_says(&report.to_string(), &["No citation table came with the 1 patent added"]);
}

#[test]
fn a_new_week_keeps_to_what_the_corpus_was_made_of() {
    let after_update = |classes: &[&str]| {
        let options = ImportOptions {
            classes: classes.iter().map(|&class| class.to_owned()).collect(),
            ..Default::default()
        };
        let records = import_files(&CLASSED, &options, None).unwrap().records;
        let records = Records::from_files(records.into_files().unwrap()).unwrap();
        let week = [("week.xml", grant("9000007", "20160614", "7000001"))];
        let corpus = import_files(&week, &records.weekly_options().unwrap(), Some(records))
            .unwrap()
            .records
            .into_corpus();
        assert_eq!(citers(&corpus, "7000001").last().unwrap(), "9000007 2016-06-14*");
        assert_eq!(corpus.observed_until(), day("2016-06-14"));
        corpus.row(&"9000007".parse().unwrap()).is_some()
    };
    assert_eq!(
        [after_update(&["A61", "F04"]), after_update(&["A61"]), after_update(&[])],
        [true, false, false]
    );
    assert!(matches!(imported(&TABLES[..1]).records.weekly_options(), Err(ImportError::NoCitationHistory)));
}

#[test]
fn a_new_week_joins_the_earlier_owners_and_inventors_and_changes_no_name_that_a_model_reads() {
    let table = "number,date,title,assignee,inventors\n7000001,2010-01-05,Pump,\"EREWHON PUMPS, INC.\",ADA NOTIONAL\n";
    let before = imported(&[("a.csv", table)]).records;
    let week: String = ["9000007", "9000008"].map(|number| grant(number, "20160614", "7000001")).concat();
    let after = merged(before.clone(), &[("week.xml", week)]).records.into_corpus();
    for patent in after.patents() {
        assert_eq!([&patent.owners, &patent.inventors], [&["Erewhon Pumps"], &["Ada Notional"]]);
    }
    for patent in before.into_corpus().patents().iter().chain(after.patents()) {
        assert_eq!(patent.lasting_owner_name(), Some("EREWHON PUMPS, INC."));
    }
    assert_eq!(after.owners_as_filed(crate::Row(0)), ["EREWHON PUMPS, INC."]);
}

#[test]
fn citations_that_no_source_counted_are_unknown() {
    let so_far = |corpus: Corpus| Vec::from_iter(corpus.rows().map(|row| corpus.citations_so_far(row)));
    let totals = "number,date,title,cited by\n1,2010-01-05,Pump,0\n2,2010-01-05,Fan,\n";
    assert_eq!(so_far(corpus(&[("a", totals)])), [Some(0), None]);
    let options = ImportOptions { observed_until: Some(day("2015-12-31")), ..Default::default() };
    assert_eq!(
        so_far(import_files(&TABLES, &options, None).unwrap().records.into_corpus()),
        [Some(2), Some(1), None]
    );
}

use std::sync::Arc;

use arrow_array::{ArrayRef, Date32Array, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;

use super::*;
use crate::{DateOrder, Hindsight, Supports};

pub(super) const CLEAN: &str = "\
number,date,title,cited by
9000001,2016-02-09,\"Pump, quiet\",1200
9000002,2016-03-22,Crème valve,0
";

pub(super) const JSON_LINES: &str = r#"{"number": 9000001, "date": "2016-02-09", "title": "Pump, quiet", "cited_by": 1200}

{"title": "Crème valve", "number": "US9000002B2", "date": "2016-03-22", "cited_by": 0.0, "abstract": null}
"#;

pub(super) fn workbook() -> Vec<u8> {
    let text = |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let number = |at: &str, value: u32| format!(r#"<c r="{at}"><v>{value}</v></c>"#);
    let rows = [
        [text("B2", "Number"), text("C2", "Date"), text("E2", "Title"), text("F2", "Cited by")],
        [number("B3", 9_000_001), number("C3", 42_409), text("E3", "Pump, quiet"), number("F3", 1_200)],
        [number("B4", 9_000_002), text("C4", "22 Mar 2016"), text("E4", "Crème valve"), number("F4", 0)],
    ];
    let rows: String = rows.map(|cells| format!("<row>{}</row>", cells.concat())).concat();
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |what, target| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="{kind}/{what}" Target="{target}"/></Relationships>"#
        )
    };
    let sheets =
        format!(r#"<workbook xmlns:r="{kind}"><sheets><sheet name="One" r:id="r1"/></sheets></workbook>"#);
    zipped(&[
        ("[Content_Types].xml", "<Types/>".to_owned()),
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", sheets),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ])
}

pub(super) fn parquet() -> Vec<u8> {
    let days = ["2016-02-09", "2016-03-22"].map(|text| day(text).to_epoch_days());
    let batch = RecordBatch::try_from_iter([
        ("number", Arc::new(Int64Array::from(vec![9_000_001, 9_000_002])) as ArrayRef),
        ("date", Arc::new(Date32Array::from(days.to_vec()))),
        ("title", Arc::new(StringArray::from(vec!["Pump, quiet", "Crème valve"]))),
        ("cited_by", Arc::new(Int64Array::from(vec![1_200, 0]))),
    ])
    .unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = corpus(&[("a", CLEAN)]);
    assert_eq!(patent(&clean, "9000001").title, "Pump, quiet");
    assert_eq!(clean.hindsight(crate::Row(0)).cited_by, Some(1_200));
    let texts = [
        CLEAN.replace('\n', "\r"),
        format!("\u{feff}My search\r\n,,,\r\n\r\n{}\r\n,,,\r\n", CLEAN.replace('\n', "\r\n")),
        format!("{CLEAN}{CLEAN}"), CLEAN.replace('è', "e\u{300}"), JSON_LINES.replace('\n', "\r"),
        "sep=;\nNUMBER;Date;TITLE;Cited_By\n\"US 9,000,001 B2\";09.02.2016;Pump, quiet;1.200\n9000002.0;22.03.2016; Crème  valve ;0".to_owned(),
        "Cited by\tTitle\tDate\tPatent No.\n1,200\tPump, quiet\t2/9/16\t9000001\n0\tCrème valve\t3/22/16\t9000002".to_owned(),
        JSON_LINES.to_owned(),
        format!("[{}]", JSON_LINES.replace("\n\n", ",")),
    ];
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16, workbook(), parquet()]) {
        assert_eq!(corpus(&[("a", &saved)]), clean, "{}", String::from_utf8_lossy(&saved));
    }
}

#[test]
fn an_ambiguous_date_is_never_guessed() {
    let file = [("a.csv", "number,date,title\n9000001,01/02/2016,Pump\n")];
    assert_says(&refusal(&file), &["a.csv, line 2", "01/02/2016", "--date-order"]);
    let options = ImportOptions { date_order: Some(DateOrder::DayFirst), ..Default::default() };
    let corpus = import_files(&file, &options, None).unwrap().records.into_corpus();
    assert_eq!(corpus.patents()[0].granted, day("2016-02-01"));
    let mixed = "number,date,title\n1,13/02/2016,Pump\n2,02/13/2016,Valve\n";
    assert_says(&refusal(&[("a.csv", mixed)]), &["both kinds"]);
}

#[test]
fn a_two_digit_year_follows_the_year_column_and_the_grant() {
    let corpus =
        corpus(&[("a", "number,date,publication year,filed,title\n1500001,21/09/20,1920,24/08/17,Pump\n")]);
    let patent = &corpus.patents()[0];
    assert_eq!((patent.granted, patent.filed), (day("1920-09-21"), Some(day("1917-08-24"))));
}

#[test]
fn the_year_column_corrects_a_date_printed_with_the_next_year() {
    let corpus = corpus(&[("a", "number,date,publication year,title\n5000001,31/12/92,1991,Pump\n")]);
    assert_eq!(corpus.patents()[0].granted, day("1991-12-31"));
}

#[test]
fn unknown_headers_are_settled_by_option() {
    let file = [("a.csv", "Ref,Issued,Name\n9000001,2016-02-09,Pump\n")];
    assert_says(&refusal(&file), &["a.csv", "\"Name\"", "--column number=NAME --column title=NAME"]);
    let with = |columns: &[&str]| {
        let columns = columns.iter().map(|&choice| choice.to_owned()).collect();
        import_files(&file, &ImportOptions { columns, ..Default::default() }, None)
    };
    assert_eq!(with(&["number=ref", "title=Name"]).unwrap().records.into_corpus().patents()[0].title, "Pump");
    assert_says(&with(&["number=Ref", "title=Name", "owners=Frim"]).unwrap_err().to_string(), &["\"Frim\""]);
    assert_says(&with(&["colour=Name"]).unwrap_err().to_string(), &["the fields are number,"]);
}

#[test]
fn undecodable_bytes_are_counted_and_cost_no_row() {
    let file = [("a", encoding_rs::WINDOWS_1252.encode(CLEAN).0)];
    let report = imported(&file).report;
    assert_eq!((report.patents, report.sources[0].undecodable), (2, 1));
    assert_says(&report.to_string(), &["--encoding"]);
    let options = ImportOptions { encoding: Some("windows-1252".to_owned()), ..Default::default() };
    assert_eq!(import_files(&file, &options, None).unwrap().records, imported(&[("a", CLEAN)]).records);
}

#[test]
fn faulty_rows_are_handed_back_with_their_lines() {
    let file = format!(
        "{CLEAN}pump,2016-02-09,A,1\n9000004,2016-02-31,B,1\n9000005,2016-02-09,C, D,1\n9000006,,E,1\n"
    );
    let Imported { report, rejected, .. } = imported(&[("a", file.replace('\n', "\r\n"))]);
    let rejected: Vec<_> = rejected.iter().map(|row| (row.line, row.reason.as_str())).collect();
    let expected = [
        (4, "unreadable patent number"),
        (5, "unreadable date"),
        (6, "more cells than the header has"),
        (7, "no grant or publication date"),
    ];
    assert_eq!(rejected, expected);
    assert_eq!((report.patents, report.sources[0].rows()), (2, 6));
}

#[test]
fn lens_applications_are_kept_apart_and_totals_are_hindsight() {
    let file = "\
#,Jurisdiction,Kind,Display Key,Lens ID,Publication Date,Earliest Priority Date,Title,Applicants,Owners,Document Type,\
Cited by Patent Count,Simple Family Members,CPC Classifications,IPCR Classifications,Legal Status
1,US,B2,US 9000001 B2,2,2016-02-09,2012-01-01,Pump,EREWHON;;ZENDA,LAPUTA (2020-01-01),Granted Patent,7,2;;1,F04B1/00;;F04B1/00,F04C2/00,ACTIVE
2,US,A1,US 2014/0000001 A1,1,2014-01-02,2012-01-01,Pump,EREWHON,,Patent Application,3,1;;2,,F04C2/00,ACTIVE
3,CA,A,CA 800001 A,3,1970-01-06,,Valve,,LAPUTA (2020-01-01),Granted Patent,0,3,,,EXPIRED
";
    let corpus = corpus(&[("lens.csv", file)]);
    assert_eq!(numbers(corpus.patents()), ["CA800001A", "9000001"]);
    assert_eq!(numbers(corpus.applications()), ["20140000001"]);
    let pump = patent(&corpus, "9000001");
    assert_eq!(
        (&pump.owners[..], pump.priority),
        (&["EREWHON", "ZENDA"].map(String::from)[..], Some(day("2012-01-01")))
    );
    assert_eq!([&pump.classes, &corpus.applications()[0].classes], [&["F04B1/00"], &["F04C2/00"]]);
    let hindsight = Hindsight { cited_by: Some(7), family: "1".to_owned(), status: "active".to_owned() };
    assert_eq!(corpus.hindsight(crate::Row(1)), &hindsight);
    assert_eq!((corpus.citation_count(), corpus.supports()), (0, Supports::ExploringOnly));
}

#[test]
fn lens_json_is_read_through_its_nesting() {
    let line = serde_json::json!({
        "lens_id": "1", "jurisdiction": "EP", "doc_number": "22032", "kind": "B1", "date_published": "1984-02-15",
        "biblio": {
            "invention_title": [{"text": "Pompe", "lang": "fr"}, {"text": "Pump; dry", "lang": "en"}],
            "parties": {"inventors": [{"extracted_name": {"value": "NOTIONAL ADA"}}]},
            "references_cited": {"citations": [{"patcit": {"document_id": {"jurisdiction": "US", "doc_number": "4000001", "kind": "A"}}}]},
        },
        "abstract": [{"text": "A pump.", "lang": "en"}],
        "claims": [{"lang": "en", "claims": [{"claim_text": ["1. A pump;", "dry."]}, {"claim_text": ["2. Two."]}]}],
    });
    let corpus = corpus(&[("lens.jsonl", line.to_string())]);
    let pump = patent(&corpus, "EP0022032B1");
    assert_eq!(pump.text(), "Pump; dry. A pump.");
    assert_eq!(pump.claims, ["1. A pump; dry.", "2. Two."]);
    assert_eq!((pump.inventors[0].as_str(), pump.references[0].as_str()), ("NOTIONAL ADA", "4000001"));
}

#[test]
fn an_espacenet_row_stands_for_its_grant() {
    let file = "Espacenet;;;;\n;;;;\nNo;Title;Publication number;CPC;Publication date\n\
        1;Pump;\"EP1000001A1 \nEP1000001B1\";\"F04B1/00 (EP,US) \nF04B3/00 (US)\";\"2009-03-04 \n2011-05-11\"\n\
        2;Valve;EP1000002A1;;03.01.2012\n";
    let citations =
        "citing,cited,citing date\n9000001,EP1000001A1,2016-02-09\n9000002,EP1000001,2016-03-22\n";
    let corpus = corpus(&[("a.csv", file), ("b.csv", citations)]);
    assert_eq!(patent(&corpus, "EP1000001B1").granted, day("2011-05-11"));
    assert_eq!(patent(&corpus, "EP1000001B1").classes, ["F04B1/00", "F04B3/00"]);
    assert_eq!(corpus.applications()[0].granted, day("2012-01-03"));
    assert_eq!(citers(&corpus, "EP1000001B1"), ["9000001 2016-02-09", "9000002 2016-03-22"]);
}

#[test]
fn google_patents_rows_without_a_grant_are_applications() {
    let file = "search URL:,https://example.org/?q=pump\nid,title,inventor/author,publication date,grant date\n\
        US-2015100001-A1,Pump ,\"Ada Notional, Bao Figment, Jr.\",2015-04-23,\nUS-9000001-B1,Valve,,2016-02-09,2016-02-09\n";
    let corpus = corpus(&[("a.csv", file)]);
    assert_eq!(
        (numbers(corpus.patents()), numbers(corpus.applications())),
        (vec!["9000001"], vec!["20150100001"])
    );
    assert_eq!(corpus.applications()[0].inventors, ["Ada Notional", "Bao Figment, Jr."]);
}

#[test]
fn undated_totals_of_many_owners_allow_a_retrospective_forecast() {
    let table = |owners: u32| {
        let rows = (1..=120).map(|n| format!("{n},2016-02-09,Pump,{},Owner {}\n", n % 7, n % owners));
        format!("number,date,title,cited by,assignee\n{}", String::from_iter(rows))
    };
    assert_eq!(imported(&[("a", table(5))]).report.supports, Supports::RetrospectiveForecast);
    assert_eq!(imported(&[("a", table(1))]).report.supports, Supports::ExploringOnly);
}

use super::*;

/// A grant in XML 4.5 that cites `cited`.
pub(super) fn grant(number: &str, date: &str, cited: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-grant SYSTEM "us-patent-grant-v45.dtd" [ <!ENTITY outside SYSTEM "outside.txt"> ]>
<us-patent-grant lang="EN"><us-bibliographic-data-grant>
<publication-reference><document-id><doc-number>{number}</doc-number><date>{date}</date></document-id></publication-reference>
<application-reference><document-id><doc-number>12000001</doc-number><date>20090302</date></document-id></application-reference>
<priority-claims><priority-claim><country>JP</country><doc-number>2008-1</doc-number><date>20080401</date></priority-claim></priority-claims>
<classifications-cpc><main-cpc><classification-cpc><section>F</section><class>04</class><subclass>B</subclass>
<main-group>1</main-group><subgroup>00</subgroup></classification-cpc></main-cpc></classifications-cpc>
<invention-title>CO<sub>2</sub> pump &amp; valve&#x2014;dry</invention-title>
<us-references-cited>
<us-citation><patcit><document-id><country>US</country><doc-number>{cited}</doc-number><date>19920300</date></document-id></patcit>
<category>cited by examiner</category></us-citation>
<us-citation><patcit><document-id><country>JP</country><doc-number>7000001</doc-number></document-id></patcit></us-citation>
</us-references-cited>
<number-of-claims>1</number-of-claims>
<us-related-documents><division><relation><parent-doc><document-id><country>US</country><doc-number>11000001</doc-number>
<date>20080602</date></document-id><parent-grant-document><document-id><doc-number>6900001</doc-number></document-id></parent-grant-document>
</parent-doc><child-doc><document-id><doc-number>12000001</doc-number></document-id></child-doc></relation></division><related-publication><document-id><doc-number>2010{number:.7}</doc-number></document-id></related-publication></us-related-documents>
<us-parties><us-applicants><us-applicant><orgname>Zenda Ltd.</orgname></us-applicant></us-applicants>
<inventors><inventor><last-name>Notional</last-name><first-name>Ada</first-name></inventor></inventors></us-parties>
<assignees><assignee><orgname>Erewhon Pumps</orgname></assignee></assignees>
</us-bibliographic-data-grant>
<abstract><p>One &outside;.</p><p>Two.</p></abstract>
<description><description-of-drawings><p>A figure.</p></description-of-drawings></description>
<claims><claim><claim-text><b>1</b>. A pump:<claim-text>with a vane.</claim-text></claim-text></claim></claims>
</us-patent-grant>
"#
    )
}

pub(super) const EARLY_XML: &str = r#"<?xml version="1.0"?>
<!DOCTYPE PATDOC SYSTEM "ST32-US-Grant-025xml.dtd" [ ]>
<PATDOC DTD="2.5"><SDOBI><B110><DNUM><PDAT>06500001</PDAT></DNUM></B110><B140><DATE><PDAT>20030107</PDAT></DATE></B140>
<B511><PDAT>F04B  102</PDAT></B511><B540><STEXT><PDAT>A 5 &mgr;m &Dgr; pump at 4&deg;</PDAT></STEXT></B540>
<B561><PCIT><DOC><DNUM><PDAT>4000001</PDAT></DNUM></DOC></PCIT><CITED-BY-EXAMINER/></B561>
<B561><PCIT><DOC><DNUM><PDAT>4000002</PDAT></DNUM><CTRY><PDAT>GB</PDAT></CTRY></DOC></PCIT></B561>
<B631><PARENT-US><CDOC><DOC><DNUM><PDAT>09000002</PDAT></DNUM></DOC></CDOC><PDOC><DOC><DNUM><PDAT>08000001</PDAT></DNUM>
<DATE><PDAT>19990104</PDAT></DATE></DOC></PDOC><PPUB><DOC><DNUM><PDAT>6100001</PDAT></DNUM></DOC></PPUB></PARENT-US></B631>
<B721><FNM><PDAT>Ada</PDAT></FNM><SNM><PDAT>Notional</PDAT></SNM></B721></SDOBI>
<SDOCL><CLM><PARA><PDAT>1. A pump.</PDAT></PARA></CLM></SDOCL></PATDOC>
"#;

pub(super) const APS: &str = "HHHHHT APS1\r\nPATN\r\nWKU  040000017\r\nAPD  19740826\r\nTTL  Pump for\r\n      sand\r\n\
ISD  19761228\r\nINVT\r\nNAM  Notional; Ada\r\nPRIR\r\nCNT  DEX\r\nAPD  19730827\r\nAPN  2343001\r\n\
PRIR\r\nCNT  FRX\r\nAPN  7300001\r\nCLAS\r\nICL  F04B 1502\r\nUREF\r\nPNO  2790186\r\nISD  19570400\r\n\
ABST\r\nPAL  It pumps.\r\nCLMS\r\nSTM  I claim:\r\nNUM  1.\r\nPAR  1. A pump\r\nPA1  with a vane.\r\nNUM  2.\r\nPAR  2. Two.\r\n";

#[test]
fn a_week_gives_patents_and_their_citations() {
    let week = grant("07000001", "20100105", "5000001") + &grant("D0600002", "20100112", "7000001");
    let corpus = corpus(&[("ipg.xml", week.as_str()), ("outside.txt", "leaked")]);
    let pump = patent(&corpus, "7000001");
    assert_eq!(pump.text(), "CO2 pump & valve—dry. One &outside;. Two.");
    assert_eq!((pump.filed, pump.priority), (Some(day("2009-03-02")), Some(day("2008-04-01"))));
    let lists = [&pump.classes, &pump.owners, &pump.inventors, &pump.claims];
    assert_eq!(lists, [&["F04B1/00"], &["Erewhon Pumps"], &["Ada Notional"], &["1. A pump: with a vane."]]);
    assert_eq!((pump.references.len(), pump.description.as_str()), (1, ""));
    assert_eq!(citers(&corpus, "7000001"), ["D600002 2010-01-12*"]);
}

#[test]
fn related_filings_are_kept_and_stored() {
    let files = [("a", grant("07000001", "20100105", "1")), ("b", EARLY_XML.into()), ("c", APS.into())];
    let corpus = Records::from_files(imported(&files).records.into_files().unwrap()).unwrap().into_corpus();
    let related = |number| Vec::from_iter(patent(&corpus, number).related.iter().map(ToString::to_string));
    assert_eq!(
        related("7000001"),
        [
            "Priority from JP 2008-1, filed 2008-04-01",
            "Division of US 11000001, filed 2008-06-02, now patent 6900001"
        ]
    );
    assert_eq!(related("6500001"), ["Continuation of US 08000001, filed 1999-01-04, now patent 6100001"]);
    assert_eq!(
        related("4000001"),
        ["Priority from DE 2343001, filed 1973-08-27", "Priority from FR 7300001"]
    );
    assert_eq!(patent(&corpus, "4000001").priority, Some(day("1973-08-27")));
}

#[test]
fn the_names_before_2013_read_the_same() {
    let new = grant("07000001", "20100105", "5000001");
    let old = new
        .replace("us-citation", "citation")
        .replace("us-references", "references")
        .replace("inventor>", "applicant>");
    assert_eq!(corpus(&[("a", old)]), corpus(&[("a", new)]));
}

#[test]
fn descriptions_are_kept_on_request() {
    let options = ImportOptions { descriptions: true, ..Default::default() };
    let records = import_files(&[("a", grant("1", "20100105", "2"))], &options, None).unwrap().records;
    assert_eq!(records.into_corpus().patents()[0].description, "A figure.");
    assert_says(&imported(&[("a", grant("1", "20100105", "2"))]).report.to_string(), &["--descriptions"]);
}

#[test]
fn an_application_is_not_a_grant() {
    let application = grant("20050000001", "20050106", "1").replace("-grant", "-application");
    let corpus = corpus(&[("ipa.xml", application)]);
    assert_eq!((corpus.len(), numbers(corpus.applications())), (0, vec!["20050000001"]));
}

#[test]
fn a_bad_document_costs_only_itself() {
    let document = |number| grant(number, "20100105", "1");
    let week = [
        document("2").replace("</abstract>", ""),
        document("3")[..900].to_owned(),
        document("4").replace("<p>Two.</p>", &format!("{}{}", "<p>".repeat(300), "</p>".repeat(300))),
        document("5"),
    ];
    let Imported { records, rejected, .. } = imported(&[("a", week.concat())]);
    assert_eq!(numbers(records.into_corpus().patents()), ["5"]);
    assert_eq!((rejected.len(), rejected[0].line), (3, 3));
}

#[test]
fn documents_are_found_across_the_ends_of_buffers() {
    let week: String = (1..=2500).map(|number| grant(&number.to_string(), "20100105", "1")).collect();
    assert!(week.len() > 1 << 22);
    assert_eq!(imported(&[("a", gzipped(week))]).report.sources[0].taken, 2500);
}

#[test]
fn the_older_formats_are_read() {
    let corpus = corpus(&[("pg.xml", EARLY_XML), ("pftaps.txt", APS)]);
    let (early, aps) = (patent(&corpus, "6500001"), patent(&corpus, "4000001"));
    assert_eq!(early.title, "A 5 μm Δ pump at 4°");
    assert_eq!(
        [&early.classes, &early.inventors, &early.claims],
        [&["F04B1/02"], &["Ada Notional"], &["1. A pump."]]
    );
    assert_eq!((aps.text().as_str(), aps.granted), ("Pump for sand. It pumps.", day("1976-12-28")));
    assert_eq!([&aps.classes, &aps.inventors], [&["F04B15/02"], &["Ada Notional"]]);
    assert_eq!(aps.claims, ["1. A pump with a vane.", "2. Two."]);
    assert_eq!(citers(&corpus, "4000001"), ["6500001 2003-01-07*"]);
}

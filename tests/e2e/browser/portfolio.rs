//! A manager's round trip: make a portfolio, take it offline, decide there, and merge back.

use std::fs;

use citecast_shared::{Decisions, SavedList, Shortlist, Verdict};

use super::{
    review::{NOTE, decide_unaware, first_decision, is, server_has},
    shortlist,
    tab::{NO_GRAPHICS, Tab, WEBGL2},
};
use crate::{
    exports::write_lens_export,
    harness::{MARKUP_PATENT, MARKUP_TITLE, Site},
};

#[test]
fn a_portfolio_goes_offline_and_its_decisions_come_back() {
    let site = Site::scored();
    let server = site.serve();
    let mut numbers: Vec<String> =
        shortlist(&server, "").into_iter().filter(|one| one != MARKUP_PATENT).take(3).collect();
    numbers.extend([MARKUP_PATENT, "US 5,000,001 A"].map(str::to_owned));
    let tab = Tab::open(&format!("{}/#/lists", server.url), WEBGL2);
    tab.click(".segments button", "By number");
    let as_excel_saves_it = format!("\u{feff}{}\r\n", numbers.join("\r\n"));
    let bytes: Vec<u8> = as_excel_saves_it.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(site.path("numbers.txt"), bytes).unwrap();
    tab.upload(".file input", &[site.path("numbers.txt")]);
    tab.sees(".toast", "Read numbers.txt");
    tab.click("button", "Make the portfolio");
    tab.sees(".tiles", "4 of 5");
    tab.sees(".missing", "US 5,000,001 A");
    tab.click("summary", "Export");
    tab.click(".menu button", "Offline copy");
    fs::write(site.path("offline.html"), tab.downloaded("html")).unwrap();
    let list = server.get::<Vec<SavedList>>("/lists").remove(0).id;
    let patents = server.get::<Shortlist>(&format!("/shortlist?list={list}")).rows;
    let patents: Vec<String> = patents.iter().map(|row| row.patent_id.to_string()).collect();
    drop(server);

    tab.load(&format!("file://{}", site.path("offline.html").display()));
    tab.lists(&patents);
    tab.sees("header", "Offline copy");
    tab.sees(".shortlist", MARKUP_TITLE);
    tab.until("$('.graph')?.dataset.backend && /\\d+ of \\d+/.test($('.figures').textContent)");
    first_decision(&tab, "1", "Manager");
    tab.press(&["n"]);
    tab.write(NOTE);
    tab.press(&["Enter", "3"]);
    tab.reload();
    tab.sees("header", "3 changes not saved out");
    tab.sees(".tabs", "Keep1Maybe0Drop1");
    let save = |item: &str, extension: &str| {
        tab.click("summary", "Save");
        tab.click(".menu button", item);
        let file = site.path(&format!("saved.{extension}"));
        fs::write(&file, tab.downloaded(extension)).unwrap();
        file
    };
    let csv = fs::read_to_string(save("CSV", "csv")).unwrap();
    assert!(
        csv.contains(&format!("'{NOTE}")) && csv.contains("model_dated") && csv.contains("computed_fee_due"),
        "{csv}"
    );
    let (copy, json) = (save("Copy of this file", "html"), save("JSON", "json"));
    tab.until("!$('.unsaved')");
    tab.click("nav a", "Portfolio");
    tab.sees(".tiles", "4 of 5");
    tab.click("nav a", "Map");
    tab.sees("h2", "4 patents");
    tab.go("/desk?look_alikes=true&colour=score");
    tab.sees(".later", " look-alike");
    tab.sees(".figures", "Highly cited");
    assert_eq!(tab.eval::<u32>("requests + performance.getEntriesByType('resource').length"), 0);

    // The copy holds the decisions itself, as it must on another computer.
    tab.run("localStorage.clear()");
    tab.load(&format!("file://{}#/desk?review=drop", copy.display()));
    tab.sees(".history", NOTE);

    let server = site.serve();
    decide_unaware(&server, &list, &patents[0], Verdict::Maybe);
    tab.load(&format!("{}/#/lists", server.url));
    tab.upload("#merge", &[site.path("saved.csv")]);
    tab.sees(".toast", "saved.csv holds no decisions");
    tab.upload("#merge", &[copy]);
    tab.sees(".toast", "Merged 3 new changes");
    tab.upload("#merge", &[json]);
    tab.sees(".toast", "Merged 0 new changes; 3 already here");
    assert_eq!(server.get::<Decisions>(&format!("/decisions?list={list}")).events.len(), 4);
    assert_eq!(server_has(&tab, &server, list.as_str(), &patents[1], is(Verdict::Drop)).decision.note, NOTE);
    tab.click("a", "Settle 1 conflict");
    tab.sees(".conflicting", "Keep Manager");
    tab.sees(".conflicting", "Maybe Second reviewer");
}

#[test]
fn one_owners_export_shows_legal_status_and_makes_no_cohort_claim() {
    let site = Site::empty();
    let patents = write_lens_export(&site);
    let server = site.serve();
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.upload("#upload", &[site.path("lens.csv")]);
    tab.sees(".shortlist .caution", "There is no forecast");
    tab.until("$('[data-patent]') && !$('.outlook')");
    tab.click("nav a", "Portfolio");
    tab.sees(".tiles", &format!("{patents} of {patents}"));
    tab.sees(".card", "active40expired20");
    tab.until("$$('.fee').filter(cell => cell.textContent == 'Not in force').length == 20");
    tab.until("!/average|Top \\d|for its age/i.test($('main').innerText)");
}

#[test]
fn citations_that_an_export_lacks_are_never_shown_as_zero() {
    let site = Site::empty();
    fs::write(
        site.path("own.csv"),
        "Number,Granted,Title\n7000001,2010-01-05,Pump\n7000002,2011-01-04,Fan\n",
    )
    .unwrap();
    site.ok(&["run", "own.csv"]);
    let server = site.serve();
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.sees(".patent", "Cited byUnknown");
    tab.until("$$('td.cited').map(cell => cell.textContent).join() == '–,–'");
    tab.click("nav a", "Portfolio");
    tab.sees(".tiles", "Citations so far–");
    tab.sees(".caution", "unknown, not zero, for 2 patents");
}

#[test]
fn a_copy_with_all_its_evidence_is_written_by_a_worker() {
    let site = Site::scored();
    let server = site.serve();
    let tab = Tab::open(&format!("{}/#/desk?top=3", server.url), NO_GRAPHICS);
    tab.click("summary", "Export");
    tab.click(".menu button", "with all evidence");
    tab.sees(".toast", "The job has started");
    tab.click("nav a", "Data");
    tab.click(".jobs a", "Download");
    assert!(tab.downloaded("html").starts_with(b"<!doctype html>"));
    tab.sees(".workers", "Ready");
}

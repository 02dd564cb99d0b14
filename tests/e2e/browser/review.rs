//! An examiner's day: deciding from the keyboard, alone and beside someone else.

use citecast_shared::{Decision, Decisions, Id, MergeReport, ReviewEvent, ReviewLog, Verdict};

use super::{
    shortlist,
    tab::{NO_GRAPHICS, Tab},
};
use crate::harness::{Server, Site};

pub const NOTE: &str = "=1+1 </script><b>é</b>";

/// Decides the selected patent as a reviewer who has not yet given a name.
pub fn first_decision(tab: &Tab, key: &str, reviewer: &str) {
    tab.until("$('tr[aria-current]') && $('.heading')");
    tab.press(&[key]);
    tab.until("document.activeElement.matches('dialog input')");
    tab.write(reviewer);
    tab.press(&["Enter"]);
    tab.until("!$('dialog')");
}

/// Waits until the server's current decision on `patent` passes `test`.
pub fn server_has(
    tab: &Tab,
    server: &Server,
    list: &str,
    patent: &str,
    test: impl Fn(&Decision) -> bool,
) -> ReviewEvent {
    tab.wait_for(&format!("the server has the decision on {patent}"), || {
        let log: ReviewLog =
            server.get::<Decisions>(&format!("/decisions?list={list}")).events.into_iter().collect();
        Some(log.review(&patent.parse().unwrap())?.current.clone()).filter(|event| test(&event.decision))
    })
}

pub fn is(verdict: Verdict) -> impl Fn(&Decision) -> bool {
    move |decision| decision.verdict == Some(verdict)
}

/// Records a decision by someone who has seen no other.
pub fn decide_unaware(server: &Server, list: &Id, patent: &str, verdict: Verdict) {
    let event = ReviewEvent {
        id: Id::from_random(1),
        list: list.clone(),
        patent_id: patent.parse().unwrap(),
        decision: Decision { verdict: Some(verdict), ..Decision::default() },
        reviewer: "Second reviewer".into(),
        on_behalf_of: None,
        at: "2020-01-01T09:00:00Z".parse().unwrap(),
        replaces: Vec::new(),
    };
    server.post::<MergeReport>("/decisions", &Decisions { events: vec![event], ..Decisions::default() });
}

#[test]
fn an_examiner_decides_annotates_undoes_saves_and_exports() {
    let site = Site::scored();
    let server = site.serve();
    let patents = shortlist(&server, "top=10");
    let tab = Tab::open(&format!("{}/#/desk?top=10", server.url), NO_GRAPHICS);
    first_decision(&tab, "1", "Examiner");
    tab.press(&["n"]);
    tab.write(NOTE);
    tab.press(&["Enter", "t"]);
    tab.write("pumps, urgent ,");
    tab.press(&["Enter", "2", "3"]);
    server_has(&tab, &server, "desk", &patents[2], is(Verdict::Drop));
    tab.press(&["u"]);
    tab.has_selected(&patents[2]);
    server_has(&tab, &server, "desk", &patents[2], |decision| decision.verdict.is_none());
    let maybe = server_has(&tab, &server, "desk", &patents[1], is(Verdict::Maybe));
    assert_eq!((maybe.reviewer.as_str(), maybe.decision.note.as_str()), ("Examiner", NOTE));
    assert_eq!(maybe.decision.tags, ["pumps", "urgent"]);

    tab.reload();
    tab.sees(".tabs", "All10To review8Keep1Maybe1Drop0");
    tab.click(".tabs button", "Maybe");
    tab.lists(&patents[1..2]);
    tab.sees(".history", NOTE);
    tab.click(".tabs button", "To review");
    tab.lists(&patents[2..]);
    tab.press(&["1", "1"]);
    tab.lists(&patents[4..]);

    tab.click(".tabs button", "Keep");
    tab.click("button", "Save as list");
    tab.until("document.activeElement.matches('dialog input')");
    tab.write("Keepers");
    tab.press(&["Enter"]);
    tab.sees("select[aria-label=List] option:checked", "Keepers");
    tab.sees(".tabs", "All3To review0Keep3");
    tab.click("summary", "Export");
    tab.click(".menu button", "CSV");
    let csv = String::from_utf8(tab.downloaded("csv")).unwrap();
    assert_eq!((csv.lines().count(), csv.matches(",keep,").count()), (4, 3), "{csv}");
    tab.click("summary", "Export");
    tab.click(".menu button", "Excel");
    assert!(tab.downloaded("xlsx").starts_with(b"PK"));
}

#[test]
fn a_dropped_connection_and_a_second_reviewer_lose_nothing() {
    let site = Site::scored();
    let server = site.serve();
    let patents = shortlist(&server, "");
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.run("sessionStorage.cut = 'POST'");
    first_decision(&tab, "1", "Examiner");
    tab.press(&["2"]);
    tab.reload();
    tab.sees("header", "2 changes not sent yet");
    tab.until("$$('[data-verdict]').length == 2");
    assert!(server.get::<Decisions>("/decisions").events.is_empty());

    decide_unaware(&server, &Id::desk(), &patents[0], Verdict::Drop);
    tab.run("sessionStorage.cut = ''");
    server_has(&tab, &server, "desk", &patents[1], is(Verdict::Maybe));
    tab.until("!$('.unsaved')");
    tab.click(".tabs button", "Conflicts");
    tab.sees(".conflicting", "Keep Examiner");
    tab.sees(".conflicting", "Drop Second reviewer");
    tab.click(".conflicting li:last-child button", "Use this");
    let settled = server_has(&tab, &server, "desk", &patents[0], is(Verdict::Drop));
    assert_eq!(settled.replaces.len(), 2);
}

#[test]
fn new_since_the_last_review_starts_after_the_grants_that_it_covered() {
    let site = Site::scored();
    let server = site.serve();
    let last_grant = server.get::<citecast_shared::Overview>("/overview").corpus.last_grant;
    let reviewed = last_grant - chrono::Days::new(100);
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.run(&format!("localStorage['citecast/reviewed-until'] = '{reviewed}'"));
    first_decision(&tab, "1", "Examiner");
    tab.reload();
    tab.choose("Grant period", "New since my last review");
    tab.lists(&shortlist(&server, &format!("since={}", reviewed.succ_opt().unwrap())));
}

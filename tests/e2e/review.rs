//! Decisions, saved shortlists and portfolios.

use std::thread;

use citecast_shared::{
    Decision, Decisions, Id, ListSource, MergeReport, NewList, PatentDetail, PatentNumber, Portfolio,
    ReviewEvent, SavedList, Shortlist, ShortlistQuery, Verdict,
};
use reqwest::Method;

use crate::{
    fixture::CORPUS,
    harness::{Server, Site, refused},
};

pub fn event(id: &str, list: &Id, patent: &PatentNumber, verdict: Verdict, note: &str) -> ReviewEvent {
    ReviewEvent {
        id: id.parse().unwrap(),
        list: list.clone(),
        patent_id: patent.clone(),
        decision: Decision { verdict: Some(verdict), note: note.to_owned(), tags: Vec::new() },
        reviewer: format!("Reviewer {id}"),
        on_behalf_of: None,
        at: "2026-01-05T09:00:00Z".parse().unwrap(),
        replaces: Vec::new(),
    }
}

pub fn batch(events: impl Into<Vec<ReviewEvent>>) -> Decisions {
    Decisions { events: events.into(), ..Decisions::default() }
}

fn top(server: &Server) -> Vec<PatentNumber> {
    server.get::<Shortlist>("/shortlist").rows.into_iter().map(|row| row.patent_id).collect()
}

fn new_list(source: ListSource) -> NewList {
    NewList { id: "mine".parse().unwrap(), name: "Mine".to_owned(), source }
}

#[test]
fn reviewers_at_once_lose_nothing_even_when_the_server_is_killed() {
    let site = Site::scored();
    let server = site.serve();
    let patents = &top(&server)[..10];
    thread::scope(|scope| {
        for (name, verdict) in [("a", Verdict::Keep), ("b", Verdict::Drop)] {
            let server = &server;
            scope.spawn(move || {
                for patent in patents {
                    let decisions =
                        batch([event(&format!("{name}{patent}"), &Id::desk(), patent, verdict, "")]);
                    let added = [(); 2].map(|()| server.post::<MergeReport>("/decisions", &decisions).added);
                    assert_eq!(added, [1, 0]);
                }
            });
        }
    });
    drop(server);

    let server = site.serve();
    assert_eq!(server.get::<Decisions>("/decisions").events.len(), 20);
    let left: Shortlist = server.get("/shortlist?top=12&review=undecided");
    assert_eq!(
        (left.progress.patents, left.progress.conflicts, left.total, left.rows[0].rank),
        (12, 10, 2, 11)
    );
    let csv = server.fetch("/export.csv?top=1").text().unwrap();
    assert!(csv.contains(",drop,") && csv.contains(": keep"), "{csv}");
}

#[test]
fn a_batch_with_one_bad_event_records_none() {
    let site = Site::scored();
    let server = site.serve();
    let patent = &top(&server)[0];
    let good = event("good", &Id::desk(), patent, Verdict::Keep, "");
    let too_long = event("long", &Id::desk(), patent, Verdict::Keep, &"x".repeat(ReviewEvent::MAX_NOTE + 1));
    let elsewhere = event("lost", &"other".parse().unwrap(), patent, Verdict::Keep, "");
    let rewritten = event("good", &Id::desk(), patent, Verdict::Drop, "");
    for (bad, status) in [(too_long, 422), (elsewhere, 404), (rewritten, 409)] {
        assert_eq!(
            refused(server.request(Method::POST, "/decisions").json(&batch([good.clone(), bad]))).0,
            status
        );
    }
    assert_eq!(server.get::<Decisions>("/decisions").events, []);
}

#[test]
fn a_saved_shortlist_stays_as_issued_and_has_its_own_decisions() {
    let site = Site::scored();
    let server = site.serve();
    let patents = top(&server);
    server.post::<MergeReport>(
        "/decisions",
        &batch([event("early", &Id::desk(), &patents[0], Verdict::Keep, "")]),
    );
    let new = new_list(ListSource::Shortlist(ShortlistQuery { top: Some(5), ..ShortlistQuery::default() }));
    let saved: SavedList = server.post("/lists", &new);
    assert_eq!(server.post::<SavedList>("/lists", &new), saved);
    let issued: Shortlist = server.get("/shortlist?top=5");
    let detail: PatentDetail = server.get(&format!("/patents/{}", patents[0]));

    site.ok(&["run", "--model", "prior"]);
    server.post::<MergeReport>(
        "/decisions",
        &batch([event("late", &Id::desk(), &patents[1], Verdict::Drop, "")]),
    );
    assert_ne!(server.get::<Shortlist>("/shortlist?top=5").rows, issued.rows);
    let kept: Shortlist = server.get("/shortlist?list=mine");
    assert_eq!((kept.rows, kept.progress), (issued.rows, issued.progress));
    assert_eq!(server.get::<PatentDetail>(&format!("/patents/{}?list=mine", patents[0])), detail);
    let csv = server.fetch("/export.csv?list=mine").text().unwrap();
    assert_eq!(
        csv.matches(&format!(",{},{},not back-tested,", saved.model, saved.model_dated)).count(),
        5,
        "{csv}"
    );
    assert_eq!(server.get::<Vec<SavedList>>("/lists"), [SavedList { superseded: true, ..saved }]);
}

#[test]
fn a_portfolio_accounts_for_every_number() {
    let site = Site::scored();
    let server = site.serve();
    let [old, young] =
        [CORPUS.patents().first(), CORPUS.patents().last()].map(|patent| &patent.unwrap().number);
    let numbers = format!("Number\nUS {old} B2\n{young}, {old}\n1234567\n");
    assert_eq!(server.post::<SavedList>("/lists", &new_list(ListSource::Numbers(numbers))).patents, 2);

    let portfolio: Portfolio = server.get("/lists/mine/portfolio");
    assert_eq!(
        portfolio.missing.iter().map(|missing| &missing.text).collect::<Vec<_>>(),
        ["Number", "1234567"]
    );
    for holding in &portfolio.holdings {
        let row = CORPUS.row(&holding.patent_id).unwrap();
        assert_eq!(holding.citations_so_far, Some(CORPUS.citations(row).len() as u32));
        assert_eq!(holding.forecast_percentile.is_some(), holding.patent_id == *young);
        assert!(holding.outlook_percentile.is_some());
    }
    assert_eq!(server.get::<Shortlist>("/shortlist?list=mine").total, 2);
    let taken = server.request(Method::POST, "/lists").json(&new_list(ListSource::Owner("a".to_owned())));
    assert_eq!(refused(taken).0, 409);
}

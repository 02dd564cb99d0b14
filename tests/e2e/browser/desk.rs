//! Finding and reading: filters, addresses, pages, and the states in which there is nothing to show.

use std::fs;

use citecast_shared::{HorizonStatus, Overview, PatentDetail, Shortlist};

use super::{
    shortlist,
    tab::{NO_GRAPHICS, Tab},
};
use crate::harness::{self, MARKUP_PATENT, MARKUP_TITLE, Site};

#[test]
fn filters_sorting_and_selection_live_in_the_address() {
    let site = Site::scored();
    let server = site.serve();
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.lists(&shortlist(&server, ""));

    tab.choose("Grant period", "All years");
    let first_page = shortlist(&server, "all_years=true");
    tab.lists(&first_page);
    tab.click("[data-patent]:last-child", "");
    tab.press(&["j"]);
    tab.has_selected(&shortlist(&server, "all_years=true&offset=100")[0]);
    tab.press(&["k"]);
    tab.has_selected(first_page.last().unwrap());

    let owner = server.get::<Overview>("/overview").corpus.owners.remove(0).name;
    tab.click("#owner", "");
    tab.write(&owner);
    tab.press(&["Enter"]);
    tab.choose("Review budget", "Top 25");
    tab.click(".sorter", "Granted");
    let narrowed = shortlist(&server, &format!("all_years=true&top=25&sort=granted&owner={owner}"));
    tab.lists(&narrowed);
    tab.press(&["j", "ArrowDown"]);
    tab.reload();
    tab.lists(&narrowed);
    tab.has_selected(&narrowed[2]);
    tab.sees(".patent", &server.get::<PatentDetail>(&format!("/patents/{}", narrowed[2])).abstract_text);
}

#[test]
fn markup_in_a_title_stays_text() {
    let site = Site::scored();
    let server = site.serve();
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.until("$('#search')");
    tab.press(&["/"]);
    tab.write(MARKUP_PATENT);
    tab.lists(&[MARKUP_PATENT.to_owned()]);
    tab.sees(".shortlist .title", MARKUP_TITLE);
    tab.sees(".heading h2", MARKUP_TITLE);
    tab.press(&["Enter", "p"]);
    tab.sees(".sheet h2", MARKUP_TITLE);
    tab.until("$('.sheet h2').children.length == 0 && !$('#app img, #app script')");
}

#[test]
fn every_dead_end_says_why() {
    let site = Site::scored();
    let server = site.serve();
    let tab = Tab::open(&format!("{}/#/desk?text=xylophone", server.url), NO_GRAPHICS);
    tab.sees(".shortlist", "No patents match");
    tab.click(".shortlist a", "clear the filters");
    tab.lists(&shortlist(&server, ""));

    tab.go("/desk?patent=1");
    tab.sees(".detail [role=alert]", "1");
    tab.go("/desk?horizon=4");
    tab.sees("main", "must be 3, 5 or 10");
    let horizons = server.get::<Overview>("/overview").model.horizons;
    let doubtful: Vec<_> =
        horizons.into_iter().filter(|card| card.status != HorizonStatus::Calibrated).collect();
    assert!(!doubtful.is_empty());
    for card in doubtful {
        tab.go(&format!("/desk?horizon={}", card.horizon));
        tab.sees("main", &card.reason.unwrap());
    }

    tab.run("sessionStorage.cut = 'all'");
    tab.go("/desk?top=5");
    tab.sees(".shortlist", "cannot be reached");
    tab.run("sessionStorage.cut = ''");
    tab.lists(&shortlist(&server, "top=5"));
}

#[test]
fn invented_data_is_marked_on_every_page_and_has_no_track_record() {
    let site = Site::demo();
    let server = site.serve();
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.sees(".forecast", "Invented patents are not back-tested");
    tab.until("!$('a[href^=http]')");
    tab.press(&["p"]);
    tab.sees(".sheet .caution", "Invented data");
    for page in ["Lists", "Data", "Model"] {
        tab.click("nav a", page);
        tab.sees("h1", page);
        tab.sees("header", "Invented data");
    }
    tab.sees("main", "would say nothing about real ones");
}

#[test]
fn scores_come_with_their_model_its_track_record_and_any_outcome() {
    let site = Site::scored();
    let server = site.serve();
    let Overview { model, track_records, .. } = server.get("/overview");
    let (record, issuer) = (&track_records[0], format!("{}, dated 1 Jan 2024", model.name));
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.sees("header", &issuer);
    tab.sees(".forecast", &format!("the base rate is {:.0}.", 100.0 * record.base_rate()));
    let says_chance = tab.eval::<bool>("$('.shortlist').textContent.includes('told apart from chance')");
    assert_eq!(says_chance, !record.beats_chance());

    tab.go("/desk?year=2015&sort=citations");
    let top = server.get::<Shortlist>("/shortlist?group=true&year=2015&sort=citations").rows.remove(0);
    tab.sees("tr[aria-current] .outlook", "ighly citedfit");
    tab.sees(".headline", &format!("{}citation", top.outcome.unwrap().citations));
    tab.sees(".forecast .caution", "a fit, not a forecast");
    tab.press(&["p"]);
    tab.sees(".masthead", &issuer);
    tab.click("nav a", "Model");
    tab.sees(".back-test .tiles", &format!("AUC{:.2}", record.metrics.auc.value));
}

#[test]
fn a_first_user_drops_files_and_reaches_a_shortlist() {
    let site = Site::empty();
    let server = site.serve();
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.sees("h1", "Start with your patents");
    fs::write(site.path("shopping.csv"), "item,price\nbread,2\n").unwrap();
    tab.upload("#upload", &[site.path("shopping.csv")]);
    tab.sees(".jobs .error", "shopping.csv");

    let tables: Vec<_> =
        fs::read_dir(harness::tables()).unwrap().map(|entry| entry.unwrap().path()).collect();
    tab.upload("#upload", &tables);
    tab.until("$('[data-patent]')");
    tab.lists(&shortlist(&server, ""));
}

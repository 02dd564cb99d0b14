//! Reading through the HTTP API, and who may.

use citecast_shared::{
    Explanation, Horizon, Later, Map, Neighbourhood, Overview, PatentDetail, Shortlist, ShortlistRow,
};
use reqwest::{Method, StatusCode};

use crate::{
    fixture::{CORPUS, PATENTS},
    harness::{MARKUP_PATENT, Site, refused, succeeded, tables, text},
};

#[test]
fn the_api_and_the_command_line_agree() {
    let site = Site::scored();
    let server = site.serve();
    let overview: Overview = server.get("/overview");
    assert_eq!(overview.corpus.patents as usize, PATENTS);
    assert_eq!(
        (overview.track_records[0].horizon, overview.track_records[0].years.len()),
        (Horizon::Three, 3)
    );

    let page: Shortlist = server.get("/shortlist?year=2020&horizon=5&offset=3&limit=1");
    let printed = &site.json(&["shortlist", "--year", "2020", "--horizon", "5"])[3];
    assert_eq!(printed["patent_id"], page.rows[0].patent_id.as_str());
    assert_eq!(printed["score"].as_f64().map(|score| score as f32), page.rows[0].score);

    let detail: PatentDetail = server.get(&format!("/patents/{MARKUP_PATENT}"));
    assert_eq!(detail, serde_json::from_value(site.json(&["show", MARKUP_PATENT])).unwrap());
    let plain: Neighbourhood = server.get(&format!("/patents/{MARKUP_PATENT}/neighbourhood"));
    let explanation: Explanation = server.get(&format!("/patents/{MARKUP_PATENT}/explanation"));
    assert_eq!(plain.nodes, explanation.neighbourhood.nodes);
    assert_eq!(explanation, serde_json::from_value(site.json(&["explain", MARKUP_PATENT])).unwrap());
}

#[test]
fn filters_sorts_and_budgets_select_what_the_corpus_holds() {
    let site = Site::scored();
    let server = site.serve();
    let rows = |query: &str| server.get::<Shortlist>(&format!("/shortlist?limit=1000&{query}")).rows;
    let count = |passes: &dyn Fn(&citecast_corpus::Patent) -> bool| {
        CORPUS.patents().iter().filter(|p| passes(p)).count()
    };
    let sample = &CORPUS.patents()[PATENTS / 2];

    let (day, class, owner) = (sample.granted, sample.subclass().unwrap(), &sample.owners[0]);
    assert_eq!(rows(&format!("week={}", day.succ_opt().unwrap())).len(), count(&|p| p.granted == day));
    assert_eq!(rows(&format!("since={day}")).len(), count(&|p| p.granted >= day));
    let in_class = count(&|p| p.classes.iter().any(|symbol| symbol.starts_with(class)));
    assert_eq!(rows(&format!("all_years=true&class={}", class.to_lowercase())).len(), in_class);
    let by_owner =
        server.request(Method::GET, "/shortlist?all_years=true").query(&[("owner", owner.to_uppercase())]);
    assert_eq!(
        succeeded(by_owner).json::<Shortlist>().unwrap().matches as usize,
        count(&|p| p.owners.contains(owner))
    );
    assert_eq!(rows(&format!("text={}", sample.number))[0].patent_id, sample.number);
    assert_eq!(rows("year=2147483647"), []);

    let mut by_title = rows("top=10&sort=title");
    assert!(by_title.is_sorted_by_key(|row| row.title.to_lowercase()));
    by_title.sort_by_key(|row| row.rank);
    assert_eq!(by_title, rows("")[..10]);
    let members = |row: &ShortlistRow| 1 + row.near_identical.len();
    assert_eq!(rows("all_years=true&group=true").iter().map(members).sum::<usize>(), PATENTS);
}

#[test]
fn the_contrast_is_of_the_cohort_asked_for_or_the_newest_that_has_closed() {
    let site = Site::scored();
    let server = site.serve();
    let year = |query: &str| server.get::<citecast_shared::Contrast>(&format!("/contrast?{query}")).year;
    let newest = year("year=2024&class=Z99");
    assert!((2020..=2021).contains(&newest));
    assert_eq!([year(""), year("year=2015")], [newest, 2015]);
}

#[test]
fn later_grants_are_later_and_the_map_has_every_row() {
    let site = Site::scored();
    let server = site.serve();
    let citers = |row| CORPUS.citations(row).iter().filter(|citation| CORPUS.row(&citation.citing).is_some());
    let row = CORPUS.rows().find(|&row| citers(row).count() == 3).unwrap();
    let later: Later = server.get(&format!("/patents/{}/later", CORPUS.patent(row).number));
    let inside = later.citing.iter().filter(|node| !node.title.is_empty());
    assert!(inside.map(|node| &node.patent_id).eq(citers(row).map(|citation| &citation.citing)));
    assert_eq!(later.citations, Some(CORPUS.citations(row).len() as u32));
    assert!(!later.look_alikes.is_empty());
    assert!(later.look_alikes.iter().all(|node| node.granted > CORPUS.patent(row).granted));

    let map: Map = server.get("/map?all_years=true");
    assert_eq!(map.points.len(), PATENTS);
    assert!(map.points.iter().all(|point| !map.topics[usize::from(point.topic)].label.is_empty()));
    assert_eq!(server.get::<Map>("/map?text=zzzz"), Map::default());
}

#[test]
fn every_error_is_json_with_a_fitting_status() {
    let site = Site::scored();
    let server = site.serve();
    for (path, status, part) in [
        ("/patents/1234567", 404, "1234567"),
        ("/patents/no!", 400, "not a patent number"),
        ("/shortlist?horizon=4", 400, "3, 5 or 10"),
        ("/shortlist?list=other", 404, "other"),
        ("/bundle.html?all_years=true&text=zzzz", 422, "no patent"),
        ("/nothing", 404, "Not Found"),
    ] {
        let (found, message) = refused(server.request(Method::GET, path));
        assert!(found == status && message.contains(part), "{path}: {found} {message}");
    }
}

#[test]
fn other_sites_pages_are_refused() {
    let site = Site::empty();
    let server = site.serve();
    for (name, value) in [
        ("host", "pages.example"),
        ("origin", "https://pages.example"),
        ("origin", "http://localhost:1"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
    ] {
        assert_eq!(
            refused(server.request(Method::GET, "/jobs").header(name, value)).0,
            403,
            "{name}: {value}"
        );
    }
    succeeded(server.request(Method::GET, "/jobs").header("origin", &server.url));
}

#[test]
fn the_app_is_served_compressed_cached_and_under_a_policy() {
    let site = Site::empty();
    let server = site.serve();
    let get = |path| server.client.get(format!("{}{path}", server.url));
    assert_eq!(succeeded(get("/healthz")).text().unwrap(), "ok\n");
    let page = succeeded(get("/"));
    assert!(page.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
    let wasm = succeeded(get("/citecast-app_bg.wasm").header("accept-encoding", "gzip"));
    assert_eq!(wasm.headers()["content-type"], "application/wasm");
    assert_eq!(wasm.headers()["content-encoding"], "gzip");
    let again = get("/citecast-app_bg.wasm").header("if-none-match", &wasm.headers()["etag"]).send().unwrap();
    assert_eq!(again.status(), StatusCode::NOT_MODIFIED);
}

#[test]
fn a_running_server_follows_a_run_in_another_process() {
    let site = Site::empty();
    let server = site.serve();
    assert_eq!(refused(server.request(Method::GET, "/overview")).0, 404);
    for (model, name) in [("named", "Named terms"), ("prior", "History prior")] {
        site.ok(&["run", text(&tables()), "--model", model]);
        assert_eq!(server.get::<Overview>("/overview").model.name, name);
    }
}

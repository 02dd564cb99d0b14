//! The app's benchmark. It prints and never fails on a time; `docs/app.md` has the command.

use std::{env, fs, time::Instant};

use citecast_shared::Shortlist;

use reqwest::blocking::Client;

use super::tab::{Tab, WEBGL2};
use crate::harness::{Site, succeeded};

fn median(milliseconds: impl IntoIterator<Item = f64>) -> f64 {
    let mut milliseconds: Vec<_> = milliseconds.into_iter().collect();
    milliseconds.sort_by(f64::total_cmp);
    milliseconds[milliseconds.len() / 2]
}

/// Measures the server at `SPEED_URL`, or else the demo.
#[test]
#[ignore = "a benchmark"]
fn speed() {
    let given = env::var("SPEED_URL").ok();
    let site = if given.is_some() { Site::empty() } else { Site::demo() };
    let own = given.is_none().then(|| site.serve());
    let url = given.or(own.as_ref().map(|server| server.url.clone())).unwrap();
    let client = Client::builder().no_proxy().timeout(None).build().unwrap();
    let fetch = |path: &str| succeeded(client.get(format!("{url}/{path}"))).bytes().unwrap();
    let time = |path: String| {
        let started = Instant::now();
        fetch(&format!("api/v1/{path}"));
        started.elapsed().as_secs_f64() * 1e3
    };

    let wasm = succeeded(client.get(format!("{url}/citecast-app_bg.wasm")).header("accept-encoding", "gzip"));
    println!("wasm, gzipped: {:.2} MB", wasm.bytes().unwrap().len() as f64 / 1e6);
    for query in ["", "all_years=true", "all_years=true&sort=title", "all_years=true&text=data+network"] {
        let times = (0..5).map(|_| time(format!("shortlist?group=true&{query}")));
        println!("a page of the shortlist, {query:?}: {:.1} ms", median(times));
    }
    // Explanations are stored, so these are fresh only on the first run over a data folder.
    let last: Shortlist = serde_json::from_slice(&fetch("api/v1/shortlist?reverse=true&limit=15")).unwrap();
    let times = last.rows.iter().map(|row| time(format!("patents/{}/explanation", row.patent_id)));
    println!("a fresh explanation: {:.0} ms", median(times));
    println!("the map of all years: {:.0} ms", time("map?all_years=true".into()));

    let tab = Tab::open(&url, WEBGL2);
    let opens = |url: &str| {
        median((0..5).map(|_| {
            tab.load(url);
            tab.until("$('.graph')?.dataset.backend && window.firstRowAt");
            tab.eval::<f64>("firstRowAt")
        }))
    };
    println!("first shortlist: {:.0} ms", opens(&url));
    tab.run(include_str!("speed.js"));
    println!("key press to neighbourhood: {:.0} ms", median(tab.eval::<Vec<f64>>("stepTimes(15)")));
    for (nodes, edges) in [(20, 32), (5000, 25000)] {
        let times: Vec<f64> = tab.eval(&format!("frameTimes({nodes}, {edges}, 9)"));
        println!("CPU per frame, {nodes} nodes and {edges} edges: {:.1} ms", median(times));
    }

    let (file, bundle) = (site.path("bundle.html"), fetch("api/v1/bundle.html?all_years=true&top=1000"));
    fs::write(&file, &bundle).unwrap();
    let opened = opens(&format!("file://{}", file.display()));
    println!("1,000-patent bundle: {:.1} MB, opens in {opened:.0} ms", bundle.len() as f64 / 1e6);
}

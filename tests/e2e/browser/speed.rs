//! The app's benchmark. It prints and never fails on a time: `cargo test --release speed -- --ignored --nocapture`.

use std::fs;

use super::tab::{Tab, WEBGL2};
use crate::harness::Site;

fn median(mut milliseconds: Vec<f64>) -> f64 {
    milliseconds.sort_by(f64::total_cmp);
    milliseconds[milliseconds.len() / 2]
}

#[test]
#[ignore = "a benchmark"]
fn speed() {
    let site = Site::demo();
    let server = site.serve();
    server.finished_jobs();
    let tab = Tab::open(&server.url, WEBGL2);
    let opens = |url: &str| {
        let open = |_| {
            tab.load(url);
            tab.until("$('.graph')?.dataset.backend && window.firstRowAt");
            tab.eval::<f64>("firstRowAt")
        };
        median((0..5).map(open).collect())
    };
    println!("first shortlist: {:.0} ms", opens(&server.url));

    tab.run(include_str!("speed.js"));
    println!("key press to neighbourhood: {:.0} ms", median(tab.eval("stepTimes(15)")));
    for (nodes, edges) in [(20, 32), (5000, 25000)] {
        let times = tab.eval(&format!("frameTimes({nodes}, {edges}, 15)"));
        println!("CPU per frame, {nodes} nodes and {edges} edges: {:.1} ms", median(times));
    }

    let file = site.path("bundle.html");
    fs::write(&file, server.fetch("/bundle.html?all_years=true&top=1000").bytes().unwrap()).unwrap();
    let megabytes = fs::metadata(&file).unwrap().len() as f64 / 1e6;
    println!(
        "1,000-patent bundle: {megabytes:.1} MB, opens in {:.0} ms",
        opens(&format!("file://{}", file.display()))
    );
}

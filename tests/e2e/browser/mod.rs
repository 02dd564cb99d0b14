//! The app in a real, headless Chromium, used by keyboard and mouse.

mod accessibility;
mod desk;
mod graph;
mod map;
mod portfolio;
mod review;
mod search;
mod sign_in;
mod speed;
mod tab;

use citecast_shared::Shortlist;

use crate::harness::Server;

/// The patents that the API lists for `query`, grouped as the desk groups them.
fn shortlist(server: &Server, query: &str) -> Vec<String> {
    let page: Shortlist = server.get(&format!("/shortlist?group=true&{query}"));
    page.rows.iter().map(|row| row.patent_id.to_string()).collect()
}

//! The ways that a list and its decisions leave the app as files.

use citecast_shared::{Bundle, ReviewLog, Sheet, ShortlistQuery, Task, access::Role};
use leptos::prelude::*;
use wasm_bindgen::UnwrapThrowExt;

use super::{
    control::{menu, menu_item},
    icon::{self, icon},
};
use crate::{
    browser,
    source::{Offline, Server},
    state::App,
};

/// Exports every page of the query in the address. A bundle has its Save menu instead.
pub fn export_menu() -> Option<AnyView> {
    let app = App::get();
    let server = app.source.server()?;
    let item = |name, help, file| menu_item(name, help, move || download(app, server, file));
    let mut items = vec![
        item("Excel workbook", "Every row, with decisions and notes", "export.xlsx"),
        item("CSV file", "The same, as plain text", "export.csv"),
        item("Offline copy", "This app and these patents, in one HTML file", "bundle.html"),
    ];
    if untrack(|| app.may(Role::Admin) && app.forecasts()) {
        let help = "Finds every patent’s evidence first, as a job";
        items.push(menu_item("Offline copy with all evidence", help, move || start_bundle(app, server)));
    }
    Some(menu((icon(icon::DOWNLOAD), "Export").into_any(), items))
}

fn download(app: App, server: &'static Server, file: &'static str) {
    let query = ShortlistQuery { offset: 0, ..app.router.query.get_untracked() };
    let name = file_name(app, file.rsplit('.').next().unwrap_or_default());
    app.attempt("Preparing the file…", async move {
        app.reviews.send().await?;
        browser::download(&name, &server.export(file, &query).await?);
        Ok(format!("Downloaded {name}"))
    });
}

fn start_bundle(app: App, server: &'static Server) {
    let query = Box::new(ShortlistQuery { offset: 0, ..app.router.query.get_untracked() });
    app.attempt("Starting the job…", async move {
        app.reviews.send().await?;
        server.start(&Task::Bundle { query }).await?;
        app.jobs.refresh();
        Ok("The job has started. The Data page offers the file when it is done.".into())
    });
}

pub fn save_out_items(app: App) -> Vec<AnyView> {
    let Some(offline) = app.source.offline() else { return Vec::new() };
    vec![
        menu_item("Copy of this file", "With your decisions in it; a server can merge it", move || {
            save_copy(app, offline)
        }),
        menu_item("Decisions as JSON", "Only the decisions; a server can merge it", move || save_json(app)),
        menu_item("CSV file", "The rows on the desk, with decisions and notes", move || {
            save_csv(app, offline)
        }),
    ]
}

fn save_copy(app: App, offline: &Offline) {
    browser::download(&file_name(app, "html"), offline.copy_with(&untrack(|| app.reviews.all())).as_bytes());
    app.reviews.saved_out();
}

pub fn save_json(app: App) {
    let json = serde_json::to_vec_pretty(&untrack(|| app.reviews.all())).unwrap_throw();
    browser::download(&file_name(app, "json"), &json);
    app.reviews.saved_out();
}

fn save_csv(app: App, offline: &Offline) {
    let query = ShortlistQuery { offset: 0, limit: None, ..app.router.query.get_untracked() };
    let sheet = |log: &ReviewLog| {
        let Bundle { overview, list, portfolio, categories, .. } = &offline.bundle;
        let rows = offline.shortlist(&query, log).rows;
        let mut sheet =
            Sheet::shortlist(&rows, query.horizon, overview.issuer(Some(list), query.horizon), log);
        categories.add_to(&mut sheet, &rows);
        sheet.with_holdings(&rows, &portfolio.holdings, browser::today())
    };
    let csv = untrack(|| {
        app.reviews.with_log(sheet).marked(app.invented()).with_notice().to_csv_for_spreadsheets()
    });
    browser::download(&file_name(app, "csv"), &csv);
}

fn file_name(app: App, extension: &str) -> String {
    let list = untrack(|| app.saved_list()).map_or("shortlist".into(), |list| list.name.to_lowercase());
    let words: Vec<&str> =
        list.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("citecast-{}-{}.{extension}", words.join("-"), browser::today())
}

//! The routes that answer with a file.

use axum::{
    Json,
    extract::{Query, State},
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use citecast_shared::{ShortlistQuery, api::Table};

use super::Server;
use crate::{error::Result, export, query::Release};

/// Someone is waiting for the download, so a bundle gets only this many new explanations.
const NEW_EXPLANATIONS: usize = 50;
pub const CSV: &str = "text/csv; charset=utf-8";
pub const HTML: &str = "text/html; charset=utf-8";
pub const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

/// Every page of a shortlist with its decisions, as CSV.
#[utoipa::path(get, path = "/export.csv", params(ShortlistQuery), responses((status = OK, content_type = CSV)))]
pub async fn csv(State(server): State<Server>, Query(query): Query<ShortlistQuery>) -> Result<Response> {
    let file = server.ask_slow(move |release, progress| {
        let content = export::shortlist(release, &query, progress)?.with_notice().to_csv_for_spreadsheets();
        Ok(attachment(release, "csv", CSV, content))
    });
    file.await
}

/// Every page of a shortlist with its decisions, as a workbook.
#[utoipa::path(get, path = "/export.xlsx", params(ShortlistQuery), responses((status = OK, content_type = XLSX)))]
pub async fn xlsx(State(server): State<Server>, Query(query): Query<ShortlistQuery>) -> Result<Response> {
    let file = server.ask_slow(move |release, progress| {
        let content = export::to_xlsx(&export::shortlist(release, &query, progress)?.with_notice())?;
        Ok(attachment(release, "xlsx", XLSX, content))
    });
    file.await
}

/// Every page of a shortlist with its decisions, as rows under named columns.
#[utoipa::path(get, path = "/export.json", params(ShortlistQuery), responses((status = OK, body = Table)))]
pub async fn json(State(server): State<Server>, Query(query): Query<ShortlistQuery>) -> Result<Json<Table>> {
    let table = server.ask_slow(move |release, progress| {
        let sheet = export::shortlist(release, &query, progress)?;
        let caveats = export::caveats(release, &query, &sheet)?;
        Ok(Table { columns: sheet.columns.into_iter().map(Into::into).collect(), rows: sheet.rows, caveats })
    });
    table.await.map(Json)
}

/// The app and a shortlist's patents, in one file that works offline.
#[utoipa::path(get, path = "/bundle.html", params(ShortlistQuery), responses((status = OK, content_type = HTML)))]
pub async fn bundle(State(server): State<Server>, Query(query): Query<ShortlistQuery>) -> Result<Response> {
    let file = server.ask_slow(move |release, progress| {
        let content = export::bundle(release, &query, NEW_EXPLANATIONS, progress)?;
        Ok(attachment(release, "html", HTML, content.into_bytes()))
    });
    file.await
}

pub fn attachment(release: &Release, extension: &str, kind: &str, content: Vec<u8>) -> Response {
    let corpus = release.corpus();
    let mark = if corpus.is_invented() { "-invented" } else { "" };
    named(&format!("citecast{mark}-{}.{extension}", corpus.observed_until()), kind, content)
}

/// `name` is never a user's text.
pub fn named(name: &str, kind: &str, content: Vec<u8>) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    ([(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, &disposition)], content).into_response()
}

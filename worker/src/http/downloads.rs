//! The routes that answer with a file.

use axum::{
    extract::{Query, State},
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use citecast_shared::ShortlistQuery;

use super::Server;
use crate::{error::Result, export, query::Release};

/// Someone is waiting for the download, so a bundle gets only this many new explanations.
const NEW_EXPLANATIONS: usize = 50;
pub const CSV: &str = "text/csv; charset=utf-8";
pub const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

pub async fn csv(State(server): State<Server>, Query(query): Query<ShortlistQuery>) -> Result<Response> {
    let file = server.ask_slow(move |release, progress| {
        let content = export::shortlist(release, &query, progress)?.with_notice().to_csv_for_spreadsheets();
        Ok(attachment(release, "csv", CSV, content))
    });
    file.await
}

pub async fn xlsx(State(server): State<Server>, Query(query): Query<ShortlistQuery>) -> Result<Response> {
    let file = server.ask_slow(move |release, progress| {
        let content = export::to_xlsx(&export::shortlist(release, &query, progress)?.with_notice())?;
        Ok(attachment(release, "xlsx", XLSX, content))
    });
    file.await
}

pub async fn bundle(State(server): State<Server>, Query(query): Query<ShortlistQuery>) -> Result<Response> {
    let file = server.ask_slow(move |release, progress| {
        let content = export::bundle(release, &query, NEW_EXPLANATIONS, progress)?;
        Ok(attachment(release, "html", "text/html; charset=utf-8", content.into_bytes()))
    });
    file.await
}

pub fn attachment(release: &Release, extension: &str, kind: &str, content: Vec<u8>) -> Response {
    let corpus = release.corpus();
    let mark = if corpus.is_invented() { "-invented" } else { "" };
    let disposition =
        format!("attachment; filename=\"citecast{mark}-{}.{extension}\"", corpus.observed_until());
    ([(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, &disposition)], content).into_response()
}

//! The routes of cases. A case may be an unpublished draft, so only the person who opened it can tell that it exists.

use axum::{
    Extension, Json,
    extract::{Path, State},
    http::StatusCode,
    response::Response,
};
use citecast_shared::{
    Id, Sheet,
    search::{Case, CaseChange, CaseSummary, NewCase, Results, SearchQuery},
};
use citecast_store::Store;

use super::{
    Server,
    caller::Caller,
    downloads::{CSV, XLSX, attachment},
};
use crate::{error::Result, export, query::search::cases};

impl Server {
    fn store_of(&self, Extension(session): Caller) -> Store {
        let store = &self.live.store;
        session.user().map_or_else(|| store.clone(), |user| store.private_to(&user.name))
    }

    async fn in_private<T: Send + 'static>(
        &self,
        caller: Caller,
        work: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.store_of(caller);
        self.blocking(move |_| work(&store)).await
    }

    async fn record(
        &self,
        caller: Caller,
        id: Id,
        extension: &'static str,
        kind: &'static str,
        write: fn(&Sheet) -> Result<Vec<u8>>,
    ) -> Result<Response> {
        let store = self.store_of(caller);
        let file = self.ask_slow(move |release, _| {
            Ok(attachment(release, extension, kind, write(&cases::get(&store, id.as_str())?.record())?))
        });
        file.await
    }
}

/// Your cases, newest first.
#[utoipa::path(get, path = "/cases", responses((status = OK, body = Vec<CaseSummary>)))]
pub async fn list_cases(State(server): State<Server>, caller: Caller) -> Result<Json<Vec<CaseSummary>>> {
    server.in_private(caller, cases::list).await.map(Json)
}

/// Opens a case.
#[utoipa::path(post, path = "/cases", responses((status = OK, body = Case)))]
pub async fn open_case(
    State(server): State<Server>,
    caller: Caller,
    Json(new): Json<NewCase>,
) -> Result<Json<Case>> {
    server.in_private(caller, |store| cases::open(store, new)).await.map(Json)
}

/// A case, with its marks and searches.
#[utoipa::path(get, path = "/cases/{id}", responses((status = OK, body = Case)))]
pub async fn case(State(server): State<Server>, caller: Caller, Path(id): Path<Id>) -> Result<Json<Case>> {
    server.in_private(caller, move |store| cases::get(store, id.as_str())).await.map(Json)
}

/// Chooses a case's claim, replaces its note, or marks a document.
#[utoipa::path(post, path = "/cases/{id}", responses((status = OK, body = Case)))]
pub async fn change_case(
    State(server): State<Server>,
    caller: Caller,
    Path(id): Path<Id>,
    Json(change): Json<CaseChange>,
) -> Result<Json<Case>> {
    server.in_private(caller, move |store| cases::change(store, id.as_str(), change)).await.map(Json)
}

/// Erases a case and its record.
#[utoipa::path(delete, path = "/cases/{id}", responses((status = NO_CONTENT)))]
pub async fn delete_case(
    State(server): State<Server>,
    caller: Caller,
    Path(id): Path<Id>,
) -> Result<StatusCode> {
    server.in_private(caller, move |store| cases::delete(store, id.as_str())).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Searches for a case, and records the search in it.
#[utoipa::path(post, path = "/cases/{id}/searches", responses((status = OK, body = Results)))]
pub async fn find_for_case(
    State(server): State<Server>,
    caller: Caller,
    Path(id): Path<Id>,
    Json(query): Json<SearchQuery>,
) -> Result<Json<Results>> {
    let store = server.store_of(caller);
    let results = server.ask_slow(move |release, progress| {
        cases::search(&store, &release.pipeline, &*release.pipeline.library(progress)?, id.as_str(), query)
    });
    results.await.map(Json)
}

/// A case's search record, as CSV.
#[utoipa::path(get, path = "/cases/{id}/record.csv", responses((status = OK, content_type = CSV)))]
pub async fn record_csv(
    State(server): State<Server>,
    caller: Caller,
    Path(id): Path<Id>,
) -> Result<Response> {
    server.record(caller, id, "record.csv", CSV, |record| Ok(record.to_csv_for_spreadsheets())).await
}

/// A case's search record, as a workbook.
#[utoipa::path(get, path = "/cases/{id}/record.xlsx", responses((status = OK, content_type = XLSX)))]
pub async fn record_xlsx(
    State(server): State<Server>,
    caller: Caller,
    Path(id): Path<Id>,
) -> Result<Response> {
    server.record(caller, id, "record.xlsx", XLSX, export::to_xlsx).await
}

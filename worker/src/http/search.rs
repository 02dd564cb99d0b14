//! The routes of search, cases and classifiers. A query may be confidential, so none is ever in an address.

use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    response::Response,
    routing::{get, post},
};
use citecast_search::{check_text, graph};
use citecast_shared::{
    Id,
    classifier::{Categories, Classifier, ClassifierSummary, Label, LabelFile, NewClassifier},
    search::{
        Case, CaseChange, CaseSummary, Chart, ChartQuery, InventionGraph, NewCase, Results, SearchQuery,
    },
};
use citecast_store::Store;

use super::{
    Server,
    downloads::{CSV, XLSX, attachment},
};
use crate::{
    error::Result,
    export,
    query::search::{self, cases, classifiers},
};

type Answer<T> = Result<Json<T>>;

pub fn routes() -> Router<Server> {
    Router::new()
        .route("/search", post(find))
        .route("/search/chart", post(chart))
        .route("/search/graph", post(invention_graph))
        .route("/cases", get(list_cases).post(open_case))
        .route("/cases/{id}", get(case).post(change_case).delete(delete_case))
        .route("/cases/{id}/searches", post(find_for_case))
        .route("/cases/{id}/record.csv", get(record_csv))
        .route("/cases/{id}/record.xlsx", get(record_xlsx))
        .route("/classifiers", get(list_classifiers).post(open_classifier))
        .route("/classifiers/{id}", get(classifier).delete(delete_classifier))
        .route("/classifiers/{id}/labels", post(label))
        .route("/classifiers/{id}/label-file", post(label_from_file))
        .route("/classifiers/{id}/apply", post(apply))
        .route("/categories", get(categories))
}

async fn of_store<T: Send + 'static>(
    server: Server,
    work: impl FnOnce(&Store) -> Result<T> + Send + 'static,
) -> Answer<T> {
    server.blocking(|live| work(&live.store)).await.map(Json)
}

async fn find(State(server): State<Server>, Json(query): Json<SearchQuery>) -> Answer<Results> {
    let results = server.ask_slow(move |release, progress| {
        search::search(&release.pipeline, &*release.pipeline.library(progress)?, &query)
    });
    results.await.map(Json)
}

async fn chart(State(server): State<Server>, Json(query): Json<ChartQuery>) -> Answer<Chart> {
    server
        .ask_slow(move |release, progress| Ok(release.pipeline.library(progress)?.chart(&query)?))
        .await
        .map(Json)
}

async fn invention_graph(State(server): State<Server>, Json(text): Json<String>) -> Answer<InventionGraph> {
    check_text(&text)?;
    server.blocking(move |_| Ok(graph::parse(&text))).await.map(Json)
}

async fn list_cases(State(server): State<Server>) -> Answer<Vec<CaseSummary>> {
    of_store(server, cases::list).await
}

async fn open_case(State(server): State<Server>, Json(new): Json<NewCase>) -> Answer<Case> {
    of_store(server, |store| cases::open(store, new)).await
}

async fn case(State(server): State<Server>, Path(id): Path<Id>) -> Answer<Case> {
    of_store(server, move |store| cases::get(store, id.as_str())).await
}

async fn change_case(
    State(server): State<Server>,
    Path(id): Path<Id>,
    Json(change): Json<CaseChange>,
) -> Answer<Case> {
    of_store(server, move |store| cases::change(store, id.as_str(), change)).await
}

async fn delete_case(State(server): State<Server>, Path(id): Path<Id>) -> Result<StatusCode> {
    of_store(server, move |store| cases::delete(store, id.as_str())).await.map(|_| StatusCode::NO_CONTENT)
}

async fn find_for_case(
    State(server): State<Server>,
    Path(id): Path<Id>,
    Json(query): Json<SearchQuery>,
) -> Answer<Results> {
    let results = server.ask_slow(move |release, progress| {
        cases::search(&release.pipeline, &*release.pipeline.library(progress)?, id.as_str(), query)
    });
    results.await.map(Json)
}

async fn record_csv(State(server): State<Server>, Path(id): Path<Id>) -> Result<Response> {
    let file = server.ask_slow(move |release, _| {
        let record = cases::get(release.store(), id.as_str())?.record();
        Ok(attachment(release, "record.csv", CSV, record.to_csv_for_spreadsheets()))
    });
    file.await
}

async fn record_xlsx(State(server): State<Server>, Path(id): Path<Id>) -> Result<Response> {
    let file = server.ask_slow(move |release, _| {
        let record = cases::get(release.store(), id.as_str())?.record();
        Ok(attachment(release, "record.xlsx", XLSX, export::to_xlsx(&record)?))
    });
    file.await
}

async fn list_classifiers(State(server): State<Server>) -> Answer<Vec<ClassifierSummary>> {
    of_store(server, classifiers::list).await
}

async fn open_classifier(
    State(server): State<Server>,
    Json(new): Json<NewClassifier>,
) -> Answer<ClassifierSummary> {
    of_store(server, |store| classifiers::open(store, new)).await
}

async fn classifier(State(server): State<Server>, Path(id): Path<Id>) -> Answer<Classifier> {
    server
        .ask_slow(move |release, progress| classifiers::get(&release.pipeline, id.as_str(), progress))
        .await
        .map(Json)
}

async fn delete_classifier(State(server): State<Server>, Path(id): Path<Id>) -> Result<StatusCode> {
    of_store(server, move |store| classifiers::delete(store, id.as_str()))
        .await
        .map(|_| StatusCode::NO_CONTENT)
}

async fn label(
    State(server): State<Server>,
    Path(id): Path<Id>,
    Json(labels): Json<Vec<Label>>,
) -> Answer<ClassifierSummary> {
    of_store(server, move |store| classifiers::label(store, id.as_str(), &labels)).await
}

async fn label_from_file(
    State(server): State<Server>,
    Path(id): Path<Id>,
    Json(file): Json<LabelFile>,
) -> Answer<ClassifierSummary> {
    of_store(server, move |store| classifiers::label_from_file(store, id.as_str(), &file)).await
}

async fn apply(State(server): State<Server>, Path(id): Path<Id>) -> Answer<Categories> {
    let applied = server.ask_slow(move |release, progress| {
        classifiers::apply(&release.pipeline, id.as_str(), false, progress)?;
        classifiers::categories(release.store())
    });
    applied.await.map(Json)
}

async fn categories(State(server): State<Server>) -> Answer<Categories> {
    of_store(server, classifiers::categories).await
}

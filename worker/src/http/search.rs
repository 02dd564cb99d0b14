//! The routes of search and classifiers. A query may be confidential, so none is ever in an address.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use citecast_search::{check_text, graph};
use citecast_shared::{
    Id,
    classifier::{Categories, Classifier, ClassifierSummary, Label, LabelFile, NewClassifier},
    search::{Chart, ChartQuery, InventionGraph, Results, SearchQuery},
};
use citecast_store::Store;

use super::Server;
use crate::{
    error::Result,
    query::search::{self, classifiers},
};

type Answer<T> = Result<Json<T>>;

async fn of_store<T: Send + 'static>(
    server: Server,
    work: impl FnOnce(&Store) -> Result<T> + Send + 'static,
) -> Answer<T> {
    server.blocking(|live| work(&live.store)).await.map(Json)
}

/// Finds prior art.
#[utoipa::path(post, path = "/search", responses((status = OK, body = Results)))]
pub async fn find(State(server): State<Server>, Json(query): Json<SearchQuery>) -> Answer<Results> {
    let results = server.ask_slow(move |release, progress| {
        search::search(&release.pipeline, &*release.pipeline.library(progress)?, &query)
    });
    results.await.map(Json)
}

/// A claim's elements beside one document's passages.
#[utoipa::path(post, path = "/search/chart", responses((status = OK, body = Chart)))]
pub async fn chart(State(server): State<Server>, Json(query): Json<ChartQuery>) -> Answer<Chart> {
    server
        .ask_slow(move |release, progress| Ok(release.pipeline.library(progress)?.chart(&query)?))
        .await
        .map(Json)
}

/// A text's features and the relations between them.
#[utoipa::path(post, path = "/search/graph", request_body(content = String, content_type = "application/json"), responses((status = OK, body = InventionGraph)))]
pub async fn invention_graph(
    State(server): State<Server>,
    Json(text): Json<String>,
) -> Answer<InventionGraph> {
    check_text(&text)?;
    server.blocking(move |_| Ok(graph::parse(&text))).await.map(Json)
}

/// The classifiers, by name.
#[utoipa::path(get, path = "/classifiers", responses((status = OK, body = Vec<ClassifierSummary>)))]
pub async fn list_classifiers(State(server): State<Server>) -> Answer<Vec<ClassifierSummary>> {
    of_store(server, classifiers::list).await
}

/// Starts a classifier.
#[utoipa::path(post, path = "/classifiers", responses((status = OK, body = ClassifierSummary)))]
pub async fn open_classifier(
    State(server): State<Server>,
    Json(new): Json<NewClassifier>,
) -> Answer<ClassifierSummary> {
    of_store(server, |store| classifiers::open(store, new)).await
}

/// A classifier, trained on its labels as they are now.
#[utoipa::path(get, path = "/classifiers/{id}", responses((status = OK, body = Classifier)))]
pub async fn classifier(State(server): State<Server>, Path(id): Path<Id>) -> Answer<Classifier> {
    server
        .ask_slow(move |release, progress| classifiers::get(&release.pipeline, id.as_str(), progress))
        .await
        .map(Json)
}

/// Erases a classifier and its labels.
#[utoipa::path(delete, path = "/classifiers/{id}", responses((status = NO_CONTENT)))]
pub async fn delete_classifier(State(server): State<Server>, Path(id): Path<Id>) -> Result<StatusCode> {
    of_store(server, move |store| classifiers::delete(store, id.as_str()))
        .await
        .map(|_| StatusCode::NO_CONTENT)
}

/// Records all of the labels, or none.
#[utoipa::path(post, path = "/classifiers/{id}/labels", responses((status = OK, body = ClassifierSummary)))]
pub async fn label(
    State(server): State<Server>,
    Path(id): Path<Id>,
    Json(labels): Json<Vec<Label>>,
) -> Answer<ClassifierSummary> {
    of_store(server, move |store| classifiers::label(store, id.as_str(), &labels)).await
}

/// Records a file's labels.
#[utoipa::path(post, path = "/classifiers/{id}/label-file", responses((status = OK, body = ClassifierSummary)))]
pub async fn label_from_file(
    State(server): State<Server>,
    Path(id): Path<Id>,
    Json(file): Json<LabelFile>,
) -> Answer<ClassifierSummary> {
    of_store(server, move |store| classifiers::label_from_file(store, id.as_str(), &file)).await
}

/// Makes a classifier's categories a filter, a colour and a column.
#[utoipa::path(post, path = "/classifiers/{id}/apply", responses((status = OK, body = Categories)))]
pub async fn apply(State(server): State<Server>, Path(id): Path<Id>) -> Answer<Categories> {
    let applied = server.ask_slow(move |release, progress| {
        classifiers::apply(&release.pipeline, id.as_str(), false, progress)?;
        classifiers::categories(release.store())
    });
    applied.await.map(Json)
}

/// The members of every applied category.
#[utoipa::path(get, path = "/categories", responses((status = OK, body = Categories)))]
pub async fn categories(State(server): State<Server>) -> Answer<Categories> {
    of_store(server, classifiers::categories).await
}

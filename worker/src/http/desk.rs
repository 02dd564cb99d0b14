//! The routes that answer in JSON about patents, decisions and lists.

use axum::{
    Extension, Json,
    extract::{Path, Query, State},
};
use citecast_shared::{
    Contrast, ContrastQuery, Decisions, Explanation, Id, Later, Map, MergeReport, Neighbourhood, NewList,
    Overview, PatentDetail, PatentNumber, Percentiles, Portfolio, SavedList, Shortlist, ShortlistQuery,
    api::{HorizonQuery, ListQuery, PatentsQuery},
};

use super::{Server, caller::Caller};
use crate::{
    error::Result,
    query::{self, Record, Status},
};

/// What has been imported, and whether it is scored.
#[utoipa::path(get, path = "/status", responses((status = OK, body = Status)))]
pub async fn status(State(server): State<Server>) -> Result<Json<Status>> {
    server.blocking(|live| Status::of(&live.store)).await.map(Json)
}

/// The corpus, the model and its track records. 404 until something is scored.
#[utoipa::path(get, path = "/overview", responses((status = OK, body = Overview)))]
pub async fn overview(State(server): State<Server>) -> Result<Json<Overview>> {
    server.ask(|release, _| release.overview()).await.map(Json)
}

/// One page of a shortlist, and the progress of its review.
#[utoipa::path(get, path = "/shortlist", params(ShortlistQuery), responses((status = OK, body = Shortlist)))]
pub async fn shortlist(
    State(server): State<Server>,
    Query(mut query): Query<ShortlistQuery>,
) -> Result<Json<Shortlist>> {
    query.limit = Some(query.limit.unwrap_or(ShortlistQuery::DEFAULT_LIMIT).min(ShortlistQuery::MAX_LIMIT));
    server.ask(move |release, progress| Ok(release.shortlist(&query, progress)?.0)).await.map(Json)
}

/// A grant with its forecasts; as they were issued, if `list` is a saved shortlist.
#[utoipa::path(get, path = "/patents/{number}", params(ListQuery), responses((status = OK, body = PatentDetail)))]
pub async fn patent(
    State(server): State<Server>,
    Path(number): Path<PatentNumber>,
    Query(ListQuery { list }): Query<ListQuery>,
) -> Result<Json<PatentDetail>> {
    server.ask(move |release, _| release.patent(&number, list.as_ref())).await.map(Json)
}

/// All that was imported about a grant or an application.
#[utoipa::path(get, path = "/patents/{number}/record", responses((status = OK, body = Record)))]
pub async fn record(State(server): State<Server>, Path(number): Path<PatentNumber>) -> Result<Json<Record>> {
    server.ask(move |release, _| query::record(release.corpus(), Some(release), &number)).await.map(Json)
}

/// The similar earlier grants that the model reads.
#[utoipa::path(get, path = "/patents/{number}/neighbourhood", responses((status = OK, body = Neighbourhood)))]
pub async fn neighbourhood(
    State(server): State<Server>,
    Path(number): Path<PatentNumber>,
) -> Result<Json<Neighbourhood>> {
    server.ask(move |release, progress| release.neighbourhood(&number, progress)).await.map(Json)
}

/// The links that carry a score. It is learned on the first request, and then stored.
#[utoipa::path(get, path = "/patents/{number}/explanation", params(HorizonQuery), responses((status = OK, body = Explanation)))]
pub async fn explanation(
    State(server): State<Server>,
    Path(number): Path<PatentNumber>,
    Query(HorizonQuery { horizon }): Query<HorizonQuery>,
) -> Result<Json<Explanation>> {
    let wanted = number.clone();
    if let Some(stored) = server.ask(move |release, _| release.stored_explanation(&wanted, horizon)).await? {
        return Ok(Json(stored));
    }
    server.ask_slow(move |release, progress| release.explanation(&number, horizon, progress)).await.map(Json)
}

/// The grants that cited a patent or came to resemble it, unknown to its forecast.
#[utoipa::path(get, path = "/patents/{number}/later", responses((status = OK, body = Later)))]
pub async fn later(State(server): State<Server>, Path(number): Path<PatentNumber>) -> Result<Json<Later>> {
    server.ask(move |release, progress| release.later(&number, progress)).await.map(Json)
}

/// Each patent's forecast percentile at 3, 5 and 10 years.
#[utoipa::path(get, path = "/percentiles", params(PatentsQuery), responses((status = OK, body = BTreeMap<String, Vec<Option<u32>>>)))]
pub async fn percentiles(
    State(server): State<Server>,
    Query(PatentsQuery { patents }): Query<PatentsQuery>,
) -> Result<Json<Percentiles>> {
    server.ask(move |release, _| Ok(release.percentiles(&patents))).await.map(Json)
}

/// The evidence of highly and of least cited patents. Null until a year has closed.
#[utoipa::path(get, path = "/contrast", params(ContrastQuery), responses((status = OK, body = Option<Contrast>)))]
pub async fn contrast(
    State(server): State<Server>,
    Query(query): Query<ContrastQuery>,
) -> Result<Json<Option<Contrast>>> {
    server.ask_slow(move |release, progress| release.contrast(&query, progress)).await.map(Json)
}

/// A map of a shortlist's best-scoring rows, with labelled topics.
#[utoipa::path(get, path = "/map", params(ShortlistQuery), responses((status = OK, body = Map)))]
pub async fn map(State(server): State<Server>, Query(query): Query<ShortlistQuery>) -> Result<Json<Map>> {
    server.ask_slow(move |release, progress| release.map(&query, progress)).await.map(Json)
}

/// Every event of a list.
#[utoipa::path(get, path = "/decisions", params(ListQuery), responses((status = OK, body = Decisions)))]
pub async fn decisions(
    State(server): State<Server>,
    Query(ListQuery { list }): Query<ListQuery>,
) -> Result<Json<Decisions>> {
    server.blocking(|live| query::decisions(&live.store, &list.unwrap_or_else(Id::desk))).await.map(Json)
}

/// Records all of the events, or none.
#[utoipa::path(post, path = "/decisions", responses((status = OK, body = MergeReport)))]
pub async fn merge_decisions(
    State(server): State<Server>,
    Extension(session): Caller,
    Json(mut decisions): Json<Decisions>,
) -> Result<Json<MergeReport>> {
    if let Some(user) = session.user() {
        decisions.events.iter_mut().for_each(|event| event.sign(&user.name));
    }
    server.blocking(move |live| query::merge_decisions(&live.store, &decisions)).await.map(Json)
}

/// The saved shortlists and portfolios, newest first.
#[utoipa::path(get, path = "/lists", responses((status = OK, body = Vec<SavedList>)))]
pub async fn lists(State(server): State<Server>) -> Result<Json<Vec<SavedList>>> {
    server.ask(|release, _| release.lists()).await.map(Json)
}

/// Saves a shortlist or a portfolio.
#[utoipa::path(post, path = "/lists", responses((status = OK, body = SavedList)))]
pub async fn save_list(State(server): State<Server>, Json(new): Json<NewList>) -> Result<Json<SavedList>> {
    server.ask_slow(|release, progress| release.save_list(new, progress)).await.map(Json)
}

/// How a list's patents have done for their age.
#[utoipa::path(get, path = "/lists/{id}/portfolio", responses((status = OK, body = Portfolio)))]
pub async fn portfolio(State(server): State<Server>, Path(id): Path<Id>) -> Result<Json<Portfolio>> {
    server.ask_slow(move |release, progress| release.portfolio(&id, progress)).await.map(Json)
}

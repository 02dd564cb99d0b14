//! The routes that answer in JSON about patents, decisions and lists.

use axum::{
    Json,
    extract::{Path, Query, State},
};
use citecast_shared::{
    Contrast, Decisions, Explanation, Id, Later, Map, MergeReport, Neighbourhood, NewList, Overview,
    PatentDetail, PatentNumber, Percentiles, Portfolio, SavedList, Shortlist, ShortlistQuery,
    api::{HorizonQuery, ListQuery, PatentsQuery},
};

use super::Server;
use crate::{error::Result, query};

pub async fn overview(State(server): State<Server>) -> Result<Json<Overview>> {
    server.ask(|release, _| release.overview()).await.map(Json)
}

pub async fn shortlist(
    State(server): State<Server>,
    Query(mut query): Query<ShortlistQuery>,
) -> Result<Json<Shortlist>> {
    query.limit = Some(query.limit.unwrap_or(ShortlistQuery::DEFAULT_LIMIT).min(ShortlistQuery::MAX_LIMIT));
    server.ask(move |release, progress| Ok(release.shortlist(&query, progress)?.0)).await.map(Json)
}

pub async fn patent(
    State(server): State<Server>,
    Path(number): Path<PatentNumber>,
    Query(ListQuery { list }): Query<ListQuery>,
) -> Result<Json<PatentDetail>> {
    server.ask(move |release, _| release.patent(&number, list.as_ref())).await.map(Json)
}

pub async fn neighbourhood(
    State(server): State<Server>,
    Path(number): Path<PatentNumber>,
) -> Result<Json<Neighbourhood>> {
    server.ask(move |release, progress| release.neighbourhood(&number, progress)).await.map(Json)
}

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

pub async fn later(State(server): State<Server>, Path(number): Path<PatentNumber>) -> Result<Json<Later>> {
    server.ask(move |release, progress| release.later(&number, progress)).await.map(Json)
}

pub async fn percentiles(
    State(server): State<Server>,
    Query(PatentsQuery { patents }): Query<PatentsQuery>,
) -> Result<Json<Percentiles>> {
    server.ask(move |release, _| Ok(release.percentiles(&patents))).await.map(Json)
}

pub async fn contrast(
    State(server): State<Server>,
    Query(HorizonQuery { horizon }): Query<HorizonQuery>,
) -> Result<Json<Option<Contrast>>> {
    server.ask_slow(move |release, progress| release.contrast(horizon, progress)).await.map(Json)
}

pub async fn map(State(server): State<Server>, Query(query): Query<ShortlistQuery>) -> Result<Json<Map>> {
    server.ask_slow(move |release, progress| release.map(&query, progress)).await.map(Json)
}

pub async fn decisions(
    State(server): State<Server>,
    Query(ListQuery { list }): Query<ListQuery>,
) -> Result<Json<Decisions>> {
    server.blocking(|live| query::decisions(&live.store, &list.unwrap_or_else(Id::desk))).await.map(Json)
}

pub async fn merge_decisions(
    State(server): State<Server>,
    Json(decisions): Json<Decisions>,
) -> Result<Json<MergeReport>> {
    server.blocking(move |live| query::merge_decisions(&live.store, &decisions)).await.map(Json)
}

pub async fn lists(State(server): State<Server>) -> Result<Json<Vec<SavedList>>> {
    server.ask(|release, _| release.lists()).await.map(Json)
}

pub async fn save_list(State(server): State<Server>, Json(new): Json<NewList>) -> Result<Json<SavedList>> {
    server.ask_slow(|release, progress| release.save_list(new, progress)).await.map(Json)
}

pub async fn portfolio(State(server): State<Server>, Path(id): Path<Id>) -> Result<Json<Portfolio>> {
    server.ask_slow(move |release, progress| release.portfolio(&id, progress)).await.map(Json)
}

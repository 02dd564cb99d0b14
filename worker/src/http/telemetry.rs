//! The log of requests, and the metrics for Prometheus.
//!
//! A request is known by its route's pattern. Its address, headers and body can hold a secret, a query or
//! the patent that someone is looking at, so nothing here reads them.

use std::{io, time::Instant};

use axum::{
    extract::{MatchedPath, Request, State},
    http::{Method, StatusCode, header::CONTENT_TYPE},
    middleware::Next,
    response::{IntoResponse, Response},
};
use citecast_shared::{JobState, access::Session};
use citecast_store::Depth;
use prometheus_client::{
    encoding::{EncodeLabelSet, text},
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

use super::Server;
use crate::error::Result;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const SECONDS: [f64; 10] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0];
const METHODS: [&str; 5] = ["GET", "HEAD", "POST", "PUT", "DELETE"];
/// Stands for whatever a client could make up without end.
const OTHER: &str = "other";

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Route {
    method: &'static str,
    route: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answered {
    status: u16,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Work {
    kind: String,
    state: String,
}

pub struct Requests {
    counts: Family<(Route, Answered), Counter>,
    durations: Family<Route, Histogram>,
}

impl Default for Requests {
    fn default() -> Self {
        Self {
            counts: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(SECONDS)),
        }
    }
}

pub async fn record(State(server): State<Server>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let method = METHODS.into_iter().find(|method| request.method() == *method).unwrap_or(OTHER);
    let route = request.extensions().get::<MatchedPath>().map_or(OTHER, MatchedPath::as_str).to_owned();
    let only_reads = matches!(*request.method(), Method::GET | Method::HEAD);
    let response = next.run(request).await;

    let (taken, status) = (started.elapsed(), response.status().as_u16());
    let user = response.extensions().get::<Session>().and_then(Session::user).map(|user| user.name.as_str());
    let ms = taken.as_millis() as u64;
    if only_reads && (status < 400 || status == StatusCode::NOT_FOUND) {
        tracing::debug!(method, route, status, ms, user, "request");
    } else {
        tracing::info!(method, route, status, ms, user, "request");
    }
    let route = Route { method, route };
    server.requests.durations.get_or_create(&route).observe(taken.as_secs_f64());
    server.requests.counts.get_or_create(&(route, Answered { status })).inc();
    response
}

/// This server's requests, and the queue that all servers share, for Prometheus.
#[utoipa::path(get, path = "/metrics", responses((status = OK, body = String, content_type = "application/openmetrics-text")))]
pub async fn metrics(State(server): State<Server>) -> Result<Response> {
    let mut registry = Registry::with_prefix("citecast");
    let Requests { counts, durations } = &*server.requests;
    registry.register("http_requests", "Requests answered", counts.clone());
    registry.register("http_request_duration_seconds", "Time until the answer began", durations.clone());
    let (depths, workers) =
        server.blocking(|live| Ok((live.store.queue_depth()?, live.store.workers()?))).await?;
    let queued = depths.iter().filter(|depth| depth.state == JobState::Queued);
    let queued = by_gpu(queued.map(|depth| (depth.gpu, depth.jobs as i64)));
    registry.register("queue_depth", "Jobs and shards that wait for a worker", queued);
    let alive = by_gpu(workers.iter().filter(|worker| worker.alive).map(|worker| (worker.gpu, 1)));
    registry.register("workers", "Workers with a recent heartbeat", alive);
    let jobs = Family::<Work, Gauge>::default();
    for Depth { kind, state, jobs: count, .. } in depths {
        jobs.get_or_create(&Work { kind, state: format!("{state:?}").to_lowercase() }).inc_by(count as i64);
    }
    registry.register("jobs", "Jobs and shards that are queued, running or failed", jobs);
    let mut page = String::new();
    text::encode(&mut page, &registry).map_err(io::Error::other)?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], page).into_response())
}

/// Both series are always there, because an autoscaler cannot tell a missing one from a failed scrape.
fn by_gpu(counts: impl Iterator<Item = (bool, i64)>) -> Family<[(&'static str, bool); 1], Gauge> {
    let family = Family::<_, Gauge>::default();
    for (gpu, count) in counts.chain([(false, 0), (true, 0)]) {
        family.get_or_create(&[("gpu", gpu)]).inc_by(count);
    }
    family
}

//! The probes for an orchestrator or a load balancer. They need no token, so they say no more than yes or no.

use axum::{extract::State, http::StatusCode};

use super::Server;
use crate::error::Error;

/// The process is running.
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = String)))]
pub async fn alive() -> &'static str {
    "ok\n"
}

/// The database and the object store answer, and the live model, if there is one, is loaded. Otherwise 503.
#[utoipa::path(get, path = "/readyz", responses((status = OK, body = String)))]
pub async fn ready(State(server): State<Server>) -> (StatusCode, &'static str) {
    let checked = server.blocking(|live| {
        live.store.check_database()?;
        live.store.check_objects()?;
        live.release().map(drop)
    });
    match checked.await {
        // An empty server is ready for its first import.
        Ok(()) | Err(Error::NoPatents) => (StatusCode::OK, "ok\n"),
        Err(error) => {
            tracing::error!(%error, "not ready");
            (StatusCode::SERVICE_UNAVAILABLE, "not ready; the server's log says why")
        }
    }
}

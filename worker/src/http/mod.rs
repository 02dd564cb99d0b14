//! The HTTP server: the API under `/api/v1`, and the browser app. `docs/api.md` describes each route.

mod assets;
mod desk;
mod downloads;
mod errors;
mod guard;
mod jobs;
mod search;

use std::{net::TcpListener, sync::Arc, time::Duration};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    middleware,
    routing::{get, post, put},
};
use citecast_shared::api;
use tokio::sync::Semaphore;
use tower_http::{CompressionLevel, compression::CompressionLayer};

pub use self::guard::bind;
use crate::{
    error::{Error, Result},
    jobs::Jobs,
    progress::Progress,
    query::{Live, Release},
};

const MAX_JSON_BYTES: usize = 16 << 20;
/// Slow requests that compute at once, and that may be in the server at all.
const SLOW_RUNNING: usize = 2;
const SLOW_ADMITTED: usize = 32;
/// How long open requests get to finish after a signal.
const DRAIN: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct Server {
    live: Arc<Live>,
    jobs: Arc<Jobs>,
    slow_running: Arc<Semaphore>,
    slow_admitted: Arc<Semaphore>,
}

impl Server {
    /// Runs `work` off the async runtime, since the store and the models block.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Live) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let live = self.live.clone();
        tokio::task::spawn_blocking(move || work(&live)).await.map_err(std::io::Error::from)?
    }

    async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Release, &Progress) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.blocking(|live| question(&*live.release()?, &Progress::default())).await
    }

    /// Waits its turn. If the client leaves first, nothing is computed.
    async fn ask_slow<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Release, &Progress) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let _admitted = self.slow_admitted.try_acquire().map_err(|_| Error::Busy)?;
        let turn = self.slow_running.clone().acquire_owned().await.map_err(|_| Error::Busy)?;
        self.ask(move |release, progress| {
            let _turn = turn;
            question(release, progress)
        })
        .await
    }
}

fn router(server: Server) -> Router {
    let api = Router::new()
        .route("/overview", get(desk::overview))
        .route("/shortlist", get(desk::shortlist))
        .route("/patents/{number}", get(desk::patent))
        .route("/patents/{number}/neighbourhood", get(desk::neighbourhood))
        .route("/patents/{number}/explanation", get(desk::explanation))
        .route("/patents/{number}/later", get(desk::later))
        .route("/percentiles", get(desk::percentiles))
        .route("/contrast", get(desk::contrast))
        .route("/map", get(desk::map))
        .route("/decisions", get(desk::decisions).post(desk::merge_decisions))
        .route("/lists", get(desk::lists).post(desk::save_list))
        .route("/lists/{id}/portfolio", get(desk::portfolio))
        .route("/export.csv", get(downloads::csv))
        .route("/export.xlsx", get(downloads::xlsx))
        .route("/bundle.html", get(downloads::bundle))
        .route("/uploads/{id}/{name}", put(jobs::upload))
        .route("/jobs", get(jobs::list).post(jobs::submit))
        .route("/jobs/{id}/cancel", post(jobs::cancel))
        .merge(search::routes())
        .layer(DefaultBodyLimit::max(MAX_JSON_BYTES));
    Router::new()
        .nest(api::ROOT, api)
        .route("/healthz", get("ok\n"))
        .fallback(get(assets::file))
        .layer(middleware::from_fn(guard::own_pages_only))
        .layer(middleware::map_response(errors::as_json))
        .layer(middleware::map_response(guard::protect))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .with_state(server)
}

/// Returns after Ctrl-C or SIGTERM. `ready` is called once those are being listened for.
pub fn serve(listener: TcpListener, live: Arc<Live>, jobs: Arc<Jobs>, ready: impl FnOnce()) -> Result<()> {
    let [slow_running, slow_admitted] = [SLOW_RUNNING, SLOW_ADMITTED].map(|n| Arc::new(Semaphore::new(n)));
    let router = router(Server { live, jobs, slow_running, slow_admitted });
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(async {
        let signal = futures::FutureExt::shared(stop_signal()?);
        let server = axum::serve(tokio::net::TcpListener::from_std(listener)?, router);
        ready();
        tokio::select! {
            served = server.with_graceful_shutdown(signal.clone()) => served,
            () = async { signal.await; tokio::time::sleep(DRAIN).await } => Ok(()),
        }
    });
    runtime.shutdown_background();
    Ok(served?)
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}

//! The HTTP server: the API under `/api/v1`, and the browser app. `routes` lists who may ask for what.

mod assets;
mod caller;
mod cases;
mod desk;
mod downloads;
mod errors;
mod guard;
mod health;
mod jobs;
mod limits;
mod listen;
mod openapi;
mod routes;
mod search;
mod sign_in;
mod telemetry;

use std::{sync::Arc, time::Duration};

use axum::serve::ListenerExt;
use chrono::Utc;

pub use self::listen::{Listen, Listener, bind};
use self::{limits::Limits, telemetry::Requests};
use crate::{
    error::Result,
    jobs::Jobs,
    progress::Progress,
    query::{Live, Release},
};

/// How long open requests get to finish after a signal. Orchestrators usually wait 30 seconds in all.
const DRAIN: Duration = Duration::from_secs(20);

#[derive(Clone)]
struct Server {
    live: Arc<Live>,
    jobs: Arc<Jobs>,
    sign_in: bool,
    limits: Arc<Limits>,
    requests: Arc<Requests>,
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
        let turn = self.limits.slow_turn().await?;
        self.ask(move |release, progress| {
            let _turn = turn;
            question(release, progress)
        })
        .await
    }
}

/// Returns after Ctrl-C or SIGTERM, once the open requests have been answered or a second signal has come.
pub fn serve(Listener { socket, sign_in }: Listener, live: Arc<Live>, jobs: Arc<Jobs>) -> Result<()> {
    std::thread::spawn(crate::app::App::gzipped_wasm);
    let (address, notes) = (socket.local_addr()?, Progress::on_stderr());
    if sign_in && !live.store.tokens()?.iter().any(|token| token.is_valid(Utc::now())) {
        notes.note(
            "Nobody can sign in yet. Make the first token with `citecast token create NAME --role admin`.",
        );
    }
    if !address.ip().is_loopback() {
        notes.note(
            "Sign-in is required. Traffic is not encrypted, so reach this server through a proxy with TLS.",
        );
    }
    let router =
        routes::router(Server { live, jobs, sign_in, limits: Arc::default(), requests: Arc::default() });
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(async {
        let signal = futures::FutureExt::shared(stop_signal()?);
        // A compressed answer ends with a small write, which would wait 40 ms for the client's acknowledgement.
        let socket = tokio::net::TcpListener::from_std(socket)?.tap_io(|stream| _ = stream.set_nodelay(true));
        let patience = async {
            signal.clone().await;
            let second_signal = stop_signal()?;
            tracing::info!("stopping once the open requests are answered");
            _ = tokio::time::timeout(DRAIN, second_signal).await;
            Ok(())
        };
        notes.note(format!("Serving on http://{address}"));
        tokio::select! {
            served = axum::serve(socket, router).with_graceful_shutdown(signal.clone()) => served,
            ended = patience => ended,
        }
    });
    runtime.shutdown_background();
    Ok(served?)
}

#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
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
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}

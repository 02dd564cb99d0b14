//! How much the server takes on. Whatever is past a limit is refused at once.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    body::{Body, HttpBody},
    extract::{Request, State},
    http::{
        HeaderMap,
        header::{CONTENT_LENGTH, EXPECT},
    },
    middleware::Next,
    response::Response,
};
use futures::{StreamExt, TryStreamExt, future, stream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Server;
use crate::error::{Error, Result};

pub const MAX_JSON_BYTES: usize = 16 << 20;
/// Requests under way. Each may hold one of tokio's 512 blocking threads.
const OPEN: usize = 400;
/// Fewer than [`SLOW_ADMITTED`], so that nobody can keep the others out.
const OPEN_PER_PERSON: usize = 24;
/// Slow requests that compute at once, and that may be in the server at all.
const SLOW_RUNNING: usize = 2;
const SLOW_ADMITTED: usize = 32;
/// How long the rest of a refused body is read and thrown away.
const LINGER: Duration = Duration::from_secs(10);

/// Given back when it is dropped.
pub type Place = OwnedSemaphorePermit;

pub struct Limits {
    open: Arc<Semaphore>,
    /// By name, so it grows no larger than the table of tokens.
    people: Mutex<HashMap<String, Arc<Semaphore>>>,
    slow_admitted: Arc<Semaphore>,
    slow_running: Arc<Semaphore>,
}

impl Default for Limits {
    fn default() -> Self {
        let [open, slow_admitted, slow_running] = [OPEN, SLOW_ADMITTED, SLOW_RUNNING].map(places);
        Self { open, people: Mutex::default(), slow_admitted, slow_running }
    }
}

impl Limits {
    pub fn admit_person(&self, name: &str) -> Result<Place> {
        take(self.people.lock().unwrap().entry(name.to_owned()).or_insert_with(|| places(OPEN_PER_PERSON)))
    }

    /// Joins the line for slow work if there is room in it, and waits for a turn.
    pub async fn slow_turn(&self) -> Result<[Place; 2]> {
        let admitted = take(&self.slow_admitted)?;
        Ok([admitted, self.slow_running.clone().acquire_owned().await.map_err(|_| Error::Busy)?])
    }
}

fn places(count: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(count))
}

fn take(places: &Arc<Semaphore>) -> Result<Place> {
    places.clone().try_acquire_owned().map_err(|_| Error::Busy)
}

pub async fn admit(State(server): State<Server>, request: Request, next: Next) -> Result<Response> {
    let _place = take(&server.limits.open)?;
    Ok(next.run(request).await)
}

/// Goes by the declared length, so nothing is read. A body that declares none is cut off at the limit.
pub async fn refuse_long_json(request: Request, next: Next) -> Result<Response> {
    if declared_length(request.headers()) > MAX_JSON_BYTES as u64 {
        return Err(Error::TooLarge(format!("a request's body has at most {} MiB", MAX_JSON_BYTES >> 20)));
    }
    Ok(next.run(request).await)
}

pub fn declared_length(headers: &HeaderMap) -> u64 {
    headers.get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0)
}

/// Closing on a client that is still sending resets its connection, and it sees that in place of the refusal.
pub async fn linger(request: Request, next: Next) -> Response {
    // A client that waits to be asked for its body must not be asked for one that is refused.
    if request.body().is_end_stream() || request.headers().contains_key(EXPECT) {
        return next.run(request).await;
    }
    let (head, body) = request.into_parts();
    let chunks = Arc::new(Mutex::new(body.into_data_stream()));
    let [body, rest] = [chunks.clone(), chunks]
        .map(|chunks| stream::poll_fn(move |context| chunks.lock().unwrap().poll_next_unpin(context)));
    let response = next.run(Request::from_parts(head, Body::from_stream(body))).await;
    if !response.status().is_success() {
        tokio::spawn(tokio::time::timeout(LINGER, rest.try_for_each(|_| future::ok(()))));
    }
    response
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn slow_work_waits_in_a_line_of_bounded_length() {
        let limits = Limits::default();
        let mut line: Vec<_> = (0..SLOW_ADMITTED).map(|_| Box::pin(limits.slow_turn())).collect();
        let running: Vec<_> = line.iter_mut().filter_map(|turn| turn.now_or_never()).collect();
        assert_eq!(running.len(), SLOW_RUNNING);
        assert!(matches!(limits.slow_turn().now_or_never(), Some(Err(Error::Busy))));
        drop(running);
        assert!(matches!((&mut line[SLOW_RUNNING]).now_or_never(), Some(Ok(_))));
    }
}

//! The routes for uploads, jobs and workers.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    response::Response,
};
use citecast_shared::{Id, Job, NewJob, Worker};
use futures::TryStreamExt;
use tokio::io::{AsyncSeekExt, AsyncWriteExt};

use super::{Server, downloads, limits};
use crate::{
    error::{Error, Result},
    jobs::{JobFile, Jobs},
};

const MAX_UPLOAD_GIB: u64 = 2;

/// Adds a file to an upload, for an import to read.
#[utoipa::path(put, path = "/uploads/{id}/{name}", request_body(content_type = "application/octet-stream"), responses((status = NO_CONTENT)))]
pub async fn upload(
    State(server): State<Server>,
    Path((id, name)): Path<(Id, String)>,
    headers: HeaderMap,
    body: Body,
) -> Result<StatusCode> {
    let within_limit = |bytes: u64| {
        let limit = format!("{name} is larger than {MAX_UPLOAD_GIB} GiB; import it with `citecast run`");
        if bytes > MAX_UPLOAD_GIB << 30 { Err(Error::TooLarge(limit)) } else { Ok(()) }
    };
    within_limit(limits::declared_length(&headers))?;
    check_file_name(&name)?;
    // Spooled, so that a file cut off by a dropped connection never reaches the store.
    let file = tempfile::tempfile_in(server.live.store.folder())?;
    let (mut file, mut chunks, mut received) = (tokio::fs::File::from_std(file), body.into_data_stream(), 0);
    while let Some(chunk) =
        chunks.try_next().await.map_err(|_| Error::Refused(format!("{name} was cut off")))?
    {
        received += chunk.len() as u64;
        within_limit(received)?;
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    file.rewind().await?;
    let file = file.into_std().await;
    server.blocking(move |live| Ok(live.store.add_to_upload(&id, &name, file)?)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The name comes from the client, so it must not lead out of the upload's folder.
fn check_file_name(name: &str) -> Result<()> {
    let forbidden = |c: char| c.is_control() || "/\\:".contains(c);
    if name.is_empty() || name.len() > 200 || name.starts_with('.') || name.contains(forbidden) {
        return Err(Error::Refused(format!("{name:?} is not a plain file name of at most 200 bytes")));
    }
    Ok(())
}

impl Server {
    async fn with_jobs<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Jobs) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let jobs = self.jobs.clone();
        self.blocking(move |_| work(&jobs)).await
    }
}

/// The jobs, newest first.
#[utoipa::path(get, path = "/jobs", responses((status = OK, body = Vec<Job>)))]
pub async fn list(State(server): State<Server>) -> Result<Json<Vec<Job>>> {
    server.with_jobs(Jobs::list).await.map(Json)
}

/// Queues a job.
#[utoipa::path(post, path = "/jobs", responses((status = OK, body = Job)))]
pub async fn submit(State(server): State<Server>, Json(new): Json<NewJob>) -> Result<Json<Job>> {
    server.with_jobs(move |jobs| jobs.submit(&new)).await.map(Json)
}

/// Cancels a job.
#[utoipa::path(post, path = "/jobs/{id}/cancel", responses((status = OK, body = Job)))]
pub async fn cancel(State(server): State<Server>, Path(id): Path<u32>) -> Result<Json<Job>> {
    server.with_jobs(move |jobs| jobs.cancel(id)).await.map(Json)
}

/// One job.
#[utoipa::path(get, path = "/jobs/{id}", responses((status = OK, body = Job)))]
pub async fn job(State(server): State<Server>, Path(id): Path<u32>) -> Result<Json<Job>> {
    server.with_jobs(move |jobs| jobs.find(id)).await.map(Json)
}

/// The file that a bundle job wrote.
#[utoipa::path(get, path = "/jobs/{id}/bundle.html", responses((status = OK, content_type = "text/html")))]
pub async fn bundle(State(server): State<Server>, Path(id): Path<u32>) -> Result<Response> {
    let page = server.with_jobs(move |jobs| jobs.file(id, JobFile::Bundle)).await?;
    server.ask(|release, _| Ok(downloads::attachment(release, "html", downloads::HTML, page.into()))).await
}

/// The rows that an import could not use, with their lines and reasons.
#[utoipa::path(get, path = "/jobs/{id}/rejected.csv", responses((status = OK, content_type = downloads::CSV)))]
pub async fn rejected(State(server): State<Server>, Path(id): Path<u32>) -> Result<Response> {
    let rows = server.with_jobs(move |jobs| jobs.file(id, JobFile::Rejected)).await?;
    Ok(downloads::named(&format!("rejected-{id}.csv"), downloads::CSV, rows.into()))
}

/// The workers, with those that were lost in the last day.
#[utoipa::path(get, path = "/workers", responses((status = OK, body = Vec<Worker>)))]
pub async fn workers(State(server): State<Server>) -> Result<Json<Vec<Worker>>> {
    server.with_jobs(Jobs::workers).await.map(Json)
}

//! The routes for uploads and background jobs.

use axum::{
    Json,
    body::{Body, HttpBody},
    extract::{Path, State},
    http::StatusCode,
};
use citecast_shared::{Id, Job, Task};
use futures::TryStreamExt;
use tokio::io::AsyncWriteExt;

use super::Server;
use crate::error::{Error, Result};

const MAX_UPLOAD_GIB: u64 = 2;

/// Adds a file to an upload, for an import to read.
#[utoipa::path(put, path = "/uploads/{id}/{name}", request_body(content_type = "application/octet-stream"), responses((status = NO_CONTENT)))]
pub async fn upload(
    State(server): State<Server>,
    Path((id, name)): Path<(Id, String)>,
    body: Body,
) -> Result<StatusCode> {
    let within_limit = |bytes: u64| {
        let limit = format!("{name} is larger than {MAX_UPLOAD_GIB} GiB; import it with `citecast run`");
        if bytes > MAX_UPLOAD_GIB << 30 { Err(Error::TooLarge(limit)) } else { Ok(()) }
    };
    within_limit(body.size_hint().lower())?;
    let path = server.jobs.uploads.file(&id, &name)?;
    // Outside the upload's folder, so that a file cut off by a dropped connection is never imported.
    let (file, partial) = tempfile::NamedTempFile::new_in(server.live.store.folder())?.into_parts();
    let (mut file, mut chunks, mut received) = (tokio::fs::File::from_std(file), body.into_data_stream(), 0);
    while let Some(chunk) =
        chunks.try_next().await.map_err(|_| Error::Refused(format!("{name} was cut off")))?
    {
        received += chunk.len() as u64;
        within_limit(received)?;
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    tokio::fs::create_dir_all(server.jobs.uploads.folder(&id)).await?;
    partial.persist(&path).map_err(Error::file(&path))?;
    Ok(StatusCode::NO_CONTENT)
}

/// The jobs, newest first.
#[utoipa::path(get, path = "/jobs", responses((status = OK, body = Vec<Job>)))]
pub async fn list(State(server): State<Server>) -> Json<Vec<Job>> {
    Json(server.jobs.list())
}

/// Queues a job.
#[utoipa::path(post, path = "/jobs", responses((status = OK, body = Job)))]
pub async fn submit(State(server): State<Server>, Json(task): Json<Task>) -> Result<Json<Job>> {
    server.jobs.submit(task).map(Json)
}

/// Cancels a job.
#[utoipa::path(post, path = "/jobs/{id}/cancel", responses((status = OK, body = Job)))]
pub async fn cancel(State(server): State<Server>, Path(id): Path<u32>) -> Result<Json<Job>> {
    server.jobs.cancel(id).map(Json)
}

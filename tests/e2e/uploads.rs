//! From an empty server to a shortlist, through uploads and jobs.

use std::fs;

use citecast_shared::{Job, JobState, Overview, Task};
use reqwest::Method;

use crate::{
    fixture::PATENTS,
    harness::{Server, Site, refused, succeeded, tables},
};

pub fn import(server: &Server, upload: &str) -> Job {
    server.post("/jobs", &Task::Import { upload: upload.parse().unwrap() })
}

pub fn upload_tables(server: &Server, upload: &str) {
    for file in fs::read_dir(tables()).unwrap().map(Result::unwrap) {
        let path = format!("/uploads/{upload}/{}", file.file_name().display());
        succeeded(server.request(Method::PUT, &path).body(fs::read(file.path()).unwrap()));
    }
}

#[test]
fn uploaded_tables_are_scored_explained_and_back_tested() {
    let site = Site::empty();
    let server = site.serve();
    upload_tables(&server, "first");
    import(&server, "first");
    let jobs = server.finished_jobs();
    assert_eq!(jobs.iter().map(|job| job.state).collect::<Vec<_>>(), [JobState::Done; 3], "{jobs:?}");
    let overview: Overview = server.get("/overview");
    assert_eq!((overview.corpus.patents as usize, overview.track_records.len()), (PATENTS, 1));
    assert!(site.artefacts("").keys().all(|path| !path.to_string_lossy().contains("uploads")));
}

#[test]
fn a_cancelled_job_stops() {
    let site = Site::empty();
    let server = site.serve();
    upload_tables(&server, "first");
    let job = import(&server, "first");
    server.post::<Job>(&format!("/jobs/{}/cancel", job.id), &());
    assert_eq!(server.finished_jobs().iter().map(|job| job.state).collect::<Vec<_>>(), [JobState::Cancelled]);
}

#[test]
fn a_bad_upload_fails_under_its_own_name() {
    let site = Site::empty();
    let server = site.serve();
    succeeded(server.request(Method::PUT, "/uploads/bad/letter.txt").body("Dear Sir,\n"));
    import(&server, "bad");
    let error = server.finished_jobs()[0].error.clone().unwrap();
    assert!(error.contains("letter.txt") && !error.contains("upload-"), "{error}");
    assert_eq!(
        refused(server.request(Method::PUT, "/uploads/bad/..%2F..%2Fcitecast.sqlite").body("x")).0,
        422
    );
}

#[test]
fn rejected_rows_come_back_from_whichever_worker_imported_them() {
    let (site, laptop) = (Site::empty(), Site::empty());
    let server = site.serve();
    let table = "patent_id,title,grant date\n7000001,Valve,2020-01-07\n7000002,=Pump,someday\n";
    succeeded(server.request(Method::PUT, "/uploads/mine/table.csv").body(table));
    let id = import(&server, "mine").id;
    let job = server.finished_jobs().pop().unwrap();
    assert_eq!((job.state, job.rejected), (JobState::Done, 1), "{job:?}");
    assert!(
        !job.log.join("\n").contains("citecast-data") && !site.path("citecast-data/rejected.csv").exists()
    );

    let rows = laptop.ok(&["jobs", "rejected", &id.to_string(), "--server", &server.url]);
    assert!(rows.contains("\ntable.csv,3,") && rows.contains("someday") && !rows.contains("Valve"), "{rows}");
    assert_eq!(site.ok(&["jobs", "rejected", &id.to_string()]), rows);
    assert_eq!(refused(server.request(Method::GET, &format!("/jobs/{id}/bundle.html"))).0, 404);
}

//! Workers, pruning and backups in one data folder. `faults` has the same on PostgreSQL and S3.

use citecast_shared::{Job, JobState, NewJob, Overview, Task, Worker};
use citecast_store::Store;

use crate::{
    fixture::{self, PATENTS},
    harness::{Site, eventually, tables, text},
};

#[test]
fn jobs_outlast_the_server_and_wait_for_a_worker_that_may_take_them() {
    let site = Site::empty().with_variable("CITECAST_WORKERS", "0");
    site.start(&["run", text(&tables()), "--queue"]).wait_for("No worker is running yet");
    let for_gpu: Job = site.serve().post("/jobs", &NewJob { task: Task::Forecast, gpu: true });
    assert_eq!(site.json(&["status"])["scored"], false);

    let (mut server, _workers) = (site.serve(), [site.start(&["worker"]), site.start(&["worker"])]);
    let jobs = eventually("the other jobs", || {
        Some(server.get::<Vec<Job>>("/jobs"))
            .filter(|jobs| jobs.iter().all(|job| job.gpu || job.state.is_finished()))
    });
    let states: Vec<_> = jobs.iter().map(|job| (job.task.kind(), job.state)).collect();
    let (done, queued) = (JobState::Done, JobState::Queued);
    assert_eq!(states, [("backtest", done), ("explain", done), ("forecast", queued), ("forecast", done)]);
    assert_eq!(jobs[2].id, for_gpu.id);
    assert_eq!(server.get::<Overview>("/overview").corpus.patents as usize, PATENTS);
    assert_eq!(site.scores(), Site::scored().scores());
    let workers: Vec<Worker> = server.get("/workers");
    assert!(
        workers.len() == 2 && workers.iter().all(|worker| worker.device.starts_with("cpu")),
        "{workers:?}"
    );
    server.terminate();
    server.finish();
}

#[test]
fn a_worker_of_another_version_or_without_its_gpu_is_refused() {
    let site = Site::empty().with_variable("CITECAST_TAKEOVER_AFTER", "3");
    assert!(site.error(&["worker", "--require-gpu"]).contains("--require-gpu"));
    let running = site.start(&["worker"]);
    running.wait_for("Waiting for jobs");
    Store::open(&site.path("citecast-data")).unwrap().set_pointer("version", &"99.0.0").unwrap();
    running.wait_for("the installation is 99.0.0");
    assert!(!running.succeeds());
    assert!(site.error(&["worker"]).contains("the installation is 99.0.0"));
}

#[test]
fn pruning_keeps_what_is_live_saved_shortlists_and_the_way_back() {
    let site = Site::empty();
    citecast_corpus::write_patentsview(&fixture::until("2023-12-31".parse().unwrap()), &site.path("old"))
        .unwrap();
    site.ok(&["run", "old"]);
    site.ok(&["shortlist", "--top", "5", "--save", "Last year"]);
    let list = site.json(&["lists"])[0]["id"].as_str().unwrap().to_owned();
    let printed = site.ok(&["run", text(&tables())]);
    site.ok(&["search", "valve"]);
    let (saved, before) = (site.json(&["shortlist", "--list", &list]), site.artefacts(""));
    site.ok(&["prune"]);
    site.ok(&["prune", "--older-than", "0", "--dry-run"]);
    assert_eq!(site.artefacts(""), before);

    let pruned = site.json(&["prune", "--older-than", "0"]).to_string();
    assert!(
        ["corpus", "models", "scores", "explanations"].iter().all(|stage| pruned.contains(stage)),
        "{pruned}"
    );
    let after = site.artefacts("");
    assert_eq!(site.ok(&["run"]), printed);
    site.ok(&["search", "valve"]);
    assert_eq!(site.json(&["shortlist", "--list", &list]), saved);
    assert_eq!(site.artefacts(""), after);
    site.ok(&["model", "rollback"]);
    assert_eq!(site.json(&["model", "list"])[0]["in_use"], true);
}

#[test]
fn a_backup_overwrites_nothing() {
    let site = Site::scored();
    assert!(site.error(&["backup", "."]).contains("holds other files"));
    assert!(site.error(&["backup", "citecast-data"]).contains("holds data already"));
    assert!(site.error(&["restore", "nowhere"]).contains("not a backup"));
    site.ok(&["backup", "copy"]);
    assert_eq!(site.ok(&["shortlist", "--data", "copy"]), site.ok(&["shortlist"]));
}

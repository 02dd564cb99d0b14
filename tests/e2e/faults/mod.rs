//! Faults, on a real PostgreSQL and a real S3 server. Each ends with an undisturbed run's results or a clear error.

mod cluster;
mod gate;
mod servers;

use std::{
    fs,
    sync::{
        LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    thread,
};

use citecast_shared::{Decisions, Id, JobState, Overview, ReviewEvent, Verdict};
use reqwest::Method;

use self::{
    cluster::{Cluster, Worker},
    gate::{Gate, Rule},
    servers::{SECRET, free_port},
};
use crate::{
    fixture,
    harness::{MARKUP_PATENT, Scores, Server, Site, copy_folder, eventually, tables, text},
    review::{batch, event},
    uploads::{import, upload_tables},
};

const RETRAIN: [&str; 4] = ["run", "--queue", "--seed", "1"];

/// The scores that [`RETRAIN`] gives when nothing goes wrong, in one process.
static RETRAINED: LazyLock<Scores> = LazyLock::new(|| {
    let site = Site::scored();
    site.ok(&["run", "--seed", "1"]);
    site.scores()
});

/// Records decisions for as long as `work` takes, and returns those that the server acknowledged. `work` is
/// given a way to wait for some more of them.
fn deciding(server: &Server, work: impl FnOnce(&dyn Fn())) -> Vec<ReviewEvent> {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let (stopped, count) = (AtomicBool::new(false), AtomicUsize::new(0));
    let decide = |number: u32| {
        let event =
            event(&format!("e{number}"), &Id::desk(), &MARKUP_PATENT.parse().unwrap(), Verdict::Keep, "");
        let answer = server.request(Method::POST, "/decisions").json(&batch([event.clone()])).send();
        answer
            .unwrap()
            .status()
            .is_success()
            .then_some(event)
            .inspect(|_| _ = count.fetch_add(1, Ordering::Relaxed))
    };
    thread::scope(|scope| {
        let reviewer = scope
            .spawn(|| (0..).take_while(|_| !stopped.load(Ordering::Relaxed)).filter_map(decide).collect());
        let stop = Stop(&stopped);
        work(&|| {
            let wanted = count.load(Ordering::Relaxed) + 3;
            eventually("decisions", || (count.load(Ordering::Relaxed) >= wanted).then_some(()));
        });
        drop(stop);
        reviewer.join().unwrap()
    })
}

#[track_caller]
fn assert_holds(server: &Server, acknowledged: &[ReviewEvent]) {
    let kept = server.get::<Decisions>("/decisions").events;
    assert!(acknowledged.iter().all(|event| kept.iter().any(|kept| kept.id == event.id)));
}

#[test]
fn a_worker_is_killed_in_every_stage() {
    // An upload replaces the demo's patents and keeps its options, which are the tests' short training.
    let cluster = Cluster::restored(&Site::demo());
    let machine = cluster.machine();
    let server = machine.serve();
    machine.ok(&["jobs", "cancel", &cluster.jobs()[0].id.to_string()]);
    upload_tables(&server, "first");
    import(&server, "first");

    for stage in ["corpus", "vectors", "neighbours", "models", "scores", "explanations"] {
        let worker = cluster.worker(Rule::Hold("PUT", stage));
        worker.gate.wait_until_it_holds();
        worker.process.signal("KILL");
    }
    let _workers = [cluster.worker(Rule::Open), cluster.worker(Rule::Open)];
    cluster.wait_until_all_is_done();
    assert_eq!(machine.scores(), Site::scored().scores());
    let undisturbed = Site::scored().serve().get::<Overview>("/overview");
    assert_eq!(server.get::<Overview>("/overview").track_records, undisturbed.track_records);
}

/// Freezes a worker as it writes under `stage`, and lets a second one finish the job. Returns both.
fn take_over(cluster: &Cluster, stage: &'static str) -> (Worker, Worker) {
    let (machine, frozen) = (cluster.machine(), cluster.worker(Rule::Hold("PUT", stage)));
    let run = machine.start(&RETRAIN);
    frozen.gate.wait_until_it_holds();
    frozen.process.signal("STOP");
    let successor = cluster.worker(Rule::Open);
    assert!(run.succeeds());
    (frozen, successor)
}

/// Returns what it writes before it finds that the job is no longer its own.
fn thaw(frozen: &Worker) -> Vec<String> {
    frozen.gate.take_writes();
    frozen.gate.set(Rule::Open);
    frozen.process.signal("CONT");
    frozen.process.wait_for("nothing more of it is published");
    frozen.gate.take_writes()
}

#[test]
fn a_frozen_worker_is_replaced_and_then_publishes_nothing() {
    let cluster = Cluster::scored();
    let (machine, (frozen, _successor)) = (cluster.machine(), take_over(&cluster, "models"));
    cluster.wait_until_all_is_done();
    // On a busy machine the successor's heartbeat may be late for a moment too.
    eventually("exactly one worker to count as lost", || {
        let workers = machine.json(&["jobs", "workers"]);
        (workers.as_array()?.iter().filter(|worker| worker["alive"] == false).count() == 1).then_some(())
    });

    let writes = thaw(&frozen);
    assert!(writes.len() == 1 && !writes[0].contains("manifests"), "{writes:?}");
    assert_eq!(machine.scores(), *RETRAINED);
}

#[test]
fn a_manifest_that_a_frozen_worker_had_sent_does_not_replace_its_successors() {
    let cluster = Cluster::scored();
    let (frozen, successor) = take_over(&cluster, "models/manifests");
    let writes = successor.gate.take_writes();
    let manifest = writes.iter().find(|path| path.contains("models/manifests")).unwrap();
    // On one CPU the two are the same, so the successor's is marked.
    let marked = cluster.s3.get(manifest) + " ";
    assert!(cluster.s3.put(manifest, &marked));

    assert_eq!(thaw(&frozen)[0], *manifest);
    assert_eq!(cluster.s3.get(manifest), marked);
}

#[test]
fn the_database_and_the_server_are_restarted_during_a_job() {
    let cluster = Cluster::scored();
    let (machine, worker) = (cluster.machine(), cluster.worker(Rule::Hold("PUT", "scores")));
    let (server, run) = (machine.serve(), machine.start(&RETRAIN));
    worker.gate.wait_until_it_holds();
    let acknowledged = deciding(&server, |wait_for_some| {
        wait_for_some();
        cluster.postgres.crash();
        assert_eq!(server.client.get(format!("{}/readyz", server.url)).send().unwrap().status(), 503);
        worker.gate.set(Rule::Open);
        cluster.postgres.start();
        wait_for_some();
    });
    drop(server);

    assert!(run.succeeds());
    let server = machine.serve();
    cluster.wait_until_all_is_done();
    assert_holds(&server, &acknowledged);
    assert_eq!(machine.scores(), *RETRAINED);
    assert!(!worker.process.log().contains(SECRET));
}

#[test]
fn a_write_that_keeps_failing_fails_the_job_and_leaves_the_live_model() {
    let cluster = Cluster::scored();
    let (machine, worker) = (cluster.machine(), cluster.worker(Rule::Refuse("PUT", "scores")));
    let error = machine.error(&RETRAIN);
    assert!(error.contains("artefact store failed") && error.contains("quota exceeded"), "{error}");
    assert_eq!(cluster.jobs()[0].state, JobState::Failed);
    assert_eq!(machine.scores(), Site::scored().scores());

    let run = machine.start(&RETRAIN);
    run.wait_for("Trying again");
    worker.gate.set(Rule::Open);
    assert!(run.succeeds());
    assert_eq!(machine.scores(), *RETRAINED);
}

#[test]
fn a_corrupt_result_is_made_again_and_a_corrupt_corpus_is_named() {
    let cluster = Cluster::empty();
    let gate = Gate::new(cluster.s3.port, Rule::Open);
    cluster.machine_behind(gate.port).ok(&["restore", text(&Site::scored().path("citecast-data"))]);
    let writes = gate.take_writes();
    let corrupt = |stage: &str| {
        let is_file = |path: &&String| path.contains(&format!("/{stage}/")) && !path.contains("manifests");
        writes.iter().rfind(is_file).inspect(|path| cluster.s3.corrupt(path)).unwrap()
    };
    corrupt("vectors");
    let machine = cluster.machine();
    let encoder = machine.path("encoder");
    copy_folder(&fixture::folder().join("encoder"), &encoder);
    let run = machine.start(&[&RETRAIN[..], &["--encoder", text(&encoder)]].concat());
    run.wait_for("No worker is running yet");
    // The worker has to take the encoder from the store.
    fs::remove_dir_all(&encoder).unwrap();
    let worker = cluster.worker(Rule::Open);
    assert!(run.succeeds());
    let log = run.log();
    assert!(log.contains("is damaged") && log.contains("Computing it again"), "{log}");
    assert_eq!(cluster.machine().scores(), *RETRAINED);
    cluster.wait_until_all_is_done();

    drop(worker);
    let (file, _worker) = (corrupt("corpus"), cluster.worker(Rule::Open));
    for command in [&["jobs", "submit", "forecast", "--wait"][..], &["backup", "copy"]] {
        let error = cluster.machine().error(command);
        assert!(error.contains(&format!("s3:/{file} is damaged")), "{error}");
    }
}

#[test]
fn training_keeps_no_explanation_waiting_and_moves_to_another_worker() {
    let cluster = Cluster::scored();
    let (machine, first) = (cluster.machine(), cluster.worker(Rule::Hold("GET", "checkpoints")));
    let cancelled = machine.start(&RETRAIN);
    first.gate.wait_until_it_holds();
    machine.ok(&["jobs", "submit", "bundle", "--top", "3", "--out", "top.html"]);
    assert!(fs::read_to_string(machine.path("top.html")).unwrap().contains("</html>"));
    machine.ok(&["jobs", "cancel", &cluster.jobs()[1].id.to_string()]);
    assert!(!cancelled.succeeds());
    first.gate.set(Rule::Open);
    first.process.wait_for("nothing more of it is published");
    assert_eq!(machine.json(&["model", "list"]), Site::scored().json(&["model", "list"]));

    first.gate.set(Rule::Hold("GET", "checkpoints"));
    let run = machine.start(&RETRAIN);
    first.gate.wait_until_it_holds();
    first.process.signal("TERM");
    first.process.wait_for("after this piece of work");
    first.gate.set(Rule::Open);
    assert!(first.process.succeeds());
    assert_eq!(machine.json(&["jobs", "workers"]), serde_json::json!([]));

    let second = cluster.worker(Rule::Open);
    second.process.wait_for("resumes from its checkpoint");
    assert!(run.succeeds());
    assert_eq!(machine.scores(), *RETRAINED);
}

#[test]
fn a_live_installation_is_backed_up_and_restored() {
    let (cluster, original) = (Cluster::empty(), Site::scored());
    original.ok(&["shortlist", "--top", "5", "--save", "First pass"]);
    original.ok(&["token", "create", "ops", "--role", "admin"]);
    let (machine, restored) = (cluster.machine(), Site::empty());
    machine.ok(&["restore", text(&original.path("citecast-data"))]);
    assert!(
        machine.error(&["restore", text(&original.path("citecast-data"))]).contains("holds data already")
    );

    let (server, _worker) = (machine.serve(), cluster.worker(Rule::Open));
    let acknowledged = deciding(&server, |wait_for_some| {
        wait_for_some();
        machine.ok(&["backup", "monday"]);
    });
    restored.ok(&["restore", text(&machine.path("monday"))]);
    assert!(!restored.artefacts("encoders").is_empty(), "workers get the encoder from the store");
    for command in [&["lists"][..], &["token", "list"], &["model", "list"], &["status"]] {
        assert_eq!(restored.json(command), original.json(command));
    }
    assert!(!restored.run(&["run", text(&tables())]).stderr.contains("done in"));
    assert_eq!(restored.scores(), original.scores());
    assert_holds(&restored.serve(), &acknowledged[..3]);

    let wrong = cluster
        .machine()
        .with_variable("CITECAST_DATABASE", &cluster.postgres.url().replace(SECRET, "guess-me"));
    let error = wrong.error(&["status"]);
    assert!(error.contains("password authentication failed") && !error.contains("guess-me"), "{error}");
    let elsewhere = cluster.machine().with_variable("CITECAST_STORE", "s3://patents/other");
    assert!(elsewhere.error(&["worker"]).contains("check --store"));
    let stopped = cluster.machine_behind(free_port());
    assert!(stopped.error(&["worker"]).contains("Connection refused"));
    cluster.postgres.execute("INSERT INTO _sqlx_migrations VALUES (999, 'later', now(), true, '', 0)");
    assert!(machine.error(&["status"]).contains("newer citecast"));
}

use std::{
    sync::{Mutex, mpsc},
    thread,
    time::Duration,
};

use bytes::Bytes;
use citecast_shared::{Job, JobState, Task};

use super::*;
use crate::{Error, Key, scratch};

fn submit(store: &Store, task: &Task) -> u32 {
    store.submit_job(task, None::<&()>, Lane::General).unwrap()
}

/// The current ticket of a job or shard.
fn ticket(store: &Store, id: u32) -> Ticket {
    let select = sqlx::query_as("SELECT id, created, ticket FROM jobs WHERE id = $1").bind(i64::from(id));
    let (job, created, number) = store.wait(select.fetch_one(&store.database)).unwrap();
    Ticket { job, created, number }
}

fn claim(store: &Store, id: u32) -> Option<Claim> {
    store.claim(ticket(store, id), "worker").unwrap()
}

fn job(store: &Store, id: u32) -> Job {
    store.job(id).unwrap().unwrap()
}

fn split(store: &Store, id: u32) {
    let shards = [3, 1].map(|weight| NewShard { kind: "embed", plan: weight, weight });
    claim(store, id).unwrap().split("Embedding", &shards).unwrap();
}

#[test]
fn a_worker_that_was_replaced_or_cancelled_publishes_nothing() {
    let (_folder, store) = scratch();
    let (id, key) = (submit(&store, &Task::Forecast), Key::new("scores", &1));
    let (stale, current) = (claim(&store, id).unwrap(), claim(&store, id).unwrap());
    current.store.set_pointer("live", &"current").unwrap();
    store.cancel_job(id).unwrap();
    for claim in [stale, current] {
        for attempt in [
            claim.store.publish(&key, [("a.bin".to_owned(), Bytes::from("rows"))]).map(drop),
            claim.store.save_checkpoint(&key, b"step"),
            claim.store.set_pointer("live", &"late"),
            claim.store.move_pointer("corpus", None, &1).map(drop),
            claim.store.submit_job(&Task::Explain, None::<&()>, Lane::Quick).map(drop),
            claim.finish(),
        ] {
            assert!(matches!(attempt, Err(Error::Superseded)), "{attempt:?}");
        }
    }
    assert_eq!(store.pointer::<String>("live").unwrap().unwrap(), "current");
    assert!(!store.is_published(&key).unwrap());
    assert_eq!(job(&store, id).state, JobState::Cancelled);
}

#[test]
fn a_job_that_kills_its_workers_fails_but_draining_costs_no_attempt() {
    let (_folder, store) = scratch();
    let id = submit(&store, &Task::Forecast);
    let first = ticket(&store, id);
    (0..5).for_each(|_| claim(&store, id).unwrap().hand_back().unwrap());
    assert!(store.claim(first, "late").unwrap().is_none());
    let attempts: Vec<_> = std::iter::from_fn(|| claim(&store, id)).map(|claim| claim.attempt).collect();
    assert_eq!(attempts, [1, 2, 3]);
    assert_eq!(job(&store, id).state, JobState::Failed);
}

#[test]
fn a_split_job_shows_its_shards_progress_and_returns_when_they_are_done() {
    let (_folder, store) = scratch();
    let id = submit(&store, &Task::Forecast);
    split(&store, id);
    claim(&store, id + 1).unwrap().finish().unwrap();
    let stage = job(&store, id).stage.unwrap();
    assert_eq!((stage.name.as_str(), stage.done, stage.total), ("Embedding", 3, 4));
    let waiting = Depth { kind: "embed".into(), gpu: false, state: JobState::Queued, jobs: 1 };
    assert_eq!(store.queue_depth().unwrap(), [waiting]);
    assert!(claim(&store, id).is_none());

    claim(&store, id + 2).unwrap().finish().unwrap();
    let again = claim(&store, id).unwrap();
    assert!(again.log[0].starts_with("Embedding: done") && again.has_done(&3).unwrap());
}

#[test]
fn a_shard_that_fails_for_good_fails_its_job_and_stops_the_others() {
    let (_folder, store) = scratch();
    let id = submit(&store, &Task::Forecast);
    split(&store, id);
    let other = claim(&store, id + 2).unwrap();
    for state in [JobState::Running, JobState::Running, JobState::Failed] {
        claim(&store, id + 1).unwrap().retry("the disk is full", Duration::ZERO).unwrap();
        let job = job(&store, id);
        assert_eq!((job.state, job.error.as_deref()), (state, Some("the disk is full")));
    }
    assert!(matches!(other.finish(), Err(Error::Superseded)));
}

#[test]
fn a_busy_worker_hoards_no_ticket_and_keeps_to_its_lane() {
    let (_folder, store) = scratch();
    store.submit_job(&Task::Forecast, None::<&()>, Lane::Gpu).unwrap();
    let ids = [Task::Forecast, Task::Explain].map(|task| submit(&store, &task));
    assert_eq!(submit(&store, &Task::Explain), ids[1]);
    let (taken, tickets) = mpsc::channel();
    let start = |name: &'static str| {
        let (store, taken) = (store.clone(), taken.clone());
        let ((stop, stopped), (release, released)) =
            (tokio::sync::oneshot::channel::<()>(), mpsc::channel::<()>());
        let released = Mutex::new(released);
        let handle = move |ticket: Ticket| {
            taken.send((name, ticket.job as u32)).unwrap();
            released.lock().unwrap().recv().ok();
            Ok(())
        };
        let stopped = async { drop(stopped.await) };
        let worker = thread::spawn(move || {
            store.consume(Lane::General, name, Duration::from_secs(60), stopped, handle)
        });
        (tickets.recv_timeout(Duration::from_secs(30)).unwrap(), (stop, release), worker)
    };
    for ((taken, hold, worker), expected) in
        [start("a"), start("b")].into_iter().zip([("a", ids[0]), ("b", ids[1])])
    {
        assert_eq!(taken, expected);
        drop(hold);
        worker.join().unwrap().unwrap();
    }
}

//! apalis: the queues of tickets, the heartbeats, and taking tickets back from workers that have none.

use std::{sync::Arc, time::Duration};

use apalis::prelude::{BackendExt, BoxDynError, TaskBuilder, WorkerBuilder, WorkerContext, WorkerError};
use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use sqlx::{
    Executor, PgPool, SqlitePool,
    postgres::PgPoolOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode},
};

use super::{Lane, Ticket};
use crate::{
    Error, Result, Store,
    database::{POSTGRES_SESSION, Server, lock, now},
};

const POLL: Duration = Duration::from_millis(200);
/// A worker is lost after missing this many.
const HEARTBEATS: u32 = 4;

#[derive(Clone)]
pub(crate) enum Queue {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

fn failed(cause: impl ToString) -> Error {
    Error::Queue(cause.to_string())
}

/// Wakes its reader at each [`POLL`], and yields nothing. apalis's own interval sets no next alarm when one
/// rings just as a fetch comes back empty, and the worker then sleeps until its heartbeat.
fn alarm() -> BoxStream<'static, ()> {
    let ringing = async {
        loop {
            tokio::time::sleep(POLL).await;
        }
    };
    stream::once(ringing).boxed()
}

impl Queue {
    async fn open(server: &Server) -> Result<Self> {
        match server {
            // Its own file, since apalis uses sqlx's table of migrations too. Its `setup` would turn fsync off.
            Server::Sqlite(path) => {
                let _lock = lock(path)?;
                let options = SqliteConnectOptions::new()
                    .filename(path.with_file_name("queue.sqlite"))
                    .create_if_missing(true)
                    .journal_mode(SqliteJournalMode::Wal)
                    .busy_timeout(Duration::from_secs(30));
                let pool = SqlitePool::connect_with(options).await?;
                SqliteStorage::migrations().run(&pool).await.map_err(failed)?;
                Ok(Self::Sqlite(pool))
            }
            Server::Postgres(url) => {
                let options = PgPoolOptions::new().max_connections(4).after_connect(|connection, _| {
                    Box::pin(async move { connection.execute(POSTGRES_SESSION).await.map(drop) })
                });
                let pool = options.connect(url).await?;
                PostgresStorage::setup(&pool).await.map_err(failed)?;
                Ok(Self::Postgres(pool))
            }
        }
    }
}

impl Store {
    /// Creates apalis's tables if need be.
    pub fn open_queue(&self) -> Result<()> {
        self.queue().map(drop)
    }

    /// Gives `handle` the lane's tickets one at a time, until `stop` completes or the database fails. A ticket
    /// comes again if `handle` fails, or if its worker has been silent for `takeover`.
    pub fn consume(
        &self,
        lane: Lane,
        worker: &str,
        takeover: Duration,
        stop: impl Future<Output = ()> + Send + 'static,
        handle: impl Fn(Ticket) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let handle = Arc::new(handle);
        let service = move |ticket: Ticket, worker: WorkerContext| {
            // A paused worker keeps its heartbeat and takes no more tickets, so it hoards none.
            worker.pause().ok();
            let handle = handle.clone();
            async move {
                // Off the runtime, or the heartbeat would stop while the job computes.
                let handled = tokio::task::spawn_blocking(move || handle(ticket)).await;
                worker.resume().ok();
                Ok::<(), BoxDynError>(handled??)
            }
        };
        let stop = async {
            stop.await;
            Ok::<_, WorkerError>(())
        };
        // A new name each time: under the old one, a ticket that was in hand would never be given back.
        let name = format!("{worker}/{}/{}", lane.name(), now());
        macro_rules! run {
            ($storage:expr, $config:ty) => {{
                let config = <$config>::default().queue(lane.name()).batch_size(1);
                let config =
                    config.heartbeat_interval(takeover / HEARTBEATS).missed_heartbeats(HEARTBEATS as usize);
                let backend = $storage.with_config(config).poll_with_stream(alarm());
                self.runtime
                    .block_on(WorkerBuilder::new(name).backend(backend).build(service).run_until(stop))
            }};
        }
        match self.queue()? {
            Queue::Sqlite(pool) => run!(SqliteStorage::<Ticket>::new(pool), apalis_sqlite::Config),
            Queue::Postgres(pool) => run!(PostgresStorage::<Ticket>::new(pool), apalis_postgres::Config),
        }
        .map_err(failed)
    }

    /// Announcing a ticket twice is announcing it once.
    pub(super) fn announce(&self, ticket: Ticket, lane: &str, due: i64) -> Result<()> {
        let task = TaskBuilder::new(serde_json::to_vec(&ticket)?)
            .idempotency_key(format!("{}/{}/{}", ticket.job, ticket.created, ticket.number))
            // apalis orders by this time. An id is one long past, which keeps the order whatever the clocks say.
            .run_at_timestamp(if due > now() { due / 1000 } else { ticket.job } as u64)
            // The claims count the attempts.
            .max_attempts(i32::MAX as usize)
            .build();
        let queue = self.queue()?;
        self.wait(async {
            match queue {
                Queue::Sqlite(pool) => {
                    apalis_sqlite::queries::push_tasks(&mut *pool.acquire().await?, lane, &[task])
                        .await
                        .map_err(failed)
                }
                Queue::Postgres(pool) => {
                    match apalis_postgres::queries::push_tasks(&mut *pool.acquire().await?, lane, vec![task])
                        .await
                    {
                        Err(apalis_postgres::Error::Database(sqlx::Error::Database(cause)))
                            if cause.is_unique_violation() =>
                        {
                            Ok(())
                        }
                        other => other.map_err(failed),
                    }
                }
            }
        })
    }

    pub(super) fn forget_tickets(&self) -> Result<()> {
        match self.queue()? {
            Queue::Sqlite(pool) => {
                self.wait(pool.execute("DELETE FROM Jobs WHERE status = 'Done'")).map(drop)
            }
            Queue::Postgres(pool) => {
                self.wait(pool.execute("DELETE FROM apalis.jobs WHERE status = 'Done'")).map(drop)
            }
        }
    }

    fn queue(&self) -> Result<&Queue> {
        self.wait(self.queue.get_or_try_init(|| Queue::open(&self.server)))
    }
}

#[cfg(test)]
mod tests {
    use std::task::Poll;

    use super::*;
    use crate::scratch;

    #[test]
    fn one_poll_after_each_alarm_is_enough_to_get_the_next() {
        let ((_folder, store), mut alarm, mut polls) = (scratch(), alarm(), 0);
        let woken = std::future::poll_fn(|context| {
            _ = alarm.poll_next_unpin(context);
            polls += 1;
            if polls == 4 { Poll::Ready(()) } else { Poll::Pending }
        });
        assert!(store.runtime.block_on(async { tokio::time::timeout(100 * POLL, woken).await }).is_ok());
    }
}

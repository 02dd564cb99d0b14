//! Opening and migrating the database.

use std::{fs::File, path::Path, time::Duration};

use sqlx::{
    SqlSafeStr, SqlitePool,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};

use crate::{Error, Result};

/// In order. A released migration is never edited.
const MIGRATIONS: [(&str, &str); 3] = [
    ("start", include_str!("../migrations/0001_start.sql")),
    ("journal", include_str!("../migrations/0002_journal.sql")),
    ("tokens", include_str!("../migrations/0003_tokens.sql")),
];

pub(crate) async fn open(path: &Path) -> Result<SqlitePool> {
    let unopened = |cause| Error::Open { path: path.to_owned(), cause };
    // sqlx takes no lock to migrate SQLite, so two processes that start together would both try.
    let _lock = File::create(path.with_extension("lock"))
        .and_then(|lock| lock.lock().map(|()| lock))
        .map_err(|cause| unopened(cause.into()))?;
    let options = SqliteConnectOptions::new()
        .filename(path)
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        // An acknowledged decision must survive a power cut.
        .synchronous(SqliteSynchronous::Full)
        .busy_timeout(Duration::from_secs(30));
    let pool = SqlitePool::connect_with(options).await.map_err(unopened)?;
    let migrations = MIGRATIONS.into_iter().zip(1..).map(|((name, sql), version)| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    match Migrator::with_migrations(migrations.collect()).run(&pool).await {
        Ok(()) => Ok(pool),
        Err(MigrateError::VersionMissing(_)) => Err(Error::Newer(path.to_owned())),
        Err(other) => Err(unopened(other.into())),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Error, Store, scratch};

    #[test]
    fn commits_are_fully_synchronous() {
        let (_folder, store) = scratch();
        let level: i64 =
            store.wait(sqlx::query_scalar("PRAGMA synchronous").fetch_one(&store.database)).unwrap();
        assert_eq!(level, 2);
    }

    #[test]
    fn a_newer_database_is_refused_untouched() {
        let (folder, store) = scratch();
        let from_the_future =
            "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                               VALUES (999, 'later', 1, x'00', 0)";
        store.wait(sqlx::query(from_the_future).execute(&store.database)).unwrap();
        store.runtime.block_on(store.database.close());
        let path = folder.path().join(crate::DATABASE);
        let before = std::fs::read(&path).unwrap();
        assert!(matches!(Store::open(folder.path()), Err(Error::Newer(_))));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}

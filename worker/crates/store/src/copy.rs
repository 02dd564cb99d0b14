//! Copying a live installation into an empty one. A backup and a restore are both this.
//!
//! The rows are read first, in one snapshot. Whatever they point to was published before that and never
//! changes, so it can be copied at leisure. The rows are written last, in one transaction, so an
//! interrupted copy is still empty and can be run again.

use std::collections::HashSet;

use sqlx::{AnyConnection, AssertSqlSafe, Column, Executor, Row, ValueRef, any::AnyRow};

use crate::{
    Error, Result, Store,
    database::{Server, tables},
};

/// These describe running processes, and mean nothing anywhere else.
const LEFT_OUT: [&str; 2] = ["jobs", "workers"];

#[derive(Debug, Default)]
pub struct Copied {
    pub rows: usize,
    pub files: usize,
    pub bytes: u64,
    /// Why some artefacts were left behind.
    pub damaged: Vec<String>,
}

fn copied_tables() -> impl Iterator<Item = &'static str> {
    tables().filter(|table| !LEFT_OUT.contains(table))
}

impl Store {
    pub fn is_empty(&self) -> Result<bool> {
        self.wait(async { is_empty(&mut *self.database.acquire().await?).await })
    }

    /// Damage to an artefact of one of the `irreplaceable` stages fails the copy.
    pub fn copy_to(
        &self,
        target: &Self,
        irreplaceable: &[&str],
        report: &dyn Fn(u64, u64),
    ) -> Result<Copied> {
        if !target.is_empty()? {
            return Err(Error::NotEmpty(target.server.name()));
        }
        let snapshot = self.wait(self.snapshot())?;
        let mut copied = Copied { rows: snapshot.len(), ..Copied::default() };
        let keys = self.keys("")?;
        let mut there = HashSet::new();
        for (done, key) in keys.iter().enumerate() {
            report(done as u64, keys.len() as u64);
            let mut copy = || -> Result<()> {
                let Some(manifest) = self.manifest(key)? else { return Ok(()) };
                for file in &manifest.files {
                    if !there.contains(&file.location(key)) {
                        let content = self.read_file(key, file)?;
                        copied.files += 1;
                        copied.bytes += content.len() as u64;
                        target.put_unless_there(&file.location(key), content)?;
                        there.insert(file.location(key));
                    }
                }
                target.put_manifest(&manifest)
            };
            match copy() {
                Err(damage @ Error::Damaged { .. }) if !irreplaceable.contains(&key.stage.as_str()) => {
                    copied.damaged.push(damage.to_string());
                }
                other => other?,
            }
        }
        target.wait(target.fill(&snapshot))?;
        Ok(copied)
    }

    async fn snapshot(&self) -> Result<Vec<(&'static str, AnyRow)>> {
        let mut transaction = self.database.begin().await?;
        if matches!(self.server, Server::Postgres(_)) {
            transaction.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY").await?;
        }
        let mut snapshot = Vec::new();
        for table in copied_tables() {
            let select = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table} ORDER BY 1")));
            snapshot.extend(select.fetch_all(&mut *transaction).await?.into_iter().map(|row| (table, row)));
        }
        transaction.commit().await?;
        Ok(snapshot)
    }

    async fn fill(&self, snapshot: &[(&str, AnyRow)]) -> Result<()> {
        let mut transaction = self.database.begin().await?;
        if !is_empty(&mut transaction).await? {
            return Err(Error::NotEmpty(self.server.name()));
        }
        for (table, row) in snapshot {
            insert(&mut transaction, table, row).await?;
        }
        Ok(transaction.commit().await?)
    }
}

async fn is_empty(connection: &mut AnyConnection) -> Result<bool> {
    for table in copied_tables() {
        let any_row = sqlx::query(AssertSqlSafe(format!("SELECT 1 FROM {table} LIMIT 1")));
        if any_row.fetch_optional(&mut *connection).await?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A journal's positions are left for the target to number, in the same order, so that it goes on from them.
async fn insert(connection: &mut AnyConnection, table: &str, row: &AnyRow) -> Result<()> {
    let has_value = |at: usize| row.try_get_raw(at).is_ok_and(|value| !value.is_null());
    let columns =
        row.columns().iter().filter(|column| column.name() != "position" && has_value(column.ordinal()));
    let (places, names): (Vec<_>, Vec<_>) =
        columns.map(|column| (column.ordinal(), format!("\"{}\"", column.name().replace('"', "")))).unzip();
    let slots: Vec<_> = (1..=places.len()).map(|slot| format!("${slot}")).collect();
    let sql = format!("INSERT INTO {table} ({}) VALUES ({})", names.join(", "), slots.join(", "));
    let mut insert = sqlx::query(AssertSqlSafe(sql));
    for place in places {
        insert = match row.try_get::<i64, _>(place) {
            Ok(number) => insert.bind(number),
            Err(_) => insert.bind(row.try_get::<String, _>(place)?),
        };
    }
    Ok(insert.execute(connection).await.map(drop)?)
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use citecast_shared::Id;

    use super::*;
    use crate::{Key, scratch};

    #[test]
    fn a_copy_has_every_row_and_intact_artefact_and_never_overwrites() {
        let ((_a, source), (_b, target), id) = (scratch(), scratch(), Id::from_random(1));
        let [corpus, scores] = ["corpus", "scores"].map(|stage| {
            source.publish(&Key::new(stage, &1), [("a.bin".to_owned(), Bytes::from(stage))]).unwrap()
        });
        source.set_pointer("corpus", &corpus.key).unwrap();
        source.open_journal(&id, &"diary".to_owned()).unwrap();
        source.add_to_journal::<String>(&id, &[3, 1]).unwrap();
        source.put(&scores.files[0].location(&scores.key), "rot".into()).unwrap();

        assert!(matches!(source.copy_to(&target, &["scores"], &|_, _| ()), Err(Error::Damaged { .. })));
        assert!(target.is_empty().unwrap());
        assert_eq!(source.copy_to(&target, &["corpus"], &|_, _| ()).unwrap().damaged.len(), 1);
        assert_eq!(target.read(&target.pointer("corpus").unwrap().unwrap()).unwrap().unwrap().1, ["corpus"]);
        assert!(!target.is_published(&scores.key).unwrap());
        target.add_to_journal::<String>(&id, &[2]).unwrap();
        assert_eq!(target.journal_entries::<String>(&id).unwrap(), [3, 1, 2]);
        assert!(matches!(source.copy_to(&target, &[], &|_, _| ()), Err(Error::NotEmpty(_))));
    }
}

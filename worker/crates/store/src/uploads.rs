//! Files on their way from a browser to whichever worker imports them. They are streamed, being large.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use citecast_shared::Id;
use futures::TryStreamExt;
use object_store::{ObjectStoreExt, WriteMultipart};

use crate::{Error, Result, Store};

pub(crate) const UPLOADS: &str = "uploads";
const CHUNK: u64 = 8 << 20;
const CHUNKS_IN_FLIGHT: usize = 4;

impl Store {
    /// `name` is a plain file name. The file appears whole or not at all.
    pub fn add_to_upload(&self, upload: &Id, name: &str, mut content: impl Read) -> Result<()> {
        let location = object_store::path::Path::parse(format!("{UPLOADS}/{upload}/{name}"))
            .map_err(io::Error::other)?;
        let mut next_chunk = || {
            let mut chunk = Vec::new();
            content.by_ref().take(CHUNK).read_to_end(&mut chunk).map(|_| chunk)
        };
        let mut chunk = next_chunk()?;
        if (chunk.len() as u64) < CHUNK {
            return self.put(&location, chunk.into());
        }
        self.wait(async {
            let mut writer = WriteMultipart::new(self.objects.store.put_multipart(&location).await?);
            while !chunk.is_empty() {
                writer.wait_for_capacity(CHUNKS_IN_FLIGHT).await?;
                writer.put(chunk.into());
                chunk = next_chunk()?;
            }
            Ok::<_, Error>(writer.finish().await.map(drop)?)
        })
    }

    /// Writes the upload's files into `folder`, and counts them.
    pub fn fetch_upload(&self, upload: &Id, folder: &Path) -> Result<usize> {
        let objects = self.objects_under(&format!("{UPLOADS}/{upload}"))?;
        for object in &objects {
            let mut file = File::create(folder.join(object.location.filename().unwrap_or_default()))?;
            self.wait(async {
                let mut chunks = self.objects.store.get(&object.location).await?.into_stream();
                while let Some(chunk) = chunks.try_next().await? {
                    file.write_all(&chunk)?;
                }
                Ok::<_, Error>(())
            })?;
        }
        Ok(objects.len())
    }

    pub fn discard_upload(&self, upload: &Id) -> Result<()> {
        self.objects_under(&format!("{UPLOADS}/{upload}"))?
            .iter()
            .try_for_each(|file| self.delete(&file.location))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scratch;

    #[test]
    fn files_come_back_under_their_names_until_they_are_discarded() {
        let ((_data, store), upload, folder) = (scratch(), Id::from_random(1), tempfile::tempdir().unwrap());
        let large: Vec<u8> = (0..CHUNK + 1000).map(|at| (at % 251) as u8).collect();
        let files = [("brevets (été) 50%.csv", &large[..]), ("empty.tsv", &[])];
        files.iter().for_each(|(name, content)| store.add_to_upload(&upload, name, *content).unwrap());
        assert_eq!(store.fetch_upload(&upload, folder.path()).unwrap(), 2);
        assert!(
            files.iter().all(|(name, content)| std::fs::read(folder.path().join(name)).unwrap() == *content)
        );
        store.discard_upload(&upload).unwrap();
        assert_eq!(store.fetch_upload(&upload, folder.path()).unwrap(), 0);
    }
}

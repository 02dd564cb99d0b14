//! Vectors to nearest earlier grants. A period's lists depend on the vectors and dates up to its end.

use std::ops::Range;

use citecast_neighbors::{Nearest, Search, SearchSettings, SliceIndex, Timeline, VERSION, Vectors};
use citecast_store::{Digest, Key};

use super::{
    Pipeline,
    parts::{Part, title},
};
use crate::{error::Result, progress::Progress};

fn digest(vectors: &Vectors, rows: &Range<usize>) -> Digest {
    Digest::of_bytes(bytemuck::cast_slice(
        &vectors.values()[rows.start * vectors.dim()..rows.end * vectors.dim()],
    ))
}

impl Pipeline {
    pub(super) fn nearest(&self, vectors: &Vectors, progress: &Progress) -> Result<Nearest> {
        let settings = SearchSettings::default();
        let mut so_far = Digest::of(&(VERSION, settings));
        let mut parts = Vec::new();
        for (first_day, rows) in self.stored.periods() {
            let dates: Vec<_> =
                self.corpus().patents()[rows.clone()].iter().map(|patent| patent.granted).collect();
            so_far = Digest::of(&(so_far, digest(vectors, &rows), dates));
            parts.push(Part {
                key: Key::new("neighbours", &so_far),
                file: format!("{first_day}.safetensors"),
                weight: rows.len(),
                work: rows,
            });
        }
        let timeline = Timeline::of(self.corpus());
        let contents = self.complete(
            &parts,
            progress,
            |patents| title("Linking", patents),
            |missing| {
                let search = Search::new(vectors, &timeline, settings, self.device);
                let slices = search.slices(missing[0].work.start..missing[missing.len() - 1].work.end);
                Ok((search, self.indexes(vectors, slices, progress)?))
            },
            |(search, indexes), rows, report| Ok(search.nearest(rows.clone(), indexes, report).to_bytes()),
        )?;
        let mut all = Nearest::default();
        for content in contents {
            all.append(Nearest::from_bytes(&content)?);
        }
        Ok(all)
    }

    /// An index takes minutes to build, and every later week's grants need it.
    fn indexes(
        &self,
        vectors: &Vectors,
        slices: Vec<Range<usize>>,
        progress: &Progress,
    ) -> Result<Vec<SliceIndex>> {
        let part = |rows: Range<usize>| Part {
            key: Key::new("indexes", &(VERSION, &rows, digest(vectors, &rows))),
            file: format!("{}.bin", rows.start),
            weight: rows.len(),
            work: rows,
        };
        let contents = self.complete(
            &slices.into_iter().map(part).collect::<Vec<_>>(),
            progress,
            |_| "Indexing earlier grants".to_owned(),
            |_| Ok(()),
            |(), rows, _| Ok(SliceIndex::build(vectors, rows.clone()).to_bytes()),
        )?;
        contents.iter().map(|content| Ok(SliceIndex::from_bytes(content)?)).collect()
    }
}

//! Vectors to nearest earlier grants. A period's lists depend on the vectors and dates up to its end.

use std::ops::Range;

use bytes::Bytes;
use citecast_device::Device;
use citecast_neighbors::{Nearest, Search, SearchSettings, SliceIndex, Timeline, VERSION, Vectors};
use citecast_store::{Digest, Key};

use super::{
    Pipeline, Shard,
    parts::{Part, title},
};
use crate::{error::Result, progress::Progress};

fn digest(vectors: &Vectors, rows: &Range<usize>) -> Digest {
    Digest::of_bytes(bytemuck::cast_slice(
        &vectors.values()[rows.start * vectors.dim()..rows.end * vectors.dim()],
    ))
}

fn index_part(vectors: &Vectors, rows: Range<usize>) -> Part<Range<usize>> {
    Part {
        key: Key::new("indexes", &(VERSION, &rows, digest(vectors, &rows))),
        file: format!("{}.bin", rows.start),
        weight: rows.len(),
        work: rows,
    }
}

fn name(patents: usize) -> String {
    title("Linking", patents)
}

impl Pipeline {
    pub(super) fn nearest(&self, vectors: &Vectors, progress: &Progress) -> Result<Nearest> {
        let parts = self.neighbour_parts(vectors);
        self.hand_out(
            &parts,
            name,
            |part| Shard::Link { file: part.file.clone() },
            || self.indexes(vectors, self.slices(vectors, self.device), progress).map(drop),
        )?;
        let mut all = Nearest::default();
        for content in self.complete_neighbours(vectors, &parts, progress)? {
            all.append(Nearest::from_bytes(&content)?);
        }
        Ok(all)
    }

    pub(super) fn link_shard(&self, file: &str, progress: &Progress) -> Result<()> {
        let vectors = self.vectors(progress)?;
        let mut parts = self.neighbour_parts(&vectors);
        parts.retain(|part| part.file == file);
        self.complete_neighbours(&vectors, &parts, progress).map(drop)
    }

    pub(super) fn link_keys(&self, vectors: &Vectors) -> impl Iterator<Item = Key> {
        let indexes = self.slices(vectors, Device::Cpu).into_iter().map(|rows| index_part(vectors, rows));
        self.neighbour_parts(vectors).into_iter().chain(indexes).map(|part| part.key)
    }

    fn neighbour_parts(&self, vectors: &Vectors) -> Vec<Part<Range<usize>>> {
        let mut so_far = Digest::of(&(VERSION, SearchSettings::default()));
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
        parts
    }

    fn complete_neighbours(
        &self,
        vectors: &Vectors,
        parts: &[Part<Range<usize>>],
        progress: &Progress,
    ) -> Result<Vec<Bytes>> {
        let timeline = Timeline::of(self.corpus());
        self.complete(
            parts,
            progress,
            name,
            |missing| {
                let search = Search::new(vectors, &timeline, SearchSettings::default(), self.device);
                let slices = search.slices(missing[0].work.start..missing[missing.len() - 1].work.end);
                Ok((search, self.indexes(vectors, slices, progress)?))
            },
            |(search, indexes), rows, report| Ok(search.nearest(rows.clone(), indexes, report).to_bytes()),
        )
    }

    /// The closed slices of the past that `device` searches through an index.
    fn slices(&self, vectors: &Vectors, device: Device) -> Vec<Range<usize>> {
        Search::new(vectors, &Timeline::of(self.corpus()), SearchSettings::default(), device)
            .slices(0..vectors.len())
    }

    /// An index takes minutes to build, and every later week's grants need it.
    pub(super) fn indexes(
        &self,
        vectors: &Vectors,
        slices: Vec<Range<usize>>,
        progress: &Progress,
    ) -> Result<Vec<SliceIndex>> {
        let parts: Vec<_> = slices.into_iter().map(|rows| index_part(vectors, rows)).collect();
        let name = |_| "Indexing earlier grants".to_owned();
        self.hand_out(&parts, name, |part| Shard::Index { rows: part.work.clone() }, || Ok(()))?;
        let contents = self.complete(
            &parts,
            progress,
            name,
            |_| Ok(()),
            |(), rows, _| Ok(SliceIndex::build(vectors, rows.clone()).to_bytes()),
        )?;
        contents.iter().map(|content| Ok(SliceIndex::from_bytes(content)?)).collect()
    }
}

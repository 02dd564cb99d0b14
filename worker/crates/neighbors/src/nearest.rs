//! The search's result, before any model's threshold is applied.

use citecast_corpus::Row;
use safetensors::Dtype;

use crate::{
    Error,
    stored::{Format, tensor},
};

const FORMAT: Format = Format { kind: "neighbours", version: 1 };

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbor {
    pub row: Row,
    pub similarity: f32,
}

/// For each row in grant order, its top K among strictly earlier grants, most similar first.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Nearest {
    ends: Vec<usize>,
    neighbors: Vec<Neighbor>,
}

impl Nearest {
    /// Adds the next row's list.
    pub fn push(&mut self, neighbors: impl IntoIterator<Item = Neighbor>) {
        self.neighbors.extend(neighbors);
        self.ends.push(self.neighbors.len());
    }

    /// Adds the lists of the rows that come next.
    pub fn append(&mut self, later: Self) {
        self.ends.extend(later.ends.iter().map(|end| self.neighbors.len() + end));
        self.neighbors.extend(later.neighbors);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn of(&self, row: Row) -> &[Neighbor] {
        let start = row.index().checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.neighbors[start..self.ends[row.index()]]
    }

    pub fn lists(&self) -> impl ExactSizeIterator<Item = &[Neighbor]> {
        (0..self.len() as u32).map(|row| self.of(Row(row)))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let counts: Vec<u32> = self.lists().map(|list| list.len() as u32).collect();
        let (rows, similarities): (Vec<u32>, Vec<f32>) =
            self.neighbors.iter().map(|neighbor| (neighbor.row.0, neighbor.similarity)).unzip();
        FORMAT.write([
            ("counts", tensor(Dtype::U32, &[counts.len()], &counts)),
            ("rows", tensor(Dtype::U32, &[rows.len()], &rows)),
            ("similarities", tensor(Dtype::F32, &[rows.len()], &similarities)),
        ])
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let contents = FORMAT.read(bytes)?;
        let ([_], counts) = contents.get::<u32, 1>("counts", Dtype::U32)?;
        let ([_], rows) = contents.get("rows", Dtype::U32)?;
        let ([_], similarities) = contents.get("similarities", Dtype::F32)?;
        let mut total = 0;
        let running_total = |count: u32| {
            total += count as usize;
            total
        };
        let ends = counts.into_iter().map(running_total).collect();
        if rows.len() != total || similarities.len() != total {
            return Err(FORMAT.damaged("the counts do not add up"));
        }
        let neighbors = std::iter::zip(rows, similarities)
            .map(|(row, similarity)| Neighbor { row: Row(row), similarity });
        Ok(Self { ends, neighbors: neighbors.collect() })
    }
}

//! The search's result, before any model's threshold is applied.

use citecast_corpus::Row;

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
}

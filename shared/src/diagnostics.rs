//! How tightly an evidence subgraph holds together: equations 28–30 of the GraphGPT-Patent paper.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Diagnostics {
    /// n: the nodes that an edge touches.
    pub nodes: u32,
    /// m
    pub edges: u32,
    /// 2m / n(n − 1)
    pub density: f32,
    /// 2m / n
    pub average_degree: f32,
    /// The mean over nodes of 2T / k(k − 1), for a node of degree k in T triangles.
    pub clustering: f32,
}

impl Diagnostics {
    /// Edges have no direction; loops and repeats are ignored. With no edges, all is zero.
    pub fn of(edges: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut adjacent = BTreeMap::<u32, BTreeSet<u32>>::new();
        for (a, b) in edges.into_iter().filter(|(a, b)| a != b) {
            adjacent.entry(a).or_default().insert(b);
            adjacent.entry(b).or_default().insert(a);
        }
        if adjacent.is_empty() {
            return Self::default();
        }
        let local_clustering = |around: &BTreeSet<u32>| {
            let twice_triangles: usize =
                around.iter().map(|v| adjacent[v].intersection(around).count()).sum();
            twice_triangles as f32 / (around.len() * (around.len() - 1)).max(1) as f32
        };
        let n = adjacent.len() as f32;
        let degrees: usize = adjacent.values().map(BTreeSet::len).sum();
        Self {
            nodes: adjacent.len() as u32,
            edges: (degrees / 2) as u32,
            density: degrees as f32 / (n * (n - 1.0)),
            average_degree: degrees as f32 / n,
            clustering: adjacent.values().map(local_clustering).sum::<f32>() / n,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triangle_with_a_tail() {
        let found = Diagnostics::of([(0, 1), (1, 2), (2, 0), (2, 7), (1, 0), (7, 7)]);
        assert_eq!((found.nodes, found.edges), (4, 4));
        assert!((found.density - 8.0 / 12.0).abs() < 1e-6);
        assert_eq!(found.average_degree, 2.0);
        assert!((found.clustering - (1.0 + 1.0 + 1.0 / 3.0) / 4.0).abs() < 1e-6);
    }

    #[test]
    fn no_edges_is_all_zero() {
        assert_eq!(Diagnostics::of([]), Diagnostics::default());
    }
}

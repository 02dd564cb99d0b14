//! The part of the graph that a model reads for one patent.
//!
//! A full two-hop subgraph has hundreds of nodes, so this keeps all of the target's links, the second-hop
//! grants that they lead to most strongly, and then the strongest edges that close a cycle. Links point
//! back in time, so every node is earlier than the target.

use std::collections::BTreeMap;

use citecast_corpus::{Patent, Row};
use citecast_shared::EdgeFactors;
use serde::{Deserialize, Serialize};

use crate::{Link, Linking, Nearest};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub linking: Linking,
    /// The most nodes that are two links from the target.
    pub second_hop: usize,
    /// The most edges beyond one for each node.
    pub closing_edges: usize,
    /// Whether edges among the earlier grants must be mutual; see [`Self::is_mutual`].
    pub mutual: bool,
}

/// Node 0 is the target. Edge `n - 1` is the one by which node `n` was reached.
#[derive(Debug, Clone, PartialEq)]
pub struct Subgraph {
    pub nodes: Vec<SubgraphNode>,
    pub edges: Vec<SubgraphEdge>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SubgraphNode {
    pub row: Row,
    pub hop: u8,
}

/// Between two positions in [`Subgraph::nodes`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SubgraphEdge {
    pub later: usize,
    pub earlier: usize,
    pub factors: EdgeFactors,
}

impl Subgraph {
    /// The edges that lead from `node` back to the target.
    pub fn path(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(node.checked_sub(1), |&edge| self.edges[edge].later.checked_sub(1))
    }

    fn position(&self, row: Row) -> Option<usize> {
        self.nodes.iter().position(|node| node.row == row)
    }

    fn reach(&mut self, later: usize, link: Link) {
        self.edges.push(SubgraphEdge { later, earlier: self.nodes.len(), factors: link.factors });
        self.nodes.push(SubgraphNode { row: link.earlier, hop: self.nodes[later].hop + 1 });
    }
}

impl Sampling {
    pub fn max_nodes(&self) -> usize {
        1 + self.linking.cap + self.second_hop
    }

    pub fn max_edges(&self) -> usize {
        self.max_nodes() - 1 + self.closing_edges
    }

    pub fn subgraph(&self, patents: &[Patent], nearest: &Nearest, target: Row) -> Subgraph {
        let onward = |node: &SubgraphNode| {
            let mut links = self.linking.links(patents, nearest, node.row);
            links.retain(|link| !self.mutual || self.is_mutual(nearest, link));
            links
        };
        let mut graph = Subgraph { nodes: vec![SubgraphNode { row: target, hop: 0 }], edges: Vec::new() };
        for link in self.linking.links(patents, nearest, target) {
            graph.reach(0, link);
        }
        let mut links: Vec<_> = graph.nodes[1..].iter().map(onward).collect();
        for (later, link) in second_hop(&graph, &links).into_iter().take(self.second_hop) {
            graph.reach(later, link);
        }
        links.extend(graph.nodes[1 + links.len()..].iter().map(onward));

        let mut closing: Vec<_> = (1..)
            .zip(&links)
            .flat_map(|(later, links)| links.iter().map(move |link| (later, link)))
            .filter_map(|(later, link)| {
                let earlier = graph.position(link.earlier)?;
                let is_new = graph.edges[earlier - 1].later != later;
                is_new.then_some(SubgraphEdge { later, earlier, factors: link.factors })
            })
            .collect();
        closing.sort_by(|a, b| b.factors.weight.total_cmp(&a.factors.weight));
        graph.edges.extend(closing.into_iter().take(self.closing_edges));
        graph
    }

    /// An earlier grant cannot list a later one, so a link counts as mutual when it is at least as
    /// similar as the last that the earlier grant's own cap let in.
    fn is_mutual(&self, nearest: &Nearest, link: &Link) -> bool {
        let last = nearest.of(link.earlier).get(self.linking.cap - 1);
        last.is_none_or(|last| link.factors.similarity >= last.similarity)
    }
}

/// The grants two links away, each with its strongest link in, by the summed weight of their paths.
fn second_hop(graph: &Subgraph, first_hop_links: &[Vec<Link>]) -> Vec<(usize, Link)> {
    let mut paths = BTreeMap::<Row, Vec<(f32, usize, Link)>>::new();
    for (first, links) in graph.edges.iter().zip(first_hop_links) {
        for link in links.iter().filter(|link| graph.position(link.earlier).is_none()) {
            let strength = first.factors.weight * link.factors.weight;
            paths.entry(link.earlier).or_default().push((strength, first.earlier, *link));
        }
    }
    let mut candidates: Vec<_> = paths
        .into_values()
        .filter_map(|paths| {
            let total: f32 = paths.iter().map(|path| path.0).sum();
            paths.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, later, link)| (total, later, link))
        })
        .collect();
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    candidates.into_iter().map(|(_, later, link)| (later, link)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Neighbor;

    /// 5 links to 4 and 3; those link to each other and to 2; 4 also to 1; and 1 to 0.
    fn sample(second_hop: usize, closing_edges: usize) -> Subgraph {
        let patents = vec![Patent::new("1234567".parse().unwrap(), "2020-01-07".parse().unwrap()); 6];
        let lists: [&[(u32, f32)]; 6] =
            [&[], &[(0, 0.9)], &[], &[(2, 0.6)], &[(1, 0.9), (3, 0.8), (2, 0.7)], &[(4, 0.9), (3, 0.8)]];
        let mut nearest = Nearest::default();
        for list in lists {
            nearest.push(list.iter().map(|&(row, similarity)| Neighbor { row: Row(row), similarity }));
        }
        let linking = Linking { threshold: 0.5, cap: 3, tau: 10.0, kappa: 2.0 };
        Sampling { linking, second_hop, closing_edges, mutual: false }.subgraph(&patents, &nearest, Row(5))
    }

    fn edges(graph: &Subgraph) -> Vec<(u32, u32)> {
        graph.edges.iter().map(|e| (graph.nodes[e.later].row.0, graph.nodes[e.earlier].row.0)).collect()
    }

    #[test]
    fn stops_at_two_hops_and_closes_cycles() {
        let graph = sample(9, 9);
        assert_eq!(edges(&graph), [(5, 4), (5, 3), (4, 2), (4, 1), (4, 3), (3, 2)]);
        assert_eq!(graph.nodes.iter().map(|node| node.hop).collect::<Vec<_>>(), [0, 1, 1, 2, 2]);
        assert_eq!(graph.path(3).collect::<Vec<_>>(), [2, 0]);
    }

    #[test]
    fn caps_keep_the_strongest() {
        assert_eq!(edges(&sample(1, 1)), [(5, 4), (5, 3), (4, 2), (4, 3)]);
    }
}

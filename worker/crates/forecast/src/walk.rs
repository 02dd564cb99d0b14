//! A graph as a sequence from which it can be rebuilt (equation 10).
//!
//! The walk crosses each edge exactly once. Where no such Eulerian path exists it jumps, as seldom as can be:
//! odd vertices are joined to an imaginary hub, and passing through the hub is a jump.

use rand::{Rng, RngExt, seq::SliceRandom};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    pub node: usize,
    /// What the transformer knows the node by: its order of first visit, from a random offset.
    pub label: usize,
    /// The edge by which the walk arrived; `None` at the start and after a jump.
    pub edge: Option<usize>,
}

/// The most steps in the walk of a connected graph.
pub fn longest(nodes: usize, edges: usize) -> usize {
    edges + (nodes / 2).max(1)
}

/// Labels are below `labels`, which must be at least `nodes`.
pub fn walk(nodes: usize, edges: &[(usize, usize)], labels: usize, rng: &mut impl Rng) -> Vec<Step> {
    let hub = nodes;
    let mut exits = vec![Vec::new(); nodes + 1];
    let join = |exits: &mut [Vec<_>], edge, (a, b): (usize, usize)| {
        exits[a].push((edge, b));
        exits[b].push((edge, a));
    };
    for (edge, &ends) in edges.iter().enumerate() {
        join(&mut exits, edge, ends);
    }
    for node in 0..nodes {
        if exits[node].len() % 2 == 1 {
            join(&mut exits, edges.len() + node, (hub, node));
        }
    }
    exits.iter_mut().for_each(|exits| exits.shuffle(rng));

    let offset = rng.random_range(0..labels);
    let mut crossed = vec![false; edges.len() + nodes];
    let mut label_of = vec![None; nodes];
    let (mut steps, mut visited) = (Vec::new(), 0);
    // The hub's circuit covers every component that has an odd vertex; the others have their own.
    for start in std::iter::once(hub).chain(0..nodes) {
        if start != hub && label_of[start].is_some() {
            continue;
        }
        for (node, edge) in
            circuit(start, &mut exits, &mut crossed).into_iter().filter(|&(node, _)| node != hub)
        {
            let label = *label_of[node].get_or_insert_with(|| {
                visited += 1;
                (offset + visited) % labels
            });
            steps.push(Step { node, label, edge: edge.filter(|&edge| edge < edges.len()) });
        }
    }
    steps
}

/// Hierholzer's algorithm: each node in turn, with the edge that led to it.
fn circuit(
    start: usize,
    exits: &mut [Vec<(usize, usize)>],
    crossed: &mut [bool],
) -> Vec<(usize, Option<usize>)> {
    let (mut trail, mut circuit) = (vec![(start, None)], Vec::new());
    while let Some(&(node, _)) = trail.last() {
        match exits[node].pop() {
            Some((edge, _)) if crossed[edge] => {}
            Some((edge, next)) => {
                crossed[edge] = true;
                trail.push((next, Some(edge)));
            }
            None => circuit.extend(trail.pop()),
        }
    }
    circuit.reverse();
    circuit
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::{longest, walk};
    use crate::seed::stream;

    fn graphs() -> impl Strategy<Value = (usize, Vec<(usize, usize)>)> {
        (1..16_usize).prop_flat_map(|nodes| (Just(nodes), vec((0..nodes, 0..nodes), 0..30)))
    }

    fn sorted(edges: impl Iterator<Item = (usize, usize)>) -> Vec<(usize, usize)> {
        let mut edges: Vec<_> = edges.map(|(a, b)| (a.min(b), a.max(b))).collect();
        edges.sort_unstable();
        edges
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        /// Disconnected graphs, lone nodes, loops and parallel edges included.
        #[test]
        fn labels_and_jumps_alone_rebuild_any_graph((nodes, edges) in graphs(), seed: u64) {
            let steps = walk(nodes, &edges, 16, &mut stream(seed, "walk", ""));

            let label_of: BTreeMap<_, _> = steps.iter().map(|step| (step.node, step.label)).collect();
            prop_assert_eq!(label_of.len(), nodes);
            prop_assert_eq!(steps.iter().map(|step| step.label).collect::<BTreeSet<_>>().len(), nodes);
            let crossings = || steps.windows(2).filter(|pair| pair[1].edge.is_some());
            let rebuilt = sorted(crossings().map(|pair| (pair[0].label, pair[1].label)));
            prop_assert_eq!(rebuilt, sorted(edges.iter().map(|(a, b)| (label_of[a], label_of[b]))));
            for pair in crossings() {
                let named = pair[1].edge.map(|edge| edges[edge]);
                prop_assert_eq!(sorted(named.into_iter()), sorted([(pair[0].node, pair[1].node)].into_iter()));
            }
        }

        #[test]
        fn a_connected_graph_fits_the_longest_walk((nodes, mut edges) in graphs(), seed: u64) {
            edges.extend((1..nodes).map(|node| (node / 3, node)));
            let steps = walk(nodes, &edges, 16, &mut stream(seed, "walk", ""));
            prop_assert!(steps.len() <= longest(nodes, edges.len()));
        }
    }
}

//! The walks of a batch as tensors.

use std::ops::Range;

use burn::{nn::generate_sinusoids, prelude::*};
use citecast_device::layers::Layers;
use citecast_neighbors::Subgraph;

use super::{Blueprint, padded, positions, tensor};
use crate::{
    case::Case,
    seed::stream,
    walk::{Step, longest, walk},
};

pub const EDGE_ATTRIBUTES: usize = 10;

/// Sinusoids have a larger amplitude than the attributes, and say less.
const POSITION_SCALE: f32 = 0.2;

/// But for the last two, each tensor has one row for each step of each walk.
pub struct Walks<B: Backend> {
    /// The rows of each walk. On a GPU, padding lies between them.
    pub spans: Vec<Range<usize>>,
    pub nodes: Tensor<B, 1, Int>,
    pub edges: Tensor<B, 1, Int>,
    pub labels: Tensor<B, 1, Int>,
    /// `[rows, EDGE_ATTRIBUTES]`
    pub arrivals: Tensor<B, 2>,
    /// `[rows, width]`: the code of the step's place in its walk.
    pub places: Tensor<B, 2>,
    /// `[rows, 1]`: 0 at padding, and 1 elsewhere.
    pub is_step: Tensor<B, 2>,
    /// `[patents × visits]`: the rows where each walk is at its target, and then padding.
    pub visits: Tensor<B, 1, Int>,
    /// `[patents, 1, visits]`: far below 0 at that padding, and 0 elsewhere.
    pub visit_padding: Tensor<B, 3>,
}

impl<B: Layers> Walks<B> {
    /// Each case comes with the number of its draw.
    pub fn new(cases: &[(&Case, usize)], blueprint: &Blueprint, device: &B::Device) -> Self {
        let (node_slots, edge_slots) = (blueprint.sampling.max_nodes(), blueprint.sampling.max_edges());
        let most_steps = longest(node_slots, edge_slots);
        // A visit uses up two of the target's links, except at the ends of a stretch.
        let most_visits = blueprint.sampling.linking.cap / 2 + 1;
        let (mut spans, mut nodes, mut edges, mut labels) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut arrivals, mut places, mut is_step) = (Vec::new(), Vec::new(), Vec::new());
        let (mut visits, mut visit_padding) = (Vec::new(), Vec::new());
        for (n, (case, draw)) in cases.iter().enumerate() {
            let graph = &case.subgraph;
            let ends: Vec<_> = graph.edges.iter().map(|edge| (edge.later, edge.earlier)).collect();
            let mut rng =
                stream(blueprint.settings.seed, &format!("walk {draw}"), case.patent.number.as_str());
            let steps = walk(graph.nodes.len(), &ends, node_slots, &mut rng);

            let span = nodes.len()..nodes.len() + steps.len();
            let at_target = span.clone().zip(&steps).filter(|(_, step)| step.node == 0);
            assert!(at_target.clone().count() <= most_visits);
            for visit in padded(at_target.map(|(row, _)| Some(row)), None, most_visits) {
                visits.push(visit.unwrap_or(span.start) as i32);
                visit_padding.push(if visit.is_some() { 0.0 } else { -1e4 });
            }
            let rows = if B::IS_GPU { most_steps } else { span.len() };
            for (place, step) in (0..).zip(padded(steps.into_iter().map(Some), None, rows)) {
                is_step.push(f32::from(step.is_some()));
                let step = step.unwrap_or(Step { node: 0, label: 0, edge: None });
                nodes.push((n * node_slots + step.node) as i32);
                edges.push((n * edge_slots + step.edge.unwrap_or(0)) as i32);
                labels.push(step.label as i32);
                places.push(place);
                arrivals
                    .extend(step.edge.map_or([0.0; EDGE_ATTRIBUTES], |edge| arrival(graph, edge, step.node)));
            }
            spans.push(span);
        }
        let (rows, width) = (nodes.len(), blueprint.settings.size.shape().1);
        let codes = generate_sinusoids::<B>(most_steps, width, 10_000, device) * POSITION_SCALE;
        Self {
            spans,
            nodes: positions(nodes, device),
            edges: positions(edges, device),
            labels: positions(labels, device),
            arrivals: tensor(arrivals, [rows, EDGE_ATTRIBUTES], device),
            places: codes.select(0, positions(places, device)),
            is_step: tensor(is_step, [rows, 1], device),
            visits: positions(visits, device),
            visit_padding: tensor(visit_padding, [cases.len(), 1, most_visits], device),
        }
    }
}

/// The edge's reliability, the way it was crossed, and which hops it joins. Each is of the order of 1.
fn arrival(graph: &Subgraph, edge: usize, reached: usize) -> [f32; EDGE_ATTRIBUTES] {
    let edge = &graph.edges[edge];
    let hops = (graph.nodes[edge.later].hop, graph.nodes[edge.earlier].hop);
    let factors = edge.factors;
    [
        1.0,
        4.0 * (factors.similarity - 0.6),
        2.0 * (factors.time_factor - 0.7),
        2.0 * (1.0 - factors.class_factor),
        2.0 * (factors.weight - 0.5),
        factors.share.sqrt(),
        if reached == edge.earlier { 0.5 } else { -0.5 },
        f32::from(hops.0 == 0),
        f32::from(hops == (1, 1)),
        f32::from(hops == (2, 2)),
    ]
}

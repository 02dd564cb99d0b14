//! The graph neural network.
//!
//! ```text
//! node    h = Σ its words            edge    e = Σ its words
//! message m = relu(S·h_from + R·h_to + E·e + kind)           along each edge, both ways
//! update  h' = h · (1 + tanh(g·Σm)) + U·Σm                   graph = unit(Σ h' + Σ e)
//! ```
//!
//! `g` and `U` start at zero, so the network starts as a weighted bag of words and learns what structure adds.

use burn::{
    module::Param,
    prelude::*,
    tensor::{IndexingUpdateOp, activation::relu},
};

use super::reading::Reading;

pub const DIM: usize = 150;
const HIDDEN: usize = 48;
/// Three kinds of relation, each walked both ways.
const EDGE_KINDS: usize = 6;

/// The network's tensors by name, and their shapes for a table of `words` rows.
pub fn shapes(words: usize) -> [(&'static str, [usize; 2]); 7] {
    [
        ("words", [words, DIM]),
        ("sender", [DIM, HIDDEN]),
        ("receiver", [DIM, HIDDEN]),
        ("edge", [DIM, HIDDEN]),
        ("kinds", [EDGE_KINDS, HIDDEN]),
        ("gate", [HIDDEN, 1]),
        ("update", [HIDDEN, DIM]),
    ]
}

#[derive(Module, Debug)]
pub struct Network<B: Backend> {
    /// In the order of [`shapes`].
    weights: [Param<Tensor<B, 2>>; 7],
}

impl<B: Backend> Network<B> {
    /// `values` fill [`shapes`].
    pub fn new(values: [Vec<f32>; 7]) -> Self {
        let mut shapes = shapes(values[0].len() / DIM).into_iter();
        let weight =
            |values| Param::from_tensor(matrix(values, shapes.next().map_or(1, |(_, shape)| shape[1])));
        Self { weights: values.map(weight) }
    }

    pub fn values(&self) -> [Vec<f32>; 7] {
        self.weights.each_ref().map(|weight| floats(weight.val()))
    }

    /// `[graphs, DIM]`, each row of unit length.
    pub fn forward(&self, graphs: &[&Reading]) -> Tensor<B, 2> {
        let [words, sender, receiver, edge, kinds, gate, update] = self.weights.each_ref().map(Param::val);
        let batch = Batch::new(graphs);
        let bags = pick(words, &batch.words) * matrix(batch.word_weights, 1);
        let bags = sum_into(batch.nodes + batch.from.len(), &batch.word_bags, bags);
        let nodes = bags.clone().narrow(0, 0, batch.nodes);
        let edges = bags.narrow(0, batch.nodes, batch.from.len());

        let (senders, receivers) =
            ([&batch.from[..], &batch.to].concat(), [&batch.to[..], &batch.from].concat());
        let kind_rows: Vec<_> =
            batch.kinds.iter().copied().chain(batch.kinds.iter().map(|kind| kind + 3)).collect();
        let stated = edges.clone().matmul(edge);
        let messages = relu(
            pick(nodes.clone().matmul(sender), &senders)
                + pick(nodes.clone().matmul(receiver), &receivers)
                + Tensor::cat(vec![stated.clone(), stated], 0)
                + pick(kinds, &kind_rows),
        );
        let heard = sum_into(batch.nodes, &receivers, messages);
        let nodes = nodes * (heard.clone().matmul(gate).tanh() + 1.0) + heard.matmul(update);

        let sums = sum_into(graphs.len() + 1, &batch.graph_of_bag, Tensor::cat(vec![nodes, edges], 0));
        let sums = sums.narrow(0, 0, graphs.len());
        sums.clone() / ((sums.clone() * sums).sum_dim(1) + 1e-12).sqrt()
    }
}

/// Several graphs as one. A bag of words is a node or, after all the nodes, an edge.
#[derive(Default)]
struct Batch {
    nodes: usize,
    words: Vec<i32>,
    word_weights: Vec<f32>,
    word_bags: Vec<i32>,
    graph_of_bag: Vec<i32>,
    from: Vec<i32>,
    to: Vec<i32>,
    kinds: Vec<i32>,
}

impl Batch {
    fn new(graphs: &[&Reading]) -> Self {
        // One more graph, whose vector is dropped, keeps every tensor from being empty.
        let filler = Reading::filler();
        let graphs = || graphs.iter().copied().chain([&filler]).zip(0..);
        let mut batch = Self::default();
        for (graph, number) in graphs() {
            let first = batch.graph_of_bag.len() as i32;
            graph.nodes.iter().for_each(|bag| batch.push(bag, number));
            for edge in &graph.edges {
                batch.from.push(first + edge.from as i32);
                batch.to.push(first + edge.to as i32);
                batch.kinds.push(edge.kind as i32);
            }
        }
        batch.nodes = batch.graph_of_bag.len();
        graphs()
            .for_each(|(graph, number)| graph.edges.iter().for_each(|edge| batch.push(&edge.words, number)));
        batch
    }

    fn push(&mut self, bag: &[(u32, f32)], graph: i32) {
        for &(word, weight) in bag {
            self.words.push(word as i32);
            self.word_weights.push(weight);
            self.word_bags.push(self.graph_of_bag.len() as i32);
        }
        self.graph_of_bag.push(graph);
    }
}

pub fn matrix<B: Backend>(values: Vec<f32>, width: usize) -> Tensor<B, 2> {
    let shape = [values.len() / width, width];
    Tensor::from_data(TensorData::new(values, shape), &Default::default())
}

pub fn floats<B: Backend>(matrix: Tensor<B, 2>) -> Vec<f32> {
    matrix.into_data().iter().collect()
}

fn positions<B: Backend>(rows: &[i32]) -> Tensor<B, 1, Int> {
    Tensor::from_ints(rows, &Default::default())
}

fn pick<B: Backend>(matrix: Tensor<B, 2>, rows: &[i32]) -> Tensor<B, 2> {
    matrix.select(0, positions(rows))
}

/// `[height, width]`: each row of `values` is added to the row that `rows` names for it.
fn sum_into<B: Backend>(height: usize, rows: &[i32], values: Tensor<B, 2>) -> Tensor<B, 2> {
    let zeros = Tensor::zeros([height, values.dims()[1]], &values.device());
    zeros.select_assign(0, positions(rows), values, IndexingUpdateOp::Add)
}

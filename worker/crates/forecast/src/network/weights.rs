//! A network's weights apart from any back end.

use std::collections::BTreeMap;

use burn::{
    module::{ModuleMapper, ModuleVisitor, Param},
    prelude::*,
};
use citecast_device::{Cpu, layers::Layers};
use rand::RngExt;

use super::{Blueprint, Network, floats};
use crate::seed::stream;

/// Shape and values, by path in the network.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Weights(pub BTreeMap<String, (Vec<usize>, Vec<f32>)>);

impl Weights {
    /// Drawn here because burn's generator is global. The head starts at zero, and so does the network's term.
    pub fn seeded(blueprint: &Blueprint) -> Self {
        let mut weights = Self::of(&Network::<Cpu>::new(blueprint, &Default::default()));
        for (name, (shape, values)) in &mut weights.0 {
            if name.ends_with("gamma") {
                values.fill(1.0);
            } else if shape.len() == 1 || name.starts_with("head") || name.contains("restore") {
                values.fill(0.0);
            } else {
                // Labels are arbitrary, so they start faint.
                let bound = if name.contains("labels") { 0.1 } else { (3.0 / shape[0] as f32).sqrt() };
                let mut rng = stream(blueprint.settings.seed, "weights", name);
                values.fill_with(|| rng.random_range(-bound..bound));
            }
        }
        weights
    }

    pub fn of<B: Backend>(network: &Network<B>) -> Self {
        let mut reader = Cursor { path: Vec::new(), weights: Self::default() };
        network.visit(&mut reader);
        reader.weights
    }

    pub fn fit(&self, blueprint: &Blueprint) -> bool {
        let expected = Self::seeded(blueprint);
        self.shapes().eq(expected.shapes())
    }

    /// # Panics
    /// Unless these [fit](Self::fit) the blueprint.
    pub fn network<B: Layers>(&self, blueprint: &Blueprint, device: &B::Device) -> Network<B> {
        Network::new(blueprint, device).map(&mut Cursor { path: Vec::new(), weights: self })
    }

    fn shapes(&self) -> impl Iterator<Item = (&String, &Vec<usize>)> {
        self.0.iter().map(|(name, (shape, _))| (name, shape))
    }
}

struct Cursor<W> {
    path: Vec<String>,
    weights: W,
}

impl<B: Backend> ModuleVisitor<B> for Cursor<Weights> {
    fn enter_module(&mut self, name: &str, _container: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _name: &str, _container: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<B, D>>) {
        self.weights.0.insert(self.path.join("."), (param.dims().to_vec(), floats(param.val())));
    }
}

impl<B: Backend> ModuleMapper<B> for Cursor<&Weights> {
    fn enter_module(&mut self, name: &str, _container: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _name: &str, _container: &str) {
        self.path.pop();
    }

    fn map_float<const D: usize>(&mut self, param: Param<Tensor<B, D>>) -> Param<Tensor<B, D>> {
        let (shape, values) = self.weights.0[&self.path.join(".")].clone();
        Param::from_tensor(Tensor::from_data(TensorData::new(values, shape), &param.lazy_device()))
    }
}

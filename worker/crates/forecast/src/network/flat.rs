//! A network's weights end to end in one vector, so that the optimiser and a checkpoint handle one tensor.

use burn::{
    module::{ModuleMapper, ModuleVisitor, Param},
    prelude::*,
    tensor::backend::AutodiffBackend,
};

use super::Network;

impl<B: Backend> Network<B> {
    pub fn flat(&self) -> Tensor<B, 1> {
        let mut parts = Parts(Vec::new());
        self.visit(&mut parts);
        Tensor::cat(parts.0, 0)
    }

    pub fn with_flat(self, weights: Tensor<B, 1>) -> Self {
        self.map(&mut Source { weights, taken: 0 })
    }
}

impl<B: AutodiffBackend> Network<B> {
    /// Zero for the weights that the loss did not use.
    pub fn flat_gradient(&self, gradients: B::Gradients) -> Tensor<B::InnerBackend, 1> {
        let mut slopes = Slopes::<B> { gradients, parts: Vec::new() };
        self.visit(&mut slopes);
        Tensor::cat(slopes.parts, 0)
    }
}

struct Parts<B: Backend>(Vec<Tensor<B, 1>>);

impl<B: Backend> ModuleVisitor<B> for Parts<B> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<B, D>>) {
        self.0.push(param.val().reshape([-1]));
    }
}

struct Source<B: Backend> {
    weights: Tensor<B, 1>,
    taken: usize,
}

impl<B: Backend> ModuleMapper<B> for Source<B> {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<B, D>>) -> Param<Tensor<B, D>> {
        let shape = param.shape();
        let part = self.weights.clone().narrow(0, self.taken, shape.num_elements());
        self.taken += shape.num_elements();
        Param::initialized(param.id, part.reshape(shape).require_grad())
    }
}

struct Slopes<B: AutodiffBackend> {
    gradients: B::Gradients,
    parts: Vec<Tensor<B::InnerBackend, 1>>,
}

impl<B: AutodiffBackend> ModuleVisitor<B> for Slopes<B> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<B, D>>) {
        let gradient = param.grad_remove(&mut self.gradients);
        self.parts.push(gradient.unwrap_or_else(|| param.val().inner().zeros_like()).reshape([-1]));
    }
}

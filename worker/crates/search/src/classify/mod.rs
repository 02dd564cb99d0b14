//! The user's own classifiers.
//!
//! A `pool` gives documents their features, a `model` is fitted to labelled ones, `active` does that on the
//! corpus after every label, and `study` measures it on a file of `labels`.

mod active;
mod glove;
mod labels;
mod logistic;
mod model;
mod pool;
mod study;
mod threshold;

pub use self::{
    active::{Lessons, Sorting, Trained},
    glove::Glove,
    labels::read_labels,
    pool::Pool,
    study::{CurvePoint, Evaluation, LabelledTexts},
};

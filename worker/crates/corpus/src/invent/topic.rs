//! The fields of technology that invented patents are about, as listed in `topics.json`.

use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Topic {
    /// The word in its owners' names.
    pub sector: &'static str,
    /// The year of most activity, and the years it takes to fade.
    peak: f64,
    span: f64,
    pub classes: Vec<&'static str>,
    pub systems: Vec<&'static str>,
    pub parts: Vec<&'static str>,
    pub signals: Vec<&'static str>,
    pub ideas: Vec<Idea>,
}

/// A line of invention within a topic. Its patents read alike and cite each other.
#[derive(Deserialize)]
pub(super) struct Idea {
    pub feature: &'static str,
    /// What it does, as verb phrases: "correct sensor drift".
    pub task: &'static str,
    pub other_task: &'static str,
    pub benefit: &'static str,
}

impl Topic {
    pub fn all() -> Vec<Self> {
        serde_json::from_str(include_str!("topics.json")).expect("the built-in topics are valid")
    }

    /// How busy the field is in a year, up to 1.
    pub fn activity(&self, year: f64) -> f64 {
        0.02 + 0.98 * (-0.5 * ((year - self.peak) / self.span).powi(2)).exp()
    }
}

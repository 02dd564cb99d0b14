//! The evidence of patents whose outcome is known, against which one patent's evidence can be read.

use chrono::Datelike;
use serde::{Deserialize, Serialize};

use crate::{Diagnostics, Explanation, Horizon, Node};

/// Asks for the cohort of a patent of this grant year and primary CPC class, such as `G06`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::IntoParams))]
#[serde(default)]
pub struct ContrastQuery {
    pub horizon: Horizon,
    /// The newest unless given.
    pub year: Option<i32>,
    pub class: Option<String>,
}

impl ContrastQuery {
    pub fn of(patent: &Node, horizon: Horizon) -> Self {
        let class = patent.class.as_deref().and_then(|subclass| subclass.get(..3));
        Self { horizon, year: Some(patent.granted.year()), class: class.map(str::to_owned) }
    }

    /// Orders cohorts by how well they stand in for this one: by class, then by year, the past first.
    pub fn distance(&self, year: i32, class: Option<&str>) -> (u8, bool, u32) {
        let wanted = self.year.unwrap_or(i32::MAX);
        let otherness = if class == self.class.as_deref() { 0 } else { 1 + u8::from(class.is_some()) };
        (otherness, year > wanted, year.abs_diff(wanted))
    }
}

/// Samples of one cohort: the one that was asked for, or while its windows are open, the nearest that has closed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Contrast {
    pub horizon: Horizon,
    pub year: i32,
    /// Absent where the cohort has several classes.
    pub class: Option<String>,
    /// Patents that became highly cited in their cohort.
    pub high: EvidenceGroup,
    /// The least cited of their cohort.
    pub low: EvidenceGroup,
}

/// For each patent, the two ends and the mask of each of its edges. It names no patent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct EvidenceGroup(Vec<Vec<(u32, u32, f32)>>);

impl EvidenceGroup {
    pub fn of(explanations: &[Explanation]) -> Self {
        let edges = |explanation: &Explanation| {
            let edges = explanation.neighbourhood.edges.iter();
            edges.filter_map(|edge| Some((edge.source, edge.target, edge.mask?))).collect()
        };
        Self(explanations.iter().map(edges).collect())
    }

    pub fn patents(&self) -> u32 {
        self.0.len() as u32
    }

    /// The mean over its patents, with the counts rounded. A patent with no evidence counts as zero.
    pub fn diagnostics(&self, threshold: f32) -> Diagnostics {
        let each: Vec<_> = (self.0.iter())
            .map(|edges| {
                Diagnostics::of(edges.iter().filter(|edge| edge.2 >= threshold).map(|&(a, b, _)| (a, b)))
            })
            .collect();
        let mean = |part: fn(&Diagnostics) -> f32| {
            each.iter().map(part).fold(0.0, |sum, value| sum + value) / each.len().max(1) as f32
        };
        Diagnostics {
            nodes: mean(|one| one.nodes as f32).round() as u32,
            edges: mean(|one| one.edges as f32).round() as u32,
            density: mean(|one| one.density),
            average_degree: mean(|one| one.average_degree),
            clustering: mean(|one| one.clustering),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_triangle_and_a_single_link_are_averaged_at_each_threshold() {
        let group = EvidenceGroup(vec![vec![(0, 1, 0.9), (1, 2, 0.9), (2, 0, 0.9)], vec![(0, 1, 0.5)]]);
        let figures = |threshold| {
            let mean = group.diagnostics(threshold);
            [mean.density, mean.average_degree, mean.clustering]
        };
        assert_eq!(figures(0.5), [1.0, 1.5, 0.5]);
        assert_eq!(figures(0.6), [0.5, 1.0, 0.5]);
    }
}

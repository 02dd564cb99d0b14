//! From nearest earlier patents to weighted links (equations 4–5 and 19–23 of the GraphGPT-Patent paper).

use citecast_corpus::{Past, Patent, Row};
use citecast_shared::EdgeFactors;
use serde::{Deserialize, Serialize};

use crate::Nearest;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Linking {
    /// Less similar grants are not linked.
    pub threshold: f32,
    /// The most links that a patent has to earlier grants.
    pub cap: usize,
    /// τ: a link's weight falls by a factor of e over this many years.
    pub tau: f32,
    /// κ: a link across CPC classes is weighted by exp(−1/κ).
    pub kappa: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    pub earlier: Row,
    pub factors: EdgeFactors,
}

impl Linking {
    /// The threshold that lets through `share` of the links that `cap` allows the patents of `past`.
    /// Cosines differ between encoders, so no fixed value would do.
    pub fn fit_threshold(past: Past<'_>, nearest: &Nearest, cap: usize, share: f32) -> f32 {
        let mut similarities: Vec<_> =
            past.rows().flat_map(|row| nearest.of(row).iter().take(cap)).map(|n| n.similarity).collect();
        if similarities.is_empty() {
            return 0.0;
        }
        let position = ((similarities.len() - 1) as f32 * (1.0 - share)) as usize;
        *similarities.select_nth_unstable_by(position, f32::total_cmp).1
    }

    /// Most similar first.
    pub fn links(&self, patents: &[Patent], nearest: &Nearest, row: Row) -> Vec<Link> {
        let later = &patents[row.index()];
        let close = nearest.of(row).iter().take(self.cap).filter(|n| n.similarity >= self.threshold);
        let mut links: Vec<_> = close
            .map(|n| Link {
                earlier: n.row,
                factors: self.factors(later, &patents[n.row.index()], n.similarity),
            })
            .collect();
        let total = links.iter().map(|link| link.factors.weight).sum::<f32>() + f32::EPSILON;
        for link in &mut links {
            link.factors.share = link.factors.weight / total;
        }
        links
    }

    fn factors(&self, later: &Patent, earlier: &Patent, similarity: f32) -> EdgeFactors {
        let years = (later.granted - earlier.granted).num_days() as f32 / 365.25;
        let time_factor = (-years / self.tau).exp();
        // An unknown class is no sign of a different one.
        let differ = later.class().zip(earlier.class()).is_some_and(|(a, b)| a != b);
        let class_factor = if differ { (-1.0 / self.kappa).exp() } else { 1.0 };
        let weight = similarity.max(0.0) * time_factor * class_factor;
        EdgeFactors { similarity, time_factor, class_factor, weight, share: 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Neighbor;

    #[test]
    fn weights_follow_equations_19_to_23() {
        let grant = |day: &str, class: &str| Patent {
            classes: vec![class.into()],
            ..Patent::new("1234567".parse().unwrap(), day.parse().unwrap())
        };
        let patents = [
            grant("2012-01-01", "G06N3/08"),
            grant("2016-01-01", "A61B5/00"),
            grant("2018-01-01", "G06F1/00"),
            grant("2020-01-01", "G06F1/00"),
        ];
        let mut nearest = Nearest::default();
        (0..3).for_each(|_| nearest.push([]));
        nearest.push(
            [(0, 0.9), (1, 0.8), (2, 0.4)].map(|(row, similarity)| Neighbor { row: Row(row), similarity }),
        );
        let linking = Linking { threshold: 0.5, cap: 10, tau: 4.0, kappa: 2.0 };

        let links = linking.links(&patents, &nearest, Row(3));

        assert_eq!(links.iter().map(|link| link.earlier).collect::<Vec<_>>(), [Row(0), Row(1)]);
        // 0.9·e⁻² and 0.8·e⁻¹·e⁻⁰·⁵
        for (link, (weight, share)) in links.iter().zip([(0.121_80, 0.405_59), (0.178_50, 0.594_41)]) {
            assert!((link.factors.weight - weight).abs() < 1e-4, "{link:?}");
            assert!((link.factors.share - share).abs() < 1e-4, "{link:?}");
        }
        assert_eq!(Linking { cap: 1, ..linking }.links(&patents, &nearest, Row(3)).len(), 1);
    }
}

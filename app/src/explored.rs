//! A patent's neighbourhood with whatever the user has expanded, and how it is drawn.

use std::{cmp::Reverse, collections::BTreeMap};

use chrono::{Datelike, NaiveDate};
use citecast_shared::{Edge, Later, Neighbourhood, Node, PatentNumber};
use serde::{Deserialize, Serialize};

use crate::{
    render::{Colour, Dot, Link, Palette, Scene},
    wording,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Explored {
    pub graph: Neighbourhood,
    /// The model read this many of the nodes. The rest come from expanding, and their edges have no mask.
    pub read: usize,
    /// How each of the last nodes, which came after the patent, is tied to it. They have no edges.
    pub sequels: Vec<Sequel>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sequel {
    Citation,
    LookAlike,
}

impl Sequel {
    pub const fn verb(self) -> &'static str {
        match self {
            Self::Citation => "Cites it",
            Self::LookAlike => "Resembles it",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Colouring {
    /// Citations against the average for a patent of the same age.
    #[default]
    Record,
    Year,
    Class,
    Owner,
    /// Each grant's own forecast.
    Score,
}

/// A patent's forecast percentile, if it has one.
pub type Rating<'a> = &'a dyn Fn(&PatentNumber) -> Option<u8>;

/// What the dots' colours mean.
#[derive(Debug, Clone, PartialEq)]
pub enum Legend {
    /// The names of the ramp's two ends.
    Ramp([String; 2]),
    Categories(Vec<(String, Colour)>),
}

impl Explored {
    pub fn new(mut graph: Neighbourhood, expansions: &[Neighbourhood]) -> Self {
        let read = graph.nodes.len();
        for expansion in expansions {
            let known = |graph: &Neighbourhood, node: &Node| {
                graph.nodes.iter().position(|known| known.patent_id == node.patent_id)
            };
            // An expansion from elsewhere could bring in grants later than the patent.
            if expansion.nodes.first().and_then(|centre| known(&graph, centre)).is_none() {
                continue;
            }
            let mut places = Vec::new();
            for node in &expansion.nodes {
                places.push(known(&graph, node).unwrap_or_else(|| {
                    graph.nodes.push(node.clone());
                    graph.nodes.len() - 1
                }) as u32);
            }
            for edge in &expansion.edges {
                let (source, target) = (places[edge.source as usize], places[edge.target as usize]);
                if !graph.edges.iter().any(|known| (known.source, known.target) == (source, target)) {
                    graph.edges.push(Edge { source, target, mask: None, ..*edge });
                }
            }
        }
        Self { graph, read, sequels: Vec::new() }
    }

    /// A grant that both cites and resembles the patent is shown once, as citing it.
    pub fn with_later(mut self, later: &Later, citations: bool, look_alikes: bool) -> Self {
        let kinds = [
            (Sequel::Citation, &later.citing, citations),
            (Sequel::LookAlike, &later.look_alikes, look_alikes),
        ];
        for (sequel, nodes, _) in kinds.into_iter().filter(|kind| kind.2) {
            for node in nodes {
                if self.graph.nodes.iter().all(|known| known.patent_id != node.patent_id) {
                    self.graph.nodes.push(node.clone());
                    self.sequels.push(sequel);
                }
            }
        }
        self
    }

    /// The position of the first node that came after the patent.
    pub fn first_later(&self) -> usize {
        self.graph.nodes.len() - self.sequels.len()
    }

    pub fn sequel(&self, node: usize) -> Option<Sequel> {
        self.sequels.get(node.checked_sub(self.first_later())?).copied()
    }

    /// Edges whose mask reaches `threshold` stand out.
    pub fn draw(
        &self,
        threshold: f32,
        colouring: Colouring,
        rating: Rating,
        palette: &Palette,
    ) -> (Scene, Legend) {
        let nodes = &self.graph.nodes;
        let (mut colours, legend) = match colouring {
            Colouring::Record => by_record(nodes, palette),
            Colouring::Year => {
                by_year(&nodes.iter().map(|node| year(node.granted)).collect::<Vec<_>>(), palette)
            }
            Colouring::Score => {
                by_score(nodes.iter().map(|node| rating(&node.patent_id).map(f32::from)), palette)
            }
            Colouring::Class => by_category(nodes, |node| node.class.as_deref(), palette),
            Colouring::Owner => by_category(nodes, |node| node.owner.as_deref(), palette),
        };
        if let (Colouring::Record, Some(own)) = (colouring, colours.first_mut()) {
            // On its day of grant the patent itself has no record.
            *own = palette.ink;
        }
        let dots = nodes.iter().zip(colours).enumerate().map(|(index, (node, colour))| Dot {
            key: node.patent_id.to_string(),
            label: if index == 0 || is_outside(node) {
                wording::number(&node.patent_id)
            } else {
                wording::gist(&node.title)
            },
            year: year(node.granted),
            radius: if index == 0 { 8.0 } else { (5.0 + 1.3 * (node.citations as f32).sqrt()).min(15.0) },
            colour,
            hollow: index >= self.read,
        });
        let links = self.graph.edges.iter().map(|edge| Link {
            ends: [edge.source as usize, edge.target as usize],
            emphasis: edge.mask.filter(|&mask| mask >= threshold),
            dashed: None,
        });
        let links = links.chain((self.first_later()..).zip(&self.sequels).map(|(node, &sequel)| Link {
            ends: [node, 0],
            emphasis: None,
            dashed: Some(palette.dashes[sequel as usize]),
        }));
        (Scene { dots: dots.collect(), links: links.collect() }, legend)
    }
}

/// Whether it is known only from a citation that it makes.
pub fn is_outside(node: &Node) -> bool {
    node.title.is_empty()
}

fn year(day: NaiveDate) -> f32 {
    day.year() as f32 + day.ordinal0() as f32 / 366.0
}

/// The middle of the ramp is the average, and its ends are a quarter of it and four times it.
fn by_record(nodes: &[Node], palette: &Palette) -> (Vec<Colour>, Legend) {
    let ratio = |node: &Node| (node.citations as f32 + 0.5) / (node.expected_citations + 0.5);
    let colours = nodes.iter().map(|node| {
        if is_outside(node) { palette.rest } else { palette.along_ramp(0.5 + ratio(node).log2() / 4.0) }
    });
    (colours.collect(), Legend::Ramp(["Less cited".into(), "more, for its age".into()]))
}

pub(crate) fn by_year(years: &[f32], palette: &Palette) -> (Vec<Colour>, Legend) {
    let [first, last] =
        [f32::min, f32::max].map(|extreme| years.iter().copied().reduce(extreme).unwrap_or(0.0));
    let colours = years.iter().map(|&year| palette.along_ramp((year - first) / (last - first).max(0.01)));
    (colours.collect(), Legend::Ramp([first, last].map(|year| year.floor().to_string())))
}

/// Squaring spends most of the ramp on the top percentiles, where the differences matter.
pub(crate) fn by_score(
    percentiles: impl Iterator<Item = Option<f32>>,
    palette: &Palette,
) -> (Vec<Colour>, Legend) {
    let colour = |percentile: f32| palette.along_ramp((percentile / 100.0).powi(2));
    let colours = percentiles.map(|percentile| percentile.map_or(palette.rest, colour));
    (colours.collect(), Legend::Ramp(["Low forecast".into(), "high".into()]))
}

/// The patent's own category takes the first colour, and the commonest ones the others.
pub(crate) fn by_category<T>(
    nodes: &[T],
    name: fn(&T) -> Option<&str>,
    palette: &Palette,
) -> (Vec<Colour>, Legend) {
    let mut counts = BTreeMap::<&str, usize>::new();
    nodes.iter().filter_map(name).for_each(|name| *counts.entry(name).or_default() += 1);
    let mut names: Vec<&str> = counts.keys().copied().collect();
    names.sort_by_key(|&one| (Some(one) != name(&nodes[0]), Reverse(counts[one])));
    let mut legend: Vec<_> = names.into_iter().map(str::to_owned).zip(palette.categories).collect();
    let colour = |node| legend.iter().find(|(one, _)| Some(one.as_str()) == name(node)).map(|entry| entry.1);
    let colours: Vec<Colour> = nodes.iter().map(|node| colour(node).unwrap_or(palette.rest)).collect();
    if colours.contains(&palette.rest) {
        legend.push((if legend.is_empty() { "Not in the data" } else { "Other" }.into(), palette.rest));
    }
    (colours, Legend::Categories(legend))
}

#[cfg(test)]
mod tests {
    use citecast_shared::EdgeFactors;

    use super::*;

    fn graph(nodes: &[(u32, &str)], edges: &[(u32, u32, f32)]) -> Neighbourhood {
        let node = |&(number, owner): &(u32, &str)| Node {
            patent_id: number.to_string().parse().unwrap(),
            title: "Pump".into(),
            granted: format!("{}-06-01", 2000 + number).parse().unwrap(),
            owner: Some(owner.to_owned()).filter(|owner| !owner.is_empty()),
            class: None,
            hop: 1,
            citations: 0,
            expected_citations: 0.0,
        };
        let factors =
            EdgeFactors { similarity: 0.8, time_factor: 1.0, class_factor: 1.0, weight: 0.8, share: 0.5 };
        let edge = |&(source, target, mask)| Edge { source, target, factors, mask: Some(mask) };
        Neighbourhood { nodes: nodes.iter().map(node).collect(), edges: edges.iter().map(edge).collect() }
    }

    #[test]
    fn expanding_adds_each_grant_and_link_once_and_no_evidence() {
        let base = graph(&[(9, ""), (8, ""), (7, "")], &[(0, 1, 0.9), (1, 2, 0.2)]);
        let expansion = graph(&[(8, ""), (5, ""), (7, "")], &[(0, 1, 0.9), (0, 2, 0.9)]);
        let unrelated = graph(&[(20, ""), (9, "")], &[(0, 1, 0.9)]);
        let explored = Explored::new(base, &[expansion.clone(), expansion, unrelated]);
        let (scene, _) = explored.draw(0.5, Colouring::Year, &|_| None, &Palette::LIGHT);
        let dots: Vec<_> = scene.dots.iter().map(|dot| (dot.key.as_str(), dot.hollow)).collect();
        assert_eq!(dots, [("9", false), ("8", false), ("7", false), ("5", true)]);
        let links: Vec<_> = scene.links.iter().map(|link| (link.ends, link.emphasis)).collect();
        assert_eq!(links, [([0, 1], Some(0.9)), ([1, 2], None), ([1, 3], None)]);
    }

    #[test]
    fn later_grants_are_hollow_dashed_shown_once_and_never_evidence() {
        let nodes = graph(&[(11, ""), (12, "")], &[]).nodes;
        let later = Later { citing: nodes[..1].to_vec(), citations: Some(1), look_alikes: nodes };
        let base = Explored::new(graph(&[(9, ""), (8, "")], &[(0, 1, 0.9)]), &[]);
        assert_eq!(base.clone().with_later(&later, false, false), base);
        let explored = base.with_later(&later, true, true);
        assert_eq!(
            [1, 2, 3].map(|node| explored.sequel(node)),
            [None, Some(Sequel::Citation), Some(Sequel::LookAlike)]
        );
        let (scene, _) = explored.draw(0.0, Colouring::Year, &|_| None, &Palette::LIGHT);
        assert!(scene.dots[2..].iter().all(|dot| dot.hollow));
        assert!(scene.links[1..].iter().all(|link| link.dashed.is_some() && link.emphasis.is_none()));
        assert_eq!(scene.links.len(), 3);
    }

    #[test]
    fn the_legend_names_the_colours_that_are_drawn() {
        let explored = Explored::new(graph(&[(9, "Z"), (8, "A"), (7, "B"), (6, "B"), (5, "")], &[]), &[]);
        let (scene, legend) = explored.draw(0.5, Colouring::Owner, &|_| None, &Palette::LIGHT);
        let colour = |dot: usize| scene.dots[dot].colour;
        let expected =
            [("Z", 0), ("B", 2), ("A", 1), ("Other", 4)].map(|(name, dot)| (name.into(), colour(dot)));
        assert_eq!(legend, Legend::Categories(expected.into()));
    }
}

//! A patent's neighbourhood with whatever the user has expanded, and how it is drawn.

use std::{cmp::Reverse, collections::BTreeMap};

use chrono::Datelike;
use citecast_shared::{Edge, Neighbourhood, Node};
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
}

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
        Self { graph, read }
    }

    /// Edges whose mask reaches `threshold` stand out.
    pub fn draw(&self, threshold: f32, colouring: Colouring, palette: &Palette) -> (Scene, Legend) {
        let nodes = &self.graph.nodes;
        let (mut colours, legend) = match colouring {
            Colouring::Record => by_record(nodes, palette),
            Colouring::Year => by_year(nodes, palette),
            Colouring::Class => by_category(nodes, |node| node.class.as_deref(), palette),
            Colouring::Owner => by_category(nodes, |node| node.owner.as_deref(), palette),
        };
        if let (Colouring::Record, Some(own)) = (colouring, colours.first_mut()) {
            // On its day of grant the patent itself has no record.
            *own = palette.ink;
        }
        let dots = nodes.iter().zip(colours).enumerate().map(|(index, (node, colour))| Dot {
            key: node.patent_id.to_string(),
            label: if index == 0 { wording::number(&node.patent_id) } else { wording::gist(&node.title) },
            year: year(node),
            radius: if index == 0 { 8.0 } else { (5.0 + 1.3 * (node.citations as f32).sqrt()).min(15.0) },
            colour,
            hollow: index >= self.read,
        });
        let links = self.graph.edges.iter().map(|edge| Link {
            ends: [edge.source as usize, edge.target as usize],
            emphasis: edge.mask.filter(|&mask| mask >= threshold),
        });
        (Scene { dots: dots.collect(), links: links.collect() }, legend)
    }
}

fn year(node: &Node) -> f32 {
    node.granted.year() as f32 + node.granted.ordinal0() as f32 / 366.0
}

/// The middle of the ramp is the average, and its ends are a quarter of it and four times it.
fn by_record(nodes: &[Node], palette: &Palette) -> (Vec<Colour>, Legend) {
    let ratio = |node: &Node| (node.citations as f32 + 0.5) / (node.expected_citations + 0.5);
    let colours = nodes.iter().map(|node| palette.along_ramp(0.5 + ratio(node).log2() / 4.0));
    (colours.collect(), Legend::Ramp(["Less cited".into(), "more, for its age".into()]))
}

fn by_year(nodes: &[Node], palette: &Palette) -> (Vec<Colour>, Legend) {
    let first = nodes.iter().map(year).fold(f32::MAX, f32::min);
    let last = nodes.iter().map(year).fold(f32::MIN, f32::max);
    let colours =
        nodes.iter().map(|node| palette.along_ramp((year(node) - first) / (last - first).max(0.01)));
    (colours.collect(), Legend::Ramp([first, last].map(|year| year.floor().to_string())))
}

/// The patent's own category takes the first colour, and the commonest ones the others.
fn by_category(nodes: &[Node], name: fn(&Node) -> Option<&str>, palette: &Palette) -> (Vec<Colour>, Legend) {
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
        let (scene, _) = explored.draw(0.5, Colouring::Year, &Palette::LIGHT);
        let dots: Vec<_> = scene.dots.iter().map(|dot| (dot.key.as_str(), dot.hollow)).collect();
        assert_eq!(dots, [("9", false), ("8", false), ("7", false), ("5", true)]);
        let links: Vec<_> = scene.links.iter().map(|link| (link.ends, link.emphasis)).collect();
        assert_eq!(links, [([0, 1], Some(0.9)), ([1, 2], None), ([1, 3], None)]);
    }

    #[test]
    fn the_legend_names_the_colours_that_are_drawn() {
        let explored = Explored::new(graph(&[(9, "Z"), (8, "A"), (7, "B"), (6, "B"), (5, "")], &[]), &[]);
        let (scene, legend) = explored.draw(0.5, Colouring::Owner, &Palette::LIGHT);
        let colour = |dot: usize| scene.dots[dot].colour;
        let expected =
            [("Z", 0), ("B", 2), ("A", 1), ("Other", 4)].map(|(name, dot)| (name.into(), colour(dot)));
        assert_eq!(legend, Legend::Categories(expected.into()));
    }
}

//! What there is to draw, before it has a place.

use std::collections::VecDeque;

use super::Colour;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scene {
    /// The first is the origin, from which the rest were reached.
    pub dots: Vec<Dot>,
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Dot {
    /// Recognises the dot from one scene to the next.
    pub key: String,
    pub label: String,
    /// With its fraction: 2019.5 is early July.
    pub year: f32,
    /// In CSS pixels, at any zoom.
    pub radius: f32,
    pub colour: Colour,
    pub hollow: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    pub ends: [usize; 2],
    /// From 0 to 1, on the links that stand out.
    pub emphasis: Option<f32>,
    /// The colour of a link of another kind than the rest.
    pub dashed: Option<Colour>,
}

/// A position in [`Scene::dots`] or [`Scene::links`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Dot(usize),
    Link(usize),
}

impl Scene {
    /// Whether the two differ only in looks, so that one layout serves both.
    pub(super) fn same_shape(&self, other: &Self) -> bool {
        self.dots.iter().map(|dot| &dot.key).eq(other.dots.iter().map(|dot| &dot.key))
            && self.links.iter().map(|link| link.ends).eq(other.links.iter().map(|link| link.ends))
    }

    pub(super) fn contains(&self, item: Item) -> bool {
        match item {
            Item::Dot(dot) => dot < self.dots.len(),
            Item::Link(link) => link < self.links.len(),
        }
    }

    /// The links to light for an item: itself, or a dot's own links and its shortest way to the origin.
    pub(super) fn links_around(&self, item: Item) -> Vec<usize> {
        let dot = match item {
            Item::Link(link) => return vec![link],
            Item::Dot(dot) => dot,
        };
        let mut adjacent = vec![Vec::new(); self.dots.len()];
        for (link, &Link { ends: [a, b], .. }) in self.links.iter().enumerate() {
            adjacent[a].push((b, link));
            adjacent[b].push((a, link));
        }
        let mut toward_origin = vec![None; self.dots.len()];
        let mut queue = VecDeque::from([0]);
        while let Some(reached) = queue.pop_front() {
            for &(next, link) in &adjacent[reached] {
                if next != 0 && toward_origin[next].is_none() {
                    toward_origin[next] = Some((reached, link));
                    queue.push_back(next);
                }
            }
        }
        let way = std::iter::successors(toward_origin[dot], |&(nearer, _)| toward_origin[nearer]);
        adjacent[dot].iter().copied().chain(way.skip(1)).map(|(_, link)| link).collect()
    }
}

#[cfg(test)]
impl Scene {
    /// Dots a year apart, the origin newest.
    pub(super) fn sample(dots: usize, links: &[[usize; 2]]) -> Self {
        let dot = |index: usize| Dot {
            key: index.to_string(),
            label: format!("Dosing pump with sensor number {index}"),
            year: 2020.5 - index as f32,
            radius: 6.0,
            colour: Colour(0x336699),
            hollow: false,
        };
        let links = links.iter().map(|&ends| Link { ends, emphasis: None, dashed: None }).collect();
        Self { dots: (0..dots).map(dot).collect(), links }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_lights_its_links_and_its_way_to_the_origin() {
        let scene = Scene::sample(6, &[[0, 1], [1, 2], [2, 3], [0, 4]]);
        assert_eq!(scene.links_around(Item::Dot(2)), [1, 2, 0]);
        assert_eq!(scene.links_around(Item::Dot(0)), [0, 3]);
        assert!(scene.links_around(Item::Dot(5)).is_empty());
    }
}

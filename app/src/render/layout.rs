//! Gives each dot a place in the unit square, which the camera stretches over the pane.

use std::ops::Range;

use fjadra::{Collide, Link, ManyBody, Node, PositionX, PositionY, SimulationBuilder};
use glam::{Vec2, vec2};

use super::Scene;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Layout {
    /// Linked dots pull together.
    #[default]
    Force,
    /// Time runs left to right. Each dot has its own row, which leaves room for its label.
    Timeline,
}

const LINK_LENGTH: f32 = 70.0;

impl Layout {
    /// The same scene always gets the same places.
    pub(super) fn place(self, scene: &Scene) -> Vec<Vec2> {
        let mut places = settle(scene);
        if self == Self::Timeline {
            // Rows in the order of the force layout keep linked dots close.
            let mut rows: Vec<usize> = (0..places.len()).collect();
            rows.sort_by(|&a, &b| places[a].y.total_cmp(&places[b].y));
            let years = years(scene);
            for (row, &dot) in rows.iter().enumerate() {
                places[dot] =
                    vec2(along(&years, scene.dots[dot].year), (row as f32 + 0.5) / rows.len() as f32);
            }
        }
        places
    }
}

/// The whole years that the timeline spans.
pub(super) fn years(scene: &Scene) -> Range<i32> {
    let years = || scene.dots.iter().map(|dot| dot.year.floor() as i32);
    years().min().unwrap_or(0)..years().max().unwrap_or(0) + 1
}

pub(super) fn along(years: &Range<i32>, year: f32) -> f32 {
    (year - years.start as f32) / years.len() as f32
}

fn settle(scene: &Scene) -> Vec<Vec2> {
    if scene.dots.len() < 2 {
        return vec![Vec2::splat(0.5); scene.dots.len()];
    }
    let links = scene.links.iter().map(|link| link.ends.into());
    let mut simulation = SimulationBuilder::new()
        .build(scene.dots.iter().map(|_| Node::default()))
        .add_force("links", Link::new(links).distance(f64::from(LINK_LENGTH)))
        .add_force("repulsion", ManyBody::new().strength(-420.0))
        .add_force("room for labels", Collide::new().radius(|_| 36.0))
        .add_force("x", PositionX::new())
        .add_force("y", PositionY::new());
    simulation.step();
    let places: Vec<Vec2> = simulation.positions().map(|[x, y]| vec2(x as f32, y as f32)).collect();
    let low = places.iter().copied().fold(Vec2::MAX, Vec2::min);
    let high = places.iter().copied().fold(Vec2::MIN, Vec2::max);
    // A handful of dots stays in the middle, and is not pulled into the corners.
    let extent = (high - low).max(Vec2::splat(3.0 * LINK_LENGTH));
    places.iter().map(|&place| (place - low.midpoint(high)) / extent + 0.5).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_triangles() -> Scene {
        Scene::sample(7, &[[0, 1], [1, 2], [2, 0], [3, 4], [4, 5], [5, 3], [0, 3]])
    }

    #[test]
    fn every_dot_gets_its_own_place_inside_the_square() {
        for scene in
            [Scene::sample(0, &[]), Scene::sample(1, &[]), Scene::sample(2, &[[0, 1]]), two_triangles()]
        {
            for layout in [Layout::Force, Layout::Timeline] {
                let places = layout.place(&scene);
                assert_eq!(places.len(), scene.dots.len());
                assert_eq!(places, layout.place(&scene));
                for (index, place) in places.iter().enumerate() {
                    assert!((*place - 0.5).abs().max_element() < 0.501, "{place}");
                    assert!(places[..index].iter().all(|other| other.distance(*place) > 0.1));
                }
            }
        }
    }

    #[test]
    fn linked_dots_lie_closer_than_unlinked_ones() {
        let places = Layout::Force.place(&two_triangles());
        assert!(places[1].distance(places[2]) < places[1].distance(places[4]));
    }

    #[test]
    fn the_timeline_is_in_order_of_time() {
        let scene = two_triangles();
        assert_eq!(years(&scene), 2014..2021);
        assert!(Layout::Timeline.place(&scene).is_sorted_by(|later, earlier| later.x > earlier.x));
    }
}

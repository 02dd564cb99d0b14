//! Finds what lies under the pointer.

use glam::Vec2;

use super::{Item, Scene};

/// How far the pointer may miss, in CSS pixels.
const REACH: f32 = 5.0;

/// The nearest dot within reach, or else the nearest link.
pub(super) fn pick(scene: &Scene, pixels: &[Vec2], pointer: Vec2) -> Option<Item> {
    let to_dots = scene.dots.iter().zip(pixels).map(|(dot, pixel)| pixel.distance(pointer) - dot.radius);
    let to_links = scene.links.iter().map(|link| to_segment(pointer, link.ends.map(|end| pixels[end])));
    nearest(to_dots).map(Item::Dot).or_else(|| nearest(to_links).map(Item::Link))
}

/// The position of the least distance that is within reach.
pub(super) fn nearest(distances: impl Iterator<Item = f32>) -> Option<usize> {
    let within_reach = distances.enumerate().filter(|&(_, distance)| distance <= REACH);
    within_reach.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

fn to_segment(point: Vec2, [from, to]: [Vec2; 2]) -> f32 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f32::EPSILON);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn dots_come_before_links_and_links_end_at_their_dots() {
        let scene = Scene::sample(2, &[[0, 1]]);
        let at = |x, y| pick(&scene, &[vec2(0.0, 0.0), vec2(100.0, 0.0)], vec2(x, y));
        assert_eq!(at(92.0, 0.0), Some(Item::Dot(1)));
        assert_eq!(at(50.0, 4.0), Some(Item::Link(0)));
        assert_eq!(at(50.0, 9.0), None);
        assert_eq!(at(130.0, 0.0), None);
    }
}

//! A map of patents: which of them the user has chosen, and how they are drawn.

use citecast_shared::{Map, MapPoint, classifier::Categories};
use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};

use crate::{
    explored::{Legend, by_category, by_score, by_year},
    render::{Chart, Palette, Spot, encloses},
    route::View,
};

/// An address holds a lasso's corners in these parts of the map's side.
const PARTS: f32 = 1000.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shading {
    #[default]
    Topic,
    Score,
    Year,
    /// By the applied classifiers.
    Category,
}

pub fn lasso(outline: &[Vec2]) -> Vec<i32> {
    outline.iter().flat_map(|corner| (*corner * PARTS).round().as_ivec2().to_array()).collect()
}

fn outline(view: &View) -> Vec<Vec2> {
    view.lasso.as_chunks().0.iter().map(|&[x, y]| vec2(x as f32, y as f32) / PARTS).collect()
}

fn place(point: &MapPoint) -> Vec2 {
    point.place().into()
}

/// For each point, whether it is chosen. Absent while the view chooses nothing.
pub fn chosen(map: &Map, view: &View) -> Option<Vec<bool>> {
    let outline = outline(view);
    let (low, high) =
        outline.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
    let in_lasso =
        |place: Vec2| place.cmpge(low).all() && place.cmple(high).all() && encloses(&outline, place);
    let is_chosen = |point: &MapPoint| {
        view.topic == Some(point.topic)
            || view.patent.as_ref() == Some(&point.patent_id)
            || in_lasso(place(point))
    };
    (view.topic.is_some() || view.patent.is_some() || !outline.is_empty())
        .then(|| map.points.iter().map(is_chosen).collect())
}

/// How many points each topic has.
pub fn topic_sizes(map: &Map) -> Vec<u32> {
    let mut sizes = vec![0; map.topics.len()];
    for point in &map.points {
        sizes.get_mut(usize::from(point.topic)).into_iter().for_each(|size| *size += 1);
    }
    sizes
}

/// Topics are their own legend.
pub fn draw(map: &Map, view: &View, categories: &Categories, palette: &Palette) -> (Chart, Option<Legend>) {
    let points = map.points.iter();
    let ramp = match view.shading {
        Shading::Topic => None,
        Shading::Score => {
            Some(by_score(points.clone().map(|point| point.percentile.map(f32::from)), palette))
        }
        Shading::Category => {
            let names: Vec<_> = points.clone().map(|point| categories.of(&point.patent_id).next()).collect();
            Some(by_category(&names, |name| *name, palette))
        }
        Shading::Year => {
            Some(by_year(&points.clone().map(|point| point.year as f32).collect::<Vec<_>>(), palette))
        }
    };
    let ((colours, legend), chosen) = (ramp.unzip(), chosen(map, view));
    let spots = points.enumerate().map(|(index, point)| Spot {
        place: place(point),
        colour: colours.as_ref().map_or(Palette::region(point.topic), |colours| colours[index]),
        dimmed: chosen.as_ref().is_some_and(|chosen| !chosen[index]),
    });
    let peopled = map.topics.iter().zip(topic_sizes(map)).filter(|&(_, size)| size > 0);
    let regions = peopled.map(|(topic, _)| (topic.label.clone(), vec2(topic.x, topic.y)));
    (Chart { spots: spots.collect(), regions: regions.collect(), outline: outline(view) }, legend)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lasso_or_a_topic_chooses_and_the_rest_are_dimmed() {
        let point = |n: u8| MapPoint {
            patent_id: format!("700000{n}").parse().unwrap(),
            x: u16::from(n) * 4999,
            y: 4999,
            topic: n % 2,
            year: 2020,
            percentile: None,
        };
        let map = Map { points: (0..3).map(point).collect(), ..Map::default() };
        let dimmed = |view| {
            draw(&map, &view, &Categories::default(), &Palette::LIGHT)
                .0
                .spots
                .iter()
                .map(|spot| spot.dimmed)
                .collect::<Vec<_>>()
        };
        let around_the_first = lasso(&[vec2(-0.1, 0.0), vec2(0.3, 0.5), vec2(-0.1, 1.0)]);
        assert_eq!(dimmed(View::default()), [false; 3]);
        assert_eq!(dimmed(View { lasso: around_the_first, ..View::default() }), [false, true, true]);
        assert_eq!(dimmed(View { topic: Some(0), ..View::default() }), [false, true, false]);
    }
}

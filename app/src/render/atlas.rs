//! A map: many spots that already have their places, named regions, and a lasso.

use glam::{Vec2, vec2};

use super::{
    Camera, Colour, Figure, Frame, Item, Palette, Text,
    figure::CLICK_SLACK,
    label::{Area, Block, Measure, Room},
    pick::nearest,
};

/// The lasso's corners are at least this many CSS pixels apart, which keeps its address short.
const LASSO_STEP: f32 = 14.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chart {
    /// The first is drawn on top.
    pub spots: Vec<Spot>,
    /// Names and their places. The first gets the best room.
    pub regions: Vec<(String, Vec2)>,
    pub outline: Vec<Vec2>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spot {
    /// In the unit square.
    pub place: Vec2,
    pub colour: Colour,
    pub dimmed: bool,
}

/// What a press turned out to be.
#[derive(Debug, Clone, PartialEq)]
pub enum Gesture {
    Click(Option<usize>),
    Lasso(Vec<Vec2>),
}

#[derive(Default)]
pub struct Atlas {
    pub chart: Chart,
    /// A drag pans, where it would otherwise draw a lasso. Shift swaps the two.
    pub panning: bool,
    camera: Camera,
    stroke: Option<Stroke>,
    hovered: Option<usize>,
}

struct Stroke {
    pixel: Vec2,
    places: Vec<Vec2>,
    pans: bool,
    dragged: bool,
}

impl Atlas {
    pub fn release(&mut self) -> Option<Gesture> {
        match self.stroke.take()? {
            Stroke { dragged: false, pixel, .. } => Some(Gesture::Click(self.pick(pixel))),
            Stroke { places, .. } => (places.len() > 2).then_some(Gesture::Lasso(places)),
        }
    }

    /// Spots shrink as they crowd, and grow as zooming parts them.
    fn radius(&self) -> f32 {
        let square = self.camera.pixel_of(Vec2::ONE) - self.camera.pixel_of(Vec2::ZERO);
        (0.2 * (square.x * square.y / self.chart.spots.len().max(1) as f32).sqrt()).clamp(0.7, 6.0)
    }

    /// Of the spots that would cover each other, the first. So a frame costs no more than the pane has room for.
    fn visible(&self, dimmed: bool, radius: f32) -> Vec<(Vec2, Colour)> {
        let step = radius.clamp(1.0, 2.0);
        let cells = (self.camera.size / step).ceil().as_ivec2();
        let mut taken = vec![false; (cells.x * cells.y) as usize];
        let mut visible = Vec::new();
        for spot in self.chart.spots.iter().filter(|spot| spot.dimmed == dimmed) {
            let pixel = self.camera.pixel_of(spot.place);
            let (x, y) = ((pixel.x / step) as i32, (pixel.y / step) as i32);
            if (0..cells.x).contains(&x)
                && (0..cells.y).contains(&y)
                && !std::mem::replace(&mut taken[(y * cells.x + x) as usize], true)
            {
                visible.push((pixel, spot.colour));
            }
        }
        visible
    }

    fn pick(&self, pixel: Vec2) -> Option<usize> {
        let radius = self.radius();
        nearest(self.chart.spots.iter().map(|spot| self.camera.pixel_of(spot.place).distance(pixel) - radius))
    }

    fn names(&self, palette: &Palette, measure: Measure) -> Vec<Text> {
        let mut room = Room::beside_tools(self.camera.size);
        let name = |(name, place): &(String, Vec2)| {
            let mut block = Block::wrap(name, 32, 1, measure);
            // Bold type is wider than the measure.
            block.size *= vec2(1.15, 1.2);
            let centre = Area { centre: self.camera.pixel_of(*place), size: Vec2::ZERO };
            let area = room.claim(&block, centre, &[Vec2::ZERO, 2.0 * Vec2::Y, 2.0 * Vec2::NEG_Y])?;
            Some(Text { line: block.lines.pop()?, at: area.centre, colour: palette.ink, bold: true })
        };
        self.chart.regions.iter().filter_map(name).collect()
    }
}

impl Figure for Atlas {
    fn camera(&mut self) -> &mut Camera {
        &mut self.camera
    }

    fn paint(&self, palette: &Palette, measure: Measure) -> Frame {
        let mut frame = Frame { texts: self.names(palette, measure), ..Frame::default() };
        let radius = self.radius();
        for (dimmed, alpha) in [(true, 0.22), (false, 0.85)] {
            for (pixel, colour) in self.visible(dimmed, radius).into_iter().rev() {
                frame.line([pixel; 2], 2.0 * radius, colour.with_alpha(alpha));
            }
        }
        let drawing = self.stroke.as_ref().filter(|stroke| stroke.dragged && !stroke.pans);
        for side in sides(drawing.map_or(&self.chart.outline, |stroke| &stroke.places)) {
            frame.line(side.map(|place| self.camera.pixel_of(place)), 1.5, palette.ink.with_alpha(1.0));
        }
        if let Some(spot) = self.hovered.and_then(|spot| self.chart.spots.get(spot)) {
            for (margin, colour) in [(4.0, palette.ink), (2.5, palette.background), (1.0, spot.colour)] {
                frame.disc(self.camera.pixel_of(spot.place), radius + margin, colour);
            }
        }
        frame
    }

    fn press(&mut self, pixel: Vec2, with_shift: bool) {
        let places = vec![self.camera.place_at(pixel)];
        self.stroke = Some(Stroke { pixel, places, pans: self.panning != with_shift, dragged: false });
    }

    fn point_at(&mut self, pixel: Vec2) {
        let Some(stroke) = &mut self.stroke else {
            self.hovered = self.pick(pixel);
            return;
        };
        stroke.dragged |= stroke.pixel.distance(pixel) > CLICK_SLACK;
        self.hovered = self.hovered.filter(|_| !stroke.dragged);
        let last = stroke.places[stroke.places.len() - 1];
        if stroke.pans && stroke.dragged {
            self.camera.pin(last, pixel);
        } else if self.camera.pixel_of(last).distance(pixel) >= LASSO_STEP {
            stroke.places.push(self.camera.place_at(pixel));
        }
    }

    fn leave(&mut self) {
        (self.stroke, self.hovered) = (None, None);
    }

    fn hovered(&self) -> Option<Item> {
        self.hovered.map(Item::Dot)
    }

    fn lies_low(&self, item: Item) -> bool {
        matches!(item, Item::Dot(spot) if self.chart.spots.get(spot).is_some_and(|spot| self.camera.shows_low(spot.place)))
    }
}

fn sides(outline: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// A ray from a place inside crosses the outline an odd number of times.
pub fn encloses(outline: &[Vec2], place: Vec2) -> bool {
    let crosses = |&[a, b]: &[Vec2; 2]| {
        (a.y > place.y) != (b.y > place.y) && place.x < a.x + (place.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    sides(outline).filter(crosses).count() % 2 == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn atlas() -> Atlas {
        let spot = |x| Spot { place: vec2(x, 0.5), colour: Colour(0), dimmed: false };
        let chart = Chart { spots: vec![spot(0.0), spot(0.5)], ..Chart::default() };
        let mut atlas = Atlas { chart, ..Atlas::default() };
        atlas.camera.size = vec2(800.0, 600.0);
        atlas
    }

    fn stroke(atlas: &mut Atlas, with_shift: bool, pixels: &[[f32; 2]]) -> Option<Gesture> {
        atlas.press(pixels[0].into(), with_shift);
        pixels.iter().for_each(|&pixel| atlas.point_at(pixel.into()));
        atlas.release()
    }

    #[test]
    fn a_press_is_a_click_a_lasso_or_with_shift_a_pan() {
        let (mut atlas, around) = (atlas(), [[350.0, 250.0], [450.0, 250.0], [400.0, 400.0]]);
        assert_eq!(stroke(&mut atlas, false, &[[401.0, 300.0]]), Some(Gesture::Click(Some(1))));
        let Some(Gesture::Lasso(outline)) = stroke(&mut atlas, false, &around) else { panic!("no lasso") };
        assert_eq!([0, 1].map(|spot| encloses(&outline, atlas.chart.spots[spot].place)), [false, true]);
        assert_eq!(stroke(&mut atlas, true, &around), None);
        assert_eq!(atlas.pick(vec2(450.0, 450.0)), Some(1));
    }

    #[test]
    fn spots_that_would_be_hidden_are_not_drawn() {
        let mut atlas = atlas();
        let spot = |x, colour| Spot { place: vec2(x, 0.5), colour: Colour(colour), dimmed: false };
        atlas.chart.spots = vec![spot(0.5, 1), spot(0.5, 2), spot(0.6, 3), spot(9.0, 4)];
        let colours: Vec<_> = atlas.visible(false, 1.0).into_iter().map(|(_, colour)| colour.0).collect();
        assert_eq!(colours, [1, 3]);
    }

    #[test]
    fn the_notch_of_an_outline_is_outside_it() {
        let arrow = [[0.0, 0.0], [1.0, 0.0], [0.4, 0.5], [1.0, 1.0], [0.0, 1.0]].map(Vec2::from);
        assert_eq!([-0.1, 0.2, 0.7].map(|x| encloses(&arrow, vec2(x, 0.5))), [false, true, false]);
        assert!(!encloses(&[], Vec2::ZERO));
    }
}

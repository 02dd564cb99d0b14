//! Maps the layout's unit square to the pane's CSS pixels.

use glam::{Vec2, vec2};

/// Room around the square for the outermost labels.
const MARGIN: Vec2 = vec2(64.0, 46.0);
const ZOOMS: (f32, f32) = (0.5, 12.0);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    pub size: Vec2,
    /// The place shown in the middle of the pane.
    centre: Vec2,
    zoom: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { size: Vec2::ZERO, centre: Vec2::splat(0.5), zoom: 1.0 }
    }
}

impl Camera {
    /// Shows the whole square.
    pub fn fit(&mut self) {
        *self = Self { size: self.size, ..Self::default() };
    }

    fn scale(&self) -> Vec2 {
        (self.size - 2.0 * MARGIN).max(Vec2::ONE) * self.zoom
    }

    pub fn pixel_of(&self, place: Vec2) -> Vec2 {
        (place - self.centre) * self.scale() + self.size / 2.0
    }

    pub fn place_at(&self, pixel: Vec2) -> Vec2 {
        (pixel - self.size / 2.0) / self.scale() + self.centre
    }

    pub fn shows_low(&self, place: Vec2) -> bool {
        place.y > self.centre.y
    }

    /// Pans until `place` is shown at `pixel`.
    pub fn pin(&mut self, place: Vec2, pixel: Vec2) {
        self.centre += place - self.place_at(pixel);
    }

    /// Whatever is under `pixel`, or else in the middle, stays there.
    pub fn zoom_at(&mut self, pixel: Option<Vec2>, factor: f32) {
        let pixel = pixel.unwrap_or(self.size / 2.0);
        let place = self.place_at(pixel);
        self.zoom = (self.zoom * factor).clamp(ZOOMS.0, ZOOMS.1);
        self.pin(place, pixel);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_holds_the_place_under_the_pointer() {
        let mut camera = Camera { size: vec2(800.0, 500.0), ..Camera::default() };
        assert_eq!(camera.pixel_of(Vec2::ZERO), MARGIN);
        let pointer = vec2(130.0, 410.0);
        let place = camera.place_at(pointer);
        for factor in [2.0, 1000.0, 0.0001] {
            camera.zoom_at(Some(pointer), factor);
            assert!(camera.pixel_of(place).distance(pointer) < 0.01);
        }
        assert_eq!(camera.zoom, ZOOMS.0);
    }
}

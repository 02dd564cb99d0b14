//! What a canvas needs from whatever it shows.

use glam::Vec2;

use super::{Camera, Frame, Item, Palette, label::Measure};

/// A press that moves fewer CSS pixels than this is a click.
pub(super) const CLICK_SLACK: f32 = 4.0;

/// Pixels are CSS pixels from the pane's top left corner.
pub trait Figure: Default + 'static {
    fn camera(&mut self) -> &mut Camera;

    fn paint(&self, palette: &Palette, measure: Measure) -> Frame;

    /// Lets `seconds` pass, and says whether anything is still moving.
    fn glide(&mut self, _seconds: f32) -> bool {
        false
    }

    fn press(&mut self, pixel: Vec2, with_shift: bool);

    /// Hovers; or, while pressed, drags.
    fn point_at(&mut self, pixel: Vec2);

    fn leave(&mut self);

    fn hovered(&self) -> Option<Item>;

    /// Whether `item` is drawn in the lower half of the pane.
    fn lies_low(&self, item: Item) -> bool;
}

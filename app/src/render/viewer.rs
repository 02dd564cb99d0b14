//! A laid-out scene and what the user is doing to it.

use glam::Vec2;

use super::{
    Camera, Figure, Frame, Item, Layout, Palette, Scene, figure::CLICK_SLACK, label::Measure, paint::paint,
    pick::pick,
};

/// Gliding dots cover 63% of the way that is left in this many seconds.
const GLIDE_SECONDS: f32 = 0.07;

#[derive(Default)]
pub struct Viewer {
    pub(super) scene: Scene,
    pub(super) layout: Layout,
    pub(super) camera: Camera,
    /// Where dots are drawn, on their way to `goals`.
    places: Vec<Vec2>,
    goals: Vec<Vec2>,
    grip: Option<Grip>,
    pub(super) hovered: Option<Item>,
    pub(super) selected: Option<Item>,
}

struct Grip {
    item: Option<Item>,
    pixel: Vec2,
    place: Vec2,
    dragged: bool,
}

impl Viewer {
    /// A change of looks moves nothing. Around the same origin, dots glide to their new places.
    pub fn show(&mut self, scene: Scene, layout: Layout) {
        if layout != self.layout || !scene.same_shape(&self.scene) {
            self.goals = layout.place(&scene);
            let before = std::mem::replace(&mut self.places, self.goals.clone());
            for ((old, new), (place, was)) in
                self.scene.dots.iter().zip(&scene.dots).zip(self.places.iter_mut().zip(before))
            {
                if old.key != new.key {
                    break;
                }
                *place = was;
            }
            (self.grip, self.hovered) = (None, None);
            self.camera.fit();
        }
        (self.scene, self.layout) = (scene, layout);
        self.select(self.selected);
    }

    pub fn select(&mut self, item: Option<Item>) {
        self.selected = item.filter(|&item| self.scene.contains(item));
    }

    /// Ends a press and returns the selection, which a click changes.
    pub fn release(&mut self) -> Option<Item> {
        if let Some(grip) = self.grip.take().filter(|grip| !grip.dragged) {
            self.selected = grip.item;
        }
        self.selected
    }

    pub(super) fn pixels(&self) -> Vec<Vec2> {
        self.places.iter().map(|&place| self.camera.pixel_of(place)).collect()
    }
}

impl Figure for Viewer {
    fn camera(&mut self) -> &mut Camera {
        &mut self.camera
    }

    fn paint(&self, palette: &Palette, measure: Measure) -> Frame {
        paint(self, palette, measure)
    }

    fn glide(&mut self, seconds: f32) -> bool {
        let share = 1.0 - (-seconds / GLIDE_SECONDS).exp();
        for (place, &goal) in self.places.iter_mut().zip(&self.goals) {
            *place = place.lerp(goal, share);
            if place.distance(goal) < 0.001 {
                *place = goal;
            }
        }
        self.places != self.goals
    }

    fn hovered(&self) -> Option<Item> {
        self.hovered
    }

    fn lies_low(&self, item: Item) -> bool {
        let place = match item {
            _ if !self.scene.contains(item) => return false,
            Item::Dot(dot) => self.goals[dot],
            Item::Link(link) => self.scene.links[link].ends.iter().map(|&end| self.goals[end] / 2.0).sum(),
        };
        self.camera.shows_low(place)
    }

    fn press(&mut self, pixel: Vec2, _with_shift: bool) {
        let item = pick(&self.scene, &self.pixels(), pixel);
        self.grip = Some(Grip { item, pixel, place: self.camera.place_at(pixel), dragged: false });
    }

    /// A drag moves the gripped dot, or else the whole picture.
    fn point_at(&mut self, pixel: Vec2) {
        let Some(grip) = &mut self.grip else {
            self.hovered = pick(&self.scene, &self.pixels(), pixel);
            return;
        };
        grip.dragged |= grip.pixel.distance(pixel) > CLICK_SLACK;
        match grip.item {
            _ if !grip.dragged => {}
            Some(Item::Dot(dot)) => {
                let mut place = self.camera.place_at(pixel);
                if self.layout == Layout::Timeline {
                    place.x = self.goals[dot].x;
                }
                (self.places[dot], self.goals[dot]) = (place, place);
            }
            _ => self.camera.pin(grip.place, pixel),
        }
    }

    fn leave(&mut self) {
        (self.grip, self.hovered) = (None, None);
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    fn path() -> Scene {
        Scene::sample(3, &[[0, 1], [1, 2]])
    }

    fn viewer(layout: Layout) -> Viewer {
        let mut viewer = Viewer::default();
        viewer.camera.size = vec2(800.0, 600.0);
        viewer.show(path(), layout);
        viewer
    }

    /// How far each dot moved, and what is selected afterwards.
    fn drag(viewer: &mut Viewer, from: Vec2, by: Vec2) -> (Vec<Vec2>, Option<Item>) {
        let before = viewer.pixels();
        viewer.press(from, false);
        viewer.point_at(from + by);
        let moved = viewer.pixels().iter().zip(before).map(|(now, was)| (*now - was).round()).collect();
        (moved, viewer.release())
    }

    #[test]
    fn a_click_selects_and_a_drag_moves_a_dot_or_the_picture() {
        let mut viewer = viewer(Layout::Force);
        let (dot, by, still) = (viewer.pixels()[1], vec2(40.0, -30.0), Vec2::ZERO);
        assert_eq!(drag(&mut viewer, dot, by), (vec![still, by, still], None));
        assert_eq!(drag(&mut viewer, dot + by, Vec2::ONE), (vec![still; 3], Some(Item::Dot(1))));
        assert_eq!(drag(&mut viewer, Vec2::ONE, by), (vec![by; 3], Some(Item::Dot(1))));
        assert_eq!(drag(&mut viewer, Vec2::ONE, still).1, None);
    }

    #[test]
    fn a_dot_cannot_be_dragged_to_another_date() {
        let mut viewer = viewer(Layout::Timeline);
        let dot = viewer.pixels()[1];
        assert_eq!(drag(&mut viewer, dot, vec2(40.0, 30.0)).0[1], vec2(0.0, 30.0));
    }

    #[test]
    fn new_emphasis_keeps_what_the_user_arranged() {
        let mut viewer = viewer(Layout::Force);
        let dot = viewer.pixels()[2];
        drag(&mut viewer, dot, vec2(50.0, 50.0));
        let arranged = viewer.pixels();
        let mut scene = path();
        scene.links[0].emphasis = Some(1.0);
        viewer.show(scene, Layout::Force);
        assert!(!viewer.glide(0.016));
        assert_eq!(viewer.pixels(), arranged);
    }

    #[test]
    fn a_new_layout_glides_to_rest() {
        let mut viewer = viewer(Layout::Force);
        viewer.show(path(), Layout::Timeline);
        let frames = (0..100).take_while(|_| viewer.glide(0.016)).count();
        assert!((5..40).contains(&frames), "{frames}");
        assert_eq!(viewer.places, Layout::Timeline.place(&path()));
    }

    #[test]
    fn a_smaller_scene_drops_a_selection_that_it_lacks() {
        let mut viewer = viewer(Layout::Force);
        viewer.select(Some(Item::Dot(2)));
        viewer.show(Scene::sample(1, &[]), Layout::Force);
        assert_eq!(viewer.release(), None);
    }
}

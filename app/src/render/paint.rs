//! Turns a viewer's state into shapes and text, in CSS pixels and in drawing order.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, vec2};

use super::{
    Colour, Item, Layout, Link, Palette, Viewer,
    label::{Area, Block, LINE_HEIGHT, Measure, Room},
    layout,
};

/// More labels than this are noise, and each costs a search for room.
const MOST_LABELS: usize = 60;
const AXIS_HEIGHT: f32 = 22.0;
const DASH_PERIOD: f32 = 8.0;

#[derive(Debug, Default)]
pub struct Frame {
    pub capsules: Vec<Capsule>,
    pub texts: Vec<Text>,
}

/// Every point within `radius` of a segment: a line, or a disc when the ends meet. Mirrors `capsule.wgsl`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Capsule {
    ends: [[f32; 2]; 2],
    radius: f32,
    colour: [u8; 4],
}

/// One line, centred on `at`.
#[derive(Debug)]
pub struct Text {
    pub line: String,
    pub at: Vec2,
    pub colour: Colour,
    pub bold: bool,
}

impl Frame {
    pub(super) fn line(&mut self, ends: [Vec2; 2], width: f32, colour: [u8; 4]) {
        self.capsules.push(Capsule { ends: ends.map(Into::into), radius: width / 2.0, colour });
    }

    fn dashes(&mut self, [from, to]: [Vec2; 2], width: f32, colour: [u8; 4]) {
        let count = (from.distance(to) / DASH_PERIOD).ceil();
        for dash in 0..count as u32 {
            self.line([0.0, 0.4].map(|part| from.lerp(to, (dash as f32 + part) / count)), width, colour);
        }
    }

    pub(super) fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour) {
        self.line([centre; 2], 2.0 * radius, colour.with_alpha(1.0));
    }
}

pub(super) fn paint(viewer: &Viewer, palette: &Palette, measure: Measure) -> Frame {
    let mut painter = Painter::new(viewer, palette);
    if viewer.layout == Layout::Timeline && !viewer.scene.dots.is_empty() {
        painter.axis();
    }
    painter.links();
    painter.dots();
    painter.labels(measure);
    painter.frame
}

struct Painter<'a> {
    viewer: &'a Viewer,
    palette: &'a Palette,
    pixels: Vec<Vec2>,
    /// While there is a focus, whatever it does not light is dimmed.
    focus: Option<Item>,
    lit_links: Vec<bool>,
    lit_dots: Vec<bool>,
    frame: Frame,
}

impl<'a> Painter<'a> {
    fn new(viewer: &'a Viewer, palette: &'a Palette) -> Self {
        let scene = &viewer.scene;
        let focus = viewer.hovered.or(viewer.selected);
        let mut lit_links = vec![false; scene.links.len()];
        let mut lit_dots: Vec<bool> =
            (0..scene.dots.len()).map(|dot| focus.is_none_or(|item| item == Item::Dot(dot))).collect();
        for link in focus.into_iter().flat_map(|item| scene.links_around(item)) {
            lit_links[link] = true;
            scene.links[link].ends.iter().for_each(|&end| lit_dots[end] = true);
        }
        Self { viewer, palette, pixels: viewer.pixels(), focus, lit_links, lit_dots, frame: Frame::default() }
    }

    fn axis(&mut self) {
        let camera = self.viewer.camera;
        let years = layout::years(&self.viewer.scene);
        let x = |year: i32| camera.pixel_of(Vec2::splat(layout::along(&years, year as f32))).x.round() + 0.5;
        let year_width = (x(years.end) - x(years.start)) / years.len() as f32;
        let step = [1, 2, 5, 10].into_iter().find(|&step| step as f32 * year_width > 44.0).unwrap_or(20);
        let floor = camera.size.y - AXIS_HEIGHT;
        for year in (years.start..=years.end).filter(|year| year % step == 0) {
            self.frame.line(
                [vec2(x(year), 0.0), vec2(x(year), floor)],
                1.0,
                self.palette.grid.with_alpha(1.0),
            );
            let at = vec2(x(year), floor + AXIS_HEIGHT / 2.0);
            self.frame.texts.push(Text {
                line: year.to_string(),
                at,
                colour: self.palette.faint_ink,
                bold: false,
            });
        }
    }

    fn links(&mut self) {
        for emphasised in [false, true] {
            let links = self.viewer.scene.links.iter().zip(&self.lit_links);
            for (link, &lit) in links.filter(|(link, _)| link.emphasis.is_some() == emphasised) {
                let dimmed = self.focus.is_some() && !lit;
                let (width, colour, alpha) = match link.emphasis {
                    Some(emphasis) => {
                        (1.5 + 1.5 * emphasis, self.palette.emphasis, if dimmed { 0.2 } else { 1.0 })
                    }
                    None if lit => (1.5, self.palette.faint_ink, 1.0),
                    None => (1.0, self.palette.link, if dimmed { 0.15 } else { 0.4 }),
                };
                let ends = [self.pixels[link.ends[0]], self.pixels[link.ends[1]]];
                match link.dashed {
                    Some(tint) => {
                        self.frame.dashes(ends, 1.3, tint.with_alpha(if dimmed { 0.2 } else { 1.0 }))
                    }
                    None => self.frame.line(ends, width, colour.with_alpha(alpha)),
                }
            }
        }
    }

    fn dots(&mut self) {
        let Palette { background, ink, .. } = *self.palette;
        for (index, dot) in self.viewer.scene.dots.iter().enumerate().rev() {
            let fade = if self.lit_dots[index] { 0.0 } else { 0.7 };
            let (centre, colour) = (self.pixels[index], dot.colour.mix(background, fade));
            if self.ringed(index) {
                self.frame.disc(centre, dot.radius + 4.0, ink.mix(background, fade));
                self.frame.disc(centre, dot.radius + 2.0, background);
            } else {
                self.frame.disc(centre, dot.radius + 1.5, background);
            }
            self.frame.disc(centre, dot.radius, colour);
            if dot.hollow {
                self.frame.disc(centre, dot.radius - 2.0, background);
            }
        }
    }

    fn ringed(&self, dot: usize) -> bool {
        dot == 0 || [self.viewer.hovered, self.viewer.selected].contains(&Some(Item::Dot(dot)))
    }

    fn labels(&mut self, measure: Measure) {
        let Viewer { scene, camera, layout, .. } = self.viewer;
        let area = |dot: usize| {
            let radius = scene.dots[dot].radius + if self.ringed(dot) { 5.0 } else { 1.5 };
            Area { centre: self.pixels[dot], size: Vec2::splat(2.0 * radius) }
        };
        let pane = Area { centre: camera.size / 2.0, size: camera.size };
        let mut visible: Vec<usize> =
            (0..scene.dots.len()).filter(|&dot| area(dot).overlaps(&pane)).collect();
        let mut room = Room::beside_tools(camera.size);
        visible.iter().for_each(|&dot| room.take(area(dot)));

        let mut emphasised = vec![false; scene.dots.len()];
        // Where a dot's links pull it, which is where its label would cover them.
        let mut pull = vec![Vec2::ZERO; scene.dots.len()];
        for &Link { ends: [a, b], emphasis, .. } in &scene.links {
            let weight = if emphasis.is_some() { 3.0 } else { 1.0 };
            let towards = weight * (self.pixels[b] - self.pixels[a]).normalize_or_zero();
            (pull[a], pull[b]) = (pull[a] + towards, pull[b] - towards);
            [a, b].iter().for_each(|&end| emphasised[end] |= emphasis.is_some());
        }
        // The order ignores the focus, so that labels do not jump about under a moving pointer.
        visible.sort_by_key(|&dot| (dot != 0, !emphasised[dot], -(scene.dots[dot].radius as i32)));

        let (usual_sides, shapes) = match layout {
            Layout::Force => ([Vec2::Y, Vec2::NEG_Y, Vec2::X, Vec2::NEG_X], [(22, 2), (16, 2), (16, 1)]),
            Layout::Timeline => ([Vec2::NEG_X, Vec2::X, Vec2::Y, Vec2::NEG_Y], [(38, 1), (26, 1), (14, 1)]),
        };
        let mut texts = Vec::new();
        for &dot in visible.iter().take(MOST_LABELS) {
            let mut sides = usual_sides;
            if *layout == Layout::Force {
                sides.sort_by(|a, b| a.dot(pull[dot]).total_cmp(&b.dot(pull[dot])));
            }
            let placed = shapes.iter().find_map(|&(columns, rows)| {
                let block = Block::wrap(&scene.dots[dot].label, columns, rows, measure);
                room.claim(&block, area(dot), &sides).map(|area| (block, area))
            });
            let Some((block, area)) = placed else { continue };
            let ink = if dot == 0 || emphasised[dot] { self.palette.ink } else { self.palette.faint_ink };
            let colour = if self.lit_dots[dot] { ink } else { ink.mix(self.palette.background, 0.65) };
            let first = area.centre.y - (block.size.y - LINE_HEIGHT) / 2.0;
            texts.extend(block.lines.into_iter().enumerate().map(|(row, line)| Text {
                line,
                at: vec2(area.centre.x, first + row as f32 * LINE_HEIGHT),
                colour,
                bold: dot == 0,
            }));
        }
        self.frame.texts.append(&mut texts);
    }
}

#[cfg(test)]
mod tests {
    use super::{super::Scene, *};

    fn frame(layout: Layout, selected: Option<Item>) -> Frame {
        let mut scene = Scene::sample(4, &[[0, 1], [0, 2], [2, 3]]);
        scene.links[0].emphasis = Some(1.0);
        let mut viewer = Viewer::default();
        viewer.camera.size = vec2(700.0, 500.0);
        viewer.show(scene, layout);
        viewer.select(selected);
        paint(&viewer, &Palette::LIGHT, &|line| 6.0 * line.len() as f32)
    }

    #[test]
    fn an_emphasised_link_is_wider_and_on_top_until_the_focus_is_elsewhere() {
        let plain = frame(Layout::Force, None).capsules;
        assert_eq!(plain[2].colour, Palette::LIGHT.emphasis.with_alpha(1.0));
        assert!(plain[2].radius > 2.0 * plain[0].radius);
        assert!(frame(Layout::Force, Some(Item::Dot(3))).capsules[2].colour[3] < 100);
    }

    #[test]
    fn the_timeline_labels_its_years_and_every_dot() {
        let lines: Vec<String> =
            frame(Layout::Timeline, None).texts.into_iter().map(|text| text.line).collect();
        assert_eq!(lines[..5], ["2017", "2018", "2019", "2020", "2021"]);
        assert_eq!(lines.iter().filter(|line| line.starts_with("Dosing pump")).count(), 4);
    }
}

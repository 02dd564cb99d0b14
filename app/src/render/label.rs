//! Wraps labels, and places as many as fit without covering a dot or each other.

use std::ops::Range;

use glam::{Vec2, vec2};

pub(super) const LINE_HEIGHT: f32 = 13.0;
const GAP: f32 = 3.0;
const CELL: f32 = 3.0;
/// The top right corner, where `.tools` in the style sheet puts the zoom buttons.
const TOOLS: Vec2 = vec2(124.0, 36.0);

/// The width of a line of text, in CSS pixels.
pub type Measure<'a> = &'a dyn Fn(&str) -> f32;

/// Lines of text and the box that holds them.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Block {
    pub lines: Vec<String>,
    pub size: Vec2,
}

impl Block {
    /// At most `rows` lines of `columns` characters, with an ellipsis when text is left over.
    pub fn wrap(text: &str, columns: usize, rows: usize, measure: Measure) -> Self {
        let mut lines = Vec::new();
        let mut rest = text.trim();
        while !rest.is_empty() && lines.len() < rows {
            let last = lines.len() + 1 == rows;
            let (line, after) = rest.split_at(match rest.char_indices().nth(columns) {
                None => rest.len(),
                Some((limit, ' ')) => limit,
                Some((limit, _)) if last => limit,
                Some((limit, _)) => rest[..limit].rfind(' ').unwrap_or(limit),
            });
            rest = after.trim_start();
            lines.push(format!("{}{}", line.trim_end(), if last && !rest.is_empty() { "…" } else { "" }));
        }
        let width = lines.iter().map(|line| measure(line)).fold(0.0, f32::max);
        Self { size: vec2(width, lines.len() as f32 * LINE_HEIGHT), lines }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Area {
    pub centre: Vec2,
    pub size: Vec2,
}

impl Area {
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.centre - other.centre).abs().cmplt((self.size + other.size) / 2.0).all()
    }
}

/// Which parts of the pane are taken. It is a grid, so a search costs the same however many dots there are.
pub(super) struct Room {
    size: Vec2,
    columns: usize,
    taken: Vec<bool>,
}

impl Room {
    pub fn beside_tools(size: Vec2) -> Self {
        let mut room = Self::new(size);
        room.take(Area { centre: vec2(size.x - TOOLS.x / 2.0, TOOLS.y / 2.0), size: TOOLS });
        room
    }

    fn new(size: Vec2) -> Self {
        let (columns, rows) = (cell(size.x), cell(size.y));
        Self { size, columns, taken: vec![false; columns * rows] }
    }

    pub fn take(&mut self, area: Area) {
        for cells in self.cells(area) {
            self.taken[cells].fill(true);
        }
    }

    /// Takes the first free area for `block` on one of `sides` of `dot`.
    pub fn claim(&mut self, block: &Block, dot: Area, sides: &[Vec2]) -> Option<Area> {
        let size = block.size + vec2(2.0 * GAP, 1.0);
        let beside =
            |side: &Vec2| Area { centre: dot.centre + *side * ((dot.size + size) / 2.0 + 0.5), size };
        let area = sides.iter().map(beside).find(|&area| {
            (area.centre - self.size / 2.0).abs().cmple((self.size - size) / 2.0).all()
                && self.cells(area).all(|cells| !self.taken[cells].contains(&true))
        })?;
        self.take(area);
        Some(area)
    }

    /// The cells whose middles lie in `area`, a row at a time.
    fn cells(&self, area: Area) -> impl Iterator<Item = Range<usize>> + use<> {
        let [low, high] = [-0.5, 0.5].map(|side| (area.centre + side * area.size).min(self.size));
        let (columns, left, right) = (self.columns, cell(low.x), cell(high.x));
        (cell(low.y)..cell(high.y)).map(move |row| row * columns + left..row * columns + right)
    }
}

fn cell(pixels: f32) -> usize {
    (pixels / CELL + 0.5) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrap(text: &str, columns: usize, rows: usize) -> Block {
        Block::wrap(text, columns, rows, &|line| 6.0 * line.chars().count() as f32)
    }

    #[test]
    fn wraps_at_spaces_and_marks_what_is_cut() {
        assert_eq!(wrap("Dosing pump", 11, 2).lines, ["Dosing pump"]);
        assert_eq!(
            wrap("Dosing pump with a pressure sensor", 14, 2).lines,
            ["Dosing pump", "with a pressur…"]
        );
        assert_eq!(wrap("輸液ポンプの制御装置", 4, 2).lines, ["輸液ポン", "プの制御…"]);
        assert!(wrap(" ", 4, 2).lines.is_empty());
    }

    #[test]
    fn no_label_lies_under_the_tools() {
        let dot = Area { centre: vec2(340.0, 46.0), size: Vec2::splat(12.0) };
        let placed =
            Room::beside_tools(vec2(400.0, 300.0)).claim(&wrap("Pump", 20, 1), dot, &[Vec2::NEG_Y, Vec2::Y]);
        assert!(placed.unwrap().centre.y > dot.centre.y);
    }

    #[test]
    fn labels_stay_inside_and_apart_until_no_room_is_left() {
        let dot = Area { centre: vec2(20.0, 50.0), size: Vec2::splat(12.0) };
        let mut room = Room::new(vec2(200.0, 100.0));
        room.take(dot);
        room.take(Area { centre: vec2(500.0, -20.0), ..dot });
        let block = wrap("Dosing pump", 20, 1);
        let sides = [Vec2::NEG_X, Vec2::Y, Vec2::X];
        let placed = room.claim(&block, dot, &sides).unwrap();
        assert!(placed.centre.x > dot.centre.x && !placed.overlaps(&dot));
        assert_eq!(room.claim(&block, dot, &sides), None);
    }
}

//! The graph's colours. Legends read them from here too, so the two cannot drift apart.

use std::fmt;

/// sRGB, as `0xRRGGBB`. Displays as CSS.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Colour(pub u32);

impl Colour {
    pub(super) fn with_alpha(self, alpha: f32) -> [u8; 4] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue, (alpha * 255.0).round() as u8]
    }

    pub(super) fn mix(self, other: Self, share: f32) -> Self {
        let (from, to) = (self.0.to_be_bytes(), other.0.to_be_bytes());
        let channel =
            |i: usize| (f32::from(from[i]) * (1.0 - share) + f32::from(to[i]) * share).round() as u8;
        Self(u32::from_be_bytes(std::array::from_fn(channel)))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

#[derive(Debug, PartialEq)]
pub struct Palette {
    pub background: Colour,
    pub ink: Colour,
    pub faint_ink: Colour,
    pub grid: Colour,
    pub link: Colour,
    /// The only warm colour, so that emphasised links stand out under any colouring of the dots.
    pub emphasis: Colour,
    /// For dashed links, of which there are two kinds.
    pub dashes: [Colour; 2],
    pub categories: [Colour; 5],
    /// For what falls in no category.
    pub rest: Colour,
    /// From little to much.
    pub ramp: [Colour; 3],
}

impl Palette {
    pub const LIGHT: Self = Self {
        background: Colour(0xffffff),
        ink: Colour(0x18202b),
        faint_ink: Colour(0x566171),
        grid: Colour(0xe8ebf0),
        link: Colour(0x8995a6),
        emphasis: Colour(0xe8790c),
        dashes: [Colour(0x14875a), Colour(0x8a4fc9)],
        categories: [
            Colour(0x2f62d6),
            Colour(0x17a08c),
            Colour(0x9256d0),
            Colour(0x5cb8ee),
            Colour(0xd2559b),
        ],
        rest: Colour(0xb4bcc8),
        ramp: [Colour(0xb5dfe3), Colour(0x4f9fd0), Colour(0x24449e)],
    };

    pub const DARK: Self = Self {
        background: Colour(0x161a21),
        ink: Colour(0xe8ecf2),
        faint_ink: Colour(0xa0aab9),
        grid: Colour(0x262c36),
        link: Colour(0x6b7789),
        emphasis: Colour(0xf59b3c),
        dashes: [Colour(0x4fc98c), Colour(0xb98ff0)],
        categories: [
            Colour(0x6391f5),
            Colour(0x35c2ad),
            Colour(0xb184ea),
            Colour(0x9ddcff),
            Colour(0xea7fba),
        ],
        rest: Colour(0x596373),
        ramp: [Colour(0x33498a), Colour(0x4795cf), Colour(0xb2ebee)],
    };

    /// For a map's regions. They are mid-tones, which read on either background.
    pub fn region(index: u8) -> Colour {
        const COLOURS: [u32; 16] = [
            0x3f73e0, 0xe8883a, 0x2aa68f, 0xd5579b, 0x9467d8, 0x84b03c, 0x3bb0dc, 0xdb5a55, 0xcfa62a,
            0x6878a8, 0xa8724e, 0x4fbf6f, 0xe592b8, 0x2b8aa3, 0xb45bc4, 0x8f9a7a,
        ];
        Colour(COLOURS[usize::from(index) % COLOURS.len()])
    }

    /// The ramp's colour at a share from 0 to 1.
    pub fn along_ramp(&self, share: f32) -> Colour {
        let [low, middle, high] = self.ramp;
        let twice = 2.0 * share.clamp(0.0, 1.0);
        if twice < 1.0 { low.mix(middle, twice) } else { middle.mix(high, twice - 1.0) }
    }
}

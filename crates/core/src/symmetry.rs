//! The symmetries that a soup can have, under the names that apgsearch gives them.

use crate::geometry::{Isometry, Point, Rect};

/// A 1, 2 or 4 at the end tells how many cells meet at the centre. A `+` has upright mirrors, and an `x` diagonal ones.
/// Where there is no such number, the soup's size decides.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[strum(ascii_case_insensitive)]
pub enum Symmetry {
    #[default]
    C1,
    C2,
    C2_1,
    C2_2,
    C2_4,
    C4,
    C4_1,
    C4_4,
    D2,
    #[strum(serialize = "D2_+1")]
    D2Plus1,
    #[strum(serialize = "D2_+2")]
    D2Plus2,
    #[strum(serialize = "D2_x")]
    D2X,
    D4,
    #[strum(serialize = "D4_+1")]
    D4Plus1,
    #[strum(serialize = "D4_+2")]
    D4Plus2,
    #[strum(serialize = "D4_+4")]
    D4Plus4,
    #[strum(serialize = "D4_x1")]
    D4X1,
    #[strum(serialize = "D4_x4")]
    D4X4,
    D8,
    D8_1,
    D8_4,
}

impl Symmetry {
    /// Those that leave the soup as it is, besides the identity.
    pub fn isometries(self) -> &'static [Isometry] {
        match self {
            Self::C1 => &[],
            Self::C2 | Self::C2_1 | Self::C2_2 | Self::C2_4 => &[Isometry::HALF_TURN],
            Self::C4 | Self::C4_1 | Self::C4_4 => &[Isometry::HALF_TURN, Isometry::CLOCKWISE, Isometry::ANTICLOCKWISE],
            Self::D2 | Self::D2Plus1 | Self::D2Plus2 => &[Isometry::UPSIDE_DOWN],
            Self::D2X => &[Isometry::DIAGONAL],
            Self::D4 | Self::D4Plus1 | Self::D4Plus2 | Self::D4Plus4 => {
                &[Isometry::HALF_TURN, Isometry::UPSIDE_DOWN, Isometry::MIRRORED]
            }
            Self::D4X1 | Self::D4X4 => &[Isometry::HALF_TURN, Isometry::DIAGONAL, Isometry::OTHER_DIAGONAL],
            Self::D8 | Self::D8_1 | Self::D8_4 => &Isometry::ALL[1..],
        }
    }

    /// What the width and the height must leave when divided by two.
    fn parities(self) -> [Option<i64>; 2] {
        match self {
            Self::C1 | Self::C2 | Self::C4 | Self::D2 | Self::D2X | Self::D4 | Self::D8 => [None, None],
            Self::C2_1 | Self::C4_1 | Self::D4Plus1 | Self::D4X1 | Self::D8_1 => [Some(1), Some(1)],
            Self::C2_2 | Self::D4Plus2 => [Some(0), Some(1)],
            Self::C2_4 | Self::C4_4 | Self::D4Plus4 | Self::D4X4 | Self::D8_4 => [Some(0), Some(0)],
            Self::D2Plus1 => [None, Some(1)],
            Self::D2Plus2 => [None, Some(0)],
        }
    }

    /// The largest area that has this symmetry within a centred one of this size.
    pub fn area_within(self, mut size: Point) -> Rect {
        if self.isometries().iter().any(|isometry| isometry.swaps_axes) {
            size = Point::splat(size.min_element());
        }
        for (axis, parity) in self.parities().into_iter().enumerate() {
            size[axis] -= i64::from(parity.is_some_and(|parity| size[axis] % 2 != parity));
        }
        Rect::centred(size)
    }

    /// Gives the first, in reading order, of the cells of `area` that must be like this one.
    #[inline]
    pub fn original(self, cell: Point, area: Rect) -> Point {
        let cell = cell - area.min;
        let mut first = cell;
        for isometry in self.isometries() {
            let image = isometry.within(cell, area.size());
            if (image.y, image.x) < (first.y, first.x) {
                first = image;
            }
        }
        area.min + first
    }
}

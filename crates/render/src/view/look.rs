//! The shape in which square cells are drawn, and how much they glow.

use glam::Vec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub cells: CellShape,
    /// It is 0 for none, and 1 as a rule.
    pub glow: f32,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum CellShape {
    #[default]
    Square,
    Round,
    /// Squares with a gap between them.
    Gap,
}

impl Look {
    pub const STRONGEST_GLOW: f32 = 4.0;

    /// How far the cells have their shape, from 0 to 1. It comes between 2 and 3 pixels a cell, so a zoom has no jolt.
    pub fn shaping(self, scale: f64) -> f32 {
        if self.cells == CellShape::Square { 0.0 } else { (scale - 2.0).clamp(0.0, 1.0) as f32 }
    }

    /// Whether a picture is nothing but its samples, enlarged.
    pub fn is_plain(self, scale: f64) -> bool {
        self.glow == 0.0 && self.shaping(scale) == 0.0
    }
}

impl CellShape {
    /// The pixels along a cell's top and left that its shape leaves free. With at least one, no pixel has two shapes.
    pub fn gap(side: f32) -> f32 {
        (side / 8.0).max(1.0)
    }

    /// The shape's share of a pixel whose corner is `within` pixels from its cell's. `pixel.wgsl` computes the same.
    #[inline(always)]
    pub fn share(self, within: Vec2, side: f32) -> f32 {
        let gap = Self::gap(side);
        let (away, reach) = ((within + 0.5 - (side + gap) / 2.0).abs(), (side - gap) / 2.0 + 0.5);
        match self {
            Self::Square => 1.0,
            Self::Round => (reach - away.length()).clamp(0.0, 1.0),
            Self::Gap => (reach - away).clamp(Vec2::ZERO, Vec2::ONE).element_product(),
        }
    }
}

//! The glow around cells: a small, blurred copy of the picture, which is added to it.
//!
//! The copy has how far the picture is from the ground's colour, so on a light ground dark cells bleed like ink.
//! `shaders/view/gather.wgsl`, `blur.wgsl` and `shade.wgsl` compute the same.

use fearless_simd::{Level, dispatch};
use glam::{UVec2, Vec4};

use super::{Pixel, Viewport};

/// The glow spreads over so many cells, or else so much of the picture, within these pixels.
const SPREAD_IN_CELLS: f64 = 0.85;
const SPREAD_IN_PICTURE: f64 = 1.0 / 320.0;
const SPREADS: [f64; 2] = [2.5, 80.0];
/// A spread is at least so many squares of the copy, so that those do not show.
const SQUARES_A_SPREAD: f64 = 1.25;
/// The blur takes this many squares on each side.
pub const REACH: usize = 8;
/// Beside the glow there is a faint haze, which spreads further by this factor and is this strong.
const HAZE: [f64; 2] = [2.4, 0.25];

#[derive(Clone, Copy)]
pub struct Blur {
    /// The side of the copy's squares, in pixels.
    pub pitch: u32,
    /// The copy's size, in squares.
    pub size: UVec2,
    /// They serve across and then down, so they add up to the root of the strength.
    pub weights: [f32; 2 * REACH + 1],
}

impl Blur {
    pub fn new(strength: f32, viewport: Viewport) -> Self {
        let spread =
            (SPREAD_IN_CELLS * viewport.scale()).max(SPREAD_IN_PICTURE * f64::from(viewport.size.max_element()));
        let spread = spread.clamp(SPREADS[0], SPREADS[1]);
        let pitch = (spread / SQUARES_A_SPREAD) as u32;
        let bell = |spreads: f64| (-spreads * spreads / 2.0).exp();
        let weights = std::array::from_fn(|tap| {
            let spreads = tap.abs_diff(REACH) as f64 * f64::from(pitch) / spread;
            (bell(spreads) + HAZE[1] * bell(spreads / HAZE[0])) as f32
        });
        let each = strength.sqrt() / weights.iter().sum::<f32>();
        Self { pitch, size: (viewport.size + pitch - 1) / pitch, weights: weights.map(|weight| weight * each) }
    }
}

pub struct Glow {
    blur: Blur,
    picture_size: UVec2,
    ground: Vec4,
    /// The copy, row by row.
    light: Vec<Vec4>,
}

impl Glow {
    pub fn new(strength: f32, viewport: Viewport, ground: Pixel) -> Self {
        let blur = Blur::new(strength, viewport);
        let light = vec![Vec4::ZERO; blur.size.element_product() as usize];
        Self { blur, picture_size: viewport.size, ground: ground.map(f32::from).into(), light }
    }

    /// Takes in whole rows of the picture, from the row `top`.
    pub fn gather(&mut self, top: u32, pixels: &[Pixel]) {
        let (pitch, width) = (self.blur.pitch, self.picture_size.x as usize);
        let mut sums = vec![[0u32; 4]; width];
        let last = top + (pixels.len() / width) as u32 - 1;
        for (y, row) in (top..).zip(pixels.chunks(width)) {
            dispatch!(Level::new(), _ => add_row(sums.as_flattened_mut(), row.as_flattened()));
            if y % pitch == pitch - 1 || y == last {
                let height = pitch.min(self.picture_size.y - y / pitch * pitch);
                let squares = &mut self.light[(y / pitch * self.blur.size.x) as usize..];
                for (light, columns) in squares.iter_mut().zip(sums.chunks(pitch as usize)) {
                    let sum: glam::UVec4 = columns.iter().map(|&column| glam::UVec4::from(column)).sum();
                    *light += sum.as_vec4() / (height as usize * columns.len()) as f32;
                }
                sums.fill([0; 4]);
            }
        }
    }

    /// Call between gathering all rows and adding to any.
    pub fn spread(&mut self) {
        let Blur { size, weights, .. } = self.blur;
        let [width, height] = size.as_usizevec2().into();
        let mut across = Vec::with_capacity(self.light.len());
        let mut padded = Vec::new();
        for row in self.light.chunks(width) {
            padded.clear();
            padded.extend((0..width + 2 * REACH).map(|x| row[x.saturating_sub(REACH).min(width - 1)] - self.ground));
            let blurred = |near: &[Vec4]| near.iter().zip(weights).map(|(&light, weight)| light * weight).sum::<Vec4>();
            across.extend(padded.windows(weights.len()).map(blurred));
        }
        for (y, row) in self.light.chunks_mut(width).enumerate() {
            row.fill(Vec4::ZERO);
            for (tap, weight) in weights.into_iter().enumerate() {
                let other = &across[(y + tap).saturating_sub(REACH).min(height - 1) * width..];
                for (light, &other) in row.iter_mut().zip(other) {
                    *light += other * weight;
                }
            }
        }
    }

    /// The two squares whose middles a pixel lies between along an axis, and how near it is to the second.
    fn between(&self, axis: usize, pixel: u32) -> ([usize; 2], f32) {
        let place = ((pixel as f32 + 0.5) / self.blur.pitch as f32 - 0.5).max(0.0);
        let squares = [0, 1].map(|next| (place as usize + next).min(self.blur.size[axis] as usize - 1));
        (squares, place - squares[0] as f32)
    }

    /// Adds it to whole rows of the picture, from the row `top`.
    pub fn add_to(&self, top: u32, pixels: &mut [Pixel]) {
        let columns: Vec<_> = (0..self.picture_size.x).map(|x| self.between(0, x)).collect();
        // A row of the copy, stretched to the picture's width.
        let stretched = |row: usize| -> Vec<Vec4> {
            let light = &self.light[row * self.blur.size.x as usize..];
            columns.iter().map(|&([left, right], share)| light[left].lerp(light[right], share).with_w(0.0)).collect()
        };
        let mut held = [(usize::MAX, Vec::new()), (usize::MAX, Vec::new())];
        for (y, row) in (top..).zip(pixels.chunks_mut(columns.len())) {
            let (rows, share) = self.between(1, y);
            if held[1].0 == rows[0] && held[0].0 != rows[0] {
                held.swap(0, 1);
            }
            for (held, row) in held.iter_mut().zip(rows).filter(|(held, row)| held.0 != *row) {
                *held = (row, stretched(row));
            }
            let [upper, lower] = [0, 1].map(|side| bytemuck::cast_slice(&held[side].1));
            dispatch!(Level::new(), _ => add_light(row.as_flattened_mut(), upper, lower, share));
        }
    }
}

#[inline(always)]
fn add_row(sums: &mut [u32], channels: &[u8]) {
    for (sum, &channel) in sums.iter_mut().zip(channels) {
        *sum = sum.wrapping_add(channel.into());
    }
}

#[inline(always)]
fn add_light(channels: &mut [u8], upper: &[f32], lower: &[f32], share: f32) {
    for ((channel, upper), lower) in channels.iter_mut().zip(upper).zip(lower) {
        let (own, light) = (f32::from(*channel), upper + (lower - upper) * share);
        // It takes a share of the room that is left, so that bright cells stay apart from their trails.
        let lit = own + light.max(0.0) - light.abs() * own * (1.0 / 255.0);
        *channel = teralife_core::colour::rounded(lit.clamp(0.0, 255.0)) as u8;
    }
}

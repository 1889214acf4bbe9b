//! Area filtering: a pixel is the mean of the samples under it, each by the part of the pixel that it covers.
//!
//! It is done in floats with no fused operations, so every processor gives the same.

use glam::{DVec2, Vec2, Vec4};
use teralife_core::colour::rounded;
use teralife_core::geometry::Point;
use teralife_engine::Sample;

use super::Viewport;

/// A sample is at least half a pixel, so a pixel touches at most this many each way.
pub const MOST_TAPS: usize = 3;
/// Weights are multiples of one over this, so that they add up to exactly 1.
pub const WEIGHT_STEPS: f64 = 256.0;
/// A pixel's coverage has this many steps for each of a sample's.
pub const FINENESS: u32 = 16;

/// The samples under a column or a row of pixels.
#[derive(Clone, Copy)]
pub struct Taps {
    /// It is counted from the viewport's first.
    pub first: usize,
    pub weights: [f32; MOST_TAPS],
}

/// The live cells of a pixel.
#[derive(Clone, Copy, Default)]
pub struct PixelCells {
    /// Their mean, as in `Rgb`.
    pub colour: u32,
    pub coverage: u32,
}

impl PixelCells {
    /// A hexagon's or a triangle's share of a pixel is that of the 4×4 places in the pixel which lie in it.
    #[inline(always)]
    pub fn of_polygons(cell_at: impl Fn(DVec2) -> Point, sample_of: impl Fn(Point) -> Sample) -> Self {
        let probe = |index: u32| cell_at((DVec2::new((index % 4).into(), (index / 4).into()) + 0.5) / 4.0);
        let first = probe(0);
        // A cell is convex, so if it has the four outer places, it has them all.
        if probe(15) == first && probe(3) == first && probe(12) == first {
            return Self::of_sample(sample_of(first));
        }
        Self::of_sum((0..16).map(|index| weighted(sample_of(probe(index)), 1.0 / 16.0)).sum::<Vec4>().into())
    }

    /// A pixel of a turned picture is taken for an upright square, whose corner is `within` pixels from that of the
    /// sample 0, 0.
    #[inline(always)]
    pub fn of_squares(within: Vec2, side: f32, sample_of: impl Fn(Point) -> Sample) -> Self {
        let first = (side - within).min(Vec2::ONE);
        if first == Vec2::ONE {
            return Self::of_sample(sample_of(Point::ZERO));
        }
        let second = (1.0 - first).min(Vec2::splat(side));
        let weights = [first, second, 1.0 - first - second];
        let taps = if side < 1.0 { MOST_TAPS } else { 2 };
        let mut sum = Vec4::ZERO;
        for y in 0..taps {
            for x in 0..taps {
                let sample = sample_of(Point::new(x as i64, y as i64));
                if sample.coverage() > 0 {
                    sum += weighted(sample, weights[x].x * weights[y].y);
                }
            }
        }
        Self::of_sum(sum.into())
    }

    #[inline(always)]
    pub fn of_sample(sample: Sample) -> Self {
        Self { colour: sample.colour().0, coverage: sample.coverage() * FINENESS }
    }

    /// See `Filter` for its sums.
    #[inline(always)]
    fn of_sum([red, green, blue, coverage]: [f32; 4]) -> Self {
        let each = 1.0 / (coverage + f32::MIN_POSITIVE);
        let colour = rounded(red * each) | rounded(green * each) << 8 | rounded(blue * each) << 16;
        Self { colour, coverage: rounded(coverage * FINENESS as f32) }
    }

    /// Goes `shaping` of the way to a pixel of which one sample's shape has this share.
    #[inline(always)]
    pub fn shaped(self, sample: Sample, share: f32, shaping: f32) -> Self {
        let own = Self::of_sample(sample);
        let coverage = rounded(self.coverage as f32 * (1.0 - shaping) + own.coverage as f32 * share * shaping);
        Self { colour: if own.coverage > 0 { own.colour } else { self.colour }, coverage }
    }
}

#[inline(always)]
fn weighted(sample: Sample, weight: f32) -> Vec4 {
    let [red, green, blue] = sample.colour().channels();
    Vec4::new(red.into(), green.into(), blue.into(), 1.0) * (sample.coverage() as f32 * weight)
}

impl Taps {
    pub fn new(viewport: Viewport, axis: usize, pixel: u32) -> Self {
        let start = f64::from(pixel) + viewport.offset[axis];
        let last = viewport.sample_grid.size()[axis] as usize - 1;
        let first = ((start / viewport.side) as usize).min(last);
        let mut weights = [0.0; MOST_TAPS];
        let mut taken = 0.0;
        for (sample, weight) in (first..).zip(&mut weights) {
            let is_last = sample >= last || sample == first + MOST_TAPS - 1;
            let end = if is_last { 1.0 } else { ((sample + 1) as f64 * viewport.side - start).min(1.0) };
            *weight = ((end * WEIGHT_STEPS).round() / WEIGHT_STEPS) as f32 - taken;
            taken += *weight;
        }
        Self { first, weights }
    }

    /// Those that count, with their weights.
    fn each(self) -> impl Iterator<Item = (usize, f32)> {
        (self.first..).zip(self.weights).filter(|&(_, weight)| weight > 0.0)
    }
}

/// Makes a row of pixels. Its sums are of red, green and blue, each times the coverage, and of that.
pub struct Filter {
    /// Down the samples under the row, for each column of them.
    column_sums: Vec<[f32; 4]>,
    pixel_sums: Vec<[f32; 4]>,
}

impl Filter {
    pub fn new(viewport: Viewport) -> Self {
        // The taps of the last pixel reach past the end, with no weight.
        let columns = viewport.sample_grid.size().x as usize + MOST_TAPS;
        Self { column_sums: vec![[0.0; 4]; columns], pixel_sums: vec![[0.0; 4]; viewport.size.x as usize] }
    }

    /// The rows are equally long, and begin at the column `left`.
    #[inline(always)]
    pub fn sum_down(&mut self, rows: [&[Sample]; MOST_TAPS], left: usize, down: Taps) {
        let sums = &mut self.column_sums[left..][..rows[0].len()];
        let [top, middle, bottom] = [&rows[0][..sums.len()], &rows[1][..sums.len()], &rows[2][..sums.len()]];
        for (x, sum) in sums.iter_mut().enumerate() {
            let mut total = [0.0; 4];
            for (sample, weight) in [top[x], middle[x], bottom[x]].into_iter().zip(down.weights) {
                let coverage = sample.coverage() as f32 * weight;
                for (channel, total) in total[..3].iter_mut().enumerate() {
                    *total += (sample.colour().0 >> (8 * channel) & 0xff) as f32 * coverage;
                }
                total[3] += coverage;
            }
            *sum = total;
        }
    }

    #[inline(always)]
    pub fn sum_across(&mut self, columns: &[Taps], cells: &mut [PixelCells]) {
        for (sum, taps) in self.pixel_sums.iter_mut().zip(columns) {
            let under = &self.column_sums[taps.first..][..MOST_TAPS];
            let part = |tap: usize| Vec4::from(under[tap]) * taps.weights[tap];
            *sum = (part(0) + part(1) + part(2)).into();
        }
        for (cells, &sum) in cells.iter_mut().zip(&self.pixel_sums) {
            *cells = PixelCells::of_sum(sum);
        }
    }
}

/// The share of a pixel, in 255ths, in which something holds of the samples.
pub fn share(across: Taps, down: Taps, holds: impl Fn(usize, usize) -> bool) -> u32 {
    let mut sum = 0.0;
    for (y, height) in down.each() {
        for (x, width) in across.each() {
            sum += f32::from(holds(x, y)) * width * height;
        }
    }
    (255.0 * sum) as u32
}

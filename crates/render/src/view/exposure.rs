//! How strongly a pixel shows its cells' colour, when they fill only a part of it.
//!
//! Life lives at a density of a few per cent, so true means would be nearly blank. A *gain* lifts low densities
//! along a curve that keeps empty and full as they are. At a gain of 1 the curve is a line.

use teralife_engine::Sample;

use super::Viewport;
use super::filter::FINENESS;

/// The strength of a pixel with one live cell, at the least. It stays visible at any zoom.
const FLOOR: f64 = 0.3;
/// The automatic gain takes a typical live sample this far up the curve.
const TARGET: f64 = 0.82;
/// In a film the gain goes this share of the way to what each frame asks for, as a logarithm.
const ADAPTATION: f64 = 0.1;

#[derive(Clone, Copy, Default)]
pub struct Exposure {
    /// The user's gain, in place of the automatic one.
    pub fixed: Option<f64>,
    /// Whether pictures are frames of a film, which must not flicker.
    pub is_steady: bool,
    /// The last generation that was metered, and its gain.
    last: Option<(u64, f64)>,
}

/// Measures the density of the samples that have live cells.
#[derive(Default)]
pub struct Meter {
    coverage: u64,
    count: u64,
}

impl Meter {
    pub fn add(&mut self, samples: &[Sample]) {
        // Sums of 32 bits are faster, and enough for this many.
        for samples in samples.chunks(1 << 16) {
            let [mut coverage, mut count] = [0, 0];
            for sample in samples {
                coverage += sample.coverage();
                count += u32::from(sample.coverage() > 0);
            }
            self.add_sums([coverage, count]);
        }
    }

    /// Adds samples that were measured elsewhere: the sum of their coverages, and how many had any.
    pub fn add_sums(&mut self, [coverage, count]: [u32; 2]) {
        self.coverage += u64::from(coverage);
        self.count += u64::from(count);
    }

    fn gain(&self) -> Option<f64> {
        let density = self.coverage as f64 / 255.0 / self.count as f64;
        (self.count > 0).then(|| (TARGET / (1.0 - TARGET) * (1.0 - density) / density).max(1.0))
    }
}

impl Exposure {
    pub fn needs_meter(&self, viewport: Viewport) -> bool {
        self.fixed.is_none() && viewport.scale() < 1.0
    }

    pub fn adapt(&mut self, meter: &Meter, generation: u64) {
        let Some(wanted) = meter.gain() else { return };
        let gain = match self.last.filter(|_| self.is_steady) {
            // Every output of a frame gets the same.
            Some((metered, gain)) if metered == generation => gain,
            Some((_, gain)) => gain * (wanted / gain).powf(ADAPTATION),
            None => wanted,
        };
        self.last = Some((generation, gain));
    }

    /// For each coverage of a pixel, its strength in 255ths.
    pub fn strengths(&self, viewport: Viewport) -> Vec<u8> {
        let scale = viewport.scale();
        // The gain fades out towards one pixel a cell, where it would only thicken edges.
        let gain = self.fixed.or(self.last.map(|(_, gain)| gain)).unwrap_or(1.0).powf((-scale.log2()).clamp(0.0, 1.0));
        // A sample counts as at least a 255th full.
        let lone_cell = (scale * scale).max(viewport.side * viewport.side / 255.0).min(1.0);
        let full = 255 * FINENESS;
        let strength = |coverage: u32| {
            let density = f64::from(coverage) / f64::from(full);
            let curve = gain * density / (1.0 + (gain - 1.0) * density);
            (255.0 * (FLOOR * (density / lone_cell).min(1.0) + (1.0 - FLOOR) * curve)).round() as u8
        };
        (0..=full).map(strength).collect()
    }
}

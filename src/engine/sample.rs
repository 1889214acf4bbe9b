//! Reducing squares of cells to one value each, for drawing. `shaders/sample.wgsl` computes the same.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use rustc_hash::FxHashMap;

use crate::colour::Rgb;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::gpu::Gpu;
use crate::pattern::{Block, Pattern, SIDE_SHIFT, block_rect, ones};

/// From squares of side 2^this upwards, samples are made from thumbnails, which can be kept.
pub const THUMBNAIL_SHIFT: u32 = 5;
pub const THUMBNAIL_SIDE: usize = 1 << (SIDE_SHIFT - THUMBNAIL_SHIFT);

/// One block's samples at `THUMBNAIL_SHIFT`, row by row.
pub type Thumbnail = [Sample; THUMBNAIL_SIDE * THUMBNAIL_SIDE];

/// A rectangle of aligned squares of 2^`shift` cells a side. `area` counts squares, not cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lattice {
    pub area: Rect,
    pub shift: u32,
}

impl Lattice {
    /// The squares of the block at `place`, at thumbnail size.
    pub fn of_thumbnail(place: Point) -> Self {
        Self { area: block_rect(place).coarse(THUMBNAIL_SHIFT), shift: THUMBNAIL_SHIFT }
    }

    /// The squares that the block at `place` touches.
    pub fn under(self, place: Point) -> Option<Rect> {
        block_rect(place).coarse(self.shift).overlap(self.area)
    }

    /// The places of the blocks that it touches.
    pub fn places(self) -> Rect {
        let cell = |square: Point| square.saturating_mul(Point::splat(1 << self.shift)).max(Point::MIN + 1);
        Rect::new(cell(self.area.min), cell(self.area.max)).coarse(SIDE_SHIFT)
    }

    pub fn size(self) -> UVec2 {
        self.area.size().as_uvec2()
    }

    pub fn blank(self) -> Vec<Sample> {
        bytemuck::zeroed_vec(self.area.area() as usize)
    }

    /// Cuts samples that are smaller than a block into one part for each row of blocks.
    pub fn bands(self, mut samples: &mut [Sample]) -> impl Iterator<Item = (Self, &mut [Sample])> {
        let (Rect { min, max }, rows) = (self.area, self.places());
        let top = move |row: i64| (row << (SIDE_SHIFT - self.shift)).clamp(min.y, max.y);
        (rows.min.y..rows.max.y).filter_map(move |row| {
            let area = Rect::new(min.with_y(top(row)), max.with_y(top(row + 1)));
            Some((Self { area, ..self }, samples.split_off_mut(..area.area() as usize)?))
        })
    }

    fn index(self, square: Point) -> usize {
        let from_corner = square - self.area.min;
        (from_corner.y * self.area.size().x + from_corner.x) as usize
    }
}

/// The mean colour of a square's live cells, and in the high byte their share of it in 255ths.
/// The share is rounded up, so that only an empty square has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Sample(u32);

impl Sample {
    pub fn colour(self) -> Rgb {
        Rgb(self.0 & 0xff_ffff)
    }

    pub fn coverage(self) -> u32 {
        self.0 >> 24
    }

    /// The sample of a square whose cells are in two hands. It may be off by their rounding.
    #[cfg(feature = "mpi")]
    pub fn joined(self, other: Self) -> Self {
        let mut tally = Tally::default();
        [self, other].into_iter().for_each(|part| tally.add(part.colour(), part.coverage()));
        Self(tally.sample(0).colour().0 | (tally.coverage.min(255) as u32) << 24)
    }
}

/// A lattice's samples, row by row, wherever they were made.
pub enum Samples {
    Host(Vec<Sample>),
    /// An `R32Uint` texture.
    Device(wgpu::Texture),
}

impl Samples {
    /// `gpu` is the one that the engine runs on, if it does.
    pub fn into_host(self, gpu: Option<&Gpu>) -> Result<Vec<Sample>> {
        match self {
            Self::Host(samples) => Ok(samples),
            Self::Device(texture) => gpu.expect("only a GPU makes textures").read_texture(&texture),
        }
    }

    pub fn into_texture(self, gpu: &Gpu, lattice: Lattice) -> wgpu::Texture {
        match self {
            Self::Host(samples) => gpu.word_texture_from("samples", lattice.size(), &samples),
            Self::Device(texture) => texture,
        }
    }
}

#[derive(Default)]
struct Tally {
    coverage: u64,
    channels: [u64; 3],
}

impl Tally {
    fn add(&mut self, colour: Rgb, coverage: u32) {
        self.coverage += u64::from(coverage);
        for (sum, channel) in self.channels.iter_mut().zip(colour.channels()) {
            *sum += u64::from(channel) * u64::from(coverage);
        }
    }

    /// The sample of a square that is 2^`shift` of the things added a side.
    fn sample(&self, shift: u32) -> Sample {
        let Some(below) = self.coverage.checked_sub(1) else { return Sample(0) };
        let mean = Rgb::new(self.channels.map(|sum| ((sum + self.coverage / 2) / self.coverage) as u8));
        Sample(mean.0 | (below.unbounded_shr(2 * shift) as u32 + 1) << 24)
    }
}

/// Fills in the samples that a block touches, for squares up to thumbnail size.
pub fn sample_block(place: Point, block: &Block, lattice: Lattice, ink: Rgb, samples: &mut [Sample]) {
    let side = 1 << lattice.shift;
    for square in lattice.under(place).into_iter().flat_map(Rect::points) {
        let corner = (square << lattice.shift) - block_rect(place).min;
        let (left, top) = (corner.x as usize, corner.y as usize);
        let rows = (top..top + side).map(|y| (y, (block.rows[y] >> left) as u32 & u32::MAX >> (32 - side)));
        samples[lattice.index(square)] = if block.has_colours() {
            let mut tally = Tally::default();
            for colour in rows.flat_map(|(y, row)| ones(row.into()).map(move |x| block.colour(left + x, y))) {
                tally.add(if colour == Rgb::BLACK { ink } else { colour }, 255);
            }
            tally.sample(lattice.shift)
        } else {
            match rows.map(|(_, row)| row.count_ones()).sum::<u32>() {
                0 => continue,
                count => Sample(ink.0 | (((count * 255 - 1) >> (2 * lattice.shift)) + 1) << 24),
            }
        };
    }
}

pub fn thumbnail(block: &Block, ink: Rgb) -> Thumbnail {
    let mut thumbnail = Thumbnail::default();
    sample_block(Point::ZERO, block, Lattice::of_thumbnail(Point::ZERO), ink, &mut thumbnail);
    thumbnail
}

/// The samples for squares of thumbnail size or more.
pub fn sample_thumbnails(thumbnails: impl Iterator<Item = (Point, Thumbnail)>, lattice: Lattice) -> Vec<Sample> {
    let shift = lattice.shift - THUMBNAIL_SHIFT;
    let mut samples = lattice.blank();
    let mut tallies: FxHashMap<usize, Tally> = FxHashMap::default();
    let mut flush = |tallies: &mut FxHashMap<usize, Tally>| {
        tallies.drain().for_each(|(index, tally)| samples[index] = tally.sample(shift));
    };
    for (place, thumbnail) in thumbnails {
        for (part, sample) in Lattice::of_thumbnail(place).area.points().zip(thumbnail) {
            if sample.coverage() > 0 && lattice.area.contains(part >> shift) {
                tallies.entry(lattice.index(part >> shift)).or_default().add(sample.colour(), sample.coverage());
            }
        }
        // No other block can add to a square that is within this one.
        if lattice.shift <= SIDE_SHIFT {
            flush(&mut tallies);
        }
    }
    flush(&mut tallies);
    samples
}

pub fn sample_pattern(pattern: &Pattern, lattice: Lattice, ink: Rgb) -> Vec<Sample> {
    if lattice.shift >= THUMBNAIL_SHIFT {
        return sample_thumbnails(pattern.blocks().map(|(place, block)| (place, thumbnail(block, ink))), lattice);
    }
    let mut samples = lattice.blank();
    pattern.blocks().for_each(|(place, block)| sample_block(place, block, lattice, ink, &mut samples));
    samples
}

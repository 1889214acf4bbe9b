//! Reducing squares of cells to one value each, for drawing. `shaders/sample.wgsl` computes the same.

use std::any::Any;

use async_trait::async_trait;
use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use rustc_hash::FxHashMap;
use teralife_core::colour::{Rgb, rounded};
use teralife_core::error::Result;
use teralife_core::forest::{Forest, Square};
use teralife_core::geometry::{Point, Rect, TileCoord};
use teralife_core::pattern::{Block, Cell, Pattern, Rows, SIDE, SIDE_SHIFT, block_rect, ones};
use teralife_core::rule::Rule;
use teralife_core::task::Task;

use super::sample_tree::sample_plane;

/// From squares of side 2^this upwards, samples are made from thumbnails, which can be kept.
pub const THUMBNAIL_SHIFT: u32 = 5;
pub const THUMBNAIL_SIDE: usize = 1 << (SIDE_SHIFT - THUMBNAIL_SHIFT);

/// One block's samples at `THUMBNAIL_SHIFT`, row by row.
pub type Thumbnail = [Sample; THUMBNAIL_SIDE * THUMBNAIL_SIDE];

/// A rectangle of aligned squares of 2^`shift` cells a side. `area` counts squares, not cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct SampleGrid {
    pub area: Rect,
    pub shift: u32,
}

impl SampleGrid {
    /// The squares of the block at `coord`, at thumbnail size.
    pub fn of_thumbnail(coord: TileCoord) -> Self {
        Self { area: block_rect(coord).coarse(THUMBNAIL_SHIFT), shift: THUMBNAIL_SHIFT }
    }

    /// The squares that the block at `coord` touches.
    pub fn under(self, coord: TileCoord) -> Option<Rect> {
        block_rect(coord).coarse(self.shift).overlap(self.area)
    }

    /// The coordinates of the blocks that it touches.
    pub fn coords(self) -> Rect {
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
        let Rect { min, max } = self.area;
        let rows = self.coords();
        let top = move |row: i64| (row << (SIDE_SHIFT - self.shift)).clamp(min.y, max.y);
        (rows.min.y..rows.max.y).filter_map(move |row| {
            let area = Rect::new(min.with_y(top(row)), max.with_y(top(row + 1)));
            Some((Self { area, ..self }, samples.split_off_mut(..area.area() as usize)?))
        })
    }

    pub fn index(self, square: Point) -> usize {
        let from_corner = square - self.area.min;
        (from_corner.y * self.area.size().x + from_corner.x) as usize
    }
}

/// The mean colour of a square's live cells, and in the high byte their share of it in 255ths.
/// The share is rounded up, so that only an empty square has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(transparent)]
pub struct Sample(u32);

impl Sample {
    /// The sample of a square that is 2^`shift` parts a side, whose coverages come to `sum`, which is not 0.
    pub(super) fn of_sum(colour: Rgb, sum: u128, shift: u32) -> Self {
        Self(colour.0 | ((sum - 1).unbounded_shr(2 * shift) as u32 + 1) << 24)
    }

    pub fn colour(self) -> Rgb {
        Rgb(self.0 & 0xff_ffff)
    }

    pub fn coverage(self) -> u32 {
        self.0 >> 24
    }

    pub fn with_coverage(self, coverage: u32) -> Self {
        Self(self.colour().0 | coverage << 24)
    }

    /// Merges two samples that each have some of one square's cells. Their rounding errors carry over.
    pub fn joined(self, other: Self) -> Self {
        let mut tally = Tally::default();
        for part in [self, other] {
            tally.add(part.colour(), part.coverage());
        }
        Self(tally.sample(0).colour().0 | (tally.coverage.min(255) as u32) << 24)
    }
}

/// The colours in which cells that have none of their own are drawn, by state.
#[derive(Clone, PartialEq)]
pub struct StateColours(pub [Rgb; 256]);

impl StateColours {
    /// State 1 is drawn in `alive`, and the others as the rule says.
    pub fn of(rule: &Rule, alive: Rgb) -> Self {
        let mut colours = [alive; 256];
        for (colour, own) in colours.iter_mut().zip(rule.state_colours().unwrap_or_default()).skip(2) {
            *colour = own;
        }
        Self(colours)
    }

    /// The same for cells that all have this colour of their own, or none if it is black.
    pub fn with_cells_of(&self, colour: Rgb) -> Self {
        Self(if colour == Rgb::BLACK { self.0 } else { [colour; 256] })
    }

    /// These serve for cells that are all in state 1.
    pub fn two_state(alive: Rgb) -> Self {
        Self([alive; 256])
    }

    #[inline]
    pub fn of_cell(&self, cell: Cell) -> Rgb {
        if cell.colour == Rgb::BLACK { self.0[usize::from(cell.state)] } else { cell.colour }
    }

    #[inline]
    pub fn alive(&self) -> Rgb {
        self.0[1]
    }
}

/// A sample grid's samples, row by row, wherever they were made.
pub enum Samples {
    Host(Vec<Sample>),
    Device(Box<dyn DeviceSamples>),
}

/// Samples that are still on a GPU. What draws there too can take them as they are.
#[async_trait(?Send)]
pub trait DeviceSamples: Any {
    async fn read(&self) -> Result<Vec<Sample>>;
}

impl Samples {
    pub async fn into_host(self) -> Result<Vec<Sample>> {
        match self {
            Self::Host(samples) => Ok(samples),
            Self::Device(samples) => samples.read().await,
        }
    }
}

#[derive(Clone, Copy, Default)]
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
        if self.coverage == 0 {
            return Sample(0);
        }
        let mean = Rgb::new(self.channels.map(|sum| ((sum + self.coverage / 2) / self.coverage) as u8));
        Sample::of_sum(mean, self.coverage.into(), shift)
    }
}

/// Fills in the samples that a block touches, for squares up to thumbnail size.
#[inline(always)]
pub fn sample_block(
    coord: TileCoord,
    block: &Block,
    sample_grid: SampleGrid,
    colours: &StateColours,
    samples: &mut [Sample],
) {
    let Some(squares) = sample_grid.under(coord) else { return };
    let alive_colour = colours.alive();
    if block.has_states() {
        let mut drawn = Vec::with_capacity(block.population() as usize);
        for (y, &row) in block.rows().iter().enumerate().filter(|&(_, &row)| row != 0) {
            let states = block.state_row(y);
            drawn.extend(ones(row).map(|x| colours.0[usize::from(states[x])]));
        }
        // These are the very colours to draw, so black stays black.
        return sample_colours(coord, (block.rows(), &drawn), squares, sample_grid, Rgb::BLACK, samples);
    }
    if block.has_colours() {
        return sample_colours(coord, (block.rows(), block.colours()), squares, sample_grid, alive_colour, samples);
    }
    let side = 1 << sample_grid.shift;
    for square in squares.points() {
        let corner = (square << sample_grid.shift) - block_rect(coord).min;
        let rows = &block.rows()[corner.y as usize..][..side];
        let count: u32 = rows.iter().map(|row| ((row >> corner.x) as u32 & u32::MAX >> (32 - side)).count_ones()).sum();
        if count > 0 {
            let coverage = ((count * 255 - 1) >> (2 * sample_grid.shift)) + 1;
            samples[sample_grid.index(square)] = Sample(alive_colour.0 | coverage << 24);
        }
    }
}

/// Colours can only be read in order, so this goes through the block a row of squares at a time.
#[inline(always)]
fn sample_colours(
    coord: TileCoord,
    (rows, colours): (&Rows, &[Rgb]),
    squares: Rect,
    sample_grid: SampleGrid,
    alive_colour: Rgb,
    samples: &mut [Sample],
) {
    let shift = sample_grid.shift;
    let first = block_rect(coord).min >> shift;
    let mut colours = colours.iter();
    // Each has the sums of red, green and blue, and then the count.
    let mut sums = [[0u32; 4]; SIDE];
    for (y, rows) in (first.y..squares.max.y).zip(rows.chunks(1 << shift)) {
        sums[..SIDE >> shift].fill([0; 4]);
        for &row in rows {
            for (left, mut cells) in [(0, row as u64), (64, (row >> 64) as u64)] {
                for &colour in colours.by_ref().take(cells.count_ones() as usize) {
                    let x = left + cells.trailing_zeros() as usize;
                    cells &= cells - 1;
                    let colour = if colour == Rgb::BLACK { alive_colour } else { colour };
                    let sum = &mut sums[(x >> shift) % SIDE];
                    let cell = (colour.0 | 1 << 24).to_le_bytes();
                    *sum = std::array::from_fn(|i| sum[i] + u32::from(cell[i]));
                }
            }
        }
        if y < squares.min.y {
            continue;
        }
        let row = &mut samples[sample_grid.index(squares.min.with_y(y))..][..squares.width() as usize];
        for (sample, &[red, green, blue, count]) in row.iter_mut().zip(&sums[(squares.min.x - first.x) as usize..]) {
            // Floats divide in vectors. Adding a quarter makes a tie round up, as in a `Tally`, and changes nothing else.
            let each = 1.0 / count.max(1) as i32 as f32;
            let mean = |sum: u32| rounded((sum as i32 as f32 + 0.25) * each);
            let coverage = (255 * count + (1 << (2 * shift)) - 1) >> (2 * shift);
            *sample = Sample(mean(red) | mean(green) << 8 | mean(blue) << 16 | coverage << 24);
        }
    }
}

pub fn thumbnail(block: &Block, colours: &StateColours) -> Thumbnail {
    let mut thumbnail = Thumbnail::default();
    sample_block(Point::ZERO, block, SampleGrid::of_thumbnail(Point::ZERO), colours, &mut thumbnail);
    thumbnail
}

/// The samples for squares of thumbnail size or more.
pub fn sample_thumbnails(
    thumbnails: impl Iterator<Item = (TileCoord, Thumbnail)>,
    sample_grid: SampleGrid,
) -> Vec<Sample> {
    let shift = sample_grid.shift - THUMBNAIL_SHIFT;
    let mut samples = sample_grid.blank();
    let mut tallies: FxHashMap<usize, Tally> = FxHashMap::default();
    let mut flush = |tallies: &mut FxHashMap<usize, Tally>| {
        for (index, tally) in tallies.drain() {
            samples[index] = tally.sample(shift);
        }
    };
    for (coord, thumbnail) in thumbnails {
        for (part, sample) in SampleGrid::of_thumbnail(coord).area.points().zip(thumbnail) {
            if sample.coverage() > 0 && sample_grid.area.contains(part >> shift) {
                tallies.entry(sample_grid.index(part >> shift)).or_default().add(sample.colour(), sample.coverage());
            }
        }
        // No other block can add to a square that is within this one.
        if sample_grid.shift <= SIDE_SHIFT {
            flush(&mut tallies);
        }
    }
    flush(&mut tallies);
    samples
}

pub fn sample_pattern(pattern: &Pattern, sample_grid: SampleGrid, colours: &StateColours) -> Vec<Sample> {
    if let Some(colour) = pattern.tree_colour().filter(|_| pattern.is_repetitive()) {
        // The forest is about as large as the pattern, whose memory is counted already.
        let task = Task::unlimited();
        let mut forest = Forest::new(&task.ledger, pattern.last_state() > 1);
        let plane = forest.plant(pattern, &task.progress).unwrap_or(Square::EMPTY_PLANE);
        return sample_plane(&forest, plane, sample_grid, &colours.with_cells_of(colour));
    }
    if sample_grid.shift >= THUMBNAIL_SHIFT {
        return sample_thumbnails(
            pattern.blocks().into_iter().map(|(coord, block)| (coord, thumbnail(&block, colours))),
            sample_grid,
        );
    }
    let mut samples = sample_grid.blank();
    for (coord, block) in pattern.blocks() {
        sample_block(coord, &block, sample_grid, colours, &mut samples);
    }
    samples
}

#[cfg(test)]
mod tests {
    use teralife_core::testing::seeds;

    use super::*;

    #[test]
    fn the_sample_of_a_coloured_square_is_the_tally_of_its_cells() {
        for mut random in seeds(40) {
            let (shift, density) = (random.u32(..=THUMBNAIL_SHIFT), 1.1 * random.f64());
            let sample_grid = SampleGrid { area: block_rect(Point::ZERO).coarse(shift), shift };
            let mut tallies = vec![Tally::default(); sample_grid.area.area() as usize];
            let mut cells = Vec::new();
            for cell in block_rect(Point::ZERO).points() {
                if random.f64() < density {
                    // Close colours make ties likely.
                    let colour = Rgb::new([random.u8(254..), random.u8(..2), random.u8(..)]);
                    tallies[sample_grid.index(cell >> shift)].add(colour, 255);
                    cells.push((cell.x as usize, cell.y as usize, Cell::in_colour(colour)));
                }
            }
            let mut samples = sample_grid.blank();
            sample_block(
                Point::ZERO,
                &Block::from_cells(cells),
                sample_grid,
                &StateColours::two_state(Rgb::RED),
                &mut samples,
            );
            assert!(samples.into_iter().eq(tallies.iter().map(|tally| tally.sample(shift))), "at {shift}");
        }
    }
}

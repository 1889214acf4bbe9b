//! Drawing a tree, at the cost of what is in view and not of what is in the world.

use teralife_core::colour::Rgb;
use teralife_core::forest::{Forest, LEAF_LEVEL, Leaf, Memo, PLANE_LEVEL, Square};
use teralife_core::geometry::Point;
use teralife_core::pattern::{SIDE_SHIFT, block_rect};

use crate::sample::{Sample, SampleGrid, StateColours, THUMBNAIL_SHIFT, sample_block};

/// The samples that every engine gives for these cells, if they all show in `colour`.
pub fn sample_plane(forest: &Forest, plane: Square, sample_grid: SampleGrid, colour: Rgb) -> Vec<Sample> {
    if sample_grid.shift < LEAF_LEVEL {
        return sample_blocks(forest, plane, sample_grid, colour);
    }
    // Other engines add up thumbnails, whose squares are the size of a leaf and are rounded one by one.
    const { assert!(THUMBNAIL_SHIFT == LEAF_LEVEL) };
    let of_leaf =
        |leaf: &Leaf| Sample::of_sum(colour, u128::from(leaf.population()) * 255, LEAF_LEVEL).coverage().into();
    let of_quarters = |_, quarters: [u128; 4]| quarters.iter().sum();
    let mut memo = Memo::default();
    let mut samples = sample_grid.blank();
    // However large the samples are, they meet at the centre of the plane.
    let level = sample_grid.shift.min(PLANE_LEVEL - 1);
    forest.each_in_plane(plane, level, sample_grid.area, |place, square| {
        let coverage = forest.fold(square, &mut memo, &of_leaf, &of_quarters);
        samples[sample_grid.index(place)] = Sample::of_sum(colour, coverage, sample_grid.shift - LEAF_LEVEL);
    });
    samples
}

/// Samples each distinct block once.
fn sample_blocks(forest: &Forest, plane: Square, sample_grid: SampleGrid, colour: Rgb) -> Vec<Sample> {
    let shift = sample_grid.shift;
    let of_block = SampleGrid { area: block_rect(Point::ZERO).coarse(shift), shift };
    let colours = StateColours::two_state(colour);
    let mut done: Memo<Vec<Sample>> = Memo::default();
    let mut samples = sample_grid.blank();
    forest.each_in_plane(plane, SIDE_SHIFT, sample_grid.coords(), |coord, square| {
        let Some(shown) = sample_grid.under(coord) else { return };
        let own = done.entry(square).or_insert_with(|| {
            let mut own = of_block.blank();
            sample_block(Point::ZERO, &forest.block(square, Rgb::BLACK), of_block, &colours, &mut own);
            own
        });
        let width = shown.size().x as usize;
        for y in shown.min.y..shown.max.y {
            let first = shown.min.with_y(y);
            let from = of_block.index(first - (coord << (SIDE_SHIFT - shift)));
            samples[sample_grid.index(first)..][..width].copy_from_slice(&own[from..][..width]);
        }
    });
    samples
}

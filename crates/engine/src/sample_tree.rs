//! Drawing a tree, at the cost of what is in view and not of what is in the world.

use teralife_core::colour::Rgb;
use teralife_core::forest::{Forest, LEAF_LEVEL, Memo, PLANE_LEVEL, Square};
use teralife_core::geometry::Point;
use teralife_core::pattern::{SIDE_SHIFT, block_rect};

use crate::sample::{Sample, SampleGrid, StateColours, THUMBNAIL_SHIFT, sample_block};

/// The sums of red, green and blue, each times a coverage, and then that of the coverages.
type Sums = [u128; 4];

/// The samples that every engine gives for these cells.
pub fn sample_plane(forest: &Forest, plane: Square, sample_grid: SampleGrid, colours: &StateColours) -> Vec<Sample> {
    if sample_grid.shift < LEAF_LEVEL {
        return sample_blocks(forest, plane, sample_grid, colours);
    }
    // Other engines add up thumbnails, whose squares are the size of a leaf and are rounded one by one.
    const { assert!(THUMBNAIL_SHIFT == LEAF_LEVEL) };
    let of_leaf = |leaf: Square| {
        let sample = sample_leaf(forest, leaf, colours);
        weighed(sample.colour(), sample.coverage())
    };
    let of_quarters = |_, quarters: [Sums; 4]| quarters.into_iter().fold(Sums::default(), added);
    let mut memo = Memo::default();
    let mut samples = sample_grid.blank();
    // However large the samples are, they meet at the centre of the plane.
    let level = sample_grid.shift.min(PLANE_LEVEL - 1);
    forest.each_in_plane(plane, level, sample_grid.area, |place, square| {
        let sums = forest.fold(square, &mut memo, &of_leaf, &of_quarters);
        samples[sample_grid.index(place)] = sample_of(sums, sample_grid.shift - LEAF_LEVEL);
    });
    samples
}

fn weighed(colour: Rgb, coverage: u32) -> Sums {
    let [red, green, blue] = colour.channels();
    [red, green, blue, 1].map(|part| u128::from(u32::from(part) * coverage))
}

fn added(first: Sums, second: Sums) -> Sums {
    std::array::from_fn(|part| first[part] + second[part])
}

fn sample_of([red, green, blue, coverage]: Sums, shift: u32) -> Sample {
    Sample::of_sum(Rgb::new([red, green, blue].map(|sum| ((sum + coverage / 2) / coverage) as u8)), coverage, shift)
}

/// The leaf must have cells.
fn sample_leaf(forest: &Forest, leaf: Square, colours: &StateColours) -> Sample {
    if !forest.has_states() {
        return Sample::of_sum(colours.alive(), u128::from(forest.leaves.get(leaf.id).population()) * 255, LEAF_LEVEL);
    }
    let mut sums = Sums::default();
    forest.each_patch(leaf, [0, 0], &mut |_, patch| {
        for &state in patch.as_flattened().iter().filter(|&&state| state != 0) {
            sums = added(sums, weighed(colours.0[usize::from(state)], 255));
        }
    });
    sample_of(sums, LEAF_LEVEL)
}

/// Samples each distinct block once.
fn sample_blocks(forest: &Forest, plane: Square, sample_grid: SampleGrid, colours: &StateColours) -> Vec<Sample> {
    let shift = sample_grid.shift;
    let of_block = SampleGrid { area: block_rect(Point::ZERO).coarse(shift), shift };

    let mut done: Memo<Vec<Sample>> = Memo::default();
    let mut samples = sample_grid.blank();
    forest.each_in_plane(plane, SIDE_SHIFT, sample_grid.coords(), |coord, square| {
        let Some(shown) = sample_grid.under(coord) else { return };
        let own = done.entry(square).or_insert_with(|| {
            let mut own = of_block.blank();
            sample_block(Point::ZERO, &forest.block(square, Rgb::BLACK), of_block, colours, &mut own);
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

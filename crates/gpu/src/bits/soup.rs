//! Making soups on the GPU.

use bytemuck::Zeroable;
use teralife_core::error::Result;
use teralife_core::gradient;
use teralife_core::pattern::block_rect;
use teralife_core::soup::Soup;
use teralife_core::symmetry::Symmetry;
use teralife_engine::tiled::SlotAndCoord;

use super::TILE_SIDE;
use super::program::TileJob;
use super::records::{SoupJob, SoupRecipe, corners};
use super::seam::isometry_number;
use super::transfer::{Listed, Present};
use crate::device::Prelude;

/// A cell of such a soup costs a hundred times a plain one, so a submission takes only this many tiles.
const PATTERNED_AT_ONCE: usize = 256;

/// As `gradient.wgsl` keeps numbers.
fn fixed_point(number: f64) -> u64 {
    (number * (1u64 << 56) as f64) as u64
}

impl Prelude {
    pub(super) fn gradient(&mut self) {
        let numbers = [
            ("SWIRL", gradient::SWIRL),
            ("CONTRAST", gradient::CONTRAST),
            ("DARK_END", 0.5 * gradient::CONTRAST - 0.5),
            ("DETAIL", gradient::DETAIL),
        ];
        for (name, number) in numbers {
            let number = fixed_point(number);
            self.constant(name, format_args!("vec2({}u, {}u)", number as u32, number >> 32));
        }
    }
}

fn recipe(soup: &Soup) -> SoupRecipe {
    let size = soup.whole.size().as_uvec2();
    let bumps = soup.gradient.map(|gradient| gradient.bumps(soup.whole).as_uvec2()).unwrap_or_default();
    let scale = |axis: usize| {
        let cells = u128::from(size[axis].max(1));
        ((u128::from(bumps[axis]) << (57 + cells.ilog2())) / cells) as u64
    };
    let mut recipe = SoupRecipe {
        keys: soup.keys,
        chance: soup.chance,
        patch_shift: soup.patch_shift,
        in_patches: soup.colour.is_none().into(),
        colour: soup.colour.unwrap_or_default().0,
        whole_corner: soup.whole.min.as_uvec2().into(),
        whole_size: size.into(),
        bumps: bumps.into(),
        scales: [scale(0), scale(1)],
        isometries: soup.symmetry.isometries().iter().map(|&isometry| 1 << isometry_number(isometry)).sum(),
        noise_key: soup.noise_key(),
        ..Zeroable::zeroed()
    };
    if let Some(gradient) = soup.gradient.filter(|_| soup.colour.is_none()) {
        recipe.grain_shift = gradient.grain_shift();
        recipe.colour_count = gradient.colours().len() as u32;
        for (place, colour) in recipe.colours.iter_mut().zip(gradient.colours()) {
            *place = colour.0;
        }
    }
    recipe
}

impl Present<'_> {
    /// Fills empty tiles. Gives those that the host must make: all of a soup of mixed states, and those where the GPU
    /// cannot be sure of the same result.
    pub async fn fill_random(self, soup: &Soup, tiles: &[SlotAndCoord]) -> Result<Vec<SlotAndCoord>> {
        let gpu = self.bit_tiles.gpu();
        let recipe = recipe(soup);
        let has_palette = recipe.colour_count > 0 && self.bit_tiles.cell_format.has_colours();
        let is_patterned = soup.symmetry != Symmetry::C1 || has_palette;
        let is_out_of_reach = !soup.whole.encloses(soup.area) || soup.whole.size().max_element() > i32::MAX.into();
        if soup.last_state > 1 || (is_patterned && is_out_of_reach) {
            return Ok(tiles.into());
        }
        let (job, at_once) =
            if is_patterned { (TileJob::PatternedSoup, PATTERNED_AT_ONCE) } else { (TileJob::Soup, usize::MAX) };
        self.bit_tiles.kernels.prepare_in_browser([self.program(job)]).await?;
        let recipe = gpu.buffer_from("soup recipe", &[recipe]);
        let job_of = |&Listed { position, slot }: &Listed| {
            let tile = block_rect(tiles[position].1);
            let part = soup.area.overlap(tile).map_or([0; 4], |part| corners(part.moved(-tile.min)));
            SoupJob { part, corner: tile.min.as_uvec2().into(), slot, padding: 0 }
        };

        let mut doubtful = Vec::new();
        for (page, listed) in self.by_page(tiles.iter().map(|tile| tile.0)) {
            for listed in listed.chunks(at_once) {
                let jobs: Vec<SoupJob> = listed.iter().map(job_of).collect();
                let doubts = gpu.storage("doubts", jobs.len() * size_of::<u32>());
                let mut submission = self.bit_tiles.submission("soup");
                let others = [recipe.as_entire_binding(), doubts.as_entire_binding()];
                let target = (page, self.other_parity());
                self.bit_tiles.record_jobs(&mut submission, self.program(job), target, &jobs, TILE_SIDE, &others);
                let take_doubts = |doubts: &[u32]| {
                    let marked = listed.iter().zip(doubts).filter(|&(_, &doubt)| doubt != 0);
                    doubtful.extend(marked.map(|(tile, _)| tiles[tile.position]));
                };
                submission.read(&doubts, take_doubts).await?;
            }
        }
        Ok(doubtful)
    }
}

//! Drawing a rule file's icons over a shaded picture. States can share a colour, so this reads the cells themselves.

use glam::{DVec2, dvec2};
use teralife_core::error::Result;
use teralife_core::rule::Rule;
use teralife_world::World;

use super::{Pixel, Renderer, Viewport};

/// Icons show from this many pixels a cell.
const SMALLEST_CELL: f64 = 7.0;
/// A pixel is the mean of the icon at these places in it.
const PROBES: [f64; 3] = [1.0 / 6.0, 0.5, 5.0 / 6.0];

impl Renderer {
    pub fn draws_icons(&self, rule: &Rule, viewport: Viewport) -> bool {
        self.shows_icons
            && self.comparison.is_none()
            && rule.icons().is_some()
            && viewport.scale() >= SMALLEST_CELL
            && viewport.is_upright()
    }

    /// `pixels` are whole rows from the row `top`.
    pub async fn add_icons(&self, world: &mut World, viewport: Viewport, top: u32, pixels: &mut [Pixel]) -> Result<()> {
        let rule = world.rule().clone();
        let Some(icons) = rule.icons().filter(|_| self.draws_icons(&rule, viewport)) else { return Ok(()) };
        let Viewport { side, offset, size, .. } = viewport;
        let (icons, colours) = (icons.for_side(side), self.palette.states(&rule));
        let rows = top..top + pixels.len() as u32 / size.x;
        let ground = self.backgrounds()[0];

        for (cell, found) in world.cells(Some(viewport.samples_under(rows.clone()).area)).await?.cells() {
            let corner = (cell - viewport.corner()).as_dvec2() * side - offset;
            let [first, end] = [corner, corner + side].map(|edge| edge.round().as_uvec2());
            for y in first.y.max(rows.start)..end.y.min(rows.end) {
                for x in first.x..end.x.min(size.x) {
                    let start = dvec2(x.into(), y.into()) - corner;
                    let probes = PROBES.iter().flat_map(|&down| PROBES.map(|across| DVec2::new(across, down)));
                    let seen = probes.map(|probe| {
                        let (colour, opacity) = icons.at(found.state, (start + probe) / side, colours.of_cell(found));
                        (colour.channels(), opacity)
                    });
                    pixels[((y - top) * size.x + x) as usize] = over(seen, ground);
                }
            }
        }
        Ok(())
    }
}

/// The mean of some colours, each with its opacity, over a ground that may be transparent.
fn over(colours: impl Iterator<Item = ([u8; 3], u8)>, ground: Pixel) -> Pixel {
    let (mut sums, mut weight, mut count) = ([0u32; 3], 0, 0);
    for (colour, opacity) in colours {
        let [front, back] = [u32::from(opacity) * 255, u32::from(u8::MAX - opacity) * u32::from(ground[3])];
        for channel in 0..3 {
            sums[channel] += u32::from(colour[channel]) * front + u32::from(ground[channel]) * back;
        }
        weight += front + back;
        count += 255;
    }
    let [red, green, blue] = sums.map(|sum| ((sum + weight / 2) / weight.max(1)) as u8);
    [red, green, blue, (weight / count) as u8]
}

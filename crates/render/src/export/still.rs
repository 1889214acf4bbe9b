//! A picture of any size, drawn in strips, and streamed to a PNG.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use glam::UVec2;
use teralife_core::colour::Rgb;
use teralife_core::cpu::Cpu;
use teralife_core::error::Result;
use teralife_core::geometry::{Lattice, Point, Rect};
use teralife_core::memory::Claim;
use teralife_engine::{EngineKind, Sample, SampleGrid};
use teralife_format::png::{self, Legend, Polygons};
use teralife_world::World;

use super::write_file;
use crate::view::{Meter, Pixel, Renderer, Shading, Trails, Viewport};

/// Samples are taken in pieces, which every adapter allows and a nearly full one has room for.
const PIECE_SIDE: i64 = 8192;
const PIECE_SAMPLES: i64 = 1 << 20;
/// The CPU engine gives this many at once, which saves copying them.
const CPU_PIECE_SAMPLES: u64 = 1 << 23;
/// About how many pixels or samples a strip has. More are faster in a wide picture, if there is memory.
const STRIP_PIXELS: RangeInclusive<u64> = 1 << 19..=1 << 22;
/// Each pixel of a strip is held with a sample.
const STRIP_PIXEL_BYTES: u64 = 8;
/// Up to this many samples are kept from metering them to shading them, and not taken twice.
const MOST_KEPT_SAMPLES: u64 = 1 << 24;
/// A smaller picture is shaded sooner than threads start. Of a larger one, each takes so many rows at a time.
const FEWEST_SHARED_PIXELS: u64 = 1 << 18;
const ROWS_A_TURN: usize = 32;

pub fn legend(world: &World, renderer: &Renderer, viewport: Viewport) -> Legend {
    let mut dead = renderer.backgrounds().to_vec();
    dead.dedup();
    // Cells that truly have the alive colour cannot be told from black ones, and the scheme says which are likelier.
    let alive = renderer.palette.alive.rgba();
    let [red, green, blue] = world.colouring().inserted(world.generation()).channels();
    let ink = (!world.cell_format().has_colours() || [red, green, blue, 255] != alive).then_some(alive);
    let has_plain_cells = renderer.trails.is_none()
        && renderer.captions.is_empty()
        && renderer.comparison.is_none()
        && !renderer.draws_icons(world.rule(), viewport)
        && renderer.look.is_plain(viewport.scale())
        && viewport.angle == 0.0;
    let shows_squares = has_plain_cells && viewport.sample_grid.shift == 0 && viewport.is_sharp();
    let mut legend = Legend::new(shows_squares.then_some(viewport.side as u32), viewport.corner(), dead, ink);
    let Viewport { lattice, side: scale, offset, .. } = viewport;
    legend.polygons = (has_plain_cells && lattice != Lattice::Square).then_some(Polygons { lattice, scale, offset });
    for &colour in &renderer.palette.states(world.rule()).0[2..world.rule().states().into()] {
        let [red, green, blue] = colour.channels();
        legend.states.push(if colour == Rgb::BLACK {
            renderer.palette.black_sample()
        } else {
            [red, green, blue, 255]
        });
    }
    legend
}

/// Rectangles that cover `area`, from the top.
fn pieces(area: Rect) -> impl Iterator<Item = Rect> {
    let width = area.size().x.min(PIECE_SIDE);
    let size = Point::new(width, (PIECE_SAMPLES / width).min(PIECE_SIDE));
    let places = Rect::at(Point::ZERO, (area.size() + size - 1) / size).points();
    places.filter_map(move |place| Rect::at(area.min + place * size, size).overlap(area))
}

async fn sample(world: &mut World, renderer: &Renderer, sample_grid: SampleGrid) -> Result<Vec<Sample>> {
    if world.backend().kind() == EngineKind::Cpu && sample_grid.area.area() <= CPU_PIECE_SAMPLES {
        return renderer.sample(world, sample_grid).await?.into_host().await;
    }
    let mut samples = sample_grid.blank();
    for area in pieces(sample_grid.area) {
        world.task().progress.check()?;
        let piece = renderer.sample(world, SampleGrid { area, ..sample_grid }).await?;
        for (y, row) in (area.min.y..).zip(piece.into_host().await?.chunks(area.width() as usize)) {
            samples[sample_grid.index(area.min.with_y(y))..][..row.len()].copy_from_slice(row);
        }
    }
    Ok(samples)
}

/// Leaves out the margins that a picture of another shape has around the grid.
fn on_grid(world: &World, renderer: &Renderer, sample_grid: SampleGrid) -> SampleGrid {
    // A world that it is compared with may have another grid.
    let area = world
        .grid()
        .finite_rect()
        .filter(|_| renderer.comparison.is_none())
        .and_then(|grid| grid.coarse(sample_grid.shift).overlap(sample_grid.area));
    SampleGrid { area: area.unwrap_or(sample_grid.area), ..sample_grid }
}

/// All the samples of a picture.
struct Kept {
    samples: Vec<Sample>,
    sample_grid: SampleGrid,
    _claim: Claim,
}

/// Gets the renderer ready for a picture. Gives its samples, if they had to be taken and can be kept.
async fn prepare(world: &mut World, renderer: &mut Renderer, viewport: Viewport) -> Result<Option<Kept>> {
    // A strip of a turned picture would need most of the samples.
    let needs_all = renderer.has_memory() || viewport.angle != 0.0;
    if !needs_all && !renderer.exposure.needs_meter(viewport) {
        return Ok(None);
    }
    let sample_grid =
        if renderer.has_memory() { viewport.sample_grid } else { on_grid(world, renderer, viewport.sample_grid) };
    let count = sample_grid.area.area();
    let each = size_of::<Sample>() as u64 + if renderer.trails.is_some() { Trails::SAMPLE_BYTES } else { 0 };
    let claim = world.task().ledger.claim(count, each, "the picture");
    if needs_all || (claim.is_ok() && count <= MOST_KEPT_SAMPLES) {
        let claim = claim?;
        let mut samples = sample(world, renderer, sample_grid).await?;
        renderer.prepare(&mut samples, viewport, world.generation()).await;
        return Ok(Some(Kept { samples, sample_grid, _claim: claim }));
    }
    drop(claim);
    let mut meter = Meter::default();
    for area in pieces(sample_grid.area) {
        world.task().progress.check()?;
        meter.add(&sample(world, renderer, SampleGrid { area, ..sample_grid }).await?);
    }
    renderer.exposure.adapt(&meter, world.generation());
    Ok(None)
}

/// The picture from the top, in strips of whole rows. Its pixels do not depend on how it is cut.
pub async fn each_strip(
    world: &mut World,
    renderer: &mut Renderer,
    viewport: Viewport,
    mut take: impl FnMut(Vec<u8>) -> Result<()>,
) -> Result<()> {
    let kept = prepare(world, renderer, viewport).await?;
    let room = (world.task().ledger.free() / STRIP_PIXEL_BYTES).clamp(*STRIP_PIXELS.start(), *STRIP_PIXELS.end());
    let pixels_a_sample = if kept.is_some() { 1.0 } else { viewport.side.min(1.0).powi(2) };
    let height = ((room as f64 * pixels_a_sample) as u32 / viewport.size.x).max(1);
    let tops = (0..viewport.size.y).step_by(height as usize);
    let cpu =
        if viewport.size.as_u64vec2().element_product() >= FEWEST_SHARED_PIXELS { world.backend().cpu() } else { None };
    let strips = Strips { renderer, shading: Shading::new(renderer, viewport), viewport, height, kept, cpu };

    // The glow comes from the whole picture, so one that is too large to keep is shaded twice.
    let (mut glow, mut shaded) = (renderer.glow(viewport), Vec::new());
    if let Some(glow) = &mut glow {
        for top in tops.clone() {
            let strip = strips.shade(world, top).await?;
            glow.gather(top, &strip);
            let claim = world.task().ledger.claim(strip.len() as u64, size_of::<Pixel>() as u64, "the picture");
            let is_small = viewport.size.as_u64vec2().element_product() <= MOST_KEPT_SAMPLES;
            shaded.push(claim.ok().filter(|_| is_small).map(|claim| (strip, claim)));
        }
        glow.spread();
    }
    let mut shaded = shaded.into_iter();
    for top in tops {
        let mut strip = match shaded.next().flatten() {
            Some((strip, _)) => strip,
            None => strips.shade(world, top).await?,
        };
        if let Some(glow) = &glow {
            strips.share(top, &mut strip, |top, pixels| glow.add_to(top, pixels)).await;
        }
        renderer.add_captions(viewport.size.x, top, &mut strip);
        take(strip.into_flattened())?;
    }
    Ok(())
}

struct Strips<'a> {
    renderer: &'a Renderer,
    shading: Shading<'a>,
    viewport: Viewport,
    height: u32,
    kept: Option<Kept>,
    cpu: Option<Arc<Cpu>>,
}

impl Strips<'_> {
    async fn shade(&self, world: &mut World, top: u32) -> Result<Vec<Pixel>> {
        let size = self.viewport.size;
        world.task().progress.report(top.into(), size.y.into())?;
        let rows = top..size.y.min(top + self.height);
        let taken;
        let (samples, sampled) = if let Some(kept) = &self.kept {
            (&kept.samples, kept.sample_grid)
        } else {
            let sampled = on_grid(world, self.renderer, self.viewport.samples_under(rows.clone()));
            taken = sample(world, self.renderer, sampled).await?;
            (&taken, sampled)
        };
        let (mut strip, shading) = (bytemuck::zeroed_vec::<Pixel>(rows.len() * size.x as usize), &self.shading);
        self.share(top, &mut strip, |top, pixels| shading.shade(top, pixels, samples, sampled)).await;
        self.renderer.add_icons(world, self.viewport, top, &mut strip).await?;
        Ok(strip)
    }

    /// Has the threads work on some rows each. `work` gets the first of those.
    async fn share(&self, top: u32, strip: &mut [Pixel], work: impl Fn(u32, &mut [Pixel]) + Sync) {
        let Some(cpu) = &self.cpu else { return work(top, strip) };
        let turns = strip.chunks_mut(ROWS_A_TURN * self.viewport.size.x as usize).enumerate();
        cpu.share(turns, |(turn, pixels)| work(top + (turn * ROWS_A_TURN) as u32, pixels)).await;
    }
}

fn png_writer<W: Write>(
    file: W,
    world: &World,
    renderer: &Renderer,
    size: UVec2,
    legend: Legend,
) -> Result<::png::Writer<W>> {
    const METRES_AN_INCH: f64 = 0.0254;
    let mut encoder = png::encoder(file, size, &world.header(), legend)?;
    let a_metre = renderer.dpi.map(|dpi| (f64::from(dpi) / METRES_AN_INCH).round() as u32);
    encoder.set_pixel_dims(a_metre.map(|pixels| ::png::PixelDimensions {
        xppu: pixels,
        yppu: pixels,
        unit: ::png::Unit::Meter,
    }));
    encoder.write_header().map_err(png::failed)
}

pub async fn write_png(world: &mut World, renderer: &mut Renderer, viewport: Viewport, path: &Path) -> Result<()> {
    write_file(path, world.task().progress.cancel.clone(), async |file| {
        let mut writer = png_writer(file, world, renderer, viewport.size, legend(world, renderer, viewport))?;
        let mut rows = writer.stream_writer_with_size(1 << 16).map_err(png::failed)?;
        each_strip(world, renderer, viewport, |strip| Ok(rows.write_all(&strip)?)).await?;
        rows.finish().and_then(|()| writer.finish()).map_err(png::failed)
    })
    .await
}

/// Writes a frame from between two generations. Its legend says that its pixels are no cells.
pub async fn write_faded_png(
    world: &World,
    renderer: &Renderer,
    viewport: Viewport,
    pixels: &[u8],
    path: &Path,
) -> Result<()> {
    write_file(path, world.task().progress.cancel.clone(), async |file| {
        let legend = Legend::new(None, viewport.corner(), renderer.backgrounds().to_vec(), None);
        let mut writer = png_writer(file, world, renderer, viewport.size, legend)?;
        writer.write_image_data(pixels).and_then(|()| writer.finish()).map_err(png::failed)
    })
    .await
}

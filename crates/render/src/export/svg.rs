//! A picture for print, with a shape for each run of cells.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write;
use std::path::Path;

use glam::DVec2;
use teralife_core::colour::Rgb;
use teralife_core::count::grouped;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Lattice, Point, Rect};
use teralife_core::pattern::{Cell, Pattern};
use teralife_world::World;

use super::write_file;
use crate::view::{Caption, CellShape, Paint, Renderer, Viewport};

/// Programs that draw SVG crawl on more.
const MOST_CELLS: u64 = 1_000_000;

pub async fn write_svg(world: &mut World, renderer: &Renderer, viewport: Viewport, path: &Path) -> Result<()> {
    if renderer.comparison.is_some() {
        refuse!("an .svg cannot show a comparison; a .png can");
    }
    let samples = viewport.sample_grid;
    let in_cells = |corner: Point| corner.saturating_mul(Point::splat(1 << samples.shift));
    let area = Rect::new(in_cells(samples.area.min), in_cells(samples.area.max)).overlap(Rect::EVERYWHERE);
    let mut cells = Pattern::default();
    if let Some(area) = area {
        let _claim = world.task().ledger.claim(world.bytes_of_copy(Some(area)), 1, "the picture")?;
        cells = world.cells(Some(area)).await?;
    }
    if cells.cell_count() > MOST_CELLS {
        let (count, most) = (grouped(cells.cell_count().into()), grouped(MOST_CELLS.into()));
        refuse!("an .svg holds up to {most} cells, and this one would have {count}; choose a --region, or a .png");
    }
    let state_colours = renderer.palette.states(world.rule()).0;
    let paint_of = |cell: Cell| match state_colours.get(usize::from(cell.state)).filter(|_| cell.state > 1) {
        Some(&colour) => Paint::from(colour),
        None if cell.colour == Rgb::BLACK => renderer.palette.alive,
        None => cell.colour.into(),
    };
    let outlines = outlines(&cells, viewport, renderer.look.cells, |cell| paint_of(cell).rgba());

    let size = viewport.size.as_dvec2();
    let length = |pixels: f64| renderer.dpi.map_or(pixels.to_string(), |dpi| format!("{}in", pixels / f64::from(dpi)));
    let (matrix, shift) = (
        (viewport.to_screen() * viewport.scale()).to_cols_array().map(|entry| entry.to_string()).join(" "),
        DVec2::ZERO - viewport.offset,
    );
    write_file(path, world.task().progress.cancel.clone(), async |file| {
        let (width, height) = (length(size.x), length(size.y));
        write!(file, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}""#)?;
        writeln!(file, r#" viewBox="0 0 {} {}">"#, size.x, size.y)?;
        writeln!(file, r#"<rect width="100%" height="100%" fill="{}"/>"#, fill(renderer.palette.dead.rgba()))?;
        writeln!(file, r#"<g transform="matrix({matrix} {} {})">"#, shift.x, shift.y)?;
        for (colour, outline) in outlines {
            writeln!(file, r#"<path fill="{}" d="{outline}"/>"#, fill(colour))?;
        }
        writeln!(file, "</g>")?;
        for caption in &renderer.captions {
            write_caption(file, caption, caption.colours(renderer.palette)[0])?;
        }
        Ok(writeln!(file, "</svg>")?)
    })
    .await
}

/// Its letters are those of the program that shows it, so all its lines are centred.
fn write_caption(file: &mut impl Write, caption: &Caption, ink: [u8; 4]) -> std::io::Result<()> {
    let Caption { text, pixel: DVec2 { x, y }, size, angle, opacity, .. } = caption;
    write!(
        file,
        r#"<g transform="translate({x:.2} {y:.2}) rotate({angle:.2})" fill="{}" opacity="{opacity:.2}""#,
        fill(ink)
    )?;
    writeln!(file, r#" font-family="Ubuntu, sans-serif" font-size="{size:.2}" text-anchor="middle">"#)?;
    for (row, line) in (0u32..).zip(text.lines()) {
        let baseline = (Caption::BASELINE + f64::from(row) * Caption::LEADING) * size;
        // XML has no place for these two.
        let line = line.replace(['\u{fffe}', '\u{ffff}'], "");
        writeln!(file, r#"<text y="{baseline:.2}">{}</text>"#, html_escape::encode_text(&line))?;
    }
    writeln!(file, "</g>")
}

fn fill([red, green, blue, alpha]: [u8; 4]) -> String {
    if alpha == 0 { "none".into() } else { Rgb::new([red, green, blue]).hex() }
}

/// One path for each colour, so that no seam shows between its cells. Places are in cells from the picture's corner.
fn outlines(
    cells: &Pattern,
    viewport: Viewport,
    shape: CellShape,
    colour_of: impl Fn(Cell) -> [u8; 4],
) -> BTreeMap<[u8; 4], String> {
    let mut coloured: Vec<(Point, [u8; 4])> = cells.cells().map(|(place, cell)| (place, colour_of(cell))).collect();
    coloured.sort_unstable_by_key(|&(place, _)| (place.y, place.x));
    let is_square = viewport.lattice == Lattice::Square;
    let mut outlines = BTreeMap::<_, String>::new();
    for run in
        coloured.chunk_by(|one, next| is_square && shape == CellShape::Square && (one.0 + Point::X, one.1) == *next)
    {
        let (first, colour) = run[0];
        let (outline, Point { x, y }) = (outlines.entry(colour).or_default(), first - viewport.corner());
        if is_square {
            // These two have the gap that a large cell has in a PNG.
            _ = match shape {
                CellShape::Square => write!(outline, "M{x} {y}h{0}v1h-{0}z", run.len()),
                CellShape::Gap => write!(outline, "M{x} {y}m.125 .125h.875v.875h-.875z"),
                CellShape::Round => {
                    write!(outline, "M{x} {y}m.125 .5625a.4375 .4375 0 0 0 .875 0a.4375 .4375 0 0 0-.875 0z")
                }
            };
        } else {
            outline.push('M');
            for corner in viewport.lattice.corners(first) {
                _ = write!(outline, "{:.3} {:.3} ", x as f64 + corner.x, y as f64 + corner.y);
            }
            outline.push('z');
        }
    }
    outlines
}

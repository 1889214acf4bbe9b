//! Cells to and from arrays that have a place for each, row by row.

use fearless_simd::{Level, dispatch};
use pollster::FutureExt;
use teralife_core::colour::Rgb;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect, TileCoord};
use teralife_core::pattern::{Block, Cell, SIDE, SIDE_SHIFT, StateRow, block_rect, pack_row};
use teralife_world::World;

pub struct Array<'a> {
    area: Rect,
    states: &'a [u8],
    colours: Option<&'a [[u8; 3]]>,
}

fn check_length(area: Rect, length: usize, what: &str) -> Result<()> {
    if length as u64 != area.area() {
        refuse!("{}×{} cells need {} {what}, not {length}", area.width(), area.height(), area.area());
    }
    Ok(())
}

/// A cell's place in an array of `area`.
fn index(area: Rect, cell: Point) -> usize {
    ((cell.y - area.min.y) * area.size().x + cell.x - area.min.x) as usize
}

impl<'a> Array<'a> {
    pub fn new(area: Rect, states: &'a [u8], colours: Option<&'a [[u8; 3]]>) -> Result<Self> {
        check_length(area, states.len(), "states")?;
        check_length(area, colours.map_or(states.len(), <[_]>::len), "colours")?;
        Ok(Self { area, states, colours })
    }

    /// Puts its cells into a world that has none.
    pub fn fill(&self, world: &mut World) -> Result<()> {
        let rule = &world.rule().clone();
        if !rule.allows_colours() && self.colours.is_some() {
            refuse!("cells under {rule} have no colours of their own");
        }
        if rule.states() > 2
            && let Some(place) = self.states.iter().position(|&state| state > rule.last_state())
        {
            let (y, x) = (place as u64 / self.area.width(), place as u64 % self.area.width());
            let last = rule.last_state();
            refuse!("the value in row {y}, column {x} is not one of the rule's states, which go from 0 to {last}");
        }
        if self.states.is_empty() {
            return Ok(());
        }
        let inserted = world.colouring().inserted(0);
        let progress = world.task().progress.clone();
        let coords = self.area.coarse(SIDE_SHIFT);
        let band = |y: i64| dispatch!(Level::new(), _ => self.shapes_in(Rect::new(coords.min.with_y(y), coords.max.with_y(y + 1))));
        let blocks = (coords.min.y..coords.max.y).flat_map(band).map(|(coord, mut block)| {
            progress.check()?;
            let place = |x: usize, y: usize| index(self.area, block_rect(coord).min + Point::new(x as i64, y as i64));
            match self.colours {
                Some(colours) => block = painted(&block, |x, y| Cell::in_colour(Rgb::new(colours[place(x, y)]))),
                None if rule.states() > 2 => block = painted(&block, |x, y| Cell::in_state(self.states[place(x, y)])),
                None => block.paint(inserted),
            }
            Ok((coord, block))
        });
        match world.fill(blocks).block_on()? {
            Some(bounds) if world.grid() != Grid::Open => world.grid().admit(bounds),
            _ => Ok(()),
        }
    }

    /// The blocks of one row of them, in black. They are made together, so that the array is read in order.
    #[inline(always)]
    fn shapes_in(&self, coords: Rect) -> Vec<(TileCoord, Block)> {
        let mut blocks = Vec::from_iter(coords.points().map(|coord| (coord, Block::default())));
        let top = block_rect(coords.min).min.y;
        for y in top.max(self.area.min.y)..(top + SIDE as i64).min(self.area.max.y) {
            let mut rest = &self.states[index(self.area, self.area.min.with_y(y))..][..self.area.width() as usize];
            let mut left = self.area.min.x.rem_euclid(SIDE as i64) as usize;
            for (_, block) in &mut blocks {
                let given;
                (given, rest) = rest.split_at(rest.len().min(SIDE - left));
                let row = if let Ok(states) = given.try_into() {
                    pack_row(states)
                } else {
                    let mut states: StateRow = [0; SIDE];
                    states[left..][..given.len()].copy_from_slice(given);
                    pack_row(&states)
                };
                block.add_plain((y - top) as usize, row);
                left = 0;
            }
        }
        blocks
    }
}

fn painted(shape: &Block, cell_at: impl Fn(usize, usize) -> Cell) -> Block {
    Block::from_cells(shape.cells().map(|(x, y, _)| (x, y, cell_at(x, y))))
}

#[inline(always)]
fn unpack_block(coord: TileCoord, block: &Block, area: Rect, states: &mut [u8]) {
    let whole = block_rect(coord);
    let Some(part) = whole.overlap(area) else { return };
    let width = part.width() as usize;
    for y in part.min.y..part.max.y {
        let row = block.state_row((y - whole.min.y) as usize);
        let wanted = &row[(part.min.x - whole.min.x) as usize..][..width];
        states[index(area, part.min.with_y(y))..][..width].copy_from_slice(wanted);
    }
}

fn write_colours(coord: TileCoord, block: &Block, area: Rect, colours: &mut [[u8; 3]]) {
    for (x, y, cell) in block.cells() {
        let point = block_rect(coord).min + Point::new(x as i64, y as i64);
        if area.contains(point) {
            colours[index(area, point)] = cell.colour.channels();
        }
    }
}

/// Arrays.
impl super::World {
    /// Fills `states` with those of the cells in `area`, row by row from the top. It must have a place for each.
    pub fn read_states(&mut self, area: Rect, states: &mut [u8]) -> Result<()> {
        check_length(area, states.len(), "states")?;
        self.erase(states)?;
        self.each_block(area, |coord, block| dispatch!(Level::new(), _ => unpack_block(coord, block, area, states)))
    }

    /// The same for their red, green and blue. Dead cells, and all cells of a world without colours, are black.
    pub fn read_colours(&mut self, area: Rect, colours: &mut [[u8; 3]]) -> Result<()> {
        check_length(area, colours.len(), "colours")?;
        self.erase(colours.as_flattened_mut())?;
        if !self.0.cell_format().has_colours() {
            return Ok(());
        }
        self.each_block(area, |coord, block| write_colours(coord, block, area, colours))
    }

    /// The first touch of a fresh array's gigabytes takes seconds, so that gives way to a stop.
    fn erase(&self, bytes: &mut [u8]) -> Result<()> {
        for part in bytes.chunks_mut(1 << 24) {
            self.0.task().progress.check()?;
            part.fill(0);
        }
        Ok(())
    }

    fn each_block(&mut self, area: Rect, mut visit: impl FnMut(TileCoord, &Block)) -> Result<()> {
        let coords = if area.area() == 0 { Vec::new() } else { self.0.occupied(Some(area)) };
        let visit = |coord: TileCoord, block: Block| {
            visit(coord, &block);
            Ok(())
        };
        self.0.read_each(&coords, visit).block_on()
    }
}

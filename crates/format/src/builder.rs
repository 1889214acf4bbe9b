//! Collecting the cells of a file, within the memory limit.

use teralife_core::colour::Rgb;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{FARTHEST, Point, Rect, TileCoord};
use teralife_core::memory::Claim;
use teralife_core::pattern::{Block, BlockMap, Cell, CellFormat, Pattern, Run, SIDE};
use teralife_core::task::Task;

const RUNS_BETWEEN_REPORTS: u32 = 1 << 16;
const CELLS_BETWEEN_REPORTS: i64 = 1 << 12;

/// Refuses a pattern that no engine could hold, even with the memory all to itself.
pub fn check_size(task: &Task, blocks: u64) -> Result<()> {
    // An engine keeps two generations of each block.
    let needed = CellFormat::Plain.bytes(blocks, 0).saturating_mul(2);
    let allowed = task.ledger.limit();
    if needed > allowed { Err(Error::TooLarge { what: "the pattern".into(), needed, allowed }) } else { Ok(()) }
}

/// Collects blocks for as long as they fit. Whoever keeps the pattern claims its memory from then on.
pub fn collect_blocks(blocks: impl Iterator<Item = Result<(TileCoord, Block)>>, task: &Task) -> Result<Pattern> {
    let mut claim = task.ledger.empty_claim();
    let claimed = |item: Result<(TileCoord, Block)>| {
        let (coord, block) = item?;
        claim.resize(claim.bytes() + block.bytes(), 1, "the pattern")?;
        Ok((coord, block))
    };
    blocks.map(claimed).collect()
}

/// The live cells of an area that is given cell by cell, for as long as they fit.
pub fn collect_cells(area: Rect, cell_at: impl Fn(Point) -> Option<Cell>, task: &Task) -> Result<Pattern> {
    let mut blocks = BlockMap::default();
    let mut claim = task.ledger.empty_claim();
    let mut population = 0;
    let mut last_state = 1;
    let mut cell_format = CellFormat::Plain;
    for cell in area.points() {
        if (cell.x - area.min.x) % CELLS_BETWEEN_REPORTS == 0 {
            task.progress.report((cell.y - area.min.y) as u64, area.height())?;
            check_size(task, blocks.block_count())?;
            // A block's list of colours grows to up to twice its length.
            claim.resize(cell_format.bytes(blocks.block_count(), 2 * population), 1, "the pattern")?;
        }
        if let Some(found) = cell_at(cell) {
            last_state = last_state.max(found.state);
            if found.colour != Rgb::BLACK {
                cell_format = CellFormat::Coloured;
            } else if last_state > 1 {
                cell_format = CellFormat::States(last_state);
            }
            blocks.set(cell, found);
            population += 1;
        }
    }
    Ok(blocks.into())
}

pub struct PatternBuilder<'a> {
    blocks: BlockMap,
    task: &'a Task,
    claim: Claim,
    /// The planes of state that the blocks have besides their first.
    state_planes: u64,
    lines: u64,
    runs: u32,
}

impl<'a> PatternBuilder<'a> {
    /// Makes one for the cells that `text` will give.
    pub fn new(text: &str, task: &'a Task) -> Self {
        let lines = text.bytes().filter(|&byte| byte == b'\n').count() as u64;
        Self { blocks: BlockMap::default(), task, claim: task.ledger.empty_claim(), state_planes: 0, lines, runs: 0 }
    }

    /// Whoever keeps the pattern claims its memory from now on.
    pub fn finish(self) -> Pattern {
        self.blocks.into()
    }

    /// Adds a run of live cells that `line` gives.
    #[inline]
    pub fn add(&mut self, line: usize, start: Point, length: i64) -> Result<()> {
        self.add_state(line, start, length, 1)
    }

    /// The same in any state but 0. Then runs must come in reading order.
    #[inline]
    pub fn add_state(&mut self, line: usize, start: Point, length: i64, state: u8) -> Result<()> {
        if !Rect::EVERYWHERE.contains(start) || length > FARTHEST - start.x {
            return Err(Error::syntax(line, "coordinates are limited to ±2^60"));
        }
        let new_blocks = length as u64 / SIDE as u64;
        let bytes = CellFormat::Plain
            .bytes(self.blocks.block_count() + self.state_planes, 0)
            .saturating_add(CellFormat::up_to(state).bytes(new_blocks, 0));
        self.runs = self.runs.wrapping_add(1);
        if bytes > self.claim.bytes() || self.runs.is_multiple_of(RUNS_BETWEEN_REPORTS) {
            self.make_room(line, self.blocks.block_count() + new_blocks, bytes)?;
        }
        self.state_planes += self.blocks.add_run(Run { start, length }, Cell::in_state(state));
        Ok(())
    }

    #[cold]
    fn make_room(&mut self, line: usize, blocks: u64, bytes: u64) -> Result<()> {
        self.task.progress.report(line as u64, self.lines)?;
        check_size(self.task, blocks)
            .and_then(|()| self.claim.resize(bytes, 1, "the pattern"))
            .map_err(|error| error.on_line(line))
    }
}

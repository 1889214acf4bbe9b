//! The reference engine: a hash map of cells, stepped by the definition of each rule.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use rustc_hash::{FxHashMap, FxHashSet};
use teralife_core::colour::Rgb;
use teralife_core::cpu::Cpu;
use teralife_core::digest::{Digest, Stats};
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Axis, Grid, Isometry, Point, Rect, TileCoord};
use teralife_core::memory::{Claim, Ledger};
use teralife_core::pattern::{Block, Cell, CellFormat, Pattern, SIDE_SHIFT, block_rect};
use teralife_core::rule::{Fates, Rule, TwoStateRule, investigator, marks};
use teralife_core::task::{Stop, Task};

use super::sample::sample_pattern;
use super::{
    Backend, Edit, Engine, EngineConfig, EngineKind, SampleGrid, Samples, StateColours, Status, StepParams, blocks,
};

/// A live cell's share of the two maps of cells and the set of those near them, with their slack.
const CELL_BYTES: u64 = 256;

pub struct ReferenceBackend;

impl Backend for ReferenceBackend {
    fn kind(&self) -> EngineKind {
        EngineKind::Reference
    }

    fn new_engine(&self, config: EngineConfig, _: &Rule, ledger: &Ledger) -> Result<Box<dyn Engine>> {
        Ok(Box::new(Reference::new(config, ledger)))
    }

    fn cpu(&self) -> Option<Arc<Cpu>> {
        None
    }
}

impl fmt::Display for ReferenceBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("reference")
    }
}

struct Reference {
    config: EngineConfig,
    params: StepParams,
    generation: u64,
    cells: FxHashMap<Point, Cell>,
    updates: u64,
    claim: Claim,
}

impl Reference {
    fn new(config: EngineConfig, ledger: &Ledger) -> Self {
        Self {
            config,
            params: StepParams::default(),
            generation: 0,
            cells: FxHashMap::default(),
            updates: 0,
            claim: ledger.empty_claim(),
        }
    }

    /// The cell of the grid that a point on it or just beyond its edge stands for.
    fn cell_at(&self, point: Point) -> Option<Point> {
        let Some(grid) = self.config.grid.rect().filter(|grid| !grid.contains(point)) else { return Some(point) };
        let size = grid.size();
        let Point { x, y } = point - grid.min;
        let last = size - 1;
        // -1, 0 or 1 each way.
        let beyond = Point::new(x, y).div_euclid(size);
        let (x, y) = match self.config.grid {
            Grid::Open | Grid::Closed(_) => return None,
            Grid::Shifted { along: Axis::X, shift, .. } => (x + beyond.y * shift, y),
            Grid::Shifted { along: Axis::Y, shift, .. } => (x, y + beyond.x * shift),
            Grid::Klein { twisted: Axis::X, is_shifted, .. } if beyond.y != 0 => {
                (last.x - x - i64::from(is_shifted), y)
            }
            Grid::Klein { twisted: Axis::Y, is_shifted, .. } if beyond.x != 0 => {
                (x, last.y - y - i64::from(is_shifted))
            }
            Grid::Wrap(_) | Grid::Klein { .. } => (x, y),
            // On these two, a corner cell is its own neighbour.
            Grid::CrossSurface(_) | Grid::Sphere(_) if beyond.x != 0 && beyond.y != 0 => (x - beyond.x, y - beyond.y),
            Grid::CrossSurface(_) if beyond.x != 0 => (x, last.y - y),
            Grid::CrossSurface(_) => (last.x - x, y),
            Grid::Sphere(_) => (y - beyond.y, x - beyond.x),
        };
        Some(grid.min + Point::new(x, y).rem_euclid(size))
    }

    /// The 3×3 cells around one, row by row.
    fn around(&self, cell: Point) -> [Option<Point>; 9] {
        std::array::from_fn(|place| self.cell_at(cell + Point::new(place as i64 % 3, place as i64 / 3) - 1))
    }

    fn step_into(&mut self, generation: u64, rule: TwoStateRule) {
        let colouring = self.params.colouring;
        let table = rule.table_at(generation - 1);
        let near_life: FxHashSet<Point> = self.cells.keys().flat_map(|&cell| self.around(cell)).flatten().collect();
        self.updates += near_life.len() as u64;
        let mut next = FxHashMap::default();
        for cell in near_life {
            let colours = self.around(cell).map(|point| self.cells.get(&point?).map(|cell| cell.colour));
            let square = (0..9).map(|place| usize::from(colours[place].is_some()) << place).sum();
            if table.lives(square) {
                let parents =
                    (0..9).filter(|place| rule.neighbours() >> place & 1 == 1).filter_map(|place| colours[place]);
                let born = || Cell::in_colour(colouring.born(generation).unwrap_or_else(|| Rgb::mean(parents)));
                next.insert(cell, self.cells.get(&cell).copied().unwrap_or_else(born));
            }
        }
        self.cells = next;
    }

    fn state_at(&self, point: Point) -> u8 {
        self.cell_at(point).and_then(|cell| self.cells.get(&cell)).map_or(0, |cell| cell.state)
    }

    /// Steps under any rule, without colours.
    fn step_states(&mut self, generation: u64, rule: &Rule) {
        let neighbourhood = neighbourhood(rule);
        let weight_of =
            |state: u8| if let Rule::Range(rule) = rule { rule.state_weight(state) } else { i32::from(state == 1) };
        let (amid_dead, fates) = if let Rule::Range(rule) = rule {
            (rule.count_amid(0), rule.fates_at(generation - 1))
        } else {
            (0, Fates::default())
        };
        let turns: &[(Isometry, Option<i64>)] = if rule.is_triangular() {
            &[(Isometry::IDENTITY, Some(0)), (Isometry::UPSIDE_DOWN, Some(1))]
        } else {
            &[(Isometry::IDENTITY, None)]
        };
        // The count of each cell that can see any other.
        let mut counts: FxHashMap<Point, i32> = FxHashMap::default();
        for (&cell, &Cell { state, .. }) in &self.cells {
            counts.entry(cell).or_insert(amid_dead);
            for &(offset, weight) in &neighbourhood {
                for &(turn, parity) in turns {
                    let sees = |near: &Point| parity.is_none_or(|parity| near.element_sum() & 1 == parity);
                    if let Some(near) = self.cell_at(cell - turn.of_step(offset)).filter(sees) {
                        *counts.entry(near).or_insert(amid_dead) += weight * (weight_of(state) - weight_of(0));
                    }
                }
            }
        }
        self.updates += counts.len() as u64;
        let mut next = FxHashMap::default();
        for (cell, count) in counts {
            let square =
                std::array::from_fn(|place| self.state_at(cell + Point::new(place as i64 % 3, place as i64 / 3) - 1));
            let state = next_state(rule, generation - 1, square, count, &fates);
            if state != 0 {
                next.insert(cell, Cell::in_state(state));
            }
        }
        self.cells = next;
    }

    fn pattern(&self) -> Pattern {
        self.cells.iter().map(|(&point, &cell)| (point, cell)).collect()
    }

    fn population(&self) -> u64 {
        self.cells.len() as u64
    }

    fn make_room(&mut self, cells: u64) -> Result<()> {
        self.claim.resize(self.population().saturating_add(cells), CELL_BYTES, "the reference engine")
    }

    fn add(&mut self, coord: TileCoord, block: &Block) {
        let corner = block_rect(coord).min;
        self.cells.extend(block.cells().map(|(x, y, cell)| (corner + Point::new(x as i64, y as i64), cell)));
    }
}

/// The steps from a cell to each that it can see, and their weights.
fn neighbourhood(rule: &Rule) -> Vec<(Point, i32)> {
    if let Rule::Range(rule) = rule {
        return rule.weights().collect();
    }
    (0..9).map(|place| (Point::new(place % 3, place / 3) - 1, 1)).collect()
}

/// `square` has the states around a cell row by row. `count` is of the cells that it can see, and under a rule with a
/// range `fates` say what follows from that.
fn next_state(rule: &Rule, generation: u64, square: [u8; 9], count: i32, fates: &Fates) -> u8 {
    let state = square[4];
    let lives_counting = |base: &TwoStateRule, counts: fn(u8) -> bool| {
        base.table_at(generation).lives((0..9).map(|place| usize::from(counts(square[place])) << place).sum())
    };
    let live_or_decay = |lives: bool| match state {
        0 | 1 if lives => 1,
        0 => 0,
        _ => ((u16::from(state) + 1) % rule.states()) as u8,
    };
    match rule {
        Rule::TwoState(base) | Rule::Generations { base, .. } => {
            live_or_decay(lives_counting(base, |state| state == 1))
        }
        Rule::Range(_) => live_or_decay(fates.lives(state == 1, count)),
        Rule::Marked { base, .. } => {
            let neighbours = (0..9).filter(|place| base.neighbours() >> place & 1 == 1);
            let around = neighbours.fold(0, |around, place| around | 1 << square[place]);
            marks::next(state, lives_counting(base, |state| state % 2 == 1), around)
        }
        Rule::WireWorld => match (state, square.iter().filter(|&&state| state == 1).count()) {
            (3, 1 | 2) => 1,
            (1 | 2, _) => state + 1,
            _ => state,
        },
        Rule::File(file) => file.tree.next(square),
        Rule::Investigator(base) => investigator::next(*base, square),
        Rule::VonNeumann(form) => form.next(square),
    }
}

#[async_trait(?Send)]
impl Engine for Reference {
    fn config(&self) -> EngineConfig {
        self.config
    }

    fn configure(&mut self, params: &StepParams, generation: u64) -> Result<()> {
        self.params = params.clone();
        self.generation = generation;
        Ok(())
    }

    async fn advance(&mut self, most: u64, stop: &Stop) -> Result<()> {
        let end = self.generation + most;
        while self.generation < end && !stop.is_requested() {
            self.make_room(0).map_err(Error::while_running)?;
            self.generation += 1;
            if let Rule::TwoState(rule) = self.params.rule {
                self.step_into(self.generation, rule);
            } else {
                self.step_states(self.generation, &self.params.rule.clone());
            }
        }
        Ok(())
    }

    fn status(&self) -> Status {
        let population = self.population();
        let memory = population * CELL_BYTES;
        let is_mark = |cell: &&Cell| cell.state.is_multiple_of(2);
        let marks = self.params.rule.marks().map_or(0, |_| self.cells.values().filter(is_mark).count() as u64);
        Status {
            generation: self.generation,
            population: (population - marks).into(),
            marks,
            blocks: 0,
            repeated_blocks: 0,
            memory,
            updates: self.updates,
            pass_depth: 1,
        }
    }

    async fn bounds(&mut self) -> Result<Option<Rect>> {
        Ok(self.cells.keys().map(|&cell| Rect::spanning(cell, cell)).reduce(Rect::union))
    }

    async fn digest(&mut self, _: &Task) -> Result<Digest> {
        Ok(self.pattern().into_blocks().map(|(coord, block)| Stats::of(coord, &block)).sum::<Stats>().digest)
    }

    async fn snapshot(&mut self, area: Option<Rect>, cell_format: CellFormat, task: &Task) -> Result<Pattern> {
        blocks::snapshot(self, area, cell_format, task).await
    }

    async fn edit(&mut self, edit: Edit, task: &Task) -> Result<()> {
        if let Edit::Soup(soup) = &edit {
            self.claim.allow(self.population().saturating_add(soup.area.area()), CELL_BYTES, "the reference engine")?;
        }
        blocks::edit(self, edit, task).await
    }

    async fn sample(&mut self, sample_grid: SampleGrid, colours: &StateColours) -> Result<Samples> {
        Ok(Samples::Host(sample_pattern(&self.pattern(), sample_grid, colours)))
    }

    fn occupied(&self) -> Vec<TileCoord> {
        let coords: FxHashSet<TileCoord> = self.cells.keys().map(|&cell| cell >> SIDE_SHIFT).collect();
        coords.into_iter().collect()
    }

    async fn read(&mut self, coords: &[TileCoord]) -> Result<Vec<Block>> {
        let blocks: FxHashMap<TileCoord, Block> = self.pattern().into_blocks().collect();
        Ok(coords.iter().map(|coord| blocks.get(coord).cloned().unwrap_or_default()).collect())
    }

    async fn write(&mut self, blocks: &[(TileCoord, Block)]) -> Result<()> {
        self.make_room(blocks.iter().map(|(_, block)| block.population()).sum())?;
        let coords: FxHashSet<TileCoord> = blocks.iter().map(|&(coord, _)| coord).collect();
        self.cells.retain(|&cell, _| !coords.contains(&(cell >> SIDE_SHIFT)));
        for (coord, block) in blocks {
            self.add(*coord, block);
        }
        Ok(())
    }
}

//! Gosper's HashLife: the world is a tree in which equal squares are one node, and each remembers its future.
//!
//! It runs open worlds whose cells have states, or all one colour. Colours in the nodes would leave few of them equal.

mod cells;
mod crew;
mod kernel;
mod stages;
mod states;
mod step;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::cpu::Cpu;
use teralife_core::digest::Digest;
use teralife_core::error::{Error, Result};
use teralife_core::forest::{Cells, Counts, Forest, Keep, Operation, PLANE_CORNER, PLANE_LEVEL, Square};
use teralife_core::geometry::{Grid, Rect, TileCoord};
use teralife_core::memory::Ledger;
use teralife_core::pattern::{Block, CellFormat, FEW_BLOCKS, Pattern, SIDE_SHIFT};
use teralife_core::platform::threads::{end_of_turn, give_way};
use teralife_core::rule::Rule;
use teralife_core::task::{Stop, Task};
use teralife_engine::bytes::ByteRule;
use teralife_engine::planes::Transition;
use teralife_engine::sample_tree::sample_plane;
use teralife_engine::{
    Backend, Edit, Engine, EngineConfig, EngineKind, SampleGrid, Samples, StateColours, Status, StepParams, Storage,
    Tree,
};
use web_time::Instant;

use self::crew::Crew;
use self::kernel::BitKernel;
use self::states::StateKernel;
use self::step::{Halt, Step, Tally};

/// In a longer step, a cell could leave the border that is put round the plane.
const LONGEST_STEP: u32 = PLANE_LEVEL - 1;
/// A step visits every distinct square however short it is. On a long tape of gliders that is nearly all its cost,
/// so a ramp from single generations would take longer than the run.
const FIRST_EXPONENT: u32 = 8;
/// If the first step takes longer than this, the world is busy, and steps start from single generations after all.
const LONGEST_FIRST_STEP: Duration = Duration::from_secs(1);
/// Steps double while they take less than this, or than an eighth of the time so far. So there is always
/// progress to show, and little is lost by stopping.
const QUICK_STEP: Duration = Duration::from_millis(250);
/// However much memory is allowed, garbage is collected at this many bytes, until that proves too few.
const FIRST_ROOM: u64 = 1 << 30;

pub struct HashLifeBackend(pub Arc<Cpu>);

impl Backend for HashLifeBackend {
    fn kind(&self) -> EngineKind {
        EngineKind::HashLife
    }

    fn new_engine(&self, config: EngineConfig, rule: &Rule, ledger: &Ledger) -> Result<Box<dyn Engine>> {
        Ok(Box::new(HashLife::new(self.0.clone(), config, rule, ledger)?))
    }

    fn supports(&self, grid: Grid, params: &StepParams) -> Result<()> {
        if matches!(params.rule, Rule::Range(_)) {
            return Err(has_a_range(&params.rule));
        }
        if grid != Grid::Open {
            return Err(unsupported(format!("it needs an open grid, and this one's topology is {}", grid.topology())));
        }
        if params.colouring.scheme == Scheme::Rainbow {
            return Err(needs_one_colour("the rainbow scheme gives each generation its own"));
        }
        Ok(())
    }

    fn memoises(&self) -> bool {
        true
    }

    fn cpu(&self) -> Option<Arc<Cpu>> {
        Some(self.0.clone())
    }
}

impl fmt::Display for HashLifeBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "hashlife: {}", self.0.instruction_set())
    }
}

/// The base case of the recursion.
enum Kernel {
    Bits(Box<BitKernel>),
    States(StateKernel),
}

impl Kernel {
    fn new(cpu: &Cpu, rule: &Rule) -> Result<Self> {
        Ok(match Storage::of(rule) {
            Storage::Planes(rule) if rule.transition == Transition::TwoState => {
                Self::Bits(Box::new(BitKernel::new(cpu.level(), rule.base)))
            }
            Storage::Planes(rule) => Self::States(StateKernel::of_planes(rule)),
            Storage::Bytes(ByteRule::Tree(tree)) => Self::States(StateKernel::Tree(tree)),
            Storage::Bytes(ByteRule::Range(_)) => return Err(has_a_range(rule)),
        })
    }
}

struct HashLife {
    cpu: Arc<Cpu>,
    cell_format: CellFormat,
    params: StepParams,
    kernel: Kernel,
    generation: u64,
    forest: Forest,
    plane: Square,
    /// The counts of the plane and its marks, once they have been asked for.
    counts: OnceCell<(Counts, u128)>,
    /// The colour of every live cell.
    colour: Rgb,
    room: u64,
    /// Steps are of at most 2^this generations. It is unknown until one of `FIRST_EXPONENT` has been tried.
    exponent: Option<u32>,
    /// The time that steps have taken since the cells or the rule last changed, and the part of it
    /// that has gone into the step that is under way.
    stepping: Duration,
    this_step: Duration,
    updates: u64,
    /// The squares that other threads than the caller's have computed.
    helped: u64,
}

impl HashLife {
    fn new(cpu: Arc<Cpu>, config: EngineConfig, rule: &Rule, ledger: &Ledger) -> Result<Self> {
        let kernel = Kernel::new(&cpu, rule)?;
        Ok(Self {
            cpu,
            cell_format: config.cell_format,
            params: StepParams { rule: rule.clone(), ..StepParams::default() },
            generation: 0,
            forest: Forest::new(ledger, matches!(kernel, Kernel::States(_))),
            kernel,
            plane: Square::EMPTY_PLANE,
            counts: OnceCell::new(),
            colour: Rgb::BLACK,
            room: FIRST_ROOM,
            exponent: None,
            stepping: Duration::ZERO,
            this_step: Duration::ZERO,
            updates: 0,
            helped: 0,
        })
    }

    /// Refuses a colouring whose births would differ in colour from the present cells.
    fn check_births(&self, colouring: Colouring) -> Result<()> {
        match colouring.born(self.generation) {
            Some(born) if born != self.colour && !self.plane.is_empty() => {
                Err(needs_one_colour(format!("cells of {born} would be born among cells of {}", self.colour)))
            }
            _ => Ok(()),
        }
    }

    fn counts(&self) -> Counts {
        self.counts_and_marks().0
    }

    fn counts_and_marks(&self) -> (Counts, u128) {
        *self.counts.get_or_init(|| {
            let all = self.forest.counts(self.plane, Cells::All);
            let live = self.params.rule.marks().map(|_| self.forest.counts(self.plane, Cells::InOddStates));
            (all, live.map_or(0, |live| all.population - live.population))
        })
    }

    fn bounds_of(&self, cells: Cells) -> Option<Rect> {
        self.forest.bounds(self.plane, cells).map(|bounds| bounds.moved(PLANE_CORNER))
    }

    /// Advances by 2^`exponent` generations, unless a stop is requested. Says whether it did.
    fn step(&mut self, exponent: u32, stop: &Stop) -> Result<bool> {
        let is_odd = self.params.rule.is_odd(self.generation);
        let mut collections = 0;
        loop {
            let bordered = self.with_room(|forest, plane| {
                let bordered = forest.with_border(plane)?;
                forest.with_border(bordered)
            })?;
            let room = self.room.min(self.most_room());

            let step = Step { kernel: &self.kernel, exponent, is_odd, room, stop };
            let (outcome, Tally { updates, helped, unfinished }) =
                Crew::run(step, &mut self.forest, bordered, self.cpu.threads());
            self.updates = self.updates.saturating_add(updates);
            self.helped += helped;
            match outcome {
                Ok(result) => return self.adopt(result).map(|()| true),
                Err(Halt::Stopped) => return Ok(false),
                Err(Halt::Full) => {
                    collections += 1;
                    if collections > 1 && self.room < self.most_room() {
                        self.room *= 2;
                    } else {
                        self.make_room(unfinished)?;
                    }
                }
            }
        }
    }

    fn longest_step(&self) -> u32 {
        self.exponent.unwrap_or(FIRST_EXPONENT)
    }

    /// Under a rule that alternates, all results of more than one generation start from an even one.
    fn next_exponent(&self, left: u64) -> u32 {
        let rule = &self.params.rule;
        if left == 1 || rule.is_odd(self.generation) {
            return 0;
        }
        let to_go = if rule.alternates() { left & !1 } else { left };
        to_go.trailing_zeros().min(self.longest_step())
    }

    /// Takes the result of a step, which is the plane with a border, as the cells.
    fn adopt(&mut self, result: Square) -> Result<()> {
        let plane = self.forest.without_border(result)?;
        self.set_plane(plane.ok_or(Error::AtTheEdge(self.generation))?);
        Ok(())
    }

    fn set_plane(&mut self, plane: Square) {
        self.plane = plane;
        self.counts.take();
    }

    /// A step overshoots its room a little, the collector needs lists, and the rest of the program needs some too.
    fn most_room(&self) -> u64 {
        self.forest.most_bytes() / 4 * 3
    }

    /// Collects garbage in the middle of a step. It fails if the step would have too little room to go on in.
    fn make_room(&mut self, mut unfinished: Vec<Square>) -> Result<()> {
        self.collect(&mut unfinished, Keep::Results);
        if self.forest.bytes() > self.room / 2 && self.room < self.most_room() {
            self.room *= 2;
        }
        if self.forest.bytes() > self.most_room() / 2 {
            self.collect(&mut unfinished, Keep::Nothing);
        }
        // A step may fill three quarters of the memory, and what is kept may fill three quarters of that.
        let allowed = self.most_room() / 3 * 4;
        let needed = self.forest.bytes() / 9 * 16;
        if needed > allowed {
            return Err(Error::TooLarge { what: "the world's tree, with room to step,".into(), needed, allowed });
        }
        Ok(())
    }

    /// Keeps the plane and `others`, and gives those their new ids.
    fn collect(&mut self, others: &mut Vec<Square>, keep: Keep) {
        others.push(self.plane);
        let new_ids = self.forest.collect(others, keep);
        for square in others.iter_mut() {
            *square = new_ids.get(*square).expect("a root survives");
        }
        self.plane = others.pop().expect("the plane was put last");
    }

    /// Does work that adds nodes, given the plane. If they do not fit, it tries again without the garbage.
    fn with_room<T>(&mut self, work: impl Fn(&mut Forest, Square) -> Result<T>) -> Result<T> {
        let attempt = |engine: &mut Self| {
            let outcome =
                work(&mut engine.forest, engine.plane).and_then(|value| engine.forest.claim().map(|()| value));
            if matches!(outcome, Err(Error::TooLarge { .. })) {
                engine.collect_garbage();
            }
            outcome
        };
        match attempt(self) {
            Err(Error::TooLarge { .. }) => attempt(self),
            outcome => outcome,
        }
    }

    /// After a change, long steps may take far longer than they did.
    fn start_steps_again(&mut self) {
        (self.exponent, self.stepping, self.this_step) = (None, Duration::ZERO, Duration::ZERO);
    }
}

fn unsupported(cause: String) -> Error {
    Error::unsupported("HashLife", cause)
}

fn has_a_range(rule: &Rule) -> Error {
    unsupported(format!("{rule} is not supported, nor any other rule with a range"))
}

fn needs_one_colour(cause: impl std::fmt::Display) -> Error {
    unsupported(format!("it needs all cells to have one colour, and {cause}"))
}

#[async_trait(?Send)]
impl Engine for HashLife {
    fn config(&self) -> EngineConfig {
        EngineConfig { grid: Grid::Open, cell_format: self.cell_format }
    }
    fn configure(&mut self, params: &StepParams, generation: u64) -> Result<()> {
        self.check_births(params.colouring)?;
        if params.rule != self.params.rule {
            if !params.rule.allows_colours() || self.forest.has_states() {
                return Err(unsupported(format!("it cannot change from {} to {}", self.params.rule, params.rule)));
            }
            self.kernel = Kernel::new(&self.cpu, &params.rule)?;
            self.forest.clear_results();
            self.start_steps_again();
        }
        (self.params, self.generation) = (params.clone(), generation);
        Ok(())
    }

    /// Steps are powers of two, because a result serves only for steps of its own length.
    async fn advance(&mut self, most: u64, stop: &Stop) -> Result<()> {
        let mut left = most;
        while left > 0 && !stop.is_requested() {
            self.check_births(self.params.colouring)?;
            let exponent = self.next_exponent(left);
            let started = Instant::now();
            let is_first = exponent > 0 && self.exponent.is_none();
            let patience = is_first.then(|| started + LONGEST_FIRST_STEP.saturating_sub(self.this_step));
            let deadline = end_of_turn().into_iter().chain(patience).min();
            let outcome = self.step(exponent, &deadline.map_or_else(|| stop.clone(), |end| stop.until(end)));
            let time = started.elapsed();
            self.stepping += time;
            self.this_step += time;
            give_way().await;
            match outcome {
                Ok(false) if is_first && self.this_step >= LONGEST_FIRST_STEP => self.exponent = Some(0),
                Ok(false) => continue,
                Ok(true) => {
                    log::debug!(
                        "a step of 2^{exponent} has taken {:?}, and ends with {} bytes; helpers have computed {} squares in all",
                        self.this_step,
                        self.forest.bytes(),
                        self.helped
                    );
                    left -= 1 << exponent;
                    self.generation += 1 << exponent;
                    if exponent == self.longest_step() {
                        let is_quick = self.this_step < QUICK_STEP.max(self.stepping / 8);
                        self.exponent = Some(LONGEST_STEP.min(exponent + u32::from(is_quick)));
                    }
                }
                // A shorter step may still fit in memory, or on the plane.
                Err(_) if exponent > 0 => self.exponent = Some(exponent - 1),
                Err(error) => return Err(error.while_running()),
            }
            self.this_step = Duration::ZERO;
        }
        self.with_room(|_, _| Ok(())).map_err(Error::while_running)
    }

    fn status(&self) -> Status {
        let (Counts { population, blocks, distinct }, marks) = self.counts_and_marks();
        let Self { generation, updates, .. } = *self;
        Status {
            generation,
            population: population - marks,
            marks: marks.try_into().unwrap_or(u64::MAX),
            blocks,
            repeated_blocks: blocks - distinct.blocks,
            memory: self.forest.bytes(),
            updates,
            pass_depth: 1,
        }
    }

    async fn bounds(&mut self) -> Result<Option<Rect>> {
        Ok(self.bounds_of(Cells::All))
    }

    async fn live_bounds(&mut self, _: &Task) -> Result<Option<Rect>> {
        Ok(self.bounds_of(Cells::InOddStates))
    }

    async fn digest(&mut self, task: &Task) -> Result<Digest> {
        self.digest_of_blocks(|block| block, &task.progress)
    }

    async fn live_digest(&mut self, task: &Task) -> Result<Digest> {
        self.digest_of_blocks(|block| block.without_marks(), &task.progress)
    }

    async fn snapshot(&mut self, area: Option<Rect>, cell_format: CellFormat, task: &Task) -> Result<Pattern> {
        let colour = if cell_format.has_colours() { self.colour } else { Rgb::BLACK };
        self.with_room(|forest, plane| {
            let area = forest.rectangle(area.unwrap_or(Rect::EVERYWHERE))?;
            let cells = forest.combine(Operation::Intersection, plane, area)?;
            forest.pattern(cells, colour, &task.progress)
        })
    }

    /// The blocks that the edges of `area` cut are not counted again.
    fn snapshot_bytes(&self, area: Option<Rect>, cell_format: CellFormat) -> u64 {
        let blocks = area.map_or(u64::MAX, |area| area.coarse(SIDE_SHIFT).area());
        let cell_format = if self.cell_format.has_states() { self.cell_format } else { cell_format };
        self.counts().distinct.bytes(cell_format).min(blocks.saturating_mul(cell_format.full_block_bytes()))
    }

    fn rough_snapshot_bytes(&self, cell_format: CellFormat) -> u64 {
        self.snapshot_bytes(None, cell_format)
    }

    fn check_edit(&self, edit: &Edit) -> Result<()> {
        self.colour_after(self.colour_added_by(edit)).map(drop)
    }

    async fn edit(&mut self, edit: Edit, task: &Task) -> Result<()> {
        self.apply(&edit, task)
    }

    async fn sample(&mut self, sample_grid: SampleGrid, colours: &StateColours) -> Result<Samples> {
        let colours = colours.with_cells_of(self.colour);
        Ok(Samples::Host(sample_plane(&self.forest, self.plane, sample_grid, &colours)))
    }

    fn occupied(&self) -> Vec<TileCoord> {
        self.occupied_among(Rect::EVERYWHERE)
    }

    fn occupied_among(&self, coords: Rect) -> Vec<TileCoord> {
        let mut found = Vec::new();
        self.forest.each_in_plane(self.plane, SIDE_SHIFT, coords, |coord, _| found.push(coord));
        found
    }

    async fn read(&mut self, coords: &[TileCoord]) -> Result<Vec<Block>> {
        Ok(coords
            .iter()
            .map(|&coord| self.forest.block(self.forest.block_at(self.plane, coord), self.colour))
            .collect())
    }

    async fn write(&mut self, blocks: &[(TileCoord, Block)]) -> Result<()> {
        self.replace_blocks(blocks)
    }

    fn tree(&self) -> Option<Tree<'_>> {
        (self.counts().blocks > FEW_BLOCKS).then_some(Tree {
            forest: &self.forest,
            plane: self.plane,
            colour: self.colour,
        })
    }

    fn collect_garbage(&mut self) {
        self.collect(&mut Vec::new(), Keep::Nothing);
    }
}

//! Where an object came from: when it formed, and a small part of the world before that which makes it alone.
//!
//! A replay finds the time, and then records the cells around the place for the generations before it. Of those at one
//! generation, it takes ever more islands, the nearest first, until they make the object. It then drops each that it
//! can do without. Every trial is a run in a universe.

use std::fmt;

use serde::{Deserialize, Serialize};
use teralife_core::count::grouped;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::pattern::{Cell, CellFormat, Pattern};
use teralife_core::task::Progress;
use teralife_cpu::Universe;
use teralife_engine::EngineConfig;
use teralife_format::Notes;

use super::cycle::{Cycle, CycleFinder, Stepper};
use super::{CellList, Census, Sets, Watch, box_around, has, sorted};
use crate::World;

const LONGEST_PERIOD: u64 = 1024;
/// An object may be up to so many cells a side, and a reaction comes from up to so many cells around it.
const LARGEST_OBJECT: i64 = 256;
const REACH: i64 = 96;
/// A replay looks so many times, and the next one looks between two of those.
const LOOKS: u64 = 32;
/// An object may have junk touching it for so many generations after it has formed.
const LONGEST_TOUCH: u64 = 64;
/// Unless the user says how far to go back, these generations before it formed are tried. The earliest whose reaction
/// has no more cells than `SMALL` is taken, or else the smallest.
const USUAL_LEADS: [u64; 10] = [32, 24, 20, 16, 12, 8, 6, 4, 2, 1];
/// The rest are for an object that was only disturbed for a moment.
const PREFERRED_LEADS: usize = 8;
const SMALL: usize = 40;
/// A trial runs so many generations beyond the forming: for a first look, to be taken, and for the proof.
const BRIEF: u64 = 16;
const LONG: u64 = 2048;
const PROOF: u64 = 32_768;
/// A trial that needs more tiles than this has exploded.
const MOST_TILES: usize = 20_000;
/// So that it does not take minutes, a trial also ends after so many steps of a tile.
const MOST_WORK: u64 = 2_000_000;

/// A still life, an oscillator or a spaceship, as it is at one generation of a world.
pub struct Target {
    cycle: Cycle,
    generation: u64,
    pub apgcode: String,
}

/// Some of a world's cells at one generation, which make an object when they are run alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reaction {
    pub apgcode: String,
    pub cells: Vec<Point>,
    /// The world has these cells at this generation, and the object from that one on.
    pub generation: u64,
    pub formed: u64,
    /// Alone, they take this many generations. In the world, other cells may have held them up.
    pub duration: u64,
}

async fn cells_in(world: &mut World, area: Rect) -> Result<CellList> {
    let (cells, _claim) = world.selected_cells(area).await?;
    Ok(sorted(world.unmarked(cells).cells().map(|(place, _)| place)))
}

impl Target {
    /// The furthest back that a reaction can be asked for, in generations before its object formed.
    pub const LONGEST_LEAD: u64 = 1024;

    /// The object that the cells in an area are.
    pub async fn in_area(world: &mut World, area: Rect) -> Result<Self> {
        let stepper = Stepper::of(world)?;
        if area.size().max_element() > LARGEST_OBJECT {
            refuse!("an object that is traced can be up to {LARGEST_OBJECT} cells a side");
        }
        let cells = cells_in(world, area).await?;
        match Some(&cells)
            .filter(|cells| !cells.is_empty())
            .and_then(|cells| CycleFinder::new(stepper).cycle(cells, LONGEST_PERIOD))
        {
            Some(cycle) => Ok(Self { apgcode: cycle.apgcode(stepper), cycle, generation: world.generation() }),
            None => refuse!("only a still life, an oscillator or a spaceship can be traced, and these cells are none"),
        }
    }

    /// Runs the world until it has settled, for at most so many generations, and finds the first such object then.
    pub async fn in_ash(world: &mut World, apgcode: &str, generations: u64) -> Result<Self> {
        Stepper::of(world)?;
        let (end, progress) = (world.generation_after(generations)?, world.task().progress.clone());
        let mut watch = Watch::new(world).await?;
        loop {
            world.go_to(watch.next_look().min(end), &progress).await?;
            if world.generation() == end || watch.look(world, false, &progress).await?.is_some() {
                break;
            }
        }
        for place in Census::with_places(world, None, |code| code == apgcode).await?.1 {
            // Its box may have a part of a neighbour.
            if let Some(target) = Self::in_area(world, place.area).await.ok().filter(|target| target.apgcode == apgcode)
            {
                return Ok(target);
            }
        }
        progress.check()?;
        refuse!(
            "at generation {}, the world has no {apgcode} that stands by itself",
            grouped(world.generation().into())
        )
    }

    /// Its cells at another generation, if it is there by then.
    fn cells_at(&self, generation: u64) -> CellList {
        let (phase, shift) = self.cycle.at(generation.wrapping_sub(self.generation) as i64);
        super::moved(phase, shift)
    }

    fn is_among(&self, cells: &[Point], generation: u64) -> bool {
        self.cells_at(generation).into_iter().all(|cell| has(cells, cell))
    }

    /// The same, and no other cell touches it.
    fn stands_among(&self, cells: &[Point], generation: u64) -> bool {
        let own = self.cells_at(generation);
        let mut around = own.iter().flat_map(|&cell| Rect::spanning(cell - 1, cell + 1).points());
        around.all(|cell| has(cells, cell) == has(&own, cell))
    }

    async fn cells_near(&self, world: &mut World, generation: u64, reach: i64) -> Result<CellList> {
        let area = box_around(&self.cells_at(generation));
        // A torus is not to be seen twice.
        let room = world.grid().finite_rect().map_or(reach, |grid| (grid.size() - area.size()).min_element() / 2);
        cells_in(world, area.grown(reach.min(room).max(1))).await
    }

    /// `start` is an earlier state of the same run. The reaction is from `lead` generations before the object formed,
    /// or from the start if that is later.
    pub async fn trace(&self, mut start: World, lead: Option<u64>) -> Result<Reaction> {
        if lead.is_some_and(|lead| !(1..=Self::LONGEST_LEAD).contains(&lead)) {
            refuse!("a reaction can be from 1 to {} generations before its object", Self::LONGEST_LEAD);
        }
        let leads = lead.map_or(USUAL_LEADS.into(), |lead| vec![lead]);
        let (stands, progress) =
            (self.first_standing(&mut start, leads[0] + LONGEST_TOUCH).await?, start.task().progress.clone());
        let (first, mut past) = (start.generation(), Vec::new());
        for generation in first..=stands {
            start.go_to(generation, &progress).await?;
            past.push(self.cells_near(&mut start, stands, REACH).await?);
        }
        let cells_at = |generation: u64| &past[(generation - first) as usize];
        let Some(last_without) = (first..stands).rfind(|&generation| !self.is_among(cells_at(generation), generation))
        else {
            refuse!("the {} was there already at generation {}", self.apgcode, grouped(first.into()));
        };
        let (formed, rule) = (last_without + 1, Stepper::of(&start)?.rule);
        let mut best: Option<Reaction> = None;
        for (index, lead) in leads.into_iter().enumerate() {
            if index >= PREFERRED_LEADS && best.is_some() {
                break;
            }
            let generation = formed.saturating_sub(lead).max(first);
            let mut trials = Trials {
                target: self,
                universe: Universe::new(rule, generation),
                generation,
                stands,
                progress: &progress,
            };
            let Some(cells) = trials.cut(cells_at(generation))? else { continue };
            if best.as_ref().is_none_or(|best| cells.len() < best.cells.len()) {
                let duration = trials.duration(&cells);
                best = Some(Reaction { apgcode: self.apgcode.clone(), cells, generation, formed, duration });
            }
            if best.as_ref().is_some_and(|best| best.cells.len() <= SMALL) {
                break;
            }
        }
        let Some(reaction) = best else {
            refuse!(
                "the {} formed at generation {}, but no cells near it make it last alone",
                self.apgcode,
                grouped(formed.into())
            );
        };
        Ok(reaction)
    }

    /// Gives a generation at which it has just come to stand for good, and takes `start` on to `room` generations before that.
    async fn first_standing(&self, start: &mut World, room: u64) -> Result<u64> {
        let progress = start.task().progress.clone();
        let (mut lacking, mut standing) = (start.generation(), self.generation.max(start.generation()));
        while standing - lacking > 1 {
            let (mut replay, from, gap) = (start.duplicate().await?, lacking, (standing - lacking).div_ceil(LOOKS));
            for generation in (1..LOOKS).map(|look| from + look * gap).take_while(|&generation| generation < standing) {
                replay.go_to(generation, &progress).await?;
                if !self.stands_among(&self.cells_near(&mut replay, generation, 1).await?, generation) {
                    lacking = generation;
                }
            }
            standing = standing.min(lacking + gap);
            start.go_to(lacking.saturating_sub(room), &progress).await?;
        }
        Ok(standing)
    }
}

/// Runs of parts of the world from one generation.
struct Trials<'a> {
    target: &'a Target,
    universe: Universe,
    generation: u64,
    /// In the whole world, the object stands from this generation on.
    stands: u64,
    progress: &'a Progress,
}

impl Trials<'_> {
    /// Whether the islands lack the object, and have it so many generations after the whole world has.
    fn make_it(&mut self, islands: &[CellList], longer: u64) -> Result<bool> {
        self.progress.check()?;
        let (cells, universe) = (sorted(islands.concat()), &mut self.universe);
        if self.target.is_among(&cells, self.generation) {
            return Ok(false);
        }
        universe.start(&cells, Universe::LONGEST_STEP);
        for end in [BRIEF, longer].map(|longer| self.stands - self.generation + longer) {
            while universe.generation() < end && !universe.is_asleep() {
                if universe.tile_count() > MOST_TILES || universe.tiles_stepped() > MOST_WORK {
                    return Ok(false);
                }
                universe.step();
            }
            if !self.target.stands_among(&sorted(universe.cells()), self.generation + universe.generation()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// After how many generations these cells have the object for good.
    fn duration(&mut self, cells: &[Point]) -> u64 {
        let (universe, mut duration) = (&mut self.universe, 0);
        universe.start(cells, 1);
        for passed in 0..self.stands - self.generation + BRIEF + u64::from(Universe::LONGEST_STEP) {
            if !self.target.is_among(&sorted(universe.cells()), self.generation + passed) {
                duration = passed + 1;
            }
            universe.step();
        }
        duration
    }

    /// Drops islands, the farthest first, until each is needed.
    fn prune(&mut self, mut islands: Vec<CellList>, longer: u64) -> Result<Vec<CellList>> {
        loop {
            let count = islands.len();
            for index in (0..count).rev() {
                let island = islands.remove(index);
                if !self.make_it(&islands, longer)? {
                    islands.insert(index, island);
                }
            }
            if islands.len() == count {
                return Ok(islands);
            }
        }
    }

    fn cut(&mut self, cells: &[Point]) -> Result<Option<CellList>> {
        let (mut sets, numbered) = (Sets::new(cells.len()), Vec::from_iter(cells.iter().copied().zip(0..)));
        sets.join_near(&numbered, 1);
        let mut islands = sets.gather(numbered);
        let area = box_around(&self.target.cells_at(self.stands));
        let distance = |&cell: &Point| (cell - cell.clamp(area.min, area.max - 1)).length_squared();
        islands.sort_by_cached_key(|island| island.iter().map(distance).min());

        let mut count = 0;
        while count < islands.len() {
            count = (count + 1 + count / 8).min(islands.len());
            let nearest = &islands[..count];
            if !self.make_it(nearest, BRIEF)? {
                continue;
            }
            // What the object needs to form is often all that it needs. If not, more islands keep its junk in check.
            let mut needed = self.prune(nearest.into(), BRIEF)?;
            if !self.make_it(&needed, LONG)? && self.make_it(nearest, LONG)? {
                needed = self.prune(nearest.into(), LONG)?;
            }
            if self.make_it(&needed, LONG)? && self.make_it(&needed, PROOF)? {
                return Ok(Some(sorted(needed.concat())));
            }
        }
        Ok(None)
    }
}

impl fmt::Display for Reaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { apgcode, cells, duration, .. } = self;
        let plural = if *duration == 1 { "" } else { "s" };
        write!(f, "Run alone, these {} cells make {apgcode} in {duration} generation{plural}.", cells.len())
    }
}

impl Reaction {
    /// The box around its cells.
    pub fn area(&self) -> Rect {
        box_around(&self.cells)
    }

    pub fn pattern(&self) -> Pattern {
        self.cells.iter().map(|&cell| (cell, Cell::ALIVE)).collect()
    }

    /// An open world of it alone, under the rule of the world that it is from.
    pub async fn world(&self, source: &World) -> Result<World> {
        let mut params = source.simulation.params().clone();
        (params.rule, params.colouring) = (params.rule.without_marks(), Default::default());
        let (generation, config) = (
            params.rule.is_odd(self.generation).into(),
            EngineConfig { grid: Grid::Open, cell_format: CellFormat::Plain },
        );
        let mut world = source.with_only_at(generation, self.pattern(), config, params).await?;
        world.provenance = Default::default();
        world.set_notes(Notes::new(None, None, vec![self.to_string()]));
        Ok(world)
    }
}

//! Running one soup until it has settled, and naming what it has left.
//!
//! Most soups fall asleep once their ships are out, which proves that they have settled. Of the others, a periodic
//! population is the guess, and the proof is that they are all objects whose tracks never meet.

use std::sync::Arc;

use teralife_core::geometry::{Point, Rect};
use teralife_core::rule::TwoStateRule;
use teralife_core::task::Stop;
use teralife_cpu::Universe;

use super::classes::{self, PATHOLOGICAL, SHORTEST_MESSLESS, SHORTEST_METHUSELAH};
use super::escapes::Escapes;
use crate::analysis::cycle::Stepper;
use crate::analysis::groups::{Group, Grouper, Patience};
use crate::analysis::growth::steady_gain;
use crate::analysis::track::{Contact, Space, Track, common_period};
use crate::analysis::{CellList, Sets, box_around, sorted};

/// Ships are taken out, and the population is noted, once in this many steps.
const STEPS_A_LOOK: u32 = 4;
const GENERATIONS_A_LOOK: u64 = (STEPS_A_LOOK * Universe::LONGEST_STEP) as u64;
/// For a guess, the population must have been periodic, or have grown steadily, for this many looks.
const LOOKS_SETTLED: usize = 16;
const LOOKS_GROWING: usize = 128;
/// The longest period of the population that is noticed, in looks.
const LONGEST_GUESS: usize = 1024;

/// A soup is taken as it is at any of these limits. They count work and not time, so every machine finds the same.
const MOST_GENERATIONS: u64 = 1 << 17;
const MOST_POPULATION: i64 = 1 << 18;
const MOST_TILES: usize = 1 << 15;
const MOST_TILES_STEPPED: u64 = 1 << 21;
/// A soup that ends with more active groups or clumps than these is named as a whole.
const MOST_ACTIVE_GROUPS: usize = 512;
const MOST_CLUMPS: usize = 16;

/// What lies within this of an active group may be a part of the same thing, as a puffer needs its latest debris.
const CLUMP_MARGIN: i64 = 24;
/// A clump that does not recur is run alone for this long. As in apgsearch, a quarter of that is its longest period.
const GENERATIONS_ALONE: u64 = 19_200;
/// A clump is tried for a period up to this.
const LONGEST_PERIOD: u64 = 1 << 14;

/// Why the objects of a soup are looked for.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Asleep,
    SeemsSettled,
    SeemsToGrow,
    AtLimit,
}

/// All that one thread needs to run soups. It remembers shapes from one to the next.
pub struct SoupRunner {
    space: Space,
    universe: Universe,
    /// This one runs a part of a soup alone.
    aside: Universe,
    escapes: Escapes,
    grouper: Grouper,
    /// The population at each look.
    populations: Vec<i64>,
    codes: Vec<Arc<str>>,
}

impl SoupRunner {
    pub fn new(rule: TwoStateRule) -> Self {
        let space = Space { stepper: Stepper { rule, generation: 0 }, girth: Point::ZERO };
        Self {
            space,
            universe: Universe::new(rule, 0),
            aside: Universe::new(rule, 0),
            escapes: Escapes::new(space),
            grouper: Grouper::new(space.stepper, Patience::Hasty, Stop::default()),
            populations: Vec::new(),
            codes: Vec::new(),
        }
    }

    /// Gives a code for each object, and for each class that the soup is in.
    pub fn run(&mut self, soup: &[Point]) -> &[Arc<str>] {
        self.universe.start(soup, Universe::LONGEST_STEP);
        self.escapes.clear();
        self.populations.clear();
        let mut next_try = 0;
        loop {
            for _ in 0..STEPS_A_LOOK {
                self.escapes.step(&mut self.universe);
            }
            self.escapes.take_out(&mut self.universe);
            let generation = self.universe.generation();
            let population = (self.universe.population() + self.escapes.population_at(generation as i64)) as i64;
            self.populations.push(population);

            let occasion = match () {
                () if self.universe.is_asleep() => Some(Occasion::Asleep),
                () if is_at_limit(&self.universe, population) => Some(Occasion::AtLimit),
                () if generation >= next_try => self.guess(),
                () => None,
            };
            if let Some(occasion) = occasion {
                self.codes.clear();
                if self.name_all(soup, occasion) {
                    return &self.codes;
                }
                next_try = generation + generation / 4;
            }
        }
    }

    fn guess(&self) -> Option<Occasion> {
        let gain_over = |looks: usize| {
            steady_gain(&self.populations, LONGEST_GUESS, |period| looks.max(2 * period)).map(|(_, gain)| gain)
        };
        match gain_over(LOOKS_SETTLED)? {
            0 => Some(Occasion::SeemsSettled),
            _ => gain_over(LOOKS_GROWING).filter(|&gain| gain > 0).map(|_| Occasion::SeemsToGrow),
        }
    }

    /// Lists the codes, and says whether the soup is done with.
    fn name_all(&mut self, soup: &[Point], occasion: Occasion) -> bool {
        let is_last = matches!(occasion, Occasion::Asleep | Occasion::AtLimit);
        // If ships have seemed about to meet something all along, they may be parts of one object with it.
        let is_stuck = occasion == Occasion::AtLimit && self.guess() == Some(Occasion::SeemsSettled);
        self.grouper.patience = if is_stuck { Patience::Thorough } else { Patience::Hasty };
        let parted = self.groups().and_then(take_clumps);
        let Some((mut groups, mut clumps)) = parted else {
            self.codes.push(classes::by_rate_of_growth(&self.populations).into());
            return is_last;
        };
        // A clump may recur after all, though too slowly or too widely for a group.
        clumps.retain(|cells| {
            let Some(periodic) = self.grouper.periodic_within(cells, LONGEST_PERIOD) else { return true };
            groups.push(Group { cells: cells.clone(), area: box_around(cells), periodic: Some(periodic) });
            false
        });
        let has_settled = clumps.is_empty() && occasion != Occasion::AtLimit;
        if !is_last && has_settled != (occasion == Occasion::SeemsSettled) {
            return false;
        }
        let tracks = || Vec::from_iter(groups.iter().filter_map(Track::of));
        if !is_last && self.space.any_meet(&tracks(), Contact::Touch) {
            return false;
        }
        for clump in &clumps {
            let rough = self.populations_of(clump, GENERATIONS_ALONE, Universe::LONGEST_STEP);
            match self.linear_growth(&rough) {
                Some(code) => self.codes.push(code.into()),
                None if is_last => self.codes.push(classes::by_rate_of_growth(&rough).into()),
                None => return false,
            }
        }
        // Those are most likely the sparks of what grows.
        if self.codes.iter().any(|code| code.starts_with("yl")) {
            self.codes.retain(|code| &**code != PATHOLOGICAL);
        }
        for periodic in groups.iter().filter_map(|group| group.periodic.as_ref()) {
            self.codes.extend(self.grouper.objects(periodic).iter().map(|object| object.apgcode.clone()));
        }
        if has_settled && self.space.stepper.rule == TwoStateRule::LIFE {
            self.classify_life(soup, &groups);
        }
        true
    }

    /// Gives nothing if the soup has exploded.
    fn groups(&mut self) -> Option<Vec<Group>> {
        self.populations.last().filter(|&&population| population < MOST_POPULATION)?;
        let mut cells = self.universe.cells();
        cells.extend(self.escapes.cells_at(self.universe.generation() as i64));
        let cells = sorted(cells);
        Some(self.grouper.groups(&cells, box_around(&cells)))
    }

    /// The code of what has just been run aside, if these populations of its long steps have come to grow steadily.
    fn linear_growth(&mut self, rough: &[i64]) -> Option<String> {
        /// Long steps may hide a part of the period.
        const FEWEST_GENERATIONS: u64 = 2048;
        let (steps, _) = steady_gain(rough, rough.len() / 4, |_| rough.len() / 2)?;
        let generations = FEWEST_GENERATIONS.max(3 * steps as u64 * u64::from(Universe::LONGEST_STEP));
        classes::linear_growth(&self.populations_of(&self.aside.cells(), generations, 1))
    }

    /// The population at the start and after each step, unless a limit comes first.
    fn populations_of(&mut self, cells: &[Point], generations: u64, step_length: u32) -> Vec<i64> {
        self.aside.start(cells, step_length);
        let mut populations = vec![cells.len() as i64];
        while self.aside.generation() < generations && !is_at_limit(&self.aside, populations[populations.len() - 1]) {
            self.aside.step();
            populations.push(self.aside.population() as i64);
        }
        populations
    }

    fn classify_life(&mut self, soup: &[Point], groups: &[Group]) {
        self.codes.extend(classes::by_size(groups.iter().map(|group| group.cells.len()).sum()).map(Arc::from));

        let (age, has_died) = (self.universe.generation(), groups.is_empty());
        if age >= if has_died { SHORTEST_MESSLESS } else { SHORTEST_METHUSELAH } {
            let period = common_period(&Vec::from_iter(groups.iter().filter_map(Track::of))).min(LONGEST_PERIOD);
            let populations = self.populations_of(soup, age + period.max(GENERATIONS_A_LOOK), 1);
            let later = populations.get(period as usize..).unwrap_or_default();
            let last_change = populations.iter().zip(later).rposition(|(then, now)| then != now);
            let lifespan = last_change.map_or(0, |generation| generation as u64 + 1);
            self.codes.extend(classes::by_lifespan(lifespan, has_died).map(Arc::from));
        }
    }
}

fn is_at_limit(universe: &Universe, population: i64) -> bool {
    universe.generation() >= MOST_GENERATIONS
        || population >= MOST_POPULATION
        || universe.tile_count() >= MOST_TILES
        || universe.tiles_stepped() >= MOST_TILES_STEPPED
}

/// Parts the groups into the periodic ones that lie apart, and the cells of each clump of active ones with what lies
/// near. Gives nothing if there are too many of those.
fn take_clumps(mut groups: Vec<Group>) -> Option<(Vec<Group>, Vec<CellList>)> {
    let active: Vec<Rect> = groups.iter().filter(|group| group.periodic.is_none()).map(|group| group.area).collect();
    if active.len() > MOST_ACTIVE_GROUPS {
        return None;
    }
    let mut sets = Sets::new(active.len());
    let mut taken = Vec::new();
    groups.retain(|group| {
        let mut near =
            (0..active.len()).filter(|&other| active[other].grown(CLUMP_MARGIN).overlap(group.area).is_some());
        let Some(first) = near.next() else { return true };
        for other in near {
            sets.join(first, other);
        }
        taken.extend(group.cells.iter().map(|&cell| (cell, first)));
        false
    });
    let clumps: Vec<CellList> = sets.gather(taken).into_iter().map(sorted).collect();
    (clumps.len() <= MOST_CLUMPS).then_some((groups, clumps))
}

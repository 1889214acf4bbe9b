//! Finding out that nothing more will happen in a world, and since when.
//!
//! There are two proofs. Either the world is all groups with cycles, whose tracks never meet, or the whole of it recurs.

use std::ops::ControlFlow;
use std::sync::Arc;

use num_integer::Integer;
use teralife_core::error::Result;
use teralife_core::geometry::{Grid, Point};
use teralife_core::memory::Claim;
use teralife_core::task::Progress;

use super::cycle::{Cycle, Stepper};
use super::groups::{Grouper, LONGEST_SIDE, Patience, TOUCHING};
use super::growth::{self, Growth};
use super::moment::{Likeness, Moment};
use super::survey::{Findings, Region, Survey};
use super::track::{Contact, Space, Track, common_period, saturating_lcm};
use crate::World;

/// The world is looked at after this many generations, or an eighth of those so far.
const SHORTEST_INTERVAL: u64 = 128;
/// The periods of nearly all ash divide this.
const USUAL_PERIOD: u64 = 120;
const _: () = assert!(USUAL_PERIOD < SHORTEST_INTERVAL);
/// A world of more cells is most likely a young soup, so without a sign it is first tried after some generations.
const MOST_CELLS_TRIED_AT_ONCE: u128 = 1 << 14;
const FIRST_TRY_OF_MORE: u64 = 1 << 14;
/// A world of more repeated blocks is not gone through. It is only tried for recurring as a whole.
const MOST_BLOCKS: u64 = 1 << 22;
/// A search for the period of a whole world is for a number of generations within these. Beyond the first, their
/// populations add up to no more than the third.
const SHORTEST_SEARCH: u64 = 64;
const LONGEST_SEARCH: u64 = 1 << 20;
const MOST_CELLS_SEARCHED: u128 = 1 << 32;
/// Ships are followed round a finite grid for at most this many generations.
const LONGEST_LAP: u64 = 1 << 26;

pub struct Settled {
    /// The first at which nothing more happens.
    pub generation: u64,
    pub period: u64,
    /// How far the whole world moves in a period, unless its parts go different ways.
    pub shift: Option<Point>,
    /// On a finite grid, the one ship that is all of the world, and goes round and round it.
    pub lone_ship: Option<Arc<Cycle>>,
}

/// What has been proved of a world.
pub enum Fate {
    Settled(Settled),
    /// It is a gun or a puffer, and so never settles.
    Grows(Growth),
}

/// Looks at a running world from time to time.
///
/// A proof is tried when the population is what it was a little earlier. That misses odd periods, and growth. So each
/// time that the run has doubled, all is tried that the world's trend leaves open.
pub struct Watch {
    /// The world at the start, and at the last two looks. The generation at which it settled is searched for from these.
    start: Moment,
    last_looks: Vec<Moment>,
    next_look: u64,
    /// The population shortly before the next look, once the world has come to that.
    earlier_population: Option<u128>,
    next_doubling: u64,
    population: Trend,
    /// The width and the height of the box around the cells, together.
    spread: Trend,
    /// A search goes a generation at a time, which is slow. So it is for the length of the run divided by this.
    thrift: u64,
}

/// A measure of the world at each look, and how it has gone.
#[derive(Default)]
struct Trend {
    /// Its value at the last look, and when the run last doubled.
    last: u128,
    at_doubling: u128,
    /// The age of the world at the last look that has not found it higher.
    rising_since: u64,
}

impl Trend {
    fn note(&mut self, value: u128, age: u64) {
        if value <= std::mem::replace(&mut self.last, value) {
            self.rising_since = age;
        }
    }

    /// Whether it has risen at every look since the run was this many times shorter.
    fn has_risen(&self, age: u64, times: u64) -> bool {
        age > 0 && self.rising_since <= age / times
    }
}

impl Watch {
    /// This one keeps its searches short, so that they cost about as much as the run.
    pub async fn new(world: &mut World) -> Result<Self> {
        let now = world.generation();
        let is_quickly_tried = world.population() <= MOST_CELLS_TRIED_AT_ONCE || is_vast(world);
        Ok(Self {
            start: Moment::of(world).await?,
            last_looks: Vec::new(),
            next_look: now,
            earlier_population: None,
            next_doubling: now.saturating_add(if is_quickly_tried { 0 } else { FIRST_TRY_OF_MORE }),
            population: Trend::default(),
            spread: Trend::default(),
            thrift: 4,
        })
    }

    /// This one finds any period up to the length of the run.
    pub async fn thorough(world: &mut World) -> Result<Self> {
        Ok(Self { thrift: 1, next_doubling: world.generation(), ..Self::new(world).await? })
    }

    /// The generation at which `look` is to be called next.
    pub fn next_look(&self) -> u64 {
        let lead = if self.earlier_population.is_none() { USUAL_PERIOD } else { 0 };
        self.next_look.saturating_sub(lead).max(self.start.generation)
    }

    /// The last look tries everything.
    pub async fn look(&mut self, world: &mut World, is_last: bool, progress: &Progress) -> Result<Option<Fate>> {
        let (now, population) = (world.generation(), world.population());
        if now < self.next_look && !is_last {
            self.earlier_population = Some(population);
            return Ok(None);
        }
        let age = now - self.start.generation;
        self.next_look = now.saturating_add(SHORTEST_INTERVAL.max(age / 8));
        let seems_settled = self.earlier_population.take() == Some(population);
        let has_doubled = is_last || now >= self.next_doubling;
        self.population.note(population, age);
        let bounds = world.live_bounds().await?;
        self.spread.note(bounds.map_or(0, |bounds| u128::from(bounds.width() + bounds.height())), age);

        let (length, is_small) = (age / self.thrift, population <= MOST_CELLS_TRIED_AT_ONCE);
        if seems_settled || has_doubled {
            // A world from which a ship has left does not recur. The last look needs a surer sign of that.
            let is_expanding = if is_last {
                self.spread.has_risen(age, 16) && self.population.has_risen(age, 16)
            } else {
                self.spread.has_risen(age, 2)
            };
            let affordable = (MOST_CELLS_SEARCHED / population.max(1)).min(LONGEST_SEARCH.into()) as u64;
            let periods = match () {
                () if has_doubled && !is_expanding => (1..=length.min(affordable).max(SHORTEST_SEARCH)).collect(),
                () if seems_settled => divisors(USUAL_PERIOD),
                () => Vec::new(),
            };
            let hopes = seems_settled || is_last || is_small;
            if let Some(settled) = self.settled(world, hopes, periods, progress).await? {
                return Ok(Some(Fate::Settled(settled)));
            }
        }
        if self.last_looks.len() == 2 {
            self.last_looks.remove(0);
        }
        self.last_looks.push(Moment::of(world).await?);
        if !has_doubled {
            return Ok(None);
        }
        self.next_doubling = now.saturating_add(age.max(growth::SHORTEST_WATCH));
        let has_grown = population > std::mem::replace(&mut self.population.at_doubling, population);
        let may_grow = is_last || (is_small && has_grown) || self.population.has_risen(age, 2);
        Ok(if may_grow { growth::find(world, length, progress).await?.map(Fate::Grows) } else { None })
    }

    /// `hopes` is the survey's. The whole world is tried for `periods`, unless its ships give better ones.
    async fn settled(
        &mut self,
        world: &mut World,
        hopes: bool,
        periods: Vec<u64>,
        progress: &Progress,
    ) -> Result<Option<Settled>> {
        let now = world.generation();
        let stepper = Stepper::of(world).ok();
        let has_objects = stepper.is_some() && !is_vast(world);
        let tracks = if has_objects { Tracks::of(world, hopes, progress).await? } else { None };
        if let (Some(tracks), Some(space)) = (&tracks, stepper.and_then(|stepper| Space::of(world.grid(), stepper)))
            && tracks.fit_in(space)
            && tracks.leave_large_ones_alone(space)
            && !space.any_meet(&tracks.list, Contact::Touch)
        {
            return self.since_when_on(&tracks.list, space, world, progress).await.map(Some);
        }

        let lap = tracks.as_ref().and_then(|tracks| tracks.lap(world.grid()));
        let lone_ship = match tracks.map(|tracks| tracks.list).as_deref() {
            Some([only]) if lap.is_some() && only.cycle.is_moving() => Some(only.cycle.clone()),
            _ => None,
        };
        let periods = lap.map_or(periods, divisors);
        if periods.is_empty() {
            return Ok(None);
        }
        let Some((period, shift)) = recurrence(&Moment::of(world).await?, periods, world, progress).await? else {
            return Ok(None);
        };
        let recurs = async |moment: &Moment| Ok(recurrence(moment, [period], world, progress).await?.is_some());
        let generation = self.first_with(now, world, progress, recurs).await?;
        Ok(Some(Settled { generation, period, shift: Some(shift), lone_ship }))
    }

    /// The world has been settled for as long as it has been just where its tracks lead back to.
    async fn since_when_on(
        &mut self,
        tracks: &[Track],
        space: Space,
        world: &World,
        progress: &Progress,
    ) -> Result<Settled> {
        let now = world.generation();
        let time = |generation: u64| -i64::try_from(now - generation).unwrap_or(i64::MAX).min(1 << 56);
        let mut since_last_meeting = time(self.start.generation);
        _ = space.each_pair(tracks, |one, other| {
            let meeting = space.last_meeting(one, other, since_last_meeting, Contact::Effect);
            since_last_meeting = meeting.map_or(since_last_meeting, |time| time + 1);
            ControlFlow::Continue(())
        });
        let grid = world.grid().rect();
        let on_grid = |cell: Point| grid.map_or(cell, |grid| grid.min + (cell - grid.min).rem_euclid(grid.size()));
        let is_on_track = async |moment: &Moment| {
            let time = time(moment.generation);
            let population: usize = tracks.iter().map(|track| track.population_at(time)).sum();
            let mut cells = tracks.iter().flat_map(|track| track.cells_at(time));
            Ok(time >= since_last_meeting
                && population as u128 == moment.cells.population()
                && cells.all(|cell| moment.cells.get(on_grid(cell)).is_some()))
        };
        let generation = self.first_with(now, world, progress, is_on_track).await?;

        let period = common_period(tracks);
        let shift_of = |track: &Track| track.cycle.shift * (period / track.cycle.period() as u64) as i64;
        let shift = tracks.first().map_or(Point::ZERO, shift_of);
        let is_one_body = period < u64::MAX && tracks.iter().all(|track| shift_of(track) == shift);
        Ok(Settled { generation, period, shift: is_one_body.then_some(shift), lone_ship: None })
    }

    async fn first_with(
        &mut self,
        now: u64,
        world: &World,
        progress: &Progress,
        mut holds: impl AsyncFnMut(&Moment) -> Result<bool>,
    ) -> Result<u64> {
        let mut after = now;
        while let Some(last) = self.last_looks.pop() {
            if !holds(&last).await? {
                self.last_looks.clear();
                return last.first_with(after, world, progress, holds).await;
            }
            // A look can miss what has just settled, or has a long period.
            after = last.generation;
        }
        self.start.first_with(after, world, progress, holds).await
    }
}

fn is_vast(world: &World) -> bool {
    world.status().repeated_blocks > MOST_BLOCKS
}

/// All of a world that has no active island.
struct Tracks {
    list: Vec<Track>,
    _claim: Claim,
}

impl Findings for Vec<Track> {
    fn add(&mut self, part: Self) {
        self.extend(part);
    }

    /// They are also sorted into lanes.
    fn bytes(&self) -> u64 {
        (3 * self.len() * size_of::<Track>()) as u64
    }
}

impl Tracks {
    async fn of(world: &mut World, hopes: bool, progress: &Progress) -> Result<Option<Self>> {
        let look = |_: &mut Grouper, region: &Region| {
            let own = region.groups.iter().filter(|group| region.owns(&group.cells, Point::ZERO));
            own.filter_map(Track::of).collect::<Vec<_>>()
        };
        let survey = Survey { crop: None, patience: Patience::Hasty, progress };
        let Some((list, claim)) = survey.take(world, hopes, look).await? else { return Ok(None) };
        let population: usize = list.iter().map(|track| track.population_at(0)).sum();
        Ok((population as u128 == world.population()).then_some(Self { list, _claim: claim }))
    }

    /// Groups that stay in place never touch, but the large ones were found apart from the others.
    fn leave_large_ones_alone(&self, space: Space) -> bool {
        let staying = || self.list.iter().filter(|track| !track.cycle.is_moving());
        staying().filter(|track| track.cycle.reach.size().max_element() > LONGEST_SIDE).all(|large| {
            staying().all(|other| {
                std::ptr::eq(large, other) || space.last_meeting(large, other, 0, Contact::Effect).is_none()
            })
        })
    }

    /// Whether no ship is so wide that it meets itself round a tube.
    fn fit_in(&self, space: Space) -> bool {
        let girth = space.girth.max_element();
        let width = |track: &Track| track.cycle.reach.size().dot(space.girth.signum());
        girth == 0 || self.list.iter().all(|track| !track.cycle.is_moving() || width(track) + TOUCHING <= girth)
    }

    /// On a finite grid, a time after which all groups are back if they meet nothing.
    fn lap(&self, grid: Grid) -> Option<u64> {
        let repeat = grid.repeat()?;
        let mut lap = common_period(&self.list);
        for cycle in self.list.iter().map(|track| &track.cycle).filter(|cycle| cycle.is_moving()) {
            for axis in 0..2 {
                let periods = repeat[axis] / repeat[axis].gcd(&cycle.shift[axis]);
                lap = saturating_lcm(lap, (periods as u64).saturating_mul(cycle.period() as u64));
            }
        }
        (lap <= LONGEST_LAP).then_some(lap)
    }
}

fn divisors(number: u64) -> Vec<u64> {
    let small = (1..=number.isqrt()).filter(|&divisor| number.is_multiple_of(divisor));
    let mut all: Vec<u64> = small.flat_map(|divisor| [divisor, number / divisor]).collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// The first of these periods after which a moment is back, and how far it has moved.
async fn recurrence(
    moment: &Moment,
    periods: impl IntoIterator<Item = u64>,
    model: &World,
    progress: &Progress,
) -> Result<Option<(u64, Point)>> {
    let mut world = moment.revive(model, progress).await?;
    let mut likeness = Likeness::new(moment);
    for period in periods.into_iter().filter(|&period| !model.rule().is_odd(period)) {
        let Some(generation) = moment.generation.checked_add(period) else { break };
        world.go_to(generation, progress).await?;
        if let Some(shift) = likeness.shift_in(&mut world).await? {
            return Ok(Some((period, shift)));
        }
    }
    Ok(None)
}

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
use super::groups::{Grouper, Patience, TOUCHING};
use super::growth::{self, Growth};
use super::moment::{Likeness, Moment};
use super::survey::{Region, survey};
use super::track::{Contact, Space, Track, common_period, saturating_lcm};
use crate::World;

/// The world is looked at after this many generations, or an eighth of those so far.
const SHORTEST_INTERVAL: u64 = 128;
/// A world of more repeated blocks is not gone through. It is only tried for recurring as a whole, in a short period.
const MOST_BLOCKS: u64 = 1 << 22;
const LONGEST_VAST_PERIOD: u64 = 64;
/// The longest period of a whole world that is searched for, a generation at a time.
const LONGEST_SEARCH: u64 = 1 << 16;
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
pub struct Watch {
    /// The world at the start, and at the last look. The generation at which it settled is searched for from these.
    start: Moment,
    last_look: Option<Moment>,
    next_look: u64,
    /// Trying for growth costs more than a look, so it is done each time that the run has doubled.
    next_try_for_growth: u64,
}

impl Watch {
    pub async fn new(world: &mut World) -> Result<Self> {
        let now = world.generation();
        Ok(Self { start: Moment::of(world).await?, last_look: None, next_look: now, next_try_for_growth: now })
    }

    pub fn next_look(&self) -> u64 {
        self.next_look
    }

    /// The last look tries everything.
    pub async fn look(&mut self, world: &mut World, is_last: bool, progress: &Progress) -> Result<Option<Fate>> {
        if let Some(settled) = self.settled(world, progress).await? {
            return Ok(Some(Fate::Settled(settled)));
        }
        let now = world.generation();
        if now < self.next_try_for_growth && !is_last {
            return Ok(None);
        }
        let age = now - self.start.generation;
        self.next_try_for_growth = now.saturating_add(age.max(growth::SHORTEST_WATCH));
        Ok(growth::find(world, age, progress).await?.map(Fate::Grows))
    }

    async fn settled(&mut self, world: &mut World, progress: &Progress) -> Result<Option<Settled>> {
        let now = world.generation();
        let interval = SHORTEST_INTERVAL.max((now - self.start.generation) / 8);
        self.next_look = now.saturating_add(interval);
        let is_vast = world.status().repeated_blocks > MOST_BLOCKS;
        let tracks = if is_vast { None } else { Tracks::of(world, progress).await? };
        let space = Space::of(world.grid(), Stepper { rule: world.rule().for_analysis()?, generation: now });
        if let (Some(tracks), Some(space)) = (&tracks, space)
            && tracks.fit_in(space)
            && !space.any_meet(&tracks.list, Contact::Touch)
        {
            return self.since_when_on(&tracks.list, space, world, progress).await.map(Some);
        }

        let moment = Moment::of(world).await?;
        let lap = tracks.as_ref().and_then(|tracks| tracks.lap(world.grid()));
        let lone_ship = match tracks.map(|tracks| tracks.list).as_deref() {
            Some([only]) if lap.is_some() && only.cycle.is_moving() => Some(only.cycle.clone()),
            _ => None,
        };
        let periods = match lap {
            Some(lap) => divisors(lap),
            None if is_vast => (1..=LONGEST_VAST_PERIOD).collect(),
            None => (1..=(interval / 4).min(LONGEST_SEARCH)).collect(),
        };
        let Some((period, shift)) = recurrence(&moment, periods, world, progress).await? else {
            self.last_look = Some(moment);
            return Ok(None);
        };
        drop(moment);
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
        match self.last_look.take() {
            Some(last) if !holds(&last).await? => last.first_with(now, world, progress, holds).await,
            // A look can miss what has settled, if its period is long.
            last => self.start.first_with(last.map_or(now, |last| last.generation), world, progress, holds).await,
        }
    }
}

/// All of a world that has no active island.
struct Tracks {
    list: Vec<Track>,
    _claim: Claim,
}

impl Tracks {
    async fn of(world: &mut World, progress: &Progress) -> Result<Option<Self>> {
        let mut list = Vec::new();
        let mut claim = world.task().ledger.empty_claim();
        let look = |_: &mut Grouper, region: Region| {
            let own = region.groups.iter().filter(|group| region.owns(&group.cells, Point::ZERO));
            own.filter_map(Track::of).collect::<Vec<_>>()
        };
        let take = |tracks: Vec<Track>| {
            claim.resize(
                (list.len() + tracks.len()) as u64,
                3 * size_of::<Track>() as u64,
                "the list of its objects",
            )?;
            list.extend(tracks);
            Ok(())
        };
        if !survey(world, None, Patience::Hasty, progress, look, take).await? {
            return Ok(None);
        }
        let population: usize = list.iter().map(|track| track.population_at(0)).sum();
        Ok((population as u128 == world.population()).then_some(Self { list, _claim: claim }))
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
    let stepper = Stepper { rule: model.rule().for_analysis()?, generation: moment.generation };
    for period in periods.into_iter().filter(|&period| stepper.allows_period(period)) {
        let Some(generation) = moment.generation.checked_add(period) else { break };
        world.go_to(generation, progress).await?;
        if let Some(shift) = likeness.shift_in(&mut world).await? {
            return Ok(Some((period, shift)));
        }
    }
    Ok(None)
}

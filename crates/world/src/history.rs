//! Undo, redo and going back in time: checkpoints under a memory limit, and replay between them.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use teralife_core::colour::Colouring;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::Rect;
use teralife_core::memory::Ledger;
use teralife_core::task::Task;

use super::checkpoint::{Checkpoint, Plan};
use super::timeline::{Timeline, Waypoints};
use super::{Scheduler, Stamp, World};

/// How long a replay runs between reports of its progress.
const REPLAY_BATCH: Duration = Duration::from_millis(50);

/// A state that can be returned to: a checkpoint, run on to a generation.
#[derive(Clone)]
pub struct Moment {
    checkpoint: Arc<Checkpoint>,
    generation: u64,
    /// The checkpoint taken after the edit that this follows.
    edit: Arc<Checkpoint>,
    /// The number of the step between this moment and the present. Later steps have higher ones.
    step: u64,
    /// What that step did, if that is known.
    name: Option<&'static str>,
}

/// What leads from a world's last edit to the world as it is.
#[derive(Clone)]
pub struct Run {
    edit: Arc<Checkpoint>,
    recolourings: Vec<(u64, Colouring)>,
}

impl Run {
    pub fn start(&self) -> &Checkpoint {
        &self.edit
    }
}

/// What a duplicate of a world takes along: the original's steps to undo and to redo, the nearest first, and its run.
#[derive(Clone)]
pub struct Past {
    moments: [Vec<Moment>; 2],
    /// The number of the last step before those.
    forgotten: u64,
    run: Option<Run>,
    stamp: Stamp,
}

/// How a state will be returned to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Return {
    /// It is restored from a checkpoint of its own, which must be taken now.
    AtOnce,
    /// It is reached by stepping on from an earlier checkpoint, if there is one.
    ByReplay,
}

/// Only edits and the starts of runs cost a checkpoint, and only when the world has changed since the last.
pub struct History {
    ledger: Ledger,
    past: VecDeque<Moment>,
    /// The next to be redone is at the back.
    future: VecDeque<Moment>,
    /// Leads to the world as it is by stepping alone. Absent after an edit, until it is needed.
    base: Option<Moment>,
    /// The earlier bases of the same run. They take at most a quarter of the limit, or else there is one.
    waypoints: Waypoints,
    /// While there is no base, this has the last checkpoint, and an area that holds all the edits since.
    edited: Option<(Arc<Checkpoint>, Rect)>,
    /// The highest number that a step has had.
    steps: u64,
    /// The number of the last step that is too old to be undone.
    forgotten: u64,
    /// What the next step will be called, such as "paste".
    pub next_name: Option<&'static str>,
}

impl Moment {
    fn at(edit: Arc<Checkpoint>) -> Self {
        Self { checkpoint: edit.clone(), generation: edit.generation, edit, step: 0, name: None }
    }

    /// The same moment, at the other end of that one's step.
    fn across(self, other: &Self) -> Self {
        Self { step: other.step, name: other.name, ..self }
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The world as its last edit left it.
    pub fn last_edit(self) -> Arc<Checkpoint> {
        self.edit
    }

    /// Steps a world that was restored from the checkpoint on to this moment.
    async fn replay(&self, world: &mut World) -> Result<()> {
        world.run_to(self.generation, Some(REPLAY_BATCH), &world.task.progress.clone()).await
    }

    async fn restore(&self, scheduler: &Scheduler, task: Task) -> Result<World> {
        let mut world = self.checkpoint.restore(scheduler, task).await?;
        self.replay(&mut world).await?;
        Ok(world)
    }
}

impl History {
    /// `ledger` should be a part of the world's.
    pub fn new(ledger: Ledger) -> Self {
        let (past, future, waypoints) = Default::default();
        Self { ledger, past, future, base: None, waypoints, edited: None, steps: 0, forgotten: 0, next_name: None }
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// The names of the steps that would be undone and redone.
    pub fn names(&self) -> [Option<&'static str>; 2] {
        [&self.past, &self.future].map(|moments| moments.back()?.name)
    }

    /// The number of the last step that was done. It is the same whenever the world is back at this place of its history.
    pub fn last_step(&self) -> u64 {
        self.past.back().map_or(self.forgotten, |moment| moment.step)
    }

    /// Whether Undo would bring back the world that this one has replaced.
    pub fn is_as_opened(&self, world: &World) -> bool {
        self.past.back().is_some_and(|moment| moment.edit.stamp().world != world.stamp().world)
    }

    /// Whether the world has run on from its last edit, and can go back there.
    pub fn has_run(&self, world: &World) -> bool {
        self.base.as_ref().is_some_and(|base| base.edit.generation < world.generation())
    }

    /// Whether a world is small enough to be copied: a checkpoint may take a third of the limit.
    pub fn can_hold(&self, world: &World) -> bool {
        world.simulation.engine.rough_snapshot_bytes(world.cell_format()) <= self.ledger.limit() / 3
    }

    /// Gives the world as it is now, if there can be a way back to it. That may take a copy, for which
    /// older moments may be forgotten.
    ///
    /// Call it before stepping, and with `Return::AtOnce` every so often during a long run, to keep replays short.
    pub async fn checkpoint_now(&mut self, world: &mut World, how: Return) -> Result<Option<Moment>> {
        let generation = world.generation();
        let needs_checkpoint = match &self.base {
            Some(base) => how == Return::AtOnce && base.checkpoint.generation != generation,
            None => true,
        };
        if needs_checkpoint {
            self.renew_base(world).await?;
        }
        Ok(self.base.clone().map(|base| Moment { generation, ..base }))
    }

    /// Says whether there was room for the checkpoint.
    async fn renew_base(&mut self, world: &mut World) -> Result<bool> {
        let Some(checkpoint) = self.take_checkpoint(world).await? else { return Ok(false) };
        let edit = self.base.as_ref().map_or(&checkpoint, |base| &base.edit).clone();
        self.set_base(Moment { checkpoint, generation: world.generation(), ..Moment::at(edit) });
        Ok(true)
    }

    fn set_base(&mut self, base: Moment) {
        self.edited = None;
        match self.base.take().filter(|old| Arc::ptr_eq(&old.edit, &base.edit)) {
            Some(old) if Arc::ptr_eq(&old.checkpoint, &old.edit) => {}
            Some(old) => self.waypoints.add(old.checkpoint, self.ledger.limit() / 4),
            None => self.waypoints = Waypoints::default(),
        }
        self.base = Some(base);
    }

    /// Gives nothing unless the world has run.
    pub fn run_of(&self, world: &World) -> Option<Run> {
        let edit = self.base.as_ref().filter(|_| self.has_run(world))?.edit.clone();
        Some(Run { edit, recolourings: world.recolourings().into() })
    }

    /// Gives a world the way back that another with the same cells had.
    pub async fn take_over(&mut self, run: Run, copy: &mut World) -> Result<()> {
        let edit = run.edit.for_copy(copy, copy.stamp()).into();
        self.lead_back(Run { edit, ..run }, copy).await
    }

    async fn lead_back(&mut self, Run { edit, recolourings }: Run, copy: &mut World) -> Result<()> {
        copy.provenance.recolourings = recolourings;
        self.set_base(Moment { generation: copy.generation(), ..Moment::at(edit) });
        self.renew_base(copy).await.map(drop)
    }

    /// A duplicate keeps these checkpoints from being forgotten, so it gets only the newest, up to a quarter of the limit.
    pub fn past_of(&self, world: &World) -> Past {
        let (stamp, mut room) = (world.stamp(), Some(self.ledger.limit() / 4));
        let mut fits = |moment: &&Moment| {
            room = room.and_then(|room| room.checked_sub(moment.checkpoint.bytes()));
            room.is_some() && moment.edit.stamp().world == stamp.world
        };
        let moments: [Vec<Moment>; 2] =
            [&self.past, &self.future].map(|moments| moments.iter().rev().take_while(&mut fits).cloned().collect());
        let forgotten = self.past.iter().rev().nth(moments[0].len()).map_or(self.forgotten, |moment| moment.step);
        Past { moments, forgotten, run: self.run_of(world), stamp }
    }

    /// Gives a duplicate its original's past. Gives the highest stamp of an edit that it has used for that.
    pub async fn take_past(&mut self, past: Past, copy: &mut World) -> Result<u64> {
        let Past { moments, forgotten, run, stamp } = past;
        let (own, mut copies) = (copy.stamp(), HashMap::new());
        let mut copy_of = |original: &Arc<Checkpoint>| {
            let edit = original.stamp().edit;
            let edit = if edit == stamp.edit { own.edit } else { own.edit + 1 + edit };
            let new = || Arc::new(original.for_copy(copy, Stamp { edit, ..own }));
            copies.entry(Arc::as_ptr(original).addr()).or_insert_with(new).clone()
        };
        [self.past, self.future] = moments.map(|moments| {
            let copied =
                |old: &Moment| Moment { checkpoint: copy_of(&old.checkpoint), edit: copy_of(&old.edit), ..*old };
            moments.iter().rev().map(copied).collect()
        });
        let steps = self.past.iter().chain(&self.future).map(|moment| moment.step);
        (self.steps, self.forgotten) = (steps.fold(forgotten, u64::max), forgotten);
        let run = run.map(|run| Run { edit: copy_of(&run.edit), ..run });
        if let Some(run) = run {
            self.lead_back(run, copy).await?;
        }
        Ok(copies.values().map(|checkpoint| checkpoint.stamp().edit).fold(own.edit, u64::max))
    }

    pub fn timeline(&self, world: &World) -> Timeline {
        let now = world.generation();
        let Some(base) = &self.base else { return Timeline { first: now, last: now, checkpoints: Vec::new() } };
        let checkpoints = self.waypoints.checkpoints.iter().chain([&base.checkpoint]);
        Timeline {
            first: base.edit.generation,
            last: self.waypoints.furthest.max(now),
            checkpoints: checkpoints.map(|checkpoint| checkpoint.generation).collect(),
        }
    }

    /// Lets the timeline reach this generation, as if the world had been there.
    pub fn reach(&mut self, generation: u64) {
        self.waypoints.furthest = generation;
    }

    /// Call after a change to the colour of births. It is no edit, so the way back still leads past it.
    pub async fn note_colouring(&mut self, world: &mut World) {
        let change = (world.generation(), world.colouring());
        world.provenance.recolourings.push(change);
        if self.base.is_some() && !self.renew_base(world).await.unwrap_or(false) {
            self.note_edit(None);
        }
        // What came after this generation had the old colours.
        self.waypoints.checkpoints.retain(|checkpoint| checkpoint.generation < world.generation());
    }

    async fn take_checkpoint(&mut self, world: &mut World) -> Result<Option<Arc<Checkpoint>>> {
        loop {
            let plan = Plan::new(world, self.edited.as_ref());
            if matches!(plan, Plan::Copy) && !self.can_hold(world) {
                return Ok(None);
            }
            let bytes = plan.bytes(world);
            while self.ledger.free() < bytes && self.forget_farthest() {}
            if let Ok(claim) = self.ledger.claim(bytes, 1, "a checkpoint") {
                return Ok(Some(Arc::new(Checkpoint::take(world, plan, claim).await?)));
            }
            // All that is left to give up is the checkpoint that a patch would build on.
            if self.edited.take().is_none() {
                return Ok(None);
            }
        }
    }

    /// Makes room by dropping the moment that is least likely to be wanted. Gives false if there is none left.
    pub fn forget_farthest(&mut self) -> bool {
        // One waypoint keeps a step back past the base's checkpoint short.
        (self.waypoints.checkpoints.len() > 1 && self.waypoints.thin())
            || self
                .past
                .pop_front()
                .inspect(|moment| self.forgotten = moment.step)
                .or_else(|| self.future.pop_front())
                .is_some()
            || self.waypoints.thin()
    }

    /// Makes `before`, which `checkpoint_now` gave before a run or an edit, the next thing to be undone.
    pub fn push(&mut self, before: Option<Moment>) {
        self.steps += 1;
        match before {
            Some(before) => self.past.push_back(Moment { step: self.steps, name: self.next_name, ..before }),
            None => (self.past, self.forgotten) = (VecDeque::new(), self.steps),
        }
        self.future.clear();
    }

    /// Call after every change other than stepping. If an area is given, no cell outside it has changed.
    pub fn note_edit(&mut self, area: Option<Rect>) {
        self.waypoints = Waypoints::default();
        let earlier = self.edited.take();
        self.edited = match (area, self.base.take()) {
            (None, _) => None,
            (Some(area), Some(base)) => Some((base.checkpoint, area)),
            (Some(area), None) => earlier.map(|(checkpoint, before)| (checkpoint, before.union(area))),
        };
    }

    pub async fn undo(&mut self, world: &mut World) -> Result<()> {
        // Taking a checkpoint can make it forget moments, so that comes first.
        let left = self.checkpoint_now(world, Return::ByReplay).await?;
        let Some(last) = self.past.len().checked_sub(1) else { return Ok(()) };
        self.undo_from(last, left, world).await
    }

    /// Undoes the step at this place of the past, and all after it. `left` is the present.
    async fn undo_from(&mut self, place: usize, mut left: Option<Moment>, world: &mut World) -> Result<()> {
        self.go_to(self.past[place].clone(), left.as_ref(), world).await?;
        for moment in self.past.split_off(place).into_iter().rev() {
            self.future.extend(left.replace(moment.clone()).map(|left| left.across(&moment)));
        }
        Ok(())
    }

    pub async fn redo(&mut self, world: &mut World) -> Result<()> {
        let left = self.checkpoint_now(world, Return::ByReplay).await?;
        let Some(moment) = self.future.back().cloned() else { return Ok(()) };
        self.go_to(moment.clone(), left.as_ref(), world).await?;
        self.future.pop_back();
        self.past.extend(left.map(|left| left.across(&moment)));
        Ok(())
    }

    /// Takes back the last edit for good.
    pub async fn cancel(&mut self, world: &mut World) -> Result<()> {
        self.undo(world).await?;
        self.future.clear();
        Ok(())
    }

    /// Goes back to a generation, but not to before the last edit. This can be undone.
    pub async fn rewind(&mut self, world: &mut World, generation: u64) -> Result<()> {
        if self.has_run(world) {
            let left = self.seek(world, generation).await?;
            self.push(left);
        }
        Ok(())
    }

    /// The world as it was before it first ran, if it has been edited since at a later generation.
    pub fn start(&self, world: &World) -> Option<Arc<Checkpoint>> {
        let first = self.timeline(world).first;
        let edits = self.past.iter().rev().map(|moment| &moment.edit);
        let of_this_world = edits.take_while(|edit| edit.stamp().world == world.stamp().world);
        of_this_world.min_by_key(|edit| edit.generation).filter(|edit| edit.generation < first).cloned()
    }

    /// The same, or else the last edit if the world has run on from there.
    pub fn beginning(&self, world: &World) -> Option<Moment> {
        self.start(world).or(self.run_of(world).map(|run| run.edit)).map(Moment::at)
    }

    /// Goes to a moment as a piece of an edit, so that this is no step to undo.
    pub async fn return_to(&mut self, moment: Moment, world: &mut World) -> Result<()> {
        self.go_to(moment, None, world).await
    }

    /// Makes an earlier state of the world the last thing to be undone, and so its start.
    pub async fn put_start(&mut self, start: &mut World) -> Result<()> {
        let claim = self.ledger.claim(Plan::Copy.bytes(start), 1, "the start of the run")?;
        self.past.push_front(Moment::at(Arc::new(Checkpoint::take(start, Plan::Copy, claim).await?)));
        Ok(())
    }

    pub fn can_reset(&self, world: &World) -> bool {
        self.has_run(world) || self.start(world).is_some()
    }

    /// Goes back to the last edit, or from there to the `start`, and keeps the notes. This can be undone.
    /// `new_edit` is the stamp for a start that has had other notes.
    pub async fn reset(&mut self, world: &mut World, new_edit: u64) -> Result<()> {
        if self.has_run(world) {
            return self.rewind(world, 0).await;
        }
        if let Some(left) = self.checkpoint_now(world, Return::ByReplay).await?
            && let Some(start) = self.start(world)
        {
            self.go_to(Moment::at(start.with_notes_of(world, new_edit).into()), Some(&left), world).await?;
            self.push(Some(left));
        }
        Ok(())
    }

    /// Goes back to the last edit by undoing the runs since, as Golly's Reset does. So Undo comes to the edit, and Redo retraces the runs.
    pub async fn unwind(&mut self, world: &mut World) -> Result<()> {
        let Some(left) = self.checkpoint_now(world, Return::ByReplay).await? else { return Ok(()) };
        let runs = self.past.iter().rev().take_while(|moment| Arc::ptr_eq(&moment.edit, &left.edit)).count();
        let first = self.past.len() - runs;
        // The first run has no step if it came with the world, or has been forgotten.
        if self.has_run(world) && self.past.get(first).is_none_or(|moment| moment.generation > left.edit.generation) {
            let step = first.checked_sub(1).map_or(self.forgotten, |edit| self.past[edit].step);
            self.past.insert(first, Moment { step, name: Some("run"), ..Moment::at(left.edit.clone()) });
        }
        if first < self.past.len() {
            self.undo_from(first, Some(left), world).await?;
        }
        Ok(())
    }

    /// Goes to a generation of the timeline, in either direction. Gives the moment that it has left, for `push`.
    pub async fn seek(&mut self, world: &mut World, generation: u64) -> Result<Option<Moment>> {
        let moment = self.moment_at(generation.min(self.timeline(world).last));
        let (Some(moment), Some(base)) = (moment, self.base.clone()) else { return Ok(None) };
        let left = Moment { generation: world.generation(), ..base };
        if (moment.checkpoint.generation..=moment.generation).contains(&left.generation) {
            moment.replay(world).await?;
        } else {
            self.go_to(moment, Some(&left), world).await?;
        }
        Ok(Some(left))
    }

    /// Makes another world, as `rewind` would leave this one, if it can go back at all.
    pub async fn world_at(&self, world: &World, generation: u64, task: Task) -> Result<Option<World>> {
        let Some(moment) = self.moment_at(generation).filter(|_| self.has_run(world)) else { return Ok(None) };
        moment.restore(&world.scheduler, task).await.map(Some)
    }

    fn moment_at(&self, generation: u64) -> Option<Moment> {
        let base = self.base.as_ref()?;
        let generation = generation.max(base.edit.generation);
        let mut nearest = &base.edit;
        let of_this_run = self.past.iter().filter(|moment| Arc::ptr_eq(&moment.edit, &base.edit));
        let earlier = of_this_run.map(|moment| &moment.checkpoint).chain(&self.waypoints.checkpoints);
        for checkpoint in earlier.chain([&base.checkpoint]) {
            if (nearest.generation..=generation).contains(&checkpoint.generation) {
                nearest = checkpoint;
            }
        }
        Some(Moment { checkpoint: nearest.clone(), generation, ..Moment::at(base.edit.clone()) })
    }

    /// Whether it has a way to the world as it is.
    pub fn has_base(&self) -> bool {
        self.base.is_some()
    }

    /// Replaces a world that has lost its cells by the newest state that this or its journal has. Says whether either had one.
    pub async fn recover(&mut self, world: &mut World) -> Result<bool> {
        let journal = world.journal().cloned();
        let is_newer = |base: &Moment| journal.as_ref().is_none_or(|journal| journal.generation() <= base.generation);
        match (self.base.clone().filter(is_newer), journal) {
            (Some(base), _) => self.go_to(base, None, world).await?,
            (None, Some(journal)) => {
                let stamp = world.stamp();
                *world = journal.replay(&world.scheduler, world.task.clone()).await?;
                world.set_stamp(stamp);
                self.note_edit(None);
            }
            // It was lost in the middle of an edit.
            (None, None) => {
                let Some(before) = self.past.pop_back() else { return Ok(false) };
                self.go_to(before, None, world).await?;
            }
        }
        Ok(true)
    }

    /// Rebuilds a moment beside the world, so that a failure or a cancel changes nothing.
    async fn go_to(&mut self, moment: Moment, left: Option<&Moment>, world: &mut World) -> Result<()> {
        let furthest = self.timeline(world).last;
        self.waypoints.furthest = furthest;
        match (moment.restore(&world.scheduler, world.task.clone()).await, left) {
            (Ok(restored), _) => *world = restored,
            (Err(error), Some(left)) if error.is_out_of_memory() || matches!(error, Error::TooLarge { .. }) => {
                let is_same_run = Arc::ptr_eq(&moment.edit, &left.edit);
                let Err(cause) = self.go_in_place(moment, world).await else {
                    self.waypoints.furthest = if is_same_run { furthest } else { 0 };
                    return Ok(());
                };
                self.past.push_back(Moment { step: self.last_step(), name: None, ..left.clone() });
                return Err(match cause {
                    Error::Gpu(_) => cause,
                    _ => Error::Invalid(format!("The world was left on the way, as {cause}. Undo brings it back.")),
                });
            }
            (Err(error), _) => return Err(error),
        }
        self.set_base(moment);
        Ok(())
    }

    /// Drops the world first, because two do not fit. If it stops on the way, only Undo brings the world back.
    async fn go_in_place(&mut self, moment: Moment, world: &mut World) -> Result<()> {
        *world = world
            .with_only(Default::default(), world.simulation.engine.config(), world.simulation.params().clone())
            .await?;
        self.note_edit(None);
        *world = moment.checkpoint.restore(&world.scheduler, world.task.clone()).await?;
        self.base = Some(moment.clone());
        moment.replay(world).await
    }
}

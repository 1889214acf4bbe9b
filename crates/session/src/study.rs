//! Asking what the selection or the world is, and what it holds.

use teralife_core::count::grouped;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::reading_order;
use teralife_world::analysis::{self, Census, CensusRow, Effort, Identity, Place, Reaction, Target};

use super::{Event, Session, Tracking};

/// What is to be followed must show its speed within this many generations.
const FOLLOWED_GENERATIONS: u64 = 4096;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Study {
    /// It is nothing for the whole world.
    pub area: Option<Rect>,
    pub generation: u64,
    /// See `Frame::revision`.
    pub revision: u64,
    pub findings: Findings,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub enum Findings {
    Identity(Identity),
    Census { rows: Vec<CensusRow>, unsettled: u64 },
    Origin(Reaction),
}

/// Which object is to be traced.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Traced {
    In(Rect),
    /// The first with this apgcode, once the world has settled.
    InAsh(String),
    /// The last one again, from so many generations before it formed.
    Again(u64),
}

impl Session {
    async fn identity(&mut self, area: Option<Rect>, effort: Effort) -> Result<Identity> {
        self.check_in_one_piece(area)?;
        let mut specimen = self.world.specimen(area).await?;
        if specimen.population() == 0 {
            refuse!("There is no live cell in that.");
        }
        analysis::identify(&mut specimen, effort).await
    }

    fn publish(&mut self, area: Option<Rect>, findings: Findings) {
        let (generation, revision) = (self.world.generation(), self.edits.revision);
        self.events.push(Event::Studied(Study { area, generation, revision, findings }));
    }

    pub(super) async fn identify(&mut self, area: Option<Rect>) -> Result<()> {
        let identity = self.identity(area, Effort::USUAL).await?;
        self.publish(area, Findings::Identity(identity));
        Ok(())
    }

    pub(super) async fn take_census(&mut self, area: Option<Rect>) -> Result<()> {
        self.check_in_one_piece(area)?;
        let census = Census::of(&mut self.world, area).await?;
        self.publish(area, Findings::Census { rows: census.rows(), unsettled: census.unsettled });
        Ok(())
    }

    pub(super) async fn find_object(&mut self, apgcode: &str, area: Option<Rect>, after: Option<Point>) -> Result<()> {
        let (_, places) = Census::with_places(&mut self.world, area, |code| code == apgcode).await?;
        if places.is_empty() {
            refuse!("There is no such object any more.");
        }
        let is_behind =
            |place: &Place| after.is_some_and(|cell| reading_order(&place.area.min) <= reading_order(&cell));
        let index = places.partition_point(is_behind) % places.len();
        self.events.push(Event::FoundObject(places[index].area));
        self.remark(format!("This is number {} of {}.", grouped(index as u128 + 1), grouped(places.len() as u128)));
        Ok(())
    }

    pub(super) async fn trace(&mut self, what: Traced) -> Result<()> {
        self.playback.stop();
        let (stamp, task) = (self.world.stamp(), self.world.task().clone());
        let (target, lead) = match what {
            Traced::In(area) => (Some(Target::in_area(&mut self.world, area).await?), None),
            Traced::InAsh(apgcode) => {
                let mut ash = self.world.duplicate().await?;
                (Some(Target::in_ash(&mut ash, &apgcode, Effort::USUAL.generations).await?), None)
            }
            Traced::Again(lead) => (None, Some(lead)),
        };
        self.traced = target.map(|target| (stamp, target)).or(self.traced.take());
        let start = match self.history.world_at(&self.world, 0, task.clone()).await? {
            Some(start) => start,
            None => self.world.duplicate().await?,
        };
        let Some((_, target)) = self.traced.as_ref().filter(|&&(traced, _)| traced == stamp) else {
            refuse!("The world has been edited since that object was traced.");
        };
        let reaction = target.trace(start, lead).await?;
        if reaction.generation < self.world.generation() {
            self.rewind(reaction.generation).await?;
        } else if reaction.generation > self.world.generation() {
            self.push_undo().await?;
            self.world.go_to(reaction.generation, &task.progress).await?;
            self.note_travel();
        }
        self.events.push(Event::FoundObject(reaction.area()));
        self.remark(reaction.to_string());
        self.publish(Some(reaction.area()), Findings::Origin(reaction));
        Ok(())
    }

    pub(super) async fn find_velocity(&mut self, area: Rect) -> Result<()> {
        let Identity { dx: Some(dx), dy: Some(dy), period: Some(period), .. } =
            self.identity(Some(area), Effort { generations: FOLLOWED_GENERATIONS, ..Effort::USUAL }).await?
        else {
            refuse!("The selection is no spaceship or puffer. With nothing selected, the view follows all the cells.");
        };
        let velocity = Tracking::Velocity { shift: Point::new(dx, dy), period, generation: self.world.generation() };
        self.events.push(Event::Moving(area, velocity));
        Ok(())
    }
}

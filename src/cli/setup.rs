//! From options to a world, for the commands that run one.

use super::console::notice;
use super::settings::Options;
#[cfg(feature = "mpi")]
use crate::engine::cluster;
use crate::engine::{Backend, EngineKind, Hardware};
use crate::error::{Result, refuse};
use crate::export::Framing;
use crate::geometry::GridSize;
use crate::gpu::{self, driver_advice};
use crate::library::{self, Saved};
use crate::memory::Budget;
use crate::view::{Palette, PaletteChoice, Renderer, Water};
use crate::world::{Choices, Start, World};

/// The grid on which water runs alone.
const POND: GridSize = GridSize::square(128);

impl Options {
    pub fn hardware(&self) -> Hardware {
        let (engine, adapter) = (self.world.engine.unwrap_or_default(), self.world.gpu.choice());
        Hardware { engine, adapter, threads: self.world.threads.map(usize::from) }
    }

    /// Says so when `auto` settles for the CPU.
    pub fn open_backend(&self) -> Result<Backend> {
        let backend = match () {
            #[cfg(feature = "mpi")]
            () if cluster::Job::ranks().is_some() => cluster::open(&self.hardware())?,
            () => self.hardware().open()?,
        };
        if self.hardware().engine == EngineKind::Auto && backend.kind() == EngineKind::Cpu {
            let advice =
                if gpu::adapters().is_empty() { format!("; to use a GPU, {}", driver_advice()) } else { String::new() };
            self.later_notices.borrow_mut().push(format!("no hardware GPU was found, so this runs on the CPU{advice}"));
        }
        Ok(backend)
    }

    pub fn has_water(&self) -> bool {
        self.world.water == Some(true)
    }

    /// Water runs alone unless a soup is asked for.
    pub fn is_soup(&self) -> bool {
        self.pattern.is_none() && (!self.has_water() || self.world.random.is_some())
    }

    pub fn start(&self, backend: Backend) -> Start {
        // The flag is for each rank, and a world's budget is that of them all.
        let [ranks, on_host] = cfg_select! {
            feature = "mpi" => cluster::Job::ranks().unwrap_or([1, 1]).map(|count| count as u64),
            _ => [1, 1],
        };
        let each = self.world.max_memory.map_or_else(|| Budget::of_this_machine().0 / on_host, |budget| budget.0);
        let budget = Budget(each.saturating_mul(ranks));
        Start { settings: self.setting_choices, ..Start::new(backend, budget, self.flag_choices) }
    }

    /// The pattern, a soup, or an empty grid for water. Only under water or in a window may it have no life.
    pub fn world(&self, start: &Start) -> Result<World> {
        let Some(pattern) = &self.pattern else {
            if !self.is_soup() {
                let settings = Choices { size: None, topology: None, ..start.settings };
                return Ok(Start { usual_size: POND, settings, ..start.clone() }.empty());
            }
            return start.soup();
        };
        if self.flag_choices.density.is_some() {
            refuse!("--random makes a soup, so it cannot go with the pattern {}", pattern.display());
        }
        let mut document = library::find(pattern, self.world.format, start.budget, &Saved::of_this_user())?;
        self.later_notices.borrow_mut().append(&mut document.notices);
        start.load(document).map_err(|error| error.in_file(pattern.display()))
    }

    pub fn living_world(&self, start: &Start) -> Result<World> {
        let world = self.world(start)?;
        if self.has_water() { Ok(world) } else { world.with_life() }
    }

    /// Notices wait until the input has proved good, so that an error is the only line.
    pub fn give_notices(&self) {
        self.later_notices.take().into_iter().for_each(notice);
    }

    pub fn framing(&self) -> Framing {
        Framing { zoom: self.output.zoom, region: self.output.region }
    }

    pub fn palette(&self) -> PaletteChoice {
        PaletteChoice { alive: self.show.alive_colour, dead: self.show.dead_colour }
    }

    /// Water that is not part of a soup needs a seed too, and the world reports it.
    pub fn renderer(&self, world: &mut World, usual: Palette) -> Renderer {
        let water = self.has_water().then(|| Water::new(world.seed_or(self.world.seed)));
        Renderer::new(self.palette().or(usual), water)
    }
}

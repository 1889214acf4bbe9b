//! All that a front end on another thread can see of a session.

use std::borrow::Cow;
use std::sync::Arc;

use teralife_core::colour::Colouring;
use teralife_core::geometry::Grid;
use teralife_core::gradient::Gradient;
use teralife_core::rule::Rule;
use teralife_engine::EngineKind;
use teralife_format::Notes;
use teralife_render::view::{Look, Palette, Pixels, Stage, Viewport};
use teralife_world::Timeline;

use super::overview::Overview;
use super::unsaved::time_of;
use super::wire::once;
use super::{Buffer, Draft, Journey, KeptWorld, Rates, Session, SharedCells, View, WorldFile};

/// A session between two turns.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Frame {
    pub generation: u64,
    pub population: u128,
    pub grid: Grid,
    #[serde(with = "once")]
    pub rule: Rule,
    pub colouring: Colouring,
    pub suits_dark_ground: bool,
    /// The one to draw in.
    pub state: u8,
    /// Tells the worlds of a session apart. Edits and runs leave it as it is.
    pub world: u64,
    /// Rises with each edit, and each time that the world goes back.
    pub revision: u64,
    #[serde(with = "once")]
    pub notes: Arc<Notes>,
    pub file: Option<WorldFile>,
    /// See `Record::file_time`.
    file_time: Option<u64>,
    /// See `Session::name_of_draft`.
    pub name_of_draft: Option<String>,
    pub seed: Option<u64>,
    /// The palette of the soup that it began as.
    pub soup_palette: Option<Gradient>,
    pub engine_kind: EngineKind,
    /// What the user has asked for, which may be `Auto`.
    pub chosen_engine: EngineKind,
    /// The engine's name, with its adapter or instruction set.
    pub engine: String,

    pub is_running: bool,
    /// See `Playback::is_finished`.
    pub is_finished: bool,
    pub rates: Rates,
    pub journey: Option<Journey>,
    /// Recent generations, with their populations.
    pub populations: Vec<(u64, u128)>,

    /// See `History::names`.
    pub step_names: [Option<Cow<'static, str>>; 2],
    pub can_undo: bool,
    pub can_redo: bool,
    /// See `History::last_step`.
    pub last_step: u64,
    /// See `History::is_as_opened`.
    pub is_as_opened: bool,
    /// Whether the world has run on from its last edit, and can go back there.
    pub has_run: bool,
    pub can_reset: bool,
    pub timeline: Timeline,
    /// Whether history has room for a copy of the world.
    pub fits_history: bool,
    pub has_unsaved_edits: bool,
    /// Whether a world that this one has replaced has some.
    pub has_other_unsaved_edits: bool,
    /// Whether unsaved edits will be there at the next start, as far as is known.
    pub keeps_edits: bool,
    /// See `Session::keep_constantly`.
    pub kept: Option<KeptWorld>,
    /// The drafts of other worlds, the newest first.
    pub drafts: Vec<Draft>,
    #[serde(with = "once")]
    pub buffer: Option<Arc<Buffer>>,

    /// See `Comparing`.
    pub shared_cells: Option<SharedCells>,
    pub difference: Option<u128>,

    pub view: View,
    #[serde(with = "once")]
    pub stage: Option<Arc<Stage>>,
    pub look: Look,
    /// The gain that the user has chosen.
    pub exposure: Option<f64>,
    pub has_water: bool,
    pub shows_icons: bool,
    /// Their length, or 0.
    pub trails: u32,
    /// The frames so far, if a film is being recorded.
    pub recorded: Option<u32>,
    /// The newest. Where pictures are slow, it can be older than the rest.
    #[serde(with = "once")]
    pub picture: Option<Arc<Picture>>,
    /// Those of `Request::LookAlso`, as the session has moved them, with their pictures.
    #[serde(with = "once")]
    pub other_views: Vec<(View, Option<Arc<Picture>>)>,
    /// A map of the whole world, if that is much larger than what is in view.
    #[serde(with = "once")]
    pub overview: Option<Arc<Picture>>,
}

impl Frame {
    /// Whether another tab or program has written to its file, since it was read or saved.
    pub fn has_file_changed(&self) -> bool {
        self.file.as_ref().and_then(|file| time_of(&file.path)).is_some_and(|time| Some(time) != self.file_time)
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Picture {
    pub pixels: Pixels,
    pub viewport: Viewport,
    pub palette: Palette,
    pub generation: u64,
    /// If it shows a comparison, these are the generations of this world and the other in that.
    pub compared: Option<[u64; 2]>,
    /// The seconds on the clock of any script.
    pub script_time: f64,
    /// The colour of a pixel in which nothing happens.
    pub background: [u8; 4],
}

impl Session {
    pub(super) fn frame(&self, picture: Option<Arc<Picture>>) -> Frame {
        let world = &self.world;
        Frame {
            generation: world.generation(),
            population: world.population(),
            grid: world.grid(),
            rule: world.rule().clone(),
            colouring: self.colouring(),
            suits_dark_ground: world.suits_dark_ground(),
            state: self.drawn_state(),
            world: world.stamp().world,
            file: self.file(),
            file_time: self.file_time(),
            name_of_draft: self.name_of_draft(),
            notes: world.notes().clone(),
            seed: world.seed(),
            soup_palette: world.soup_palette(),
            engine_kind: world.backend().kind(),
            chosen_engine: world.scheduler().chosen_engine(),
            engine: world.backend().to_string(),
            is_running: self.playback.is_running(),
            is_finished: self.playback.is_finished(world),
            rates: self.playback.rates,
            journey: self.playback.journey(),
            populations: self.playback.populations.iter().copied().collect(),
            revision: self.edits.revision,
            step_names: self.history.names().map(|name| name.map(Cow::from)),
            can_undo: self.history.can_undo(),
            can_redo: self.history.can_redo(),
            last_step: self.history.last_step(),
            is_as_opened: self.history.is_as_opened(world),
            has_run: self.history.has_run(world),
            can_reset: self.history.can_reset(world),
            timeline: self.history.timeline(world),
            fits_history: self.history.can_hold(world),
            has_unsaved_edits: self.has_unsaved_edits(),
            has_other_unsaved_edits: self.replaced_drafts().next().is_some(),
            keeps_edits: self.keeps_edits(),
            kept: self.constantly_kept(),
            drafts: self.other_drafts(),
            buffer: self.buffers.present(),
            shared_cells: self.comparer.given.clone(),
            difference: self.renderer.comparison.as_ref().map(|(comparison, _)| comparison.difference()),
            view: self.view,
            stage: self.scripted.stage().cloned(),
            look: self.renderer.look,
            exposure: self.renderer.exposure.fixed,
            has_water: self.renderer.water.is_some(),
            shows_icons: self.renderer.shows_icons,
            trails: self.trail_length() as u32,
            recorded: self.recording.as_ref().map(|recording| recording.frames),
            picture,
            other_views: self.other_views.clone(),
            overview: self.overview.as_ref().and_then(Overview::shown),
        }
    }
}

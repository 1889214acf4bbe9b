//! The camera and the palette, and telling the session what to show.

use std::collections::BTreeMap;

use glam::{IVec2, UVec2};
use rustc_hash::FxHashMap;

use teralife_core::geometry::{Point, Rect};
use teralife_render::view::{Camera, Palette, PaletteChoice, Zoom};
use teralife_session::{Request, RequestId, Tracking, View};

use super::{Editor, SpeedSetting, ViewCommand};

/// A small pattern is shown at this many points a cell, with room to grow.
const ROOMY: f64 = 8.0;

/// The tools and the zoom float over this many points along the view's edges.
const CONTROLS_MARGIN: f64 = 52.0;

const MOST_STARTS: usize = 1000;

/// How a world shows and runs, as far as that goes with it to another tab or another day.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Place {
    centre: [i64; 2],
    /// See `Camera::within_cell`.
    #[serde(default = "middle")]
    within_cell: [f64; 2],
    /// Points a cell.
    zoom: f64,
    #[serde(default)]
    angle: f64,
    #[serde(default)]
    tracking: Option<Tracking>,
    #[serde(default)]
    is_dark: Option<bool>,
    #[serde(default)]
    origin: [i64; 2],
    /// Its corners: the first cell, and the one beyond the last.
    selection: Option<[[i64; 2]; 2]>,
    delay_ms: u16,
    stride: u64,
    /// The last that the user has typed.
    #[serde(default)]
    chosen_stride: u64,
}

fn middle() -> [f64; 2] {
    [0.5; 2]
}

/// What is a clone's own.
#[derive(Clone, Copy)]
pub(super) struct Viewpoint {
    pub camera: Camera,
    pub tracking: Option<Tracking>,
}

impl Viewpoint {
    pub fn view(self) -> View {
        View::Samples(self.camera, self.tracking)
    }
}

impl Place {
    pub fn viewpoint(self) -> Viewpoint {
        let mut camera = Camera::new(Zoom(0), UVec2::ONE);
        camera.zoom_at(self.zoom, IVec2::ZERO);
        camera.look_within(self.centre.into(), self.within_cell);
        camera.set_angle(self.angle);
        Viewpoint { camera, tracking: self.tracking }
    }

    pub fn seen_from(self, Viewpoint { camera, tracking }: Viewpoint) -> Self {
        Self {
            centre: camera.central_cell().into(),
            within_cell: camera.within_cell(),
            zoom: camera.scale() / camera.density,
            angle: camera.angle(),
            // A script would begin again.
            tracking: tracking.filter(|&tracking| tracking != Tracking::Script),
            ..self
        }
    }
}

pub(super) struct ViewState {
    pub camera: Camera,
    /// It is absent until the view has a size.
    pub pixels_per_point: Option<f64>,
    pub tracking: Option<Tracking>,
    /// The cell that the user counts from. Files and scripts know nothing of it.
    pub origin: Point,
    /// The scale at which its empty worlds show, if not the usual one.
    pub empty_scale: Option<f64>,
    pub empty_centre: Point,
    /// Whether its first world is to have a dark ground, if that is not left to the world.
    pub begins_dark: Option<bool>,
    pub palette: Palette,
    pub chosen_palette: PaletteChoice,
    /// What a Python script has made of the colours of states. That ends with the world, the rule or the theme.
    pub scripted_colours: Vec<(u8, [u8; 3])>,
    /// What `Preferences::is_dark` was when the palette was chosen.
    theme: Option<bool>,
    /// What the session was last told to show, and by which request.
    pub sent_look: Option<((View, Palette), RequestId)>,
    /// The same for its clones.
    pub sent_clones: (Vec<View>, RequestId),
    /// The view and the selection when each run began, by its first generation and the history's step before it.
    before_runs: BTreeMap<[u64; 2], (Option<Camera>, Option<Rect>, SpeedSetting)>,
    going_back_from: Option<u64>,
    /// Its own view, while it looks where another tab does.
    unlinked: Option<Viewpoint>,
    /// Whether its clones have yet to be turned to a new world.
    pub has_left_clones: bool,
    /// How the user last saw each of the worlds that Undo may bring back.
    of_other_worlds: FxHashMap<u64, (Camera, Palette)>,
}

impl ViewState {
    pub fn new(chosen_palette: PaletteChoice) -> Self {
        let camera = Camera::new(Zoom(0), UVec2::ONE);
        Self {
            camera,
            pixels_per_point: None,
            tracking: None,
            origin: Point::ZERO,
            empty_scale: None,
            empty_centre: Point::ZERO,
            begins_dark: None,
            palette: Palette::DARK,
            chosen_palette,
            scripted_colours: Vec::new(),
            theme: None,
            sent_look: None,
            sent_clones: (Vec::new(), 0),
            before_runs: BTreeMap::new(),
            going_back_from: None,
            unlinked: None,
            has_left_clones: false,
            of_other_worlds: FxHashMap::default(),
        }
    }
}

impl Editor {
    /// `size` is in pixels.
    pub fn resize_view(&mut self, size: UVec2, pixels_per_point: f32) {
        self.view.camera.size = size;
        self.view.pixels_per_point = Some(pixels_per_point.into());
        self.view.camera.density = pixels_per_point.into();
        self.view.camera.margin = self.in_pixels(CONTROLS_MARGIN) as u32;
    }

    /// The central cell and the points a cell, which look the same on a screen of any density.
    pub(super) fn centre_and_zoom(&self) -> (Point, f64) {
        (self.view.camera.central_cell(), self.view.camera.scale() / self.view.pixels_per_point.unwrap_or(1.0))
    }

    pub(super) fn set_centre_and_zoom(&mut self, centre: Point, zoom: f64) {
        self.change_view(ViewCommand::SetScale(zoom * self.view.pixels_per_point.unwrap_or(1.0)));
        self.change_view(ViewCommand::LookAt(centre));
    }

    pub(super) fn place(&self) -> Place {
        let SpeedSetting { delay_ms, stride } = self.speed;
        let selection = self.selection().map(|area| [area.min.into(), area.max.into()]);
        let (is_dark, origin) = (Some(self.is_dark()), self.view.origin.into());
        let own = self.view.unlinked.unwrap_or(self.viewpoint());
        let chosen_stride = self.chosen_stride;
        Place { is_dark, origin, selection, delay_ms, stride, chosen_stride, ..Place::default() }.seen_from(own)
    }

    pub(super) fn take_place(&mut self, place: Place) {
        let Place { centre, within_cell, zoom, angle, tracking, is_dark, origin, selection, .. } = place;
        self.view.origin = Point::from(origin).clamp(Rect::EVERYWHERE.min, Rect::EVERYWHERE.max);
        self.choose_palette(is_dark.unwrap_or(self.is_dark()));
        self.set_centre_and_zoom(centre.into(), zoom);
        self.view.camera.look_within(centre.into(), within_cell);
        self.view.camera.set_angle(angle);
        (self.view.tracking, self.view.unlinked) = (tracking, None);
        self.selection = selection.map(|[min, max]| Rect::new(min.into(), max.into()));
        self.set_speed(SpeedSetting { delay_ms: place.delay_ms, stride: place.stride });
        self.chosen_stride = place.chosen_stride;
    }

    /// Call before a request goes out that may start a run.
    pub(super) fn note_start(&mut self) {
        if !self.frame().is_running {
            let start = [self.frame().generation, self.frame().last_step];
            let starts = &mut self.view.before_runs;
            // Those of steps that were undone cannot be redone after this.
            starts.retain(|&[_, step], _| step <= start[1]);
            starts.insert(start, (Some(self.view.camera), self.selection, self.speed));
            // The first is for Reset, and the last ones are for Undo.
            if starts.len() > MOST_STARTS
                && let Some(&second) = starts.keys().nth(1)
            {
                starts.remove(&second);
            }
        }
    }

    /// Call before Reset or Undo goes out.
    pub(super) fn note_going_back(&mut self) {
        self.view.going_back_from = self.has_gollys_habits().then_some(self.frame().generation);
    }

    /// Once that has taken the world to where a run began, this shows it as it was then.
    pub(super) fn show_start(&mut self) {
        let (now, is_idle) = (self.frame().generation, self.is_idle());
        if self.view.going_back_from.take_if(|_| is_idle).is_some_and(|left| now < left)
            && let Some((_, &(camera, selection, speed))) =
                self.view.before_runs.range([now, 0]..=[now, self.frame().last_step]).next_back()
        {
            // A camera that tracks goes back by itself.
            if let Some(camera) = camera.filter(|_| self.view.tracking.is_none()) {
                self.look_like(camera);
            }
            self.selection = selection;
            self.set_speed(speed);
        }
    }

    /// Goes to another clone for good, whose view is not that from before the run.
    pub(super) fn move_to_viewpoint(&mut self, other: &mut Viewpoint) {
        self.unlink();
        self.swap_viewpoint(other);
        for (camera, ..) in self.view.before_runs.values_mut() {
            *camera = None;
        }
    }

    pub(super) fn link_to(&mut self, camera: Camera) {
        self.view.unlinked = self.view.unlinked.or(Some(self.viewpoint()));
        self.look_like(camera);
    }

    pub(super) fn unlink(&mut self) {
        if let Some(Viewpoint { camera, tracking }) = self.view.unlinked.take() {
            self.look_like(camera);
            self.view.tracking = tracking;
        }
    }

    /// Call when the user works in it, and so makes the view its own.
    pub(super) fn keep_view(&mut self) {
        self.view.unlinked = None;
    }

    /// Looks at what another tab's camera does, at the same scale.
    pub fn look_like(&mut self, mut camera: Camera) {
        (camera.size, camera.lattice) = (self.view.camera.size, self.view.camera.lattice);
        (self.view.camera, self.view.tracking) = (camera, None);
    }

    pub(super) fn in_pixels(&self, points: f64) -> f64 {
        (points * self.view.pixels_per_point.unwrap_or(1.0)).round()
    }

    pub(super) fn change_view(&mut self, command: ViewCommand) {
        let before = self.view.camera;
        let centre = (self.view.camera.size / 2).as_ivec2();
        let is_zoom = matches!(command, ViewCommand::Zoom(_) | ViewCommand::ZoomAt(..) | ViewCommand::SetScale(_));
        // A script that says nothing of the camera plays on.
        let is_free = self.plays_script() && self.frame().stage.as_ref().is_some_and(|stage| !stage.script.has_camera);
        if is_zoom && self.plays_script() && !is_free {
            self.leave_script();
        }
        match command {
            ViewCommand::Pan(way) => self.view.camera.pan(way * self.arrow_distance()),
            ViewCommand::PanByPixels(pixels) => self.view.camera.pan(pixels),
            ViewCommand::LookAt(cell) => self.view.camera.look_at(Rect::spanning(cell, cell)),
            ViewCommand::GoToCell(cell) => self.change_view(ViewCommand::LookAt(self.view.origin + cell)),
            ViewCommand::SetOrigin => {
                let corner = self.selection().map(|area| area.min);
                self.view.origin = self.tools.hovered.or(corner).unwrap_or(self.view.camera.central_cell());
                self.remark(&format!(
                    "Cells now count from the one at {}, {}.",
                    self.view.origin.x, self.view.origin.y
                ));
            }
            ViewCommand::RestoreOrigin => self.view.origin = Point::ZERO,
            ViewCommand::Zoom(steps) => {
                self.view.camera.zoom_by(steps);
                self.keep_to_gollys_scales(f64::round);
            }
            ViewCommand::ZoomAt(factor, _) if self.is_following() => self.view.camera.zoom_at(factor, centre),
            ViewCommand::ZoomAt(factor, pixel) => self.view.camera.zoom_at(factor, pixel),
            ViewCommand::SetScale(scale) => self.view.camera.zoom_at(scale / self.view.camera.scale(), centre),
            ViewCommand::SetAngle(degrees) => self.view.camera.set_angle(degrees),
            ViewCommand::Turn(degrees) => self.view.camera.set_angle(self.view.camera.angle() + degrees),
            ViewCommand::SetGround(colour) => {
                self.view.chosen_palette.dead = Some(colour.into());
                self.choose_palette(self.frame().suits_dark_ground);
            }
            ViewCommand::SetStateColour(state, colour) => self.set_state_colour(state, colour),
            ViewCommand::ForgetStateColours => self.forget_state_colours(),
            ViewCommand::ToggleOverview => self.prefer(|preferences| preferences.hides_overview ^= true),
            ViewCommand::ToggleAutoFit => self.view.tracking = (!self.is_auto_fitting()).then(|| self.auto_fit()),
            ViewCommand::ToggleLines => self.prefer(|preferences| preferences.hides_lines ^= true),
            ViewCommand::ToggleDark => {
                self.view.chosen_palette.dead = None;
                self.view.scripted_colours.clear();
                self.view.palette = if self.view.palette.is_dark() { Palette::LIGHT } else { Palette::DARK };
                self.view.theme = Some(self.view.palette.is_dark());
                self.prefer(|preferences| preferences.is_dark = self.view.theme);
                if self.frame().rule.state_colours().is_some() {
                    self.remark("This rule has colours of its own. The list of its states changes them.");
                }
            }
            ViewCommand::ForgetTheme => {
                self.prefer(|preferences| preferences.is_dark = None);
                self.choose_palette(self.frame().suits_dark_ground);
            }
        }
        // The user takes the camera back, but may zoom on what it follows.
        if self.view.camera != before && !is_free && !(is_zoom && self.is_following()) {
            self.view.tracking = None;
        }
    }

    /// The pixels by which an arrow pans. They are whole cells, and the same each way, so that the view keeps to a glider's lane.
    fn arrow_distance(&self) -> i32 {
        let (side, scale) = (f64::from(self.view.camera.size.min_element()), self.view.camera.scale());
        let pixels = match self.has_gollys_habits() {
            true if scale >= self.in_pixels(ROOMY) => scale,
            true => side / 20.0,
            false => side / 6.0,
        };
        ((pixels / scale).ceil() * scale).min(side).round() as i32
    }

    pub(super) fn auto_fit(&self) -> Tracking {
        Tracking::Fit { closest: self.in_pixels(2.0 * ROOMY), halves: self.has_gollys_habits() }
    }

    /// Whether the ground is dark, or would be if the rule had no colours of its own.
    pub fn is_dark(&self) -> bool {
        self.view.palette.is_dark()
    }

    pub fn is_auto_fitting(&self) -> bool {
        matches!(self.view.tracking, Some(Tracking::Fit { .. }))
    }

    pub fn is_following(&self) -> bool {
        self.view.tracking.is_some() && !self.is_auto_fitting() && !self.plays_script()
    }

    /// Colours from the flags come first, then those of a script, the theme that the user last chose, and then what suits the world.
    pub(super) fn choose_palette(&mut self, suits_dark_ground: bool) {
        let theme = self.preferences().is_dark;
        let is_dark = theme.unwrap_or(suits_dark_ground);
        self.view.theme = theme;
        self.view.scripted_colours.clear();
        let scripted = self.frame().stage.as_ref().map(|stage| stage.palette()).unwrap_or_default();
        self.view.palette = self.view.chosen_palette.or(scripted.or(Palette::on_ground(is_dark)));
    }

    /// Call in case the user has chosen another theme in another tab.
    pub(super) fn follow_theme(&mut self) {
        if self.view.theme != self.preferences().is_dark {
            self.choose_palette(self.frame().suits_dark_ground);
        }
    }

    pub(super) fn fit(&mut self, extent: Option<Rect>) {
        self.view.tracking = None;
        match extent {
            Some(extent) => self.view.camera.fill(extent, Camera::CLOSEST),
            None => self.view.camera.fill(
                Rect::centred(Point::splat(2)).moved(self.view.empty_centre),
                self.view.empty_scale.unwrap_or(self.in_pixels(ROOMY)),
            ),
        }
        self.keep_to_gollys_scales(f64::floor);
    }

    fn keep_to_gollys_scales(&mut self, round: fn(f64) -> f64) {
        if self.has_gollys_habits() {
            self.view.camera.round_to_power_of_two(round);
        }
    }

    /// Selects it, and comes close enough to see its cells.
    pub(super) fn show_object(&mut self, area: Rect) {
        (self.selection, self.view.tracking) = (Some(area), None);
        self.view.camera.fill(area.grown(1), self.view.camera.scale().max(self.in_pixels(ROOMY)));
    }

    /// Call before a script may replace the world, so that Undo finds the view as it is now.
    pub(super) fn remember_view(&mut self) {
        self.view.of_other_worlds.insert(self.session.frame.world, (self.view.camera, self.view.palette));
    }

    /// Call when the world in the frame is no longer this one. One that has been seen before is shown as it was then.
    pub(super) fn leave_world(&mut self, world: u64) {
        self.view.of_other_worlds.insert(world, (self.view.camera, self.view.palette));
        self.view.before_runs.clear();
        if let Some((mut camera, palette)) = self.view.of_other_worlds.remove(&self.session.frame.world) {
            camera.size = self.view.camera.size;
            (self.view.camera, self.view.palette, self.view.tracking) = (camera, palette, None);
        }
    }

    pub(super) fn show_new_world(&mut self, extent: Option<Rect>) {
        (self.view.sent_look, self.view.unlinked, self.view.origin) = (None, None, Point::ZERO);
        self.view.camera.set_angle(0.0);
        self.fit(extent);
        let Some(extent) = extent else { return };
        if self.frame().grid.finite_rect().is_none() {
            self.view.camera.fill(extent, self.in_pixels(ROOMY));
            self.keep_to_gollys_scales(f64::floor);
        } else if self.frame().seed.is_some() {
            self.show_soup(extent);
        }
    }

    pub(super) fn viewpoint(&self) -> Viewpoint {
        Viewpoint { camera: self.view.camera, tracking: self.view.tracking }
    }

    pub(super) fn swap_viewpoint(&mut self, other: &mut Viewpoint) {
        let own = self.viewpoint();
        let Viewpoint { mut camera, tracking } = std::mem::replace(other, own);
        // One from an earlier run has yet to meet the screen.
        if camera.density != own.camera.density {
            camera.zoom_at(own.camera.density / camera.density, (camera.size / 2).as_ivec2());
        }
        (camera.density, camera.lattice) = (own.camera.density, own.camera.lattice);
        (self.view.camera, self.view.tracking) = (camera, tracking);
    }

    fn view(&self) -> View {
        self.viewpoint().view()
    }

    pub(super) fn send_look(&mut self) {
        let look = (self.view(), self.palette());
        if self.view.sent_look.is_none_or(|(sent, _)| sent != look) {
            self.view.sent_look = Some((look, self.session.send(Request::Look(look.0, Box::new(look.1)))));
        }
    }

    /// Takes over the camera as the session has moved it, unless the user has changed it since.
    pub(super) fn adopt_tracked_camera(&mut self) {
        if let View::Samples(camera, Some(tracking)) = self.frame().view
            && let Some(((sent, palette), id)) = self.view.sent_look
            && sent == self.view()
            && self.session.is_pictured(id)
        {
            self.view.camera = camera;
            self.view.tracking = Some(tracking);
            self.view.sent_look = Some(((self.view(), palette), id));
        }
    }
}

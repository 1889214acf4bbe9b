//! Taking in the session's frames and events.

use teralife_core::error::Error;
use teralife_core::geometry::{Grid, Rect};
use teralife_core::rule::Rule;
use teralife_session::{Event, Reply, Request, Showing};
use teralife_world::{Edges, WorldOptions};

use super::shared::Errand;
use super::view::Place;
use super::{Browser, Command, Editor, Floating, Scene, SpeedSetting, Tool};

/// What the answer to a request decides.
#[derive(Clone, Copy, Default)]
pub(super) enum Awaited {
    #[default]
    Nothing,
    /// If there is nothing to paste, nothing floats.
    Clipboard,
    /// If it cannot be put down there, it floats again.
    Paste(Floating),
    /// Once its world is there, it plays.
    Scene(&'static Scene),
    Link(Showing),
    /// Once its world is there, it shows as it did in another tab or an earlier run.
    InPlace(Place),
    /// The duplicate is stacked on this world.
    WhatIf,
}

impl Editor {
    /// Call it just before the request is sent.
    pub(super) fn await_answer(&mut self, awaited: Awaited) {
        self.awaited = (self.session.next_id(), awaited);
    }

    pub(super) fn take_answers(&mut self) {
        let world = self.is_open().then_some(self.frame().world);
        let step = self.frame().last_step;
        let Some(replies) = self.session.receive() else { return };
        self.soups.grid_size = self.frame().grid.size_or(self.soups.grid_size);
        self.sent_strokes.retain(|&(id, _)| !self.session.is_pictured(id));
        match world.filter(|&world| world != self.frame().world) {
            // A script sets the view and the selection itself, and may be ahead of this frame.
            Some(_) if self.shared.runs_script.get() => self.study = None,
            Some(left) => {
                self.leave_world(left);
                (self.selection, self.study, self.limit) = (None, None, None);
            }
            None => self.adopt_tracked_camera(),
        }
        if step != self.frame().last_step {
            self.follow_step();
        }
        self.view.camera.lattice = self.frame().rule.lattice();
        let (id, awaited) = self.awaited;
        for Reply { to, event } in replies {
            self.take_event(event, if to == Some(id) { awaited } else { Awaited::Nothing });
        }
        self.show_start();
        if world != Some(self.frame().world) {
            self.choose_trails();
        }
        if world.is_none() {
            self.begin();
        }
        // Either it is back, or the user has put the tab to another use and its draft is among the unsaved worlds.
        if self.frame().world != 0 || self.frame().has_unsaved_edits {
            self.reopening = None;
        }
    }

    /// Call once the session is open.
    fn begin(&mut self) {
        if self.offers_draft
            && let Some(draft) = self.prefer(|preferences| preferences.take_news(&self.frame().drafts))
        {
            let text = format!("Unsaved edits were kept: {}.", draft.label());
            // A tab that has come back must not be replaced.
            let restore = if self.reopening.is_some() {
                Command::RestoreInTab(draft)
            } else {
                Command::Send(Request::Restore(draft))
            };
            self.offer(&text, "Restore", restore);
        }
        self.reopen();
    }

    pub(super) fn reopen(&mut self) {
        if let Some(reopening) = &mut self.reopening {
            let (request, place) = reopening.begin();
            self.open_in_place(request, place);
        }
    }

    /// Gives the empty world of a new tab the rule and the ground of another, and its scale if cells can be drawn at that.
    pub(super) fn begin_empty_like(&mut self, other: &Self) {
        let (rule, camera) = (other.frame().rule.clone(), other.camera());
        self.view.begins_dark = Some(other.is_dark());
        if rule != Rule::LIFE {
            let options = WorldOptions { rule: Some(rule), edges: Some(Edges::Like(Grid::Open)), ..Default::default() };
            self.session.send(Request::NewEmpty(options.into()));
        }
        self.view.empty_scale =
            Some(camera.scale()).filter(|&scale| scale >= self.in_pixels(4.0) || self.has_gollys_habits());
        if self.has_gollys_habits() {
            self.view.empty_centre = camera.central_cell();
        }
    }

    /// Has the session open a world, which then shows as it did elsewhere.
    pub(super) fn open_in_place(&mut self, request: Request, place: Place) {
        self.await_answer(Awaited::InPlace(place));
        self.session.send(request);
    }

    fn take_event(&mut self, event: Event, awaited: Awaited) {
        match event {
            Event::Failed(error) => self.take_failure(error, awaited),
            Event::Notice(text) => self.tell(&text),
            Event::Remark(text) => self.remark(&text),
            Event::Overlap(cells) => self.tools.overlap = cells,
            Event::Buffers(buffers) => self.errands.push(Errand::ShareBuffers(buffers)),
            Event::Duplicated(copy) => {
                self.errands.push(Errand::OpenCopy { copy, is_stacked: matches!(awaited, Awaited::WhatIf) });
            }
            Event::SetAside(draft) => self.prefer(|preferences| preferences.remember_draft(&draft)),
            Event::Opened(extent) => {
                let is_dark = self.view.begins_dark.take().unwrap_or(self.frame().suits_dark_ground);
                self.choose_palette(is_dark);
                if self.has_gollys_habits() && self.frame().world != 0 {
                    self.set_speed(SpeedSetting { stride: 1, ..self.speed });
                }
                self.take_new_world(extent, awaited);
            }
            Event::Created(extent) => {
                // The ground stays light or dark, and loses any colours that a script gave the last world.
                self.choose_palette(self.is_dark());
                self.take_new_world(extent, awaited);
            }
            Event::Filed(path) => {
                self.prefer(|preferences| preferences.remember_file(&path));
                if self.frame().file.as_ref().is_some_and(|file| file.was_saved)
                    && let Err(error) = self.browse(|browser| browser.note_file(&path))
                {
                    self.report(&error);
                }
            }
            Event::Extent(extent) => self.fit(extent),
            Event::Selected(area) => self.selection = area,
            Event::Colour(colour) => self.take_picked(Command::SetColour(colour)),
            Event::State(state) => self.take_picked(Command::Send(Request::SetState(state))),
            Event::Moving(area, tracking) => {
                self.selection = None;
                self.view.camera.look_at(area);
                self.view.tracking = Some(tracking);
            }
            Event::Studied(study) => self.study = Some(study),
            Event::FoundObject(area) => self.show_object(area),
            Event::Index(index) => self.browse(|browser| browser.enter_other(index)),
            Event::Clipboard(text) => self.clipboard = Some(text),
            Event::Link(fragment) => self.keep_link(fragment),
            Event::OtherRule(rule) => {
                self.offer_rule(
                    rule.clone(),
                    format!("This pattern is meant for {rule}, and the world runs {}.", self.frame().rule),
                );
            }
            Event::InstalledRule(unused) => {
                self.take_back(awaited);
                if let Some(rule) = unused {
                    let text = format!("The world runs {}.", self.frame().rule);
                    self.offer(&text, &format!("Use {rule}"), Command::Send(Request::SetRule(rule)));
                }
            }
            Event::NeedsRule(rule) => {
                self.take_back(awaited);
                self.offer_rule(
                    rule,
                    format!("This pattern has states that {} lacks, so it was not pasted.", self.frame().rule),
                );
            }
            Event::Answer(_) => {}
            Event::SavedPatternsChanged => self.browse(Browser::refresh),
        }
    }

    fn take_picked(&mut self, command: Command) {
        if self.tool() == Tool::Eyedropper {
            self.prefer(|preferences| preferences.hand.tool = preferences.hand.drawing_tool);
        }
        self.do_next(command);
    }

    fn offer_rule(&mut self, rule: Rule, text: String) {
        self.message = None;
        self.offer(&text, &format!("Use {rule}"), Command::Send(Request::SetRule(rule)));
    }

    /// Undoes what was shown in the hope that a request would be carried out.
    fn take_back(&mut self, awaited: Awaited) {
        match awaited {
            Awaited::Clipboard => self.tools.floating = None,
            Awaited::Paste(floating) => _ = self.tools.floating.get_or_insert(floating),
            Awaited::Nothing | Awaited::Scene(_) | Awaited::Link(_) | Awaited::InPlace(_) | Awaited::WhatIf => {}
        }
    }

    fn take_failure(&mut self, error: Error, awaited: Awaited) {
        self.take_back(awaited);
        match error.cause() {
            Error::Gpu(_) => {
                self.failure.get_or_insert(error);
                self.is_closed = true;
            }
            Error::Interrupted => self.remark("Cancelled."),
            _ => self.report(&error),
        }
        if matches!(awaited, Awaited::InPlace(_)) && self.reopening.is_some() && self.frame().world == 0 {
            self.offer("This tab's world has not come back.", "Try again", Command::Reopen);
        }
    }

    fn take_new_world(&mut self, extent: Option<Rect>, awaited: Awaited) {
        self.show_new_world(extent);
        self.view.has_left_clones = self.frame().world != 0 && !matches!(awaited, Awaited::InPlace(_));
        match awaited {
            Awaited::Scene(scene) => self.play(scene),
            Awaited::Link(showing) => {
                self.show_as(showing);
                if showing.view.is_none() && showing.generation.is_none() {
                    self.open_script();
                }
            }
            Awaited::InPlace(place) => self.take_place(place),
            _ => self.open_script(),
        }
    }
}

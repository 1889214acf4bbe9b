//! Taking in the session's frames and events.

use super::{Command, Editor, Floating, Message, Scene, Tool};
use teralife_core::error::Error;
use teralife_core::geometry::Rect;
use teralife_core::rule::Rule;
use teralife_session::{Event, Showing};

/// What the answer to the last command decides.
#[derive(Default)]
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
}

impl Editor {
    pub(super) fn take_answers(&mut self) {
        let Some(events) = self.session.receive() else { return };
        self.grid_size = self.frame().grid.size_or(self.grid_size);
        self.sent_strokes.retain(|&(serial, _)| !self.session.is_pictured(serial));
        self.adopt_tracked_camera();
        for event in events {
            self.take_event(event);
        }
        if self.session.has_answered() {
            self.awaited = Awaited::Nothing;
        }
    }

    fn take_event(&mut self, event: Event) {
        match event {
            Event::Failed(error) => self.take_failure(error),
            Event::Notice(text) => self.tell(&text),
            Event::Opened(extent) => {
                self.choose_palette(self.frame().colouring.scheme);
                self.take_new_world(extent);
            }
            Event::Created(extent) => self.take_new_world(extent),
            Event::Filed(path) => self.preferences.remember_file(&path),
            Event::Extent(extent) => self.fit(extent),
            Event::Selected(area) => self.selection = area,
            Event::Colour(colour) => self.take_picked(Command::SetColour(colour)),
            Event::State(state) => self.take_picked(Command::SetState(state)),
            Event::Moving(area, tracking) => {
                self.selection = None;
                self.camera.look_at(area);
                self.tracking = Some(tracking);
            }
            Event::Studied(study) => self.study = Some(study),
            Event::Index(index) => self.browser.enter(index),
            Event::Clipboard(text) => self.clipboard = Some(text),
            Event::Link(fragment) => self.keep_link(fragment),
            Event::OtherRule(rule) => {
                self.offer(
                    rule.clone(),
                    format!("This pattern is meant for {rule}, and the world runs {}.", self.frame().rule),
                );
            }
            Event::NeedsRule(rule) => {
                self.take_back();
                self.offer(
                    rule,
                    format!("This pattern has states that {} lacks, so it was not pasted.", self.frame().rule),
                );
            }
            Event::SavedPatternsChanged => {
                if let Err(error) = self.browser.refresh() {
                    self.report(&error);
                }
            }
        }
    }

    fn take_picked(&mut self, command: Command) {
        if self.tool == Tool::Eyedropper {
            self.tool = self.drawing_tool;
        }
        self.do_next(command);
    }

    fn offer(&mut self, rule: Rule, text: String) {
        let offer = Some((format!("Use {rule}"), Command::SetRule(rule)));
        self.message = Some(Message { text, is_error: false, offer });
    }

    /// For when the last command was not carried out.
    fn take_back(&mut self) {
        match std::mem::take(&mut self.awaited) {
            Awaited::Clipboard => self.floating = None,
            Awaited::Paste(floating) => _ = self.floating.get_or_insert(floating),
            Awaited::Nothing | Awaited::Scene(_) | Awaited::Link(_) => {}
        }
    }

    fn take_failure(&mut self, error: Error) {
        self.take_back();
        match error.cause() {
            Error::Gpu(_) => {
                self.failure.get_or_insert(error);
                self.is_closed = true;
            }
            Error::Interrupted => self.tell("Cancelled."),
            _ => self.report(&error),
        }
    }

    fn take_new_world(&mut self, extent: Option<Rect>) {
        self.selection = None;
        self.study = None;
        self.show_new_world(extent);
        match self.awaited {
            Awaited::Scene(scene) => self.play(scene),
            Awaited::Link(showing) => self.show_as(showing),
            _ => {}
        }
    }
}

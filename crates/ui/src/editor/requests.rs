//! What a command whose turn has come asks of the session.

use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Grid, GridSize, Point, Rect};
use teralife_session::{Link, Request, Reshape, Traced, Tracking};
use teralife_world::{Edges, WorldOptions};

use super::answers::Awaited;
use super::shared::Errand;
use super::{Browser, Command, Editor, Floating, SpeedSetting, Tool};

impl Editor {
    /// Does the editor's part of a command from the queue, and gives the session's, if it has one.
    pub(super) fn request_for(&mut self, command: Command) -> Result<Option<Request>> {
        let colouring = self.frame().colouring;
        match command {
            Command::Send(Request::Undo) if self.undo_selection() => return Ok(None),
            // Golly's users hold the key to get back to the file. Straight after an Open, it still takes that back.
            Command::Send(Request::Undo)
                if self.has_gollys_habits() && self.frame().is_as_opened && self.can_redo() =>
            {
                self.remark("This is the world as it began.");
                return Ok(None);
            }
            Command::Send(Request::Redo) if self.redo_selection() => return Ok(None),
            _ if command.may_change_selection() => self.note_selection(),
            Command::Send(Request::Reset | Request::Unwind | Request::Undo) => self.note_going_back(),
            Command::Start | Command::Stride | Command::Send(Request::Step | Request::GoTo(_) | Request::Seek(_)) => {
                self.note_start();
            }
            _ => {}
        }
        Ok(Some(match command {
            Command::Start => Request::Start { limit: self.limit },
            Command::Stride => Request::Stride(self.speed.stride),
            Command::EndSeek => Request::EndStroke,
            Command::Send(request @ (Request::AddWaypoint | Request::CopyCommand | Request::Record(..))) => {
                // These are about the view, so the session must have the latest.
                self.send_look();
                request
            }
            // From the last edit, Reset goes on to the start of the run.
            Command::Send(Request::Reset) if self.has_gollys_habits() && !self.can_reset_past_edit() => Request::Unwind,
            Command::Send(Request::DiscardDrafts) => {
                self.errands.push(Errand::DiscardDrafts);
                return Ok(None);
            }
            Command::Send(request) => request,
            Command::PlayScript => self.play_script(None),
            Command::FilmScript(path, size) => self.play_script(Some(Request::Record(path, size))),
            Command::ApplyPalette if !self.frame().rule.has_dying_states() => match self.soups.gradient {
                Some(gradient) => Request::Paint(self.selection, gradient),
                None => refuse!("Patches are only for new soups. Choose a palette in the World tab."),
            },
            Command::Fit if self.has_gollys_habits() && self.frame().grid.finite_rect().is_some() => Request::FindCells,
            Command::Fit => Request::FindExtent,
            Command::ToggleFollow if let Some(area) = self.selection => Request::FindVelocity(area),

            Command::Reshape(how) if let Some(area) = self.selection => Request::ReshapeSelection(area, how),
            Command::Move(by) => Request::ReshapeSelection(self.selected()?, Reshape::Move(by)),
            Command::DragTo(corner) => Request::Drag(self.selected()?, corner - self.selected()?.min),
            Command::AdvanceOutside => Request::AdvanceOutside(self.selected()?),
            Command::Shrink => Request::ShrinkSelection(self.selected()?),
            Command::Recolour => Request::Recolour(self.selected()?),
            Command::Clear => Request::Clear(self.selected()?),
            Command::ClearOutside => Request::ClearOutside(self.selected()?),
            Command::Mark => Request::Mark(self.selected()?),
            Command::ReplaceState => match self.tools.hovered {
                Some(cell) => Request::ReplaceState(cell, self.selection),
                None => refuse!("Point at a cell in the state to be replaced, and press this action's key."),
            },
            Command::ClearHistory => Request::ClearHistory(self.selection),
            Command::Identify => Request::Identify(self.selection),
            Command::Trace => Request::Trace(Traced::In(self.selected()?)),
            Command::TakeCensus => Request::TakeCensus(self.selection),
            Command::FindObject(apgcode) => {
                let area = self.study.as_ref().and_then(|study| study.area);
                let after = self.selection.filter(|&selection| Some(selection) != area).map(|selection| selection.min);
                Request::FindObject { apgcode, area, after }
            }

            Command::Cut => Request::Cut(self.selected()?),
            Command::Copy => Request::Copy(self.selected()?),
            Command::Paste if let Some(origin) = self.origin_at_selection() => {
                self.tools.floating = None;
                Request::Paste(origin, self.paste_mode())
            }
            Command::PasteAt(held_at, mode) => {
                self.await_answer(Awaited::Paste(Floating { held_at, nudged: Point::ZERO }));
                Request::Paste(self.origin_when_held_at(held_at), mode)
            }
            Command::PasteText(text) => {
                self.await_answer(Awaited::Clipboard);
                Request::LoadText(text)
            }
            Command::Reshape(how) => Request::ReshapeBuffer(how),
            Command::SavePattern { name, description } => {
                Request::KeepBuffer { saved: self.browser().saved.clone(), name, description }
            }

            Command::SetRule(text, usual_grid) => {
                let (rule, grid) = self.rule_folders.typed_rule(&text, &self.ledger)?;
                let Some(grid) = grid.or(usual_grid).filter(|&grid| grid != self.frame().grid) else {
                    return Ok(Some(Request::SetRule(rule)));
                };
                // It may have to be confirmed.
                self.do_next(Command::Send(Request::SetRuleOn(rule, grid)));
                return Ok(None);
            }
            Command::SetScheme(scheme) => Request::SetColouring(Colouring { scheme, ..colouring }),
            Command::SetColour(rgb) => {
                self.prefer(|preferences| preferences.remember_colour(rgb));
                // A black cell has no colour of its own, so it is black only in plain Life on a light ground.
                let shows_black = colouring.scheme == Scheme::Black && self.palette().alive_colour() == Rgb::BLACK;
                let rgb = if rgb == Rgb::BLACK && !shows_black { Rgb::DARKEST } else { rgb };
                self.soups.colour = Some(rgb).filter(|&rgb| rgb != Rgb::BLACK);
                Request::SetColour(rgb)
            }
            Command::CycleState(by) => {
                let last = i32::from(self.frame().rule.last_state());
                let first = i32::from(!self.has_gollys_habits());
                let next = (i32::from(self.frame().state) - first + by).max(-1).rem_euclid(last + 1 - first);
                Request::SetState((first + next) as u8)
            }
            Command::New if self.has_gollys_habits() => {
                (self.view.empty_centre, self.view.empty_scale) = (Point::ZERO, None);
                self.set_speed(SpeedSetting { stride: 1, ..self.speed });
                self.apply(Command::SetTool(Tool::Draw));
                // A soup has a torus without having asked for one.
                let grid = if self.frame().seed.is_some() { Grid::Open } else { self.frame().grid };
                let scheme = Some(if self.soups.colour.is_none() { Scheme::Black } else { colouring.scheme });
                Request::NewEmpty(WorldOptions { scheme, ..*self.options_like_this(grid) }.into())
            }
            Command::New => Request::NewEmpty(self.options_like_this(Grid::Open)),
            Command::RandomFill => match self.selection {
                Some(area) => Request::RandomFill { area, density: self.soups.density, gradient: self.soups.gradient },
                None => Request::NewSoup(self.options_like_this(self.frame().grid)),
            },
            Command::SoupOf(seed) => Request::NewSoup(Box::new(WorldOptions {
                seed: Some(seed),
                ..*self.options_like_this(self.frame().grid)
            })),
            Command::Show(scene) => {
                self.await_answer(Awaited::Scene(scene));
                scene.request(self.soups.colour)?
            }
            Command::Open(location) => Request::Open(location, Box::default()),
            Command::OpenLink(fragment) => {
                let link: Link = fragment.parse()?;
                self.await_answer(Awaited::Link(link.showing));
                Request::OpenLink(link.into())
            }
            Command::WhatIf => {
                self.await_answer(Awaited::WhatIf);
                Request::Duplicate
            }
            Command::CopyLink => Request::MakeLink(self.showing()),
            Command::Save(path) => Request::Save { path, region: self.selection },
            command => return self.perform_alone(command).map(|()| None),
        }))
    }

    /// The commands from the queue that need no answer.
    fn perform_alone(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Stroke(stroke) => {
                let id = self.session.send(Request::Stroke(stroke.pattern(), stroke.ink));
                self.sent_strokes.push_back((id, stroke));
            }
            Command::ApplyPalette => self.view.chosen_palette.ramp = self.soups.gradient,
            Command::FitSelection => self.fit(Some(self.selected()?)),
            Command::Escape | Command::SelectNothing => self.selection = None,
            Command::NoteSelection => {}
            Command::Select(selection) => self.selection = selection,
            Command::ToggleFollow => self.view.tracking = Some(Tracking::Middle),
            Command::Paste if self.frame().buffer.is_some() => {}
            Command::Paste => {
                self.tools.floating = None;
                refuse!("The buffer is empty. Copy a selection, or load a pattern.");
            }
            Command::FloatToSelection => {
                let held_at = self.origin_at_selection().map(|origin| origin - self.origin_when_held_at(Point::ZERO));
                let is_in_view = self.selection.is_some_and(|area| area.overlap(self.camera().in_view()).is_some());
                if let (Some(held_at), Some(floating), true) = (held_at, &mut self.tools.floating, is_in_view) {
                    floating.held_at = held_at + floating.nudged;
                }
            }
            Command::DeleteSaved(name) => {
                self.browser().saved.delete(&name)?;
                self.browse(Browser::refresh);
            }
            Command::ExportSaved(path) => {
                self.browser().saved.export(&path)?;
                self.remark(&format!("Saved {}.", path.display()));
            }
            Command::AddFolder(path) => self.add_folder(&path)?,
            Command::SetSize(size) => self.set_size(size)?,
            Command::CopySeed => {
                let Some(seed) = self.frame().seed else { refuse!("This world did not begin as a soup.") };
                self.clipboard = Some(seed.to_string());
                let palette = self.frame().soup_palette.map(|palette| format!(" Its palette is {palette}."));
                self.remark(&format!("The seed {seed} is on the clipboard.{}", palette.unwrap_or_default()));
            }
            Command::RestoreInTab(draft) => self.errands.push(Errand::Restore(draft)),
            Command::RunScript(path) => {
                let Some(path) = path.or(self.preferences().recent_scripts.first().cloned()) else {
                    refuse!("No script has been run yet.")
                };
                self.errands.push(Errand::RunScript(path));
            }
            Command::RunText(text) => self.errands.push(Errand::RunText(text)),
            Command::Reopen => self.reopen(),
            Command::Close => self.is_closed = true,
            command => debug_assert!(false, "{command:?} is carried out at once, and never queued"),
        }
        Ok(())
    }

    fn can_reset_past_edit(&self) -> bool {
        self.frame().can_reset && !self.frame().has_run && !self.frame().is_running
    }

    /// Where the buffer's origin is when its corner is on the selection's.
    fn origin_at_selection(&self) -> Option<Point> {
        Some(self.selection?.min - self.frame().buffer.as_ref()?.cutout.area.min)
    }

    fn set_size(&mut self, size: GridSize) -> Result<()> {
        match self.frame().grid {
            Grid::Open => self.soups.grid_size = size,
            _ if size == self.soups.grid_size => {}
            grid => self.do_next(Command::Send(Request::SetGrid(grid.resized(size)?))),
        }
        Ok(())
    }

    fn selected(&self) -> Result<Rect> {
        self.selection.ok_or_else(|| Error::Invalid("Nothing is selected. Drag with Ctrl held to select.".into()))
    }

    /// Gives the options for a new world under the present one's rule and colouring.
    fn options_like_this(&self, grid: Grid) -> Box<WorldOptions> {
        let frame = self.frame();
        Box::new(WorldOptions {
            size: Some(self.soups.grid_size),
            edges: Some(Edges::Like(grid)),
            rule: Some(frame.rule.clone()),
            density: Some(self.soups.density),
            seed: None,
            symmetry: self.soups.symmetry,
            gradient: self.soups.gradient,
            scheme: Some(frame.colouring.scheme),
            rgb: Some(frame.colouring.rgb),
        })
    }
}

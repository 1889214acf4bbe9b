//! What a script changes in the window, and what it sees of it.

use teralife_core::error::Result;
use teralife_core::geometry::Rect;
use teralife_session::{Request, UnsavedEdits};

use super::Script;
use super::messages::{Cursor, Look, NewLayer, Switch, Tell};
use crate::editor::{Arrangement, Command, Layout, SpeedSetting, Tabs, Tool, ViewCommand};

impl Tabs {
    pub(super) fn look(&self) -> Look {
        let (editor, arrangement) = (self.editor(), self.arrangement);
        let (camera, frame) = (editor.camera(), editor.frame());
        Look {
            centre: camera.central_cell(),
            scale: camera.scale(),
            size: camera.size.into(),
            pointer: editor.tools.hovered.filter(|&cell| frame.grid.frame(Rect::EVERYWHERE).contains(cell)),
            cursor: match editor.tool() {
                Tool::Draw | Tool::Brush => Cursor::Draw,
                Tool::Eyedropper => Cursor::Pick,
                Tool::Select => Cursor::Select,
                Tool::Pan => Cursor::Move,
            },
            drawingstate: frame.state,
            autofit: editor.is_auto_fitting(),
            showgrid: !editor.preferences().hides_lines,
            showicons: frame.shows_icons,
            stacklayers: arrangement.layout == Layout::Stacked,
            syncviews: arrangement.links_views,
            tilelayers: arrangement.layout == Layout::SideBySide,
        }
    }

    pub(super) fn take_tell(&mut self, script: &mut Script, tell: Tell) -> Result<()> {
        let editor = self.editor_mut();
        match tell {
            Tell::Message { text, is_error } => script.message = (!text.trim().is_empty()).then_some((text, is_error)),
            Tell::Traceback(text) => script.traceback = Some(text),
            Tell::Clipboard(text) => editor.clipboard = Some(text),
            Tell::Key(event) => script.keys.push(event),

            Tell::Layer(place) => self.show(place)?,
            Tell::Add(kind) => self.add_layer(script, kind)?,
            Tell::Move(place) => self.move_to(place.min(self.tabs.len() - 1)),
            Tell::Close(()) => self.close_layer(script)?,

            Tell::Setting { selection, stride } => {
                editor.selection = selection.map(Rect::from);
                editor.set_speed(SpeedSetting { stride, ..editor.speed });
            }
            Tell::Centre(cell) => {
                editor.change_view(ViewCommand::LookAt(cell.clamp(Rect::EVERYWHERE.min, Rect::EVERYWHERE.max - 1)));
            }
            Tell::Scale(scale) => editor.change_view(ViewCommand::SetScale(scale.max(f64::MIN_POSITIVE))),
            Tell::Cursor(cursor) => editor.apply(Command::SetTool(match cursor {
                Cursor::Draw => Tool::Draw,
                Cursor::Pick => Tool::Eyedropper,
                Cursor::Select => Tool::Select,
                Cursor::Move => Tool::Pan,
            })),
            Tell::DrawingState(state) => _ = editor.session.send(Request::SetState(state)),
            Tell::Toggle(Switch::AutoFit) => editor.change_view(ViewCommand::ToggleAutoFit),
            Tell::Toggle(Switch::ShowGrid) => editor.change_view(ViewCommand::ToggleLines),
            Tell::Toggle(Switch::ShowIcons) => _ = editor.session.send(Request::ToggleIcons),
            Tell::Toggle(Switch::SyncViews) => self.arrangement.links_views ^= true,
            Tell::Toggle(Switch::StackLayers) => self.toggle_for_all(Layout::Stacked),
            Tell::Toggle(Switch::TileLayers) => self.toggle_for_all(Layout::SideBySide),
            Tell::Colours(colours) => editor.view.scripted_colours = colours,
        }
        Ok(())
    }

    fn toggle_for_all(&mut self, layout: Layout) {
        let arrangement = &mut self.arrangement;
        (arrangement.layout, arrangement.shows_all) =
            (if arrangement.layout == layout { Layout::Single } else { layout }, true);
    }

    fn add_layer(&mut self, script: &mut Script, kind: NewLayer) -> Result<()> {
        let place = self.arrangement.current + 1;
        match kind {
            NewLayer::Clone => self.add_clone(),
            NewLayer::Empty => {
                script.inherited = Some(self.editor().camera());
                self.add()?;
                self.move_to(place);
                script.added.push(self.tabs[place].world);
                Ok(())
            }
        }
    }

    /// Nothing is asked. The unsaved edits of a tab that was the user's are kept among the unsaved worlds.
    fn close_layer(&mut self, script: &mut Script) -> Result<()> {
        let Arrangement { current: place, layout, .. } = self.arrangement;
        if self.clones_of(place).next().is_none() {
            self.editor_mut().session.send(Request::BreakOffCalls);
            if script.added.contains(&self.tabs[place].world) {
                self.editor_mut().unsaved_edits = UnsavedEdits::Discard;
            }
        }
        self.remove_one_view(place)?;
        self.arrangement.layout = layout;
        self.show(place.saturating_sub(1))
    }
}

//! Clones: tabs that are other views of one world.
//!
//! A world has one editor, which moves to whichever of its tabs the user works in. The others keep only a camera, and
//! the session makes a picture for each of them that is shown.

use std::sync::Arc;

use teralife_core::error::Result;
use teralife_session::{Picture, Request, View};

use super::{Content, Tab, Tabs};
use crate::editor::Editor;
use crate::editor::view::Viewpoint;

impl Tabs {
    /// Adds a clone after the present tab, and shows it.
    pub(super) fn add_clone(&mut self) -> Result<()> {
        let (current, viewpoint) = (self.arrangement.current, self.editor().viewpoint());
        let world = self.tabs[current].world;
        self.tabs.insert(current + 1, Tab { world, ..Tab::new(Content::Clone(viewpoint.into()), false) });
        self.show(current + 1)
    }

    /// The other tabs of the same world.
    pub(super) fn clones_of(&self, place: usize) -> impl Iterator<Item = usize> {
        (0..self.tabs.len()).filter(move |&other| other != place && self.tabs[other].world == self.tabs[place].world)
    }

    /// The tab that has the editor of this one's world.
    pub(super) fn holder_of(&self, place: usize) -> usize {
        self.clones_of(place).find(|&other| !self.tabs[other].is_clone()).unwrap_or(place)
    }

    /// Brings the editor to a tab, and leaves its view behind.
    pub(super) fn move_editor_to(&mut self, place: usize) {
        let holder = self.holder_of(place);
        if let Ok([from, to]) = self.tabs.get_disjoint_mut([holder, place]) {
            match (&mut from.content, &mut to.content) {
                (Content::Open(editor), Content::Clone(viewpoint)) => editor.move_to_viewpoint(viewpoint),
                (Content::Kept(kept), Content::Clone(viewpoint)) => kept.swap_viewpoint(viewpoint),
                _ => {}
            }
            std::mem::swap(&mut from.content, &mut to.content);
            std::mem::swap(&mut from.is_first, &mut to.is_first);
        }
    }

    /// Sees to it that a world which is shown has its editor in a tab that is.
    pub(super) fn move_editors_into_view(&mut self) {
        let in_layout = self.in_layout();
        for &place in &in_layout {
            if !in_layout.contains(&self.holder_of(place)) {
                self.move_editor_to(place);
            }
        }
    }

    /// Tells each session of its clones that are shown, and takes over the cameras that it has moved.
    pub(super) fn keep_clones_pictured(&mut self) {
        let shown = self.shown();
        for holder in 0..self.tabs.len() {
            let world = self.tabs[holder].world;
            let Some(editor) = self.tabs[holder].editor_mut() else { continue };
            let new_view = std::mem::take(&mut editor.view.has_left_clones).then(|| editor.viewpoint());
            let (mut editor, mut viewpoints) = (None, Vec::new());
            for (place, tab) in self.tabs.iter_mut().enumerate().filter(|(_, tab)| tab.world == world) {
                match &mut tab.content {
                    Content::Open(open) => editor = Some(open),
                    Content::Clone(viewpoint) => {
                        **viewpoint = new_view.unwrap_or(**viewpoint);
                        viewpoints.extend(shown.contains(&place).then_some(&mut **viewpoint));
                    }
                    Content::Kept(_) => {}
                }
            }
            if let Some(editor) = editor {
                editor.look_also(viewpoints);
            }
        }
    }

    /// The tabs that are shown and have an editor to show them, in their order.
    pub fn panes(&self) -> Vec<usize> {
        self.shown().into_iter().filter(|&place| self.tabs[self.holder_of(place)].editor().is_some()).collect()
    }

    /// Calls `show` for each of `panes`, with an editor that has that tab's camera, and with its picture.
    pub fn show_panes(&mut self, mut show: impl FnMut(usize, &mut Editor, Option<Arc<Picture>>)) {
        let mut pictures = self.pictures().into_iter();
        for place in self.panes() {
            let holder = self.holder_of(place);
            if let Some(editor) = self.tabs[place].editor_mut() {
                let picture = editor.picture_for_camera().or(pictures.next().flatten());
                show(place, editor, picture);
            } else if let Ok([holder, tab]) = self.tabs.get_disjoint_mut([holder, place])
                && let (Some(editor), Content::Clone(viewpoint)) = (holder.editor_mut(), &mut tab.content)
            {
                editor.swap_viewpoint(viewpoint);
                let picture = editor.picture_for_camera().or(editor.frame().picture.clone());
                show(place, editor, picture);
                editor.swap_viewpoint(viewpoint);
            }
        }
    }
}

impl Editor {
    fn look_also(&mut self, mut viewpoints: Vec<&mut Viewpoint>) {
        let (sent, id) = &mut self.view.sent_clones;
        if !viewpoints.iter().map(|viewpoint| viewpoint.view()).eq(sent.iter().copied()) {
            *sent = viewpoints.iter().map(|viewpoint| viewpoint.view()).collect();
            *id = self.session.send(Request::LookAlso(sent.clone()));
        } else if self.session.is_pictured(*id) {
            for (viewpoint, (view, _)) in viewpoints.iter_mut().zip(&self.session.frame.other_views) {
                if let View::Samples(camera, tracking) = *view {
                    **viewpoint = Viewpoint { camera, tracking };
                }
            }
            *sent = viewpoints.iter().map(|viewpoint| viewpoint.view()).collect();
        }
    }

    /// A clone's picture of what the camera has in view. Just after the editor has moved, that is also its own best.
    fn picture_for_camera(&self) -> Option<Arc<Picture>> {
        let wanted = self.camera().viewport().sample_grid;
        let mut pictures = self.frame().other_views.iter().filter_map(|(_, picture)| picture.as_ref());
        let is_own_right = self.frame().picture.as_ref().is_some_and(|own| own.viewport.sample_grid == wanted);
        pictures.find(|picture| !is_own_right && picture.viewport.sample_grid == wanted).cloned()
    }
}

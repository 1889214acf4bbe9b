//! The unsaved worlds of all tabs. A tab holds on to those that it has replaced, since its Undo leads there.

use teralife_core::error::Result;
use teralife_session::{Draft, Request};

use super::Tabs;
use crate::editor::{Command, Editor};

impl Tabs {
    /// The newest come first.
    pub fn drafts(&self) -> Vec<Draft> {
        let mut drafts: Vec<Draft> = self.editors().flat_map(|editor| editor.frame().drafts.clone()).collect();
        drafts.sort_by(|one, other| other.0.cmp(&one.0));
        drafts.dedup();
        drafts
    }

    pub(super) fn send_to_all(&mut self, request: &Request) {
        for editor in self.editors_mut() {
            editor.session.send(request.clone());
        }
    }

    /// Opens one in the tab that holds it, or else in a new one.
    pub(super) fn restore(&mut self, draft: Draft) -> Result<()> {
        let holds = |editor: &Editor| editor.frame().drafts.contains(&draft) && draft.is_open();
        match self.tabs.iter().position(|tab| tab.editor().is_some_and(holds)) {
            Some(place) => self.show(place)?,
            None => self.add()?,
        }
        self.editor_mut().apply(Command::Send(Request::Restore(draft)));
        Ok(())
    }
}

//! The unsaved worlds of all tabs. A tab holds on to those that it has replaced, since its Undo leads there.

use std::collections::HashSet;

use teralife_core::error::Result;
use teralife_session::{Draft, Request};

use super::Tabs;
use crate::editor::{Command, Editor};

impl Tabs {
    /// Those that other tabs hold come first, and then the present tab's list, which has the last changed first.
    pub fn drafts(&self) -> Vec<Draft> {
        let own = &self.editor().frame().drafts;
        let mut listed: HashSet<&Draft> = own.iter().collect();
        let held = self.editors().flat_map(|editor| &editor.frame().drafts).filter(|draft| listed.insert(draft));
        held.chain(own).cloned().collect()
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

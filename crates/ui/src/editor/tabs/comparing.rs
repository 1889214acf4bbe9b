//! Two stacked worlds, compared cell by cell. The present one's session does that, with the cells of the other.

use teralife_session::{Comparing, Request};

use super::{Layout, Tabs};
use crate::editor::Editor;

impl Editor {
    fn set_comparing(&mut self, role: Comparing) {
        if self.is_open() && self.comparing != role {
            self.session.send(Request::SetComparing(role.clone()));
            self.comparing = role;
        }
    }
}

impl Tabs {
    /// The tab whose world the present one is compared with.
    pub fn compared(&self) -> Option<usize> {
        let is_comparing = self.arrangement.layout == Layout::Stacked && !self.arrangement.blends;
        let shown = Some(self.shown()).filter(|shown| is_comparing && shown.len() == 2)?;
        shown.into_iter().find(|&place| place != self.arrangement.current)
    }

    pub(super) fn keep_comparing(&mut self) {
        let (current, other) = (self.arrangement.current, self.compared());
        let cells = other.and_then(|place| self.tabs[place].editor()?.frame().shared_cells.clone());
        // While they run together, one may be a step ahead for a moment.
        let lead = self.run.is_some().then(|| self.leads().into_iter().sum::<i128>());
        let own_role = cells.map_or(Comparing::Not, |cells| Comparing::With {
            generation: lead.map(|lead| (i128::from(cells.generation) - lead) as u64),
            cells,
            is_second: other < Some(current),
        });
        // At other times the comparison waits for both to have answered.
        let is_still = self.shown_editors().iter().all(|(_, editor)| editor.is_idle());
        for (place, tab) in self.tabs.iter_mut().enumerate() {
            match tab.editor_mut() {
                Some(editor) if Some(place) == other => editor.set_comparing(Comparing::Giving),
                Some(editor) if place != current || other.is_none() => editor.set_comparing(Comparing::Not),
                Some(editor) if is_still || lead.is_some() => editor.set_comparing(own_role.clone()),
                _ => {}
            }
        }
    }
}

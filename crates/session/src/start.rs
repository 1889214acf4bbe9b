//! Keeping the start of a run.
//!
//! An edit during a run takes the start's place in the world's draft. But the start is often the work, and the edit only a
//! trial on its ash. So the start has a draft of its own, for as long as Reset leads there.

use std::sync::Arc;

use teralife_core::error::Result;
use teralife_core::platform::files::OutputLock;
use teralife_format::library::Location;
use teralife_world::{Checkpoint, Stamp, WorldOptions};

use super::drafts::Content;
use super::{Draft, Event, Session};

pub struct StartDraft {
    pub draft: Draft,
    /// The stamp of the edit that it holds.
    edit: u64,
    _lock: Option<OutputLock>,
}

impl Session {
    /// Writes a start that has unsaved edits, and removes the draft of one that is the start no longer.
    pub(super) fn keep_start(&mut self) -> Result<()> {
        if self.edits.is_stroking {
            return Ok(());
        }
        let start = self.history.start(&self.world);
        let edit = start.as_ref().map(|start| start.stamp().edit);
        if self.record().start.as_ref().is_some_and(|kept| Some(kept.edit) != edit) {
            self.drop_start()?;
        }
        let is_work = self.has_unsaved_edits() && edit != self.record().saved_edit;
        match start.filter(|start| is_work && start.bounds().is_some() && !self.is_large_soup(start)) {
            Some(start) => self.write_start(start),
            None => Ok(()),
        }
    }

    /// Gives a start a draft, unless it has one or the session keeps none.
    pub(super) fn write_start(&mut self, start: Arc<Checkpoint>) -> Result<()> {
        let edit = start.stamp().edit;
        if self.record().start.is_some() {
            return Ok(());
        }
        if let Some((draft, lock)) = self.take_back(edit) {
            self.record().start = Some(StartDraft { draft, edit, _lock: Some(lock) });
            return Ok(());
        }
        let name = self.file().map(|file| Location::Disk(file.path).stem()).or(self.world.notes().name.clone());
        let name = format!("the start of {}", name.as_deref().unwrap_or("a run"));
        let Some(draft) = self.drafts_folder().map(|folder| Draft::new(folder, &name)) else { return Ok(()) };
        self.record().start = Some(StartDraft { _lock: draft.lock(), draft: draft.clone(), edit });
        self.unsaved.send(draft, Content::Whole(start))
    }

    pub(super) fn drop_start(&mut self) -> Result<()> {
        let Some(StartDraft { draft, .. }) = self.record().start.take() else { return Ok(()) };
        self.unsaved.send(draft, Content::Nothing)
    }

    /// Puts the starts of the worlds that have been replaced among the unsaved worlds, if those are there too.
    pub(super) fn leave_other_starts(&mut self) -> Result<()> {
        let (present, mut left) = (self.world.stamp().world, Vec::new());
        for (_, record) in self.unsaved.records.iter_mut().filter(|(world, _)| **world != present) {
            let Some(StartDraft { draft, edit, .. }) = record.start.take() else { continue };
            record.set_aside.push((draft.clone(), edit));
            left.push((draft, record.is_draft_spare));
        }
        for (draft, is_spare) in left {
            if is_spare {
                self.unsaved.send(draft, Content::Nothing)?;
            } else {
                self.list(draft.clone());
                self.events.push(Event::SetAside(draft));
            }
        }
        Ok(())
    }

    /// Makes the start from an earlier run of the program the last thing to be undone.
    pub(super) async fn reopen_start(&mut self, draft: Draft) -> Result<()> {
        let mut start = draft.open(&self.factory(WorldOptions::default())).await?;
        start.start_journal(None);
        self.edits.revision += 1;
        let stamp = Stamp { edit: self.edits.revision, ..self.world.stamp() };
        start.set_stamp(stamp);
        self.history.put_start(&mut start).await?;
        self.unlist(&draft);
        self.keeping.start = Some(stamp);
        self.record().start = Some(StartDraft { _lock: draft.lock(), draft, edit: stamp.edit });
        Ok(())
    }
}

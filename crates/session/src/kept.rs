//! Keeping a world from one run of the program to the next, whether it has unsaved edits or not.
//!
//! What is kept is its draft, which is the world as its last edit left it, and the generation that it had come to. So
//! closing writes little, and after a restart Reset and the timeline still lead back.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use teralife_core::error::{Result, refuse};
use teralife_core::platform::files::OutputLock;
use teralife_format::library::Location;
use teralife_world::{Origin, WorldOptions};

use super::{Draft, Session, WorldFile};

/// One release leaves these for the next, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptWorld {
    /// Its name in the folder of drafts.
    draft: PathBuf,
    pub file: Option<WorldFile>,
    /// When that file was last changed, in milliseconds since 1970.
    file_time: Option<u64>,
    pub has_unsaved_edits: bool,
    generation: u64,
}

fn time_of(file: Option<&WorldFile>) -> Option<u64> {
    let modified = std::fs::metadata(&file?.path).and_then(|facts| facts.modified()).ok()?;
    Some(modified.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis() as u64)
}

impl KeptWorld {
    fn draft_in(&self, folder: &Path) -> Draft {
        Draft(folder.join(self.draft.file_name().unwrap_or_default()))
    }

    /// Keeps sessions from listing it among the unsaved worlds. Gives nothing if it is gone, or in use.
    pub fn lock(&self, drafts_folder: &Path) -> Option<OutputLock> {
        Some(self.draft_in(drafts_folder)).filter(|draft| draft.exists() && !OutputLock::is_held(&draft.0))?.lock()
    }

    pub fn discard(&self, drafts_folder: &Path) {
        self.draft_in(drafts_folder).remove();
    }
}

impl Session {
    /// Call after `close`. Gives nothing if the session keeps no drafts, or its world is lost.
    pub async fn keep_world(&mut self) -> Result<Option<KeptWorld>> {
        let generation = self.world.generation();
        if self.has_lost_world {
            return Ok(None);
        }
        let Some(Draft(draft)) = self.write_draft_now().await? else { return Ok(None) };
        // The next start may have another working folder. A path that is not Unicode cannot be stored.
        let file = self.file().and_then(|file| Some(WorldFile { path: std::path::absolute(file.path).ok()?, ..file }));
        let file = file.filter(|file| file.path.to_str().is_some());
        Ok(Some(KeptWorld {
            draft: draft.file_name().unwrap_or_default().into(),
            file_time: time_of(file.as_ref()),
            file,
            has_unsaved_edits: self.has_unsaved_edits(),
            generation,
        }))
    }

    pub(super) async fn reopen(&mut self, kept: KeptWorld) -> Result<()> {
        let Some(draft) = self.drafts_folder().map(|folder| kept.draft_in(folder)) else {
            refuse!("There is no folder in which worlds are kept.");
        };
        let file_time = time_of(kept.file.as_ref());
        if let Some(file) = kept.file.as_ref().filter(|_| file_time.is_some() && file_time != kept.file_time) {
            if !kept.has_unsaved_edits {
                self.open(&Location::Disk(file.path.clone()), WorldOptions::default()).await?;
                draft.remove();
                return Ok(());
            }
            self.tell(format!("{} has changed since these edits were made.", file.path.display()));
        }
        self.restore(draft.clone()).await?;
        // If its file has gone, the draft is all that there is of it.
        if !kept.has_unsaved_edits && kept.file.is_some() == file_time.is_some() {
            self.record().saved_edit = Some(self.world.stamp().edit);
            if self.world.journal().is_some_and(|journal| journal.origin == Origin::File(draft.whole())) {
                self.world.start_journal(None);
            }
        }
        self.record().file = kept.file;
        self.go_to(kept.generation.max(self.world.generation())).await
    }
}

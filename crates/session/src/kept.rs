//! Keeping a world from one run of the program to the next, whether it has unsaved edits or not.
//!
//! What is kept is its draft, which is the world as its last edit left it, and the generation that it had come to. So
//! after a restart Reset and the timeline still lead back.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::error::{Result, refuse};
use teralife_core::platform::files::OutputLock;
use teralife_format::library::Location;
use teralife_world::{Origin, Return, Stamp, WorldOptions};

use super::unsaved::time_of;
use super::{Draft, Session, WorldFile};

/// One release leaves these for the next, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptWorld {
    /// Its name in the folder of drafts.
    draft: PathBuf,
    /// The name of another draft, if the world was edited during a run. See `History::start`.
    #[serde(default)]
    start: Option<PathBuf>,
    pub file: Option<WorldFile>,
    /// See `Record::file_time`.
    file_time: Option<u64>,
    /// Whether that file was replaced while the world was open, which left this as its only copy.
    #[serde(default)]
    has_outlived_file: bool,
    pub has_unsaved_edits: bool,
    generation: u64,
    /// The end of its timeline.
    #[serde(default)]
    furthest: u64,
    #[serde(default)]
    saved_generation: u64,
    /// The state to draw in.
    #[serde(default)]
    state: Option<u8>,
    /// See `World::recolourings`.
    #[serde(default)]
    recolourings: Vec<(u64, Scheme, [u8; 3])>,
}

#[derive(Default)]
pub struct Keeping {
    /// Whether the world always has a draft, and each frame says how it would come back.
    pub is_constant: bool,
    reopened: Option<Reopened>,
    /// That of the start which has come back from an earlier run of the program.
    pub(super) start: Option<Stamp>,
    /// The generation that the world was hurrying to when the user quit, and where it stopped.
    goal: Option<(u64, (Stamp, u64))>,
}

/// A draft that has been read and will not change, of a world with no unsaved edits. It lasts as long as the session, in case of a crash.
struct Reopened {
    draft: Option<Draft>,
    /// The draft is taken to serve again if the world still has this. Without one, it is only for a crash.
    stamp: Option<Stamp>,
    _lock: Option<OutputLock>,
}

impl Drop for Reopened {
    fn drop(&mut self) {
        if let Some(draft) = &self.draft {
            draft.remove();
        }
    }
}

impl KeptWorld {
    /// It tells kept worlds apart.
    pub fn draft_name(&self) -> &Path {
        &self.draft
    }

    pub fn exists_in(&self, drafts_folder: &Path) -> bool {
        self.drafts_in(drafts_folder).0.exists()
    }

    /// Its own, and that of any start.
    fn drafts_in(&self, folder: &Path) -> (Draft, Option<Draft>) {
        let called = |name: &PathBuf| Draft(folder.join(name.file_name().unwrap_or_default()));
        (called(&self.draft), self.start.as_ref().map(called).filter(Draft::exists))
    }

    /// Keeps sessions from listing it among the unsaved worlds. Gives nothing if it is gone, or in use.
    pub fn lock(&self, drafts_folder: &Path) -> Option<Vec<OutputLock>> {
        let (draft, start) = self.drafts_in(drafts_folder);
        let own = Some(draft).filter(|draft| draft.exists() && !draft.is_open())?.lock()?;
        Some([own].into_iter().chain(start.and_then(|start| start.lock())).collect())
    }

    pub fn discard(&self, drafts_folder: &Path) {
        let (draft, start) = self.drafts_in(drafts_folder);
        for draft in [draft].into_iter().chain(start) {
            draft.remove();
        }
    }
}

impl Session {
    /// The generation that the world is hurrying to, or was when the user quit, or else the one that it is at.
    pub(super) fn goal(&self) -> u64 {
        let now = (self.world.stamp(), self.world.generation());
        let broken_off = self.keeping.goal.filter(|&(_, stop)| stop == now).map(|(goal, _)| goal);
        self.playback.goal(&self.world).or(broken_off).unwrap_or(now.1)
    }

    pub(super) async fn prepare_to_quit(&mut self) {
        self.keeping.goal = Some((self.goal(), (self.world.stamp(), self.world.generation())));
        self.playback.stop();
        self.write_edits_now().await;
    }

    /// Call after `close`. Gives nothing if the session keeps no drafts, or its world is lost.
    pub async fn keep_world(&mut self) -> Result<Option<KeptWorld>> {
        let stamp = self.world.stamp();
        let draft = match self.keeping.reopened.as_mut().filter(|reopened| reopened.stamp == Some(stamp)) {
            Some(reopened) => reopened.draft.take(),
            None if self.has_lost_world => None,
            None => self.write_draft_now().await?,
        };
        let Some(draft) = draft else { return Ok(None) };
        if let Some(start) = self.history.start(&self.world) {
            self.write_start(start)?;
            self.unsaved.finish_writing().await?;
        }
        Ok(Some(self.kept_in(&draft)))
    }

    /// Call for a front end that can be closed without a word, as a page can.
    pub fn keep_constantly(&mut self) {
        self.keeping.is_constant = true;
    }

    pub(super) fn kept_in(&self, Draft(draft): &Draft) -> KeptWorld {
        let record = self.present_record();
        // The next start may have another working folder. A path that is not Unicode cannot be stored.
        let file =
            self.file().map(|file| WorldFile { path: std::path::absolute(&file.path).unwrap_or(file.path), ..file });
        let recolourings = self.world.recolourings().iter();
        KeptWorld {
            draft: draft.file_name().unwrap_or_default().into(),
            start: record.and_then(|record| Some(record.start.as_ref()?.draft.0.file_name()?.into())),
            has_outlived_file: file.as_ref().is_some_and(|file| time_of(&file.path) != self.file_time()),
            file: file.filter(|file| file.path.to_str().is_some()),
            recolourings: recolourings
                .map(|&(generation, Colouring { scheme, rgb })| (generation, scheme, rgb.channels()))
                .collect(),
            file_time: record.and_then(|record| record.file_time),
            saved_generation: record.map_or(0, |record| record.saved_generation),
            has_unsaved_edits: self.has_unsaved_edits(),
            // A world that was still on its way back must not lose the rest of its run.
            generation: self.goal(),
            furthest: self.history.timeline(&self.world).last,
            state: Some(self.state),
        }
    }

    pub(super) async fn reopen(&mut self, kept: KeptWorld) -> Result<()> {
        let Some((draft, start)) = self.drafts_folder().map(|folder| kept.drafts_in(folder)) else {
            refuse!("There is no folder in which worlds are kept.");
        };
        let file_time = kept.file.as_ref().and_then(|file| time_of(&file.path));
        if let Some(file) = kept.file.as_ref().filter(|_| file_time.is_some() && file_time != kept.file_time) {
            if !kept.has_unsaved_edits {
                self.open(&Location::Disk(file.path.clone()), WorldOptions::default()).await?;
                if file.was_saved || kept.has_outlived_file {
                    self.list(draft);
                    self.tell(format!(
                        "{} has changed. What this tab had before is in Unsaved worlds.",
                        file.path.display()
                    ));
                    return Ok(());
                }
                if let Some(start) = start {
                    self.unlist(&start);
                    start.remove();
                }
                // The list of tabs still names the old draft.
                self.unlist(&draft);
                self.keeping.reopened = Some(Reopened { _lock: draft.lock(), draft: Some(draft), stamp: None });
                return Ok(());
            }
            self.tell(format!("{} has changed since these edits were made.", file.path.display()));
        }
        self.restore(draft.clone()).await?;
        // If its file has gone, the draft is all that there is of it.
        if !kept.has_unsaved_edits && (kept.file_time.is_none() || file_time.is_some()) {
            let stamp = self.world.stamp();
            self.record().saved_edit = Some(stamp.edit);
            // Edits get a draft of their own, which nothing takes for saved, unless the list of tabs keeps up with them.
            let taken = if self.keeping.is_constant { None } else { self.record().take_draft() };
            self.keeping.reopened =
                taken.map(|(draft, lock)| Reopened { draft: Some(draft), stamp: Some(stamp), _lock: lock });
            if self.world.journal().is_some_and(|journal| journal.origin == Origin::File(draft.whole())) {
                self.world.start_journal(None);
            }
        }
        let record = self.record();
        (record.file, record.file_time) = (kept.file, kept.file_time);
        record.saved_generation = kept.saved_generation;
        // A start that cannot come back stays among the unsaved worlds.
        if let Some(start) = start
            && let Err(error) = self.reopen_start(start).await
        {
            self.tell(format!("The start of this world's run has not come back: {error}"));
        }
        for (generation, scheme, channels) in kept.recolourings {
            if generation >= self.world.generation() {
                self.history.checkpoint_now(&mut self.world, Return::ByReplay).await?;
                let progress = self.world.task().progress.clone();
                self.world.go_to(generation, &progress).await?;
                self.pen = Some(Colouring { scheme, rgb: Rgb::new(channels) });
                self.take_up_pen().await?;
            }
        }
        self.state = kept.state.unwrap_or(self.state);
        // The timeline has the whole run, even if the user stops the world on its way back.
        let furthest = kept.furthest.max(kept.generation);
        if furthest > self.world.generation() {
            self.history.checkpoint_now(&mut self.world, Return::ByReplay).await?;
            self.history.reach(furthest);
        }
        self.go_to(kept.generation.max(self.world.generation())).await
    }
}

//! Knowing which of a session's worlds have edits that are not saved, and keeping a draft of each that has.
//!
//! Undo can bring back a world that another has replaced, so what is known of each is kept by its stamp.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use teralife_core::error::{Error, Result, refuse};
use teralife_core::platform::IS_BROWSER;
use teralife_core::platform::files::{OutputLock, true_path};
use teralife_render::export::write_world;
use teralife_world::{Checkpoint, Origin, Return, WorldOptions};

use super::drafts::{Content, Draft, Writer};
use super::start::StartDraft;
use super::{Event, KeptWorld, Session};

/// A soup that takes more memory than this is kept as its journal. A browser's worlds stand still while it writes one.
const LARGEST_WHOLE_SOUP: u64 = if IS_BROWSER { 256 << 10 } else { 64 << 20 };
/// So a world that has no unsaved edits is kept constantly only up to this size.
const LARGEST_SPARE: u64 = 32 << 20;

/// The file that a world was read from, or last saved in.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct WorldFile {
    pub path: PathBuf,
    /// Whether saving there loses nothing that the file has now.
    pub takes_saves: bool,
    /// The generation that it holds.
    #[serde(default)]
    pub generation: u64,
    /// Whether this world was saved there, and not only read from there.
    #[serde(default)]
    pub was_saved: bool,
}

/// The fields of a `Record` that a save changes.
struct Filing {
    file: Option<WorldFile>,
    file_time: Option<u64>,
    saved_edit: Option<u64>,
    saved_generation: u64,
}

/// What is known of one world.
#[derive(Default)]
pub struct Record {
    pub file: Option<WorldFile>,
    /// Without a file, this may be what the command line calls its pattern.
    pub name: Option<String>,
    /// When that file was last changed, as of the time when it was read or saved. See `time_of`.
    pub file_time: Option<u64>,
    /// The stamp of the edit after which it was saved. A world that was never saved has the stamp that it began with.
    pub saved_edit: Option<u64>,
    /// The generation that was saved. The file has no way to an earlier one.
    pub saved_generation: u64,
    /// What those were before a later generation of the run was saved under another name.
    before_result: Option<Filing>,
    /// Its draft, with the stamp of the edit that that holds.
    draft: Option<(Draft, u64)>,
    lock: Option<OutputLock>,
    /// Whether that draft has no unsaved edits, and is only for the world's tab.
    pub is_draft_spare: bool,
    pub start: Option<StartDraft>,
    /// Earlier drafts, as of edits that Reset has gone back past. They are among the unsaved worlds until Undo returns there.
    pub set_aside: Vec<(Draft, u64)>,
}

impl Record {
    pub fn set_file(&mut self, file: WorldFile) {
        (self.file_time, self.file) = (time_of(&file.path), Some(file));
    }

    /// Call before a save. If that is of a run's result, and to another file, the start still belongs to the one that it had.
    pub fn note_save(&mut self, path: &Path, is_result: bool) {
        let Self { file_time, saved_edit, saved_generation, .. } = *self;
        let now = Filing { file: self.file.clone(), file_time, saved_edit, saved_generation };
        let start = self.before_result.take().unwrap_or(now);
        let is_replaced = start.file.as_ref().is_some_and(|file| true_path(&file.path) == true_path(path));
        self.before_result = (is_result && !is_replaced).then_some(start);
    }

    /// Gives the world the start's file again, if it has gone back to before the result.
    pub fn leave_result(&mut self, generation: u64) {
        if let Some(start) =
            self.before_result.take_if(|_| self.file.as_ref().is_some_and(|file| generation < file.generation))
        {
            (self.file, self.file_time) = (start.file, start.file_time);
            (self.saved_edit, self.saved_generation) = (start.saved_edit, start.saved_generation);
        }
    }

    /// Lets go of its draft, and leaves that on the disk.
    pub fn take_draft(&mut self) -> Option<(Draft, Option<OutputLock>)> {
        Some((self.draft.take()?.0, self.lock.take()))
    }
}

/// When a file was last changed, in milliseconds since 1970.
pub fn time_of(path: &Path) -> Option<u64> {
    let modified = std::fs::metadata(path).and_then(|facts| facts.modified()).ok()?;
    Some(modified.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis() as u64)
}

#[derive(Default)]
pub struct Unsaved {
    /// A session that has no folder for drafts keeps none.
    folder: Option<PathBuf>,
    writer: Option<Writer>,
    pub records: BTreeMap<u64, Record>,
    /// The drafts that earlier runs have left, and those that have been set aside.
    left: Vec<Draft>,
    has_told_of_failure: bool,
}

impl Unsaved {
    pub fn send(&mut self, draft: Draft, content: Content) -> Result<()> {
        let writer = self.writer.take().map_or_else(Writer::start, Ok)?;
        self.writer.insert(writer).send(draft, content);
        Ok(())
    }

    pub async fn finish_writing(&mut self) -> Result<()> {
        match self.writer.take() {
            Some(writer) => writer.finish().await,
            None => Ok(()),
        }
    }
}

impl Session {
    /// From now on unsaved edits are kept in this folder, and those that are there already are listed.
    pub fn keep_drafts_in(&mut self, folder: Option<PathBuf>) {
        self.unsaved.left = folder.as_deref().map_or_else(Vec::new, Draft::left_in);
        self.unsaved.folder = folder;
    }

    pub(super) async fn list_drafts(&mut self) {
        if let Err(error) = self.unsaved.finish_writing().await {
            self.tell_of_failure(error);
        }
        self.keep_drafts_in(self.unsaved.folder.clone());
    }

    pub(super) fn record(&mut self) -> &mut Record {
        let world = self.world.stamp().world;
        self.unsaved.records.entry(world).or_insert_with(|| Record { saved_edit: Some(world), ..Record::default() })
    }

    /// Nothing leads back to a world that a script has made and then replaced.
    pub(super) fn forget_callers_world(&mut self) {
        if self.is_world_the_callers() {
            self.unsaved.records.remove(&self.world.stamp().world);
        }
    }

    pub(super) fn present_record(&self) -> Option<&Record> {
        self.unsaved.records.get(&self.world.stamp().world)
    }

    pub(super) fn constantly_kept(&self) -> Option<KeptWorld> {
        let (draft, _) = self.present_record().filter(|_| self.keeping.is_constant)?.draft.as_ref()?;
        Some(self.kept_in(draft))
    }

    pub(super) fn file(&self) -> Option<WorldFile> {
        self.present_record()?.file.clone()
    }

    /// What the world's draft has of the name of a file, which is all that is known of that after a crash.
    pub(super) fn name_of_draft(&self) -> Option<String> {
        self.present_record()?.draft.as_ref()?.0.file_name()
    }

    pub(super) fn file_time(&self) -> Option<u64> {
        self.present_record()?.file_time
    }

    pub(super) fn has_unsaved_edits(&self) -> bool {
        let stamp = self.world.stamp();
        match self.present_record() {
            Some(record) => record.saved_edit != Some(stamp.edit) || self.goal() < record.saved_generation,
            None => stamp.world != stamp.edit,
        }
    }

    /// The drafts of this session's other worlds.
    pub(super) fn replaced_drafts(&self) -> impl Iterator<Item = &Draft> {
        let others = self.unsaved.records.iter().filter(|&(&world, _)| world != self.world.stamp().world);
        others.filter(|(_, record)| !record.is_draft_spare).filter_map(|(_, record)| Some(&record.draft.as_ref()?.0))
    }

    /// Those and the ones of earlier runs, the newest first.
    pub(super) fn other_drafts(&self) -> Vec<Draft> {
        let mut drafts: Vec<Draft> = self.unsaved.left.iter().chain(self.replaced_drafts()).cloned().collect();
        drafts.reverse();
        drafts
    }

    /// Brings the world's draft up to date, unless an edit is still under way.
    pub(super) async fn keep_draft(&mut self) -> Result<()> {
        if let Some(error) = self.unsaved.writer.as_ref().and_then(Writer::take_failure) {
            self.tell_of_failure(error);
        }
        self.take_back_draft()?;
        self.leave_other_starts()?;
        self.keep_start()?;
        let world = self.world.stamp().world;
        let spares =
            self.unsaved.records.iter_mut().filter(|(other, record)| **other != world && record.is_draft_spare);
        for (draft, _) in spares.filter_map(|(_, record)| record.take_draft()).collect::<Vec<_>>() {
            self.unsaved.send(draft, Content::Nothing)?;
        }
        let is_spare = !self.has_unsaved_edits();
        self.record().is_draft_spare = is_spare;
        // A first world that nobody has touched is not worth coming back to.
        let is_wanted = self.keeping.is_constant && world != 0 && self.world.status().memory <= LARGEST_SPARE;
        if is_spare && !is_wanted {
            return self.drop_draft();
        }
        let had_draft = self.record().draft.is_some();
        self.write_draft().await?;
        // The front end lists a new one when it comes with the next picture, so it must be there by then.
        if !had_draft && self.constantly_kept().is_some() {
            self.is_picture_stale = true;
            if let Err(error) = self.unsaved.finish_writing().await {
                self.tell_of_failure(error);
            }
        }
        Ok(())
    }

    /// Lists the draft among the unsaved worlds, so that no other state of this world overwrites it.
    pub(super) fn set_draft_aside(&mut self) -> Option<Draft> {
        let record = self.record();
        let (draft, edit) = record.draft.take()?;
        record.lock = None;
        record.set_aside.push((draft.clone(), edit));
        self.unsaved.left.push(draft.clone());
        Some(draft)
    }

    fn take_back_draft(&mut self) -> Result<()> {
        let edit = self.world.stamp().edit;
        if let Some((draft, lock)) = self.take_back(edit) {
            self.drop_draft()?;
            let record = self.record();
            (record.draft, record.lock) = (Some((draft, edit)), Some(lock));
        }
        Ok(())
    }

    /// Takes the draft of an edit from among the unsaved worlds, if it was set aside there.
    pub(super) fn take_back(&mut self, edit: u64) -> Option<(Draft, OutputLock)> {
        let (draft, _) = self.record().set_aside.extract_if(.., |&mut (_, kept)| kept == edit).last()?;
        // The user may have discarded it since, or opened it.
        let lock = (self.unsaved.left.contains(&draft) && draft.exists()).then(|| draft.lock())??;
        self.unlist(&draft);
        Some((draft, lock))
    }

    fn tell_of_failure(&mut self, error: Error) {
        if !std::mem::replace(&mut self.unsaved.has_told_of_failure, true) {
            self.events.push(Event::Failed(error.in_file("Unsaved edits cannot be kept for the next start")));
        }
    }

    pub(super) fn keeps_edits(&self) -> bool {
        self.unsaved.folder.is_some() && !self.unsaved.has_told_of_failure
    }

    pub(super) async fn write_edits_now(&mut self) {
        self.end_stroke();
        let kept = self.keep_draft().await;
        if let Err(error) = self.unsaved.finish_writing().await.and(kept) {
            self.tell_of_failure(error);
        }
    }

    /// Gives the world a draft even if it has no unsaved edits, and returns once that is written.
    pub(super) async fn write_draft_now(&mut self) -> Result<Option<Draft>> {
        self.despite_lost_gpu(Self::write_draft).await?;
        self.unsaved.finish_writing().await?;
        Ok(self.record().draft.clone().map(|(draft, _)| draft))
    }

    /// Whether a checkpoint of the world is too large to be written, where a seed and some edits say the same.
    pub(super) fn is_large_soup(&self, whole: &Checkpoint) -> bool {
        let is_soup = self.world.journal().is_some_and(|journal| matches!(journal.origin, Origin::Soup(_)));
        is_soup && whole.bytes() > LARGEST_WHOLE_SOUP
    }

    pub(super) fn drafts_folder(&self) -> Option<&Path> {
        self.unsaved.folder.as_deref()
    }

    async fn write_draft(&mut self) -> Result<()> {
        let edit = self.world.stamp().edit;
        if self.edits.is_stroking || self.record().draft.as_ref().is_some_and(|&(_, kept)| kept == edit) {
            return Ok(());
        }
        let Some(draft) = self.own_draft() else { return Ok(()) };
        self.world.close_patch().await?;
        // The next edit would take this checkpoint anyway.
        let checkpoint =
            self.history.checkpoint_now(&mut self.world, Return::ByReplay).await?.map(|now| now.last_edit());
        match (checkpoint, self.world.journal().cloned()) {
            // A file can change, so a journal that begins with one is the last resort.
            (Some(whole), Some(journal))
                if self.is_large_soup(&whole)
                    || (matches!(journal.origin, Origin::Soup(_)) && journal.patches.is_empty()) =>
            {
                self.unsaved.send(draft.clone(), Content::Edits(journal))?;
            }
            (Some(whole), journal) => {
                if journal.is_some_and(|journal| journal.origin == Origin::File(draft.whole())) {
                    self.world.start_journal(None);
                }
                self.unsaved.send(draft.clone(), Content::Whole(whole))?;
            }
            (None, Some(journal)) => self.unsaved.send(draft.clone(), Content::Edits(journal))?,
            (None, None) => self.write_whole(&draft).await?,
        }
        self.record().draft = Some((draft, edit));
        Ok(())
    }

    /// Gives the world's draft, or a name for one, unless the session keeps none.
    fn own_draft(&mut self) -> Option<Draft> {
        let file_name = self.file().and_then(|file| Some(file.path.file_prefix()?.to_string_lossy().into_owned()));
        let new = Draft::new(self.unsaved.folder.as_ref()?, &file_name.unwrap_or_default());
        let record = self.record();
        if let Some((draft, _)) = &record.draft {
            return Some(draft.clone());
        }
        record.lock = new.lock();
        Some(new)
    }

    /// Writes the world from its engine, which makes the session wait. Later edits can go in a journal from there.
    async fn write_whole(&mut self, draft: &Draft) -> Result<()> {
        _ = self.unsaved.finish_writing().await;
        self.world.vouch().await?;
        write_world(&mut self.world, &draft.whole()).await?;
        draft.remove_edits();
        self.world.start_journal(Some(&draft.whole()));
        Ok(())
    }

    fn drop_draft(&mut self) -> Result<()> {
        let Some((draft, _)) = self.record().draft.take() else { return Ok(()) };
        self.unsaved.send(draft, Content::Nothing)
    }

    pub(super) async fn restore(&mut self, draft: Draft) -> Result<()> {
        _ = self.unsaved.finish_writing().await;
        let is_it = |record: &Record| record.draft.as_ref().is_some_and(|(own, _)| *own == draft);
        let owner = self.unsaved.records.iter().find(|(_, record)| is_it(record)).map(|(&world, _)| world);
        let lock = owner.is_none().then(|| draft.lock());
        if matches!(lock, Some(None)) {
            refuse!("Another tab or window has those edits open.");
        }
        let extent = self.replace_world(draft.open(&self.factory(WorldOptions::default())).await?).await?;
        let earlier = owner.and_then(|world| self.unsaved.records.remove(&world));
        let record = earlier.unwrap_or(Record { lock: lock.flatten(), ..Record::default() });
        self.unlist(&draft);
        *self.record() = Record { saved_edit: None, draft: Some((draft, self.world.stamp().edit)), ..record };
        self.playback.stop();
        self.events.push(Event::Opened(extent));
        Ok(())
    }

    /// Puts a draft of an earlier run among the unsaved worlds.
    pub(super) fn list(&mut self, draft: Draft) {
        self.unlist(&draft);
        self.unsaved.left.push(draft);
    }

    /// Call when a draft of an earlier run is in use again.
    pub(super) fn unlist(&mut self, draft: &Draft) {
        self.unsaved.left.retain(|left| left != draft);
    }

    /// Removes the drafts of all worlds but the present one.
    pub(super) fn discard_drafts(&mut self) -> Result<()> {
        let mut drafts = std::mem::take(&mut self.unsaved.left);
        drafts.retain(|draft| draft.lock().is_some());
        let others = self.unsaved.records.iter_mut().filter(|&(&world, _)| world != self.world.stamp().world);
        drafts.extend(others.filter_map(|(_, record)| Some(record.draft.take()?.0)));
        for draft in drafts {
            self.unsaved.send(draft, Content::Nothing)?;
        }
        Ok(())
    }

    /// Ends any recording, and returns once the drafts are written.
    pub async fn close(&mut self, edits: UnsavedEdits) -> Result<()> {
        self.world.task().progress.reset();
        self.end_calls();
        self.keeping.is_constant = false;
        let recording = self.stop_recording();
        let kept = match edits {
            _ if self.has_lost_world => Ok(()),
            UnsavedEdits::Keep => self.despite_lost_gpu(Self::keep_draft).await,
            UnsavedEdits::Discard => self.drop_draft(),
        };
        let is_start_wanted = self.has_lost_world || (edits == UnsavedEdits::Keep && self.has_unsaved_edits());
        let kept = kept.and(if is_start_wanted { Ok(()) } else { self.drop_start() });
        self.unsaved.finish_writing().await.and(kept).and(recording)
    }

    /// Keeps the world as it stands, edited or not, for another window to go on with.
    pub async fn hand_over(&mut self) -> Result<Draft> {
        let Some(draft) = self.own_draft().filter(|_| !self.has_lost_world) else {
            return Err(Error::Invalid("the world cannot be kept".into()));
        };
        // There is no time to catch up in.
        self.stop.request();
        self.despite_lost_gpu(async |session| session.write_whole(&draft).await).await.map(|()| draft)
    }
}

/// What becomes of the present world's when the session is closed.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum UnsavedEdits {
    Keep,
    Discard,
}

//! Drafts: the unsaved edits of a world, kept in the user's data folder so that they outlive the program.
//!
//! A draft is `NAME.tlife`, which is the world as its last edit left it. For a large world it is `NAME.edits`, which is
//! its journal, and counts first. The name has the time, and some of the name of the world's file.

mod edits;
mod writer;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use teralife_core::error::Result;
use teralife_core::memory::Ledger;
use teralife_core::platform::files::{self, OutputLock};
use teralife_format::library::Location;
use teralife_format::{Hints, tlife};
use teralife_world::{World, WorldFactory};
use web_time::SystemTime;
pub(super) use writer::{Content, Writer};

use super::unsaved::time_of;

const WHOLE: &str = "tlife";
const EDITS: &str = "edits";
const LONGEST_NAME: usize = 40;
/// A draft whose notes take more memory than this goes without its name.
const MOST_NOTES: u64 = 16 << 20;

/// It is known by its path without the extension.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Draft(pub PathBuf);

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl Draft {
    /// Where this user's are kept.
    pub fn usual_folder() -> Option<PathBuf> {
        files::data_folder().as_deref().map(Self::folder_in)
    }

    pub fn folder_in(data_folder: &Path) -> PathBuf {
        data_folder.join("unsaved")
    }

    pub(super) fn new(folder: &Path, name: &str) -> Self {
        let is_plain = |symbol: char| symbol.is_alphanumeric() || symbol == '-';
        let words: String =
            name.chars().take(LONGEST_NAME).map(|symbol| if is_plain(symbol) { symbol } else { ' ' }).collect();
        Self(folder.join(format!("{}-{:04x}-{}", now().as_secs(), fastrand::u16(..), words.trim())))
    }

    /// Those in a folder that no program has open, the oldest first.
    pub(super) fn left_in(folder: &Path) -> Vec<Self> {
        let is_draft =
            |path: &PathBuf| path.extension().is_some_and(|extension| extension == WHOLE || extension == EDITS);
        let mut drafts: Vec<Self> =
            files::list(folder).into_iter().filter(is_draft).map(|path| Self(path.with_extension(""))).collect();
        drafts.sort();
        drafts.dedup();
        drafts.retain(|draft| !draft.is_open());
        drafts.sort_by_cached_key(Self::changed);
        drafts
    }

    /// Whether some tab has it, for its present world or for one that Undo can bring back.
    pub fn is_open(&self) -> bool {
        OutputLock::is_held(&self.0)
    }

    /// Keeps other windows from offering it. Gives nothing if one has it open.
    pub(super) fn lock(&self) -> Option<OutputLock> {
        files::make_folder(self.0.parent()?).ok()?;
        OutputLock::acquire(&self.0).ok()?
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.0.with_added_extension(extension)
    }

    pub fn whole(&self) -> PathBuf {
        self.path(WHOLE)
    }

    /// Call once the whole world has been written.
    pub(super) fn remove_edits(&self) {
        _ = files::remove(&self.path(EDITS));
    }

    pub(super) fn exists(&self) -> bool {
        files::is_file(&self.whole()) || files::is_file(&self.path(EDITS))
    }

    pub(super) fn remove(&self) {
        self.remove_edits();
        _ = files::remove(&self.whole());
    }

    /// When it was begun, and what it has of the name of its world's file.
    fn parts_of_name(&self) -> Option<(u64, &str)> {
        let mut parts = self.0.file_name()?.to_str()?.splitn(3, '-');
        Some((parts.next()?.parse().ok()?, parts.nth(1).unwrap_or_default()))
    }

    pub(super) fn file_name(&self) -> Option<String> {
        self.parts_of_name().map(|(_, name)| String::from(name)).filter(|name| !name.is_empty())
    }

    /// When it was last written, in seconds since 1970. A browser knows only when it was begun.
    pub fn changed(&self) -> Option<u64> {
        let (begun, _) = self.parts_of_name()?;
        let written = time_of(&self.path(EDITS)).or_else(|| time_of(&self.whole()));
        Some(written.map_or(begun, |milliseconds| milliseconds / 1000))
    }

    /// Its world's name and its age, for a person.
    pub fn label(&self) -> String {
        let Some(changed) = self.changed() else {
            return self.0.file_name().unwrap_or_default().to_string_lossy().into();
        };
        let name = self.file_name().or_else(|| self.own_name()).unwrap_or("Untitled".into());
        let units = [("day", 86_400), ("hour", 3600), ("minute", 60)];
        match units
            .map(|(unit, seconds)| (unit, now().as_secs().saturating_sub(changed) / seconds))
            .into_iter()
            .find(|&(_, count)| count > 0)
        {
            Some((unit, 1)) => format!("{name}, from 1 {unit} ago"),
            Some((unit, count)) => format!("{name}, from {count} {unit}s ago"),
            None => format!("{name}, from just now"),
        }
    }

    /// That can change from edit to edit, so it is no part of the draft's name.
    fn own_name(&self) -> Option<String> {
        let name = tlife::read_notes(files::open(&self.whole()).ok()?, &Ledger::new(MOST_NOTES)).ok()?.name?;
        Some(name.chars().take(LONGEST_NAME).collect())
    }

    pub(super) async fn open(&self, factory: &WorldFactory) -> Result<World> {
        let path = self.path(EDITS);
        if files::is_file(&path) {
            let journal =
                edits::read(files::open(&path)?, &factory.task).map_err(|error| error.in_file(path.display()))?;
            return journal.replay(&factory.scheduler, factory.task.clone()).await;
        }
        let mut world = factory.load(Location::Disk(self.whole()).document(&Hints::default(), &factory.task)?).await?;
        world.start_journal(Some(&self.whole()));
        Ok(world)
    }
}

//! The tabs from one run to the next. `tabs.json` lists them, and their worlds are among the drafts.
//!
//! A tab belongs to the window that has the lock on its draft. So a second window leaves the first one's tabs alone, and
//! after both have closed, the tabs of both come back.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use teralife_core::error::Result;
use teralife_core::platform::files::{self, AtomicFile, OutputLock};
use teralife_session::{Draft, KeptWorld, Request};

use super::{Arrangement, Content, Label, Layout, Tab, Tabs};
use crate::editor::view::{Place, Viewpoint};

/// One release leaves this for the next, so a new field needs a default.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Listing {
    tabs: Vec<KeptTab>,
    arrangement: Arrangement,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptTab {
    pub name: String,
    /// See `Label::number`.
    #[serde(default)]
    pub number: Option<usize>,
    pub world: KeptWorld,
    pub(in crate::editor) view: Place,
    /// Whether it came from the command line, and has no edits. The next world from there takes its place.
    pub is_passing: bool,
    /// Whether it is only another view of a tab that has the same world.
    #[serde(default)]
    pub is_clone: bool,
}

/// A tab of an earlier run, whose world is not back yet.
pub struct Reopening {
    tab: KeptTab,
    locks: Vec<OutputLock>,
}

impl From<KeptTab> for Reopening {
    fn from(tab: KeptTab) -> Self {
        Self { tab, locks: Vec::new() }
    }
}

impl Reopening {
    pub(super) fn numbered(&self) -> (String, usize) {
        (self.tab.name.clone(), self.tab.number.unwrap_or(1))
    }

    pub(super) fn label(&self) -> Label {
        let KeptTab { name, world, .. } = &self.tab;
        let path = world.file.as_ref().map(|file| file.path.clone());
        Label { name: name.clone(), path, has_unsaved_edits: world.has_unsaved_edits, ..Label::default() }
    }

    pub(super) fn swap_viewpoint(&mut self, other: &mut Viewpoint) {
        self.tab.view = self.tab.view.seen_from(std::mem::replace(other, self.tab.view.viewpoint()));
    }

    /// Lets go of the draft, and gives the request by which a session takes it.
    pub(in crate::editor) fn begin(&mut self) -> (Request, Place) {
        self.locks.clear();
        (Request::Reopen(self.tab.world.clone()), self.tab.view)
    }
}

/// A clone is kept as another view of the tab that holds its world.
pub(super) struct KeptClone {
    place: usize,
    holder: usize,
    viewpoint: Viewpoint,
    number: Option<usize>,
}

impl KeptClone {
    pub fn add_to(self, tabs: &mut [Option<Reopening>]) {
        let Self { place, holder, viewpoint, number } = self;
        tabs[place] = tabs[holder].as_mut().map(|Reopening { tab, .. }| {
            // It must no longer give way to a world from the command line.
            tab.is_passing = false;
            KeptTab { number, view: tab.view.seen_from(viewpoint), is_clone: true, ..tab.clone() }.into()
        });
    }
}

pub struct Store {
    path: PathBuf,
    drafts: PathBuf,
    /// The drafts of the tabs that this window has taken or written. The list on the disk has them until it writes that
    /// again, in case of a crash.
    own: HashSet<PathBuf>,
    /// What it last wrote of its own.
    written: Option<Listing>,
}

impl Store {
    pub fn new(data_folder: PathBuf) -> Self {
        Self {
            path: data_folder.join("tabs.json"),
            drafts: Draft::folder_in(&data_folder),
            own: HashSet::new(),
            written: None,
        }
    }

    /// Its name becomes that of a buffer that has none.
    pub fn buffer(&self) -> PathBuf {
        self.path.with_file_name("Buffer.tlife")
    }

    /// If the list is damaged, its worlds are still among the unsaved ones.
    fn read(&self) -> Listing {
        let read = files::open(&self.path).ok().and_then(|file| serde_json::from_reader(io::BufReader::new(file)).ok());
        read.unwrap_or_default()
    }

    /// Gives the tabs that no window has.
    pub fn take(&mut self) -> (Vec<Reopening>, Arrangement) {
        let Listing { tabs, arrangement } = self.read();
        let locked = |tab: KeptTab| {
            if tab.is_clone {
                return Some(tab.into());
            }
            let locks = Some(&tab.world).filter(|world| !self.own.contains(world.draft_name()))?.lock(&self.drafts)?;
            self.own.insert(tab.world.draft_name().into());
            Some(Reopening { locks, tab })
        };
        let tabs: Vec<_> = tabs.into_iter().map(locked).collect();
        let has_its_world = |kept: &Reopening| self.own.contains(kept.tab.world.draft_name());
        without_gaps(tabs.into_iter().map(|kept| kept.filter(has_its_world)).collect(), arrangement)
    }

    /// Writes these, and after them those of other windows.
    pub fn put(&mut self, tabs: Vec<Option<Reopening>>, arrangement: Arrangement) -> Result<()> {
        let (own, arrangement) = without_gaps(tabs, arrangement);
        let mut listing = Listing { tabs: own.iter().map(|kept| kept.tab.clone()).collect(), arrangement };
        if self.written.as_ref() == Some(&listing) {
            return Ok(());
        }
        let own_listing = listing.clone();
        self.own.extend(listing.tabs.iter().map(|tab| tab.world.draft_name().into()));
        let is_of_other =
            |tab: &KeptTab| !self.own.contains(tab.world.draft_name()) && tab.world.exists_in(&self.drafts);
        listing.tabs.extend(self.read().tabs.into_iter().filter(is_of_other));
        if listing.tabs.is_empty() {
            _ = files::remove(&self.path);
        } else {
            let write = |output: &mut _| Ok(serde_json::to_writer_pretty(output, &listing).map_err(io::Error::from)?);
            AtomicFile::new(&self.path)?.fill(write)?.finish()?;
        }
        self.written = Some(own_listing);
        Ok(())
    }
}

/// Leaves out the tabs that are missing, and gives an arrangement of the others.
fn without_gaps(tabs: Vec<Option<Reopening>>, arrangement: Arrangement) -> (Vec<Reopening>, Arrangement) {
    let new_place = |old: usize| tabs.get(old)?.as_ref().map(|_| tabs[..old].iter().flatten().count());
    let arrangement = match [arrangement.current, arrangement.previous].map(new_place) {
        [Some(current), Some(previous)] => Arrangement { current, previous, ..arrangement },
        [one, other] => {
            let current = one.or(other).unwrap_or(0);
            Arrangement { current, previous: current, layout: Layout::Single, ..arrangement }
        }
    };
    (tabs.into_iter().flatten().collect(), arrangement)
}

pub(super) fn tabs_of(kept: Vec<Reopening>) -> Vec<Tab> {
    let worlds: Vec<KeptWorld> = kept.iter().map(|kept| kept.tab.world.clone()).collect();
    let mut tabs: Vec<Tab> = Vec::new();
    for kept in kept {
        let relative = worlds.iter().zip(&tabs).find(|(world, _)| **world == kept.tab.world).map(|(_, tab)| tab.world);
        let clone = kept.tab.is_clone.then(|| Content::Clone(kept.tab.view.viewpoint().into()));
        let tab = Tab::new(Content::Kept(kept.into()), false);
        tabs.push(Tab { content: clone.unwrap_or(tab.content), world: relative.unwrap_or(tab.world), ..tab });
    }
    tabs
}

impl Tabs {
    pub fn data_folder(&self) -> Option<&Path> {
        self.store.as_ref()?.path.parent()
    }

    /// Shows the world that the command line asks for, in the place of the last one from there or else at the end.
    pub(super) fn add_first(&mut self, first: Tab) {
        let is_passing = |tab: &Tab| matches!(&tab.content, Content::Kept(kept) if kept.tab.is_passing);
        let place = self.tabs.iter().position(is_passing).unwrap_or(self.tabs.len());
        if place == self.tabs.len() {
            self.tabs.push(first);
        } else if let Content::Kept(replaced) = std::mem::replace(&mut self.tabs[place], first).content {
            self.replaced = Some(*replaced);
        }
        let arrangement = &mut self.arrangement;
        if ![arrangement.current, arrangement.previous].contains(&place) {
            arrangement.layout = Layout::Single;
        }
        if place != arrangement.current {
            (arrangement.previous, arrangement.current) = (arrangement.current, place);
        }
    }

    /// Lists the tabs as they are, for a window that can be closed without a word. Their sessions must keep constantly.
    #[allow(dead_code, reason = "only a page is such a window")]
    pub fn keep_now(&mut self) -> Result<()> {
        if let Some(replaced) = self.replaced.take() {
            self.discard(&replaced);
        }
        let labels = self.labels();
        let kept = |(tab, label): (&Tab, &Label)| -> Option<Reopening> {
            let editor = match &tab.content {
                Content::Open(editor) => editor,
                Content::Kept(kept) => return Some(kept.tab.clone().into()),
                Content::Clone(_) => return None,
            };
            if let Some(reopening) = &editor.reopening {
                return Some(reopening.tab.clone().into());
            }
            let frame = editor.frame();
            // A link's world gives way to the next link's, unless the user has done something with it.
            let is_passing = tab.is_first && self.is_first_asked_for && !frame.has_unsaved_edits && !frame.can_undo;
            let (name, world) = (label.name.clone(), frame.kept.clone()?);
            Some(
                KeptTab { name, number: label.number, world, view: editor.place(), is_passing, is_clone: false }.into(),
            )
        };
        let mut listed: Vec<_> = self.tabs.iter().zip(&labels).map(kept).collect();
        for clone in self.clones_to_keep() {
            clone.add_to(&mut listed);
        }
        let arrangement = self.arrangement;
        self.store.as_mut().map_or(Ok(()), |store| store.put(listed, arrangement))
    }

    pub(super) fn clones_to_keep(&self) -> Vec<KeptClone> {
        let clones = self.tabs.iter().enumerate().filter_map(|(place, tab)| {
            let Content::Clone(viewpoint) = &tab.content else { return None };
            let (holder, number) = (self.holder_of(place), self.label(place).number);
            Some(KeptClone { place, holder, viewpoint: **viewpoint, number })
        });
        clones.collect()
    }

    pub(super) fn discard(&self, kept: &Reopening) {
        if let Some(store) = &self.store {
            kept.tab.world.discard(&store.drafts);
        }
    }

    /// Starts to bring back a tab's world, unless it is open. See `new_editor` for `like`.
    pub(super) fn open_kept(&mut self, place: usize, like: Option<usize>) -> Result<()> {
        if matches!(self.tabs[place].content, Content::Kept(_)) {
            let editor = self.new_editor(like)?;
            let tab = &mut self.tabs[place];
            if let Content::Kept(kept) = std::mem::replace(&mut tab.content, Content::Open(editor))
                && let Some(editor) = tab.editor_mut()
            {
                editor.given_name = kept.tab.world.file.as_ref().map(|file| (file.path.clone(), kept.tab.name.clone()));
                editor.reopening = Some(*kept);
            }
        }
        Ok(())
    }
}

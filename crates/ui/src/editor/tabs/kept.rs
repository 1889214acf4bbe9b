//! The tabs from one run to the next. `tabs.json` lists them, and their worlds are among the drafts.
//!
//! A tab belongs to the window that has the lock on its draft. So a second window leaves the first one's tabs alone, and
//! after both have closed, the tabs of both come back.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use teralife_core::error::Result;
use teralife_core::platform::files::{self, AtomicFile, OutputLock};
use teralife_session::{Draft, KeptWorld, Request};

use super::{Arrangement, Content, Label, Layout, Tab, Tabs};
use crate::editor::view::{Place, Viewpoint};

/// One release leaves this for the next, so a new field needs a default.
#[derive(Default, Serialize, Deserialize)]
struct Listing {
    tabs: Vec<KeptTab>,
    arrangement: Arrangement,
}

#[derive(Clone, Serialize, Deserialize)]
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

    /// Gives a clone of it to keep. It must then not give way to a world from the command line.
    pub(super) fn clone_at(&mut self, viewpoint: Viewpoint, number: Option<usize>) -> Self {
        self.tab.is_passing = false;
        KeptTab { number, view: self.tab.view.seen_from(viewpoint), is_clone: true, ..self.tab.clone() }.into()
    }

    /// Lets go of the draft, and gives the request by which a session takes it.
    pub(in crate::editor) fn begin(&mut self) -> (Request, Place) {
        self.locks.clear();
        (Request::Reopen(self.tab.world.clone()), self.tab.view)
    }
}

pub struct Store {
    path: PathBuf,
    drafts: PathBuf,
    /// The tabs that this window has taken. The list on the disk has them until it closes, in case of a crash.
    taken: Vec<KeptWorld>,
}

impl Store {
    pub fn new(data_folder: PathBuf) -> Self {
        Self { path: data_folder.join("tabs.json"), drafts: Draft::folder_in(&data_folder), taken: Vec::new() }
    }

    /// Gives the tabs that no window has. If the list is damaged, their worlds are still among the unsaved ones.
    pub fn take(&mut self) -> (Vec<Reopening>, Arrangement) {
        let read = files::open(&self.path).ok().and_then(|file| serde_json::from_reader(io::BufReader::new(file)).ok());
        let Listing { tabs, arrangement } = read.unwrap_or_default();
        let taken_before = self.taken.len();
        let locked = |tab: KeptTab| {
            if tab.is_clone {
                return Some(tab.into());
            }
            let locks = Some(&tab.world).filter(|world| !self.taken.contains(world))?.lock(&self.drafts)?;
            self.taken.push(tab.world.clone());
            Some(Reopening { locks, tab })
        };
        let tabs: Vec<_> = tabs.into_iter().map(locked).collect();
        let has_its_world = |kept: &Reopening| self.taken[taken_before..].contains(&kept.tab.world);
        without_gaps(tabs.into_iter().map(|kept| kept.filter(has_its_world)).collect(), arrangement)
    }

    /// Writes these, and after them any that another window has left meanwhile.
    pub fn put(&mut self, tabs: Vec<Option<Reopening>>, arrangement: Arrangement) -> Result<()> {
        let (own, arrangement) = without_gaps(tabs, arrangement);
        let others = self.take().0;
        let tabs: Vec<KeptTab> = own.iter().chain(&others).map(|kept| kept.tab.clone()).collect();
        if tabs.is_empty() {
            _ = files::remove(&self.path);
            return Ok(());
        }
        let listing = Listing { tabs, arrangement };
        let write = |output: &mut _| Ok(serde_json::to_writer_pretty(output, &listing).map_err(io::Error::from)?);
        AtomicFile::new(&self.path)?.fill(write)?.finish()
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
                editor.reopening = Some(*kept);
            }
        }
        Ok(())
    }
}

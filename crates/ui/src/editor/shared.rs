//! What all the tabs of a window have in common, and what one asks of the others.

use std::cell::{Cell, Ref, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use teralife_core::error::{Result, refuse};
use teralife_format::library::Saved;
use teralife_session::{Buffers, Draft, Local, WorldCopy};

use super::browser::Folder;
use super::{Browser, Command, Editor, Preferences};

/// It is called from another thread when there is something to take in.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Shared {
    pub(super) preferences: RefCell<Preferences>,
    pub(super) browser: RefCell<Browser>,
    pub(super) wake: Wake,
    pub(super) runs_script: Cell<bool>,
    has_gollys_habits: Cell<bool>,
}

/// What an editor leaves for the tabs to do.
pub enum Errand {
    ShareBuffers(Buffers),
    OpenCopy {
        copy: Local<WorldCopy>,
        is_stacked: bool,
    },
    Restore(Draft),
    DiscardDrafts,
    RunScript(PathBuf),
    RunText(String),
    StopScript,
    /// A command that moves through time, for both of two worlds that step together.
    Together(Command),
}

impl Shared {
    /// `of_golly` is the folder of an installed Golly's patterns, which has its Lexicon beside it.
    pub fn new(saved: Saved, of_golly: Option<PathBuf>, preferences: Preferences, wake: Wake) -> Result<Rc<Self>> {
        let browser = Browser::new(saved, wake.clone())?;
        let own = preferences.folders.iter().map(|path| Folder { path: path.clone(), is_of_golly: false });
        let of_golly = of_golly.into_iter().flat_map(|patterns| [patterns.with_file_name("Help/Lexicon"), patterns]);
        for folder in own.chain(of_golly.map(|path| Folder { path, is_of_golly: true })) {
            // A disk that is not there today may be back tomorrow.
            if folder.path.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
                browser.list(folder)?;
            }
        }
        let (runs_script, has_gollys_habits) = Default::default();
        Ok(Rc::new(Self {
            preferences: preferences.into(),
            browser: browser.into(),
            wake,
            runs_script,
            has_gollys_habits,
        }))
    }
}

impl Editor {
    pub fn preferences(&self) -> Ref<'_, Preferences> {
        self.shared.preferences.borrow()
    }

    pub fn prefer<T>(&self, change: impl FnOnce(&mut Preferences) -> T) -> T {
        change(&mut self.shared.preferences.borrow_mut())
    }

    /// Then a drag of the pencil erases if it begins on a live cell, and so on. `docs/keys.md` has them all.
    pub fn has_gollys_habits(&self) -> bool {
        self.shared.has_gollys_habits.get()
    }

    pub fn set_gollys_habits(&self, has_gollys_habits: bool) {
        self.shared.has_gollys_habits.set(has_gollys_habits);
    }

    pub fn browser(&self) -> Ref<'_, Browser> {
        self.shared.browser.borrow()
    }

    pub fn browse<T>(&self, change: impl FnOnce(&mut Browser) -> T) -> T {
        change(&mut self.shared.browser.borrow_mut())
    }

    pub(super) fn add_folder(&mut self, path: &Path) -> Result<()> {
        if !path.is_dir() {
            refuse!("{} is not a folder.", path.display());
        }
        let path: PathBuf = std::path::absolute(path)?.components().collect();
        self.browse(|browser| browser.list(Folder { path, is_of_golly: false }))
    }

    pub(super) fn remove_folder(&self, path: &Path) {
        self.prefer(|preferences| preferences.folders.retain(|folder| folder != path));
        self.browse(|browser| browser.remove(path));
    }

    pub(super) fn take_listings(&mut self) {
        while let Some(added) = self.browse(Browser::take_listings) {
            match added {
                Ok(path) => self.prefer(|preferences| preferences.remember_folder(&path)),
                Err(error) => self.report(&error),
            }
        }
    }
}

//! Where the user is among the indexes of patterns: the library's, Saved Patterns, and those of folders.

use std::path::{Path, PathBuf};

use teralife_core::error::Result;
use teralife_core::platform::threads::{Job, Receiver, Sender, channel};
use teralife_format::library::{self, Entry, Index, Location, Saved};

use super::Wake;

const GOLLY_TITLE: &str = "Golly's patterns";

pub struct Browser {
    pub(super) saved: Saved,
    /// It has the library's entries, then Saved Patterns, and then one for each of `folders`.
    main: Index,
    folders: Vec<Folder>,
    /// The indexes entered from the main one.
    trail: Vec<Index>,
    /// The place in the main index at which the trail begins, if it begins there.
    entered: Option<usize>,
    /// Folders are listed on other threads, because a disk can be slow.
    listings: (Sender<Listing>, Receiver<Listing>),
    wake: Wake,
    /// Rises when any index or saved pattern may have changed.
    pub revision: u64,
}

#[derive(Clone, PartialEq)]
pub struct Folder {
    pub path: PathBuf,
    /// Whether it is there by itself, and not because the user has added it.
    pub is_of_golly: bool,
}

struct Listing {
    folder: Folder,
    index: Result<Index>,
    /// Whether the folder was there already. Then it is not added again if the user has removed it meanwhile.
    is_update: bool,
}

impl Browser {
    pub fn new(saved: Saved, wake: Wake) -> Result<Self> {
        let main = library::main_index(&saved)?;
        let (folders, trail, entered) = Default::default();
        Ok(Self { main, saved, folders, trail, entered, listings: channel(), wake, revision: 0 })
    }

    pub fn index(&self) -> &Index {
        self.trail.last().unwrap_or(&self.main)
    }

    pub fn can_go_up(&self) -> bool {
        !self.trail.is_empty()
    }

    fn place_of_first_folder(&self) -> usize {
        self.main.entries.len() - self.folders.len()
    }

    pub fn is_in_saved(&self) -> bool {
        self.trail.len() == 1 && self.entered == Some(self.place_of_first_folder() - 1)
    }

    /// The folder whose own index is shown, if one's is.
    pub fn folder(&self) -> Option<&Folder> {
        self.folders.get(self.entered.filter(|_| self.trail.len() == 1)?.checked_sub(self.place_of_first_folder())?)
    }

    /// Enters the index at this place of the present one. A folder is listed anew.
    pub(super) fn enter(&mut self, place: usize) -> Result<()> {
        let Some((_, Entry::Index(index))) = self.index().entries.get(place).cloned() else { return Ok(()) };
        if self.trail.is_empty() {
            self.entered = Some(place);
        }
        self.trail.push(index);
        self.folder().cloned().map_or(Ok(()), |folder| self.list(folder))
    }

    /// Enters an index that a file has.
    pub(super) fn enter_other(&mut self, index: Index) {
        self.trail.push(index);
    }

    pub(super) fn go_up(&mut self) {
        self.trail.pop();
        self.entered.take_if(|_| self.trail.is_empty());
    }

    /// See `library::search`.
    pub fn search(&self, text: &str) -> Vec<(&str, &Location)> {
        library::search(&self.main, text)
    }

    /// The listed folder that a file is in.
    pub(super) fn folder_of(&self, file: &Path) -> Option<&Folder> {
        let file = std::path::absolute(file).ok()?;
        self.folders.iter().find(|folder| file.starts_with(&folder.path))
    }

    /// Lists the user's folder anew that a file is in, since that may be new.
    pub(super) fn note_file(&self, file: &Path) -> Result<()> {
        self.folder_of(file).filter(|folder| !folder.is_of_golly).map_or(Ok(()), |folder| self.list(folder.clone()))
    }

    pub(super) fn list_own(&self) -> Result<()> {
        for folder in self.folders.iter().filter(|folder| !folder.is_of_golly && folder.path.is_dir()) {
            self.list(folder.clone())?;
        }
        Ok(())
    }

    /// Reads Saved Patterns again.
    pub fn refresh(&mut self) {
        let (index, place) = (self.saved.index(), self.place_of_first_folder() - 1);
        self.set_entry(place, index);
    }

    fn set_entry(&mut self, place: usize, index: Index) {
        if self.entered == Some(place) {
            self.trail[0] = index.clone();
        }
        self.main.entries[place].1 = Entry::Index(index);
        self.revision += 1;
    }

    /// Starts to list a folder, which `take_listings` then adds or brings up to date.
    pub(super) fn list(&self, folder: Folder) -> Result<()> {
        let (sender, wake) = (self.listings.0.clone(), self.wake.clone());
        let is_update = self.folders.contains(&folder);
        Job::start("folder", async move || {
            let index = Index::of_folder(&folder.path);
            _ = sender.send(Listing { folder, index, is_update });
            wake();
        })?;
        Ok(())
    }

    /// Gives the next folder of the user's that has been added, or why one could not be listed.
    pub(super) fn take_listings(&mut self) -> Option<Result<PathBuf>> {
        while let Some(Listing { folder, index, is_update }) = self.listings.1.try_receive() {
            let index = match index {
                Ok(index) if folder.is_of_golly && folder.path.ends_with("Patterns") => {
                    Index { title: GOLLY_TITLE.into(), ..index }
                }
                Ok(index) => index,
                Err(_) if folder.is_of_golly => continue,
                Err(error) => return Some(Err(error)),
            };
            let first = self.place_of_first_folder();
            match self.folders.iter().position(|known| known.path == folder.path) {
                Some(known) if matches!(&self.main.entries[first + known].1, Entry::Index(old) if *old == index) => {}
                Some(known) => self.set_entry(first + known, index),
                None if is_update => {}
                None => {
                    // The listings come in any order, and the list should be the same at each start.
                    let place = self.folders.partition_point(|known| known.path < folder.path);
                    self.entered = self.entered.map(|entered| entered + usize::from(entered >= first + place));
                    self.main.entries.insert(first + place, (index.title.clone(), Entry::Index(index)));
                    self.folders.insert(place, folder.clone());
                    self.revision += 1;
                    if !folder.is_of_golly {
                        return Some(Ok(folder.path));
                    }
                }
            }
        }
        None
    }

    pub(super) fn remove(&mut self, path: &Path) {
        if let Some(known) = self.folders.iter().position(|folder| folder.path == path) {
            self.main.entries.remove(self.place_of_first_folder() + known);
            self.folders.remove(known);
            (self.trail, self.entered) = Default::default();
            self.revision += 1;
        }
    }
}

//! Where the user is among the indexes of patterns.

use teralife_core::error::Result;
use teralife_format::library::{self, Entry, Index, Location, Saved};

pub struct Browser {
    pub(super) saved: Saved,
    main: Index,
    /// The indexes entered from the main one.
    trail: Vec<Index>,
    /// Rises when Saved Patterns may have changed.
    pub revision: u64,
}

impl Browser {
    pub fn new(saved: Saved) -> Result<Self> {
        Ok(Self { main: library::main_index(&saved)?, saved, trail: Vec::new(), revision: 0 })
    }

    pub fn index(&self) -> &Index {
        self.trail.last().unwrap_or(&self.main)
    }

    pub fn can_go_up(&self) -> bool {
        !self.trail.is_empty()
    }

    pub fn is_in_saved(&self) -> bool {
        matches!(self.main.entries.last(), Some((_, Entry::Index(saved))) if self.trail.last() == Some(saved))
    }

    pub(super) fn enter(&mut self, index: Index) {
        self.trail.push(index);
    }

    pub(super) fn go_up(&mut self) {
        self.trail.pop();
    }

    /// See `library::search`.
    pub fn search(&self, text: &str) -> Vec<(&str, &Location)> {
        library::search(&self.main, text)
    }

    /// Reads Saved Patterns again.
    pub(super) fn refresh(&mut self) -> Result<()> {
        if self.is_in_saved() {
            self.trail = vec![self.saved.index()];
        }
        self.revision += 1;
        self.main = library::main_index(&self.saved)?;
        Ok(())
    }
}

//! What differs between a desktop and a browser. Both sides offer the same names.
//!
//! | | `desktop` | `browser` |
//! |---|---|---|
//! | `files` | The file system | Files that the user hands over, downloads, and the browser's storage |
//! | `threads` | Threads | Tasks that take turns on one thread |
//! | `memory` | What the machine has free | What a tab can count on |
//!
//! The GPU's crate and the window's each have such a pair too.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;
mod pages;

use std::io::{BufWriter, Write};

#[cfg(target_arch = "wasm32")]
pub use browser::*;
#[cfg(not(target_arch = "wasm32"))]
pub use desktop::*;

use self::files::{AtomicFile, FileWriter};
pub use self::pages::Pages;
use crate::error::Result;

impl AtomicFile {
    pub fn fill(self, write: impl FnOnce(&mut BufWriter<FileWriter>) -> Result<()>) -> Result<Self> {
        let mut output = BufWriter::new(self.writer()?);
        write(&mut output)?;
        output.flush()?;
        Ok(self)
    }
}

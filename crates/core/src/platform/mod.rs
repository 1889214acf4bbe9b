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

use std::ffi::OsStr;
use std::io::{BufWriter, Write};
use std::process::Command;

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

/// Another program, which works for this one through pipes. Under Windows it gets no Ctrl-C and no window of its own.
pub fn helper(program: impl AsRef<OsStr>) -> Command {
    cfg_select! {
        windows => {
            use std::io::IsTerminal;
            use std::os::windows::process::CommandExt;

            const NEW_PROCESS_GROUP: u32 = 0x200;
            const NO_WINDOW: u32 = 0x0800_0000;
            let mut command = Command::new(program);
            command.creation_flags(NEW_PROCESS_GROUP | if std::io::stderr().is_terminal() { 0 } else { NO_WINDOW });
            command
        }
        _ => Command::new(program),
    }
}

//! A start from an icon or a double click, where there is no terminal to read errors in.

use std::sync::OnceLock;

use teralife_core::error::Result;
use teralife_format::plain;

use super::Exit;
use super::console::with_advice;

/// The desktop entry and the app bundle set this.
const FROM_ICON: &str = "TERALIFE_FROM_ICON";

/// Runs `view`, and shows its error in a box if it would not be seen otherwise.
pub fn alerting(view: impl FnOnce() -> Result<Exit>) -> Result<Exit> {
    if is_from_icon() {
        view().inspect_err(|error| teralife_ui::desktop::alert(&plain(&with_advice(error))))
    } else {
        view()
    }
}

pub fn is_from_icon() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| std::env::var_os(FROM_ICON).is_some() || leave_own_console())
}

/// Says whether there is no console now, nor anything in its place.
///
/// By the program's manifest, Windows 11 24H2 and later make no console for it. Earlier ones do, and closing that
/// would kill the window.
#[cfg(windows)]
fn leave_own_console() -> bool {
    use std::io::IsTerminal;
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::System::Console::{
        FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
    };

    let mut users = [0; 2];
    // SAFETY: the buffer has room for two, and no other thread uses the console yet.
    unsafe {
        if std::io::stderr().is_terminal() && GetConsoleProcessList(users.as_mut_ptr(), 2) == 1 {
            FreeConsole();
            // The old handles are closed, and their numbers could come to mean files.
            for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
                SetStdHandle(stream, std::ptr::null_mut());
            }
        }
    }
    std::io::stderr().as_raw_handle().is_null()
}

#[cfg(not(windows))]
fn leave_own_console() -> bool {
    false
}

//! The system's own dialogs and full screen. A dialog must be begun on the window's thread, and can be awaited on another.

use std::path::PathBuf;

use teralife_core::error::Result;

/// Gives nothing if the user cancels, or the desktop has no such dialog.
pub fn choose_to_open() -> impl Future<Output = Result<Option<PathBuf>>> + Send {
    let chosen = rfd::AsyncFileDialog::new().pick_file();
    async { Ok(chosen.await.map(|file| file.path().into())) }
}

pub fn choose_to_save(name: &str) -> impl Future<Output = Result<Option<PathBuf>>> + Send + use<> {
    let chosen = rfd::AsyncFileDialog::new().set_file_name(name).save_file();
    async { Ok(chosen.await.map(|file| file.path().into())) }
}

pub fn toggle_full_screen(context: &egui::Context) {
    let is_full = context.input(|input| input.viewport().fullscreen == Some(true));
    context.send_viewport_cmd(egui::ViewportCommand::Fullscreen(!is_full));
}
